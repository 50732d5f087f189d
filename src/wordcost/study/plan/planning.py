"""From a study's short model descriptions to formulas over the corpus's columns."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from wordcost.core.columns import Column, Variable
from wordcost.core.errors import ModelError, warn
from wordcost.core.measures import KNOWN_MEASURES, MEASURES, Measure
from wordcost.core.options import OptionError, choose, parse_options
from wordcost.models.families import GAUSSIAN, Family, family_named
from wordcost.models.fit.model import check_family
from wordcost.models.formula.algebra import Summand, Term, Terms, variables_of
from wordcost.models.formula.expression import Node, formula_error, parse_change, parse_expression
from wordcost.models.formula.terms import INTERCEPT_ONLY, Formula, RandomTerm, summands
from wordcost.predictors.lexical import LEXICAL
from wordcost.results.fits import BASELINE
from wordcost.study.data.averaging import as_mean
from wordcost.study.data.join import REGION_ID, SENTENCE_ID, WORD_FORM, Join
from wordcost.study.data.residuals import residual_measure
from wordcost.study.data.response import settle_measure
from wordcost.study.plan.design import design_terms, factors_of
from wordcost.study.plan.plan import Plan
from wordcost.study.plan.spillover import with_spillover
from wordcost.study.spec.measures import MeasureOptions
from wordcost.study.spec.settings import AnalysisOptions, Transform


@dataclass(frozen=True)
class Planner:
    """What a corpus's plans are made from. `swapped` maps columns that the formulas name to those read instead."""

    options: AnalysisOptions
    measures: Mapping[str, MeasureOptions]
    columns: dict[str, Column]
    strict: bool
    swapped: Mapping[str, str] = field(default_factory=dict)

    def plans(self, join: Join) -> list[Plan]:
        """One for each measure, with every formula checked against the corpus's columns."""
        names = (
            self.options.measures
            or [name for name in ("first_pass", "reading_time", *MEASURES, *join.corpus.measures) if join.has(name)][:1]
        )
        if not names:
            remedy = 'Name a column in the corpus\'s section, as in columns = { reading_time = "RT" }.'
            raise OptionError("The corpus has no reading measure.", remedy=remedy, keys=("analysis", "measures"))
        return [self._plan(name, join) for name in dict.fromkeys(names)]

    def _plan(self, name: str, join: Join) -> Plan:
        options, own = self.options, self.measures.get(name, MeasureOptions()).model_dump(exclude_unset=True)
        declared = parse_options(MeasureOptions, {**join.corpus.measures.get(name, {}), **own}, keys=("measures", name))
        measure, are_means = settle_measure(name, declared, join), options.average or join.corpus.word_means
        if are_means and (options.factors or (options.residual_times and join.corpus.word_means)):
            cause = "A factorial design, and residual times, need each participant's own rows."
            raise OptionError(cause, remedy="Give those, and do not average.", keys=("analysis", "average"))
        measure = as_mean(measure) if are_means else measure
        family = self._family(measure, declared)
        transform = options.transform if family is GAUSSIAN else "none"
        measure = residual_measure(measure, family, transform, join) if options.residual_times else measure
        formulas = self._formulas(_response(name, transform), measure, join)
        named = {variable.column for formula in formulas.values() for variable in formula.fixed.variables}
        _warn_of_anchors(formulas, join)
        of_words = frozenset(filter(join.describes_words, named))
        spilling = {name for name in of_words if not (self.strict and join.describes_sentences(name))}
        formulas = with_spillover(formulas, options.spillover, spilling.__contains__)
        references = _references(options, formulas)
        tested = {name: formulas[name].beyond(formulas[against]) for name, against in references.items()}
        indicators = self._indicators(list(formulas.values()))
        if options.item_slopes and not self.strict:
            join.check("item", ("analysis", "item_slopes"))
        return Plan(
            options=options,
            measure=measure,
            family=family,
            transform=transform,
            formulas={name: self._given(one.adding(indicators), family, join) for name, one in formulas.items()},
            references=references,
            tested=tested,
            indicators=[term for term in indicators if not any(term in formula.fixed for formula in formulas.values())],
            columns=self.columns,
            of_words=of_words,
            units=_units(join, [term for terms in tested.values() for term in terms]),
            strict=self.strict,
            word_means=are_means,
            design=design_terms(options.factors),
        )

    def _given(self, formula: Formula, family: Family, join: Join) -> Formula:
        """With the study's weights and dispersion formula."""
        for key in ("weights", "dispersion"):
            try:
                formula = formula.given(self.options.weights, self.options.dispersion if key == "dispersion" else None)
                check_family(formula, family)
            except ModelError as error:
                raise OptionError(error.cause, remedy=error.remedy, keys=("analysis", key)) from None
            for name in formula.scale_columns:
                join.check(name, ("analysis", key))
        return formula

    def _family(self, measure: Measure, declared: MeasureOptions) -> Family:
        family = family_named(declared.family or self.options.family or measure.family)
        if not declared.family and measure.kind == "yes_no" and family.link.name == "log" and not family.is_discrete:
            return family_named(measure.family)  # A family for times is not meant for the study's events.
        is_assumed = not (declared.family or declared.kind or self.options.family or measure.name in KNOWN_MEASURES)
        if is_assumed and family is not GAUSSIAN and not self.strict:
            warn(
                f"{measure.name} holds only 0 and 1, and is fitted as if it were a normal quantity. Set format = 2, "
                f'or kind = "yes_no" in [measures.{measure.name}], for a {family.adjective} model.'
            )
            return GAUSSIAN
        return family

    def _formulas(self, response: Node, measure: Measure, join: Join) -> dict[str, Formula]:
        keys, models = ("analysis", "baseline"), ("analysis", "models")
        if self.options.baseline:
            baseline = self._read(response, self.options.baseline, None, join, keys)
        else:
            baseline = _checked(_default_baseline(response, measure, self.options.spillover, join), join, keys)
        baseline = self._with_design(baseline, keys)
        return {BASELINE: baseline} | {
            name: self._with_design(self._read(response, text, baseline, join, (*models, name)), (*models, name))
            for name, text in self.options.models.items()
        }

    def _with_design(self, formula: Formula, keys: tuple[str, ...]) -> Formula:
        """A factor that a formula names plainly, as in `length:clause`, is coded as in the design."""
        terms = design_terms(self.options.factors)
        if not terms:
            return formula
        coded = {Node("name", factors_of(term)[0]): term[0] for term in terms if len(term) == 1}

        def recoded(own: Terms) -> tuple[Term, ...]:
            for node in [node for term in own.terms for node in term if node not in (*coded, *coded.values())]:
                if named := set(node.columns()) & set(self.options.factors):
                    remedy = f"Write just {named.pop()}, which gets sum contrasts."
                    raise OptionError(f"{node} codes a factor of the design anew.", remedy=remedy, keys=keys)
            return tuple(tuple(coded.get(node, node) for node in term) for term in own.terms)

        if formula.removed and any(
            set(node.columns()) & set(self.options.factors) for t in formula.removed for node in t
        ):
            remedy = "Each of them is tested already. To choose terms yourself, use contrasts in place of factors."
            raise OptionError("Every model has all the terms of the design.", remedy=remedy, keys=keys)
        random = [replace(one, effects=Terms(one.effects.intercept, recoded(one.effects))) for one in formula.random]
        return formula.with_terms([*terms, *recoded(formula.fixed)]).with_random(random)

    def _read(self, response: Node, text: str, baseline: Formula | None, join: Join, keys: tuple[str, ...]) -> Formula:
        """A right-hand side. One that starts with + or - changes the baseline."""
        if "~" in text:
            remedy = "Write only what follows ~; measures gives the response."
            raise OptionError("This formula has a response.", remedy=remedy, keys=keys)
        text = " ".join(text.split())
        baseline = baseline if text.startswith(("+", "-")) else None
        try:
            tree = (parse_change if baseline else parse_expression)(text).over(self._swap)
        except ModelError as error:
            raise OptionError(error.cause, remedy=error.remedy, keys=keys) from None
        parts = list(summands(tree))
        try:
            formula = Formula.of(response, [*baseline.written, *(parts[1:] or parts)] if baseline else parts)
        except ModelError as error:
            told = formula_error(text, error.cause, error.remedy)
            raise OptionError(told.cause, remedy=told.remedy, keys=keys) from None
        return _checked(formula.with_random([*baseline.random, *formula.random]) if baseline else formula, join, keys)

    def _swap(self, variable: Variable) -> Variable:
        return Variable(self.swapped.get(variable.column, variable.column), variable.lag)

    def _indicators(self, formulas: list[Formula]) -> list[Term]:
        """A number is 0 where it does not apply, so every model must be told where that is."""
        applies = {name: c.applies for name, c in self.columns.items() if c.applies and c.type == "number"}
        used = [variable for formula in formulas for variable in formula.fixed.variables]
        return [(Node.of(Variable(applies[column], lag)),) for column, lag in used if column in applies]


def _response(name: str, transform: Transform) -> Node:
    """The reciprocal is negative, so that slower is still higher: a rate in each second, if times are in ms."""
    column = Node("name", name)
    rate = Node("operator", "/", (Node("sign", "-", (Node("number", "1000"),)), column))
    return {"none": column, "log": Node("call", "log", (column,)), "reciprocal": Node("call", "I", (rate,))}[transform]


def _checked(formula: Formula, join: Join, keys: tuple[str, ...]) -> Formula:
    for name in formula.predictors:
        join.check(name, keys)
    return formula


def _warn_of_anchors(formulas: dict[str, Formula], join: Join) -> None:
    names = dict.fromkeys(one.column for formula in formulas.values() for one in formula.fixed.variables if not one.lag)
    for name in filter(join.is_only_the_anchors, names):
        warn(
            f"{name} differs between the words of the regions {join.regions.name!r}, and the models get only its "
            'value on each anchor. To add it up over the words, give it as a predictor of the kind "table".'
        )


def _units(join: Join, tested: list[Term]) -> tuple[str, ...]:
    """Word types mean something only for regions about one word."""
    design = [name for name in ("item", "condition") if join.has(name)]
    lags = sorted({0, *(variable.lag for variable in variables_of(tested))})
    return (
        "participant",
        *design,
        "text_id",
        SENTENCE_ID,
        *(Variable(WORD_FORM, lag).name for lag in lags if join.regions.about_a_word and join.corpus.has_words),
        REGION_ID,
    )


def _references(options: AnalysisOptions, formulas: dict[str, Formula]) -> dict[str, str]:
    for name, against in options.against.items():
        choose(name, options.models, "model", ("analysis", "against", name))
        choose(against, formulas, "model", ("analysis", "against", name))
    references = {name: options.against.get(name, BASELINE) for name in options.models}
    for name, against in references.items():
        one, other = formulas[name], formulas[against]
        if (one.fixed, one.random, one.offsets) == (other.fixed, other.random, other.offsets):
            what = "the baseline" if against == BASELINE else repr(against)
            keys = ("analysis", "against" if name in options.against else "models", name)
            cause = f"The model {name!r} is the same as {what}."
            raise OptionError(cause, remedy=f"Add a term that {what} lacks.", keys=keys)
    return references


def _default_baseline(response: Node, measure: Measure, spillover: int, join: Join) -> Formula:
    """Demberg & Keller's (2008), as far as the corpus has its columns. An experiment's design does that work."""
    if join.shared.factors or (not join.regions.about_a_word and join.is_experiment):
        return Formula.of(response, []).with_random(RandomTerm(INTERCEPT_ONLY, (g,)) for g in ("participant", "item"))
    lags = [*range(spillover + 1), *([-join.regions.offset] if join.regions.offset else [])]
    lags = lags if join.corpus.has_words else []
    lexical = [Node("operator", "*", tuple(Node.of(Variable(name, k)) for name in LEXICAL)) for k in lags]
    others = [Node("name", name) for name in ("sentence_position", *filter(join.has, measure.controls))]
    parts: list[Summand] = [("+", node) for node in lexical + others]
    return Formula.of(response, parts).with_random(RandomTerm(INTERCEPT_ONLY, (g,)) for g in ("participant", REGION_ID))
