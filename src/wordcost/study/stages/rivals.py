"""The paired tests of models that are not nested."""

from wordcost.results.fits import Rival
from wordcost.study.stages.fitted import FittedAnalysis


def compare_rivals(fitted: FittedAnalysis) -> list[Rival]:
    return []
