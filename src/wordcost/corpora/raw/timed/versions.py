"""Which text each trial showed, when labels are shared and typing errors were corrected midway."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz.distance import OSA

from wordcost.corpora.raw.timed.sessions import Trial

_MOST_SLIPS, _MOST_EDITS = 2, 2
# Beyond so many texts under one label, the label says nothing, and only equal words make one text.
_MOST_COMPARED = 300
Spelling = tuple[tuple[int, str | None], ...]


@dataclass
class _Version:
    """`trials` are places in the list of all trials."""

    words: dict[int, str | None]
    trials: list[int]


def text_ids(trials: Sequence[Trial]) -> list[str]:
    """Each trial's `text_id`: its label, and if other texts share that, its item, condition and place in the script."""
    by_name: dict[str, dict[Spelling, list[int]]] = defaultdict(lambda: defaultdict(list))
    shared = _shared_labels(trials)
    for i, trial in enumerate(trials):
        design = [trial.columns.get(name) for name in ("experiment", "item", "condition")]
        if design[0]:
            parts = design
        elif trial.label and trial.label not in shared:
            parts = [trial.label]
        else:
            parts = [trial.label, design[1], None if design[2] == trial.label else design[2]]
        by_name["-".join(filter(None, parts)) or "text"][_spelling(trial)].append(i)
    ids, taken = [""] * len(trials), set(by_name)
    for name, spellings in by_name.items():
        versions = _versions(spellings, trials)
        counts = Counter[str]()
        for version in versions:
            place = trials[version.trials[0]].place
            text_id = stem = f"{name}-{place}" if place and len(versions) > 1 else name
            while len(versions) > 1 and text_id in taken:
                counts[stem] += 1
                text_id = f"{stem}~{counts[stem] + bool(place)}"
            taken.add(text_id)
            for i in version.trials:
                ids[i] = text_id
    return ids


def _spelling(trial: Trial) -> Spelling:
    return tuple((display.position, display.word) for display in trial.displays)


def _shared_labels(trials: Sequence[Trial]) -> set[str | None]:
    """The labels that several items or conditions have."""
    designs = {(trial.label, trial.columns.get("item"), trial.columns.get("condition")) for trial in trials}
    return {label for label, count in Counter(label for label, *_ in designs).items() if count > 1}


def _versions(spellings: dict[Spelling, list[int]], trials: Sequence[Trial]) -> list[_Version]:
    """A trial that was cut short belongs to the text that it began."""
    versions: list[_Version] = []
    for spelling, members in sorted(spellings.items(), key=lambda pair: (-len(pair[0]), -len(pair[1]))):
        own = _Version(dict(spelling), members)
        known = versions[:_MOST_COMPARED]
        same = next((one for one in known if not _differences(one, own)), None)
        same = same or next((one for one in known if _is_correction(one, own, trials)), None)
        if same is None:
            versions.append(own)
        else:
            same.words, same.trials = own.words | same.words, same.trials + own.trials
    return sorted(versions, key=lambda version: min(version.trials))


def _differences(one: _Version, other: _Version) -> list[tuple[str, str]]:
    return [(word or "", one.words[at] or "") for at, word in other.words.items() if one.words.get(at, word) != word]


def _is_correction(one: _Version, other: _Version, trials: Sequence[Trial]) -> bool:
    """Two conditions can differ in a letter too, but they are logged as such, or are shown by turns."""
    first, second = trials[one.trials[0]], trials[other.trials[0]]
    is_identified = bool(first.place or first.columns.get("item"))
    if not is_identified or (first.place, first.columns) != (second.place, second.columns):
        return False
    by_turns = max(one.trials) > min(other.trials) and max(other.trials) > min(one.trials)
    if by_turns and not first.columns.get("condition"):
        return False
    slips = _differences(one, other)
    return len(slips) <= _MOST_SLIPS and all(
        OSA.distance(*pair) <= min(_MOST_EDITS, min(map(len, pair)) // 2) for pair in slips
    )
