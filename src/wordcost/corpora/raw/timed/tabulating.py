"""From sessions to the tables of trials and readings."""

import math
from collections import Counter
from collections.abc import Sequence

import pandas as pd

from wordcost.core.errors import warn
from wordcost.core.keys import READING_KEY, TRIAL_KEY
from wordcost.core.text import plain_spaces
from wordcost.corpora.raw.tables import RawTables
from wordcost.corpora.raw.timed.sessions import Display, Session, Trial, number
from wordcost.corpora.raw.timed.versions import text_ids

_IDENTIFIERS = ("label", "experiment", "item", "condition", "list", "previous_label")


def tabulate(sessions: Sequence[Session], skipped: Counter[str], *, in_order: bool = True) -> RawTables:
    """The tables. `skipped` counts the rows that could not be read."""
    people = _named(_without_copies(sessions, skipped))
    for session in people.values():
        session.trials = [trial for trial in session.trials if trial.displays or trial.answers]
    trials = [trial for session in people.values() for trial in session.trials]
    for trial in trials:
        trial.displays = [_tidy(display) for display in trial.displays]
    if unjoined := sum(not trial.displays for trial in trials):
        warn(
            f"{unjoined:,} questions follow no timed sentence of their own. They count towards their participants' "
            "accuracy, and towards that of no text."
        )
    ids, seen = iter(text_ids(trials)), Counter[tuple[str, str]]()
    trial_rows, reading_rows = [], []
    for name, session in people.items():
        for order, trial in enumerate(session.trials, 1):
            seen[name, text_id := next(ids)] += 1
            key = dict(zip(TRIAL_KEY, (name, text_id, str(seen[name, text_id])), strict=True))
            trial_rows.append(key | _described(trial) | {"presentation_order": order} | _answered(trial))
            reading_rows += [{**key, "position": at, "word": word, **values} for at, word, values in trial.displays]
    readings = pd.DataFrame(reading_rows)
    if readings["word"].isna().all():
        del readings["word"]
    if (is_repeated := readings.duplicated(READING_KEY)).any():
        readings["repeated"] = is_repeated.astype(int)
    table = _typed(pd.DataFrame(trial_rows))
    if "correct" in readings and table["accuracy"].isna().all():  # A maze with no questions.
        shares = readings.groupby(TRIAL_KEY)["correct"].mean().rename("accuracy")
        table["accuracy"] = table[TRIAL_KEY].join(shares, on=TRIAL_KEY)["accuracy"]
    if not in_order:
        del table["presentation_order"]
    return RawTables(trials=table, readings=readings, dropped=tuple((+skipped).items()))


def _tidy(display: Display) -> Display:
    word = display.word
    return display if word is None or (word.isascii() and word.isalnum()) else display._replace(word=plain_spaces(word))


def _described(trial: Trial) -> dict[str, object]:
    """In a Latin square the label is the condition, unless something else is."""
    columns: dict[str, object] = {"label": trial.label, "item": None, "condition": None, **trial.columns}
    if columns["item"] and "condition" not in trial.columns:
        columns["condition"] = trial.label
    return columns


def _answered(trial: Trial) -> dict[str, object]:
    scored = [answer for answer in trial.answers if not math.isnan(answer)]
    return {"accuracy": sum(scored) / len(scored) if scored else math.nan, "n_questions": len(trial.answers)}


def _typed(trials: pd.DataFrame) -> pd.DataFrame:
    """Identifiers are text, and other columns are numbers if they all are."""
    for name in trials.columns.difference([*TRIAL_KEY, "presentation_order", "accuracy", "n_questions"]):
        values = trials[name].astype("str")
        numbers = values.map(number).astype(float)
        is_number = name not in _IDENTIFIERS and numbers.nunique() == values.nunique() > 0
        trials[name] = numbers if is_number else values
    return trials


def _without_copies(sessions: Sequence[Session], skipped: Counter[str]) -> list[Session]:
    """Results that are downloaded twice, or sent twice, are there twice."""
    kept: dict[tuple[str, str], Session] = {}
    for session in sessions:
        displays = [display for trial in session.trials for display in trial.displays]
        if displays and kept.setdefault((session.key, repr(displays)), session) is not session:
            skipped["second copy of a participant's results"] += len(displays)
    if n_alike := len(kept) - len({displays for _, displays in kept}):
        warn(
            f"{n_alike:,} participants have exactly the words and times of another, and all are kept. "
            "Check whether their results were sent or copied twice."
        )
    return list(kept.values())


def _named(sessions: Sequence[Session]) -> dict[str, Session]:
    """If anyone lacks a name that can be shown, all are numbered in order."""
    if not all(session.name for session in sessions):
        return {str(i): session for i, session in enumerate(sessions, 1)}
    people, counts = {}, Counter[str]()
    for session in sessions:
        name = str(session.name)
        while name in people:
            counts[str(session.name)] += 1
            name = f"{session.name}~{counts[str(session.name)] + 1}"
        people[name] = session
    if counts:
        warn(
            f"{counts.total():,} sessions have the number of an earlier participant, and count as other people. "
            "Their numbers end in ~2, ~3 and so on."
        )
    return people
