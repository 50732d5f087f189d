"""The lines of an ASC file that matter, trial by trial. The samples, which are most of it, are never parsed."""

import codecs
import gzip
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from wordcost.core.errors import InputError
from wordcost.files.disk import reading, tidy

_BLOCK, _LONGEST_LINE = 2**22, 2**20
_EVENT = re.compile(
    r"\n(?=[ \tMES])[ \t]*(?:MSG[ \t]+([0-9]{1,15}(?:[.,][0-9]+)?)[ \t]+(?!DELAY [0-9]+ MS)"
    r"|(EFIX|EBLINK|START|END)[ \t]+)([^\n]*)"
)
_OFFSET = re.compile(r"(-?[0-9]{1,9})[ \t]+(\S.*)")
_UNDECODED = re.compile("[\udc80-\udcff]")


class UndecodedError(Exception):
    """A message is not in the encoding that was expected. The argument is what can be read of it."""


@dataclass
class Events:
    """What lies between one trial's first message and the next's. `label` is None before the first.

    Fixations, blinks and characters are their lines less the keyword. A message's time has its offset taken off.
    With `is_cut_off`, the file ends while the tracker is recording.
    """

    label: str | None = None
    fixations: list[str] = field(default_factory=list)
    blinks: list[str] = field(default_factory=list)
    characters: list[str] = field(default_factory=list)
    messages: list[tuple[float, str]] = field(default_factory=list)
    is_cut_off: bool = False


def scan(path: Path, encoding: str | None, trial_start: str | None) -> Iterator[Events]:
    """Each trial's events. A trial starts at the message `trial_start`, or if that is None with each recording."""
    events, is_recording = Events(), False
    for block in _blocks(path, encoding):
        for time, keyword, text in _EVENT.findall(block):
            if keyword == "EFIX":
                events.fixations.append(text)
            elif text.startswith("REGION CHAR "):
                events.characters.append(text)
            elif keyword == "EBLINK":
                events.blinks.append(text)
            elif keyword:
                is_recording = keyword == "START"
                if is_recording and trial_start is None:
                    yield events
                    events = Events("")
            else:
                moment, text = float(time.replace(",", ".")), text.rstrip()
                if delayed := _OFFSET.match(text):
                    moment, text = moment - int(delayed[1]), delayed[2]
                if trial_start and text.startswith(trial_start):
                    yield events
                    events = Events(mended(text.removeprefix(trial_start).strip(" \t:=_")))
                events.messages.append((moment, text))
    events.is_cut_off = is_recording
    yield events


def mended(text: str) -> str:
    """A message's text with composed accents. Only those that are used need be in the file's encoding."""
    if _UNDECODED.search(text):
        raise UndecodedError(_UNDECODED.sub("?", text)[:80])
    return tidy(text)


def _blocks(path: Path, encoding: str | None) -> Iterator[str]:
    """The text in pieces of whole lines, each of which begins with a line end."""
    with reading(path):
        with path.open("rb") as file:
            opener = gzip.open if file.read(2) == b"\x1f\x8b" else open
        with opener(path, "rb") as file:
            head = file.read(64)
    if head.startswith(b"SR_RESEARCH"):
        raise InputError("This is an EDF file.", remedy="Convert it with SR Research's edf2asc.", path=path)
    name = "utf-16" if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else encoding or "utf-8-sig"
    try:
        with reading(path), opener(path, "rt", encoding=name, errors="surrogateescape") as stream:
            while block := stream.read(_BLOCK):
                yield f"\n{block}{stream.readline(_LONGEST_LINE)}"
    except (LookupError, UnicodeError):
        remedy = "Give the encoding of its messages, such as cp1252."
        raise InputError(f"It cannot be read as {name}.", remedy=remedy, path=path) from None
