"""Pooling a table of estimates and standard errors."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from wordcost.core.errors import InputError, ModelError, warn
from wordcost.core.keys import row_error
from wordcost.core.options import as_list
from wordcost.files.source import Source, read_source
from wordcost.models.fit.result import records
from wordcost.models.fit.rows import Table, require_columns
from wordcost.models.formula.algebra import Terms
from wordcost.models.formula.design import Coder
from wordcost.models.formula.expression import Node
from wordcost.models.formula.terms import Formula
from wordcost.models.pooling.regression import Regression

MAX_ESTIMATES = 100_000
_VALUES = ["estimate", "std_error"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Pooled:
    """The mean effect over the corpora or studies that these are a sample of, from `pool`.

    Attributes:
        estimate: The mean effect, with its `std_error`, `df`, `p_value` and 95% interval from `lower` to `upper`.
        tau2: The variance of the true effects, between `tau2_lower` and `tau2_upper`.
        i2: The per cent of the estimates' variance that is not sampling error.
        q: Cochran's test of heterogeneity, with `q_df` and `q_p_value`.
        prediction_lower: With `prediction_upper`, the 95% interval for the true effect in a new corpus.
        n_independent: How many estimates are left of `n_estimates`, once those that share data count as one.
        weights: Each row's share of the estimate, in per cent.
        coefficients: With moderators, their regression, in which `moderators` has the F test and what spread is left.

    >>> import pandas as pd, wordcost
    >>> round(wordcost.pool(pd.DataFrame({"estimate": [2, 3, 7], "std_error": [1, 1, 1]})).tau2, 1)
    6.0
    """

    estimate: float
    std_error: float
    df: float
    p_value: float
    lower: float
    upper: float
    tau2: float
    tau2_lower: float
    tau2_upper: float
    i2: float
    q: float
    q_df: int
    q_p_value: float
    prediction_lower: float
    prediction_upper: float
    log_likelihood: float
    n_estimates: int
    n_independent: int
    weights: list[float]
    coefficients: pd.DataFrame | None = None
    moderators: dict[str, float] | None = None

    def to_dict(self) -> dict[str, Any]:
        """What `wordcost pool --json` prints."""
        found = {field.name: getattr(self, field.name) for field in fields(self)}
        found["coefficients"] = None if self.coefficients is None else records(self.coefficients)
        return found | {"df": self.df if np.isfinite(self.df) else None}

    def __repr__(self) -> str:
        counted = "" if self.n_independent == self.n_estimates else f", of which {self.n_independent} are independent"
        lines = [
            f"Pooled over {self.n_estimates} estimates{counted}: {self.estimate:.4g} (SE {self.std_error:.4g}), "
            f"95% interval {self.lower:.4g} to {self.upper:.4g}, p = {self.p_value:.2g}",
            f"Heterogeneity: tau² = {self.tau2:.4g} ({self.tau2_lower:.4g} to {self.tau2_upper:.4g}), "
            f"I² = {self.i2:.1f}%, Q({self.q_df}) = {self.q:.2f}, p = {self.q_p_value:.2g}",
            f"In a new corpus: {self.prediction_lower:.4g} to {self.prediction_upper:.4g} (95% prediction interval)",
        ]
        if self.coefficients is not None and (test := self.moderators):
            lines += [
                f"\nModerators: F = {test['statistic']:.3g} on {test['df']} and {test['q_df']} df, "
                f"p = {test['p_value']:.2g}; they leave tau² = {test['tau2']:.4g}",
                self.coefficients.to_string(index=False, float_format="{:.4g}".format),
            ]
        return "\n".join(lines)


def inferred(estimate: Any, error: Any, df: float) -> dict[str, Any]:
    """Estimates with their two-sided p and 95% interval."""
    with np.errstate(divide="ignore", invalid="ignore"):
        p_value = 2 * special.stdtr(df, -np.nan_to_num(np.abs(estimate) / error))
    margin = special.stdtrit(df, 0.975) * error
    about = {"estimate": estimate, "std_error": error, "df": df, "p_value": p_value}
    return about | {"lower": estimate - margin, "upper": estimate + margin}


def merged(rows: pd.DataFrame, groups: np.ndarray, correlation: float = 1.0) -> tuple[pd.DataFrame, np.ndarray]:
    """One row for each group, numbered from 0, and each row's share of it (Borenstein et al. 2009, chapter 24).

    A group's estimates are averaged by precision, with errors that have this correlation.
    """
    errors = rows["std_error"].to_numpy()
    shares = errors**-2 / np.bincount(groups, errors**-2)[groups]
    together, apart = np.bincount(groups, shares * errors) ** 2, np.bincount(groups, (shares * errors) ** 2)
    return rows.iloc[np.unique(groups, return_index=True)[1]].assign(
        estimate=np.bincount(groups, shares * rows["estimate"]),
        std_error=np.sqrt(correlation * together + (1 - correlation) * apart),
    ), shares


@dataclass(frozen=True)
class Pooling:
    """How to pool rows of `estimate` and `std_error`. Rows of one group share data."""

    correlation: float = 1.0
    knapp_hartung: bool = True
    floor: bool = False

    def pool(self, rows: pd.DataFrame, groups: np.ndarray, moderators: Sequence[str] = ()) -> Pooled:
        """The mean effect, and the regression on any moderators."""
        groups = pd.factorize(groups)[0]
        independent, shares = merged(rows, groups, self.correlation)
        model = self._regression(independent, np.ones((len(independent), 1)))
        estimate, error = float(model.beta[0]), float(np.sqrt(model.covariance[0, 0]))
        new = inferred(estimate, np.sqrt(error**2 + model.tau2), model.df)
        return Pooled(
            **{name: float(value) for name, value in inferred(estimate, error, model.df).items()},  # type: ignore[arg-type]
            **_spread(model),  # type: ignore[arg-type]
            **(self._moderated(rows, groups, moderators) if moderators else {}),
            prediction_lower=float(new["lower"]),
            prediction_upper=float(new["upper"]),
            n_estimates=len(rows),
            n_independent=len(independent),
            weights=(100 * shares * model.weights[groups]).tolist(),
        )

    def _regression(self, rows: pd.DataFrame, X: np.ndarray) -> Regression:
        y, errors = (rows[name].to_numpy() for name in _VALUES)
        return Regression(y, errors**2, X, self.knapp_hartung, self.floor)

    def _moderated(self, rows: pd.DataFrame, groups: np.ndarray, moderators: Sequence[str]) -> dict[str, Any]:
        """Rows that share data stay apart where a moderator differs. That makes the test of it cautious."""
        for name in moderators:
            if rows[name].nunique() < 2:
                raise ModelError(f"The moderator {name!r} has one value.", remedy="Leave it out.")
        cells = rows.groupby([groups, *moderators], sort=False, observed=True).ngroup().to_numpy()
        rows, nodes = merged(rows, cells, self.correlation)[0], [Node("name", name) for name in moderators]
        coder = Coder(Formula.of(Node("name", "estimate"), [("+", node) for node in nodes]))
        values = {node: coder.value(node, rows) for node in nodes}
        X, names, _ = coder.matrix(Terms(True, tuple((node,) for node in nodes)), values, len(rows))
        model = self._regression(rows, X)
        statistic, p_value = model.moderators_test()
        return {
            "coefficients": pd.DataFrame(
                {"term": names} | inferred(model.beta, np.sqrt(np.diag(model.covariance)), model.df)
            ),
            "moderators": {"statistic": statistic, "df": len(names) - 1, "p_value": p_value} | _spread(model),
        }


def _spread(model: Regression) -> dict[str, float]:
    lower, upper = model.tau2_limits()
    return {
        "tau2": model.tau2,
        "tau2_lower": lower,
        "tau2_upper": upper,
        "i2": model.i2,
        "q": model.q(),
        "q_df": model.n_free,
        "q_p_value": float(special.chdtrc(model.n_free, model.q())),
        "log_likelihood": model.log_likelihood(model.tau2),
    }


def pool(
    table: Table,
    *,
    moderators: str | Sequence[str] = (),
    shared: str | None = None,
    correlation: float = 1.0,
    knapp_hartung: bool = True,
    floor: bool = False,
) -> Pooled:
    """Pool the columns `estimate` and `std_error` in a random-effects model, by REML. All must be in one unit.

    Args:
        table: A data frame, or the path of a table, with a row for each corpus or study.
        moderators: Columns, such as `language`, that may explain why the estimates differ.
        shared: A column whose rows with the same value share texts or readers. They are first averaged into one.
        correlation: That of such rows' errors. With 1, the most cautious, they are worth no more than one row.
        knapp_hartung: Whether intervals use t and the spread that was seen. Otherwise they use z.
        floor: Whether to keep Knapp and Hartung's standard error from falling below the plain one.

    >>> import pandas as pd
    >>> slopes = pd.DataFrame({"estimate": [2.1, 3.4, 2.9, 4.2], "std_error": [0.3, 0.4, 0.3, 0.5]})
    >>> round(pool(slopes).estimate, 2)
    3.09
    """
    if not 0 <= correlation <= 1:
        raise ModelError(f"A correlation of {correlation} is not allowed.", remedy="Give one from 0 to 1.")
    moderators = list(dict.fromkeys(as_list(moderators)))
    if set(_VALUES) & {*moderators, shared}:
        raise ModelError("estimate and std_error are what is pooled.", remedy="Name other columns.")
    rows = _checked_rows(table, moderators, shared)
    own = np.arange(len(rows))
    groups = pd.factorize(rows[shared])[0] if shared else own
    groups = np.where(groups < 0, len(rows) + own, groups)
    if len(set(groups)) < 2:
        raise ModelError("There is only one independent estimate.", remedy="Give at least two.")
    pooled = Pooling(correlation, knapp_hartung, floor).pool(rows, groups, moderators)
    plain = Pooling(correlation, knapp_hartung=False).pool(rows, groups)
    if pooled.upper - pooled.lower < plain.upper - plain.lower and knapp_hartung:
        warn(
            "These estimates agree more than their errors would allow, which makes Knapp and Hartung's interval "
            "too narrow. Ask for floor; and if some rows share texts or readers, name a column for that with shared."
        )
    return pooled


def _checked_rows(table: Table, moderators: list[str], shared: str | None) -> pd.DataFrame:
    names, where = list(dict.fromkeys([*_VALUES, *moderators, *filter(None, [shared])])), "the table"
    if isinstance(table, pd.DataFrame):
        require_columns(table, names)
        rows = table[names].assign(**{name: pd.to_numeric(table[name], errors="coerce") for name in _VALUES})
        units = table.get("unit", [])
    else:
        source = table if isinstance(table, Source) else read_source(Path(table), names)
        readers = dict.fromkeys(moderators, source.typed) | dict.fromkeys(_VALUES, source.numbers)
        rows = pd.DataFrame({name: readers.get(name, source.identifiers)(name) for name in names})
        where = source.path  # type: ignore[assignment]
        units = source.text("unit") if source.find("unit") else []
    if "unit" not in names and len(kinds := pd.Series(units).dropna().unique()) > 1:
        cause = f"The column unit holds {kinds[0]!r} and {kinds[1]!r}, and only estimates in one unit can be pooled."
        raise InputError(cause, remedy="Keep the rows of one estimate, or rename that column.", path=where)
    if not 2 <= len(rows) <= MAX_ESTIMATES:
        raise InputError(f"There are {len(rows):,} rows.", remedy=f"Give from 2 to {MAX_ESTIMATES:,}.", path=where)
    rows = rows.astype(dict.fromkeys(_VALUES, float))
    problems = {f"This row has no {name}.": rows[name].isna() for name in (*_VALUES, *moderators)}
    problems["A standard error must be above 0."] = rows["std_error"] < 1e-30
    problems["This number is too large."] = (rows[_VALUES].abs() > 1e30).any(axis=1)
    for cause, bad in problems.items():
        if bad.any():
            raise row_error(rows, int(np.argmax(bad)), where, cause, "Correct it, or remove the row.")
    return rows
