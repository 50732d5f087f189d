"""The data sets that pymovements catalogues. It finds and opens their files, and the study names their columns."""

import importlib.util
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import ClassVar

import pandas as pd

from wordcost.core.errors import InputError, UnavailableError, suggest
from wordcost.core.options import Options
from wordcost.corpora.formats.exports import AreaReport, strict_first_pass
from wordcost.corpora.formats.published import Potsdam
from wordcost.corpora.formats.table import FixationReader, TableReader
from wordcost.files.parquet import arrow_cells
from wordcost.files.source import Source

_KEYS = {
    "participant": ("participant", "subject_id", "reader_id", "participant_id"),
    "text_id": ("text_id", "item_id"),
    "position": ("position", "word_index_in_text"),
    "word": ("word_with_punct", "word", "IA_LABEL"),
}


class _DataSet(Options):
    """`dataset` is its name in their library. With `download`, they fetch it into the folder `path`."""

    dataset: str
    download: bool = False

    def opened(self, folder: Path, content: str) -> Source:
        """All its files of one kind, with what their names tell as columns."""
        if not importlib.util.find_spec("pymovements"):
            raise UnavailableError("This needs pymovements.", remedy='Run: pip install "wordcost[pymovements]"')
        import polars
        import pymovements

        if self.dataset not in (names := pymovements.DatasetLibrary.names()):
            raise InputError(f"pymovements has no data set {self.dataset!r}.", remedy=suggest(self.dataset, names))
        definition = pymovements.DatasetLibrary.get(self.dataset)
        definition.resources = definition.resources.filter(content)
        if not definition.resources:
            cause = f"{self.dataset} has no {content.replace('_', ' ')} in pymovements."
            raise InputError(cause, remedy='Try the other of the formats "pymovements" and "pymovements-fixations".')
        data = pymovements.Dataset(definition, path=folder)
        try:
            with redirect_stdout(sys.stderr):
                if self.download and not getattr(data.paths, content).is_dir():
                    data.download()
                getattr(data.scan(), f"load_{content}")()
            frames = [
                one.frame.with_columns(
                    **{key: polars.lit(value) for key, value in told.items() if key not in one.frame}
                )
                for one, told in zip(getattr(data, content), data.fileinfo[content].to_dicts(), strict=True)
            ]
            table = polars.concat(frames, how="diagonal_relaxed").drop("filepath")
        except (OSError, RuntimeError, ValueError, polars.exceptions.PolarsError) as error:
            cause = f"pymovements cannot open {self.dataset} ({str(error).splitlines()[0]})."
            raise InputError(
                cause, remedy="Name the data set's own folder, or set download = true.", path=folder
            ) from None
        cells, orders = arrow_cells(table.to_arrow(compat_level=polars.CompatLevel.oldest()))
        return Source(folder, cells, orders=orders)


class Readings(_DataSet, TableReader):
    """Its precomputed reading measures. Those named as in pymovements or in Data Viewer are recognised."""

    headers: ClassVar[dict[str, tuple[str, ...]]] = {
        name: (*_KEYS.get(name, ()), *Potsdam.headers.get(name, ()), *AreaReport.headers.get(name, ()))
        for name in (*_KEYS, *Potsdam.headers, *AreaReport.headers)
    }

    def open(self, path: Path) -> Source:
        return self.opened(path, "precomputed_reading_measures")

    def adjust(self, readings: pd.DataFrame, source: Source) -> pd.DataFrame:
        """Where a flag tells which words had a first pass, the others have none."""
        if source.find("FPF"):
            readings["skipped"] = 1 - source.flags("FPF")
        return strict_first_pass(readings, source, "") if "skipped" in readings else readings


class Fixations(_DataSet, FixationReader):
    """Its precomputed fixations, which must say what word each is on."""

    headers: ClassVar[dict[str, tuple[str, ...]]] = _KEYS | {"duration": ("duration", "fixation_duration")}

    def open(self, path: Path) -> Source:
        return self.opened(path, "precomputed_events")
