"""ARPA files. wordcost's own begin with comment lines, which other tools skip."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from wordcost.core.errors import InputError
from wordcost.files.header import Header, header_lines, read_header_line, write_lines
from wordcost.language.lines import ENCODING_REMEDY, encoding_of, is_undecodable, read_lines
from wordcost.language.ngram import Gram, NgramModel
from wordcost.language.tokens import MARKS_APART

FORMAT = 1
_REMEDY = "Give a model in ARPA's text format, such as wordcost ngram makes; KenLM's binary files cannot be read."
# Other tools put a few lines of comment before the model.
_MOST_COMMENTS = 10_000


def write_arpa(model: NgramModel, path: Path) -> None:
    """Save a model, compressed if the name ends in .gz."""
    write_lines(_lines(model), path)


def _lines(model: NgramModel) -> Iterator[str]:
    header = {
        "format": FORMAT,
        "language": model.language,
        "tokenisation": model.tokenisation,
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


def check_arpa(path: Path, *, encoding: str | None = None) -> None:
    """Stop at once if the file does not begin as an ARPA file does."""
    _header(read_lines(path, encoding_of(path, encoding), _REMEDY), path)


def read_arpa(
    path: Path, *, encoding: str | None = None, sentences: Sequence[Sequence[str]] | None = None, language: str = ""
) -> NgramModel:
    """Load wordcost's or any other ARPA file, and check it against its own counts.

    Given the `sentences` to be scored and their `language`, it keeps only the n-grams whose contexts occur there.
    """
    encoding = encoding_of(path, encoding)
    lines = read_lines(path, encoding, _REMEDY)
    model = _empty_model(_header(lines, path))
    declared: dict[int, int] = {}
    found: Counter[int] = Counter()
    contexts: set[Gram] | None = None
    n = 0
    for number, line in lines:
        if line == "\\end\\":
            break
        if line[0] == "\\" and (section := re.fullmatch(r"\\([0-9]{1,2})-grams:", line)):
            n = int(section[1])
            if n > 1 and contexts is None and sentences is not None and found[1] == declared.get(1):
                contexts = replace(model, order=max(declared)).contexts(sentences, language)
        elif not n and (size := re.fullmatch(r"ngram\s+([0-9]{1,2})\s*=\s*([0-9]{1,12})", line)):
            declared[int(size[1])] = int(size[2])
        elif is_undecodable(line):
            cause = f"The file is not {encoding or 'UTF-8'} text."
            raise InputError(cause, remedy=ENCODING_REMEDY, path=path, line=number)
        else:
            gram, probability, backoff = _entry(line, n, path, number)
            found[n] += 1
            if contexts is None or gram[:-1] in contexts:
                model.probabilities[gram] = probability
                if backoff:
                    model.backoffs[gram] = backoff
    else:
        raise InputError("The model stops before its \\end\\ line.", remedy="Copy the whole file again.", path=path)
    if found != Counter(declared) or not found[1]:
        raise InputError(
            "The number of n-grams is not what the file declares.",
            remedy="Copy or train it again.",
            path=path,
        )
    return replace(model, order=max(declared))


def _empty_model(header: Header) -> NgramModel:
    language, fingerprint = header.get("language", [None])[0], "".join(header.get("fingerprint", []))
    marks, tokenisation = frozenset(header.get("sentences", [])), header.get("tokenisation", [MARKS_APART])[0]
    return NgramModel(0, {}, {}, language, fingerprint, marks, tokenisation)


def _header(lines: Iterator[tuple[int, str]], path: Path) -> Header:
    header: Header = {}
    n_comments = 0
    for number, line in lines:
        if line == "\\data\\":
            return header
        n_comments += not read_header_line(header, line, FORMAT, path, number)
        if n_comments > _MOST_COMMENTS:
            break
    raise InputError("This is not an ARPA file: it has no \\data\\ line.", remedy=_REMEDY, path=path)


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
