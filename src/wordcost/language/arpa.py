"""ARPA files. wordcost's own begin with comment lines, which other tools skip."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from wordcost.core.errors import InputError
from wordcost.files.disk import read_text
from wordcost.files.header import Header, header_lines, read_header_line, write_lines
from wordcost.language.ngram import TOKENISATION, Gram, NgramModel

FORMAT = 1


def write_arpa(model: NgramModel, path: Path) -> None:
    """Save a model, compressed if the name ends in .gz."""
    write_lines(_lines(model), path)


def _lines(model: NgramModel) -> Iterator[str]:
    header = {
        "format": FORMAT,
        "language": model.language,
        "tokenisation": TOKENISATION,
        "fingerprint": model.fingerprint,
        "sentences": model.sentences,
    }
    yield from header_lines(header)
    sizes = Counter(map(len, model.probabilities))
    yield from ("", "\\data\\", *(f"ngram {n}={sizes[n]}" for n in range(1, model.order + 1)))
    for n in range(1, model.order + 1):
        yield f"\n\\{n}-grams:"
        for gram, value in model.probabilities.items():
            if len(gram) == n:
                backoff = f"\t{model.backoffs[gram]:.9g}" if gram in model.backoffs else ""
                yield f"{value:.9g}\t{' '.join(gram)}{backoff}"
    yield "\n\\end\\"


def read_arpa(path: Path) -> NgramModel:
    """Load wordcost's or any other ARPA file, and check it against its own counts."""
    lines = enumerate((line.strip(" \t") for line in read_text(path).split("\n")), 1)
    header = _header(lines, path)
    declared: dict[int, int] = {}
    found: Counter[int] = Counter()
    probabilities: dict[Gram, float] = {}
    backoffs: dict[Gram, float] = {}
    n = 0
    for number, line in lines:
        if line == "\\end\\":
            break
        if section := re.fullmatch(r"\\([0-9]{1,2})-grams:", line):
            n = int(section[1])
        elif not n and (size := re.fullmatch(r"ngram\s+([0-9]{1,2})\s*=\s*([0-9]{1,12})", line)):
            declared[int(size[1])] = int(size[2])
        elif line:
            gram, probability, backoff = _entry(line, n, path, number)
            probabilities[gram] = probability
            found[n] += 1
            if backoff:
                backoffs[gram] = backoff
    else:
        raise InputError("The model stops before its \\end\\ line.", remedy="Copy the whole file again.", path=path)
    if found != Counter(declared) or not found[1]:
        raise InputError(
            "The number of n-grams is not what the file declares.",
            remedy="Copy or train it again.",
            path=path,
        )
    language, fingerprint = header.get("language", [None])[0], "".join(header.get("fingerprint", []))
    return NgramModel(
        max(declared), probabilities, backoffs, language, fingerprint, frozenset(header.get("sentences", []))
    )


def _header(lines: Iterator[tuple[int, str]], path: Path) -> Header:
    header: Header = {}
    for number, line in lines:
        if line == "\\data\\":
            return header
        read_header_line(header, line, FORMAT, path, number)
    raise InputError(
        "This is not an ARPA file: it has no \\data\\ line.",
        remedy="Make one with wordcost ngram.",
        path=path,
    )


def _entry(line: str, n: int, path: Path, number: int) -> tuple[Gram, float, float]:
    fields = re.split("[ \t]+", line)
    try:
        probability, backoff = float(fields[0]), float(fields[n + 1]) if len(fields) == n + 2 else 0.0
        if not n or len(fields) not in (n + 1, n + 2) or not probability <= 1e-6 or not math.isfinite(backoff):
            raise ValueError
    except ValueError:
        cause = f"This line is not a log probability, {n} words and an optional back-off weight."
        raise InputError(cause, remedy="Copy or train the model again.", path=path, line=number) from None
    return tuple(fields[1 : n + 1]), max(probability, -99.0), backoff
