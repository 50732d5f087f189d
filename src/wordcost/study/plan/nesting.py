"""What varies within what, on the rows of one analysis."""

import numpy as np
import pandas as pd

from wordcost.models.formula.algebra import Term
from wordcost.models.formula.matrices import parents


class Nesting:
    """A column is constant within a group if each of the group's levels has one value of it."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self.rows = rows
        self._codes: dict[str, np.ndarray] = {}

    def codes(self, name: str) -> np.ndarray:
        """A number from 0 for each distinct value."""
        if name not in self._codes:
            self._codes[name] = pd.factorize(self.rows[name], use_na_sentinel=False)[0]
        return self._codes[name]

    def n_levels(self, name: str) -> int:
        """How many distinct values there are."""
        return int(self.codes(name).max()) + 1

    def is_constant(self, name: str, within: str) -> bool:
        """Whether the group determines the column."""
        return parents(self.codes(within), self.codes(name)) is not None

    def is_constant_in_trials(self, name: str) -> bool:
        """Whether a participant's reading of a text has one value of the column."""
        trials = pd.factorize(self.codes("participant") * self.n_levels("text_id") + self.codes("text_id"))[0]
        return parents(trials, self.codes(name)) is not None

    def are_alike(self, one: str, other: str) -> bool:
        """Whether two columns group the rows in the same way."""
        return self.n_levels(one) == self.n_levels(other) and self.is_constant(one, other)

    def groups_rows(self, name: str) -> bool:
        """Whether an intercept by it could be estimated."""
        return name in self.rows and 1 < self.n_levels(name) < len(self.rows)

    def varying_part(self, term: Term, within: str) -> Term:
        """The part of a term that varies within a group, if any: of `x:native`, by participant, that is `x`."""
        return tuple(node for node in term if not all(self.is_constant(name, within) for name in node.columns()))
