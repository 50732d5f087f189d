"""One corpus's part of a study."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from wordcost.core.errors import noting, warn
from wordcost.core.execution import Execution
from wordcost.core.options import choose
from wordcost.gaze.anchored import WordRegions
from wordcost.gaze.readings import measurer
from wordcost.gaze.regions import Regions
from wordcost.predictors.lexical import POSITIONS
from wordcost.predictors.scoring import Scorer
from wordcost.results.curves import Curve
from wordcost.study.data.contrasts import check_contrasts
from wordcost.study.data.exclusions import settle_exclusions
from wordcost.study.data.factors import check_factors
from wordcost.study.data.join import Contrast, Join, WordLevel
from wordcost.study.data.privacy import check_private
from wordcost.study.data.table import check_early
from wordcost.study.plan.design import design_regions, labels_in_design, words_with_design
from wordcost.study.plan.plan import Plan
from wordcost.study.plan.planning import Planner
from wordcost.study.plan.specifications import KEYS, Specification, specify
from wordcost.study.spec.file import Section, Study
from wordcost.study.spec.settings import Exclusions
from wordcost.study.stages.record import analysis_id
from wordcost.study.stages.robustness import curves

log = logging.getLogger("wordcost")
_WORDS = "word"


@dataclass(frozen=True)
class PlannedAnalysis:
    """A corpus, a region set or just its regions with one `label`, and a measure."""

    id: str
    plan: Plan
    join: Join
    exclusions: Exclusions
    region_set: str
    label: str


class CorpusRun:
    """Making one does all the checking and none of the slow work.

    `notes` are the warnings about the whole corpus. Of the `regions` that are described, the `analyses` are fitted.
    """

    def __init__(self, section: Section, study: Study) -> None:
        self.section, self.study, self.notes = section, study, list[str]()
        self._joins: dict[str, dict[str, Join]] = {}
        log.info("Reading %s", section.name)
        with self.speaking():
            self.corpus = section.reader.load()
            self.corpus.require_words()
            self.scorer = Scorer(self.corpus.words, section.predictors, cached=True)
            built_in = [self.scorer.columns[name] for name in self.scorer.built_in]
            self.columns = {column.name: column for column in (*built_in, *POSITIONS)} | self.scorer.columns
            self.columns |= {column.name: column for column in self.corpus.columns}
            self._planner = Planner(section.analysis, section.measures, self.columns, study.options.strict)
            self._source = measurer(self.corpus, section.fixations)
            self._every_word = WordRegions().build(_WORDS, self.corpus.words)
            contrasts = {name: Contrast(*next(iter(own.items()))) for name, own in section.analysis.contrasts.items()}
            readings, factors = self._source.measure(self._every_word), section.analysis.factors
            self._shared = WordLevel(self.corpus, readings, self.scorer, contrasts, factors)
            self._region_sets = design_regions(section.regions, self.corpus.words) if factors else section.regions
            if factors:
                check_factors(Join(self._shared, self._every_word, readings))
            self._plan()
            for planned in self.analyses:
                check_early(planned.join, planned.plan.measure, planned.plan.needed, planned.exclusions)
            self.scorer.prepare()

    @contextmanager
    def speaking(self) -> Iterator[None]:
        """Keep the block's warnings, and point its errors at the study's lines for this corpus."""
        with noting() as notes, self.study.origin.pointing(self.section.name):
            yield
        self.notes += [note for note in notes if note not in self.notes]

    def score(self) -> None:
        """Compute the predictors, and plan again, now that their values are known."""
        with self.speaking():
            if self.section.predictors:
                log.info("Scoring %s", self.section.name)
                self.scorer.score()
                self._plan()
            if not self.study.options.strict:  # Format 1's analysis table always has them.
                self.scorer.add_if_possible(self.scorer.built_in)

    def curves(self, execution: Execution) -> list[Curve]:
        """Its specification curves."""
        if not self._specifications:
            return []
        log.info("Fitting %s: %d specifications", self.section.name, len(self._specifications))
        with self.speaking():
            return curves(self.section.name, self._specifications, execution, show_text=self.study.options.show_text)

    def _plan(self) -> None:
        section, options = self.section, self.study.options
        self.regions: list[PlannedAnalysis] = []
        joins = [(name, *one) for name in self._region_sets or [_WORDS] for one in self._joins_of(name).items()]
        for region_set, label, join in joins:
            check_contrasts(join)
            plans = self._planner.plans(join)
            exclusions = settle_exclusions(section.analysis.exclude, join, strict=options.strict)
            for check in section.checks:
                check.check_corpus(join)
            for plan in plans:
                for check in section.checks:
                    check.prepare(plan)
                    if check.is_wanted() and not check.has_work(plan):
                        warn(f"{check.section.name} gives nothing here, since it checks [analysis.models].")
                if not options.show_text:
                    check_private(plan.formulas.values(), join)
                name = analysis_id(section.name, join.regions.name, plan.measure.name)
                self.regions.append(PlannedAnalysis(name, plan, join, exclusions, region_set, label))
        critical = section.analysis.critical_regions
        for label in critical:
            choose(label, dict.fromkeys(one.label for one in self.regions), "region", ("analysis", "critical_regions"))
        self.analyses = [one for one in self.regions if one.label in critical or not critical]
        for name in section.measures if len(self.study.sections) == 1 else ():
            choose(
                name,
                dict.fromkeys([*self.analyses[0].join.names, *self._shared.readings]),
                "measure",
                ("measures", name),
            )
        self._specifications = self._specify()

    def _joins_of(self, name: str) -> dict[str, Join]:
        """A region set's join under its name, or one for each label if they are analysed apart."""

        def joined(regions: Regions) -> Join:
            readings = self._shared.readings if regions is self._every_word else self._source.measure(regions)
            return Join(self._shared, regions, readings)

        if name not in self._joins:
            settings = self._region_sets.get(name)
            regions = settings.build(name, words_with_design(self.corpus)) if settings else self._every_word
            if not (settings and settings.separately):
                self._joins[name] = {name: joined(regions)}
            else:
                labels = labels_in_design(joined(regions)) if self._shared.factors else regions.table["label"].unique()
                self._joins[name] = {label: joined(regions.only(label)) for label in labels}
        return self._joins[name]

    def _specify(self) -> list[Specification]:
        section = self.section
        if section.robustness is None:
            return []
        names = dict.fromkeys(section.robustness.regions or self._region_sets or [_WORDS])
        for name in names:
            choose(name, dict.fromkeys([_WORDS, *self._region_sets]), "region set", (*KEYS, "regions"))
        joins = [join for name in names for join in self._joins_of(name).values()]
        return specify(self._planner, section.robustness, joins, section.predictors)
