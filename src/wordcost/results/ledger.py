"""The account of an analysis's rows."""

from wordcost.results.record import Record


class Excluded(Record):
    """One line of the ledger."""

    reason: str
    rows: int


class ConditionLedger(Record):
    """The ledger of one condition's rows."""

    condition: str
    n_rows_read: int
    n_rows: int
    ledger: list[Excluded]

    @property
    def share_lost(self) -> float:
        """The share of its rows that were excluded."""
        return 1 - self.n_rows / self.n_rows_read
