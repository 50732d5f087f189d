"""From a study's short model descriptions to the whole formulas that are fitted."""

from dataclasses import dataclass, replace

import pandas as pd

from wordcost.core.columns import Column, lag_name, lag_of
from wordcost.core.errors import ModelError, warn
from wordcost.core.measures import DURATIONS, EVENTS, FIRST_PASS, MEASURES
from wordcost.core.options import OptionError, choose
from wordcost.gaze.readings import SUMMABLE
from wordcost.models.formula.algebra import Term, Terms, term_text
from wordcost.models.formula.expression import Node, quote
from wordcost.models.formula.terms import Formula, parse_formula
from wordcost.study.data.join import REGION_ID, Join
from wordcost.study.plan.advice import advise_baseline, advise_intercepts, advise_same_random, advise_slopes
from wordcost.study.plan.slopes import slope_of, with_slopes
from wordcost.study.spec.settings import BASELINE, AnalysisOptions


@dataclass(frozen=True)
class Plan:
    """One measure's models. `tested` holds the terms that each adds to its reference, lags included.

    `pair_slopes` holds, by model and group, the slopes that only its own comparison has. `applies` gives the
    indicator of each column that applies to some words only.
    """

    measure: str
    family: str
    transform: str
    formulas: dict[str, Formula]
    tested: dict[str, list[Term]]
    references: dict[str, str]
    pair_slopes: dict[str, dict[str, list[Term]]]
    indicators: list[Term]
    applies: dict[str, str]

    def predictors(self, model: str) -> list[str]:
        """The columns that a model adds, lags aside."""
        columns = Terms(False, tuple(self.tested[model])).columns
        return [name for name in columns if not lag_of(name)[1] or lag_of(name)[0] not in columns]

    def pair(self, model: str) -> dict[str, Formula]:
        """The formulas of a model's reference and of itself, as their test fits them."""
        formulas = {name: self.formulas[name] for name in (self.references[model], model)}
        if self.pair_slopes and self.tested[model]:
            # Random terms that only the model had would be tested along with its predictors.
            formulas = {name: one.with_random(list(self.formulas[model].random)) for name, one in formulas.items()}
        for group, slopes in self.pair_slopes.get(model, {}).items():
            formulas = {name: with_slopes(formula, slopes, group) for name, formula in formulas.items()}
        return formulas

    def on(self, rows: pd.DataFrame) -> "Plan":
        """The plan for these rows. Where a predictor applies to all of them, its indicator says nothing."""
        idle = [term for term in self.indicators if term[0].value in rows and rows[term[0].value].nunique() == 1]
        formulas = {
            name: formula.with_terms([term for term in formula.fixed.terms if term not in idle]) if idle else formula
            for name, formula in self.formulas.items()
        }
        return replace(self, formulas=formulas)


def plan_analyses(options: AnalysisOptions, join: Join, columns: list[Column]) -> list[Plan]:
    """Check every measure and formula against the corpus's columns."""
    measures = options.measures or [name for name in ("first_pass", "reading_time", *MEASURES) if join.has(name)][:1]
    if not measures:
        remedy = 'Name a column in the corpus\'s section, as in columns = { reading_time = "RT" }.'
        raise OptionError("The corpus has no reading measure.", remedy=remedy, keys=("analysis", "measures"))
    return [_plan(measure, options, join, columns) for measure in dict.fromkeys(measures)]


def _plan(measure: str, options: AnalysisOptions, join: Join, columns: list[Column]) -> Plan:
    _check_measure(measure, join)
    family = options.family or ("binomial" if measure in EVENTS else "gaussian")
    transform = "none" if family == "binomial" else options.transform
    response = f"log({quote(measure)})" if transform == "log" else quote(measure)
    formulas = _formulas(
        response, options.baseline or _default_baseline(measure, options.spillover, join), options, join
    )
    references = _references(options, formulas)
    tested = {name: _beyond(formulas[name], formulas[against]) for name, against in references.items()}
    differing = {
        name: tested[name] + _beyond(formulas[against], formulas[name]) for name, against in references.items()
    }
    advise_baseline(formulas[BASELINE], formulas)
    indicators = _indicators(list(formulas.values()), columns)
    implicit = [term for term in indicators if not any(term in formula.fixed for formula in formulas.values())]
    formulas = {name: _adding(formula, indicators) for name, formula in formulas.items()}
    pair_slopes: dict[str, dict[str, list[Term]]] = {}
    for group, wanted in (("participant", options.participant_slopes), ("item", options.item_slopes)):
        if wanted:
            join.check(group, ("analysis", f"{group}_slopes"))
        terms = differing if wanted == "per_comparison" else tested
        slopes = {name: [slope for t in own if (slope := slope_of(t, group, join))] for name, own in terms.items()}
        if wanted == "per_comparison":
            pair_slopes = {name: pair_slopes.get(name, {}) | {group: own} for name, own in slopes.items()}
        elif wanted:
            every = [slope for own in slopes.values() for slope in own]
            formulas = {name: with_slopes(formula, every, group) for name, formula in formulas.items()}
        else:
            for name, own in slopes.items():
                advise_slopes(name, formulas[name], list(dict.fromkeys(own)), group)
    for name, own in tested.items():
        advise_intercepts(name, formulas[name], own, join)
        if own and not pair_slopes:
            advise_same_random(name, formulas[name], formulas[references[name]])
    return Plan(
        measure,
        family,
        transform,
        formulas,
        tested,
        references,
        pair_slopes,
        implicit,
        {column.name: column.applies for column in columns if column.applies},
    )


def _formulas(response: str, right: str, options: AnalysisOptions, join: Join) -> dict[str, Formula]:
    """The baseline, and each model with the spill-over of what it adds to the baseline."""
    baseline = _parse(response, right, join, ("analysis", "baseline"))
    formulas = {BASELINE: baseline}
    for name, text in options.models.items():
        keys = ("analysis", "models", name)
        formula = _parse(response, f"{right} {text}" if text.lstrip().startswith(("+", "-")) else text, join, keys)
        lags = [lag for term in _beyond(formula, baseline) for lag in _lags(term, options.spillover, join)]
        formulas[name] = _adding(formula, lags)
    return formulas


def _references(options: AnalysisOptions, formulas: dict[str, Formula]) -> dict[str, str]:
    for name, against in options.against.items():
        choose(name, options.models, "model", ("analysis", "against", name))
        choose(against, formulas, "model", ("analysis", "against", name))
    references = {name: options.against.get(name, BASELINE) for name in options.models}
    for name, against in references.items():
        one, other = formulas[name], formulas[against]
        if (one.fixed, one.random) == (other.fixed, other.random):
            what = "the baseline" if against == BASELINE else repr(against)
            keys = ("analysis", "against" if name in options.against else "models", name)
            raise OptionError(
                f"The model {name!r} is the same as {what}.", remedy=f"Add a term that {what} lacks.", keys=keys
            )
    return references


def _beyond(formula: Formula, other: Formula) -> list[Term]:
    return [term for term in formula.fixed.terms if term not in other.fixed]


def _check_measure(measure: str, join: Join) -> None:
    keys = ("analysis", "measures")
    if measure in join.shared.readings and not join.has(measure):
        cause = f"{measure} of the regions {join.regions.name!r} is not a sum over their words, and needs fixations."
        raise OptionError(cause, remedy=f"Give fixations, or analyse {' or '.join(SUMMABLE)}.", keys=keys)
    join.check(measure, keys)
    values = join.column(measure)
    if not pd.api.types.is_numeric_dtype(values):
        text = values.dropna().astype("str")
        example = text[pd.to_numeric(text.str.replace(",", "."), errors="coerce").isna()].head(1).tolist()
        raise OptionError(
            f"The measure {measure!r} holds text {example}.",
            remedy="Give numbers, or empty cells.",
            keys=keys,
        )
    if measure == "skipped" and (absent := join.n_absent()):
        warn(
            f"{absent:,} words have no row in a trial that read their text. If they were skipped, "
            "skipping is understated: give them rows."
        )
    if measure not in MEASURES and values.min() == 0 and values.max() > 50:
        warn(
            f"{measure} is 0 on {(values == 0).sum():,} rows, which are analysed. If 0 means not fixated, "
            f"name it as one of: {', '.join(DURATIONS)}."
        )


def _default_baseline(measure: str, spillover: int, join: Join) -> str:
    """Demberg & Keller's (2008), as far as the corpus has its columns. An experiment's design does that work."""
    if not join.regions.about_a_word and join.has("item") and join.has("condition"):
        return "1 + (1 | participant) + (1 | item)"
    lags = [*range(spillover + 1), *([-join.regions.offset] if join.regions.offset else [])]
    lexical = [f"{lag_name('length', k)} * {lag_name('log_frequency', k)}" for k in lags]
    known = ["presentation_order"] if measure == "reading_time" else ["line_position", "previous_fixated"]
    known += ["launch_distance"] if measure in FIRST_PASS else []
    return " + ".join(
        [*lexical, "sentence_position", *filter(join.has, known), "(1 | participant)", f"(1 | {REGION_ID})"]
    )


def _parse(response: str, right: str, join: Join, keys: tuple[str, ...]) -> Formula:
    if "~" in right:
        raise OptionError(
            "This formula has a response.",
            remedy="Write only what follows ~; measures gives the response.",
            keys=keys,
        )
    try:
        formula = parse_formula(f"{response} ~ {' '.join(right.split())}")
    except ModelError as error:
        raise OptionError(error.cause, remedy=error.remedy, keys=keys) from None
    for name in formula.predictors:
        join.check(name, keys)
    return formula


def _lags(term: Term, spillover: int, join: Join) -> list[Term]:
    spilling = set(filter(join.spills_over, Terms(False, (term,)).columns))

    def lagged(k: int) -> Term:
        return tuple(node.rename(lambda name: lag_name(name, k) if name in spilling else name) for node in term)

    return [lagged(k) for k in range(1, spillover + 1)]


def _adding(formula: Formula, terms: list[Term]) -> Formula:
    new = [term_text(term) for term in dict.fromkeys(terms) if term not in formula.fixed]
    return parse_formula(" + ".join([f"{formula.response} ~ {formula.fixed_text}", *new, *map(str, formula.random)]))


def _indicators(formulas: list[Formula], columns: list[Column]) -> list[Term]:
    """A predictor is 0 where it does not apply, so every model must be told where that is."""
    applies = {column.name: column.applies for column in columns if column.applies}
    used = [lag_of(name) for formula in formulas for name in formula.fixed.columns]
    return [(Node("name", lag_name(applies[base], k)),) for base, k in used if base in applies]
