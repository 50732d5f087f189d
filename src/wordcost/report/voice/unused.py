"""Noticing a label that names nothing, as a misspelt one does."""

from collections.abc import Iterable, Iterator, Mapping

from wordcost.core.errors import suggest, warn
from wordcost.report.voice import defaults
from wordcost.report.voice.labels import lone_regions
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.study import StudyRecord


def warn_of_unused_labels(results: StudyRecord) -> None:
    """Otherwise the report would keep its default without a word."""
    names = set(_names(results)) if results.labels else set()
    for name in [name for name in results.labels if name not in names]:
        hint = suggest(name, sorted(names))
        warn(
            f"Nothing in this study is called {name!r}, so its label is not used. {hint if hint.endswith('?') else ''}"
        )


def _names(results: StudyRecord) -> Iterator[str]:
    yield from (*defaults.COLUMNS, *lone_regions(results).values())
    for corpus in results.corpora:
        yield from (corpus.name, *corpus.languages, *corpus.regions, *(column.name for column in corpus.columns))
    for design in results.designs:
        yield from (design.region_set, *design.regions, *(row.condition for row in design.conditions))
    for curve in results.robustness:
        yield from (
            *curve.exclusions,
            *(name for row in curve.specifications for name in (row.measure, row.region_set)),
        )
    for row in (row for synthesis in results.syntheses for row in synthesis.rows):
        yield from (name for one in row.moderators for name in (one.moderator, *(level.value for level in one.levels)))
    for analysis in results.analyses:
        yield from (analysis.measure, analysis.region_set)
        for fit in analysis.models:
            yield from (fit.name, *fit.specification.variables, *(row.group for row in fit.random))
        for factor, level in _levels(analysis):
            yield from (factor, level, f"{factor}.{level}")


def _levels(analysis: AnalysisRecord) -> Iterator[tuple[str, str]]:
    factors: list[Mapping[str, Iterable[str]]] = [
        analysis.codings,
        analysis.factorial.factors if analysis.factorial else {},
    ]
    for own in [*factors, *(row.sides for row in analysis.differences)]:
        yield from ((factor, level) for factor, levels in own.items() for level in levels)
    for point in (point for effect in analysis.term_effects for point in effect.points):
        yield from ((factor, level) for factor, level in point.at.items() if isinstance(level, str))
    yield from (("", level) for row in analysis.ledger_by_condition for level in row.condition.split(", "))
    for row in (row for fit in analysis.models for row in fit.fixed if row.source):
        yield row.source or "", row.term.removeprefix(row.source or "")
