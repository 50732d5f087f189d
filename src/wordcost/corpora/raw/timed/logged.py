"""Which of the columns that an experimenter logged may be shown. Others may hold a form's answers or a worker's ID."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from wordcost.core.errors import suggest
from wordcost.core.options import OptionError
from wordcost.corpora.raw.labels import RESERVED
from wordcost.corpora.raw.timed.sessions import Session, present, truth

# The names under which each is usually logged, without case or separators.
_USUAL = {
    "item": ("item", "itemid", "itemno", "itemnr", "itemnum", "itemnumber"),
    "condition": ("condition", "cond", "condid"),
    "list": ("list", "listid", "listno", "listnum"),
}
# What a parser reads for itself.
_OF_DISPLAYS = ("word", "position", "reading_time", "sentence")
_TYPED = re.compile(r"response|answer|comment|feedback|mail|address|agent|\.")
_SERIAL = re.compile(r"(?:[a-z]|pp|sub|subj|subject|participant|reader)?[-_ ]?[0-9]{1,4}", re.IGNORECASE)


def find_column(headers: Iterable[str], names: Iterable[str]) -> str | None:
    """The header that stands for the first of these names to have one, whatever its case and separators."""
    by_key = {re.sub(r"[\W_]", "", header).lower(): header for header in reversed(list(headers))}
    return next((by_key[key] for name in names if (key := re.sub(r"[\W_]", "", name).lower()) in by_key), None)


def named_column(headers: Collection[str], columns: Mapping[str, str], role: str, usual: Iterable[str]) -> str | None:
    """The header that `columns` gives for a role, which must exist, or else one of the usual ones."""
    if role not in columns:
        return find_column(headers, usual)
    if columns[role] in headers:
        return columns[role]
    if header := find_column(headers, [columns[role]]):
        return header
    raise OptionError(f"The files have no column {columns[role]!r} for {role}.", remedy=suggest(columns[role], headers))


def harmless(name: str | None) -> str | None:
    """A participant's name if it is just a serial number, such as `p07`."""
    return name if name and _SERIAL.fullmatch(name) else None


def adopt_logged(sessions: Sequence[Session], columns: Mapping[str, str]) -> None:
    """Give each trial the logged columns that `columns` names, and those that describe its text."""
    trials = [trial for session in sessions for trial in session.trials]
    headers = dict.fromkeys(header for trial in trials for header in trial.logged)
    roles = [role for role in dict.fromkeys([*_USUAL, *columns]) if role not in _OF_DISPLAYS]
    chosen = {role: header for role in roles if (header := named_column(headers, columns, role, _USUAL.get(role, ())))}
    for header in _about_texts(sessions):
        name = re.sub(r"\W+", "_", header).strip("_")
        if name and header not in chosen.values() and name not in RESERVED and not _TYPED.search(header.lower()):
            chosen.setdefault(name, header)
    for session in sessions:
        for trial in session.trials:
            values = {role: present(trial.logged.get(header)) for role, header in chosen.items()}
            session.name = values.pop("participant", None) or session.name
            trial.label = values.pop("label", None) or trial.label
            if "accuracy" in values:
                answer = values.pop("accuracy")
                trial.answers = [truth(answer)] if answer else trial.answers
            trial.columns |= {name: value for name, value in values.items() if value or name not in trial.columns}


def _about_texts(sessions: Sequence[Session]) -> list[str]:
    """What a person typed is the same on all their trials, or else differs between the readers of one text."""
    varying: dict[str, None] = {}
    by_text: dict[tuple[str, int], set[str]] = defaultdict(set)
    for session in sessions:
        seen: dict[str, str] = {}
        for trial in session.trials:
            text = hash((trial.label, *(one.word for one in trial.displays)))
            for header, value in trial.logged.items():
                if present(value) and trial.displays:
                    by_text[header, text].add(value)
                    if seen.setdefault(header, value) != value:
                        varying[header] = None
    n_texts, n_mixed = defaultdict[str, int](int), defaultdict[str, int](int)
    for (header, _), values in by_text.items():
        n_texts[header] += 1
        n_mixed[header] += len(values) > 1
    # Two conditions of an item may have the same words.
    return [header for header in varying if n_mixed[header] <= n_texts[header] / 4]
