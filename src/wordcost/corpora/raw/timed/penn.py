"""What PennController's own elements record: logged columns, choices, and segments that are key presses."""

import math
import re
from collections.abc import Collection, Iterable, Sequence

from wordcost.corpora.raw.timed.ibex_rows import PENN, Row
from wordcost.corpora.raw.timed.sessions import Display, number

Cells = dict[str, str]
# How the names of the controllers' own columns begin.
_OWN = re.compile(r"Reading time|Alternative$|Whether or not|Comments$")
_SEGMENT = re.compile(r"(?:[^\W\d]\w*-)?([0-9]{1,4})-(.*)", re.DOTALL)
_CHOOSING = ("Selector", "Key", "Scale", "DropDown", "Controller-Question")
_RIGHT = re.compile(r"(?<![a-zA-Z])(?i:correct)(?![a-z])|(?<=[a-z])(?<![iI]n)Correct(?![a-z])")
_WRONG = re.compile("wrong|in_?correct|not_?correct", re.IGNORECASE)


def logged_columns(row: Row) -> Cells:
    """The experimenter's columns lie between PennController's and the controller's own."""
    cells = row.cells or []
    if not cells or cells[0][0] != PENN[0]:
        return {}
    end = next((i for i, (name, _) in enumerate(cells) if _OWN.match(name)), len(cells))
    return {name: value for name, value in cells[len(PENN) : end] if name}


def _selections(elements: Iterable[Cells]) -> list[tuple[str, str]]:
    selectors = [cells for cells in elements if cells.get("PennElementType") == "Selector"]
    return [(cells.get("PennElementName", ""), cells.get("Value", "")) for cells in selectors]


def _is_right(choice: str) -> bool:
    return bool(_RIGHT.search(choice)) and not _WRONG.search(choice)


def scored_selectors(elements: Iterable[Cells]) -> set[str]:
    """The Selectors at which someone chose an element with a name such as `answer_correct`."""
    return {name for name, choice in _selections(elements) if _is_right(choice)}


def selected_answers(elements: Iterable[Cells], scored: Collection[str]) -> list[float]:
    """At a scored Selector any other choice is wrong, and so is none."""
    return [
        float(_is_right(choice))
        for name, choice in _selections(elements)
        if name in scored or (scored and _WRONG.search(choice))
    ]


def last_choice(elements: Sequence[Cells]) -> str | None:
    """The last answer that was given with a Selector, a Key or the like, in lower case."""
    choices = (
        cells.get("Value", "").strip().lower()
        for cells in reversed(elements)
        if cells.get("PennElementType") in _CHOOSING and not segment_key(cells)
    )
    return next(filter(None, choices), None)


def segment_key(cells: Cells) -> re.Match[str] | None:
    """The number and the text in the name of a Key such as `3-the dog`."""
    return _SEGMENT.fullmatch(cells.get("PennElementName", "")) if cells.get("PennElementType") == "Key" else None


def key_presses(elements: Iterable[Cells]) -> list[tuple[float, re.Match[str] | None]]:
    """The time of each press, in order, and its segment if it has one."""
    presses = [
        (time, segment_key(cells))
        for cells in elements
        if cells.get("PennElementType") == "Key" and not math.isnan(time := number(cells.get("EventTime")))
    ]
    presses.sort(key=lambda press: press[0])
    # The press that starts item 12 may be named like a segment.
    if presses and (key := presses[0][1]) and key[2] == "start":
        presses[0] = (presses[0][0], None)
    return presses


def pressed_displays(elements: Iterable[Cells], *, key_shows: bool) -> list[Display]:
    """A segment's time runs from the press before its own, or with `key_shows` to the press after.

    Scripts skip a number at a line break, so positions are counted. They start again where the numbers do.
    """
    presses, displays, last = key_presses(elements), list[Display](), math.inf
    times = [math.nan, *(time for time, _ in presses), math.nan]
    for i, (_, key) in enumerate(presses):
        if key:
            time = times[i + 2] - times[i + 1] if key_shows else times[i + 1] - times[i]
            position = displays[-1].position + 1 if int(key[1]) > last else 1
            displays.append(Display(position, key[2], {"reading_time": time}))
            last = int(key[1])
    return displays
