"""The numbers that an archive must give again."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from wordcost.core.errors import StudyError, warn
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.study import StudyRecord

_KEY = ["analysis", "model", "term", "quantity"]
_RELATIVE, _ABSOLUTE = 1e-3, 1e-6
_SAME_LIKELIHOOD = 0.01


def main_numbers(results: StudyRecord) -> pd.DataFrame:
    """Each analysis's number of rows, each model's log-likelihood and coefficients, and each test's p."""
    rows = [(analysis.id, *row, analysis.simulated) for analysis in results.analyses for row in _numbers(analysis)]
    return pd.DataFrame(rows, columns=[*_KEY, "value", "simulated"]).astype({"value": float})


def _numbers(analysis: AnalysisRecord) -> Iterator[tuple[str, str, str, float | None]]:
    yield "", "", "n_rows_read", analysis.n_rows_read
    yield "", "", "n_rows", analysis.n_rows
    for name, fit in analysis.every_fit():
        yield name, "", "log_likelihood", fit.log_likelihood
        for row in fit.fixed:
            yield name, row.term, "estimate", row.estimate
            yield name, row.term, "std_error", row.std_error
    for test in analysis.tests:
        yield test.model, f"against {test.against}", "p_holm", test.p_holm
    for term in analysis.factorial.terms if analysis.factorial else ():
        yield "", term.term, "p_holm", term.p_holm


def not_repeated(how: str) -> StudyError:
    """The error for a study that its archive would not repeat."""
    remedy = "Name participants only in [analysis.exclude], and not in a formula, a factor or a contrast."
    return StudyError(f"No archive was written, since on its anonymised rows the study {how}", remedy=remedy)


def check_same(original: StudyRecord, archived: StudyRecord) -> None:
    """Stop unless the archived study gave the original's main numbers, and warn if a further check's differ."""
    first, second = main_numbers(original), main_numbers(archived)
    if not first[_KEY].equals(second[_KEY]):
        raise not_repeated("has other models or terms.")
    is_close = np.isclose(first["value"], second["value"], _RELATIVE, _ABSOLUTE, equal_nan=True)
    is_total = first["quantity"].isin(["n_rows_read", "n_rows", "log_likelihood"])
    is_same = np.where(is_total, (first["value"] - second["value"]).abs() <= _SAME_LIKELIHOOD, is_close)
    if not is_same.all():
        row = int(np.argmin(is_same))
        what = ", ".join(filter(None, first.loc[row, _KEY]))
        raise not_repeated(f"gives {second['value'][row]:g}, and not {first['value'][row]:g}, for {what}.")
    one, other = _further_numbers(original), _further_numbers(archived)
    if len(one) != len(other) or not np.allclose(one, other, _RELATIVE, _ABSOLUTE):
        warn("The archive gives the same models and tests, but other numbers in a further check or a robustness curve.")


def _further_numbers(results: StudyRecord) -> list[float]:
    def floats(value: object) -> Iterator[float]:
        if isinstance(value, float):
            yield value
        elif isinstance(value, dict | list):
            for part in value.values() if isinstance(value, dict) else value:
                yield from floats(part)

    checks = [row for analysis in results.analyses for rows in analysis.checks.values() for row in rows]
    return list(floats([record.model_dump() for record in (*checks, *results.robustness)]))
