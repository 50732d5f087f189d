"""The keys of a study file. docs/study.md describes each."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, field_validator, model_validator

from wordcost.core.options import Options, as_list, choose
from wordcost.models.engines import Engine
from wordcost.models.families import FamilyName
from wordcost.models.fit.fitting import DegreesOfFreedom
from wordcost.results.fits import BASELINE, HolmFamily
from wordcost.results.study import DEFAULT_TITLE, ReportLanguage
from wordcost.study.spec.factors import Factors, level_names

FORMATS = (1, 2)
# What format 2 puts under the keys of `[analysis]`. The defaults of the classes below are format 1's, for good.
STRICT_ANALYSIS = {
    "participant_slopes": "per_comparison",
    "item_slopes": "per_comparison",
    "add_intercepts": True,
    "reml": True,
    "time_limit": 900,
}
CONDITIONS = ("where", "where_any", "where_all", "unless", "unless_any", "unless_all")
Slopes = Literal["per_comparison"] | bool
Values = Annotated[
    list[bool | float | str], BeforeValidator(lambda value: value if isinstance(value, list) else [value])
]
Names = Annotated[list[str], BeforeValidator(as_list)]
# What is true of a whole corpus.
About = dict[str, str | float]
Transform = Literal["none", "log", "reciprocal"]
TableFormat = Literal["csv", "tex", "docx", "md"]
Share = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0)]
# TOML has no null, so `false` turns a corpus's default off.
Off = BeforeValidator(lambda value: None if value is False else value)


Label = Annotated[str, Field(min_length=1)]


def _flattened(labels: Any) -> Any:
    """TOML reads `distance.long = "..."`, without quotes around the key, as a table."""
    if not isinstance(labels, dict):
        return labels
    nested = {
        f"{name}.{level}": one for name, own in labels.items() if isinstance(own, dict) for level, one in own.items()
    }
    return {name: label for name, label in labels.items() if not isinstance(label, dict)} | nested


class Exclusions(Options):
    """`[analysis.exclude]`, in the order in which rows are counted."""

    where: dict[str, Values] = {}
    where_any: dict[str, Values] = {}
    where_all: dict[str, Values] = {}
    unless: dict[str, Values] = {}
    unless_any: dict[str, Values] = {}
    unless_all: dict[str, Values] = {}
    min_participant_accuracy: Annotated[Share | None, Off] = None
    min_accuracy: Annotated[Share | None, Off] = None
    min_duration: Annotated[Annotated[float, Field(ge=0)] | None, Off] = None
    max_duration: Annotated[Positive | None, Off] = None
    bounds: Literal["word", "region"] | None = None
    blinks: bool = False
    unfixated_run: Annotated[Annotated[int, Field(ge=2)] | None, Off] = None
    sentence_first: bool = False
    sentence_last: bool = False
    line_first: bool = False
    line_last: bool = False
    screen_first: bool = False
    screen_last: bool = False
    punctuation: bool | str = False
    before_punctuation: bool = False
    digits: bool = False
    outlier_sd: Annotated[Positive | None, Off] = None

    @model_validator(mode="after")
    def _bounds_in_order(self) -> Self:
        if self.max_duration is not None and (self.min_duration or 0) >= self.max_duration:
            raise ValueError("min_duration must be below max_duration.")
        return self


class Robustness(Options):
    """`[analysis.robustness]`."""

    models: Names = []
    measures: Names = []
    regions: Names = []
    transforms: Annotated[list[Transform], BeforeValidator(as_list)] = []
    predictors: Names = []
    exclude: dict[str, dict[str, Any]] = {}


class AnalysisOptions(Options):
    """`[analysis]`, less the keys of its further checks."""

    measures: Names = []
    factors: Factors = {}
    critical_regions: Annotated[list[str], BeforeValidator(level_names)] = []
    residual_times: bool = False
    average: bool = False
    baseline: str | None = None
    models: dict[str, str] = {}
    against: dict[str, str] = {}
    contrasts: dict[str, Annotated[dict[str, dict[str, float]], Field(min_length=1, max_length=1)]] = {}
    spillover: int = Field(1, ge=0, le=9)
    participant_slopes: Slopes = False
    item_slopes: Slopes = False
    add_intercepts: bool = False
    reml: bool = False
    transform: Transform = "none"
    family: FamilyName | None = None
    weights: Annotated[str | None, Off] = None
    dispersion: Annotated[str | None, Off] = None
    df: DegreesOfFreedom = "satterthwaite"
    exclude: dict[str, Any] = {}
    engine: Engine = "native"
    simplify: bool = False
    time_limit: Annotated[Positive | None, Off] = None
    robustness: Annotated[dict[str, Any] | None, Off] = None

    @model_validator(mode="after")
    def _adjustment_needs_reml(self) -> Self:
        if self.df == "kenward-roger" and not self.reml:
            raise ValueError("Kenward-Roger's degrees of freedom are those of a REML fit. Set reml = true.")
        return self

    @field_validator("models")
    @classmethod
    def _baseline_is_reserved(cls, models: dict[str, str]) -> dict[str, str]:
        if BASELINE in models:
            raise ValueError("Set the baseline in [analysis], and give this model another name.")
        return models

    @field_validator("participant_slopes", "item_slopes", mode="before")
    @classmethod
    def _known_slopes(cls, slopes: Any) -> Any:
        if isinstance(slopes, str) and slopes.lower() not in ("per_comparison", "true", "false", "yes", "no"):
            raise ValueError('Give true, false or "per_comparison".')
        return slopes


class SynthesisOptions(Options):
    """`[synthesis]`. Each list in `shared` names corpora that are not independent."""

    moderators: Names = []
    shared: list[Annotated[list[str], Field(min_length=2)]] = []


class StudyOptions(Options):
    """The top of the file."""

    format: int = 1
    title: str = DEFAULT_TITLE
    description: str = ""
    output: Path = Path("results")
    show_text: bool = True
    report_language: ReportLanguage = "en"
    labels: Annotated[dict[str, Label], BeforeValidator(_flattened)] = {}
    figure_formats: Annotated[list[Literal["pdf", "svg", "png"]], BeforeValidator(as_list)] = ["pdf", "svg", "png"]
    table_formats: Annotated[list[TableFormat], BeforeValidator(as_list)] = list(get_args(TableFormat))
    corpus_figures: bool = True
    seed: int = Field(0, ge=0)
    holm_family: HolmFamily | None = None
    corpora: dict[str, dict[str, Any]] = Field(min_length=1)
    predictors: dict[str, dict[str, Any]] = {}
    language_models: Names | dict[str, Any] = []
    measures: dict[str, dict[str, Any]] = {}
    regions: dict[str, dict[str, Any]] = {}
    fixations: dict[str, Any] = {}
    analysis: dict[str, Any] = {}
    synthesis: Annotated[SynthesisOptions | None, Off] = SynthesisOptions()

    @property
    def strict(self) -> bool:
        """Whether the study has the defaults that format 2 brought."""
        return self.format >= 2

    @property
    def family_of_tests(self) -> HolmFamily:
        """What Holm's correction runs over."""
        return self.holm_family or ("corpus" if self.strict else "study")


def checked_language(given: str | None) -> ReportLanguage | None:
    """A report's language that was given beside the study, by a flag or an argument."""
    languages = {name: name for name in get_args(ReportLanguage)}
    return None if given is None else choose(given, languages, "language of a report", ("report_language",))


def overridden_exclusions(general: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """`where` and `unless` are overridden column by column, so that a new rule does not undo the others."""
    both = [key for key in CONDITIONS if all(isinstance(one.get(key), dict) and one[key] for one in (general, own))]
    return general | own | {key: general[key] | own[key] for key in both}
