"""A grammar from a treebank, by relative frequency."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import Field

from wordcost.annotation.cleaning import ROOT, clean_tree, language_of, nodes
from wordcost.annotation.trees import Sentence, Tree
from wordcost.core.errors import InputError
from wordcost.core.options import Options
from wordcost.core.storage import digest
from wordcost.core.text import sentence_mark
from wordcost.syntax.grammar import Grammar, Rule, Terminal, checked_rules
from wordcost.syntax.lexicon import estimate_emissions
from wordcost.syntax.tokens import one_shape


class Estimation(Options):
    """How trees become a grammar."""

    terminals: Literal["words", "tags"] = "words"
    parent: bool = False
    markov: int | None = Field(None, ge=0, le=5)
    functions: bool = False
    traces: bool = False


def estimate_grammar(sentences: Sequence[Sentence], options: Estimation, language: str | None = None) -> Grammar:
    """The language is read off the labels unless it is given."""
    language = language or language_of(sentences)
    cleaned = (clean_tree(one, language, functions=options.functions, traces=options.traces) for one in sentences)
    trees = [tree for tree in cleaned if tree]
    if not trees:
        raise InputError(
            "The trees have no words.",
            remedy="Give trees such as (S (NP (PRP It)) (VP (VBD fell))).",
            path=sentences[0].path,
        )
    phrases = {node.label for tree in trees for node in nodes(tree) if node.word is None}
    counts: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    tagged: Counter[tuple[str, str]] = Counter()
    for tree in trees:
        for left, right in _productions(tree, ROOT, options, phrases):
            counts[left][right] += 1
        leaves = [(_tag(node.label, phrases), node.word) for node in nodes(tree) if node.word]
        before = ["", *(word for _, word in leaves)]
        tagged.update((tag, one_shape(word, last)) for (tag, word), last in zip(leaves, before, strict=False))
    rules = [
        Rule(left, right, n / total)
        for left, own in counts.items()
        for total in [own.total()]
        for right, n in own.most_common()
    ]
    lexicon = estimate_emissions(tagged)
    emissions = [Rule(tag, (Terminal(word),), value) for tag, own in lexicon.items() for word, value in own.items()]
    over_tags = options.terminals == "tags"
    rules += [Rule(tag, (Terminal(tag),), 1.0) for tag in lexicon] if over_tags else emissions
    marks = frozenset(sentence_mark(node.word or "" for node in nodes(tree)) for tree in trees)
    fingerprint = digest("\n".join(f"{n.label} {n.word} {len(n.children)}" for tree in trees for n in nodes(tree)))
    return Grammar(checked_rules(rules), emissions if over_tags else [], language, fingerprint, marks)


def _tag(label: str, phrases: set[str]) -> str:
    """Treebanks have slips in which one label is both a tag and a phrase."""
    return f"{label}.tag" if label in phrases else label


def _productions(
    tree: Tree, symbol: str, options: Estimation, phrases: set[str]
) -> Iterator[tuple[str, tuple[str, ...]]]:
    labels = [child.label for child in tree.children]
    children = [
        _tag(child.label, phrases) if child.word else f"{child.label}^{tree.label}" if options.parent else child.label
        for child in tree.children
    ]
    if options.markov is None or not children:
        yield symbol, tuple(children)
    else:
        # Each child depends on its phrase and on the last few sisters.
        left = symbol
        for i, name in enumerate(children[:-1], 1):
            rest = "@" + "|".join([symbol, *labels[max(i - options.markov, 0) : i]])
            yield left, (name, rest)
            left = rest
        yield left, (children[-1],)
    for child, name in zip(tree.children, children, strict=True):
        if not child.word:
            yield from _productions(child, name, options, phrases)
