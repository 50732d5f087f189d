"""Word vectors, and their text files: word2vec's, GloVe's, and wordcost's own, which begin with comment lines."""

import io
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wordcost.core.errors import InputError
from wordcost.core.text import fold
from wordcost.files.disk import decode, read_bytes
from wordcost.files.header import Header, header_lines, read_header_line, write_lines
from wordcost.language.ngram import TOKENISATION

FORMAT = 1
_REMEDY = "Each line is a word and its numbers, as in word2vec's and GloVe's text files; binary files cannot be read."


@dataclass(frozen=True, repr=False)
class Vectors:
    """A row of `matrix` for each word, in lower case. A bare file has no `language`."""

    words: dict[str, int]
    matrix: np.ndarray
    language: str | None = None
    fingerprint: str = ""
    sentences: frozenset[str] = frozenset()


def write_vectors(vectors: Vectors, path: Path) -> None:
    """Save vectors, compressed if the name ends in .gz."""
    fields = {
        "format": FORMAT,
        "language": vectors.language,
        "tokenisation": TOKENISATION,
        "fingerprint": vectors.fingerprint,
        "sentences": vectors.sentences,
    }
    numbers = " %.6g" * vectors.matrix.shape[1]
    rows = (word + numbers % tuple(vectors.matrix[row].tolist()) for word, row in vectors.words.items())
    write_lines([*header_lines(fields), "{} {}".format(*vectors.matrix.shape), *rows], path)


def read_vectors(path: Path, wanted: Container[str]) -> Vectors:
    """The wanted words' vectors. Of spellings that differ in case, the lower-case one counts, or else the first."""
    header: Header = {}
    found: dict[str, np.ndarray] = {}
    exact: set[str] = set()
    declared, size, n_rows = None, 0, 0
    for number, line in _lines(path):
        if not size and read_header_line(header, line, FORMAT, path, number):
            continue
        if not size and (counts := re.fullmatch(r"([0-9]{1,12})[ \t]+([0-9]{1,6})", line)):
            declared, size = int(counts[1]), int(counts[2])
            continue
        word, _, numbers = line.replace("\t", " ").partition(" ")
        size, n_rows, key = size or len(numbers.split()), n_rows + 1, fold(word)
        if n_rows == 1 or key in wanted:
            vector = _vector(numbers, size, path, number, first=n_rows == 1)
            if vector.any() and key in wanted and (key not in found or (word == key and key not in exact)):
                found[key] = vector
                if word == key:
                    exact.add(key)
    if not n_rows or declared not in (None, n_rows):
        cause = f"The file has {n_rows:,} vectors" + (f", and says that it has {declared:,}." if declared else ".")
        raise InputError(cause, remedy="Copy the whole file again.", path=path)
    return Vectors(
        {word: i for i, word in enumerate(found)},
        np.array(list(found.values())).reshape(-1, size),
        header.get("language", [None])[0],
        "".join(header.get("fingerprint", [])),
        frozenset(header.get("sentences", [])),
    )


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """Decoded one by one, since a whole file of them as text would take several times its size."""
    data = read_bytes(path)
    if b"\0" in data or b"\n" not in data:
        data = decode(data, path).encode()
    for number, line in enumerate(io.BytesIO(data), 1):
        try:
            stripped = decode(line, path).strip(" \t\n")
        except InputError as error:
            raise InputError(error.cause, remedy=_REMEDY, path=path, line=number) from None
        if stripped:
            yield number, stripped


def _vector(numbers: str, size: int, path: Path, number: int, *, first: bool) -> np.ndarray:
    fields = numbers.split()
    # Some of GloVe's entries are phrases, which no word can match.
    if not first and len(fields) > size and not re.fullmatch(r"[-+]?[0-9.]*[0-9]([eE][-+]?[0-9]+)?", fields[0]):
        return np.zeros(size)
    try:
        vector = np.array(fields, dtype=float)
    except ValueError:
        vector = np.array([np.nan])
    if len(vector) != size or size < 2 or not np.isfinite(vector).all():
        raise InputError(f"This line is not a word and {max(size, 2)} numbers.", remedy=_REMEDY, path=path, line=number)
    return vector
