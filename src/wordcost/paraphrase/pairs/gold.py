"""Sentence pairs from files: a user's own table, and the formats of the word-aligned and chunk-aligned corpora."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

import pandas as pd

from wordcost.core.errors import InputError, warn
from wordcost.core.text import Span, plain_spaces
from wordcost.files.disk import read_bytes, read_text
from wordcost.files.source import Source, read_source
from wordcost.paraphrase.pairs.phrases import MAX_SENTENCE, Link, Pair
from wordcost.paraphrase.pairs.tokens import Tokens, check_language, tokenise

MAX_PAIRS = 200_000
MAX_PAIR_BYTES = 100 * 2**20
_CHUNK_TAGS = ("source", "translation", "alignment")
_LINK_REMEDY = "A link is i-j, the positions from 0 of a source and a target token. Spaces separate tokens."


def read_pairs(
    table: Path | pd.DataFrame, language: str, *, tokenised: bool = False, encoding: str | None = None
) -> list[Pair]:
    """A table of `pair_id`, `source` and `target`."""
    check_language(language)
    if isinstance(table, Path):
        source = read_source(table, ("pair_id", "source", "target"), encoding=encoding)
    else:
        cells = table.astype("str").fillna("").rename(columns=str)
        source = Source(Path("the pairs"), cells.set_axis(range(1, len(table) + 1)))
    check_size(len(source.cells), source.path)
    ids = source.labels("pair_id")
    source.refuse("pair_id", ids.duplicated(), "is used twice", "Give each pair its own identifier.")

    def cut(text: str) -> Tokens:
        return tuple(text.split()) if tokenised else tokenise(plain_spaces(text), language)

    rows = zip(ids, source.text("source"), source.text("target"), strict=True)
    return [Pair(pair_id, cut(one), cut(other)) for pair_id, one, other in rows]


def check_size(n_pairs: int, path: Path | None = None, *, limit: int = MAX_PAIRS) -> None:
    """Stop at a corpus that is empty, or too large to align in memory."""
    if not n_pairs:
        raise InputError("There are no sentence pairs.", remedy="Add some.", path=path)
    if n_pairs > limit:
        raise InputError(f"There are over {limit:,} sentence pairs.", remedy="Split them.", path=path)


def usable(pairs: Sequence[Pair]) -> list[Pair]:
    """The pairs that can be aligned. A warning names the others."""
    faults = {
        "an empty side": [pair for pair in pairs if not (pair.source and pair.target)],
        f"a side of over {MAX_SENTENCE} tokens": [
            pair for pair in pairs if max(len(pair.source), len(pair.target)) > MAX_SENTENCE
        ],
    }
    left_out = {id(pair) for faulty in faults.values() for pair in faulty}
    for fault, faulty in faults.items():
        if faulty:
            named = ", ".join(pair.pair_id[:40] for pair in faulty[:5]) + (", ..." if len(faulty) > 5 else "")
            warn(f"{len(faulty):,} of {len(pairs):,} sentence pairs were left out for having {fault}: {named}.")
    return [pair for pair in pairs if id(pair) not in left_out]


def read_gold(path: Path, encoding: str | None = None) -> list[Pair]:
    """Annotated pairs, in whichever of the four formats the file is."""
    binary = read_bytes(path, limit=MAX_PAIR_BYTES).startswith((b"PAR1", b"PK\x03\x04"))
    text = "" if binary else read_text(path, encoding=encoding)
    start = text.lstrip()[:20_000]
    if start.startswith(("[", "{")):
        pairs = _with_twin(path, list(_json_pairs(text, path)))
    elif start.startswith("<sentence"):
        pairs = list(_chunk_pairs(text, path))
    elif re.match(r"[^\t\n]*\t[^\t\n]*\tN/A\t", start):
        pairs = list(_multimwa_pairs(text, path))
    else:
        pairs = list(_table_pairs(path, encoding))
    check_size(len(pairs), path)
    return pairs


def _pair(fields: Sequence[str], path: Path, line: int | None = None) -> Pair:
    """From an identifier, two tokenised sentences, sure links and possible links."""
    pair_id, source, target = fields[0].strip(), tuple(fields[1].split()), tuple(fields[2].split())

    def link(written: str) -> Link:
        match = re.fullmatch(r"([0-9]{1,9})-([0-9]{1,9})", written)
        if match and int(match[1]) < len(source) and int(match[2]) < len(target):
            return int(match[1]), int(match[2])
        fault = f"is out of range: its sides have {len(source)} and {len(target)} tokens" if match else "is malformed"
        cause = f"The link {written[:20]!r} of pair {pair_id[:40]!r} {fault}."
        raise InputError(cause, remedy=_LINK_REMEDY, path=path, line=line)

    sure, possible = (frozenset(map(link, links.split())) for links in fields[3:])
    return Pair(pair_id, source, target, sure, possible - sure)


def _table_pairs(path: Path, encoding: str | None) -> Iterator[Pair]:
    source = read_source(path, ("pair_id", "source", "target", "sure", "possible"), encoding=encoding)
    columns = [source.labels("pair_id"), *map(source.text, ("source", "target", "sure"))]
    if unknown := [name for name in source.cells if name.lower().startswith("poss") and not source.find("possible")]:
        raise source.error(f"The column {unknown[0]!r} is not known.", "Did you mean 'possible'?")
    possible = source.text("possible") if source.find("possible") else [""] * len(source.cells)
    for line, *fields in zip(source.cells.index, *columns, possible, strict=True):
        yield _pair(fields, path, line)


def _multimwa_pairs(text: str, path: Path) -> Iterator[Pair]:
    for number, line in enumerate(text.split("\n"), 1):
        cells = line.split("\t")
        if line.strip() and len(cells) < 8:
            raise InputError("This row has no column of links.", remedy="It needs eight.", path=path, line=number)
        if line.strip():
            yield _pair([[*cells, ""][column] for column in (0, 1, 3, 7, 8)], path, number)


def _json_pairs(text: str, path: Path) -> Iterator[Pair]:
    remedy = "It should be a list of objects with the texts id, source, target, sureAlign and possibleAlign."
    try:
        records = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            "This is not valid JSON.", remedy=remedy, path=path, line=getattr(error, "lineno", 1)
        ) from None
    for number, record in enumerate(records if isinstance(records, list) else [None], 1):
        given = record if isinstance(record, dict) else {}
        fields = [str(given.get("id", number)), *map(given.get, ("source", "target", "sureAlign"))]
        fields.append(given.get("possibleAlign") or "")
        if not all(isinstance(field, str) for field in fields):
            raise InputError(f"Record {number} is not a sentence pair with links.", remedy=remedy, path=path)
        # JSON's escapes can hide decomposed accents and half characters from the file's reader.
        yield _pair([normalize("NFC", str(field).encode(errors="replace").decode()) for field in fields], path)


def _with_twin(path: Path, pairs: list[Pair]) -> list[Pair]:
    """Edinburgh++ has its sure links in one file, and those with the possible ones in another."""
    match = re.fullmatch(r"(.*\.sure)(\+poss)?(\.json)(\.gz)?", path.name)
    if not match:
        return pairs
    name = f"{match[1]}{'' if match[2] else '+poss'}.json"
    twin = next((one for one in (path.with_name(name), path.with_name(f"{name}.gz")) if one.exists()), None)
    if twin is None:
        warn(f"{name} is not beside {path.name}, so sure and possible links cannot be told apart.")
        return pairs
    others = list(_json_pairs(read_text(twin, limit=MAX_PAIR_BYTES), twin))
    if [pair.lower for pair in others] != [pair.lower for pair in pairs]:
        raise InputError(f"Its sentences are not those of {twin.name}.", remedy="Copy both again.", path=path)
    sure, both = (others, pairs) if match[2] else (pairs, others)
    return [replace(one, possible=other.sure - one.sure) for one, other in zip(sure, both, strict=True)]


def _chunk_pairs(text: str, path: Path) -> Iterator[Pair]:
    """Interpretable STS. Equivalent chunks are sure; more specific or similar ones are possible."""
    line, position = 1, 0
    blocks = list(re.finditer(r"<sentence\b[^>\n]*>", text))
    if not blocks:
        remedy = 'Each pair starts with a tag such as <sentence id="1">, on one line.'
        raise InputError("There is no whole sentence tag.", remedy=remedy, path=path, line=1)
    for block, end in zip(blocks, [*(one.start() for one in blocks[1:]), len(text)], strict=True):
        line, position = line + text.count("\n", position, block.start()), block.start()
        parts = [text[block.end() : end].partition(f"<{tag}>")[2].partition(f"</{tag}>") for tag in _CHUNK_TAGS]
        if not all(part[1] for part in parts):
            cause = "This sentence lacks its source, translation or alignment."
            raise InputError(cause, remedy="Copy the file again.", path=path, line=line)
        sides = [" ".join(re.findall(r"^ *\d+ (\S+)", part[0], re.MULTILINE)) for part in parts[:2]]
        links: dict[str, list[str]] = {"EQUI": [], "SPE1": [], "SPE2": [], "SIMI": []}
        chunks: tuple[set[Span], set[Span]] = set(), set()
        for row in filter(str.strip, parts[2][0].split("\n")):
            if not (match := re.match(r"([0-9 ]{1,999})<==>([0-9 ]{1,999})// *(\w+)", row)):
                cause = f"The alignment {row[:40]!r} of this sentence is malformed."
                raise InputError(cause, remedy="It should start like 1 2 <==> 3 // EQUI.", path=path, line=line)
            ones, others = ([int(token) - 1 for token in side.split() if int(token)] for side in match.groups()[:2])
            links.get(match[3], []).extend(f"{i}-{j}" for i in ones for j in others)
            for side, tokens in zip(chunks, (ones, others), strict=True):
                side.update([(min(tokens), max(tokens) + 1)] if tokens else [])
        named = re.search(r'id="([^"]*)"', block[0])
        sure, possible = links.pop("EQUI"), [link for kind in links.values() for link in kind]
        fields = [named[1] if named else str(line), *sides, " ".join(sure), " ".join(possible)]
        yield replace(_pair(fields, path, line), chunks=(frozenset(chunks[0]), frozenset(chunks[1])))
