"""Putting a study's outputs in place. Earlier results stay whole until the new ones are complete."""

import json
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from wordcost.core.errors import InputError
from wordcost.core.storage import writing
from wordcost.files.export import write_csv
from wordcost.report.formats.refit import write_refit
from wordcost.study.results import Analysis, Results
from wordcost.study.spec.settings import StudyOptions

MAX_CSV_ROWS = 250_000
_STAGING = ".wordcost-unfinished-"
_FOLDERS = ("tables", "figures", "methods", "r")


def check_folder(folder: Path) -> None:
    """Stop now, and not after the slow work, if nothing can be written there."""
    existing = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(
            "This is not a folder that can be written to.", remedy="Choose another with --out.", path=existing
        )


def write_outputs(results: Results, options: StudyOptions, jobs: int) -> None:
    """Make every file in a hidden folder, then move them in and remove those that only the last run made."""
    from wordcost.report.document import write_report

    folder, fields = results.folder, results.to_dict()
    with writing(folder / "results.json") as final:
        for abandoned in folder.glob(f"{_STAGING}*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        with tempfile.TemporaryDirectory(prefix=_STAGING, dir=folder) as scratch:
            staging = Path(scratch)
            for analysis in results.analyses if options.show_text else ():
                _write_rows(analysis, staging, as_csv="csv" in options.table_formats)
            write_report(
                fields, staging, figure_formats=options.figure_formats, table_formats=options.table_formats, jobs=jobs
            )
            files = sorted(path.relative_to(staging).as_posix() for path in staging.rglob("*") if path.is_file())
            final.write_text(
                json.dumps(fields | {"files": files}, indent=1, ensure_ascii=False, allow_nan=False) + "\n",
                "utf-8",
            )
            for name in _earlier_files(folder) - set(files):
                (folder / name).unlink(missing_ok=True)
            for name in files:
                (folder / name).parent.mkdir(exist_ok=True)
                (staging / name).replace(folder / name)


def _write_rows(analysis: Analysis, folder: Path, *, as_csv: bool) -> None:
    """The outputs that hold words and participants."""
    fields = analysis.to_dict()
    rows = analysis.table.assign(**{"simulated": True} if fields["simulated"] else {})
    with writing(folder / "tables" / f"{analysis.id}-rows.parquet") as path:
        rows.to_parquet(path)
    if as_csv and len(rows) <= MAX_CSV_ROWS:
        write_csv(rows, folder / "tables" / f"{analysis.id}-rows.csv")
    write_refit(fields, analysis.table, folder / "r")


def _earlier_files(folder: Path) -> set[str]:
    """What the last run wrote. The list is read from a file, so nothing outside its own folders is trusted."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        names = json.loads((folder / "results.json").read_text("utf-8"))["files"]
        return {name for name in names if Path(name).parent in map(Path, _FOLDERS)}
    return set()
