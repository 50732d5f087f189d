"""Every combination of the alternatives in `[analysis.robustness]`, checked before any is fitted."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product
from math import prod

from wordcost.core.options import OptionError, choose
from wordcost.models.formula.expression import parse_expression
from wordcost.predictors.predictor import Predictor
from wordcost.results.curves import Choices
from wordcost.results.fits import BASELINE
from wordcost.study.data.exclusions import settle_exclusions
from wordcost.study.data.join import Join
from wordcost.study.plan.plan import Plan
from wordcost.study.plan.planning import Planner
from wordcost.study.spec.settings import Exclusions, Robustness, overridden_exclusions

MAX_SPECIFICATIONS = 5000
KEYS = ("analysis", "robustness")
_OWN = "as in the study"


@dataclass(frozen=True)
class Specification:
    """One way to test a model. `swapped` maps the study's columns to those that stand in for them."""

    model: str
    choices: Choices
    join: Join
    plan: Plan
    exclusions: Exclusions
    swapped: Mapping[str, str]


def specify(
    planner: Planner, alternatives: Robustness, joins: list[Join], predictors: Mapping[str, Predictor]
) -> list[Specification]:
    """A choice that lists no alternatives keeps the study's own."""
    options = planner.options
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
    variants = [(model, *variant) for model in models for variant in _variants(planner, model, swaps)]
    if swaps and not any(name for _, name, _ in variants):
        cause = f"No model uses {alternatives.predictors[0]!r}, so nothing can stand in for it."
        raise OptionError(cause, remedy="List first the predictor that the models name.", keys=(*KEYS, "predictors"))
    found = {}
    for join in joins:
        for measure in alternatives.measures:
            join.check(measure, (*KEYS, "measures"))
        settled = {
            name: settle_exclusions(
                overridden_exclusions(options.exclude, own), join, (*KEYS, "exclude", name), strict=planner.strict
            )
            for name, own in rules.items()
        }
        for (model, predictor, variant), transform in product(variants, transforms):
            own = variant.options.model_copy(update={"measures": measures, "transform": transform})
            for plan, name in product(replace(variant, options=own).plans(join), rules):
                choices = Choices(
                    measure=plan.measure.name,
                    region_set=join.regions.name,
                    exclusions=name,
                    transform=plan.transform,
                    predictor=predictor,
                )
                # A yes-or-no measure has no logarithm, so its transforms are one specification.
                found[model, choices] = Specification(model, choices, join, plan, settled[name], variant.swapped)
    return list(found.values())


def _swaps(names: list[str], predictors: Mapping[str, Predictor]) -> dict[str, dict[str, str]]:
    """For each predictor, its column in the place of each of the first one's."""
    for name in names:
        choose(name, predictors, "predictor", (*KEYS, "predictors"))
    written = [column.name for name in names[:1] for column in predictors[name].declare()]
    return {name: {f"{names[0]}_{column}": f"{name}_{column}" for column in written} for name in names}


def _variants(planner: Planner, model: str, swaps: dict[str, dict[str, str]]) -> Iterator[tuple[str | None, Planner]]:
    """The study cut down to one comparison, once for each predictor that can stand in it."""
    options = planner.options
    against = options.against.get(model, BASELINE)
    texts = {name: options.models[name] for name in (against, model) if name != BASELINE}
    written = filter(None, [options.baseline, *texts.values()])
    used = {variable.column for text in written for variable in parse_expression(text).variables()}
    slopes = {key: "per_comparison" for key in ("participant_slopes", "item_slopes") if getattr(options, key)}
    alone = replace(planner, options=options.model_copy(update={"models": texts, "against": {model: against}} | slopes))
    if not any(used & swap.keys() for swap in swaps.values()):
        yield None, alone
        return
    for name, swap in swaps.items():
        if twice := [new for old, new in swap.items() if old != new and {old, new} <= used]:
            cause = f"The test of {model!r} already has {twice[0]}, so {name!r} cannot stand in there."
            raise OptionError(cause, remedy="Name the other models under models.", keys=(*KEYS, "predictors"))
        yield name, replace(alone, swapped=swap)
