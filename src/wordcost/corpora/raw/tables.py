"""What raw files hold, before anything is left out."""

from dataclasses import dataclass, replace

import pandas as pd

from wordcost.core.keys import TRIAL_KEY, locate


@dataclass(frozen=True, kw_only=True, eq=False)
class RawTables:
    """Every row of some raw files, practice and fillers too. Identifiers are strings.

    `trials` has one row for each `participant`, `text_id` and `trial`, with its `label`, `presentation_order`, the
    `accuracy` of its answers, and whatever else is true of the whole trial. `readings` and `fixations` have the same
    three keys. `words` are the texts, by `text_id` and `position`, if the readings do not spell them; with no column
    `word`, only their positions are known. `dropped` counts the lines that could not be read, by reason.
    """

    trials: pd.DataFrame
    readings: pd.DataFrame | None = None
    fixations: pd.DataFrame | None = None
    words: pd.DataFrame | None = None
    dropped: tuple[tuple[str, int], ...] = ()
    notes: tuple[str, ...] = ()

    def with_trials(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Some rows, each followed by the columns of its trial."""
        columns = self.trials.columns.difference(rows.columns, sort=False)
        of_trials = self.trials[columns].reset_index(drop=True).reindex(locate(rows, self.trials, TRIAL_KEY))
        return pd.concat([rows.reset_index(drop=True), of_trials.reset_index(drop=True)], axis=1)

    def only(self, is_kept: pd.Series, reason: str) -> "RawTables":
        """Just some of the trials. The readings of the others are counted under `reason`."""
        trials = self.trials[is_kept].reset_index(drop=True)
        readings, fixations = (
            None if rows is None else rows[locate(rows, trials, TRIAL_KEY) >= 0]
            for rows in (self.readings, self.fixations)
        )
        n_rows = 0 if self.readings is None or readings is None else len(self.readings) - len(readings)
        dropped = (*self.dropped, (reason, n_rows)) if n_rows else self.dropped
        return replace(self, trials=trials, readings=readings, fixations=fixations, dropped=dropped)
