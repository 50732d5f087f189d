"""`score` and `explain`."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from wordcost.cli.common import Encoding, Language, SentencePerLine
from wordcost.core.errors import InputError

Text = Annotated[
    Path, Argument(help="Plain text (a blank line separates texts), or a table of text_id, position, word.")
]
Tags = Annotated[str | None, Option(metavar="COLUMN", help="Parse this column's tags, in place of the words.")]


def score(
    text: Text,
    language: Language = "en",
    lm: Annotated[str | None, Option(metavar="NAME", help="A causal language model: a hub name or a folder.")] = None,
    ngram: Annotated[Path | None, Option(metavar="FILE", help="An n-gram model in ARPA format.")] = None,
    grammar: Annotated[Path | None, Option(metavar="FILE", help="A probabilistic context-free grammar.")] = None,
    vectors: Annotated[Path | None, Option(metavar="FILE", help="Word vectors, for semantic distances.")] = None,
    lexical: Annotated[bool, Option("--lexical", help="Add length and log_frequency.")] = False,
    sentence_per_line: SentencePerLine = False,
    boundary_correction: Annotated[
        bool, Option(help="Correct for spaces at the start of tokens, or give plain sums.")
    ] = True,
    context: Annotated[str, Option(help="What --lm sees: text, sentence, or a number of words.")] = "text",
    window: Annotated[int | None, Option(help="How many tokens --lm reads at once.")] = None,
    renyi: Annotated[float | None, Option(metavar="ALPHA", help="Add --lm's Rényi entropy of this order.")] = None,
    tags: Tags = None,
    encoding: Encoding = None,
) -> None:
    """Print one TSV row for each word, with its surprisal in bits."""
    from wordcost.corpora.words import read_words
    from wordcost.files.export import write_tsv
    from wordcost.predictors import registry

    if lm is None and (context != "text" or not boundary_correction or window is not None or renyi is not None):
        cause = "--context, --window, --renyi and --no-boundary-correction are about a language model."
        raise InputError(cause, remedy="Name one with --lm.")
    if grammar is None and tags:
        raise InputError("--tags is about a grammar.", remedy="Name one with --grammar.")
    predictors: dict[str, dict[str, Any]] = {}
    if lm is not None:
        predictors["lm"] = {
            "kind": "language-model",
            "model": lm,
            "context": context,
            "window": window,
            "renyi": renyi,
            "boundary_correction": boundary_correction,
        }
    if ngram is not None:
        predictors["ngram"] = {"kind": "ngram", "model": ngram, "encoding": encoding}
    if grammar is not None:
        predictors["pcfg"] = {"kind": "pcfg", "grammar": grammar, "tags": tags}
    if vectors is not None:
        predictors["semantic"] = {"kind": "semantic", "vectors": vectors, "encoding": encoding}
    words = read_words(text, language=language, sentence_per_line=sentence_per_line, encoding=encoding)
    words = words[words.columns.intersection(["text_id", "position", "word", "start", "sentence", "language", tags])]
    scored = registry.score(words, predictors, lexical=lexical)
    added = scored.columns.drop([*words.columns, "end", "sentence_position"])
    write_tsv(scored[["text_id", "position", "word", *added]], sys.stdout)


def explain(
    text: Text,
    grammar: Annotated[Path, Option(metavar="FILE", help="A probabilistic context-free grammar.")],
    position: Annotated[int, Option(help="The word's place in its text, from 1.")],
    text_id: Annotated[str | None, Option(help="Which text; by default the first.")] = None,
    top: Annotated[int, Option(help="How many analyses to show.")] = 5,
    language: Language = "en",
    tags: Tags = None,
    sentence_per_line: SentencePerLine = False,
    encoding: Encoding = None,
) -> None:
    """Print a grammar's most probable partial analyses just before a word and just after it."""
    from wordcost.corpora.words import read_words
    from wordcost.files.export import write_tsv
    from wordcost.tools.grammar import explain_word

    words = read_words(text, language=language, sentence_per_line=sentence_per_line, encoding=encoding)
    write_tsv(explain_word(words, position, text_id=text_id, top=top, grammar=grammar, tags=tags), sys.stdout)
