"""Profile-likelihood intervals."""

from typing import ClassVar, Literal

from wordcost.models.inference.profile import profile
from wordcost.report.checks.profile import ProfileRow, ProfileSection
from wordcost.study.checks.check import Check
from wordcost.study.stages.fitted import FittedAnalysis


class Profile(Check):
    """For the model with the lowest AIC."""

    section: ClassVar = ProfileSection()
    intervals: Literal["wald", "profile"] = "wald"

    def is_wanted(self) -> bool:
        return self.intervals == "profile"

    def run(self, analysis: FittedAnalysis, n_tests: int) -> list[ProfileRow]:
        model = analysis.chosen
        fit = analysis.tested[model]
        return self.remembered(ProfileRow, fit, model, lambda: ProfileRow.from_table(profile(fit), model=model))
