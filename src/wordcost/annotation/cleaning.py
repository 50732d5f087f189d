"""From a treebank's trees to the trees and words of running text."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from wordcost.annotation.trees import SPOKEN_STOPS, Sentence, Tree
from wordcost.core.errors import InputError
from wordcost.core.languages import ENGLISH, any_of
from wordcost.core.text import plain_marks

ROOT, EMPTY = "ROOT", "-NONE-"
COMPOUND_PARTS = (".first", ".next")
_ROOTS = ("", ROOT, "TOP")
# Markup, and the slashes that end a unit of transcribed speech.
_MARKUP = ("CODE", "SU")
# Quotes and # mean something else in a grammar file.
_RENAMED = {"``": "-LQ-", "''": "-RQ-", "#": "-POUND-"}
_FRENCH_LABELS = {"SENT", "VN", "PONCT"}
_JOINS_LEFT = re.compile(rf"{any_of(ENGLISH.contractions)}|-\w.*|[^\w\s(\[{{«“‘`$£€]+", re.IGNORECASE)


def language_of(sentences: Sequence[Sentence]) -> str:
    """`fr` for trees labelled as the French Treebank is, otherwise `en`."""
    labels = (node.label for sentence in sentences[:100] for node in nodes(sentence.tree))
    return "fr" if _FRENCH_LABELS.intersection(labels) else "en"


def nodes(tree: Tree) -> Iterator[Tree]:
    """A tree and all those in it, from left to right."""
    stack = [tree]
    while stack:
        yield (node := stack.pop())
        stack += reversed(node.children)


def clean_tree(sentence: Sentence, language: str, *, functions: bool = False, traces: bool = False) -> Tree | None:
    """The tree under one ROOT, with no indices or markup and with French compounds split. None if it has no words.

    `functions` keeps function tags (NP-SBJ), and `traces` keeps empty elements as phrases with no children.
    """

    def clean(tree: Tree) -> list[Tree]:
        label = clean_label(tree.label, functions)
        if label in _MARKUP or (label == "." and tree.word in ("/", "/-")):
            return []
        if label == "." and tree.word in SPOKEN_STOPS:
            return [Tree(label, word=SPOKEN_STOPS[tree.word])]
        if label == EMPTY:
            return [Tree(EMPTY)] if traces else []
        if tree.word is None:
            children = tuple(kept for child in tree.children for kept in clean(child))
            return list(children) if label in _ROOTS or not children else [Tree(label, children)]
        if language == "fr":
            return _compound(label, tree.word)
        if " " in tree.word or not tree.word:
            raise InputError(
                f"({' '.join([tree.label, tree.word[:40]]).strip()}) in the tree that starts here is not a tag "
                "with one word.",
                remedy="Give each word a tag of its own, as in (NP (DT the) (NN cat)).",
                path=sentence.path,
                line=sentence.line,
            )
        return [Tree(label, word=tree.word)]

    tree = Tree(ROOT, tuple(clean(sentence.tree)))
    return tree if any(node.word for node in nodes(tree)) else None


@lru_cache(4096)
def clean_label(label: str, functions: bool) -> str:
    """A label as a grammar spells it: without indices and, unless `functions`, without function tags."""
    if label in _RENAMED or re.fullmatch("-[A-Z]+-", label):
        return _RENAMED.get(label, label)
    label = re.sub(r"(?<=.)(##.*|[-=][0-9]+)" if functions else r"(?<=.)(##|[-=|]).*", "", label)
    return re.sub(r"""^['"#|]|[\s\[\]→]|(?<=-)>""", "_", label)


def _compound(tag: str, word: str) -> list[Tree]:
    """The parts of `parce_que` get tags of their own, so that the parser expects the rest."""
    first, *others = re.split(r"(?<=[^_])_(?=[^_])| ", word)
    if not others:
        return [Tree(tag, word=word)] if word else []
    opening, later = (tag + part for part in COMPOUND_PARTS)
    return [Tree(f"MW{tag}", (Tree(opening, word=first), *(Tree(later, word=one) for one in others)))]


def displayed_words(tree: Tree) -> list[str]:
    """A clean tree's words, with punctuation, clitics and elisions attached. Trees do not record the spaces."""
    words: list[str] = []
    joins_next = False
    for node in nodes(tree):
        if node.word:
            opens = node.label == "-LQ-" or node.word in tuple("([{«“‘$£€")
            if words and (joins_next or (_JOINS_LEFT.fullmatch(plain_marks(node.word)) and not opens)):
                words[-1] += node.word
            else:
                words.append(node.word)
            joins_next = opens or node.label == "HYPH" or bool(re.fullmatch(r"\w+['-]", plain_marks(node.word)))
    return words
