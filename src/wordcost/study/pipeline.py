"""Running a study: every check first, then the slow work, then the outputs."""

import json
import logging
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wordcost.errors import noting, suggest
from wordcost.files import digest
from wordcost.models.comparison import holm
from wordcost.models.parallel import check_jobs
from wordcost.options import OptionError, parse_options
from wordcost.predictors.lexical import LEXICAL, POSITIONS, lexical_values
from wordcost.predictors.predictor import Predictor, checked_values, declared
from wordcost.study.analysis import Analysis, analyse
from wordcost.study.cache import library_versions, remember, table_digest
from wordcost.study.exclusions import check_exclusions
from wordcost.study.file import Section, Study, load_study
from wordcost.study.join import Join
from wordcost.study.output import check_output, write_outputs
from wordcost.study.plan import BASELINE, plan_analyses
from wordcost.study.settings import Exclusions
from wordcost.tables import lag_of
from wordcost.version import __version__

log = logging.getLogger("wordcost")
RESULTS_FORMAT = 1
_LIBRARIES = ("numpy", "scipy", "pandas", "wordfreq", "statsmodels", "pymer4", "torch", "transformers")


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """A finished study: its `analyses`, and the `folder` that its report is in."""

    analyses: list[Analysis]
    folder: Path
    _fields: dict[str, Any]

    def to_dict(self) -> dict[str, Any]:
        """The content of results.json."""
        return self._fields | {"analyses": [analysis.to_dict() for analysis in self.analyses]}

    def __repr__(self) -> str:
        return "\n\n".join([*map(repr, self.analyses), f"Report: {self.folder / 'report.html'}"])


class _CorpusRun:
    """One corpus's part of a study. Making it does all the checking and none of the slow work."""

    def __init__(self, section: Section, study: Study) -> None:
        self.section, self.study = section, study
        log.info("Reading %s", section.name)
        with noting() as self.notes, study.origin.pointing(section.name):
            self.corpus = section.reader.load()
            words = self.corpus.words
            own = [column for name, predictor in section.predictors.items() for column in declared(name, predictor)]
            self.columns = [*LEXICAL, *POSITIONS, *own]
            self._check_names()
            self.join = Join(self.corpus, lexical_values(words).assign(**{column.name: np.nan for column in own}))
            self.plans = plan_analyses(section.analysis, self.join, self.columns)
            self.exclusions = parse_options(
                Exclusions, {**self.corpus.exclude, **section.analysis.exclude}, keys=("analysis", "exclude")
            )
            check_exclusions(self.exclusions, self.join)
            self._check_plans()
            self.versions = {name: predictor.prepare(words) for name, predictor in section.predictors.items()}

    def analyses(self, jobs: int) -> list[Analysis]:
        """Score the words and run each analysis."""
        with noting() as notes:
            for name, predictor in self.section.predictors.items():
                self.join.predictors.update(self._values(name, predictor))
        self.notes += [note for note in notes if note not in self.notes]
        options, seed = self.section.analysis, self.study.options.seed
        return [
            analyse(self.section.name, self.join, plan, options, self.exclusions, seed, jobs) for plan in self.plans
        ]

    def describe(self) -> dict[str, Any]:
        """Its entry under `corpora` in results.json."""
        corpus = self.corpus
        return {
            "name": self.section.name,
            "languages": corpus.texts["language"].unique().tolist(),
            "n_texts": len(corpus.texts),
            "n_words": len(corpus.words),
            "n_participants": int(corpus.readings["participant"].nunique()),
            "simulated": corpus.simulated,
            "citation": corpus.citation,
            "licence": corpus.licence,
            "columns": [asdict(column) for column in self.columns],
            "inputs": {name: versions for name, versions in self.versions.items() if versions},
            "notes": [*corpus.notes, *self.notes],
        }

    def _values(self, name: str, predictor: Predictor) -> pd.DataFrame:
        words, versions = self.corpus.words, self.versions[name]
        if versions is None:
            return checked_values(name, predictor, words)

        def compute() -> dict[str, np.ndarray]:
            log.info("Scoring %s with %s", self.section.name, name)
            return {"values": checked_values(name, predictor, words).to_numpy()}

        # Files count by their content, which is in `versions`, so that a study can be moved.
        settings = json.dumps(
            [predictor.model_dump(), versions], default=lambda v: v.name if isinstance(v, Path) else repr(v)
        )
        values = remember("predictors", digest(settings, repr(predictor.declare()), table_digest(words)), compute)[
            "values"
        ]
        return pd.DataFrame(values, columns=[column.name for column in declared(name, predictor)])

    def _check_names(self) -> None:
        names = [column.name for column in self.columns]
        for name in names:
            if names.count(name) > 1:
                raise OptionError(f"Two predictors give a column {name!r}.", remedy="Rename one.", keys=("predictors",))

    def _check_plans(self) -> None:
        for plan in self.plans:
            formulas = list(plan.formulas.values())
            fixed = [name for formula in formulas for name in formula.fixed.columns]
            for name in self.section.analysis.power:
                if name not in fixed:
                    raise OptionError(
                        f"No model has the predictor {name!r}.",
                        remedy=suggest(name, fixed),
                        keys=("analysis", "power"),
                    )
            shown = {lag_of(name)[0] for formula in formulas for name in formula.variables} & {
                "word",
                "participant",
            }
            if shown and not self.study.options.show_text:
                cause = f"With {shown.pop()} as a fixed effect, its values would appear in the report."
                raise OptionError(
                    cause, remedy="Make it a random effect, or set show_text = true.", keys=("show_text",)
                )


def run(
    study: str | os.PathLike[str] | Mapping[str, Any],
    *,
    out: str | os.PathLike[str] | None = None,
    jobs: int = 1,
) -> Results:
    """Run a study file, or the same settings as a dictionary, and write its report to `out` or the study's `output`."""
    loaded = load_study(study)
    folder, options = loaded.output if out is None else Path(out), loaded.options
    check_jobs(jobs)
    check_output(folder)
    runs = [_CorpusRun(section, loaded) for section in loaded.sections]
    analyses = [analysis for one in runs for analysis in one.analyses(jobs)]
    _correct([analysis._fields for analysis in analyses])
    fields = {"format": RESULTS_FORMAT, "title": options.title, "description": options.description}
    versions = {"wordcost": __version__} | library_versions(_LIBRARIES)
    details = {"seed": options.seed, "versions": versions, "corpora": [one.describe() for one in runs]}
    results = Results(analyses, folder, fields | details)
    log.info("Writing the report")
    write_outputs(results.to_dict(), {a.id: a.table for a in analyses} if options.show_text else {}, folder)
    return results


def _correct(analyses: list[dict[str, Any]]) -> None:
    """Holm's correction over the whole study, for each kind of test."""
    for kind in ("tests", "held_out", "unique_contributions", "linearity"):
        rows = [row for analysis in analyses for row in analysis[kind] if row["p_value"] is not None]
        for row, corrected in zip(rows, holm([row["p_value"] for row in rows]), strict=True):
            row["p_holm"] = float(corrected)
    for analysis in analyses:
        corrected = {row["model"]: row["p_holm"] for row in analysis["tests"] if row["against"] == BASELINE}
        for row in analysis["comparison"]:
            row["p_holm"] = None if row["p_value"] is None else corrected[row["name"]]
