"""The readings table: one row for each trial and region."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from wordcost.core.errors import InputError, warn
from wordcost.core.keys import READING_KEY, TRIAL_KEY, WORD_KEY, locate
from wordcost.core.measures import KNOWN_MEASURES, MEASURES, OCULOMOTOR, OverWords
from wordcost.corpora.corpus import Corpus
from wordcost.gaze.anchored import WordRegions
from wordcost.gaze.combining import combine_words
from wordcost.gaze.conventions import Conventions, clean, settle_conventions
from wordcost.gaze.lines.corpus import with_lines_settled
from wordcost.gaze.regions import Regions
from wordcost.gaze.registry import parse_regions
from wordcost.gaze.scanpath import Scanpaths, expand_ranges

MAX_READINGS = 50_000_000
# Each reading's row in its region table.
REGION_ROW = "region_row"


def _pairs(groups: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each entry of `groups` with each entry of the sorted `members` that has the same value."""
    begins = np.searchsorted(members, groups)
    counts = np.searchsorted(members, groups, side="right") - begins
    if counts.sum() > MAX_READINGS:
        raise InputError(
            f"The trials and regions make over {MAX_READINGS:,} rows.",
            remedy="Check the positions, or split the corpus.",
        )
    return expand_ranges(begins, counts)


class FromFixations:
    """A corpus's fixations, cleaned once and then measured on any regions.

    A screen on which a trial has no fixation was not read, and gets no rows.
    """

    def __init__(self, fixations: pd.DataFrame, words: pd.DataFrame, conventions: Conventions) -> None:
        self.words, self.conventions = words, conventions
        fixations = with_lines_settled(fixations, words, asked=conventions.assign_lines)
        self.page = words.groupby(["text_id", *words.columns.intersection(["screen"])], sort=False).ngroup().to_numpy()
        trial = fixations.groupby(TRIAL_KEY, sort=False, observed=True).ngroup()
        texts = words["text_id"].drop_duplicates()
        text_start = texts.index.to_numpy()[pd.Index(texts).get_indexer(fixations["text_id"].cat.categories)]
        start = text_start[fixations["text_id"].cat.codes]
        word = start + fixations["position"] - 1
        # A fixation off the text belongs to the screen that was being read.
        nearest = word.groupby(trial).ffill().groupby(trial).bfill().fillna(pd.Series(start, index=word.index))
        page = self.page[nearest.to_numpy(dtype=np.int64)]
        _, first, viewing = np.unique(
            trial.to_numpy() * (self.page.max() + 1) + page, return_index=True, return_inverse=True
        )
        self.viewings = fixations[TRIAL_KEY].iloc[first].assign(page=page[first])
        if conventions.assign_lines:
            self.viewings["doubtful"] = fixations["doubtful"].groupby(viewing).max().to_numpy()
        order = np.argsort(viewing, kind="stable")
        ordered = fixations.drop(columns=TRIAL_KEY).assign(viewing=viewing, word=word).iloc[order]
        self.fixations = clean(ordered, viewing[order], conventions).reset_index(drop=True)
        if self.fixations["position"].isna().all():
            raise InputError("No fixation is on the text.", remedy="Check the positions, and any cleaning.")
        if lost := len(self.viewings) - self.fixations["viewing"][self.fixations["position"].notna()].nunique():
            warn(
                f"{lost:,} of {len(self.viewings):,} readings of a text or screen have no fixation on a word, "
                "so all their words count as skipped. In a study, unfixated_run excludes them."
            )

    def measure(self, regions: Regions) -> pd.DataFrame:
        """Every measure, for each trial and region."""
        table, fixations = regions.table, self.fixations
        viewing, row = _pairs(self.viewings["page"].to_numpy(), self.page[table["anchor"]])
        first = table["first"].to_numpy()[row] + regions.offset
        by_word, positions = self._scanpaths("position"), self.words["position"].to_numpy()
        extent = {name: table[name].to_numpy()[row] for name in ("start", "end") if name in table}
        if regions.by_character:
            paths, low, high = self._scanpaths("character"), table["low"].to_numpy()[row], table["high"].to_numpy()[row]
            if regions.grow:
                reach = paths.reach(viewing, high)
                grown = (reach < low) & (reach >= np.maximum(low - regions.grow, table["floor"].to_numpy()[row]))
                low, extent["start"] = (
                    np.where(grown, reach, low),
                    np.where(grown, np.maximum(reach, 0), extent["start"]),
                )
        else:
            paths, low, high = by_word, positions[first], positions[table["last"].to_numpy()[row] + regions.offset] + 1
        values = paths.measure(viewing, low, high, fixations["blink"].to_numpy() if "blink" in fixations else None)
        entry, launch = values.pop("entry"), values.pop("launch")
        before = positions[first] - 1
        has_before = (before > 0) & (self.page[first - 1] == self.page[first])
        values["previous_fixated"] = np.where(has_before, by_word.reach(viewing, before + 1) == before, np.nan)
        if "character" in fixations and extent:
            values |= self._oculomotor(entry, launch, extent["start"])
        if "doubtful" in self.viewings:
            values["doubtful"] = self.viewings["doubtful"].to_numpy()[viewing]
        keys = {name: self.viewings[name].array.take(viewing) for name in TRIAL_KEY}
        return pd.DataFrame(
            keys | {REGION_ROW: row, "position": table["position"].to_numpy()[row]} | values | extent, copy=False
        )

    def _scanpaths(self, unit: str) -> Scanpaths:
        fixations = self.fixations
        on_text = fixations["position"].notna()
        if unit not in fixations or fixations[unit][on_text].isna().any():
            raise InputError(
                "Regions in characters need the character of every fixation.", remedy="Use regions of whole words."
            )
        place = fixations[unit].where(on_text).to_numpy(dtype=float)
        return Scanpaths(fixations["viewing"].to_numpy(), place, fixations["duration"].to_numpy(), self.conventions)

    def _oculomotor(self, entry: np.ndarray, launch: np.ndarray, start: np.ndarray) -> dict[str, np.ndarray]:
        """A distance in characters means nothing across a line break."""
        character = np.r_[self.fixations["character"].to_numpy(dtype=float), np.nan]
        distance = start - character[launch]
        if "line" in self.words:
            line = np.r_[self.words["line"].reindex(self.fixations["word"]).to_numpy(dtype=float), np.nan]
            distance[line[launch] != line[entry]] = np.nan
        return {"launch_distance": distance, "landing_position": character[entry] - start}


class FromWords:
    """A corpus with only word measures. Over several words, only sums can be had."""

    def __init__(self, readings: pd.DataFrame, words: pd.DataFrame) -> None:
        self.readings, self.words = readings, words

    def measure(self, regions: Regions) -> pd.DataFrame:
        """The anchor's other columns, with the measures that the region has."""
        if regions.by_character:
            raise InputError(
                "Regions in characters need fixations, and this corpus has word measures.",
                remedy="Use regions of whole words.",
            )
        readings, table = self.readings, regions.table
        if regions.is_every_word(self.words):
            return readings.assign(**{REGION_ROW: locate(readings, self.words, WORD_KEY)})
        trials, texts = readings[TRIAL_KEY].drop_duplicates(), pd.Index(self.words["text_id"].unique())
        trial, row = _pairs(texts.get_indexer(trials["text_id"]), texts.get_indexer(table["text_id"]))
        keys = trials.iloc[trial].reset_index(drop=True).assign(position=table["position"].to_numpy()[row])
        anchors = readings.drop(columns=READING_KEY).reindex(locate(keys, readings, READING_KEY))
        result = keys.join(anchors.reset_index(drop=True)).assign(**{REGION_ROW: row})
        sizes = (table["last"] - table["first"] + 1).to_numpy()[row]
        begins = self.words["position"].to_numpy()[table["first"]][row] + regions.offset
        owner, positions = expand_ranges(begins, sizes)
        found = locate(result[TRIAL_KEY].iloc[owner].assign(position=positions), readings, READING_KEY)
        complete = np.bincount(owner, found < 0, len(row)) == 0
        is_one_word = (sizes == 1).all()
        for name in readings.columns.intersection([*MEASURES, *OCULOMOTOR, "blink"]):
            values = readings[name].to_numpy(dtype=float)[found]
            known = KNOWN_MEASURES.get(name)
            usual: OverWords | None = "any" if name == "blink" else known.combine if known else None
            rule: OverWords | None = "first" if is_one_word else usual
            if rule:
                combined = combine_words(
                    values, sizes, rule, absent_is_zero=bool(known and known.absent_is_zero and rule == "sum")
                )
                result[name] = np.where(complete, combined, np.nan)
            else:
                del result[name]
        return result


def measurer(corpus: Corpus, options: Mapping[str, Any]) -> FromFixations | FromWords:
    """Fixations are used wherever a corpus has them."""
    conventions = settle_conventions(options, corpus.conventions)
    if corpus.fixations is not None:
        return FromFixations(corpus.fixations, corpus.words, conventions)
    if options:
        raise InputError(
            "The corpus has no fixations to clean or measure.",
            remedy="Give those settings only to corpora that have them.",
        )
    assert corpus.readings is not None
    return FromWords(corpus.readings, corpus.words)


def _warn_of_anchors(readings: pd.DataFrame) -> None:
    known = [*READING_KEY, *MEASURES, *OCULOMOTOR, "blink"]
    by_trial = readings.groupby(TRIAL_KEY, observed=True)
    if own := [n for n in readings.select_dtypes("number") if n not in known and by_trial[n].nunique().max() > 1]:
        warn(
            f"Each region has only its anchor word's value of {', '.join(own)}. In a study, combine in "
            "[measures.NAME] adds a measure up over the words."
        )


def measures(
    corpus: Corpus | pd.DataFrame, *, regions: Mapping[str, Any] | str | None = None, **fixations: Any
) -> pd.DataFrame:
    """One row for each trial and word, or region.

    Args:
        corpus: A corpus, or a table of fixations with `participant`, `text_id`, `position` and `duration`.
        regions: A kind of region, or the keys of a study's `[regions.NAME]` section. By default, the words.
        **fixations: The keys of a study's `[fixations]` section.

    >>> import pandas as pd
    >>> fixations = pd.DataFrame({"participant": "p", "text_id": "t", "position": [1, 2, 1]})
    >>> measures(fixations.assign(duration=[200, 180, 90]))[["first_pass", "go_past", "total"]].values.tolist()
    [[200.0, 200.0, 290.0], [180.0, 270.0, 180.0]]
    """
    corpus = Corpus.from_tables(fixations=corpus) if isinstance(corpus, pd.DataFrame) else corpus
    regions = {"kind": regions} if isinstance(regions, str) else regions
    options = WordRegions() if regions is None else parse_regions("regions", regions)
    if regions is not None:
        corpus.require_words()
    built = options.build("word" if regions is None else regions["kind"], corpus.words)
    readings = measurer(corpus, fixations).measure(built)
    if corpus.fixations is None and corpus.readings is not None and (built.table["last"] > built.table["first"]).any():
        _warn_of_anchors(corpus.readings)
    row = readings.pop(REGION_ROW).to_numpy()
    front = {
        "region_set": pd.Categorical.from_codes(np.zeros(len(row), int), [built.name]),
        "region": built.table["region"].to_numpy()[row],
    }
    front["position"] = readings["position"]
    if "word" in corpus.words:
        front["word"] = corpus.words["word"].astype("category").array.take(built.table["anchor"].to_numpy()[row])
    if "label" in built.table:
        front["label"] = built.table["label"].array.take(row)
    return pd.DataFrame({name: readings[name] for name in TRIAL_KEY} | front | dict(readings.items()), copy=False)
