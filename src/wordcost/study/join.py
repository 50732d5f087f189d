"""The checked join: any column of any of a corpus's tables, with one value for each reading."""

import numpy as np
import pandas as pd

from wordcost.corpora.corpus import Corpus
from wordcost.errors import suggest
from wordcost.options import OptionError
from wordcost.tables import READING_KEY, TRIAL_KEY, WORD_KEY, lag_of, locate, match_rows

REGION_ID = "region_id"
_NEVER_LAGGED = (
    "position",
    "sentence",
    "sentence_position",
    "start",
    "end",
    "screen",
    "line",
    "line_position",
)


class Join:
    """Rows are found by key once. `predictors` has one row for each word, in the words' order."""

    def __init__(self, corpus: Corpus, predictors: pd.DataFrame) -> None:
        self.corpus, self.predictors = corpus, predictors
        readings, words = corpus.readings, corpus.words
        self.word_rows = match_rows(readings, words, WORD_KEY, "the readings", "the words")
        words = words.assign(**{REGION_ID: words["text_id"] + ":" + words["position"].astype("str")})
        self._tables = {
            "readings": (readings, np.arange(len(readings))),
            "words": (words.drop(columns=WORD_KEY), self.word_rows),
        }
        for name, table, key in (
            ("trials", corpus.trials, TRIAL_KEY),
            ("participants", corpus.participants, ["participant"]),
        ):
            if table is not None:
                self._tables[name] = (
                    table.drop(columns=key),
                    match_rows(readings, table, key, "the readings", f"the {name}"),
                )

    @property
    def names(self) -> list[str]:
        """Every column, lags aside."""
        return list(dict.fromkeys(name for table, _ in self._sources().values() for name in table.columns))

    def has(self, name: str) -> bool:
        """Whether this is a column, or a lag of one."""
        return name in self.names or lag_of(name)[0] in self.names

    def check(self, name: str, keys: tuple[str, ...]) -> None:
        """Stop unless the name means exactly one thing. `keys` is where the study uses it."""
        if not self.has(name):
            raise OptionError(f"There is no column {name!r}.", remedy=suggest(lag_of(name)[0], self.names), keys=keys)
        base = name if name in self.names else lag_of(name)[0]
        first, *others = owners = self._owners(base)
        for other in others:
            one, two = self._from(first, base), self._from(other, base)
            if not (one.astype(object).eq(two.astype(object)) | (one.isna() & two.isna())).all():
                raise OptionError(
                    f"{base!r} is a column of the {' and of the '.join(owners)}, with different values.",
                    remedy=f'Rename yours in the corpus\'s section: columns = {{ my_{base} = "{base}" }}.',
                    keys=keys,
                )

    def column(self, name: str) -> pd.Series:
        """A column's values. `prevK_NAME` is NAME's value K words earlier."""
        return self._from(self._owners(name)[0], name) if name in self.names else self.shifted(*lag_of(name))

    def shifted(self, name: str, back: int) -> pd.Series:
        """The value `back` words earlier in the same text, whether or not that word was read or is excluded."""
        by_word = self.by_word(name)
        if by_word is not None:
            return _take(by_word.groupby(self.corpus.words["text_id"]).shift(back), self.word_rows)
        readings = self.corpus.readings[READING_KEY]
        rows = locate(readings.assign(position=readings["position"] - back), readings, READING_KEY)
        return _take(self.column(name), rows).where(rows >= 0)

    def by_word(self, name: str) -> pd.Series | None:
        """A column with one value for each word, or None if it differs between readers."""
        owner = self._owners(name)[0]
        if owner in ("words", "predictors"):
            return self._sources()[owner][0][name]
        grouped = self.column(name).groupby(self.word_rows)
        return grouped.first().reindex(self.corpus.words.index) if grouped.nunique(dropna=False).max() == 1 else None

    def spills_over(self, name: str) -> bool:
        """Whether a column is a number that describes words, so that a model that adds it gets its lags."""
        values = (
            self.by_word(name) if name in self.names and name not in _NEVER_LAGGED and not lag_of(name)[1] else None
        )
        if values is None or not pd.api.types.is_numeric_dtype(values):
            return False
        return name in self.predictors or bool(values.groupby(self.corpus.words["text_id"]).nunique().max() > 1)

    def varies_within_participants(self, name: str) -> bool:
        """Whether a slope by participant could be estimated for it."""
        if lag_of(name)[0] in self.predictors:
            return True
        return bool(self.column(name).groupby(self.corpus.readings["participant"]).nunique().max() > 1)

    def _sources(self) -> dict[str, tuple[pd.DataFrame, np.ndarray]]:
        return {"predictors": (self.predictors, self.word_rows)} | self._tables

    def _owners(self, name: str) -> list[str]:
        return [owner for owner, (table, _) in self._sources().items() if name in table]

    def _from(self, owner: str, name: str) -> pd.Series:
        table, rows = self._sources()[owner]
        return _take(table[name], rows)


def _take(values: pd.Series, rows: np.ndarray) -> pd.Series:
    """Text becomes categories, so that a million rows do not hold a million strings."""
    if pd.api.types.is_string_dtype(values) and not isinstance(values.dtype, pd.CategoricalDtype):
        values = values.astype("category")
    return pd.Series(values.array.take(rows))
