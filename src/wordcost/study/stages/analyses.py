"""Running a study's analyses. One that cannot be fitted does not cost the others their report."""

import logging
from collections import Counter
from dataclasses import dataclass

import pandas as pd

from wordcost.core.errors import ModelError, noting, warn
from wordcost.core.execution import Execution
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.study import Failure
from wordcost.study.data.exclusions import describe_exclusions
from wordcost.study.plan.advice import advise
from wordcost.study.spec.settings import StudyOptions
from wordcost.study.stages.corpus_run import CorpusRun, PlannedAnalysis
from wordcost.study.stages.correction import corrected, family_key
from wordcost.study.stages.fitted import AnalysisTable, FittedAnalysis
from wordcost.study.stages.record import describe, run_checks
from wordcost.study.stages.views import word_table

log = logging.getLogger("wordcost")


@dataclass(frozen=True)
class Finished:
    """An analysis's record, with its fits and its table of words."""

    record: AnalysisRecord
    fitted: FittedAnalysis
    words: pd.DataFrame


@dataclass(frozen=True)
class _Started:
    run: CorpusRun
    planned: PlannedAnalysis
    fitted: FittedAnalysis
    notes: list[str]
    family: str


def run_analyses(
    runs: list[CorpusRun], options: StudyOptions, execution: Execution
) -> tuple[list[Finished], list[Failure]]:
    """All are fitted before any is checked further, since power depends on how many tests there are."""
    started, failed = list[_Started](), list[tuple[Failure, ModelError]]()
    for run in runs:
        for planned in run.analyses:
            try:
                started.append(_start(run, planned, options, execution))
            except ModelError as error:
                failed.append((Failure(id=planned.id, corpus=run.section.name, error=str(error)), error))
    if not started:
        raise failed[0][1]
    for failure, _ in failed:
        warn(f"{failure.id} could not be analysed, so the report has no results for it. {failure.error}")
    n_tests = Counter(one.family for one in started for test in one.fitted.tests if test.p_value is not None)
    first_of_corpus = {one.run.section.name: one for one in reversed(started)}
    finished = [
        _finish(one, options, n_tests[one.family], one is first_of_corpus[one.run.section.name]) for one in started
    ]
    records = corrected([one.record for one in finished], options.family_of_tests)
    together = [Finished(record, one.fitted, one.words) for record, one in zip(records, finished, strict=True)]
    return together, [failure for failure, _ in failed]


def _start(run: CorpusRun, planned: PlannedAnalysis, options: StudyOptions, execution: Execution) -> _Started:
    with run.speaking():
        table = AnalysisTable.of(planned.plan, planned.join, planned.exclusions, options)
        advise(table.plan, table.rows)
    models = f"{len(table.plan.formulas)} models" if len(table.plan.formulas) > 1 else "one model"
    log.info("Fitting %s: %s on %s rows", planned.id, models, f"{len(table.rows):,}")
    with noting() as notes:
        fitted = FittedAnalysis.of(table, options.seed, execution)
    return _Started(run, planned, fitted, notes, family_key(options.family_of_tests, run.section.name, planned.id))


def _finish(started: _Started, options: StudyOptions, n_tests: int, is_first: bool) -> Finished:
    fitted, planned, section = started.fitted, started.planned, started.run.section
    words = word_table(planned.join, fitted.plan.measure.name, fitted.rows)
    if any(check.is_wanted() for check in section.checks):
        log.info("Checking %s", planned.id)
    with noting() as notes:
        checks = run_checks(fitted, section.checks, n_tests)
    exclusions = describe_exclusions(planned.exclusions, planned.join)
    record = describe(section.name, fitted, exclusions, words, show_text=options.show_text)
    # The text is the same in all of a corpus's analyses, and slow to draw.
    sample = record.sample.changed(text=[]) if record.sample and not is_first else record.sample
    every_note = list(dict.fromkeys([*started.notes, *notes, *record.notes]))
    return Finished(record.changed(checks=checks, sample=sample, notes=every_note), fitted, words)
