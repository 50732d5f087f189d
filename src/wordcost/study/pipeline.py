"""Running a study: every check first, then the slow work, then the outputs."""

import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from wordcost.core.cluster import connecting
from wordcost.core.errors import StudyError
from wordcost.core.parallel import check_jobs
from wordcost.core.storage import digest_file
from wordcost.models.inference.comparison import holm
from wordcost.study.output.provenance import software
from wordcost.study.output.writing import check_folder, write_outputs
from wordcost.study.results import Results
from wordcost.study.spec.file import load_study
from wordcost.study.stages.corpus_run import CorpusRun

log = logging.getLogger("wordcost")
RESULTS_FORMAT = 1


def run(
    study: str | os.PathLike[str] | Mapping[str, Any],
    *,
    out: str | os.PathLike[str] | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Results:
    """Run a study file, or the same settings as a dictionary, and write its report to `out` or the study's `output`.

    Fits run in `jobs` processes, or on the Dask cluster whose address is `scheduler`.
    """
    loaded = load_study(study)
    folder, options = loaded.output if out is None else Path(out), loaded.options
    path = loaded.origin.path
    source = {"name": path.name, "sha256": digest_file(path)} if path else None
    check_jobs(jobs)
    check_folder(folder)
    runs = [CorpusRun(section, loaded) for section in loaded.sections]
    ids = [name.casefold() for one in runs for name in one.ids]
    if len(set(ids)) < len(ids):
        cause = f"Two analyses would both be filed as {max(ids, key=ids.count)}."
        raise StudyError(cause, remedy="Rename a corpus, a region set or a label.", path=path)
    with connecting(scheduler):
        analyses = [analysis for one in runs for analysis in one.analyses(jobs)]
        curves = [curve for one in runs for curve in one.curves(jobs)]
    _correct([analysis._fields for analysis in analyses])
    fields = {"format": RESULTS_FORMAT, "title": options.title, "description": options.description}
    details = {
        "seed": options.seed,
        "versions": software(loaded),
        "study": source,
        "corpora": [one.describe() for one in runs],
        "robustness": curves,
    }
    results = Results(analyses, folder, fields | details)
    log.info("Writing the report")
    write_outputs(results, options, jobs)
    return results


def _correct(analyses: list[dict[str, Any]]) -> None:
    """Holm's correction over the whole study, for each kind of test."""
    for kind in ("tests", "held_out", "unique_contributions", "linearity"):
        rows = [row for analysis in analyses for row in analysis[kind] if row["p_value"] is not None]
        for row, corrected in zip(rows, holm([row["p_value"] for row in rows]), strict=True):
            row["p_holm"] = float(corrected)
    for analysis in analyses:
        corrected = {(row["model"], row["against"]): row["p_holm"] for row in analysis["tests"]}
        for row in analysis["comparison"]:
            row["p_holm"] = corrected.get((row["name"], row["against"]))
