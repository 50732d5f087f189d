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
    """Estimate word vectors from the neighbours of each word in text files, and save them.

    Args:
        files: The training text: plain text, or tables of words.
        out: The file to write, which is compressed if its name ends in `.gz`.
        language: The text's language, as a code such as `en` or `fr`.
        dimensions: How many of the commonest words count as contexts.
        sentence_per_line: Whether each line is one sentence, whatever its punctuation.
        encoding: The files' encoding, if it is not UTF-8.

    >>> from pathlib import Path
    >>> _ = Path("training.txt").write_text("The dog barked. The cat left.", encoding="utf-8")
    >>> train_vectors(["training.txt"], "vectors.txt", dimensions=3)
    >>> "5 3" in Path("vectors.txt").read_text(encoding="utf-8").splitlines()
    True
    """
    paths = [Path(file) for file in as_list(files)]
    check_output(Path(out), paths)
    sentences = read_sentences(paths, language, sentence_per_line, encoding)
    write_vectors(estimate_vectors(sentences, language, dimensions), Path(out))
