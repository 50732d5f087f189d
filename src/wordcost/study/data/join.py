"""The checked join: any column of any of a corpus's tables, with one value for each reading of a region."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from wordcost.core.columns import PICKING, Variable
from wordcost.core.errors import suggest
from wordcost.core.keys import READING_KEY, TRIAL_KEY, WORD_KEY, locate, match_rows
from wordcost.core.measures import MEASURES, OCULOMOTOR
from wordcost.core.options import OptionError
from wordcost.core.text import bare, fold
from wordcost.corpora.corpus import Corpus
from wordcost.gaze.combining import combine_words
from wordcost.gaze.readings import REGION_ROW
from wordcost.gaze.regions import Regions
from wordcost.gaze.scanpath import expand_ranges
from wordcost.models.formula.contrasts import alphabetical, level_name
from wordcost.predictors.scoring import Scorer
from wordcost.study.spec.factors import FactorOptions

REGION_ID, WORD_FORM, SENTENCE_ID = "region_id", "word_form", "sentence_id"
# What the report calls each column that groups readings.
UNIT_NAMES = {
    "participant": "participant",
    "item": "item",
    "text_id": "text",
    SENTENCE_ID: "sentence",
    WORD_FORM: "word type",
    REGION_ID: "region",
}


def unit_name(column: str) -> str:
    """What the report calls a column that groups readings."""
    name, lag = Variable.named(column)
    return f"the {UNIT_NAMES[name]} {abs(lag)} {'before' if lag > 0 else 'after'}" if lag else UNIT_NAMES[name]


# Where a word is. The place of the word before says nothing more.
PLACES = ("position", "sentence", "sentence_position", "segment", "start", "end", "screen", "line", "line_position")


@dataclass(frozen=True)
class Contrast:
    """A weight for each level of a column."""

    column: str
    weights: Mapping[str, float]


@dataclass(frozen=True)
class WordLevel:
    """What all the region sets of a corpus share. `standing_in` holds values that take the place of a word column's."""

    corpus: Corpus
    readings: pd.DataFrame
    predictors: Scorer
    contrasts: Mapping[str, Contrast]
    factors: Mapping[str, FactorOptions] = field(default_factory=dict)
    standing_in: Mapping[str, pd.Series] = field(default_factory=dict)

    @cached_property
    def units(self) -> pd.DataFrame:
        """Each word's type and sentence, unless the corpus has columns of those names."""
        words = self.corpus.words
        sentences = words["text_id"] + ":" + words["sentence"].astype("str")
        if not self.corpus.has_words:
            return pd.DataFrame({SENTENCE_ID: sentences})
        forms = {word: fold(bare(word) or word) for word in words["word"].unique()}
        return pd.DataFrame({WORD_FORM: words["word"].map(forms), SENTENCE_ID: sentences})


@dataclass(frozen=True)
class RegionWords:
    """The words that each reading measures, reading after reading: `sizes` of them, at these `rows` of the words."""

    sizes: np.ndarray
    owners: np.ndarray
    rows: np.ndarray

    def any(self, marked: np.ndarray | pd.Series) -> np.ndarray:
        """For each reading, whether any of its words is marked."""
        return np.bincount(self.owners, np.asarray(marked, dtype=bool), len(self.sizes)) > 0


class Join:
    """Rows are found by key once. A predictor combines over a region's words; any other column is its anchor's."""

    def __init__(self, shared: WordLevel, regions: Regions, readings: pd.DataFrame) -> None:
        self.shared, self.corpus, self.predictors, self.regions = shared, shared.corpus, shared.predictors, regions
        self.readings, self._rows = readings, readings[REGION_ROW].to_numpy()
        self.anchors = regions.table["anchor"].to_numpy()[self._rows]
        table = regions.table.filter(["region", "label"])
        table[REGION_ID] = regions.table["text_id"] + ":" + regions.table["region"].astype("str")
        extent = [] if self.corpus.fixations is None else ["start", "end"]
        self._tables = {
            "predictors": (self.predictors, self.anchors),
            "readings": (readings.drop(columns=[REGION_ROW, *extent], errors="ignore"), np.arange(len(readings))),
            "words": (self.corpus.words.drop(columns=WORD_KEY), self.anchors),
            "regions": (table, self._rows),
        }
        for name, key in (("trials", TRIAL_KEY), ("participants", ["participant"])):
            if (table := getattr(self.corpus, name)) is not None:
                rows = match_rows(readings, table, key, "the readings", f"the {name}")
                self._tables[name] = (table.drop(columns=key), rows)
        self._tables["units"] = (shared.units[[name for name in shared.units if not self.owners(name)]], self.anchors)
        self._factors: dict[str, pd.Series] = {}
        self.names = list(
            dict.fromkeys(
                [*(c for own, _ in self._tables.values() for c in own.columns), *shared.contrasts, *shared.factors]
            )
        )

    def standing_in(self, values: Mapping[str, pd.Series]) -> "Join":
        """The same join, with other values for some columns that have one for each word."""
        other = copy.copy(self)
        other.shared = replace(self.shared, standing_in=values)
        return other

    def variable(self, name: str) -> Variable:
        """A column that has this very name, or else the lag that it stands for."""
        return Variable(name) if name in self.names else Variable.named(name)

    def has(self, name: str) -> bool:
        """Whether this is a column, or a lag of one."""
        column, lag = self.variable(name)
        return self.has_one_for_each_word(column) or column == WORD_FORM if lag else column in self.names

    def has_one_for_each_word(self, name: str) -> bool:
        """Whether it is a column of the words, or of each reader's words."""
        return any(name in table for table in (self.predictors, self.corpus.words, self.shared.readings))

    def is_known(self, name: str) -> bool:
        """Whether a column's values can be had before the texts are scored."""
        column = self.shared.contrasts[name].column if name in self.shared.contrasts else name
        column = self.variable(column).column
        return column not in self.predictors or self.predictors.is_known(column)

    def owners(self, name: str) -> list[str]:
        """The tables that have a column."""
        return [owner for owner, (table, _) in self._tables.items() if name in table]

    def check(self, name: str, keys: tuple[str, ...]) -> None:
        """Stop unless the name means exactly one thing. `keys` is where the study uses it."""
        base = self.variable(name).column
        if not self.has(name):
            raise OptionError(f"There is no column {name!r}.", remedy=suggest(base, self.names), keys=keys)
        owners = self.owners(base)
        if base in self.predictors:
            self.predictors[base]  # A built-in predictor is computed now, so that it can fail before the slow work.
        for other in owners[1:]:
            one, two = self._from(owners[0], base), self._from(other, base)
            if not (one.astype(object).eq(two.astype(object)) | (one.isna() & two.isna())).all():
                raise OptionError(
                    f"{base!r} is a column of the {' and of the '.join(owners)}, with different values.",
                    remedy=f'Rename yours in the corpus\'s section: columns = {{ my_{base} = "{base}" }}.',
                    keys=keys,
                )

    def column(self, name: str) -> pd.Series:
        """A column's values. `prevK_NAME` is that of the K-th word before the region, `nextK_NAME` after it."""
        if name in self.shared.factors:
            if name not in self._factors:
                self._factors[name] = self._factor(name)
            return self._factors[name]
        if contrast := self.shared.contrasts.get(name):
            codes, levels = pd.factorize(self.column(contrast.column))
            weights = [contrast.weights.get(level_name(level), np.nan) for level in levels]
            return pd.Series(np.array([*weights, np.nan])[codes])
        column, lag = self.variable(name)
        if lag:
            return self.near(column, self.regions.table["first" if lag > 0 else "last"].to_numpy()[self._rows], -lag)
        if name in self.predictors:
            return self._combined(name)
        if name in self.shared.standing_in:
            return take(self.shared.standing_in[name], self.anchors)
        return self._from(self.owners(name)[0], name)

    def source_of(self, factor: str) -> pd.Series:
        """The column that a design's factor is read from."""
        column = self.shared.factors[factor].column
        return self._from(self.owners(column)[0], column)

    def _factor(self, name: str) -> pd.Series:
        codes, seen = pd.factorize(self.source_of(name), sort=True)
        names = list(map(level_name, seen))
        in_order = names if pd.api.types.is_numeric_dtype(seen) else sorted(names, key=alphabetical)
        levels = self.shared.factors[name].levels or {level: [level] for level in in_order}
        places = {value: place for place, values in enumerate(levels.values()) for value in values}
        codes = np.array([*(places.get(value, -1) for value in names), -1])[codes]
        return pd.Series(pd.Categorical.from_codes(codes, pd.Index(list(levels)), ordered=True))

    def near(self, name: str, word_rows: np.ndarray, step: int) -> pd.Series:
        """The value `step` words on from these words in the same text, whether or not that word is analysed."""
        by_word, words = self.by_word(name), self.corpus.words
        if by_word is not None:
            return take(by_word.groupby(words["text_id"]).shift(-step), word_rows)
        wanted = self.readings[TRIAL_KEY].assign(position=words["position"].to_numpy()[word_rows] + step)
        return self._of_readers(name, locate(wanted, self.shared.readings, READING_KEY))

    def by_word(self, name: str) -> pd.Series | None:
        """A column with one value for each word, or None if it differs between readers."""
        for table in (self.shared.standing_in, self.predictors, self.corpus.words):
            if name in table:
                return table[name]
        if name == WORD_FORM:
            return self.shared.units[name]
        readings = self.shared.readings
        if name not in readings or name in (*MEASURES, *OCULOMOTOR, "blink"):
            return None
        grouped = readings[name].groupby(readings[REGION_ROW])
        return grouped.first().reindex(self.corpus.words.index) if grouped.nunique().max() == 1 else None

    @cached_property
    def words(self) -> RegionWords:
        """The words of each reading's region; for a spill-over region, its own word."""
        table = self.regions.table
        first, sizes = (
            table["first"].to_numpy()[self._rows],
            (table["last"] - table["first"] + 1).to_numpy()[self._rows],
        )
        return RegionWords(sizes, *expand_ranges(first + self.regions.offset, sizes))

    @cached_property
    def word_readings(self) -> np.ndarray:
        """For each of `words`, its row among the readings of single words, or -1."""
        if self.readings is self.shared.readings:
            return np.arange(len(self.readings))
        positions = self.corpus.words["position"].to_numpy()[self.words.rows]
        wanted = self.readings[TRIAL_KEY].iloc[self.words.owners].assign(position=positions)
        return locate(wanted, self.shared.readings, READING_KEY)

    def over_words(self, name: str) -> pd.Series:
        """A column's value on each of `words`."""
        if name in self.shared.readings:
            return self._of_readers(name, self.word_readings)
        if name in self.predictors:
            return take(self.predictors[name], self.words.rows)
        for table in (self.corpus.words, self._tables["units"][0]):
            if name in table:
                return take(table[name], self.words.rows)
        return take(self.column(name), self.words.owners)

    def describes_words(self, name: str) -> bool:
        """Whether a column says something of each word itself, so that a model that adds it gets its lags."""
        values = self.by_word(name) if name not in PLACES else None
        if values is None or name in self.predictors:
            return values is not None
        is_number = pd.api.types.is_numeric_dtype(values)
        return is_number and bool(values.groupby(self.corpus.words["text_id"]).nunique().max() > 1)

    def is_only_the_anchors(self, name: str) -> bool:
        """Whether a column has other values on a region's other words, and no rule by which to combine them."""
        is_combined = name in self.predictors or name in (*MEASURES, *OCULOMOTOR, "blink", *PLACES)
        if is_combined or self.regions.about_a_word or not self.has_one_for_each_word(name):
            return False
        values = self.over_words(name)
        return pd.api.types.is_numeric_dtype(values) and bool(values.groupby(self.words.owners).nunique().max() > 1)

    def describes_sentences(self, name: str) -> bool:
        """Whether a column that `describes_words` turns out to have one value in each sentence."""
        values = self.by_word(name)
        return values is not None and bool(values.groupby(self.shared.units[SENTENCE_ID]).nunique().max() == 1)

    @property
    def is_experiment(self) -> bool:
        """Whether its texts are versions of items."""
        return self.has("item") and self.has("condition")

    def n_absent(self) -> int:
        """How many words have no row in a trial of their text, in a corpus of word measures."""
        if self.corpus.fixations is not None:
            return 0
        texts = self.shared.readings.drop_duplicates(TRIAL_KEY)["text_id"].astype("str")
        return int(texts.map(self.corpus.words["text_id"].value_counts()).sum()) - len(self.shared.readings)

    def _combined(self, name: str) -> pd.Series:
        table, rule = self.regions.table, self.predictors.columns[name].combine
        values = self.shared.standing_in[name] if name in self.shared.standing_in else self.predictors[name]
        if rule in PICKING:
            return take(values, table[rule].to_numpy()[self._rows])
        sizes = (table["last"] - table["first"] + 1).to_numpy()
        words = expand_ranges(table["first"].to_numpy(), sizes)[1]
        return pd.Series(combine_words(values.to_numpy()[words], sizes, rule)[self._rows])

    def _of_readers(self, name: str, rows: np.ndarray) -> pd.Series:
        return take(self.shared.readings[name], rows).where(rows >= 0)

    def _from(self, owner: str, name: str) -> pd.Series:
        table, rows = self._tables[owner]
        return take(table[name], rows)


def take(values: pd.Series, rows: np.ndarray) -> pd.Series:
    """The values in these rows. Text becomes categories, so that a million rows do not hold a million strings."""
    if pd.api.types.is_string_dtype(values) and not isinstance(values.dtype, pd.CategoricalDtype):
        values = values.astype("category")
    return pd.Series(values.array.take(rows))
