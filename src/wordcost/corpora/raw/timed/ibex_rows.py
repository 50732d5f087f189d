"""The rows of Ibex's and PCIbex's results, whichever way they were saved, with a name for each cell."""

import csv
import json
import re
from collections import Counter, deque
from collections.abc import Iterator
from typing import NamedTuple

from wordcost.corpora.raw.timed.records import whole
from wordcost.corpora.raw.timed.sessions import UNREADABLE

_COLUMN = re.compile(r'"?#\s*(?:Col\. )?([0-9]{1,3})[.:] (.*)')
_NEXT_OF_GROUP = re.compile(r'"?# Line [0-9]+:')
_SUBMISSION = re.compile(r"\[ ?(?:true|false)")
_DELIMITER = re.compile(r"[,;\t]")
_CONTROLLER = re.compile(r"[A-Za-z_][\w-]*")
# A copy that was edited may have up to so many columns before Ibex's own.
_MOST_ADDED = 3
_COMMON = 7
_LONGEST_COMMENT = 2000
_ESCAPES = {"%2C": ",", "%25": "%", "%22": '"', "%0A": " ", "%0D": " "}
PENN = ("PennElementType", "PennElementName", "Parameter", "Value", "EventTime")
# Each controller's own columns, for a row that no comment describes.
_SHAPES = {
    r"\d+\t[^\t]*\t-?[\d.]+\t(?i:true|false|0|1)\t[^\t]*": (
        "Word number",
        "Word",
        "Reading time",
        "Newline?",
        "Sentence",
    ),
    r"\d+\t[^\t]*\t[^\t]*\t[01]\t(?:yes|no)\t[^\t]+\t[^\t]*(?:\t[^\t]*)?": (
        *("Word number", "Word", "Alternative", "Word on", "Correct"),
        *("Reading time", "Sentence", "Total time to correct answer"),
    ),
    r"[^\t]*\t[^\t]*\t(?:0|1|NULL)\t(?:-?[\d.]+|NULL)": ("Question", "Answer", "Whether or not", "Time taken"),
}


class Row(NamedTuple):
    """`submission` tells participants apart and is private. `cells` are the controller's own, with their names.

    `cells` is None if the row is too short or too long for its names.
    """

    submission: tuple[int, str]
    controller: str
    item: str
    element: str
    label: str
    group: str
    cells: list[tuple[str, str]] | None


def ibex_rows(text: str, skipped: Counter[str]) -> Iterator[Row]:
    """The rows of `raw_results`, of `results`, or of a copy with tabs or semicolons and without comments."""
    layouts, n_submissions = deque([list[str]()]), 0
    for line in text.split("\n"):
        if line.startswith(("#", '"#')):
            n_submissions += "Results on" in line
            _take_comment(line, layouts)
        elif _SUBMISSION.match(line):
            n_submissions += 1
            yield from _from_json(line, n_submissions, skipped)
        elif row := _from_cells(line, layouts[0], n_submissions):
            layouts.rotate(-1)
            yield row
        elif re.match(r'"?[0-9]', line):
            layouts.rotate(-1)
            skipped[UNREADABLE] += 1


def _take_comment(line: str, layouts: deque[list[str]]) -> None:
    """`layouts` has the names of the next row's columns, or of each row in a group that repeats."""
    if column := _COLUMN.match(line):
        # A later comment names only the columns from the first change on.
        n_before = max(int(column[1]) - 1, 0)
        layouts[-1] = [*(layouts[-1] + [""] * n_before)[:n_before], column[2].rstrip('.,;\t "')]
    elif _NEXT_OF_GROUP.match(line) and layouts[-1]:
        layouts.append([])
    elif "in groups of" in line or "Columns below" in line or "...First 7..." in line:
        layouts.clear()
        own = re.findall(r"\[[0-9]+\] (.*?)\.?(?= -- |$)", line[:_LONGEST_COMMENT].rstrip(',;\t "'))
        layouts.append([""] * _COMMON + own if own else [])


def _unescaped(cell: str) -> str:
    return re.sub("%(?:2[C52]|0[AD])", lambda escape: _ESCAPES[escape[0]], cell) if "%" in cell else cell


def _from_json(line: str, number: int, skipped: Counter[str]) -> list[Row]:
    try:
        _, _, names, rows, *rest = json.loads(line)
        named = [[(whole(names[column]), _unescaped(whole(value))) for column, value in row] for row in rows]
        key = (number, str(rest[:1]))
        return [Row._make([key, *(value for _, value in row[:5]), row[5:]]) for row in named]
    except (ValueError, TypeError, LookupError, RecursionError):
        skipped["row of a submission that is cut off"] += line.count("[[0,") or 1
        return []


def _split(line: str) -> list[str]:
    """Ibex quotes nothing, so quotation marks are the text's unless they wrap the controller's name."""
    delimiter = first[0] if (first := _DELIMITER.search(line)) else ","
    if re.search(rf'"{delimiter}"?[0-9]+"?{delimiter}"?[0-9]+"?{delimiter}"', line[:200]):
        try:
            return next(csv.reader([line], delimiter=delimiter))
        except csv.Error:
            return []
    cells = line.split(delimiter)
    if '""' in line:  # As a spreadsheet saves a cell that has a quotation mark.
        return [cell[1:-1].replace('""', '"') if re.fullmatch('".*"".*"', cell) else cell for cell in cells]
    return cells


def _from_cells(line: str, names: list[str], number: int) -> Row | None:
    cells = [cell.strip() for cell in _split(line)]
    for start in range(min(_MOST_ADDED, len(cells) - _COMMON) + 1):
        controller, item, element, label, group = cells[start + 2 : start + _COMMON]
        if item.isdigit() and element.isdigit() and _CONTROLLER.fullmatch(controller):
            key = (number, " ".join(cells[start : start + 2]))
            own = _named(list(map(_unescaped, cells[start + _COMMON :])), names[_COMMON:], controller)
            return Row(key, controller, item, element, _unescaped(label), group, own)
    return None


def _named(cells: list[str], names: list[str], controller: str) -> list[tuple[str, str]] | None:
    # A spreadsheet pads every row to the same width.
    filled = max((i for i, cell in enumerate(cells, 1) if cell), default=0)
    if names and filled <= len(names) <= len(cells) and (filled == len(names) or controller == "PennController"):
        return list(zip(names, cells, strict=False))
    cells = cells[:filled]
    if controller != "PennController":
        return _by_shape(cells)
    if names or len(cells) <= len(PENN):
        return None
    fixed = list(zip(PENN, cells, strict=False))
    # Without comments the logged columns have no names, but the controller's come last, before Comments.
    for size in (6, 5, 3, 2) if cells[0].startswith("Controller-") else ():
        if len(cells) > len(PENN) + size and (own := _by_shape([*cells[2:4], *cells[-size - 1 : -1]])):
            return fixed + own[2:]
    return fixed


def _by_shape(cells: list[str]) -> list[tuple[str, str]] | None:
    joined = "\t".join(cell.replace("\t", " ") for cell in cells)
    names = next((names for shape, names in _SHAPES.items() if re.fullmatch(shape, joined)), None)
    return None if names is None else list(zip(names, cells, strict=False))
