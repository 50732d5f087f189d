"""From a study's short model descriptions to the whole formulas that are fitted."""

from dataclasses import dataclass

import pandas as pd

from wordcost.errors import ModelError, warn
from wordcost.gaze.readings import SUMMABLE
from wordcost.models.expression import Node, quote
from wordcost.models.formula import Formula, RandomTerm, Term, Terms, parse_formula, term_text
from wordcost.options import OptionError
from wordcost.study.join import REGION_ID, Join
from wordcost.study.settings import AnalysisOptions
from wordcost.tables import DURATIONS, EVENTS, FIRST_PASS, MEASURES, Column, lag_name, lag_of

BASELINE = "baseline"


@dataclass(frozen=True)
class Plan:
    """One measure's models. `tested` holds the terms that each adds to the baseline, lags included."""

    measure: str
    family: str
    transform: str
    formulas: dict[str, Formula]
    tested: dict[str, list[Term]]

    def predictors(self, model: str) -> list[str]:
        """The columns that a model adds, lags aside."""
        columns = Terms(False, tuple(self.tested[model])).columns
        return [name for name in columns if not lag_of(name)[1] or lag_of(name)[0] not in columns]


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
    right = options.baseline or _default_baseline(measure, options.spillover, join)
    baseline = _parse(response, right, join, ("analysis", "baseline"))
    formulas, tested = {BASELINE: baseline}, {}
    for name, text in options.models.items():
        keys = ("analysis", "models", name)
        formula = _parse(response, f"{right} {text}" if text.lstrip().startswith(("+", "-")) else text, join, keys)
        if (formula.fixed, formula.random) == (baseline.fixed, baseline.random):
            raise OptionError(
                f"The model {name!r} is the same as the baseline.",
                remedy="Add a term that the baseline lacks.",
                keys=keys,
            )
        added = [term for term in formula.fixed.terms if term not in baseline.fixed]
        formulas[name] = _adding(formula, [lag for term in added for lag in _lags(term, options.spillover, join)])
        tested[name] = [term for term in formulas[name].fixed.terms if term not in baseline.fixed]
    indicators = _indicators(list(formulas.values()), columns)
    formulas = {name: _adding(formula, indicators) for name, formula in formulas.items()}
    for group, wanted in (("participant", options.participant_slopes), ("item", options.item_slopes)):
        if wanted:
            join.check(group, ("analysis", f"{group}_slopes"))
        slopes = {name: _slopes(terms, group, join) for name, terms in tested.items()}
        if wanted and (every := [slope for own in slopes.values() for slope in own]):
            formulas = {name: _with_slopes(formula, every, group) for name, formula in formulas.items()}
        for name, own in slopes.items():
            _advise_slopes(name, formulas[name], own, group)
    for name, terms in tested.items():
        _advise_intercepts(name, formulas[name], terms, join)
    _advise_baseline(baseline, formulas)
    return Plan(measure, family, transform, formulas, tested)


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


def _slopes(terms: list[Term], group: str, join: Join) -> list[Term]:
    """The part of each term that varies within the group: of `x:native`, by participant, that is `x`."""

    def varies(node: Node) -> bool:
        return join.has(group) and any(join.varies_within(group, name) for name in node.columns())

    return list(filter(None, dict.fromkeys(tuple(filter(varies, term)) for term in terms)))


def _with_slopes(formula: Formula, slopes: list[Term], group: str) -> Formula:
    own = [term for term in formula.random if term.group == (group,)]
    new = tuple(slope for slope in dict.fromkeys(slopes) if not any(slope in term.effects for term in own))
    old = own[0] if own else RandomTerm(Terms(True, ()), (group,))
    wider = RandomTerm(Terms(old.effects.intercept, old.effects.terms + new), (group,))
    return formula.with_random([wider if term == old else term for term in dict.fromkeys([*formula.random, old])])


def _advise_slopes(name: str, formula: Formula, terms: list[Term], group: str) -> None:
    own = [random.effects for random in formula.random if random.group == (group,)]
    if lacking := [term_text(term) for term in terms if not any(term in effects for effects in own)]:
        warn(
            f"The model {name!r} has no slope by {group} for {', '.join(lacking)}, "
            f"which overstates the evidence. Set {group}_slopes = true."
        )


def _advise_intercepts(name: str, formula: Formula, terms: list[Term], join: Join) -> None:
    groups = [set(term.group) for term in formula.random if term.effects.intercept]
    of_words = any(join.spills_over(lag_of(column)[0]) for column in Terms(False, tuple(terms)).columns)
    if of_words and not any(REGION_ID in group or {"text_id", "position"} <= group for group in groups):
        warn(f"The model {name!r} has no intercept by region, which overstates the evidence. Add (1 | {REGION_ID}).")


def _advise_baseline(baseline: Formula, formulas: dict[str, Formula]) -> None:
    controlled = baseline.fixed.columns
    lags = {lag_of(name)[1] for formula in formulas.values() for name in formula.fixed.columns} - {0}
    wanted = [lag_name(name, k) for k in sorted(lags) for name in ("length", "log_frequency") if name in controlled]
    if lacking := [name for name in wanted if name not in controlled]:
        warn(f"The baseline lacks {', '.join(lacking)}, so a lagged predictor may take credit for them.")
