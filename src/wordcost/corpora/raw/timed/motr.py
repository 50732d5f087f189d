"""Mouse tracking for reading (Wilcox, Ding, Sachan & Jäger 2024): the word measures that its scripts write."""

import math
import re
from collections import Counter
from pathlib import Path
from typing import ClassVar

from wordcost.core.errors import InputError
from wordcost.corpora.raw.folders import stem
from wordcost.corpora.raw.timed.logged import find_column, harmless, named_column
from wordcost.corpora.raw.timed.reader import TimedReader
from wordcost.corpora.raw.timed.records import Record, csv_records, scalars
from wordcost.corpora.raw.timed.sessions import UNREADABLE, Display, Session, Trial, number, place_of, present, truth

_FIRST_PASS = {
    "first_fixation": "first_duration",
    "first_pass": "gaze_duration",
    "right_bounded": "right_bounded_rt",
    "go_past": "go_past_time",
}
_OF_WORDS = (*_FIRST_PASS.values(), "total_duration", "FPFix", "FPReg", "RegIn_excl", "RegIn_incl", "word_nr", "word")
_NAME_ITEM = 'Name it with columns = { item = "..." }.'
_USUAL = {
    "participant": ("participant", "subject", "subj", "subj_id", "reader", "submission_id"),
    "label": ("type",),
    "experiment": ("expr_id",),
    "item": ("item_id", "para_nr", "para_id", "item"),
    "condition": ("cond_id", "condition"),
    "accuracy": ("correctness",),
    "segment": ("AOI_id",),
}


class Motr(TimedReader):
    """A file is one reader, named in the file's name, unless it has a column of participants."""

    format_name: ClassVar[str] = "motr"
    in_order: ClassVar[bool] = False

    def sessions(self, path: Path, text: str, skipped: Counter[str]) -> list[Session]:
        """Positions count from 0, and rows may come in any order."""
        records = csv_records(path, text, ["FPFix"], skipped)
        names = dict.fromkeys(name for record in records for name in record)
        spelt = {header: name for name in _OF_WORDS if (header := find_column(names, [name]))}
        if not {"FPFix", "word_nr", "word"} <= set(spelt.values()):
            return []
        headers = {role: named_column(names, self.columns, role, usual) for role, usual in _USUAL.items()}
        if not headers["item"]:
            raise InputError("No column is known to name the item.", remedy=_NAME_ITEM, path=path)
        without = [*spelt, *(header for role, header in headers.items() if role not in self.columns)]
        reader = re.sub("^reader_|_reading_measures$", "", stem(path))
        sessions: dict[str, Session] = {}
        trials: dict[tuple[str | None, ...], Trial] = {}
        for record in records:
            cells = {role: present(record.get(header or "")) for role, header in headers.items()}
            own = {name: record.get(header) for header, name in spelt.items()}
            if (position := place_of(own["word_nr"], 0)) is None or not cells["item"]:
                skipped[UNREADABLE] += 1
                continue
            key = cells["participant"] or reader
            session = sessions.setdefault(key, Session(key, harmless(key)))
            design = {role: cells[role] for role in ("experiment", "item", "condition") if headers[role]}
            if (text_key := (key, cells["label"], *design.values())) not in trials:
                trials[text_key] = Trial(cells["label"], columns=design, logged=scalars(record, without))
                session.trials.append(trials[text_key])
            if not math.isnan(mark := truth(cells["accuracy"])):  # 99 means that there was no question.
                trials[text_key].answers = [mark]
            values = _measures(own) | {"segment": cells["segment"]}
            trials[text_key].displays.append(Display(position, own.get("word") or "", values))
        for trial in trials.values():
            trial.displays.sort(key=lambda display: display.position)
        return list(sessions.values())


def _measures(cells: Record) -> dict[str, float | str | None]:
    """The file has 0 for whatever did not happen, a regression from a skipped word included."""
    is_passed = truth(cells["FPFix"])
    times = {name: number(cells[header]) or math.nan for name, header in _FIRST_PASS.items() if header in cells}
    in_first_pass = times | {"regression_out": truth(cells.get("FPReg"))}
    return {
        **{name: value if is_passed == 1 else math.nan for name, value in in_first_pass.items()},
        "total": number(cells.get("total_duration")) or math.nan,
        "skipped": 1 - is_passed,
        "regression_in": truth(cells.get("RegIn_incl")),
    }
