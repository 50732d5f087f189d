"""Fitted models, and the tests between them."""

from typing import Literal, Self

from wordcost.models.fit.result import Fit
from wordcost.models.formula.terms import Formula, parse_formula
from wordcost.results.record import Flagged, Inferred, Interval, Number, Record, Tested

BASELINE = "baseline"
# The tests that are corrected together.
HolmFamily = Literal["study", "corpus", "analysis"]


class Coefficient(Inferred):
    """`per_sd` is the estimate times its column's SD, and `vif` the variance inflation factor.

    `term` is the coefficient's name, and `source` the term of the formula that it belongs to.
    """

    term: str
    source: str | None = None
    per_sd: Number
    vif: Number


class Deviation(Record):
    """The standard deviation of one random effect."""

    group: str
    term: str
    sd: float
    n_levels: int


class RandomCorrelation(Record):
    """The correlation of two random effects."""

    group: str
    terms: list[str]
    correlation: Number


class Nuisance(Interval):
    """A coefficient of the dispersion's logarithm, or a threshold between ratings."""

    term: str
    std_error: Number
    statistic: Number
    p_value: Number


class SmoothRecord(Record):
    """A smooth's effective degrees of freedom, its test, and its curve."""

    term: str
    edf: float
    df: float
    statistic: Number
    p_value: Number
    grid: list[dict[str, Number]]


class FitRecord(Flagged):
    """A `Fit` under its model's `name`."""

    name: str
    formula: str
    engine: str
    family: str
    reml: bool
    n_rows: int
    log_likelihood: float
    aic: float
    bic: float
    n_parameters: int
    seconds: float
    sigma: Number
    r2_marginal: Number
    r2_conditional: Number
    fixed: list[Coefficient]
    random: list[Deviation]
    correlations: list[RandomCorrelation]
    notes: list[str]
    simplifications: list[str]
    weights: str | None = None
    dispersion_formula: str | None = None
    df_method: str | None = None
    dispersion: list[Nuisance] = []
    thresholds: list[Nuisance] = []
    smooths: list[SmoothRecord] = []

    @property
    def specification(self) -> Formula:
        """Its formula, with the weights and the dispersion."""
        return parse_formula(self.formula).given(self.weights, self.dispersion_formula)

    @classmethod
    def of(cls, fit: Fit, **names: str) -> Self:
        """The record of a fit."""
        fields = fit._summary()
        sources = [fit._fitted.sources[i] for i in fit._fitted.shown]
        fixed = [row | {"source": source} for row, source in zip(fields["fixed"], sources, strict=True)]
        return cls.model_validate(names | fields | {"fixed": fixed})


class PairedFit(FitRecord):
    """A model as it was refitted for the `test` of some model `against` another."""

    test: str
    against: str | None = None


class Comparison(Tested, Flagged):
    """A model against another."""

    model: str
    against: str

    def other_than(self, model: str) -> str:
        """The other of its two models."""
        return self.against if model == self.model else self.model


class Test(Comparison):
    """Only nested models have a p-value, and then `larger` names one.

    The p-value is that of the F `statistic` on a REML fit where there is one, and otherwise that of `chi_square`.
    """

    aic_gain: float
    chi_square: Number = None
    df: int | None = None
    statistic: Number = None
    df_denominator: Number = None
    larger: str | None = None


class Rival(Comparison):
    """Two models of which neither contains the other. `gain` is the first's lead in nats for each row."""

    gain: float
    std_error: float
    df: float
    lower: float
    upper: float
    units: list[str]


class Ceiling(Record):
    """The `reliability` of the means of `n_regions` regions: the share of their variance that is not noise."""

    reliability: float
    n_regions: int
    n_splits: int


class Ranked(Tested, Flagged):
    """A model's place by AIC, with its test `against` its reference if it contains that.

    `r2_of_means` is the share of the variance of the regions' means that its fixed effects explain.
    """

    name: str
    formula: str
    n_parameters: int
    log_likelihood: float
    aic: float
    delta_aic: float
    akaike_weight: float
    bic: float
    r2_of_means: Number = None
    against: str | None = None
    chi_square: Number = None
    df: int | None = None
    statistic: Number = None
    df_denominator: Number = None
