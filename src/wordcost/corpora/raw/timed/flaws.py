"""Readings that a raw file holds, and that should not be analysed."""

import pandas as pd

from wordcost.core.errors import warn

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


def warn_of_second_sittings(trials: pd.DataFrame) -> None:
    """Someone who takes part twice under one name has far more trials than usual, and meets texts again."""
    counts = trials["participant"].value_counts()
    rereaders = trials["participant"][trials["trial"] != "1"].unique()
    if names := counts.index[(counts > 1.5 * counts.median()) & counts.index.isin(rereaders)].tolist():
        warn(
            f"{len(names):,} participants have over 1.5 times the usual trials and read some texts again, as if they "
            "took part twice. They are kept. To leave them out, name them with where, in [analysis.exclude].",
            quoting=f"Among them: {', '.join(names[:10])}.",
        )


def unfinished(trials: pd.DataFrame, least: float) -> list[str]:
    """The participants who have under this share of the median number of trials."""
    counts = trials["participant"].value_counts()
    return counts.index[counts < least * counts.median()].tolist()
