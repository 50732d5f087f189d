"""One corpus's part of a study."""

import json
import logging
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wordcost.errors import noting, suggest
from wordcost.files import digest
from wordcost.gaze.anchored import WordRegions
from wordcost.gaze.readings import measurer
from wordcost.gaze.regions import Regions
from wordcost.options import OptionError
from wordcost.predictors.lexical import LEXICAL, POSITIONS, lexical_values
from wordcost.predictors.predictor import Predictor, checked_values, declared
from wordcost.study.analysis import Analysis, analyse, analysis_id
from wordcost.study.cache import remember, table_digest
from wordcost.study.exclusions import settle_exclusions
from wordcost.study.file import Section, Study
from wordcost.study.join import Join, WordLevel
from wordcost.study.plan import Plan, plan_analyses
from wordcost.study.privacy import check_private
from wordcost.study.settings import Exclusions

log = logging.getLogger("wordcost")


@dataclass(frozen=True)
class _RegionSet:
    join: Join
    plans: list[Plan]
    exclusions: Exclusions


class CorpusRun:
    """Making one does all the checking and none of the slow work."""

    def __init__(self, section: Section, study: Study) -> None:
        self.section, self.study = section, study
        log.info("Reading %s", section.name)
        with noting() as self.notes, study.origin.pointing(section.name):
            self.corpus = section.reader.load()
            self.corpus.require_words()
            words = self.corpus.words
            own = [column for name, predictor in section.predictors.items() for column in declared(name, predictor)]
            self.columns = [*LEXICAL, *POSITIONS, *own]
            self._check_names()
            self.predictors = lexical_values(words).assign(**{column.name: np.nan for column in own})
            self.sets = self._region_sets()
            self.versions = {name: predictor.prepare(words) for name, predictor in section.predictors.items()}

    def analyses(self, jobs: int) -> list[Analysis]:
        """Score the words and run each analysis."""
        with noting() as notes:
            for name, predictor in self.section.predictors.items():
                self.predictors.update(self._values(name, predictor))
        self.notes += [note for note in notes if note not in self.notes]
        options, study = self.section.analysis, self.study.options
        return [
            analyse(self.section.name, one.join, plan, options, one.exclusions, study, jobs)
            for one in self.sets
            for plan in one.plans
        ]

    @property
    def ids(self) -> list[str]:
        """Those of the analyses that it will run."""
        return [analysis_id(self.section.name, one.join, plan) for one in self.sets for plan in one.plans]

    def _region_sets(self) -> list[_RegionSet]:
        corpus, options = self.corpus, self.section.analysis
        source = measurer(corpus, self.section.fixations)
        contrasts = {name: next(iter(by_column.items())) for name, by_column in options.contrasts.items()}
        every_word = WordRegions().build("word", corpus.words)
        rules = {column.name: column.combine for column in self.columns}
        shared = WordLevel(corpus, source.measure(every_word), self.predictors, rules, contrasts)

        def prepared(regions: Regions) -> _RegionSet:
            join = Join(shared, regions, shared.readings if regions is every_word else source.measure(regions))
            join.check_contrasts()
            plans = plan_analyses(options, join, self.columns)
            for plan in plans:
                self._check_plan(plan, join)
            return _RegionSet(join, plans, settle_exclusions(options.exclude, join))

        chosen = []
        for name, settings in self.section.regions.items():
            regions = settings.build(name, corpus.words)
            chosen += (
                [regions.only(label) for label in regions.table["label"].unique()] if settings.separately else [regions]
            )
        return list(map(prepared, chosen or [every_word]))

    def describe(self) -> dict[str, Any]:
        """Its entry under `corpora` in results.json."""
        corpus = self.corpus
        return {
            "name": self.section.name,
            "languages": corpus.texts["language"].unique().tolist(),
            "n_texts": len(corpus.texts),
            "n_words": len(corpus.words),
            "n_participants": corpus.n_participants,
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

    def _check_plan(self, plan: Plan, join: Join) -> None:
        formulas = list(plan.formulas.values())
        fixed = [name for formula in formulas for name in formula.fixed.columns]
        for name in self.section.analysis.power:
            if name not in fixed:
                raise OptionError(
                    f"No model has the predictor {name!r}.",
                    remedy=suggest(name, fixed),
                    keys=("analysis", "power"),
                )
        if not self.study.options.show_text:
            check_private(formulas, join)
