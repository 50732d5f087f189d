"""The Dundee corpus (Kennedy, Hill & Pynte 2003).

Written from public descriptions of its files, which it has never met, so it checks everything that it assumes.
"""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from wordcost.core.errors import InputError, warn
from wordcost.core.keys import row_error
from wordcost.core.options import ExistingPath
from wordcost.core.text import bare, fold
from wordcost.corpora.corpus import Corpus, assemble_fixations
from wordcost.corpora.reader import Reader
from wordcost.corpora.words import complete_words
from wordcost.files.disk import raw_text, read_bytes, tidy

_WORD_FIELDS = [
    "word",
    "text",
    "screen",
    "line",
    "line_position",
    "screen_position",
    "column",
    "length",
    "bare_length",
    "mark",
    "opening",
    "closing",
    "position",
    "count",
]
_EVENT_FIELDS = ["WORD", "TEXT", "LINE", "OLEN", "WLEN", "XPOS", "WNUM", "FDUR", "OBLP", "WDLP", "LAUN", "TXFR"]
_MISSING = -99
_MOST_DAMAGE = 0.05
_REMEDY = "Check that this is the corpus's own file, and its encoding."


class Dundee(Reader):
    """`path` is a folder that holds the `txNNwrdp.dat` and `sXNNma1p.dat` files, at any depth."""

    path: ExistingPath
    language: str = "en"
    encoding: str = "cp437"
    simulated: bool = False

    def load(self) -> Corpus:
        """Read and check the corpus."""
        texts = {number: self._words(path, number) for (number,), path in self._files(r"tx([0-9]{2})wrdp").items()}
        # The files in word order hold the same fixations, but no blinks.
        readings = self._files(r"(s[a-z])([0-9]{2})ma2p") | self._files(r"(s[a-z])([0-9]{2})ma1p")
        if not texts or not readings:
            raise InputError(
                "There are no txNNwrdp.dat or no sXNNma1p.dat files here.",
                remedy="Name the corpus's folder.",
                path=self.path,
            )
        parts, damaged = [], 0
        for (participant, number), path in sorted(readings.items()):
            if number not in texts:
                raise InputError(f"Its word file, tx{number}wrdp.dat, is missing.", remedy="Add it.", path=path)
            fixations, n_damaged = self._fixations(path, texts[number])
            parts.append((fixations.assign(participant=participant, text_id=number, trial="1"), path))
            damaged += n_damaged
        if damaged:
            warn(
                f"{damaged:,} fixations have no word, or a screen or line that their word is not on, "
                "and count as off the text."
            )
        if lacking := len({participant for participant, _ in readings}) * len(texts) - len(readings):
            warn(f"{lacking} of the readers' event files are absent.")
        return assemble_fixations(parts, pd.concat(texts.values(), ignore_index=True), simulated=self.simulated)

    def _files(self, pattern: str) -> dict[tuple[str, ...], Path]:
        found: dict[tuple[str, ...], Path] = {}
        for path in sorted(self.path.rglob("*")):
            if match := re.fullmatch(pattern + r"\.dat(?:\.gz)?", path.name.lower()):
                if match.groups() in found:
                    raise InputError(
                        f"{found[match.groups()]} has the same name.",
                        remedy="Name the folder of one language.",
                        path=path,
                    )
                found[match.groups()] = path
        return found

    def _rows(self, path: Path, fields: list[str], *, header: bool) -> pd.DataFrame:
        """A word and then whole numbers, which are split off from the right since a damaged word may be blank."""
        text = tidy(raw_text(read_bytes(path), path, self.encoding).replace("\0", " "))
        lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip(" \t")]
        if header and lines:
            number, line = lines.pop(0)
            if line.upper().split() != fields:
                raise InputError(f"The header is not {' '.join(fields)}.", remedy=_REMEDY, path=path, line=number)
        row = re.compile(rf"[ \t]*([^ \t]*)((?:[ \t]+-?[0-9]{{1,9}}){{{len(fields) - 1}}})")
        rows = {}
        for number, line in lines:
            match = row.fullmatch(line.strip(" \t")) or (header and row.fullmatch(" " + line.strip(" \t")))
            if not match:
                raise InputError(
                    f"This is not a word and {len(fields) - 1} whole numbers.", remedy=_REMEDY, path=path, line=number
                )
            rows[number] = (match[1], *map(int, match[2].split()))
        if not rows:
            raise InputError("The file has no rows.", remedy=_REMEDY, path=path)
        return pd.DataFrame(rows.values(), columns=fields, index=list(rows))

    def _words(self, path: Path, number: str) -> pd.DataFrame:
        table = self._rows(path, _WORD_FIELDS, header=False)
        place = table["screen"] * 1000 + table["line"]
        expectations = {
            "text number is not that of the file's name": table["text"] != int(number),
            "word number does not follow the one before": table["position"] != np.arange(1, len(table) + 1),
            "length is not that of the word": table["length"] != table["word"].str.len(),
            "screen or line comes before the previous word's": (place.diff() < 0)
            | (table[["screen", "line"]] < 1).any(axis=1),
            "place in the line does not follow the one before": table["line_position"]
            != table.groupby(place).cumcount() + 1,
            "place on the screen does not follow the one before": table["screen_position"]
            != table.groupby("screen").cumcount() + 1,
        }
        for fault, bad in expectations.items():
            _refuse(table, bad, path, f"The {fault}.")
        return complete_words(
            table[["position", "word", "screen", "line", "line_position"]].assign(text_id=number), self.language, path
        )

    def _fixations(self, path: Path, words: pd.DataFrame) -> tuple[pd.DataFrame, int]:
        """Blinks only flag their neighbours; a look off the screen is a fixation off the text."""
        in_word_order = "ma2p" in path.name.lower()
        events = self._rows(
            path, [name.replace("LAUN", "FXNO") if in_word_order else name for name in _EVENT_FIELDS], header=True
        )
        if in_word_order:
            warn("Some readings have only their ma2p file, so their blinks are unknown.")
            events = events[events["TEXT"] != _MISSING].sort_values("FXNO", kind="stable")
            _refuse(events, events["FXNO"].duplicated(), path, "Two fixations have this serial number.")
        label = events["WORD"].str.lower()
        blink, away = label == "*blink", label == "*off-screen"
        fixated = ~blink & ~away & (label != "")
        _refuse(
            events,
            fixated & ~events["WNUM"].between(1, len(words)),
            path,
            f"The word's number is not from 1 to {len(words)}.",
        )
        _refuse(events, fixated & (events["FDUR"] < 0), path, "The duration is negative.")
        word = words.iloc[(events["WNUM"] - 1).where(fixated, 0)].set_axis(events.index)
        on_text = fixated & (events["TEXT"] == word["screen"]) & (events["LINE"] == word["line"])
        damaged = ~blink & ~away & ~on_text
        if damaged.sum() > max(_MOST_DAMAGE * len(events), 3):
            _refuse(
                events, damaged, path, f"{damaged.sum()} rows, this the first, are not on their word's screen and line."
            )
        differs = events["WORD"].map(_letters) != word["word"].map(_letters)
        _refuse(events, on_text & differs, path, "The word is not the one that the word file has at this number.")
        landing = events["OBLP"].where(events["OBLP"] != _MISSING)
        _refuse(
            events,
            on_text & ((landing < -1) | (landing > events["OLEN"] + 2)),
            path,
            "The landing position is outside the word.",
        )
        fixations = pd.DataFrame(
            {
                "duration": events["FDUR"],
                "position": events["WNUM"].where(on_text),
                "character": (word["start"] + landing - 1).clip(word["start"] - 1, word["end"] - 1).where(on_text),
                "blink": blink.shift(1, fill_value=False) | blink.shift(-1, fill_value=False),
            }
        )
        return fixations[~blink & (events["FDUR"] > 0)], int(damaged.sum())


def _letters(word: str) -> str:
    """Quotation marks differ between the files."""
    return bare(fold(word)).replace('"', "'")


def _refuse(table: pd.DataFrame, bad: pd.Series, path: Path, cause: str) -> None:
    if bad.any():
        raise row_error(table, int(np.argmax(bad)), path, cause, _REMEDY)
