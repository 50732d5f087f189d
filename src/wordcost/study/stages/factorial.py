"""The tests of a factorial design in one region: each term, its differences, and the simple effects."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from wordcost.core.errors import warn
from wordcost.models.fit.effects import Effect
from wordcost.models.fit.grid import Grid
from wordcost.models.fit.result import Fit, records
from wordcost.models.fit.term_tests import held_at_zero, term_tests
from wordcost.models.formula.algebra import Term, term_text
from wordcost.results.design import CellDifference, Factorial, TermTest
from wordcost.study.plan.design import factors_of


class _Compared(NamedTuple):
    """What a `CellDifference` is about."""

    term: str
    sides: dict[str, list[str]]
    within: dict[str, str]


def term_name(factors: list[str]) -> str:
    """As a paper writes it."""
    return " × ".join(factors)


def design_tests(design: list[Term], fit: Fit) -> Factorial:
    """`design` are the terms of the whole design, of which a region that some conditions lack has only some."""
    fitted, grid = fit._fitted, _with_few_groups(fit)
    terms = {frozenset(term): term for term in design}
    present = [term for term in fitted.formula.fixed.terms if frozenset(term) in terms]
    names = {term_text(term): factors_of(terms[frozenset(term)]) for term in present}
    factors = {factors_of(term)[0]: list(fitted.grid.coder.levels[term[0]]) for term in present if len(term) == 1}
    tests = [
        TermTest.model_validate(row | {"term": term_name(names[row["term"]]), "factors": names[row["term"]]})
        for row in records(term_tests(grid))
        if row["term"] in names
    ]
    for note in held_at_zero(fitted.grid):
        warn(note)
    if untested := [test.term for test in tests if test.p_value is None]:
        warn(f"A cell of the design has no rows here, so there is no test of {', '.join(untested)}.")
    groups = dict.fromkeys(term.group[0] for term in fitted.formula.random if len(term.group) == 1)
    slopes = {group: set(map(frozenset, fitted.formula.slopes_by(group))) for group in groups}
    return Factorial(
        factors=factors,
        slopes={g: [term_name(factors_of(t)) for key, t in terms.items() if key in own] for g, own in slopes.items()},
        covariates=[term_text(term) for term in fitted.formula.fixed.terms if term not in present],
        terms=tests,
        differences=[row for own in names.values() for row in _differences(grid.means(own, proportional=False), own)],
        simple_effects=[
            row
            for name in factors
            if factors.keys() - {name}
            for row in _simple(grid.means(list(factors), proportional=False), name)
        ],
    )


def _with_few_groups(fit: Fit) -> Grid:
    """Outside linear models, Wald's tests take variances from a few participants or items as known.

    They then reject too often, so they become those of a mean over the smaller of the two samples: t in place of z, and
    the sample's size less its number of cells in place of its size.
    """
    fitted, estimate = fit._fitted, fit._fitted.estimate
    groups = {term.group[0] for term in fitted.formula.random if len(term.group) == 1} & {"participant", "item"}
    if estimate.jacobians or not groups:
        return fitted.grid
    factors = [name for node in fitted.coder.levels for name in node.columns()]
    sizes = []
    for group in groups:
        by_member = fitted.rows.groupby(group, observed=True)[factors]
        between = [name for name, most in by_member.nunique().max().items() if most == 1]
        n_cells = len(fitted.rows[between].drop_duplicates()) if between else 1
        sizes.append((max(by_member.ngroups - n_cells, 1), by_member.ngroups))
    df, n = min(sizes)
    covariance = estimate.covariance * n / df
    wider = replace(estimate, covariance=covariance, jacobians=[covariance * np.sqrt(2 / df)])
    return Grid(fitted.coder, fitted.rows, fitted.kept, fitted.aliases, wider, fitted.grid.scale)


def _differences(means: Effect, factors: list[str]) -> Iterator[CellDifference]:
    pairs = [combinations(means.at[name].unique(), 2) for name in factors]
    sides = [dict(zip(factors, map(list, own), strict=True)) for own in product(*pairs)]
    compare = means.pairs if len(factors) == 1 else means.interactions
    about = [_Compared(term_name(factors), own, {}) for own in sides]
    return _rows(about, compare(), compare(scale="response"))


def _simple(means: Effect, name: str) -> Iterator[CellDifference]:
    others = [other for other in means.at if other != name]
    model, pairs = means.pairs(by=others), list(combinations(means.at[name].unique(), 2))
    about = [
        _Compared(name, {name: list(pairs[i % len(pairs)])}, dict(zip(others, levels, strict=True)))
        for i, levels in enumerate(model.iloc[:, 1 : 1 + len(others)].to_numpy(dtype=object))
    ]
    return _rows(about, model, means.pairs(by=others, scale="response"))


def _rows(about: list[_Compared], model: pd.DataFrame, response: pd.DataFrame) -> Iterator[CellDifference]:
    """The labels come first in both tables, and a factor may have any name."""
    model, response = (table.loc[:, ~table.columns.duplicated(keep="last")] for table in (model, response))
    numbers = model[["estimate", "std_error", "df", "statistic", "lower", "upper"]]
    numbers = numbers.assign(p_value=model.get("p_adjusted", model["p_value"]))
    numbers = numbers.join(response[["estimate", "lower", "upper"]].add_prefix("response_"))
    for labels, row in zip(about, records(numbers), strict=True):
        if row["estimate"] is not None and np.isfinite(row["estimate"]):
            yield CellDifference.model_validate(labels._asdict() | row)
