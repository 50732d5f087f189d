"""Every combination of the alternatives in `[analysis.robustness]`, checked before any is fitted."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from math import prod

from wordcost.core.columns import Column, lag_name, lag_of
from wordcost.core.options import OptionError, choose
from wordcost.models.formula.expression import parse_expression
from wordcost.predictors.predictor import Predictor, declared
from wordcost.study.data.exclusions import settle_exclusions
from wordcost.study.data.join import Join
from wordcost.study.plan.planning import Plan, plan_analyses
from wordcost.study.spec.settings import BASELINE, AnalysisOptions, Exclusions, Robustness, overridden_exclusions

MAX_SPECIFICATIONS = 5000
KEYS = ("analysis", "robustness")
_OWN = "as in the study"


@dataclass(frozen=True)
class Specification:
    """One way to test a model. `swapped` maps the study's columns to those that stand in for them."""

    model: str
    choices: dict[str, str | None]
    join: Join
    plan: Plan
    exclusions: Exclusions
    swapped: dict[str, str]


def specify(
    options: AnalysisOptions,
    alternatives: Robustness,
    joins: list[Join],
    predictors: Mapping[str, Predictor],
    columns: list[Column],
) -> list[Specification]:
    """A choice that lists no alternatives keeps the study's own."""
    models = list(dict.fromkeys(alternatives.models or options.models))
    for model in models:
        choose(model, options.models, "model", (*KEYS, "models"))
    if not models:
        raise OptionError("There is no model to test.", remedy="Add one under [analysis.models].", keys=KEYS)
    swaps = _swaps(alternatives.predictors, predictors)
    transforms = list(dict.fromkeys(alternatives.transforms or [options.transform]))
    measures, rules = alternatives.measures or options.measures, alternatives.exclude or {_OWN: {}}
    if (n := prod(len(one) or 1 for one in (models, joins, swaps, transforms, measures, rules))) > MAX_SPECIFICATIONS:
        cause = f"These alternatives make {n:,} specifications, and the limit is {MAX_SPECIFICATIONS:,}."
        raise OptionError(cause, remedy="List fewer, or name fewer models.", keys=KEYS)
    variants = [(model, *variant) for model in models for variant in _variants(options, model, swaps)]
    if swaps and not any(name for _, name, _, _ in variants):
        cause = f"No model uses {alternatives.predictors[0]!r}, so nothing can stand in for it."
        raise OptionError(cause, remedy="List first the predictor that the models name.", keys=(*KEYS, "predictors"))
    found = {}
    for join in joins:
        for measure in alternatives.measures:
            join.check(measure, (*KEYS, "measures"))
        settled = {
            name: settle_exclusions(overridden_exclusions(options.exclude, own), join, (*KEYS, "exclude", name))
            for name, own in rules.items()
        }
        for (model, predictor, swapped, variant), transform in product(variants, transforms):
            own = variant.model_copy(update={"measures": measures, "transform": transform})
            for plan, name in product(plan_analyses(own, join, columns), rules):
                choices = {"measure": plan.measure, "region_set": join.regions.name, "exclusions": name}
                chosen = choices | {"transform": plan.transform, "predictor": predictor}
                # A yes-or-no measure has no logarithm, so its transforms are one specification.
                found[model, *chosen.values()] = Specification(model, chosen, join, plan, settled[name], swapped)
    return list(found.values())


def _swaps(names: list[str], predictors: Mapping[str, Predictor]) -> dict[str, dict[str, str]]:
    """For each predictor, its column in the place of each of the first one's."""
    for name in names:
        choose(name, predictors, "predictor", (*KEYS, "predictors"))
    written = [column.name for name in names[:1] for column in declared(name, predictors[name])]
    return {name: {column: name + column.removeprefix(names[0]) for column in written} for name in names}


def _variants(
    options: AnalysisOptions, model: str, swaps: dict[str, dict[str, str]]
) -> Iterator[tuple[str | None, dict[str, str], AnalysisOptions]]:
    """The study cut down to one comparison, once for each predictor that can stand in it."""
    against = options.against.get(model, BASELINE)
    texts = {name: options.models[name] for name in (against, model) if name != BASELINE}
    used = {
        lag_of(column)[0]
        for text in filter(None, [options.baseline, *texts.values()])
        for column in parse_expression(text).columns()
    }
    slopes = {key: "per_comparison" for key in ("participant_slopes", "item_slopes") if getattr(options, key)}
    alone = options.model_copy(update={"models": texts, "against": {model: against}} | slopes)
    if not any(used & swap.keys() for swap in swaps.values()):
        yield None, {}, alone
        return
    for name, swap in swaps.items():
        if twice := [new for old, new in swap.items() if old != new and {old, new} <= used]:
            cause = f"The test of {model!r} already has {twice[0]}, so {name!r} cannot stand in there."
            raise OptionError(cause, remedy="Name the other models under models.", keys=(*KEYS, "predictors"))
        baseline = options.baseline and _swapped(options.baseline, swap)
        models = {key: _swapped(text, swap) for key, text in texts.items()}
        yield name, swap, alone.model_copy(update={"baseline": baseline, "models": models})


def _swapped(text: str, swap: dict[str, str]) -> str:
    def rename(column: str) -> str:
        base, back = lag_of(column)
        return lag_name(swap[base], back) if base in swap else column

    return str(parse_expression(text).rename(rename))
