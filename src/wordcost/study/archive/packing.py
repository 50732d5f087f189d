"""Gathering an archive's files, and running them once to show that they give the study's numbers."""

import json
import logging
import os
import shutil
import tempfile
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from wordcost.core.errors import InputError, ModelError, StudyError, muted, warn
from wordcost.core.execution import Execution
from wordcost.core.storage import at_home, digest_file, writing
from wordcost.corpora.corpus import Corpus
from wordcost.corpora.formats.archived import store_corpus
from wordcost.files.export import write_csv
from wordcost.predictors.predictor import Method
from wordcost.predictors.supplied.archived import store_predictor
from wordcost.report.document import write_manifest
from wordcost.report.formats.refit import write_refit
from wordcost.results.study import StudyRecord
from wordcost.study.archive import anonymity, settings
from wordcost.study.archive.guide import guide
from wordcost.study.archive.licences import is_published, reason_to_withhold
from wordcost.study.archive.numbers import check_same, main_numbers, not_repeated
from wordcost.study.output.writing import check_folder
from wordcost.study.pipeline import analyse, checked_runs
from wordcost.study.results import Results
from wordcost.study.spec.file import Study, load_study
from wordcost.study.stages.corpus_run import CorpusRun

log = logging.getLogger("wordcost")
ARCHIVE_FORMAT = 1


def archive(
    study: str | os.PathLike[str] | Mapping[str, Any], out: str | os.PathLike[str] = "archive.zip", *, jobs: int = 1
) -> Path:
    """Pack a study, with its anonymised data, its manifest and its R scripts, into a zip file. Returns that file.

    Args:
        study: The path of a study file, or the same settings as a dictionary.
        out: The zip file to write.
        jobs: How many processes to use; -1 for one on each core.

    >>> import pandas as pd, wordcost
    >>> words = wordcost.split_words("Old dogs bark.")[["text_id", "position", "word"]]
    >>> times = words.merge(pd.DataFrame({"participant": ["Ann", "Ben"]}), how="cross")
    >>> times.assign(total=[280, 340, 330, 375, 420, 490]).to_csv("simulated.csv", index=False)
    >>> corpora = {"lab": {"path": "simulated.csv", "language": "en", "simulated": True}}
    >>> archive({"format": 2, "corpora": corpora, "analysis": {"baseline": "length"}}, "dogs.zip").name
    'dogs.zip'
    """
    target, execution = at_home(out), Execution(jobs)
    if target.suffix.lower() != ".zip" or target.is_dir():
        raise InputError("An archive is a zip file.", remedy="Give a name that ends in .zip.", path=target)
    check_folder(target.parent)
    original = load_study(study)
    runs = checked_runs(original)
    if any(target.resolve() == path.resolve() for path in settings.input_files(original)):
        raise InputError("The study reads this file.", remedy="Give the archive another name.", path=target)
    with tempfile.TemporaryDirectory() as scratch:
        _Packing(original, runs, Path(scratch), execution).gather()
        with writing(target) as path, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as packed:
            for name, file in _files(Path(scratch)).items():
                packed.write(file, f"{target.stem}/{name}")
    return target


@dataclass(frozen=True)
class _Packing:
    study: Study
    runs: list[CorpusRun]
    folder: Path
    execution: Execution

    @cached_property
    def _withheld(self) -> dict[str, str]:
        return {run.section.name: reason for run in self.runs if (reason := reason_to_withhold(run))}

    @cached_property
    def _codes(self) -> dict[str, str]:
        """A published corpus that is left out will be read again under its own codes."""
        coded = [run for run in self.runs if run.section.name not in self._withheld or not is_published(run)]
        return anonymity.participant_codes(run.corpus for run in coded)

    def gather(self) -> None:
        """Write every file of the archive into the folder."""
        given = settings.given_settings(self.study)
        results, packed, rerun = self._results(self.study, self.runs), dict[str, Corpus](), given
        record = results._record
        if self.study.options.show_text:
            packed = self._store(record)
            rerun = settings.reading_the_archive(given, self.study, packed)
            results = self._rerun(rerun, packed)
            check_same(record, results._record)
        for name, keys in (("study.toml", rerun), ("original-study.toml", given)):
            text = settings.as_toml(
                anonymity.with_codes(settings.with_paths(keys, self.study, self._place), self._codes)
            )
            (self.folder / name).write_text(text, "utf-8")
            if names := anonymity.names_in(text, self._codes):
                warn(f"The archive's {name} still has the name {', '.join(names)}. Remove it if it is a participant's.")
        self._write_scripts(results)
        write_csv(main_numbers(record), self.folder / "numbers.csv")
        kept = {name: anonymity.further_columns(corpus) for name, corpus in packed.items()}
        (self.folder / "README.md").write_text(guide(record, self._withheld, kept), "utf-8")
        self._write_manifest(record)
        for name, reason in self._withheld.items():
            warn(f"The archive leaves out the words and readings of {name}. {reason}")
        for name in filter(kept.get, kept):
            columns = ", ".join(kept[name])
            warn(f"The archive keeps these columns of {name}. Check that none identifies anyone: {columns}.")

    def _results(self, study: Study, runs: list[CorpusRun]) -> Results:
        for run in runs:
            run.score()
        return analyse(study, runs, self.folder, self.execution)

    def _store(self, record: StudyRecord) -> dict[str, Corpus]:
        """Every predictor's values, and the corpora that may be passed on, which are returned."""
        packed, given = {}, settings.given_settings(self.study)
        for run, described in zip(self.runs, record.corpora, strict=True):
            corpus = run.section.name
            for name, predictor in run.section.predictors.items():
                values = {column.name: run.scorer[f"{name}_{column.name}"] for column in predictor.declare()}
                method = described.predictors[name].method
                assert method
                path = self.folder / settings.predictor_file(corpus, name)
                store_predictor(predictor, Method(**dict(method)), run.corpus.words.assign(**values), path)
            if corpus not in self._withheld:
                packed[corpus] = anonymity.anonymised(run.corpus, self._codes, settings.about_columns(given, corpus))
                store_corpus(packed[corpus], self.folder / settings.corpus_file(corpus))
        return packed

    def _rerun(self, keys: settings.Settings, packed: Mapping[str, Corpus]) -> Results:
        """What is left out of the archive is read from where it is, under its own participants' names."""
        log.info("Running the archived study, to compare its numbers")
        keys = settings.with_paths(keys, self.study, lambda _, path: str(path.absolute()))
        trial = self.folder / "study.toml"
        names = anonymity.participant_codes(run.corpus for run in self.runs if run.section.name in packed)
        codes = {name: self._codes[name] for name in names}
        trial.write_text(settings.as_toml(anonymity.with_codes(keys, codes)), "utf-8")
        try:
            with muted():  # The original run has given the same warnings.
                study = load_study(trial)
                return self._results(study, checked_runs(study))
        except (ModelError, StudyError) as error:
            raise not_repeated(f"cannot be run. {error.cause}") from None

    def _place(self, keys: settings.Keys, path: Path) -> str:
        """Only a table of regions is copied. Other files may hold names, or be under licences of their own."""
        name = "-".join(keys) + (path.suffix if path.is_file() else "")
        owners = [keys[1]] if keys[0] == "corpora" else list(self.study.options.corpora)
        if "regions" not in (keys[0], *keys[2:3]) or self._withheld.keys() & owners:
            return f"not-included/{name}"
        with writing(self.folder / "data" / name) as copy:
            shutil.copyfile(path, copy)
        return f"data/{name}"

    def _write_scripts(self, results: Results) -> None:
        for analysis in results.analyses:
            write_refit(analysis._record, analysis.table, self.folder / "r")
            if analysis._record.corpus in self._withheld:
                (self.folder / "r" / f"{analysis.id}.tsv.gz").unlink()

    def _write_manifest(self, record: StudyRecord) -> None:
        """A user's own files are often named after their participants."""
        corpora = [
            corpus if is_published(run) else corpus.changed(files=[file.changed(name=None) for file in corpus.files])
            for run, corpus in zip(self.runs, record.corpora, strict=True)
        ]
        checksums = {name: digest_file(file) for name, file in _files(self.folder).items()}
        write_manifest(record.changed(corpora=corpora), self.folder)
        path = self.folder / "manifest.json"
        manifest = json.loads(path.read_text("utf-8")) | {"archive": {"format": ARCHIVE_FORMAT, "files": checksums}}
        path.write_text(json.dumps(manifest, indent=1, ensure_ascii=False) + "\n", "utf-8")


def _files(folder: Path) -> dict[str, Path]:
    return {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}
