"""The account of the rows that leave an analysis."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Ledger:
    """Why rows left an analysis, in order: rows read = rows used + rows excluded."""

    n_rows_read: int
    entries: tuple[tuple[str, int], ...] = ()

    @property
    def n_rows(self) -> int:
        """The rows that remain."""
        return self.n_rows_read - sum(rows for _, rows in self.entries)

    def add(self, reason: str, rows: int) -> "Ledger":
        """This ledger with one more line, unless no row left."""
        return Ledger(self.n_rows_read, (*self.entries, (reason, int(rows)))) if rows else self
