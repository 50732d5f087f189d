"""DA1 files as tables, measured on the regions of a region file or on the words of the texts."""

from collections import Counter
from collections.abc import Collection
from typing import ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from wordcost.core.errors import InputError, warn
from wordcost.core.keys import TRIAL_KEY
from wordcost.core.options import ExistingPath, OptionError
from wordcost.corpora.corpus import Corpus
from wordcost.corpora.raw.da1.placing import placed, word_table
from wordcost.corpora.raw.da1.regions import Layout, RegionFile, Span
from wordcost.corpora.raw.da1.screens import Screen, of_regions, of_text, read_texts
from wordcost.corpora.raw.da1.trials import Trial, read_trials
from wordcost.corpora.raw.folders import read_raw_text
from wordcost.corpora.raw.tables import RawTables
from wordcost.corpora.raw.tracked import Tracked, counted, participant_names

# An item and its condition.
Key = tuple[int, int]


class Da1(Tracked):
    """`areas` is the file of regions, and `texts` a table of each item and condition's words."""

    format_name: ClassVar[str] = "da1"
    suffixes: ClassVar[tuple[str, ...]] = (".da1",)
    conventions: ClassVar[str] = "sideeye"
    areas_remedy: ClassVar[str] = (
        "Name these items' .cnt or .reg file with areas, or a table of their texts with texts."
    )
    areas: ExistingPath | None = None
    texts: ExistingPath | None = None
    region_mark: str | None = Field(None, min_length=1)
    layout: Layout | None = None
    areas_start_with: Literal["item", "condition"] | None = None
    last_boundary: Literal["end", "start"] = "end"
    line_length: int | None = Field(None, gt=0)
    header_fields: int = Field(8, ge=4)

    def parse(self) -> RawTables:
        """Every trial and fixation. `x` is the character and `y` the line, as the file has them."""
        dropped = Counter[str]()
        names, trials = self._trials(dropped)
        table = _trial_table(names, trials)
        fixations = _fixation_table(table, trials)
        screens = self._screens(dict.fromkeys((trial.item, trial.condition) for trial in trials), dropped)
        if not screens:
            return RawTables(trials=table, fixations=fixations.assign(position=np.nan), dropped=counted(dropped))
        words = word_table(screens, self.language)
        return RawTables(
            trials=table, fixations=placed(fixations, screens, words), words=words, dropped=counted(dropped)
        )

    def assemble(self, tables: RawTables) -> Corpus:
        """The corpus of the trials that have regions."""
        assert tables.fixations is not None
        return self.measured(tables, tables.fixations)

    def _trials(self, dropped: Counter[str]) -> tuple[list[str], list[Trial]]:
        files, names, trials = self.files(), list[str](), list[Trial]()
        for path, name in zip(files, participant_names(files), strict=True):
            own = read_trials(read_raw_text(path, self.encoding), self.header_fields, dropped)
            if not own and len(files) > 1:
                dropped["file without a trial"] += 1
                warn("Some DA1 files have no whole trial, and are left out.", quoting=f"One is {path.name}.")
            names += [name] * len(own)
            trials += own
        if not trials:
            lacking = f"line of {self.header_fields} numbers (header_fields) followed by four for each fixation"
            raise self.wrong_format(files[0], lacking)
        return names, trials

    def _screens(self, shown: Collection[Key], dropped: Counter[str]) -> dict[str, Screen]:
        regions = self._regions(shown, dropped)
        if self.texts is None:
            if self.region_mark:
                raise OptionError("region_mark is about a file of texts.", remedy="Name one with texts.")
            return {_text_id(key): of_regions(regions[key]) for key in shown if key in regions}
        texts = read_texts(self.texts, self.encoding)
        known = [key for key in shown if key in texts and (key in regions or not regions)]
        if not known:
            raise InputError(_none_of(shown, "text"), remedy="Number them as the DA1 files do.", path=self.texts)
        return {
            _text_id(key): of_text(texts[key], self.region_mark, regions.get(key), _described(key), self.texts)
            for key in known
        }

    def _regions(self, shown: Collection[Key], dropped: Counter[str]) -> dict[Key, list[Span]]:
        if self.areas is None:
            return {}
        file = RegionFile(self.areas, self.layout, self.areas_start_with, self.last_boundary, self.line_length)
        regions = file.spans(read_raw_text(self.areas, self.encoding), dropped)
        n_known, n_swapped = (sum(key[::step] in regions for key in shown) for step in (1, -1))
        if n_swapped > n_known and self.areas_start_with is None:
            raise InputError(
                f"It has regions for {n_known:,} of the trials' texts, but for {n_swapped:,} if its first two "
                "columns are the other way round.",
                remedy='Say which is first, with areas_start_with = "item" or "condition".',
                path=self.areas,
            )
        if not n_known:
            raise InputError(_none_of(shown, "regions"), remedy="Name this experiment's file.", path=self.areas)
        return regions


def _text_id(key: Key) -> str:
    return f"{key[0]}-{key[1]}"


def _described(key: Key) -> str:
    return f"item {key[0]} in condition {key[1]}"


def _none_of(shown: Collection[Key], what: str) -> str:
    return f"It has no {what} for any trial, such as {_described(next(iter(shown)))}."


def _trial_table(names: list[str], trials: list[Trial]) -> pd.DataFrame:
    rows = [
        (_text_id((t.item, t.condition)), f"E{t.condition}I{t.item}", str(t.item), str(t.condition)) for t in trials
    ]
    table = pd.DataFrame(rows, columns=["text_id", "label", "item", "condition"])
    table.insert(0, "participant", names)
    table.insert(2, "trial", (table.groupby(["participant", "text_id"]).cumcount() + 1).astype("str"))
    order = pd.Series([trial.order for trial in trials])
    # Some programs count from 0. Gaps are kept, since they are other experiments' trials and fillers.
    table["presentation_order"] = order + int(order.min() == 0)
    fields = pd.DataFrame([trial.fields for trial in trials], index=table.index)
    return table.join(fields.rename(columns=lambda number: f"field_{number + 4}"))


def _fixation_table(table: pd.DataFrame, trials: list[Trial]) -> pd.DataFrame:
    owner = np.repeat(np.arange(len(trials)), [len(trial.fixations) for trial in trials])
    x, y, start, end = np.vstack([trial.fixations for trial in trials]).T
    order = np.arange(len(owner)) - np.searchsorted(owner, owner) + 1
    keys = table[TRIAL_KEY].iloc[owner].reset_index(drop=True)
    return keys.assign(order=order, start=start, end=end, duration=end - start, x=x, y=y)
