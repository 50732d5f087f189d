"""Holm's correction, over each family of a study's analyses and for each kind of test."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from wordcost.models.inference.comparison import holm
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.fits import HolmFamily
from wordcost.results.record import Record, Tested

R = TypeVar("R", bound=Record)


def family_key(family: HolmFamily, corpus: str, analysis: str) -> str:
    """Analyses with the same key are corrected together."""
    return {"study": "", "corpus": corpus, "analysis": analysis}[family]


def corrected(analyses: Sequence[AnalysisRecord], family: HolmFamily) -> list[AnalysisRecord]:
    """The analyses with `p_holm` filled in."""
    families: dict[str, list[AnalysisRecord]] = {}
    for analysis in analyses:
        families.setdefault(family_key(family, analysis.corpus, analysis.id), []).append(analysis)
    by_id = {analysis.id: analysis for members in families.values() for analysis in _together(members)}
    return [by_id[analysis.id].changed(holm_family=family) for analysis in analyses]


def _together(analyses: list[AnalysisRecord]) -> Iterable[AnalysisRecord]:
    tests, rivals = _holm([one.tests for one in analyses]), _holm([one.rivals for one in analyses])
    terms = _holm([one.factorial.terms if one.factorial else [] for one in analyses])
    checks = {name: _holm([one.checks[name] for one in analyses]) for name in analyses[0].checks}
    for i, analysis in enumerate(analyses):
        p = {(test.model, test.against): test.p_holm for test in tests[i]}
        yield analysis.changed(
            tests=tests[i],
            rivals=rivals[i],
            factorial=analysis.factorial and analysis.factorial.changed(terms=terms[i]),
            checks={name: rows[i] for name, rows in checks.items()},
            comparison=[row.changed(p_holm=p.get((row.name, str(row.against)))) for row in analysis.comparison],
        )


def _holm(groups: Sequence[Sequence[R]]) -> list[list[R]]:
    kinds: dict[str, list[float]] = {}
    for row in [row for rows in groups for row in rows]:
        if isinstance(row, Tested) and row.p_value is not None:
            kinds.setdefault(row.kind_of_test, []).append(row.p_value)
    values = {kind: iter(holm(own).tolist()) for kind, own in kinds.items()}

    def with_p(row: R) -> R:
        if isinstance(row, Tested) and row.p_value is not None:
            return row.changed(p_holm=next(values[row.kind_of_test]))
        return row

    return [list(map(with_p, rows)) for rows in groups]
