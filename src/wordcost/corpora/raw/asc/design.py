"""The table of trials: what EyeTrack's labels and Experiment Builder's variables say about each."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from wordcost.core.errors import suggest, warn
from wordcost.core.keys import READING_KEY
from wordcost.core.measures import MEASURES, OCULOMOTOR
from wordcost.core.options import OptionError, as_list
from wordcost.corpora.boxes import EDGES
from wordcost.corpora.raw.asc.trials import FIXATION_FIELDS, Trial

ROLES = ("participant", "text_id", "label", "item", "condition", "accuracy")
_EYETRACK = r"^(?P<kind>[A-Z])(?P<condition>[0-9]+)I(?P<item>[0-9]+)D(?P<screen>[0-9]+)$"
# A trial variable with one of these names gets the prefix var_.
_TAKEN = {
    *(*READING_KEY, *MEASURES, *OCULOMOTOR, *FIXATION_FIELDS, *EDGES, "label", "presentation_order", "order", "word"),
    *("text", "sentence", "sentence_position", "segment", "screen", "line", "line_position", "character", "length"),
    *("language", "region", "eye", "onset", "offset", "shown", "n_blinks", "n_areas", "button", "is_question"),
    *("practice", "doubtful", "doubt", "problem", "participant_accuracy"),
}
_MISSING = ("", ".", "UNDEFINED", "UNDEFINEDnull", "MISSING_DATA")
_RIGHT = {"1": 1.0, "1.0": 1.0, "true": 1.0, "0": 0.0, "0.0": 0.0, "false": 0.0}


def trial_table(
    trials: Sequence[Trial], files: Sequence[str], columns: Mapping[str, str | list[str]], *, by_label: bool = False
) -> pd.DataFrame:
    """One row for each trial. `files` has the name of each one's file, and `columns` says what variables stand for.

    With `by_label`, a text that no variable names has its trial's label as its `text_id`.
    """
    variables = pd.DataFrame([trial.variables for trial in trials], index=range(len(trials)), dtype="str")
    variables = variables.mask(variables.isin(_MISSING))
    usual = {name.lower(): name for name in variables if name.lower() in ("text_id", *ROLES[3:])}
    named = {role: _joined(variables, role, as_list(names)) for role, names in (usual | dict(columns)).items()}
    table = pd.DataFrame({"participant": files, "label": [trial.label for trial in trials]}, dtype="str")
    table["presentation_order"] = table.groupby("participant").cumcount() + 1
    for role in ("participant", "label"):
        table[role] = named.pop(role, table[role]).fillna(table[role])
    if "participant" in columns:  # The last trial of a file that was cut off has no variables.
        given = table["participant"].where(table["participant"] != np.array(files))
        table["participant"] = given.groupby(np.array(files)).ffill().fillna(table["participant"])
    table = _with_eyetrack(table, trials)
    if "accuracy" in named:
        named["accuracy"] = _accuracy(named["accuracy"])
    table = table.assign(**named)
    if by_label and "text_id" not in table:
        table["text_id"] = table["label"]
    table["text_id"] = _text_ids(table, trials)
    table["trial"] = (table.groupby(["participant", "text_id"]).cumcount() + 1).astype("str")
    table = table.assign(
        eye=pd.array([trial.eye for trial in trials], dtype="str"),
        onset=[trial.onset for trial in trials],
        offset=[trial.offset for trial in trials],
        n_areas=[trial.display.n_areas if trial.display else 0 for trial in trials],
        n_blinks=[trial.n_blinks for trial in trials],
    )
    front = ["participant", "text_id", "trial"]
    rest = variables.drop(columns=[name for role, name in usual.items() if role not in columns])
    rest = rest.rename(columns=lambda name: f"var_{name}" if name in _TAKEN or name in table else name)
    rest = rest.loc[:, ~rest.columns.duplicated()]
    return table[[*front, *table.columns.drop(front)]].join(rest.apply(_typed) if rest.shape[1] else rest)


def _joined(variables: pd.DataFrame, role: str, names: list[str]) -> pd.Series:
    for name in names:
        if name not in variables:
            cause = f"No trial has the variable {name!r}, which is given for {role}."
            raise OptionError(cause, remedy=suggest(name, variables.columns))
    first = variables[names[0]]
    return first.str.cat(variables[names[1:]], sep="-") if names[1:] else first


def _typed(values: pd.Series) -> pd.Series:
    """Numbers if they all are, and none is an identifier such as 007."""
    is_number = values.dropna().str.fullmatch(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?")
    return values.astype(float) if is_number.all() else values


def _accuracy(values: pd.Series) -> pd.Series:
    accuracy = values.str.lower().map(_RIGHT).astype(float)
    if n_other := (accuracy.isna() & values.notna()).sum():
        warn(f"In {n_other:,} trials accuracy is neither 1, 0, true nor false, and counts as missing.")
    return accuracy


def _with_eyetrack(table: pd.DataFrame, trials: Sequence[Trial]) -> pd.DataFrame:
    """`E2I14D0` is condition 2 of item 14. Later screens count up from D0, and a question's answer goes to that one."""
    parts = table["label"].str.extract(_EYETRACK, flags=re.IGNORECASE)
    if parts["kind"].isna().all():
        return table
    is_question = pd.Series([trial.answer is not None for trial in trials])
    is_right = pd.Series(
        [np.nan if None in (t.answer, t.button) else t.answer == t.button for t in trials], dtype=float
    )
    is_first = (parts["screen"] == "0") & ~is_question
    accuracy = is_right.groupby([table["participant"], is_first.cumsum()]).transform("mean").where(is_first)
    is_item = (parts["kind"].str.upper() == "E") & ~is_question
    return table.assign(
        text_id=table["label"].where(parts["kind"].notna()),
        item=parts["item"].where(is_item),
        condition=parts["condition"].where(is_item),
        practice=parts["kind"].str.upper() == "P",
        is_question=is_question,
        button=pd.array([trial.button for trial in trials], dtype="str"),
        accuracy=accuracy,
    )


def _text_ids(table: pd.DataFrame, trials: Sequence[Trial]) -> pd.Series:
    """Without identifiers, texts are told apart by their words, or boxes. One identifier never has two texts."""
    given = table.get("text_id", pd.Series(np.nan, table.index))
    unnamed = "unnamed-" if given.notna().any() else ""
    numbers: dict[object, int] = {}
    versions: dict[str, dict[object, int]] = {}
    names = []
    for name, trial in zip(given, trials, strict=True):
        display = trial.display
        content = display and (display.spelling if display.spelling[0] else display.boxes)
        if pd.isna(name):
            name = f"{unnamed}{numbers.setdefault(content, len(numbers) + 1)}" if content else "unknown"
        elif content:
            known = versions.setdefault(name, {})
            version = known.setdefault(content, len(known) + 1)
            name = name if version == 1 else f"{name}~{version}"
        names.append(name)
    if varied := [name for name, known in versions.items() if len(known) > 1]:
        warn(
            f"{len(varied):,} texts, such as {varied[0]}, have other words in some trials. Each further version is a "
            "text of its own, whose text_id ends in ~2, ~3 and so on."
        )
    return pd.Series(names, dtype="str")
