"""The part of the methods that describes a corpus and its predictors."""

from collections.abc import Iterator

from wordcost.catalogue.definitions import cited_as
from wordcost.core.columns import Variable
from wordcost.core.languages import language_of
from wordcost.models.formula.terms import parse_formula
from wordcost.report.style.prose import Sentence
from wordcost.report.style.wording import counted, listed
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.corpus import ColumnRecord, CorpusRecord, MethodRecord
from wordcost.results.curves import Curve
from wordcost.results.record import Settings

# A column's definition and a model's exact revision are given in their place.
_LEFT_OUT = ("description", "unit", "label", "revision", "separately")


def _settings(settings: Settings) -> str:
    return f", with {shown}" if (shown := _shown(settings)) else ""


def _shown(value: object) -> str:
    if isinstance(value, dict):
        given = {key: one for key, one in value.items() if one not in (None, [], {}, "") and key not in _LEFT_OUT}
        return ", ".join(
            f"{key} = ({_shown(one)})" if isinstance(one, dict) else f"{key} = {_shown(one)}"
            for key, one in given.items()
        )
    if isinstance(value, list):
        return listed(map(_shown, value))
    return str(value).lower() if isinstance(value, bool) else str(value).removesuffix(".0")


def describe_corpus(corpus: CorpusRecord) -> Iterator[Sentence]:
    """Its source and size, and how its measures and regions were made."""
    title, keys = cited_as(corpus.reader or "") or (f"the corpus “{corpus.name}”", ())
    source = f" ({corpus.citation.rstrip('.')})" if corpus.citation else ""
    yield Sentence(f"We analysed {title}{f', here called “{corpus.name}”' if keys else source}", *keys)
    languages = listed(language_of(code).name for code in corpus.languages)
    kind = "simulated participant" if corpus.simulated else "participant"
    readers = f"{counted(corpus.n_participants, kind)} and" if corpus.n_participants else f"means over {kind}s for"
    yield Sentence(
        f"It has {readers} {counted(corpus.n_texts, 'text')} in {languages}, "
        f"with {counted(corpus.n_words, 'word')} in all"
    )
    if corpus.fixations:
        yield Sentence(f"Reading measures were computed from the fixations{_settings(corpus.fixations)}")
    for name, regions in corpus.regions.items():
        yield Sentence(f"The regions “{name}” were of the kind {regions.kind}{_settings(regions.settings)}")


def describe_predictors(
    corpus: CorpusRecord, analyses: list[AnalysisRecord], curves: list[Curve]
) -> Iterator[Sentence]:
    """Those that a model used, or that stood in for one in a specification."""
    formulas = [parse_formula(fit.formula) for analysis in analyses for fit in analysis.models]
    variables = {Variable.named(name) for formula in formulas for name in formula.predictors}
    used = {column.name: column for column in corpus.columns if any(one.column == column.name for one in variables)}
    standing_in = {row.predictor for curve in curves for row in curve.specifications}
    declared = {name for predictor in corpus.predictors.values() for name in predictor.columns}
    if built_in := [column for name, column in used.items() if name not in declared]:
        yield Sentence("The predictors were defined as follows")
        yield from map(_definition, built_in)
    for name, predictor in corpus.predictors.items():
        own = [used[column] for column in predictor.columns if column in used]
        if predictor.method and (own or name in standing_in):
            yield _method(name, predictor.method)
            yield from map(_definition, own)
    if any(variable.lag for variable in variables):
        yield Sentence("A name that starts with prevK or nextK is the value K words earlier or later in the same text")


def _definition(column: ColumnRecord) -> Sentence:
    unit = f" (unit: {column.unit})" if column.unit else ""
    return Sentence(
        f"{column.name}{unit}{f': {column.description}' if column.description else ' was used'}", *column.citations
    )


def _method(name: str, method: MethodRecord) -> Sentence:
    revision = f", at revision {method.revision[:12]}" if method.revision else ""
    return Sentence(
        f"The values of “{name}” came from {method.source}{_settings(method.settings)}{revision}", *method.citations
    )
