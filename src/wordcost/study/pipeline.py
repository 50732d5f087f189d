"""Running a study: every check first, then the slow work, then the outputs."""

import logging
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from wordcost.core.errors import StudyError, noting
from wordcost.core.execution import Execution
from wordcost.core.storage import digest_file
from wordcost.report.voice.unused import warn_of_unused_labels
from wordcost.results.study import Formats, StudyFile, StudyRecord
from wordcost.study.excerpts.choosing import excerpts
from wordcost.study.output.provenance import describe_corpus, software
from wordcost.study.output.rows import FreshContents
from wordcost.study.output.unchanged import Receipt
from wordcost.study.output.writing import check_folder
from wordcost.study.results import Results
from wordcost.study.spec.file import Study, load_study
from wordcost.study.spec.settings import checked_language
from wordcost.study.stages.analyses import run_analyses
from wordcost.study.stages.condition_means import describe_designs
from wordcost.study.stages.corpus_run import CorpusRun
from wordcost.study.synthesis.moderators import check_moderators
from wordcost.study.synthesis.pooling import synthesise

log = logging.getLogger("wordcost")


def run(
    study: str | os.PathLike[str] | Mapping[str, Any],
    *,
    out: str | os.PathLike[str] | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    report: bool = True,
    report_language: str | None = None,
) -> Results:
    """Run a study, and write its results and its report.

    Args:
        study: The path of a study file, or the same settings as a dictionary.
        out: The folder to write to, in place of the study's `output`.
        jobs: How many processes to use; -1 for one on each core.
        scheduler: The address of a Dask cluster to run the fits on.
        report: With False, only the results are stored. `Results.write_report` can add the report later.
        report_language: `en` or `fr`, in place of the study's `report_language`.

    >>> import pandas as pd
    >>> words = list(enumerate("A long extraordinary day ended".split(), 1))
    >>> def time(p, i, word):
    ...     return 200 + 20 * p + (5 + 4 * (p % 3)) * len(word) + 12 * (i == 4) + i * p * 7 % 11
    >>> rows = [(p, "t", i, word, time(p, i, word)) for p in range(9) for i, word in words]
    >>> columns = ["participant", "text_id", "position", "word", "reading_time"]
    >>> pd.DataFrame(rows, columns=columns).to_csv("simulated.csv", index=False)
    >>> corpus = {"path": "simulated.csv", "language": "en", "simulated": True}
    >>> analysis = {"baseline": "(1 | participant)", "models": {"long": "+ length"}, "spillover": 0}
    >>> results = run({"format": 2, "corpora": {"lab": corpus}, "analysis": analysis}, report=False)
    >>> results.analyses[0].effects["estimate"].round().tolist()
    [9.0]
    """
    return _run(_loaded(study, report_language), out, Execution(jobs), scheduler, report=report, reuse=False)


def bring_up_to_date(
    study: Path, out: Path | None, jobs: int, scheduler: str | None, *, report: bool, report_language: str | None
) -> Results:
    """`run`, for a caller that needs no fits: outputs that would come out the same are left as they are."""
    return _run(_loaded(study, report_language), out, Execution(jobs), scheduler, report=report, reuse=True)


def _loaded(source: str | os.PathLike[str] | Mapping[str, Any], report_language: str | None) -> Study:
    study = load_study(source)
    language = checked_language(report_language) or study.options.report_language
    return replace(study, options=study.options.model_copy(update={"report_language": language}))


def _run(
    study: Study,
    out: str | os.PathLike[str] | None,
    local: Execution,
    scheduler: str | None,
    *,
    report: bool,
    reuse: bool,
) -> Results:
    folder = study.output if out is None else Path(out)
    check_folder(folder)
    runs = checked_runs(study)
    with local.on(scheduler) as execution:
        for one in runs:
            one.score()
        receipt = Receipt.of(study, runs, folder, report=report) if reuse else None
        if receipt and receipt.holds():
            log.info("Nothing has changed since the last run")
            return Results.load(folder)
        with noting() as notes:
            results = analyse(study, runs, folder, execution)
    with noting() as later:
        checksums = results._write(local, report=report)
    if receipt and not results._record.failures:
        receipt.keep(checksums, notes + later)
    return results


def checked_runs(study: Study) -> list[CorpusRun]:
    """Read each corpus and make every check, with none of the slow work."""
    runs = [CorpusRun(section, study) for section in study.sections]
    ids = [planned.id.casefold() for one in runs for planned in one.analyses]
    if len(runs) > 1 and study.options.synthesis and "synthesis" in map(str.casefold, study.options.corpora):
        ids += [name for name in ids if name.startswith("synthesis-")]  # The pooled results are filed there.
    if len(set(ids)) < len(ids):
        cause = f"Two analyses would both be filed as {max(ids, key=ids.count)}."
        raise StudyError(cause, remedy="Rename a corpus, a region set or a label.", path=study.origin.path)
    if study.options.synthesis:
        with study.origin.pointing():
            check_moderators(runs, study.options.synthesis.moderators)
    return runs


def analyse(study: Study, runs: list[CorpusRun], folder: Path, execution: Execution) -> Results:
    """Fit the corpora, which have been scored. Nothing is written."""
    options, path = study.options, study.origin.path
    finished, failures = run_analyses(runs, options, execution)
    curves = [curve for one in runs for curve in one.curves(execution)]
    record = StudyRecord(
        title=options.title,
        description=options.description,
        seed=options.seed,
        versions=software(study),
        study=StudyFile(name=path.name, sha256=digest_file(path)) if path else None,
        corpora=[describe_corpus(one) for one in runs],
        robustness=curves,
        analyses=[one.record for one in finished],
        designs=[design for one in runs for design in describe_designs(one, {one.record.id for one in finished})],
        syntheses=synthesise(runs, finished, options.synthesis) if options.synthesis and len(runs) > 1 else [],
        excerpts=excerpts(runs, finished),
        failures=failures,
        report_language=options.report_language,
        labels=options.labels,
        formats=Formats(
            figures=options.figure_formats,
            tables=options.table_formats,
            rows=options.show_text,
            corpus_figures=options.corpus_figures,
        ),
    )
    contents = [FreshContents(one.fitted.rows, one.words, one.fitted.fits, one.fitted.reported) for one in finished]
    warn_of_unused_labels(record)
    return Results._of(record, contents, folder)
