"""Training an n-gram model."""

import os
from collections.abc import Sequence
from pathlib import Path

from wordcost.core.options import as_list
from wordcost.files.header import check_output
from wordcost.language.arpa import write_arpa
from wordcost.language.kneser_ney import estimate_ngram
from wordcost.predictors.training import read_sentences


def train_ngram(
    files: Sequence[str | os.PathLike[str]],
    out: str | os.PathLike[str],
    *,
    language: str = "en",
    order: int = 3,
    sentence_per_line: bool = False,
    encoding: str | None = None,
) -> None:
    """Estimate an interpolated modified Kneser-Ney model from text files, and save it as an ARPA file.

    Args:
        files: The training text: plain text, or tables of words.
        out: The file to write, which is compressed if its name ends in `.gz`.
        language: The text's language, as a code such as `en` or `fr`.
        order: The n, from 1 to 6.
        sentence_per_line: Whether each line is one sentence, whatever its punctuation.
        encoding: The files' encoding, if it is not UTF-8.

    >>> from pathlib import Path
    >>> _ = Path("training.txt").write_text("The dog barked. The cat left.", encoding="utf-8")
    >>> train_ngram(["training.txt"], "bigrams.arpa", order=2)
    >>> "ngram 2=8" in Path("bigrams.arpa").read_text(encoding="utf-8")
    True
    """
    paths = [Path(file) for file in as_list(files)]
    check_output(Path(out), paths)
    sentences = read_sentences(paths, language, sentence_per_line, encoding)
    write_arpa(estimate_ngram(sentences, language, order), Path(out))
