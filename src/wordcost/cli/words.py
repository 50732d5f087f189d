"""`score` and `ngram`."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from wordcost.cli.common import Encoding, Language, SentencePerLine
from wordcost.errors import InputError


def score(
    text: Annotated[
        Path,
        Argument(help="Plain text (a blank line separates texts), or a table of text_id, position, word."),
    ],
    language: Language = "en",
    lm: Annotated[str | None, Option(metavar="NAME", help="A causal language model: a hub name or a folder.")] = None,
    ngram: Annotated[Path | None, Option(metavar="FILE", help="An n-gram model in ARPA format.")] = None,
    lexical: Annotated[bool, Option("--lexical", help="Add length and log_frequency.")] = False,
    sentence_per_line: SentencePerLine = False,
    boundary_correction: Annotated[
        bool, Option(help="Correct for spaces at the start of tokens, or give plain sums.")
    ] = True,
    context: Annotated[str, Option(help="What --lm sees: text, sentence, or a number of words.")] = "text",
    encoding: Encoding = None,
) -> None:
    """Print one TSV row for each word, with its surprisal in bits."""
    from wordcost.corpora.words import read_words
    from wordcost.files import write_tsv
    from wordcost.predictors import registry

    if lm is None and (context != "text" or not boundary_correction):
        raise InputError(
            "--context and --no-boundary-correction are about a language model.", remedy="Name one with --lm."
        )
    predictors: dict[str, dict[str, Any]] = {}
    if lm is not None:
        predictors["lm"] = {
            "kind": "language-model",
            "model": lm,
            "context": context,
            "boundary_correction": boundary_correction,
        }
    if ngram is not None:
        predictors["ngram"] = {"kind": "ngram", "model": ngram}
    words = read_words(text, language=language, sentence_per_line=sentence_per_line, encoding=encoding)
    words = words[["text_id", "position", "word", "sentence", "language"]]
    scored = registry.score(words, predictors, lexical=lexical)
    added = scored.columns.drop([*words.columns, "start", "end", "sentence_position"])
    write_tsv(scored[["text_id", "position", "word", *added]], sys.stdout)


def ngram(
    files: Annotated[list[Path], Argument(metavar="FILES...", help="Training text.")],
    out: Annotated[Path, Option(metavar="FILE", help="The ARPA file to write; compressed if it ends in .gz.")],
    order: Annotated[int, Option(help="The n, from 1 to 6.")] = 3,
    language: Language = "en",
    sentence_per_line: SentencePerLine = False,
    encoding: Encoding = None,
) -> None:
    """Estimate a Kneser-Ney n-gram model from text."""
    from wordcost.predictors.ngram import train_ngram

    train_ngram(files, out, language=language, order=order, sentence_per_line=sentence_per_line, encoding=encoding)
    print(f"Wrote {out}")
