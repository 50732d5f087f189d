"""Which trials are an experiment's items, and how well each participant answered."""

from collections.abc import Sequence

import pandas as pd

from wordcost.core.errors import suggest, warn
from wordcost.core.options import OptionError
from wordcost.corpora.raw.labels import fits

_COUNTED = {"all": "all trials but practice", "items": "the experimental items", "fillers": "the fillers"}


def settle_design(
    trials: pd.DataFrame, experiment: str | None, fillers: Sequence[str], practice: Sequence[str]
) -> tuple[pd.DataFrame, pd.Series]:
    """The trials, of which only items keep an `item` and a `condition`, and which those are."""
    labels = trials.get("label", trials["text_id"]).astype("str")
    is_practice = fits(labels, practice) | trials.get("practice", False)
    design = trials.filter(["item", "condition"])
    is_item = design.notna().any(axis=1) & ~is_practice
    if experiment is None:
        is_item &= ~fits(labels, fillers)
    else:
        known = trials["experiment"].dropna().unique().tolist() if "experiment" in trials else []
        if experiment not in known:
            remedy = suggest(experiment, known) if known else "Put {experiment} in the pattern."
            raise OptionError(f"There is no experiment {experiment!r}.", remedy=remedy)
        is_item &= trials["experiment"] == experiment
    trials = trials.assign(**dict(design.where(is_item, axis=0).items()), practice=is_practice)
    if {"experiment", "item"} <= set(trials) and len(names := trials["experiment"][is_item].dropna().unique()) > 1:
        warn(
            f"The files hold several experiments ({', '.join(names[:8])}), whose conditions and regions may have the "
            f'same names. To analyse one, write experiment = "{names[0]}" in the corpus\'s section.'
        )
        trials["item"] = trials["experiment"].fillna("") + "-" + trials["item"]
    return trials, is_item


def participant_accuracy(
    trials: pd.DataFrame, is_item: pd.Series, counted: str
) -> tuple[pd.DataFrame | None, tuple[str, ...]]:
    """Each participant's mean over the trials that are `counted`, and the sentence that says which."""
    accuracy = trials.get("accuracy", pd.Series(index=trials.index, dtype=float)).astype(float).mask(trials["practice"])
    if counted != "all":
        accuracy = accuracy.where(is_item == (counted == "items"))
        if accuracy.isna().all():
            raise OptionError(f"No question is about {_COUNTED[counted]}.", remedy="Change or remove accuracy_on.")
    if accuracy.isna().all():
        return None, ()
    means = accuracy.groupby(trials["participant"], sort=False).mean().rename("participant_accuracy").reset_index()
    return means, (f"A participant's accuracy is the mean over {_COUNTED[counted]}.",)
