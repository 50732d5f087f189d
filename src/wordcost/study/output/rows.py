"""What an analysis has beyond its record: its rows, its words and its fits, in memory or beside results.json."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Protocol

import pandas as pd
import pyarrow as pa

from wordcost.core.errors import InputError, UnavailableError, warn
from wordcost.core.storage import writing
from wordcost.files.export import write_csv
from wordcost.models.families import family_named
from wordcost.models.fit.fitting import Fitter
from wordcost.models.fit.result import Fit
from wordcost.report.formats.refit import write_refit
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.fits import FitRecord
from wordcost.study.stages.engine import CachedEngine

MAX_CSV_ROWS = 250_000
_SAME_LIKELIHOOD = 0.01


class Contents(Protocol):
    """`fits` are the models as they are ranked, and `reported` as their effects are read."""

    @property
    def rows(self) -> pd.DataFrame: ...
    @property
    def words(self) -> pd.DataFrame: ...
    @property
    def fits(self) -> dict[str, Fit]: ...
    @property
    def reported(self) -> dict[str, Fit]: ...


@dataclass(frozen=True)
class FreshContents:
    """Those of an analysis that has just been run."""

    rows: pd.DataFrame
    words: pd.DataFrame
    fits: dict[str, Fit]
    reported: dict[str, Fit]


@dataclass(frozen=True)
class StoredContents:
    """Those of an analysis in a folder, each read or fitted when it is first used."""

    record: AnalysisRecord
    folder: Path

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The analysis table."""
        return self._read("rows")

    @cached_property
    def words(self) -> pd.DataFrame:
        """Every word with its predictors."""
        return self._read("words")

    @cached_property
    def fits(self) -> dict[str, Fit]:
        """The stored formulas, fitted to the stored rows."""
        return {fit.name: self._refit(fit) for fit in self.record.models}

    @cached_property
    def reported(self) -> dict[str, Fit]:
        """The same for each model's own test."""
        return {fit.name: self._refit(self.record.fit_of(fit.name)) for fit in self.record.models}

    def _read(self, what: str) -> pd.DataFrame:
        path = _path(self.folder, self.record, what)
        if not path.is_file():
            cause = f"The {what} of this analysis are not stored; with show_text = false they never are."
            raise UnavailableError(cause, remedy="Run the study again, and use what `run` returns.", path=path)
        try:
            table = pd.read_parquet(path)
        except (OSError, pa.ArrowException) as error:
            raise InputError(f"It cannot be read ({error}).", remedy="Run the study again.", path=path) from None
        return table.drop(columns="simulated") if self.record.simulated else table

    def _refit(self, stored: FitRecord) -> Fit:
        fitter = Fitter(stored.engine, CachedEngine(stored.engine), family_named(stored.family), stored.reml)
        fitter = replace(fitter, df="kenward-roger") if stored.df_method == "kenward-roger" else fitter
        fit = fitter.fit(self.rows, stored.specification)
        if abs(fit.log_likelihood - stored.log_likelihood) > _SAME_LIKELIHOOD:
            warn(f"Fitted again to the stored rows, the model {stored.name!r} differs from the stored one.")
        return replace(fit, simplifications=tuple(stored.simplifications))


def write_rows(record: AnalysisRecord, contents: Contents, folder: Path, formats: Sequence[str] | None) -> None:
    """The outputs that hold words and participants. Without the `formats` of a report, only those that load again."""
    label = {"simulated": True} if record.simulated else {}
    with suppress(UnavailableError):  # Stored results may have been copied without their tables.
        rows = contents.rows.assign(**label)
        with writing(_path(folder, record, "rows")) as path:
            rows.to_parquet(path)
        if formats is not None:
            write_refit(record, contents.rows, folder / "r")
            if "csv" in formats and len(rows) <= MAX_CSV_ROWS:
                write_csv(rows, _path(folder, record, "rows").with_suffix(".csv"))
        words = contents.words.assign(**label)
        with writing(_path(folder, record, "words")) as path:
            words.to_parquet(path)


def _path(folder: Path, record: AnalysisRecord, what: str) -> Path:
    return folder / "tables" / f"{record.id}-{what}.parquet"
