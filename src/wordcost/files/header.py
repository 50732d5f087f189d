"""The comment lines with which a trained model's text file says what it is, and the writing of such files."""

import gzip
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from wordcost.core.errors import InputError
from wordcost.core.storage import writing

Header = dict[str, list[str]]
_ON_A_LINE = 500


def header_lines(fields: Mapping[str, object]) -> Iterator[str]:
    """A line for each field. A set of values takes as many lines as it needs."""
    for key, value in fields.items():
        values = sorted(value) if isinstance(value, frozenset) else [str(value)]
        for start in range(0, len(values), _ON_A_LINE):
            yield f"# wordcost {key}: {' '.join(values[start : start + _ON_A_LINE])}"


def read_header_line(header: Header, line: str, latest: int, path: Path, number: int) -> bool:
    """Add a line to the header, if it is such a line. Stops at a format later than `latest`."""
    comment = re.fullmatch(r"# wordcost (\w+): +(\S.*)", line)
    if not comment:
        return False
    header.setdefault(comment[1], []).extend(comment[2].split())
    if comment[1] == "format" and comment[2].strip() not in map(str, range(1, latest + 1)):
        raise InputError(f"This file has format {comment[2]}.", remedy="Upgrade wordcost.", path=path, line=number)
    return True


def check_output(out: Path, inputs: Sequence[Path], suffixes: tuple[str, ...] = ()) -> None:
    """Stop unless there are inputs, none of which the model would replace. A folder gives files of `suffixes`."""
    places = [
        out.resolve(),
        *(out.resolve().parents if out.name.lower().removesuffix(".gz").endswith(suffixes) else ()),
    ]
    if not inputs or out.is_dir() or any(path.resolve() in places for path in inputs):
        cause = "The output needs inputs, and must not overwrite them or a folder."
        raise InputError(cause, remedy="Name another file for it.", path=out)


def write_lines(lines: Iterable[str], path: Path) -> None:
    """Save text, compressed if the name ends in .gz. The same lines give the same bytes."""
    data = "".join(f"{line}\n" for line in lines).encode()
    with writing(path) as scratch:
        scratch.write_bytes(gzip.compress(data, 6, mtime=0) if path.suffix == ".gz" else data)
