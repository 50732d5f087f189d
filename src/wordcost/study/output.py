"""Putting a study's outputs in place. Earlier results stay whole until the new ones are complete."""

import json
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from wordcost.errors import InputError
from wordcost.files import write_csv, writing

MAX_CSV_ROWS = 250_000
_STAGING = ".wordcost-unfinished-"
_TABLES = (
    "comparison",
    "tests",
    "effects",
    "ledger",
    "held_out",
    "unique_contributions",
    "linearity",
    "bootstrap",
    "power",
    "engine_check",
)


def check_output(folder: Path) -> None:
    """Stop now, and not after the slow work, if nothing can be written there."""
    existing = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(
            "This is not a folder that can be written to.", remedy="Choose another with --out.", path=existing
        )


def write_outputs(results: dict[str, Any], rows: dict[str, pd.DataFrame], folder: Path) -> None:
    """Make every file in a hidden folder, then move them in and remove those that only the last run made."""
    from wordcost.report.document import write_report

    with writing(folder / "results.json") as final:
        for abandoned in folder.glob(f"{_STAGING}*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        with tempfile.TemporaryDirectory(prefix=_STAGING, dir=folder) as scratch:
            staging = Path(scratch)
            for analysis in results["analyses"]:
                _write_tables(analysis, rows.get(analysis["id"]), staging / "tables")
            write_report(results, staging)
            files = sorted(path.relative_to(staging).as_posix() for path in staging.rglob("*") if path.is_file())
            final.write_text(
                json.dumps(results | {"files": files}, indent=1, ensure_ascii=False, allow_nan=False) + "\n",
                "utf-8",
            )
            for name in _earlier_files(folder) - set(files):
                (folder / name).unlink(missing_ok=True)
            for name in files:
                (folder / name).parent.mkdir(exist_ok=True)
                (staging / name).replace(folder / name)


def _write_tables(analysis: dict[str, Any], rows: pd.DataFrame | None, folder: Path) -> None:
    tables = {name: pd.DataFrame(analysis[name]) for name in _TABLES if analysis[name]}
    for name, part in (("coefficients", "fixed"), ("random_effects", "random")):
        flagged = [
            {"model": model["name"]} | row | {"converged": model["converged"], "singular": model["singular"]}
            for model in analysis["models"]
            for row in model[part]
        ]
        tables |= {name: pd.DataFrame(flagged)} if flagged else {}
    label = {"simulated": True} if analysis["simulated"] else {}
    if rows is not None and len(rows) <= MAX_CSV_ROWS:
        tables["rows"] = rows
    for name, table in tables.items():
        write_csv(table.assign(**label), folder / f"{analysis['id']}-{name}.csv")
    if rows is not None:
        rows.assign(**label).to_parquet(folder / f"{analysis['id']}-rows.parquet")


def _earlier_files(folder: Path) -> set[str]:
    """What the last run wrote. The list is read from a file, so nothing outside its two folders is trusted."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        names = json.loads((folder / "results.json").read_text("utf-8"))["files"]
        return {name for name in names if Path(name).parent in (Path("tables"), Path("figures"))}
    return set()
