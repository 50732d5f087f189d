"""Word vectors, and their text files: word2vec's, GloVe's, and wordcost's own, which begin with comment lines."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wordcost.core.errors import InputError, warn
from wordcost.core.text import fold
from wordcost.files.header import Header, header_lines, read_header_line, write_lines
from wordcost.language.lines import ENCODING_REMEDY, encoding_of, is_undecodable, read_lines
from wordcost.language.tokens import TOKENISATION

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


def check_vectors(path: Path, *, encoding: str | None = None) -> None:
    """Stop at once if the file does not begin as a file of vectors does."""
    next(_rows(path, encoding_of(path, encoding), {}))


def read_vectors(path: Path, wanted: Container[str], *, encoding: str | None = None) -> Vectors:
    """The wanted words' vectors. Of spellings that fold alike, the folded one counts, or else the first."""
    encoding = encoding_of(path, encoding)
    header: Header = {}
    found: dict[str, np.ndarray] = {}
    exact: set[str] = set()
    size, undecodable, n_undecodable = 0, 0, 0
    for number, word, numbers, size in _rows(path, encoding, header):
        if is_undecodable(word):
            undecodable, n_undecodable = undecodable or number, n_undecodable + 1
        elif (key := fold(word)) in wanted:
            vector = _vector(numbers, size, path, number, first=False)
            if vector.any() and (key not in found or (word == key and key not in exact)):
                found[key] = vector
                if word == key:
                    exact.add(key)
    if n_undecodable:
        warn(
            f"{n_undecodable:,} words of {path.name} are not {encoding or 'UTF-8'} text and are left out, the first "
            f"on line {undecodable:,}. If the whole file is in another encoding: {ENCODING_REMEDY}"
        )
    return Vectors(
        {word: i for i, word in enumerate(found)},
        np.array(list(found.values())).reshape(-1, size),
        header.get("language", [None])[0],
        "".join(header.get("fingerprint", [])),
        frozenset(header.get("sentences", [])),
    )


def _rows(path: Path, encoding: str | None, header: Header) -> Iterator[tuple[int, str, str, int]]:
    """Each vector's line, word, unparsed numbers and expected size. Comment lines go into `header`."""
    declared, size, n_rows = None, 0, 0
    for number, line in read_lines(path, encoding, _REMEDY):
        if not size and read_header_line(header, line, FORMAT, path, number):
            continue
        if not size and (counts := re.fullmatch(r"([0-9]{1,12})[ \t]+([0-9]{1,6})", line)):
            declared, size = int(counts[1]), int(counts[2])
            continue
        word, _, numbers = line.replace("\t", " ").partition(" ")
        size, n_rows = size or len(numbers.split()), n_rows + 1
        if n_rows == 1:
            _vector(numbers, size, path, number, first=True)
        yield number, word, numbers, size
    if not n_rows or declared not in (None, n_rows):
        cause = f"The file has {n_rows:,} vectors" + (f", and says that it has {declared:,}." if declared else ".")
        remedy = "Give the whole file, which can be of any size; or, if you cut it on purpose, remove its first line."
        raise InputError(cause, remedy=remedy if declared else _REMEDY, path=path)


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
