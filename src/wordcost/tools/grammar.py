"""Estimating a grammar, and showing its analyses around a word."""

import itertools
import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from wordcost.annotation.treebank import SUFFIXES
from wordcost.core.errors import InputError
from wordcost.core.keys import WORD_KEY
from wordcost.core.options import parse_options
from wordcost.corpora.words import complete_words
from wordcost.files.header import check_output
from wordcost.predictors.pcfg import PcfgPredictor
from wordcost.predictors.training import read_trees
from wordcost.syntax.analyses import partial_analyses
from wordcost.syntax.estimate import estimate_grammar
from wordcost.syntax.grammar_file import write_grammar

MAX_EXPLAINED_TOKENS, MAX_ANALYSES = 100, 1000


log = logging.getLogger("wordcost")


def train_grammar(
    treebanks: Sequence[str | os.PathLike[str]],
    out: str | os.PathLike[str],
    *,
    language: str | None = None,
    terminals: Literal["words", "tags"] = "words",
    parent: bool = False,
    markov: int | None = None,
    functions: bool = False,
    traces: bool = False,
    encoding: str | None = None,
) -> None:
    """Estimate a probabilistic context-free grammar from a treebank, by relative frequency, and save it.

    Args:
        treebanks: Files, folders or archives of trees; or `masc`, `gum` or `sequoia`, which are downloaded.
        out: The file to write, which is compressed if its name ends in `.gz`.
        language: `en` or `fr`. By default it is read off the trees' labels.
        terminals: Whether the grammar predicts `words` or `tags`.
        parent: Whether each phrase is marked with its parent's label.
        markov: If given, each child depends on only so many of the sisters before it.
        functions: Whether function tags are kept, as in `NP-SBJ`.
        traces: Whether empty elements are kept, as empty rules.
        encoding: The files' encoding, if it is not UTF-8.

    >>> from pathlib import Path
    >>> _ = Path("trees.mrg").write_text("(S (NP (PRP It)) (VP (VBD fell)))", encoding="utf-8")
    >>> train_grammar(["trees.mrg"], "tiny.pcfg")
    >>> "S -> NP VP" in Path("tiny.pcfg").read_text(encoding="utf-8")
    True
    """
    keys = {"terminals": terminals, "parent": parent, "markov": markov, "functions": functions, "traces": traces}
    settings = parse_options(PcfgPredictor, {"treebank": treebanks} | keys)
    check_output(Path(out), [Path(one) for one in settings.treebank], SUFFIXES)
    if language not in (None, "en", "fr"):
        raise InputError(f"Trees cannot be read as {language!r}.", remedy="Give en or fr.")
    trees = read_trees(settings.treebank, encoding)
    log.info("Read %s trees from %s files", f"{len(trees):,}", f"{len({tree.path for tree in trees}):,}")
    write_grammar(estimate_grammar(trees, settings, language), Path(out))


def explain_word(
    words: pd.DataFrame, position: int, *, text_id: str | None = None, top: int = 5, **keys: Any
) -> pd.DataFrame:
    """The most probable partial analyses just before a word and just after it.

    `probability` is each analysis's share of its prefix's probability.

    Args:
        words: A word table, as `split_words` and `read_words` give.
        position: The word's place in its text, from 1.
        text_id: Which text; by default the first.
        top: How many analyses to give on each side of the word.
        **keys: The keys of a `pcfg` predictor, such as `grammar`.

    >>> from pathlib import Path
    >>> from wordcost import split_words
    >>> rules = ["S -> A 'bark' [0.75] | B 'bite' [0.25]", "A -> 'dogs' [1]", "B -> 'dogs' [1]"]
    >>> _ = Path("toy.pcfg").write_text("\\n".join(rules), encoding="utf-8")
    >>> analyses = explain_word(split_words("dogs bite"), 2, grammar="toy.pcfg")
    >>> analyses[["word", "probability"]].round(2).values.tolist()
    [['dogs', 0.75], ['dogs', 0.25], ['bite', 1.0]]
    """
    predictor, words = parse_options(PcfgPredictor, keys), complete_words(words, "en", "the words")
    predictor.prepare(words)
    text_id = words["text_id"].iloc[0] if text_id is None else str(text_id)
    text = words[words["text_id"] == text_id]
    if not 1 <= position <= len(text) or not 1 <= top <= MAX_ANALYSES:
        cause = f"Text {text_id} has {len(text):,} words, and up to {MAX_ANALYSES:,} analyses can be shown."
        raise InputError(cause, remedy="Give a text, position and number within those, counting from 1.")
    prefix = text.iloc[position - text["sentence_position"].iloc[position - 1] : position]
    parser, items = predictor.parser(words), prefix[predictor.tags or "word"].tolist()
    if len(parser.choices(items)) > MAX_EXPLAINED_TOKENS:
        raise InputError(f"Over {MAX_EXPLAINED_TOKENS} tokens lead up to this word.", remedy="Choose an earlier one.")
    parser.score([items], [f"text {text_id}"])  # It warns of a word that cannot be parsed.
    rows = []
    for stop in range(max(len(items) - 1, 1), len(items) + 1):
        parsed, choices = parser.parse(items[:stop]), parser.choices(items[:stop])
        if not choices or len(parsed.tags) < len(choices):
            continue
        choices = [[(tag, 1.0)] for tag in parsed.tags] if parser.commits else choices
        labels = [label for item in items[:stop] for label in parser.tokens(item)]
        found = itertools.islice(partial_analyses(parser.parser.network, choices, labels), top)
        word = prefix[[*WORD_KEY, "word"]].iloc[stop - 1].tolist()
        rows += [
            [*word, rank, 2 ** (weight + parsed.surprisal.sum()), tree] for rank, (weight, tree) in enumerate(found, 1)
        ]
    return pd.DataFrame(rows, columns=[*WORD_KEY, "word", "rank", "probability", "analysis"])
