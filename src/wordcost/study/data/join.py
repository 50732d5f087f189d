"""The checked join: any column of any of a corpus's tables, with one value for each reading of a region."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wordcost.core.columns import Combine, lag_of
from wordcost.core.errors import suggest
from wordcost.core.keys import READING_KEY, TRIAL_KEY, WORD_KEY, locate, match_rows
from wordcost.core.measures import MEASURES, OCULOMOTOR
from wordcost.core.options import OptionError
from wordcost.core.text import bare, fold
from wordcost.corpora.corpus import Corpus
from wordcost.gaze.readings import REGION_ROW
from wordcost.gaze.regions import Regions
from wordcost.models.formula.contrasts import level_name

REGION_ID = "region_id"
WORD_FORM = "word_form"
_NEVER_LAGGED = (
    "position",
    "sentence",
    "sentence_position",
    "segment",
    "start",
    "end",
    "screen",
    "line",
    "line_position",
)
Contrast = tuple[str, Mapping[str, float]]


@dataclass(frozen=True)
class WordLevel:
    """What all the region sets of a corpus share. `predictors` has one row for each word, in the words' order."""

    corpus: Corpus
    readings: pd.DataFrame
    predictors: pd.DataFrame
    rules: Mapping[str, Combine]
    contrasts: Mapping[str, Contrast]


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
            "readings": (
                readings.drop(columns=[REGION_ROW, *extent], errors="ignore"),
                np.arange(len(readings)),
            ),
            "words": (self.corpus.words.drop(columns=WORD_KEY), self.anchors),
            "regions": (table, self._rows),
        }
        for name, key in (("trials", TRIAL_KEY), ("participants", ["participant"])):
            if (table := getattr(self.corpus, name)) is not None:
                self._tables[name] = (
                    table.drop(columns=key),
                    match_rows(readings, table, key, "the readings", f"the {name}"),
                )
        if not self._owners(WORD_FORM):
            forms = self.corpus.words["word"].map(lambda word: fold(bare(word) or word))
            self._tables["forms"] = (forms.to_frame(WORD_FORM), self.anchors)

    @property
    def names(self) -> list[str]:
        """Every column, lags aside."""
        return list(
            dict.fromkeys(
                [*(name for table, _ in self._tables.values() for name in table.columns), *self.shared.contrasts]
            )
        )

    @property
    def _by_position(self) -> tuple[pd.DataFrame, ...]:
        return self.predictors, self.corpus.words, self.shared.readings

    def has(self, name: str) -> bool:
        """Whether this is a column, or a lag of one."""
        base, back = lag_of(name)
        return name in self.names or (back != 0 and any(base in table for table in self._by_position))

    def check(self, name: str, keys: tuple[str, ...]) -> None:
        """Stop unless the name means exactly one thing. `keys` is where the study uses it."""
        if not self.has(name):
            raise OptionError(f"There is no column {name!r}.", remedy=suggest(lag_of(name)[0], self.names), keys=keys)
        base = name if name in self.names else lag_of(name)[0]
        owners = self._owners(base)
        for other in owners[1:]:
            one, two = self._from(owners[0], base), self._from(other, base)
            if not (one.astype(object).eq(two.astype(object)) | (one.isna() & two.isna())).all():
                raise OptionError(
                    f"{base!r} is a column of the {' and of the '.join(owners)}, with different values.",
                    remedy=f'Rename yours in the corpus\'s section: columns = {{ my_{base} = "{base}" }}.',
                    keys=keys,
                )

    def check_contrasts(self) -> None:
        """Stop unless each contrast has a new name, and a weight for every level of its column and no other."""
        for name, (column, weights) in self.shared.contrasts.items():
            keys = ("analysis", "contrasts", name)
            if self._owners(name) or column in self.shared.contrasts:
                raise OptionError(
                    f"The contrast {name!r} needs a new name, and a column of the corpus.",
                    remedy="Rename it.",
                    keys=keys,
                )
            self.check(column, keys)
            levels = set(self.column(column).dropna().map(level_name))
            if levels != set(weights):
                cause = (
                    f"The contrast {name!r} weights {', '.join(sorted(weights))}, "
                    f"and {column} has {', '.join(sorted(levels)[:20])}."
                )
                raise OptionError(cause, remedy="Give each level a weight, if only 0.", keys=keys)

    def column(self, name: str) -> pd.Series:
        """A column's values. `prevK_NAME` is that of the K-th word before the region, `nextK_NAME` after it."""
        if name in self.shared.contrasts:
            column, weights = self.shared.contrasts[name]
            return self.column(column).map(lambda level: weights[level_name(level)], na_action="ignore").astype(float)
        if name in self.names:
            owner = self._owners(name)[0]
            return self._combined(name) if owner == "predictors" else self._from(owner, name)
        base, back = lag_of(name)
        return self.near(base, self.regions.table["first" if back > 0 else "last"].to_numpy()[self._rows], -back)

    def near(self, name: str, word_rows: np.ndarray, step: int) -> pd.Series:
        """The value `step` words on from these words in the same text, whether or not that word is analysed."""
        by_word, words = self.by_word(name), self.corpus.words
        if by_word is not None:
            return _take(by_word.groupby(words["text_id"]).shift(-step), word_rows)
        wanted = self.readings[TRIAL_KEY].assign(position=words["position"].to_numpy()[word_rows] + step)
        rows = locate(wanted, self.shared.readings, READING_KEY)
        return _take(self.shared.readings[name], rows).where(rows >= 0)

    def by_word(self, name: str) -> pd.Series | None:
        """A column with one value for each word, or None if it differs between readers."""
        for table in (self.predictors, self.corpus.words):
            if name in table:
                return table[name]
        readings = self.shared.readings
        if name not in readings or name in (*MEASURES, *OCULOMOTOR, "blink"):
            return None
        grouped = readings[name].groupby(readings[REGION_ROW])
        return grouped.first().reindex(self.corpus.words.index) if grouped.nunique().max() == 1 else None

    def spills_over(self, name: str) -> bool:
        """Whether a column is a number that describes words, so that a model that adds it gets its lags."""
        values = self.by_word(name) if name not in _NEVER_LAGGED and not lag_of(name)[1] else None
        if values is None or not pd.api.types.is_numeric_dtype(values):
            return False
        return name in self.predictors or bool(values.groupby(self.corpus.words["text_id"]).nunique().max() > 1)

    def varies_within(self, group: str, name: str) -> bool:
        """Whether a slope by this group could be estimated for the column."""
        if lag_of(name)[0] in self.predictors:
            return True
        return bool(self.column(name).groupby(self.column(group)).nunique().max() > 1)

    def n_absent(self) -> int:
        """How many words have no row in a trial of their text, in a corpus of word measures."""
        if self.corpus.fixations is not None:
            return 0
        texts = self.shared.readings.drop_duplicates(TRIAL_KEY)["text_id"].astype("str")
        return int(texts.map(self.corpus.words["text_id"].value_counts()).sum()) - len(self.shared.readings)

    def _combined(self, name: str) -> pd.Series:
        """One word without a value leaves the whole region without one."""
        table, values, rule = self.regions.table, self.predictors[name].to_numpy(), self.shared.rules[name]
        if rule in ("anchor", "first", "last"):
            return pd.Series(values[table[rule]][self._rows])
        bounds = np.column_stack([table["first"], table["last"] + 1]).ravel()
        combined = {"min": np.minimum, "max": np.maximum}.get(rule, np.add).reduceat(np.r_[values, 0], bounds)[::2]
        return pd.Series((combined / (bounds[1::2] - bounds[::2]) if rule == "mean" else combined)[self._rows])

    def _owners(self, name: str) -> list[str]:
        return [owner for owner, (table, _) in self._tables.items() if name in table]

    def _from(self, owner: str, name: str) -> pd.Series:
        table, rows = self._tables[owner]
        return _take(table[name], rows)


def _take(values: pd.Series, rows: np.ndarray) -> pd.Series:
    """Text becomes categories, so that a million rows do not hold a million strings."""
    if pd.api.types.is_string_dtype(values) and not isinstance(values.dtype, pd.CategoricalDtype):
        values = values.astype("category")
    return pd.Series(values.array.take(rows))
