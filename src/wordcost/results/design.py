"""A factorial experiment: its tests in one region, and its means over all."""

from wordcost.results.ledger import ConditionLedger
from wordcost.results.record import Inferred, Number, OfMeasure, Record, Tested


class TermTest(Tested):
    """The type III `test` of a main effect or an interaction: F, chi-square, or none if a cell is empty."""

    term: str
    factors: list[str]
    test: str
    statistic: Number
    df: int
    df_denominator: Number

    @property
    def kind_of_test(self) -> str:
        """Each term is corrected over its own tests, in the other regions and measures."""
        return self.term


class CellDifference(Inferred):
    """For each factor of a `term`, the first of its `sides` less the second, `within` some levels of other factors.

    The estimate is on the model's scale, and under `response_` in the measure's. Among three levels or more, the
    interval and `p_value` are Tukey's.
    """

    term: str
    sides: dict[str, list[str]]
    within: dict[str, str]
    response_estimate: Number
    response_lower: Number
    response_upper: Number


class Factorial(Record):
    """The tests of a design in one region. `slopes` are the terms that vary by each group."""

    factors: dict[str, list[str]]
    slopes: dict[str, list[str]]
    covariates: list[str]
    terms: list[TermTest]
    differences: list[CellDifference]
    simple_effects: list[CellDifference]


class CellMean(Record):
    """The mean of a cell's rows in one region, with a 95% interval and a standard error within participants."""

    region: str
    condition: str
    levels: dict[str, str]
    n_rows: int
    n_participants: int
    mean: float
    std_error: Number
    lower: Number
    upper: Number


class ConditionSummary(ConditionLedger):
    """A cell's trials before any exclusion, the share of right answers, and its ledger over all the regions."""

    n_trials: int
    accuracy: Number


class Design(OfMeasure):
    """One measure over a set of regions, in reading order. `analyses` gives the id for each region that was tested.

    `within` are the factors that vary within participants, and `failed` the regions that could not be analysed. With
    `accuracy_of_choices`, accuracy is that of a maze's choices, since there were no questions. The first files do
    not count the participants or the items.
    """

    simulated: bool
    factors: dict[str, list[str]]
    within: list[str]
    regions: list[str]
    analyses: dict[str, str]
    failed: list[str] = []
    n_participants_read: int | None = None
    n_participants: int | None = None
    n_items: int | None = None
    accuracy_of_choices: bool = False
    means: list[CellMean]
    conditions: list[ConditionSummary]
