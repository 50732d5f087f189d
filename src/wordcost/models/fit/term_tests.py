"""A test for each term (type III), from equally weighted cell means, so that the coding of factors does not matter."""

from itertools import product

import numpy as np
import pandas as pd

from wordcost.models.fit.grid import Grid
from wordcost.models.fit.wald_tests import f_test
from wordcost.models.formula.algebra import is_smooth, term_text
from wordcost.models.formula.contrasts import Factor
from wordcost.models.formula.design import EveryLevel, NodeValue
from wordcost.models.formula.smooths import Curves

_COLUMNS = ["term", "test", "statistic", "df", "df_denominator", "p_value"]


def term_tests(grid: Grid) -> pd.DataFrame:
    """F, or Wald's chi-square where there are no denominator degrees of freedom. As in lmerTest, numbers are at 0.

    A term that the data cannot tell from others, as when a cell is empty, has no test.
    """
    rows = []
    for index, term in enumerate(grid.fixed.terms):
        if is_smooth(term):
            continue
        hypothesis = grid.estimable(_hypothesis(grid, index))
        if np.isnan(hypothesis).any() or not np.isfinite(grid.estimate.covariance).all():
            rows.append((term_text(term), "none", np.nan, len(hypothesis), np.nan, np.nan))
            continue
        (statistic, denominator, p_value), df = f_test(grid.estimate, hypothesis), len(hypothesis)
        test = (
            ("F", statistic, df, denominator)
            if np.isfinite(denominator)
            else ("chi-square", statistic * df, df, np.nan)
        )
        rows.append((term_text(term), *test, p_value))
    return pd.DataFrame(rows, columns=_COLUMNS)


def held_at_zero(grid: Grid) -> list[str]:
    """A note for each number that some term is tested at 0 of, where 0 is far from its mean."""
    notes, terms = [], grid.fixed.terms
    for node in grid.nodes:
        lower = [t for t in terms if node not in t and any(set(whole) >= {*t, node} for whole in terms)]
        values = grid.coder.value(node, grid.rows) if lower else None
        if isinstance(values, np.ndarray) and values.ndim == 1 and abs(values.mean()) > 0.5 * values.std():
            notes.append(
                f"{', '.join(map(term_text, lower))} {'is' if len(lower) == 1 else 'are'} tested where {node} "
                "is 0, and "
                f"its mean is {values.mean():.3g}. For a test at the mean, write center({node})."
            )
    return notes


def _hypothesis(grid: Grid, index: int) -> np.ndarray:
    """Every combination of a difference between two levels of each factor, and a unit of each number, in the term."""
    coder, terms, term = grid.coder, grid.fixed.terms, grid.fixed.terms[index]
    examples = {node: coder.value(node, grid.rows.iloc[:1]) for node in grid.nodes}
    steps, differenced = {}, set(term)
    for node in term:
        example = examples[node]
        assert not isinstance(example, Curves)
        steps[node] = np.eye(len(coder.levels[node]) if isinstance(example, Factor) else example.size)
        if isinstance(example, Factor) and coder.has_contrasts(grid.fixed, index, node, coder.levels):
            steps[node] = steps[node][1:] - steps[node][0]
        elif isinstance(example, Factor):
            differenced.remove(node)
    choices = dict(zip(term, np.array(list(product(*(range(len(steps[node])) for node in term)))).T, strict=True))
    n = len(choices[term[0]])
    values: dict[object, NodeValue] = {}
    for node, example in examples.items():
        own = steps[node][choices[node]] if node in term else None
        if isinstance(example, Factor):
            values[node] = EveryLevel(example.coding, own)
        elif isinstance(example, Curves):
            values[node] = Curves(
                example.basis, np.zeros((n, example.columns.shape[1])), example.levels, example.shares[[0] * n]
            )
        else:
            values[node] = np.zeros((n, example.size)) if own is None else own
    X, _, owners = coder.matrix(grid.fixed, {node: values[node] for node in grid.nodes}, n)
    return X * [differenced <= set(terms[owner] if owner >= 0 else ()) for owner in owners]
