"""English-French corpora for pivoting, in the three layouts in which they are published."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain
from pathlib import Path

from wordcost.core.errors import InputError
from wordcost.core.text import fold, plain_spaces
from wordcost.files.archive import read_members
from wordcost.files.disk import decode
from wordcost.paraphrase.pairs.tokens import Tokens, tokenise

_ENGLISH, _FRENCH = (".e", ".en"), (".f", ".fr")
_LONGEST = 60
MAX_BITEXT_BYTES = 150 * 2**20


def read_bitext(paths: Sequence[Path]) -> list[tuple[Tokens, Tokens]]:
    """Distinct pairs of English and French sentences, in lower-case tokens. Very long ones align badly, and go."""
    lines = dict.fromkeys(pair for path in paths for pair in _lines(path))
    if sum(len(english) + len(french) for english, french in lines) > MAX_BITEXT_BYTES:
        cause = f"The bilingual corpora hold over {MAX_BITEXT_BYTES // 2**20} MB of text."
        raise InputError(cause, remedy="Use a part of them.", path=paths[-1])
    cut_english, cut_french = _cutter("en"), _cutter("fr")
    pairs = dict.fromkeys((cut_english(english), cut_french(french)) for english, french in lines)
    kept = [pair for pair in pairs if all(0 < len(side) <= _LONGEST for side in pair)]
    if not kept:
        raise InputError("There are no sentences with a translation.", remedy="Check the file.", path=paths[-1])
    return kept


def _cutter(language: str) -> Callable[[str], Tokens]:
    """No token holds a space, so each distinct word need be cut only once."""
    cut = cache(lambda word: tokenise(fold(plain_spaces(word)), language))
    return lambda sentence: tuple(chain.from_iterable(map(cut, sentence.split())))


def _lines(path: Path) -> Iterator[tuple[str, str]]:
    members = dict(read_members(path, _ENGLISH + _FRENCH))
    if list(members) != [path]:
        yield from _line_by_line(members, path)
    elif re.match(rb"\s*[^\t\n]+\n[^\t\n]+\n *\d+-\d+", members[path]):
        yield from _comtrans(members[path], path)
    else:
        for number, line in enumerate(decode(members[path], path).split("\n"), 1):
            english, *others = line.split("\t")
            if others:
                yield english, others[0]
            elif english.strip():
                raise InputError(
                    "There is no tab.", remedy="Write English, a tab, then French.", path=path, line=number
                )


def _comtrans(data: bytes, path: Path) -> Iterator[tuple[str, str]]:
    """Three lines to a pair: English, French, links. It is published in Latin-1."""
    try:
        text = decode(data, path)
    except InputError:
        text = decode(data, path, "latin-1")
    lines = text.strip().split("\n")
    for start in range(0, len(lines), 3):
        if start + 2 >= len(lines) or not re.fullmatch(r"[0-9 -]*", lines[start + 2]):
            raise InputError("A line of links should be here.", remedy="Copy it again.", path=path, line=start + 3)
        yield lines[start].replace("n ' t ", "n't ").replace("' s ", "'s "), lines[start + 1]


def _line_by_line(members: dict[Path, bytes], path: Path) -> Iterator[tuple[str, str]]:
    sides: dict[Path, dict[bool, list[str]]] = {}
    for name, data in members.items():
        plain = name.with_name(name.name.removesuffix(".gz"))
        lines = decode(data, name).removesuffix("\n").split("\n")
        sides.setdefault(plain.with_suffix(""), {})[plain.suffix.lower() in _ENGLISH] = lines
    remedy = "It should hold files NAME.en and NAME.fr (or .e and .f) that translate each other line by line."
    if not sides:
        raise InputError("There is no bilingual text here.", remedy=remedy, path=path)
    for name, both in sides.items():
        if len(both) < 2 or len(both[True]) != len(both[False]):
            raise InputError("A side is missing, or has more lines than the other.", remedy=remedy, path=name)
        yield from zip(both[True], both[False], strict=True)
