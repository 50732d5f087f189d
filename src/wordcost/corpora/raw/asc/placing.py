"""The words of all trials' screens, and the word under each fixation."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from wordcost.core.errors import warn
from wordcost.core.keys import TRIAL_KEY
from wordcost.corpora.boxes import EDGES, PIXELS, Page, warn_of_overlaps, with_box_lines
from wordcost.corpora.raw.asc.areas import Display
from wordcost.corpora.raw.asc.trials import FIXATION_FIELDS, Trial
from wordcost.corpora.words import complete_words, wordless


def _is_flat(trial: Trial) -> bool:
    """A tracker that is calibrated for x alone gives the same y throughout, wherever the text is."""
    y = trial.fixations[:, FIXATION_FIELDS.index("y")]
    return bool(len(y) > 3 and np.fmax.reduce(y) == np.fmin.reduce(y))


def lacks_y(trial: Trial) -> bool:
    """Whether the tracker was calibrated for x alone, though the text has several lines."""
    return bool(trial.display and trial.display.page.line[-1] > 0 and _is_flat(trial))


def word_table(text_ids: Sequence[str], trials: Sequence[Trial], language: str) -> pd.DataFrame | None:
    """Each text's words with the boxes of its first trial. Areas without labels make texts without words."""
    first = {name: trial.display for name, trial in reversed(list(zip(text_ids, trials, strict=True))) if trial.display}
    displays = {name: first[name] for name in dict.fromkeys(text_ids) if name in first}
    # A screen with one unlabelled area, for a picture or a cross, must not cost the others their words.
    displays = {name: display for name, display in displays.items() if display.spelling[0]} or displays
    if not displays:
        return None
    warn_of_overlaps(sum(display.page.overlaps for display in displays.values()))
    rows = [(name, number, *box) for name, display in displays.items() for number, box in enumerate(display.boxes, 1)]
    words = pd.DataFrame(rows, columns=["text_id", "position", "word", *EDGES])
    if not rows[0][2]:
        words = wordless(words.drop(columns="word"), language)
    else:
        words = complete_words(words, language, "the interest areas")
    return with_box_lines(words.assign(segment=words["position"]))


def fixation_table(table: pd.DataFrame, trials: Sequence[Trial], words: pd.DataFrame | None) -> pd.DataFrame:
    """Every fixation, with its `position` by its own trial's boxes. `shown` is how long of it the text was there."""
    owner = np.repeat(np.arange(len(trials)), [len(trial.fixations) for trial in trials])
    fields = pd.DataFrame(np.vstack([trial.fixations for trial in trials]), columns=list(FIXATION_FIELDS), copy=False)
    keys = {name: pd.Categorical(table[name]).take(owner) for name in TRIAL_KEY}
    fixations = pd.DataFrame(keys | {"order": np.arange(len(owner)) - np.searchsorted(owner, owner) + 1}).join(fields)
    start, stop = fields["start"], fields["start"] + fields["duration"]
    onset, offset = (table[name].to_numpy()[owner] for name in ("onset", "offset"))
    fixations["shown"] = np.maximum(np.fmin(stop, offset) - np.fmax(start, onset), 0)
    if words is None:
        return fixations.assign(position=np.nan)
    if flat := [trial for trial in trials if lacks_y(trial)]:
        warn(
            f"In {len(flat):,} trials y never changes, though the text has several lines. The tracker was calibrated "
            "for x alone, so their fixations have no word, and the trials no measures."
        )
    return fixations.assign(**_places(fields, owner, table["text_id"].tolist(), trials, words))


def _places(
    fields: pd.DataFrame, owner: np.ndarray, text_ids: list[str], trials: Sequence[Trial], words: pd.DataFrame
) -> dict[str, np.ndarray]:
    """Also the pixels as they would be on the boxes in `words`, if every trial's are those or those shifted."""
    texts = words.groupby("text_id").indices
    kinds: dict[tuple[str, Display], int] = {}
    kind = [
        kinds.setdefault((name, trial.display), len(kinds))
        if trial.display and name in texts and not lacks_y(trial)
        else -1
        for name, trial in zip(text_ids, trials, strict=True)
    ]
    rows_of = fields.groupby(np.array(kind)[owner]).indices
    x, y = fields["x"].to_numpy(), fields["y"].to_numpy(copy=True)
    is_flat = np.array(list(map(_is_flat, trials)))[owner]
    places = {name: np.full(len(x), np.nan) for name in ("position", "character", PIXELS["x"], PIXELS["y"])}
    has_characters, is_one_layout = "word" in words and all(display.by_character for _, display in kinds), True
    for (name, display), number in kinds.items():
        rows, text = rows_of.get(number, owner[:0]), words.iloc[texts[name]]
        y[rows[is_flat[rows]]] = (display.boxes[0].top + display.boxes[0].bottom) / 2
        under = display.page.under(x[rows], y[rows])
        places["position"][rows] = display.page.positions(under)
        if has_characters:
            page = Page(display.page.words.assign(start=text["start"].to_numpy(), end=text["end"].to_numpy()))
            places["character"][rows] = page.characters(x[rows], under)
        shift = Page(text).edges - display.page.edges
        is_one_layout &= bool(np.ptp(shift[::2]) <= 2 and np.ptp(shift[1::2]) <= 2)
        places[PIXELS["x"]][rows], places[PIXELS["y"]][rows] = x[rows] + shift[0, 0], y[rows] + shift[1, 0]
    if not is_one_layout:
        warn(
            "A text is laid out in several ways. Fixations go to their own trial's words, but the words' lines are "
            "those of its first trial, and lines cannot be assigned. For that, put the layout's variable in text_id."
        )
    unknown = [*(() if has_characters else ["character"]), *(() if is_one_layout else PIXELS.values())]
    return {name: values for name, values in places.items() if name not in unknown}
