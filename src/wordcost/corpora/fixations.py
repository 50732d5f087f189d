"""The fixation table and its checks."""

from pathlib import Path

import numpy as np
import pandas as pd

from wordcost.core.errors import InputError, warn
from wordcost.core.keys import TRIAL_KEY, WORD_KEY, check_filled, check_key, match_rows, row_error
from wordcost.corpora.boxes import PIXELS
from wordcost.corpora.positions import FROM_ZERO, SAME_NUMBER, check_sentences
from wordcost.corpora.words import single_spaced_starts

MAX_WORDS = 5_000_000
COLUMNS = (*TRIAL_KEY, "duration", "position", "character", "blink", *PIXELS.values())


def check_fixations(
    fixations: pd.DataFrame, words: pd.DataFrame | None, where: Path | str, *, single_spaced: bool = False
) -> pd.DataFrame:
    """The fixations in time order, after every check that can point at a line.

    With `single_spaced`, `character` may count one space between any two words, and is moved to the words' own offsets.
    """
    for name in ("participant", "text_id", "duration", "position"):
        if name not in fixations:
            raise InputError(f"There is no column {name!r}.", remedy="Add it.", path=where)
    fixations = fixations if "trial" in fixations else _as_one_trial(fixations)
    if "order" in fixations:
        check_key(fixations, [*TRIAL_KEY, "order"], where, SAME_NUMBER)
    else:
        check_filled(fixations, TRIAL_KEY, where)
        fixations = fixations.assign(order=np.arange(len(fixations)))
    try:
        fixations = fixations.astype(
            dict.fromkeys(TRIAL_KEY, "str") | {name: float for name in (*COLUMNS[3:], "order") if name in fixations}
        )
    except (ValueError, TypeError):
        raise InputError("A column that should hold numbers holds text.", remedy="Give numbers.", path=where) from None
    position = fixations["position"]

    def refuse(bad: pd.Series, name: str, remedy: str, table: pd.DataFrame = fixations) -> None:
        if bad.any():
            row = int(np.argmax(bad))
            value = f"{table[name].iloc[row]:g}".replace("nan", "missing")
            raise row_error(table, row, where, f"A fixation's {name} cannot be {value}.", remedy)

    duration = fixations["duration"]
    refuse(~np.isfinite(duration) | (duration == 0), "duration", "Give ms, or remove the row.")
    impossible = (position < 1) | (position > MAX_WORDS) | (position % 1 > 0)
    remedy = "Count words from 1, and leave the cell empty for a fixation off the text."
    refuse(impossible, "position", f"{remedy} {FROM_ZERO}" if (position == 0).any() else remedy)
    check_sentences(fixations, where)
    if words is not None:
        match_rows(fixations[["text_id"]], words[["text_id"]].drop_duplicates(), ["text_id"], where, "the texts")
        on_text = fixations[position.notna()].astype({"position": "int64"})
        rows = match_rows(on_text[WORD_KEY], words, WORD_KEY, where, "the texts")
        if "character" in on_text:
            lengths = (words["end"] - words["start"]).to_numpy()[rows]
            countings = [single_spaced_starts(words), words["start"]] if single_spaced else [words["start"]]
            within = min(
                (on_text["character"] - starts.to_numpy()[rows] for starts in countings),
                key=lambda within: _outside(within, lengths).sum(),
            )
            remedy = "It must be in its word or the space before, counted from 0 through the text."
            refuse(_outside(within, lengths), "character", remedy, on_text)
            characters = fixations["character"].to_numpy(copy=True)
            characters[position.notna()] = within + words["start"].to_numpy()[rows]
            fixations = fixations.assign(character=characters)
    if "presentation_order" in fixations:
        shown = fixations[[*TRIAL_KEY, "presentation_order"]].drop_duplicates()
        check_key(shown, TRIAL_KEY, where, "presentation_order changes within this trial: add a trial column.")
    if "screen" in fixations:
        shown = fixations[[*TRIAL_KEY, "position", "screen"]].dropna().drop_duplicates()
        check_key(
            shown,
            [*TRIAL_KEY, "position"],
            where,
            "This word is on two screens: count positions through the whole text.",
        )
        if words is None or "screen" not in words:
            warn(
                "The fixations' screen column is not used. To measure each screen on its own, "
                "give the words' screens with the texts."
            )
    trial = fixations.groupby(TRIAL_KEY, sort=False).ngroup()
    return fixations.iloc[np.lexsort([fixations["order"], trial])]


def _outside(within: pd.Series, lengths: np.ndarray) -> pd.Series:
    return (within < -1) | (within >= lengths) | (within % 1 > 0)


def _as_one_trial(fixations: pd.DataFrame) -> pd.DataFrame:
    if "order" not in fixations:
        keys = fixations[["participant", "text_id"]]
        visits = keys[keys["text_id"] != keys.groupby("participant")["text_id"].shift()]
        if visits.duplicated().any():
            warn(
                "A participant returns to a text after another, and all of it counts as one reading. "
                "If it is a rereading, add a trial column."
            )
    return fixations.assign(trial="1")


def unnamed_words(fixations: pd.DataFrame, where: Path | str) -> pd.DataFrame:
    """Without the texts, each is taken to end at the last word that anyone fixated."""
    sizes = fixations.groupby("text_id", sort=False)["position"].max().fillna(1).astype(int)
    if sizes.sum() > MAX_WORDS:
        raise InputError(
            f"The positions imply over {MAX_WORDS:,} words.", remedy="Count them from 1 in each text.", path=where
        )
    return pd.DataFrame(
        {"text_id": sizes.index.repeat(sizes), "position": np.concatenate([np.arange(1, n + 1) for n in sizes])}
    )
