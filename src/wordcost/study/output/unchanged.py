"""Knowing that a folder already holds just what a run would write."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wordcost.core.cache import recall, store
from wordcost.core.errors import warn
from wordcost.core.fingerprints import NoFingerprintError, content_fingerprint, package_fingerprint, table_digest
from wordcost.core.storage import digest, digest_file
from wordcost.study.output.provenance import describe_corpus, software
from wordcost.study.spec.file import Study
from wordcost.study.stages.corpus_run import CorpusRun

_STAGE = "runs"


@dataclass(frozen=True)
class Receipt:
    """The checksums of a run's outputs and its warnings, cached under a `key` for all that went into it.

    The corpora are read and scored first, so that the key covers their values, wherever those came from.
    """

    folder: Path
    key: str

    @classmethod
    def of(cls, study: Study, runs: list[CorpusRun], folder: Path, *, report: bool) -> "Receipt | None":
        """None if the study has a setting whose content cannot be read."""
        try:
            sections = [(one.regions, one.analysis, one.robustness) for one in study.sections]
            written = [report, study.options.report_language]
            settings = content_fingerprint(
                [str(study.origin.path), study.origin.text, sections, written, str(folder), software(study)]
            )
        except NoFingerprintError:
            return None
        corpora = [describe_corpus(run).model_dump_json() for run in runs]
        values = [table_digest(run.scorer[name].to_frame()) for run in runs for name in run.scorer.computed]
        return cls(folder, digest(package_fingerprint(), settings, *corpora, *values))

    def holds(self) -> bool:
        """Whether every output is as that run left it. If so, its warnings are given again."""
        stored = recall(_STAGE, self.key)
        if stored is None or self._checksums(stored["files"].tolist()) != stored["checksums"].tolist():
            return False
        for note in stored["warnings"].tolist():
            warn(note)
        return True

    def keep(self, checksums: dict[str, str], warnings: list[str]) -> None:
        """Note what was written, by the name of each file."""
        lists = {"files": list(checksums), "checksums": list(checksums.values()), "warnings": warnings}
        store(_STAGE, self.key, {name: np.array(values, dtype=str) for name, values in lists.items()})

    def _checksums(self, files: list[str]) -> list[str]:
        return [digest_file(self.folder / name) if (self.folder / name).is_file() else "" for name in files]
