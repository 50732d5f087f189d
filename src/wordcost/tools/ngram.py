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
    """Estimate an interpolated modified Kneser-Ney model from text files, and save it as an ARPA file."""
    paths = [Path(file) for file in as_list(files)]
    check_output(Path(out), paths)
    sentences = read_sentences(paths, language, sentence_per_line, encoding)
    write_arpa(estimate_ngram(sentences, language, order), Path(out))
