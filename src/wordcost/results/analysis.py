"""One analysis: a corpus, a region set and a measure."""

from typing import Any, Literal

from pydantic import SerializeAsAny, SerializerFunctionWrapHandler, ValidationInfo, model_serializer, model_validator

from wordcost.core.measures import KNOWN_MEASURES, OverWords
from wordcost.results.design import Factorial
from wordcost.results.effects import Difference, LagSlope, PartialBin, ParticipantSlope, Slope, TermEffect
from wordcost.results.fits import BASELINE, Ceiling, FitRecord, HolmFamily, PairedFit, Ranked, Rival, Test
from wordcost.results.ledger import ConditionLedger, Excluded
from wordcost.results.record import Number, OfMeasure, Record, Settings

# A few rows of the word table, whose columns are the study's own.
WordRows = list[dict[str, str | float | None]]


class Correlation(Record):
    """Pearson's r between two predictors, over the rows that were used."""

    one: str
    other: str
    r: float


class ResidualBin(Record):
    """The mean residual in one bin of the fitted values, with its spread."""

    fitted: float
    residual: float
    lower: Number
    upper: Number


class ResidualQuantile(Record):
    """A quantile of the residuals beside that of a normal distribution with their SD."""

    normal: float
    residual: float


class Residuals(Record):
    """Those of the model with the lowest AIC."""

    binned: list[ResidualBin]
    quantiles: list[ResidualQuantile]


class Sample(Record):
    """The corpus's opening words with the `shaded` columns, and one sentence with the `profiled` ones."""

    text: WordRows
    shaded: list[str]
    sentence: WordRows
    profiled: list[str]


class AnalysisRecord(OfMeasure):
    """docs/study.md describes each field. In results.json each of the `checks` is a field of its own."""

    measure_combine: OverWords | None = None
    transform: Literal["none", "log", "reciprocal"]
    residual_times: bool = False
    family: str
    units: dict[str, str]
    labels: dict[str, str] = {}
    codings: dict[str, dict[str, float]] = {}
    word_means: bool = False
    n_participants: int
    simulated: bool
    n_rows_read: int
    n_rows: int
    ledger: list[Excluded]
    ledger_by_condition: list[ConditionLedger] = []
    exclusions: Settings
    chosen: str
    comparison: list[Ranked]
    ceiling: Ceiling | None = None
    models: list[FitRecord]
    paired_models: list[PairedFit]
    reml_models: list[PairedFit] = []
    holm_family: HolmFamily = "study"
    tests: list[Test]
    rivals: list[Rival] = []
    typical: float
    correlations: list[Correlation]
    residuals: Residuals
    sample: Sample | None
    notes: list[str]
    effects: list[Slope]
    spillover: list[LagSlope]
    partial_effects: list[PartialBin]
    participant_effects: list[ParticipantSlope]
    term_effects: list[TermEffect] = []
    differences: list[Difference] = []
    factorial: Factorial | None = None
    checks: dict[str, list[SerializeAsAny[Record]]] = {}

    @model_validator(mode="before")
    @classmethod
    def _from_file(cls, fields: Any, info: ValidationInfo) -> Any:
        """The context gives the type of each check's rows. The first files did not describe their measure."""
        if info.context is None or not isinstance(fields, dict):
            return fields
        fields, known = dict(fields), KNOWN_MEASURES.get(fields.get("measure", ""))
        checks = {name: list(map(row.model_validate, fields.pop(name, []))) for name, row in info.context.items()}
        told = (known.label, known.unit, known.kind) if known else (fields.get("measure"), "units", "amplitude")
        return (
            dict(zip(("measure_label", "measure_unit", "measure_kind"), told, strict=True))
            | fields
            | {"checks": checks}
        )

    @model_serializer(mode="wrap")
    def _to_file(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        fields = dump(self)
        checks = fields.pop("checks")
        return fields | checks

    def every_fit(self) -> list[tuple[str, FitRecord]]:
        """The models as written, then those that a test refitted, each under a name of its own."""

        def name(fit: PairedFit) -> str:
            further = "" if fit.against in (None, self.reference_of(fit.test)) else f" against {fit.against}"
            if fit.test == BASELINE:
                return f"{fit.name}, by REML"
            return f"{fit.name}, in the test of {fit.test}{further}{', by REML' if fit.reml else ''}"

        refitted = [(name(fit), fit) for fit in (*self.paired_models, *self.reml_models)]
        return [*((fit.name, fit) for fit in self.models), *refitted]

    def reference_of(self, model: str) -> str | None:
        """The model that another's first test is against."""
        return next((test.against for test in self.tests if test.model == model), None)

    def fit_of(self, model: str, test: str | None = None) -> FitRecord:
        """A model as the first test of `test`, by default its own, fitted it last."""
        test = test or model
        own = (None, self.reference_of(test))
        refitted = [fit for fit in (*self.reml_models, *self.paired_models) if fit.test == test and fit.against in own]
        return next(fit for fit in [*refitted, *self.models] if fit.name == model)
