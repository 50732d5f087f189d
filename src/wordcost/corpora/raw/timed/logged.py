"""Which of the columns that an experimenter logged may be shown. Others may hold a form's answers or a worker's ID."""

import re
from collections import Counter, defaultdict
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
OF_DISPLAYS = ("word", "position", "reading_time", "sentence", "distractor", "correct", "time_to_correct")
_TYPED = re.compile(r"resp|answer|comment|feedback|typed|input|mail|address|agent|\.")
_LABEL = re.compile(r"[\w.+-]{1,40}")
_LEAST_AGREEMENT = 0.75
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
    roles = [role for role in dict.fromkeys([*_USUAL, *columns]) if role not in OF_DISPLAYS]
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
    """What a person typed stays the same from then on, or else differs between the readers of one text."""
    readers: dict[str, dict[int, dict[int, str]]] = defaultdict(lambda: defaultdict(dict))
    changing: set[str] = set()
    for reader, session in enumerate(sessions):
        last, n_changes = dict[str, str](), Counter[str]()
        for trial in (trial for trial in session.trials if trial.displays):
            text = hash((trial.label, *(one.word for one in trial.displays)))
            for header, value in trial.logged.items():
                if present(value):
                    readers[header][text][reader] = value
                    n_changes[header] += last.get(header, value) != value
                    last[header] = value
        # A form's answer changes once, when the form is filled in.
        changing |= {header for header, count in n_changes.items() if count > 1}
    return [header for header, texts in readers.items() if header in changing and _is_about_texts(texts.values())]


def _is_about_texts(texts: Collection[dict[int, str]]) -> bool:
    """`texts` has each reader's value for each text. Two conditions of an item may have the same words."""
    shared = [set(values.values()) for values in texts if len(values) > 1]
    agreed = [values for values in shared if len(values) == 1]
    if len(agreed) < _LEAST_AGREEMENT * len(shared):
        return False
    are_labels = all(_LABEL.fullmatch(value) for values in texts for value in values.values())
    return len(set[str]().union(*agreed)) > 1 or are_labels
