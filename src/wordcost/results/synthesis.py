"""What several corpora say together."""

from typing import Literal

from wordcost.results.record import Identifier, Interval, Number, Record, Tested

# A slope; a difference between conditions; a held-out gain; or one model's lead over a rival.
Quantity = Literal["effect", "difference", "gain", "lead"]


class CorpusEstimate(Interval):
    """One corpus's own value."""

    corpus: str
    std_error: float


class Level(Interval):
    """What the corpora with one `value` of a moderator give together."""

    value: str
    corpora: list[str]


class Moderation(Tested):
    """The F test of a moderator. A number has a `slope`, and a category has `levels`."""

    moderator: str
    statistic: Number
    df: int
    df_denominator: int
    tau2: float
    slope: Interval | None = None
    levels: list[Level] = []


class PooledRow(Interval, Tested):
    """One quantity in one `unit`. The estimate is for corpora like these, and needs two that are independent.

    `common` is the average of just these corpora. `term` is a predictor or a contrast, and `against` a model.
    """

    quantity: Quantity
    model: str
    term: str | None = None
    against: str | None = None
    label: str
    unit: str
    std_error: Number
    df: Number
    corpora: list[CorpusEstimate]
    n_independent: int
    common: Interval | None = None
    tau2: Number = None
    i2: Number = None
    q_p_value: Number = None
    prediction_lower: Number = None
    prediction_upper: Number = None
    moderators: list[Moderation] = []


class Synthesis(Record):
    """One analysis of each of several corpora: by corpus, the id in `analyses` and what was measured in `measures`.

    Each group in `shared` counts as one estimate.
    """

    id: Identifier
    simulated: bool
    analyses: dict[str, str]
    measures: dict[str, str]
    region_set: str | None
    shared: list[list[str]]
    rows: list[PooledRow]
    notes: list[str]

    def of_kind(self, *quantities: Quantity) -> list[PooledRow]:
        """The rows of these quantities."""
        return [row for row in self.rows if row.quantity in quantities]
