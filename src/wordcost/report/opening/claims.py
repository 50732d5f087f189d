"""What each test of nested models is a test of."""

from collections.abc import Sequence
from dataclasses import dataclass

from wordcost.core.columns import Variable
from wordcost.models.formula.algebra import variables_of
from wordcost.report.style.wording import listed, named, winner
from wordcost.report.voice.labels import label_of
from wordcost.report.voice.messages import say
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.effects import Slope
from wordcost.results.fits import BASELINE, Test


@dataclass(frozen=True)
class Claim:
    """That `subject` helps to predict the measure of an `analysis`, `beyond` what a smaller model has.

    `predictors` are the columns that are tested, if the two models differ in nothing but those.
    """

    analysis: AnalysisRecord
    test: Test
    subject: str
    beyond: str
    predictors: tuple[str, ...]

    @property
    def is_reliable(self) -> bool:
        """Whether the corrected test supports it."""
        return bool(winner(self.test))

    @property
    def slopes(self) -> list[Slope]:
        """The effects that it adds, where they have an interval."""
        own = [row for row in self.analysis.effects if row.model == self.test.larger and row.lower is not None]
        return [row for row in own if row.predictor in self.predictors]


def claims(analysis: AnalysisRecord) -> list[Claim]:
    """Those of each model's first test.

    A test of several predictors together is left out if each has its own, unless it shows what none of those does.
    """
    tests = [test for test in analysis.tests if test.against == analysis.reference_of(test.model)]
    every = [_claim(analysis, test, test.larger) for test in tests if test.larger and test.p_holm is not None]

    def is_redundant(claim: Claim) -> bool:
        parts = [one for one in every if one.beyond == claim.beyond and len(one.predictors) == 1]
        parts = [one for one in parts if one.predictors[0] in claim.predictors]
        is_covered = len(claim.predictors) > 1 and {one.predictors[0] for one in parts} == set(claim.predictors)
        return is_covered and (not claim.is_reliable or any(one.is_reliable for one in parts))

    return [claim for claim in every if not is_redundant(claim)]


def _claim(analysis: AnalysisRecord, test: Test, larger: str) -> Claim:
    smaller = test.other_than(larger)
    predictors, had = _added(analysis, larger, smaller), _added(analysis, smaller, BASELINE)
    labels = listed(_mentioned(name, analysis) for name in predictors)
    subject = say("the combination of {labels}", labels=labels) if len(predictors) > 1 else labels
    beyond = listed(_mentioned(name, analysis) for name in had) or whole_model(smaller)
    return Claim(analysis, test, subject or whole_model(larger), "" if smaller == BASELINE else beyond, predictors)


def _mentioned(name: str, analysis: AnalysisRecord) -> str:
    """A label has no article, so French puts it in quotation marks."""
    return say("{label}", label=label_of(name, analysis))


def whole_model(name: str) -> str:
    """A model where it could be taken for a predictor."""
    return named(name) if name == BASELINE else say("the model {model}", model=named(name))


def _added(analysis: AnalysisRecord, model: str, reference: str) -> tuple[str, ...]:
    """The columns that are new in a model, if it differs only by their main effects and their lags."""
    large, small = (
        next(fit for fit in analysis.models if fit.name == name).specification for name in (model, reference)
    )
    new = [term for term in large.fixed.terms if term not in small.fixed]
    is_plain = all(len(term) == 1 and term[0].variable for term in new) and set(large.random) == set(small.random)
    columns = tuple(dict.fromkeys(variable.column for variable in variables_of(new)))
    is_new = not set(columns) & {variable.column for variable in small.fixed.variables}
    has_own_word = all(Variable(name) in large.fixed.variables for name in columns)
    is_superset = all(term in large.fixed for term in small.fixed.terms)
    return columns if is_plain and is_new and has_own_word and is_superset else ()


def controls(analyses: Sequence[AnalysisRecord]) -> str:
    """What all their baselines allow for, in a few words."""
    each = [[one.name for one in analysis.models[0].specification.fixed.variables] for analysis in analyses]
    shared = [name for name in each[0] if all(name in own for own in each) and not Variable.named(name).lag][:2]
    labels = [_mentioned(name, analyses[0]) for name in shared]
    has_more = any(len(own) > len(shared) for own in each)
    return listed([*labels, say("the other controls")] if has_more else labels) if labels else say("the baseline")
