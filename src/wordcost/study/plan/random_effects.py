"""The random effects that a test needs: one for each unit that its terms are repeated over (Barr et al. 2013)."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations

import pandas as pd

from wordcost.core.columns import Variable
from wordcost.core.errors import warn
from wordcost.models.engines.scaling import independent_columns
from wordcost.models.formula.algebra import Term, Terms, is_smooth, variables_of
from wordcost.models.formula.design import Coder
from wordcost.models.formula.terms import INTERCEPT_ONLY, Formula, RandomTerm
from wordcost.results.fits import BASELINE
from wordcost.study.data.join import REGION_ID, SENTENCE_ID, WORD_FORM
from wordcost.study.plan.design import factors_of
from wordcost.study.plan.nesting import Nesting
from wordcost.study.plan.plan import Plan, directly_nested
from wordcost.study.plan.spillover import lower_order
from wordcost.study.spec.settings import Slopes

# A column with no more values than this is a design's factor, and with fewer texts than this they are no sample.
_FEW = 8
_CURVE_SIZE = 5
# The share of rows that follow another of their trial, beyond which trials are a grouping.
_REPEATED = 0.1


def settle(plan: Plan, rows: pd.DataFrame) -> Plan:
    """The plan for these rows, with the intercepts and slopes that the study asks for."""
    needs = Needs(plan, Nesting(rows))
    # Where a predictor applies to every row, its indicator says nothing.
    idle = [term for term in plan.indicators if any(rows[c].nunique() == 1 for c in term[0].columns() if c in rows)]
    # A region that only some conditions have cannot show every effect.
    lost = {name for name in plan.options.factors if rows[name].nunique() == 1}
    idle += [term for one in plan.formulas.values() for term in one.fixed.terms if lost & set(factors_of(term))]
    tested = [term for terms in plan.tested.values() for term in terms]
    every = Terms(False, tuple(dict.fromkeys(term for one in plan.formulas.values() for term in one.fixed.terms)))
    differing = [term for pair in plan.references.items() for term in _differing(plan.formulas, *pair)]
    intercepts = needs.intercepts(differing, every) if plan.options.add_intercepts else []
    formulas = {}
    for name, formula in plan.formulas.items():
        formula = formula.with_terms([term for term in formula.fixed.terms if term not in idle]) if idle else formula
        formula = needs.for_means(formula) if plan.word_means else formula
        formula = needs.maximal(formula) if plan.design else formula
        formulas[name] = needs.with_slopes(needs.with_intercepts(formula, intercepts), tested, every, True)
    if "per_comparison" not in needs.slopes.values():
        groups = needs.neighbours(differing) if plan.options.add_intercepts else []
        return replace(plan, formulas={name: needs.with_intercepts(one, groups) for name, one in formulas.items()})
    others = [name for name in formulas if name != BASELINE] if plan.strict and not plan.options.against else []
    nested = [
        (a, b)
        for a, b in permutations(others, 2)
        if formulas[a].beyond(formulas[b]) and not formulas[b].beyond(formulas[a])
    ]
    pairs = {names: needs.pair(formulas, *names) for names in [*plan.references.items(), *directly_nested(nested)]}
    return replace(plan, formulas=formulas, pairs=pairs)


def _differing(formulas: dict[str, Formula], model: str, against: str) -> list[Term]:
    return formulas[model].beyond(formulas[against]) + formulas[against].beyond(formulas[model])


@dataclass(frozen=True)
class Needs:
    """What the tests of one plan need, on its rows."""

    plan: Plan
    nesting: Nesting

    @cached_property
    def item(self) -> str:
        """What the materials are sampled as: an experiment's items, or else regions.

        An effect of something that holds for a whole trial, such as the reader's group, differs from text to text.
        """
        nesting = self.nesting
        if "item" in self.plan.units:
            return "item"
        terms = [term for own in self.plan.tested.values() for term in own if nesting.varying_part(term, REGION_ID)]
        of_trials = all(nesting.is_constant_in_trials(variable.name) for variable in variables_of(terms))
        return "text_id" if terms and of_trials and nesting.n_levels("text_id") >= _FEW else REGION_ID

    @property
    def slopes(self) -> dict[str, Slopes]:
        """How the study asks for the slopes by each group."""
        return {"participant": self.plan.options.participant_slopes, self.item: self.plan.options.item_slopes}

    def intercepts(self, terms: list[Term], among: Terms) -> list[str]:
        """The groups that need an intercept, if these terms are tested among those."""
        nesting, columns = self.nesting, [variable.name for variable in variables_of(terms)]
        # Means have no readers to tell of, but texts were read by different ones, or at different times.
        groups = ["participant", "item", *(["text_id", SENTENCE_ID] if self.plan.word_means else [])]
        for name in columns:
            if self.item == "item" and (nesting.is_constant(name, "item") or self._is_manipulated(name)):
                continue
            passages = [unit for unit in ("text_id", SENTENCE_ID) if nesting.is_constant(name, unit)]
            if passages:
                groups.append(passages[0])
            elif nesting.is_constant(name, REGION_ID):
                groups += [REGION_ID, WORD_FORM]
        if WORD_FORM in among.columns:
            groups = [group for group in groups if group != WORD_FORM]
        return [group for group in dict.fromkeys(groups) if group in self.plan.units and nesting.groups_rows(group)]

    def neighbours(self, terms: list[Term]) -> list[str]:
        """The types of neighbouring words, where one of them fixes a tested lag.

        Whatever else makes a type hard spills over too, and would pass for the lag's effect.
        """
        if self.item == "item":
            return []
        forms = {v.name: Variable(WORD_FORM, v.lag).name for v in variables_of(terms) if v.lag}
        known = {name: form for name, form in forms.items() if self.nesting.groups_rows(form)}
        return list(dict.fromkeys(form for name, form in known.items() if self.nesting.is_constant(name, form)))

    def _is_manipulated(self, name: str) -> bool:
        """Whether it tells an item's versions apart, so that its slope by item stands for their own differences."""
        return self.nesting.is_constant(name, "text_id") and self.nesting.n_levels(name) <= _FEW

    def pair(self, formulas: dict[str, Formula], model: str, against: str) -> dict[str, Formula]:
        """Two models, both with slopes for the terms in which they differ."""
        own, other = formulas[model], formulas[against]
        # Random terms that only the model had would be tested along with its predictors.
        both = {against: other.with_random(own.random) if own.beyond(other) else other, model: own}
        terms, among = _differing(formulas, model, against), Terms(False, other.fixed.terms + own.fixed.terms)
        groups = self.neighbours(terms) if self.plan.options.add_intercepts else []
        both = {name: self.with_intercepts(one, groups) for name, one in both.items()}
        return {name: self.with_slopes(one, terms, among, "per_comparison") for name, one in both.items()}

    def for_testing(self, formula: Formula, terms: list[Term]) -> Formula:
        """The formula with all that the study would add for a test of these of its terms."""
        intercepts = (
            self.intercepts(terms, formula.fixed) + self.neighbours(terms) if self.plan.options.add_intercepts else []
        )
        formula = self.with_slopes(self.with_intercepts(formula, intercepts), terms, formula.fixed, True)
        return self.with_slopes(formula, terms, formula.fixed, "per_comparison")

    def for_means(self, formula: Formula) -> Formula:
        """Without the random effects by participant or by word, which one row for each word cannot have."""
        lost = {"participant", *(name for name in (REGION_ID, "item") if not self.nesting.groups_rows(name))}
        return formula.with_random(term for term in formula.random if not lost & set(term.group))

    def maximal(self, formula: Formula) -> Formula:
        """With all the random effects that a factorial design allows. A trial with several rows gets an intercept."""
        terms, rows = [term for term in self.plan.design if term in formula.fixed], self.nesting.rows
        if self.plan.options.add_intercepts:
            formula = self.with_intercepts(formula, list(filter(self.nesting.groups_rows, ("participant", "item"))))
            trials = RandomTerm(INTERCEPT_ONLY, ("participant", "text_id"))
            is_repeated = rows.duplicated(list(trials.group)).mean() > _REPEATED
            if is_repeated and not formula.has_intercept_by(*trials.group):
                formula = formula.with_random([*formula.random, trials])
        for group in [group for group, wanted in self.slopes.items() if wanted]:
            formula = self._with_estimable(formula, self.slopes_by(group, terms, formula.fixed), group)
        return formula

    def lacking(self, formula: Formula, groups: list[str]) -> list[str]:
        """Those of the groups for which it has no intercept, under that name or another, and no fixed effect."""
        had = [term.group[0] for term in formula.random if term.effects.intercept and len(term.group) == 1]
        had += [str(node) for term in formula.fixed.terms for node in term if str(node) in groups and len(term) == 1]
        had += [REGION_ID] if formula.has_intercept_by("text_id", "position") else []
        new: list[str] = []
        for group in groups:
            new += [] if any(self.nesting.are_alike(group, other) for other in had + new) else [group]
        return new

    def with_intercepts(self, formula: Formula, groups: list[str]) -> Formula:
        """The formula with the intercepts that it lacks."""
        new = [RandomTerm(INTERCEPT_ONLY, (group,)) for group in self.lacking(formula, groups)]
        return formula.with_random([*formula.random, *new])

    def slopes_by(self, group: str, terms: list[Term], among: Terms) -> list[Term]:
        """The parts of the terms that vary within the group; from format 2 on, those of their lower-order terms too."""
        if not self.nesting.groups_rows(group):
            return []
        # A smooth has no slope of its own. Its variables have theirs, and `with_slopes` adds curves.
        terms = [part for t in terms for part in ([(node,) for node in t[0].arguments] if is_smooth(t) else [t])]
        parts = [part for term in terms for part in lower_order(term, among)] if self.plan.strict else []
        if parts and group == REGION_ID:  # A term that cannot vary within a region needs no slopes for its parts.
            parts = [
                part for term in terms if self.nesting.varying_part(term, group) for part in lower_order(term, among)
            ]
        slopes = (self.nesting.varying_part(term, group) for term in parts + terms)
        return list({frozenset(slope): slope for slope in slopes if slope}.values())

    def with_slopes(self, formula: Formula, terms: list[Term], among: Terms, when: Slopes) -> Formula:
        """The formula with slopes for the terms, by each group for which the study asks for them in this way."""
        for group in [group for group, wanted in self.slopes.items() if wanted == when]:
            formula = self._with_estimable(formula, self.slopes_by(group, terms, among), group)
            formula = formula.with_random([*formula.random, *self._curves(formula, terms, group)])
        return formula

    def _curves(self, formula: Formula, terms: list[Term], group: str) -> list[RandomTerm]:
        """Readers may each bend their own way, so a test of a smooth needs a curve for each, where the rows allow."""
        if group != "participant" or not self.nesting.groups_rows(group):
            return []
        had = [term.smooth.children[0] for term in formula.random if term.smooth and term.group == (group,)]
        nodes = [node for term in terms if is_smooth(term) for node in term[0].arguments if node not in had]
        has_room = 2 * _CURVE_SIZE * self.nesting.n_levels(group) < len(self.nesting.rows)
        return [
            RandomTerm.curves(node, group, _CURVE_SIZE)
            for node in nodes
            if has_room and (node,) in formula.slopes_by(group)
            if min(map(self.nesting.n_levels, node.columns())) >= _CURVE_SIZE
        ]

    def _with_estimable(self, formula: Formula, slopes: list[Term], group: str) -> Formula:
        """Without the slopes that others determine, or that leave no rows for the residuals."""
        slopes, n_levels = (
            sorted(slopes, key=len) if self.plan.strict else list(slopes),
            self.nesting.n_levels(group) if slopes else 0,
        )
        while (wider := formula.with_slopes(slopes, group)) != formula:
            term = next(term for term in wider.random if term not in formula.random)
            coder = Coder(wider)
            values = {node: coder.value(node, self.nesting.rows) for slope in term.effects.terms for node in slope}
            Z, _, owners = coder.matrix(term.effects, values, len(self.nesting.rows))
            independent = {owners[i] for i in independent_columns(Z)[0]}
            if idle := [s for i, s in enumerate(term.effects.terms) if i not in independent and s in slopes]:
                slopes.remove(idle[0])
            elif self.plan.strict and n_levels * Z.shape[1] >= len(Z):
                slopes.pop()
            elif n_levels <= Z.shape[1]:
                warn(
                    f"There are {n_levels} levels of {group}, too few to estimate the correlations of "
                    f"{Z.shape[1]} random effects, so the slopes are uncorrelated. Their tests have little to go on."
                )
                return wider.with_random(
                    new for old in wider.random for new in (old.uncorrelated() if old == term else [old])
                )
            else:
                return wider
        return formula
