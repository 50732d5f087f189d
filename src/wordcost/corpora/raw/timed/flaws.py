"""Readings that a raw file holds, and that should not be analysed."""

import pandas as pd

# A maze shows this in place of a distractor where there is no real choice.
_NO_CHOICE = r"(?i)x(?:-x)+|-{2,}|x{3,}"


def maze_flaws(
    readings: pd.DataFrame, sentences: pd.DataFrame, wrong_choices: str, *, keep_first_word: bool
) -> dict[str, pd.Series]:
    """Each reason, and the readings that it applies to. `sentences` has each reading's trial and sentence."""
    is_wrong, is_maze = readings["correct"] == 0, readings["correct"].notna()
    flaws = {}
    if not keep_first_word:
        is_first = readings["position"] == 1
        if "distractor" in readings:
            is_first |= readings["distractor"].astype("str").str.fullmatch(_NO_CHOICE)
        flaws["first word of a maze"] = is_first & is_maze
    if wrong_choices != "keep":
        flaws["wrong choice"] = is_wrong
    if wrong_choices == "rest":
        flaws["after a wrong choice"] = (
            is_wrong.groupby([values for _, values in sentences.items()]).cummax() & ~is_wrong
        )
    flaws["not reached in the maze"] = ~is_maze & readings["reading_time"].isna()
    return flaws


def unfinished(trials: pd.DataFrame, least: float) -> list[str]:
    """The participants who have under this share of the median number of trials."""
    counts = trials["participant"].value_counts()
    return counts.index[counts < least * counts.median()].tolist()
