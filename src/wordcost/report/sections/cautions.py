"""What a reader must know before relying on an analysis."""

from collections.abc import Callable, Iterator

from wordcost.report.checks.section import sections_of
from wordcost.report.style.wording import counted, decimals, listed, named
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.corpus import CorpusRecord
from wordcost.results.design import Design
from wordcost.results.fits import FitRecord
from wordcost.results.ledger import absence

_CORRELATED = 0.8
_FEW_PARTICIPANTS = 12


def cautions(analysis: AnalysisRecord) -> list[str]:
    """The warnings of its run, and whatever in its numbers speaks against its verdict."""
    checks = [caution for section, rows in sections_of(analysis) for caution in section.cautions(rows, analysis)]
    return [*_fits(analysis), *checks, *_data(analysis), *analysis.notes]


def which_fits(analysis: AnalysisRecord, is_amiss: Callable[[FitRecord], bool]) -> str:
    """A phrase for those fits, or nothing. A refit goes by its test, and casts no doubt on the model's other tests."""
    if analysis.factorial and not analysis.tests:
        return "The model" if is_amiss(analysis.fit_of(analysis.chosen)) else ""
    models = [named(fit.name) for fit in analysis.models if is_amiss(fit)]
    refits = [named(fit.test) for fit in (*analysis.paired_models, *analysis.reml_models) if is_amiss(fit)]
    tests = [name for name in dict.fromkeys(refits) if name not in models]
    places = [f"{where} {listed(names)}" for where, names in (("of", models), ("in a test of", tests)) if names]
    return f"A fit {', or '.join(places)}{',' * (len(places) > 1)}" if places else ""


def _fits(analysis: AnalysisRecord) -> Iterator[str]:
    fits = [fit for _, fit in analysis.every_fit()]
    if failed := which_fits(analysis, lambda fit: not fit.converged):
        yield f"{failed} did not converge, so its numbers may be wrong."
    if singular := which_fits(analysis, lambda fit: fit.singular):
        yield f"{singular} is singular: the data do not support all of its random effects."
    if any(fit.simplifications for fit in fits):
        tests = listed(dict.fromkeys(named(fit.test) for fit in analysis.paired_models if fit.simplifications))
        which = "" if fits[0].simplifications else f" in the test of {tests}"
        yield f"Random effects that the data did not support were removed{which}. The methods list each step."


def _data(analysis: AnalysisRecord) -> Iterator[str]:
    tested = {effect.predictor for effect in analysis.effects}
    close = [
        f"{row.other} and {row.one} (r = {decimals(row.r, 2)})"
        for row in analysis.correlations
        if abs(row.r) > _CORRELATED and tested & {row.one, row.other}
    ]
    if close:
        yield f"Some predictors are hard to tell apart: {'; '.join(close)}."
    # Fillers are no loss to a design.
    of_design = analysis.ledger_by_condition if analysis.factorial else []
    measured = sum(one.n_rows_read - one.n_lost_to(absence(analysis.measure)) for one in of_design)
    if of_design and analysis.n_rows < measured / 2:
        yield f"Only {analysis.n_rows / measured:.1%} of the design's rows with a value were used."
    elif not of_design and analysis.n_rows < analysis.n_rows_read / 2:
        largest = max(analysis.ledger, key=lambda line: line.rows)
        yield (
            f"Only {analysis.n_rows / analysis.n_rows_read:.1%} of the rows were used. "
            f"The largest exclusion is “{largest.reason}”, with {counted(largest.rows, 'row')}."
        )
    if analysis.word_means:
        yield "The rows are word means, so the tests speak of other words, and not of other readers."
    elif analysis.n_participants < _FEW_PARTICIPANTS:
        risk = "the tests have little power" if analysis.reml_models else "p-values may be too small"
        yield f"With only {counted(analysis.n_participants, 'participant')}, {risk}."


def design_cautions(design: Design, analyses: list[AnalysisRecord]) -> list[str]:
    """Each caution once, with the regions that it holds for. An analysis that compares models gives its own."""
    by_id, places = {one.id: one for one in analyses if not one.tests}, dict[str, list[str]]()
    for region, name in design.analyses.items():
        for caution in cautions(by_id[name]) if name in by_id else ():
            places.setdefault(caution, []).append(region)
    return [
        caution if len(own) == len(design.analyses) else f"At {listed(own)}: {caution}"
        for caution, own in places.items()
    ]


def corpus_cautions(corpus: CorpusRecord, analyses: list[AnalysisRecord]) -> list[str]:
    """The warnings given while a corpus was read, scored and planned, and the tested columns that may look ahead."""
    tested = {effect.predictor for one in analyses if one.corpus == corpus.name for effect in one.effects}
    ahead = [column.name for column in corpus.columns if column.name in tested and not column.incremental]
    return [*corpus.notes, *([f"Not declared to use only text already read: {listed(ahead)}."] if ahead else [])]
