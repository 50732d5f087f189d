"""English-French corpora for pivoting, in the three layouts in which they are published."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from operator import itemgetter
from pathlib import Path

import numpy as np
import pandas as pd

from wordcost.core.errors import InputError
from wordcost.core.progress import track
from wordcost.core.text import fold, plain_spaces
from wordcost.files.archive import read_members
from wordcost.files.disk import decode
from wordcost.paraphrase.pairs.side import Side
from wordcost.paraphrase.pairs.tokens import tokenise

_ENGLISH, _FRENCH = (".e", ".en"), (".f", ".fr")
_LONGEST = 60
_PLAIN = re.compile("[A-Za-zà-öø-ÿ]+")
MAX_BITEXT_BYTES = 150 * 2**20


def read_bitext(paths: Sequence[Path]) -> tuple[Side, Side]:
    """Distinct pairs of English and French sentences, in lower-case tokens. Very long ones align badly, and go."""
    lines = dict.fromkeys(pair for path in track(paths, "Reading the bilingual corpora") for pair in _lines(path))
    if sum(map(len, chain.from_iterable(lines))) > MAX_BITEXT_BYTES:
        cause = f"The bilingual corpora hold over {MAX_BITEXT_BYTES // 2**20} MB of text."
        raise InputError(cause, remedy="Use a part of them.", path=paths[-1])
    sides = [_tokenised(map(itemgetter(side), lines), language) for side, language in enumerate(("en", "fr"))]
    del lines
    sizes = np.array([np.diff(side.starts) for side in sides])
    repeated = pd.DataFrame(dict(enumerate(map(_sentence_numbers, sides)))).duplicated().to_numpy()
    kept = ~repeated & ((sizes > 0) & (sizes <= _LONGEST)).all(axis=0)
    if not kept.any():
        raise InputError("There are no sentences with a translation.", remedy="Check the file.", path=paths[-1])
    return sides[0].only(np.flatnonzero(kept)), sides[1].only(np.flatnonzero(kept))


def _tokenised(sentences: Iterable[str], language: str) -> Side:
    """No token holds a space, so each distinct word need be cut only once."""
    spaced = Side.of(map(str.split, sentences))
    cut = Side.of(
        (word.lower(),) if _PLAIN.fullmatch(word) else tokenise(fold(plain_spaces(word)), language)
        for word in spaced.words
    ).only(spaced.ids)
    return Side(cut.words, cut.ids, cut.starts[spaced.starts])


def _sentence_numbers(side: Side) -> np.ndarray:
    packed, bounds = side.ids.tobytes(), (side.starts * side.ids.itemsize).tolist()
    return pd.factorize(np.array([packed[start:end] for start, end in pairwise(bounds)], dtype=object))[0]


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
