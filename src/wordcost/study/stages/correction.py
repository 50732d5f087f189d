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
    checks = {name: _holm([one.checks[name] for one in analyses]) for name in analyses[0].checks}
    for i, analysis in enumerate(analyses):
        p = {(test.model, test.against): test.p_holm for test in tests[i]}
        yield analysis.changed(
            tests=tests[i],
            rivals=rivals[i],
            checks={name: rows[i] for name, rows in checks.items()},
            comparison=[row.changed(p_holm=p.get((row.name, str(row.against)))) for row in analysis.comparison],
        )


def _holm(groups: Sequence[Sequence[R]]) -> list[list[R]]:
    def p_value(row: Record) -> float | None:
        return row.p_value if isinstance(row, Tested) else None

    values = iter(holm([p for rows in groups for p in map(p_value, rows) if p is not None]).tolist())
    return [[row if p_value(row) is None else row.changed(p_holm=next(values)) for row in rows] for rows in groups]
