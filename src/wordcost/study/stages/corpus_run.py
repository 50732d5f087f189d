"""One corpus's part of a study."""

import json
import logging
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wordcost.core.cache import remember
from wordcost.core.errors import noting, suggest
from wordcost.core.fingerprints import table_digest
from wordcost.core.options import OptionError, choose
from wordcost.core.storage import digest
from wordcost.gaze.anchored import WordRegions
from wordcost.gaze.readings import measurer
from wordcost.gaze.regions import Regions
from wordcost.predictors.lexical import LEXICAL, POSITIONS, lexical_values
from wordcost.predictors.predictor import Predictor, checked_values, declared
from wordcost.study.data.exclusions import settle_exclusions
from wordcost.study.data.join import Join, WordLevel
from wordcost.study.data.privacy import check_private
from wordcost.study.output.provenance import provenance
from wordcost.study.plan.planning import Plan, plan_analyses
from wordcost.study.plan.specifications import KEYS, Specification, specify
from wordcost.study.results import Analysis
from wordcost.study.spec.file import Section, Study
from wordcost.study.spec.settings import Exclusions
from wordcost.study.stages.analysis import analyse, analysis_id
from wordcost.study.stages.robustness import curves

log = logging.getLogger("wordcost")
_WORDS = "word"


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
            joins = self._joins()
            self.sets = [self._prepared(join) for name in section.regions or [_WORDS] for join in joins(name)]
            self.specifications = self._specify(joins)
            self.versions = {name: predictor.prepare(words) for name, predictor in section.predictors.items()}

    def analyses(self, jobs: int) -> list[Analysis]:
        """Score the words and run each analysis."""
        with noting() as notes:
            for name, predictor in self.section.predictors.items():
                self.predictors.update(self._values(name, predictor))
        self.notes += [note for note in notes if note not in self.notes]
        options, study = self.section.analysis, self.study.options
        units = {column.name: column.unit for column in self.columns if column.unit}
        analyses = [
            analyse(self.section.name, one.join, plan, options, one.exclusions, study, units, jobs)
            for one in self.sets
            for plan in one.plans
        ]
        for analysis in analyses[1:] if study.show_text else ():  # The text is the same in all, and slow to draw.
            analysis._fields["sample"]["text"] = []
        return analyses

    def curves(self, jobs: int) -> list[dict[str, Any]]:
        """Its entries under `robustness` in results.json. The words must have been scored."""
        if not self.specifications:
            return []
        name = self.section.name
        log.info("Fitting %s: %d specifications", name, len(self.specifications))
        with noting() as notes:
            found = curves(
                self.specifications, self.section.analysis, show_text=self.study.options.show_text, jobs=jobs
            )
        self.notes += [note for note in notes if note not in self.notes]
        shared = {"corpus": name, "simulated": self.corpus.simulated}
        return [{"id": f"{name}-robustness-{i}"} | shared | curve for i, curve in enumerate(found, 1)]

    @property
    def ids(self) -> list[str]:
        """Those of the analyses that it will run."""
        return [analysis_id(self.section.name, one.join, plan) for one in self.sets for plan in one.plans]

    def _joins(self) -> Callable[[str], list[Join]]:
        """A function from a region set's name to its join, or to one for each label if they are analysed apart."""
        corpus, options = self.corpus, self.section.analysis
        source = measurer(corpus, self.section.fixations)
        contrasts = {name: next(iter(by_column.items())) for name, by_column in options.contrasts.items()}
        every_word = WordRegions().build(_WORDS, corpus.words)
        rules = {column.name: column.combine for column in self.columns}
        shared = WordLevel(corpus, source.measure(every_word), self.predictors, rules, contrasts)

        def joined(regions: Regions) -> Join:
            join = Join(shared, regions, shared.readings if regions is every_word else source.measure(regions))
            join.check_contrasts()
            return join

        @cache
        def joins(name: str) -> list[Join]:
            settings = self.section.regions.get(name)
            regions = settings.build(name, corpus.words) if settings else every_word
            apart = settings and settings.separately
            return list(map(joined, map(regions.only, regions.table["label"].unique()) if apart else [regions]))

        return joins

    def _prepared(self, join: Join) -> _RegionSet:
        options = self.section.analysis
        plans = plan_analyses(options, join, self.columns)
        for plan in plans:
            self._check_plan(plan, join)
        return _RegionSet(join, plans, settle_exclusions(options.exclude, join))

    def _specify(self, joins: Callable[[str], list[Join]]) -> list[Specification]:
        section = self.section
        if section.robustness is None:
            return []
        names = dict.fromkeys(section.robustness.regions or section.regions or [_WORDS])
        for name in names:
            choose(name, dict.fromkeys([_WORDS, *section.regions]), "region set", (*KEYS, "regions"))
        chosen = [join for name in names for join in joins(name)]
        return specify(section.analysis, section.robustness, chosen, section.predictors, self.columns)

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
        } | provenance(self.section, corpus, show_text=self.study.options.show_text)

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
