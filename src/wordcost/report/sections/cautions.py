"""What a reader must know before relying on an analysis."""

import re
from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import NamedTuple

from wordcost.report.checks.section import sections_of
from wordcost.report.style.notes import note_in_words, reason_in_words
from wordcost.report.style.wording import clauses, fraction, listed, named, percent, whole
from wordcost.report.voice.labels import OfCorpus, label_of
from wordcost.report.voice.messages import say, say_n
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.corpus import CorpusRecord
from wordcost.results.fits import FitRecord
from wordcost.results.ledger import absence

_CORRELATED, _MOST_PAIRS = 0.8, 2
_FEW_PARTICIPANTS = 12
# The warnings that only say what was done. Any other may bear on the answer, unless it is about a small share.
_ROUTINE = re.compile(r"A participant's accuracy is|Rows left out on reading|Left out as the|The times were ")
_DOUBT = re.compile(r"overstates? the evidence|not converge|does not agree")
_SHARE, _SMALL = re.compile(r"([0-9,]+) of ([0-9,]+) "), 0.1


class Gravity(IntEnum):
    """The gravest come first: what puts a test in doubt, then what limits its meaning, then what is only noted."""

    DOUBT, LIMIT, ROUTINE = range(3)


class Caution(NamedTuple):
    """What is amiss, any more that there is to say of it, and how much it matters."""

    statement: str
    more: str = ""
    gravity: Gravity = Gravity.LIMIT

    @property
    def serious(self) -> bool:
        """Whether it could change the answer."""
        return self.gravity < Gravity.ROUTINE

    def __str__(self) -> str:
        return f"{self.statement} {self.more}".strip()


def cautions(analysis: AnalysisRecord) -> list[Caution]:
    """The warnings of its run, and whatever in its numbers speaks against its verdict."""
    checks = [caution for section, rows in sections_of(analysis) for caution in section.cautions(rows, analysis)]
    doubts = [Caution(text, gravity=Gravity.DOUBT) for text in checks]
    limits = [*_correlated(analysis), *map(Caution, _data(analysis))]
    return [*_fits(analysis), *doubts, *limits, *from_notes(analysis.notes, analysis)]


def from_notes(notes: list[str], part: OfCorpus | None) -> Iterator[Caution]:
    """The warnings that a run stored."""
    for note in notes:
        some, of = (int(n.replace(",", "")) for n in share.groups()) if (share := _SHARE.match(note)) else (1, 1)
        gravity = Gravity.ROUTINE if _ROUTINE.match(note) or some < _SMALL * of else Gravity.LIMIT
        yield Caution(*note_in_words(note, part), Gravity.DOUBT if _DOUBT.search(note) else gravity)


def which_fits(analysis: AnalysisRecord, is_amiss: Callable[[FitRecord], bool]) -> str:
    """A phrase for those fits, or nothing. A refit goes by its test, and casts no doubt on the model's other tests."""
    if analysis.factorial and not analysis.tests:
        return say("The model") if is_amiss(analysis.fit_of(analysis.chosen)) else ""
    models = [named(fit.name) for fit in analysis.models if is_amiss(fit)]
    refits = [named(fit.test) for fit in (*analysis.paired_models, *analysis.reml_models) if is_amiss(fit)]
    fields = {"models": listed(models), "tests": listed(name for name in dict.fromkeys(refits) if name not in models)}
    if len(models) == len(analysis.models) > 2:
        fields["models"] = say("every model")
    if not fields["tests"]:
        return say("A fit of {models}", **fields) if models else ""
    return (
        say("A fit of {models}, or in a test of {tests},", **fields)
        if models
        else say("A fit in a test of {tests}", **fields)
    )


def _fits(analysis: AnalysisRecord) -> Iterator[Caution]:
    fits = [*analysis.models, *analysis.paired_models, *analysis.reml_models]
    if failed := which_fits(analysis, lambda fit: not fit.converged):
        yield Caution(say("{fit} did not converge, so its numbers may be wrong.", fit=failed), gravity=Gravity.DOUBT)
    if singular := which_fits(analysis, lambda fit: fit.singular):
        yield Caution(
            say("{fit} is singular: the data do not support all of its random effects.", fit=singular),
            gravity=Gravity.ROUTINE,
        )
    if any(fit.simplifications for fit in fits):
        tests = listed(dict.fromkeys(named(fit.test) for fit in analysis.paired_models if fit.simplifications))
        which = "" if fits[0].simplifications else " " + say("in the test of {tests}", tests=tests)
        removed = say("Random effects that the data did not support were removed{which}.", which=which)
        yield Caution(removed, say("The methods list each step."), gravity=Gravity.ROUTINE)


def _correlated(analysis: AnalysisRecord) -> Iterator[Caution]:
    tested = {effect.predictor for effect in analysis.effects}
    close = [
        f"{listed([label_of(row.other, analysis), label_of(row.one, analysis)])} (r = {fraction(row.r)})"
        for row in sorted(analysis.correlations, key=lambda row: -abs(row.r))
        if abs(row.r) > _CORRELATED and tested & {row.one, row.other}
    ]
    if close:
        first, rest = close[:_MOST_PAIRS], clauses(close[_MOST_PAIRS:])
        first += [say_n("and {n} more pair", "and {n} more pairs", len(close) - _MOST_PAIRS)] if rest else []
        statement = say("Some predictors are hard to tell apart: {pairs}.", pairs=clauses(first))
        yield Caution(statement, say("The list goes on: {pairs}.", pairs=rest) if rest else "")


def _data(analysis: AnalysisRecord) -> Iterator[str]:
    # Fillers are no loss to a design.
    of_design = analysis.ledger_by_condition if analysis.factorial else []
    measured = sum(one.n_rows_read - one.n_lost_to(absence(analysis.measure)) for one in of_design)
    if of_design and analysis.n_rows < measured / 2:
        yield say(
            "Only {share} of the design's rows with a value were used.", share=percent(analysis.n_rows / measured)
        )
    elif not of_design and analysis.n_rows < analysis.n_rows_read / 2:
        largest = max(analysis.ledger, key=lambda line: line.rows)
        yield say(
            "Only {share} of the rows were used. The largest exclusion is “{reason}”, with {n} rows.",
            share=percent(analysis.n_rows / analysis.n_rows_read),
            reason=reason_in_words(largest.reason, analysis),
            n=whole(largest.rows),
        )
    if analysis.word_means:
        yield say("The rows are word means, so the tests speak of other words, and not of other readers.")
    elif analysis.n_participants < _FEW_PARTICIPANTS:
        risk = say("the tests have little power") if analysis.reml_models else say("p-values may be too small")
        yield say_n(
            "With only {n} participant, {risk}.",
            "With only {n} participants, {risk}.",
            analysis.n_participants,
            risk=risk,
        )


def corpus_cautions(corpus: CorpusRecord, analysis: AnalysisRecord) -> list[Caution]:
    """The warnings given while its corpus was read, scored and planned, and the tested columns that may look ahead."""
    tested = {effect.predictor for effect in analysis.effects}
    ahead = listed(label_of(one.name, analysis) for one in corpus.columns if one.name in tested and not one.incremental)
    looking = Caution(say("These predictors may depend on words not yet read: {labels}.", labels=ahead))
    return [*from_notes(corpus.notes, analysis), *([looking] if ahead else [])]
