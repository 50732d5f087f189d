"""Which program wrote a raw file, judged by how it begins."""

import gzip
import os
import re
import zlib
from collections.abc import Callable
from pathlib import Path

import webencodings

from wordcost.core.errors import InputError

_HEAD_BYTES, _HEAD_LINES, _LONGEST_LINE = 2**16, 200, 4000
_LINGER = re.compile(r"\S+ \S+ \S+ \S+ (?:\d+|\?) \S* \S+ -?\d+(?:\.\d+)?")
_IBEX = re.compile(r"(?:[^,]*,){0,3}\d{9,13},[^,]+,[A-Za-z_]\w*,\d+,\d+,")
_ASC = re.compile(r"\*\* (?:CONVERTED FROM|TYPE: EDF|VERSION: EYELINK)|MSG\s+\d+(?:\.\d+)?\s|EFIX [LR]\s+\d")
_DMDX = re.compile(r"Subjects incorporated to date|Subject \d+, .*refresh")
_DA1_FIELDS = 8
_PROGRAMS = {
    "ibex": "Ibex",
    "pcibex": "PCIbex",
    "linger": "Linger",
    "jspsych": "jsPsych",
    "psychopy": "PsychoPy",
    "dmdx": "DMDX",
    "motr": "MoTR",
    "asc": "an EyeLink (ASC)",
    "da1": "an eye tracker (DA1)",
}


def raw_format(path: str | os.PathLike[str]) -> str | None:
    """The `format` that reads this raw file, or the first such file of a folder. None if it is of no known kind."""
    path = Path(path)
    if path.is_dir():
        return next(filter(None, (raw_format(one) for one in sorted(path.iterdir()) if one.is_file())), None)
    lines = _first_lines(path)
    return next((name for name, fits in _SIGNS.items() if lines and fits(lines)), None)


def naming_raw(error: InputError, path: Path) -> InputError:
    """An error about a table, which says so if the file is a raw one, and then quotes none of its rows."""
    name = raw_format(path)
    if name is None:
        return error
    remedy = f'In a study, write format = "{name}". For a tidy table, run: wordcost read {path.name} --format {name}'
    if _has_header(name, _first_lines(path)):
        cause = f"{error.cause} {error.remedy} This is a raw file from {_PROGRAMS[name]}."
        return InputError(cause, remedy=remedy, path=path, line=error.line)
    what = "folder holds raw files" if path.is_dir() else "is a raw file"
    cause = f"This {what} from {_PROGRAMS[name]}, which cannot be read as a plain table."
    return InputError(cause, remedy=remedy, path=path)


def _has_header(name: str, lines: list[str]) -> bool:
    """Some analyses can use such a file as it is, so a misspelt column is still worth telling."""
    if name in ("ibex", "pcibex"):
        return bool(lines) and not re.search("^[#[]|[0-9]{9}", lines[0])
    return bool(lines) and name in ("jspsych", "psychopy", "motr") and not lines[0].startswith(("[", "{"))


def _first_lines(path: Path) -> list[str]:
    if not path.is_file():  # A pipe can be read only once.
        return []
    try:
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
        if head.startswith(b"\x1f\x8b"):
            with gzip.open(path) as stream:
                head = stream.read(_HEAD_BYTES)
    except (OSError, EOFError, zlib.error):
        return []
    lines = re.split("[\r\n]+", webencodings.decode(head, "utf-8")[0], maxsplit=_HEAD_LINES)[:_HEAD_LINES]
    return [line.strip() for line in lines if line.strip()]


def _header(lines: list[str]) -> set[str]:
    return {cell.strip(' "') for cell in re.split("[,;\t]", lines[0])}


def _ibex_rows(lines: list[str]) -> list[str]:
    """With commas and no quotation marks, however they were saved."""
    return [row for line in lines if _IBEX.match(row := re.sub("[;\t]", ",", line.replace('"', "")))]


def _is_pcibex(lines: list[str]) -> bool:
    is_named = any(line.startswith(("#", "[")) and "PennElementType" in line for line in lines)
    return is_named or any(",PennController," in row for row in _ibex_rows(lines))


def _is_ibex(lines: list[str]) -> bool:
    return bool(_ibex_rows(lines)) or any(line.startswith("[") and '["Controller name"' in line for line in lines)


def _is_jspsych(lines: list[str]) -> bool:
    start = "".join(lines)
    is_json = start.startswith(("[", "{")) and '"trial_type"' in start and '"trial_index"' in start
    return is_json or {"trial_type", "trial_index"} <= _header(lines)


def _is_linger(lines: list[str]) -> bool:
    rows = [line.split() for line in lines if _LINGER.fullmatch(" ".join(line.split()))]
    # A table of numbers can have eight columns too, but Linger names the experiment and counts from 0.
    is_first = bool(rows) and rows[0] == lines[0].split() and rows[0][4] in "0?" and not rows[0][1].isdigit()
    return is_first and len(rows) > len(lines) / 2


def _is_da1(lines: list[str]) -> bool:
    def is_trial(cells: list[str]) -> bool:
        are_numbers = len(cells) > _DA1_FIELDS and all(re.fullmatch(r"-?[0-9]{1,9}", cell) for cell in cells[:-1])
        return are_numbers and int(cells[_DA1_FIELDS - 1]) * 4 == len(cells) - _DA1_FIELDS

    whole = [line.split() for line in lines if len(line) < _LONGEST_LINE]
    return lines[0][0].isdigit() and sum(map(is_trial, whole)) > len(whole) / 2


_SIGNS: dict[str, Callable[[list[str]], bool]] = {
    "pcibex": _is_pcibex,
    "ibex": _is_ibex,
    "jspsych": _is_jspsych,
    "psychopy": lambda lines: "psychopyVersion" in _header(lines) or {"expName", "frameRate"} <= _header(lines),
    "motr": lambda lines: {"FPFix", "FPReg", "gaze_duration"} <= _header(lines),
    "dmdx": lambda lines: any(map(_DMDX.match, lines[:10])),
    "asc": lambda lines: any(map(_ASC.match, lines[:10])),
    "da1": _is_da1,
    "linger": _is_linger,
}
