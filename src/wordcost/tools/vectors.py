"""Counting word vectors."""

import os
from collections.abc import Sequence
from pathlib import Path

from wordcost.core.options import as_list
from wordcost.files.header import check_output
from wordcost.language.cooccurrence import estimate_vectors
from wordcost.language.vectors import write_vectors
from wordcost.predictors.semantic import DIMENSIONS
from wordcost.predictors.training import read_sentences


def train_vectors(
    files: Sequence[str | os.PathLike[str]],
    out: str | os.PathLike[str],
    *,
    language: str = "en",
    dimensions: int = DIMENSIONS,
    sentence_per_line: bool = False,
    encoding: str | None = None,
) -> None:
    """Estimate word vectors from the neighbours of each word in text files, and save them."""
    paths = [Path(file) for file in as_list(files)]
    check_output(Path(out), paths)
    sentences = read_sentences(paths, language, sentence_per_line, encoding)
    write_vectors(estimate_vectors(sentences, language, dimensions), Path(out))
