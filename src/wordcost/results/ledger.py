"""The account of an analysis's rows."""

from wordcost.results.record import Record


class Excluded(Record):
    """One line of the ledger."""

    reason: str
    rows: int


def absence(measure: str) -> str:
    """The reason given for a row that has no value of the measure, as a skipped word has no time."""
    return "no first_pass (skipped)" if measure == "first_pass" else f"no {measure}"


class ConditionLedger(Record):
    """The ledger of one condition's rows."""

    condition: str
    n_rows_read: int
    n_rows: int
    ledger: list[Excluded]

    def n_lost_to(self, reason: str) -> int:
        """The rows that were left out for this reason."""
        return sum(line.rows for line in self.ledger if line.reason == reason)

    @property
    def share_lost(self) -> float:
        """The share of its rows that were excluded."""
        return 1 - self.n_rows / self.n_rows_read
