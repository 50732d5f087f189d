"""A fitted model: the one result type of all engines."""

import html
import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal

import numpy as np
import pandas as pd

from wordcost.core.errors import ModelError, suggest, warn
from wordcost.models.families import GAUSSIAN
from wordcost.models.fit.effects import Effect
from wordcost.models.fit.fitted import Fitted, linear_predictor
from wordcost.models.fit.model import Model
from wordcost.models.fit.rows import require_columns
from wordcost.models.fit.smooth_tests import smooth_table
from wordcost.models.fit.tables import nuisance_table
from wordcost.models.fit.term_tests import held_at_zero, term_tests
from wordcost.models.fit.wald_tests import infer_contrasts

SHOWN: dict[str, Any] = {"index": False, "float_format": "{:.5g}".format, "na_rep": ""}


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """A table's rows as JSON can hold them: null for what is missing or infinite."""
    names = list(table.columns)
    return [dict(zip(names, map(_plain, row), strict=True)) for row in table.to_numpy(dtype=object).tolist()]


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    return None if value is pd.NA or (isinstance(value, float) and not math.isfinite(value)) else value


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A fitted model. `fixed`, `random` and `correlations` are tables; `notes` says in words what is amiss.

    `sigma` is what R's `sigma()` gives: the residual SD, a Gamma's coefficient of variation, or a negative binomial's
    size. With a dispersion formula there is none.

    >>> import pandas as pd, wordcost
    >>> table = pd.DataFrame({"rt": [301, 318, 342, 359], "length": [2, 4, 6, 8]})
    >>> fit = wordcost.fit(table, "rt ~ scale(length)")
    >>> fit.effect("length").estimate.round(1).tolist(), fit.predict().round().tolist()
    ([9.9], [300.0, 320.0, 340.0, 360.0])
    """

    formula: str
    engine: str
    family: str
    reml: bool
    n_rows: int
    log_likelihood: float
    n_parameters: int
    converged: bool
    singular: bool
    seconds: float
    sigma: float | None
    r2_marginal: float
    r2_conditional: float
    fixed: pd.DataFrame
    random: pd.DataFrame
    correlations: pd.DataFrame
    notes: tuple[str, ...]
    simplifications: tuple[str, ...]
    _fitted: Fitted
    weights: str | None = None
    dispersion_formula: str | None = None
    df_method: str | None = None

    @property
    def aic(self) -> float:
        """Akaike's information criterion, with parameters counted as lme4 counts them."""
        return 2 * self.n_parameters - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        """The Bayesian information criterion."""
        return float(np.log(self.n_rows)) * self.n_parameters - 2 * self.log_likelihood

    @property
    def terms(self) -> pd.DataFrame:
        """Each term's type III `test`, F or chi-square, with its `statistic`, `df`, `df_denominator` and `p_value`."""
        for note in held_at_zero(self._fitted.grid):
            warn(note)
        return term_tests(self._fitted.grid)

    @property
    def smooths(self) -> pd.DataFrame:
        """Each smooth's `edf`, its test (`df`, `statistic`, `p_value`), and its curve with a 95% band on a `grid`."""
        return smooth_table(self._fitted.grid, self._fitted.smooths, has_scale=not self._fitted.family.is_discrete)

    @property
    def dispersion(self) -> pd.DataFrame:
        """The coefficients of the logarithm of the residual SD, a Gamma's shape or a negative binomial's size."""
        return nuisance_table([] if self._fitted.family.has_thresholds else self._fitted.nuisance_rows)

    @property
    def thresholds(self) -> pd.DataFrame:
        """An ordinal model's cut points between ratings, which stand in for its intercept."""
        return nuisance_table(self._fitted.nuisance_rows if self._fitted.family.has_thresholds else [])

    def means(self, *factors: str, weights: Literal["equal", "proportional"] = "equal") -> Effect:
        """Marginal means: one for each cell of these factors, with numbers at their means.

        Args:
            factors: Columns of the fixed effects. One with just two numbers, such as a contrast, counts as a factor.
            weights: Whether the other factors' levels count equally, or by their numbers of rows.

        >>> import pandas as pd, wordcost
        >>> table = pd.DataFrame({"rt": [300, 310, 352, 358], "kind": ["easy", "easy", "hard", "hard"]})
        >>> wordcost.fit(table, "log(rt) ~ kind").means("kind").table(scale="response")["estimate"].round().tolist()
        [305.0, 355.0]
        """
        if weights not in ("equal", "proportional") or not factors:
            raise ModelError(
                "means takes factors, and weights that are equal or proportional.", remedy='Write means("a").'
            )
        return self._fitted.grid.means(factors, proportional=weights == "proportional")

    def contrast(self, weights: Mapping[str, float], *, level: float = 0.95) -> dict[str, Any]:
        """A weighted sum of coefficients, such as an effect plus its spill-over, with its test and interval.

        Args:
            weights: A number for each coefficient that counts, by its name in `fixed`.
            level: That of the interval.

        >>> import pandas as pd, wordcost
        >>> table = pd.DataFrame({"rt": [301, 318, 342, 359], "length": [2, 4, 6, 8]})
        >>> round(wordcost.fit(table, "rt ~ length").contrast({"length": 10})["estimate"])
        99
        """
        terms = list(self.fixed["term"])
        for term in weights:
            if term not in terms:
                raise ModelError(f"The model has no coefficient {term!r}.", remedy=suggest(term, terms))
        row = np.array([[weights.get(term, 0.0) for term in self._fitted.names]])
        return records(pd.DataFrame(infer_contrasts(self._fitted.estimate, row, level)))[0]

    def effect(self, term: str) -> Effect:
        """A term's slopes, curve or means, whatever its coding, with the other terms averaged over.

        Args:
            term: As in the formula (`scale(x)`, `ns(x, 3)`, `a:b`), or just its columns.

        >>> import pandas as pd, wordcost
        >>> table = pd.DataFrame({"rt": [301, 318, 342, 359], "length": [2, 4, 6, 8]})
        >>> wordcost.fit(table, "rt ~ scale(length)").effect("length").estimate.round(1).tolist()
        [9.9]
        """
        return self._fitted.grid.effect(self._fitted.grid.find(term))

    def modes(self) -> pd.DataFrame:
        """The conditional mode of each random effect: `group`, `level`, `term`, `mode`."""
        rows = [
            (group, ":".join(level), name, value)
            for (group, names, levels, _), modes in zip(self._fitted.blocks, self._fitted.estimate.modes, strict=True)
            for level, values in zip(levels, modes, strict=True)
            for name, value in zip(names, values, strict=True)
        ]
        return pd.DataFrame(rows, columns=["group", "level", "term", "mode"])

    def predict(self, table: pd.DataFrame | None = None, *, random: bool = True) -> pd.Series:
        """Predicted means (medians, if lognormal) for the fitted rows or new ones. An unseen level has no effect.

        Args:
            table: New rows, with the model's columns.
            random: Whether to add the estimated effects of each row's groups.

        >>> import pandas as pd, wordcost
        >>> table = pd.DataFrame({"rt": [301, 318, 342, 359], "length": [2, 4, 6, 8]})
        >>> wordcost.fit(table, "rt ~ length").predict(pd.DataFrame({"length": [5]})).round().tolist()
        [330.0]
        """
        fitted = self._fitted
        table = fitted.rows if table is None else table
        names = fitted.formula.predictors if random else fitted.formula.known_columns
        require_columns(table, names)
        complete = (
            np.ones(len(table), dtype=bool) if table is fitted.rows else table[names].notna().all(axis=1).to_numpy()
        )
        values = np.full(len(table), np.nan)
        if complete.any():
            values[complete] = linear_predictor(
                fitted.coder, fitted.kept, fitted.estimate, table if complete.all() else table[complete], random=random
            )[0]
        thresholds = fitted.family.has_thresholds
        scale = fitted.family.scale(fitted.estimate.nuisance, np.ones((1, 1)), None) if thresholds else np.ones(1)
        return pd.Series(fitted.family.mean(values, scale), index=table.index)

    def residuals(self) -> pd.Series:
        """Response less prediction, for the fitted rows."""
        return self._fitted.coder.response(self._fitted.rows) - self.predict()

    def to_dict(self) -> dict[str, Any]:
        """The fit as `wordcost fit --json` prints it."""
        return self._summary() | {"terms": records(term_tests(self._fitted.grid))}

    def _summary(self) -> dict[str, Any]:
        """All but the tests of terms, which only some callers want."""
        values = {field.name: getattr(self, field.name) for field in fields(self) if field.name != "_fitted"}
        further = ("dispersion", "thresholds") if self._fitted.nuisance_rows else ()
        values |= {"dispersion": [], "thresholds": [], "smooths": self.smooths if self._fitted.smooths else []}
        values |= {name: getattr(self, name) for name in further}
        tables = {name: records(value) for name, value in values.items() if isinstance(value, pd.DataFrame)}
        lists = {name: list(value) for name, value in values.items() if isinstance(value, tuple)}
        return values | {"aic": self.aic, "bic": self.bic} | tables | lists

    def _repr_html_(self) -> str:
        """What a notebook shows. The classes keep MathJax from reading a name such as $x$."""
        heading, tables, notes = self._display()
        parts = [
            *(f"<p>{html.escape(line)}</p>" for line in heading),
            *(table.to_html(**SHOWN) for table in tables),
            *(f"<p><em>{html.escape(note)}</em></p>" for note in notes),
        ]
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'

    def __repr__(self) -> str:
        heading, tables, notes = self._display()
        parts = ["\n".join(heading), *(table.to_string(**SHOWN) for table in tables), "\n".join(notes)]
        return "\n\n".join(filter(None, parts))

    def _display(self) -> tuple[list[str], list[pd.DataFrame], list[str]]:
        method = "REML" if self.reml else "ML" if self._fitted.family.is_linear or self.random.empty else "Laplace"
        family = self._fitted.family
        residual = "" if self.sigma is None else f"{'residual SD' if family.is_linear else 'sigma'} {self.sigma:.5g}, "
        given = {"family": self.family if family.name != GAUSSIAN.name else None, "weights": self.weights}
        given |= {
            "dispersion": self.dispersion_formula,
            "df": self.df_method if self.df_method != "satterthwaite" else None,
        }
        heading = [
            ", ".join([self.formula, *(f"{name} {value}" for name, value in given.items() if value)]),
            f"{self.n_rows:,} rows, {self.engine} engine, {method}: "
            f"log-likelihood {self.log_likelihood:.3f}, AIC {self.aic:.2f}, BIC {self.bic:.2f}",
            f"{residual}R² {self.r2_marginal:.3f} marginal and {self.r2_conditional:.3f} conditional",
        ]
        tables = [
            self.fixed.drop(columns=["per_sd", "vif"]),
            self.smooths.drop(columns="grid").rename(columns={"term": "smooth"}),
            self.thresholds.drop(columns=["statistic", "p_value"]).rename(columns={"term": "threshold"}),
            self.dispersion.rename(columns={"term": f"log {family.dispersion}"})[
                : None if self.dispersion_formula else 0
            ],
            self.random,
            self.correlations,
        ]
        notes = [f"Note: {note}" for note in (*self.simplifications, *self.notes)]
        return heading, [table.dropna(axis=1, how="all") for table in tables if len(table)], notes


def rebuild(fit: Fit) -> Model:
    """The matrices that a fit was made from, which it does not keep."""
    fitted = fit._fitted
    return Model(
        fitted.rows, fitted.formula, family=fitted.family, reml=fit.reml, adjusted=bool(fitted.estimate.unadjusted)
    )
