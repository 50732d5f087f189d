"""Placebos: a predictor's values dealt out anew, at the level at which they vary."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from wordcost.core.columns import Variable
from wordcost.models.formula.matrices import parents
from wordcost.study.data.join import REGION_ID, SENTENCE_ID, UNIT_NAMES, WORD_FORM, take
from wordcost.study.data.table import Selection


@dataclass(frozen=True)
class Deal:
    """The rows of a table by `unit`: each row's number among the units, or -1 if it keeps its value.

    Units trade values only within their `strata`, and `examples` holds a row of each.
    """

    unit: str
    codes: np.ndarray
    examples: np.ndarray
    strata: np.ndarray

    @classmethod
    def of(
        cls, values: pd.DataFrame, units: dict[str, pd.Series], within: dict[str, pd.Series], moving: np.ndarray
    ) -> "Deal":
        """By the first of the units in which all the values are constant. Some have strata `within` which they stay."""
        kinds = values[moving].groupby(list(values), observed=True, dropna=False).ngroup().to_numpy()
        for unit, column in units.items():  # noqa: B007
            own = pd.factorize(column[moving], use_na_sentinel=False)[0]
            if parents(own, kinds) is not None:
                break
        codes = np.full(len(values), -1)
        codes[moving] = own
        examples = np.flatnonzero(moving)[np.unique(own, return_index=True)[1]]
        strata = pd.factorize(within[unit])[0][examples] if unit in within else np.zeros(len(examples), dtype=int)
        return cls(unit, codes, examples, strata)

    def sources(self, random: np.random.Generator) -> np.ndarray:
        """For each row, the one whose value it takes."""
        dealt = np.empty_like(self.examples)
        dealt[np.argsort(self.strata, kind="stable")] = self.examples[
            np.lexsort([random.random(len(dealt)), self.strata])
        ]
        return np.where(self.codes < 0, np.arange(len(self.codes)), dealt[self.codes])


class Placebos:
    """Shuffled stand-ins for some variables of an analysis. `rows` gives each row's place in what `draw` returns.

    Predictors of words are shuffled on the words, before lags are taken and regions summed. Words that have no value,
    or to which a predictor does not apply, stay so.
    """

    def __init__(
        self, variables: list[Variable], kept: list[Variable], selection: Selection, table: pd.DataFrame
    ) -> None:
        self._join, self._names = selection.join, [variable.name for variable in variables]
        columns = list(dict.fromkeys(variable.column for variable in variables))
        self._are_of_words = all(map(self._join.describes_words, columns)) and not {one.column for one in kept} & set(
            columns
        )
        if self._are_of_words:
            self._values = pd.DataFrame({name: self._join.by_word(name) for name in columns})
            self.rows, self._deal = pd.factorize(table[REGION_ID])[0], self._deal_words(columns)
            self._examples = selection.examples[np.unique(self.rows, return_index=True)[1]]
        else:
            self._values = table[self._names]
            self.rows, self._deal = np.arange(len(table)), self._deal_rows(table)

    @property
    def unit(self) -> str:
        """What trades values."""
        return self._deal.unit

    def draw(self, random: np.random.Generator) -> pd.DataFrame:
        """One placebo."""
        sources = self._deal.sources(random)
        dealt = {name: take(values, sources) for name, values in self._values.items()}
        if not self._are_of_words:
            return pd.DataFrame(dealt)
        join = self._join.standing_in(dealt)
        return pd.DataFrame({name: take(join.column(name), self._examples) for name in self._names})

    def _deal_words(self, columns: list[str]) -> Deal:
        words, units, predictors = self._join.corpus.words, self._join.shared.units, self._join.predictors
        moving = self._values.notna().all(axis=1).to_numpy()
        for indicator in [predictors.columns[name].applies for name in columns if name in predictors]:
            moving = moving & (predictors[indicator] != 0).to_numpy() if indicator else moving
        by_unit = {"text": words["text_id"], "sentence": units[SENTENCE_ID]}
        by_unit |= {"word type": units[WORD_FORM], "spelling": words["word"]} if self._join.corpus.has_words else {}
        return Deal.of(self._values, by_unit | {"token": words.index.to_series()}, {}, moving)

    def _deal_rows(self, table: pd.DataFrame) -> Deal:
        """An item keeps its set of versions, and a participant their set of trials."""
        names = [name for name in ("participant", "item", "text_id", SENTENCE_ID, REGION_ID) if name in table]
        units = {UNIT_NAMES[name]: table[name] for name in names}
        units |= {
            "trial": table.groupby(["participant", "text_id", "trial"], observed=True).ngroup(),
            "row": table.index.to_series(),
        }
        within = dict.fromkeys(("trial", "row"), table["participant"]) | (
            {"text": table["item"]} if "item" in table else {}
        )
        return Deal.of(self._values, units, within, np.ones(len(table), dtype=bool))
