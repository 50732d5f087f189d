"""The keys of a study file. docs/study.md describes each."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, field_validator, model_validator

from wordcost.core.options import Options, as_list
from wordcost.models.engines import Engine
from wordcost.models.fit.model import Family
from wordcost.models.inference.simulation import MAX_SIMULATIONS

FORMAT = 1
BASELINE = "baseline"
Slopes = Literal["per_comparison"] | bool
Values = Annotated[
    list[bool | float | str], BeforeValidator(lambda value: value if isinstance(value, list) else [value])
]
Names = Annotated[list[str], BeforeValidator(as_list)]
Transform = Literal["none", "log"]
TableFormat = Literal["csv", "tex", "docx", "md"]
Share = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0)]
# TOML has no null, so `false` turns a corpus's default off.
Off = BeforeValidator(lambda value: None if value is False else value)


class Exclusions(Options):
    """`[analysis.exclude]`, in the order in which rows are counted."""

    where: dict[str, Values] = {}
    unless: dict[str, Values] = {}
    min_participant_accuracy: Annotated[Share | None, Off] = None
    min_accuracy: Annotated[Share | None, Off] = None
    min_duration: Annotated[Annotated[float, Field(ge=0)] | None, Off] = None
    max_duration: Annotated[Positive | None, Off] = None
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
    """`[analysis]`."""

    measures: Names = []
    baseline: str | None = None
    models: dict[str, str] = {}
    against: dict[str, str] = {}
    contrasts: dict[str, Annotated[dict[str, dict[str, float]], Field(min_length=1, max_length=1)]] = {}
    spillover: int = Field(1, ge=0, le=9)
    participant_slopes: Slopes = False
    item_slopes: Slopes = False
    transform: Transform = "none"
    family: Family | None = None
    exclude: dict[str, Any] = {}
    engine: Engine = "native"
    check_engine: Engine | None = None
    simplify: bool = False
    held_out: bool = False
    held_out_unit: Literal["text", "sentence"] | Annotated[int, Field(ge=1)] = "text"
    folds: int = Field(10, ge=2, le=1000)
    unique_contributions: bool = False
    linearity: bool = False
    bootstrap: bool = False
    power: dict[str, float] = {}
    simulations: int = Field(200, ge=2, le=MAX_SIMULATIONS)
    robustness: Annotated[dict[str, Any] | None, Off] = None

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

    @model_validator(mode="after")
    def _two_engines(self) -> Self:
        if self.check_engine == self.engine:
            raise ValueError("check_engine must differ from engine.")
        return self


class StudyOptions(Options):
    """The top of the file."""

    format: int = FORMAT
    title: str = "Reading-time analysis"
    description: str = ""
    output: Path = Path("results")
    show_text: bool = True
    figure_formats: Annotated[list[Literal["pdf", "svg", "png"]], BeforeValidator(as_list)] = ["pdf", "svg", "png"]
    table_formats: Annotated[list[TableFormat], BeforeValidator(as_list)] = list(get_args(TableFormat))
    seed: int = Field(0, ge=0)
    corpora: dict[str, dict[str, Any]] = Field(min_length=1)
    predictors: dict[str, dict[str, Any]] = {}
    regions: dict[str, dict[str, Any]] = {}
    fixations: dict[str, Any] = {}
    analysis: dict[str, Any] = {}


def overridden_exclusions(general: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """`where` and `unless` are overridden column by column, so that a new rule does not undo the others."""
    both = [
        key for key in ("where", "unless") if all(isinstance(one.get(key), dict) and one[key] for one in (general, own))
    ]
    return general | own | {key: general[key] | own[key] for key in both}
