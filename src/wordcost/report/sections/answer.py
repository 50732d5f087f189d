"""The sentences that open a report. Each follows from the numbers, and a null result reads as one."""

import math
import re
from statistics import median

from wordcost.report.style.wording import (
    ALPHA,
    Fields,
    capital,
    counted,
    decimals,
    fit_of,
    flags,
    listed,
    measure_name,
    measure_unit,
    named,
    number,
    p_clause,
)

# Models whose AICs are closer than this are about equally well supported.
CLOSE = 2
_MOST_COEFFICIENTS = 4


def winner(test: Fields) -> str | None:
    """The model that a test favours reliably, which can only be the larger of the two."""
    return test["larger"] if test["p_holm"] is not None and test["p_holm"] < ALPHA else None


def verdict(analysis: Fields) -> str:
    """Which model wins, and by how much."""
    ranked, tests = sorted(analysis["comparison"], key=lambda row: row["aic"]), analysis["tests"]
    if len(ranked) < 2:
        return "Only the baseline was fitted, so nothing was tested."
    best, second = ranked[:2]
    name, gaps = named(best["name"]), {row["name"]: row["delta_aic"] for row in ranked}
    if all(test["p_holm"] is not None and test["larger"] == test["model"] and not winner(test) for test in tests):
        lowest = f" {capital(name)} has the lowest AIC, but no test confirms it." * (best["name"] != "baseline")
        return (
            "No model fits reliably better than "
            f"{listed(dict.fromkeys(named(t['against']) for t in tests), 'or')}.{lowest}"
        )
    margins = [f"{decimals(second['delta_aic'])} below that of {named(second['name'])}"]
    if "baseline" not in (best["name"], second["name"]):
        margins.append(f"{decimals(gaps['baseline'])} below the baseline's")
    margin = listed(margins)
    # The ranking has no correction for the number of models, nor any test's own slopes.
    own = [test for test in tests if test["larger"] == best["name"]]
    if doubts := [t["against"] if t["model"] == best["name"] else t["model"] for t in own if not winner(t)]:
        return (
            f"{capital(name)} has the lowest AIC, {margin}, "
            f"but is not reliably better than {listed(map(named, doubts), 'or')}."
        )
    paired = bool(analysis.get("paired_models")) and best["name"] != "baseline"
    met = any({best["name"], second["name"]} == {test["model"], test["against"]} for test in tests)
    beaten = listed(
        f"{named(t['against'] if t['model'] == best['name'] else t['model'])} (AIC lower by "
        f"{decimals(abs(t['aic_gain']))})"
        for t in own
    )
    if paired and not (own and met):
        tested = f" With slopes, it fits reliably better than {beaten}." * bool(own)
        return (
            f"{capital(name)} has the lowest AIC in fits without the tests' slopes, {margin}; "
            f"that ranking is not a test.{tested}"
        )
    if second["delta_aic"] < CLOSE:
        level = listed(named(row["name"]) for row in ranked if row["delta_aic"] < CLOSE)
        ahead = f", and the baseline's is {decimals(gaps['baseline'])} higher" * (gaps["baseline"] >= CLOSE)
        return f"{capital(level)} fit about equally well: their AICs are within {CLOSE} of the lowest{ahead}."
    if paired:
        return f"{capital(name)} fits best, and with slopes it fits reliably better than {beaten}."
    return f"{capital(name)} fits best: its AIC is {margin}."


def findings(analysis: Fields) -> list[str]:
    """Each test, those of the best model first. A model's first test, against its reference, also gives its effects."""
    first = {test["model"]: test for test in reversed(analysis["tests"])}
    tests = sorted(analysis["tests"], key=lambda test: test["model"] != analysis["chosen"])
    return [
        " ".join([_finding(test), *(_sizes(test, analysis) if test is first[test["model"]] else [])]) for test in tests
    ]


def _finding(test: Fields) -> str:
    """One comparison as a sentence."""
    model, against = named(test["model"]), named(test["against"])
    evidence = f"AIC {'lower' if test['aic_gain'] >= 0 else 'higher'} by {decimals(abs(test['aic_gain']))}"
    caveat = f"; {flags(test)}" * bool(flags(test))
    if test["p_holm"] is None:
        return f"{model} is not tested against {against}, since neither extends the other ({evidence}{caveat})."
    evidence += f"; χ²({test['df']}) = {decimals(test['chi_square'])}, corrected {p_clause(test['p_holm'])}{caveat}"
    if not winner(test):
        return f"There is no reliable difference between {model} and {against} ({evidence})."
    return f"{model} fits {'better' if winner(test) == test['model'] else 'worse'} than {against} ({evidence})."


def _sizes(test: Fields, analysis: Fields) -> list[str]:
    """How large the effects are that a model adds to the one it is tested against."""
    had = {row["term"] for row in fit_of(analysis, test["against"], test["model"])["fixed"]}
    effects = [row for row in analysis["effects"] if row["model"] == test["model"] and row["terms"][0] not in had]
    told = had | {term for effect in effects for term in effect["terms"]}
    # Unless it contains the other, a model's new terms may only be the old ones, coded otherwise.
    fixed = fit_of(analysis, test["model"])["fixed"] if test["larger"] == test["model"] else []
    others = [row for row in fixed if row["term"] not in told]
    sentences = [_effect(row, analysis, bool(winner(test))) for row in effects if row["lower"] is not None]
    if len(others) > _MOST_COEFFICIENTS:
        return [*sentences, f"It adds {len(others)} {'other ' * bool(effects)}coefficients, which the tables give."]
    return sentences + [
        f"The coefficient of {row['term']} is {_amount(row['estimate'], analysis)} ({_interval(row, analysis)})."
        for row in others
        if row["lower"] is not None
    ]


def _effect(effect: Fields, analysis: Fields, reliable: bool) -> str:
    unit, name = analysis["units"].get(effect["predictor"], "unit"), effect["predictor"]
    spill = ", spill-over included" * (len(effect["terms"]) > 1)
    amount, interval = _amount(effect["estimate"], analysis), _interval(effect, analysis)
    if effect["lower"] <= 0 <= effect["upper"]:
        return f"The effect of {name} cannot be told from zero: {amount} for each {unit}{spill} ({interval})."
    if not reliable:
        return f"The estimate for {name} is {amount} for each {unit}{spill} ({interval}, not corrected)."
    measure = "the odds of " * (analysis["family"] == "binomial") + measure_name(analysis["measure"])
    direction = "an increase" if effect["estimate"] > 0 else "a decrease"
    return (
        f"Each {unit} of {name} goes with {direction} in {measure} of "
        f"{re.sub(r'(?<!e)−', '', amount)}{spill} "
        f"({interval}); one standard deviation goes with {_amount(effect['per_sd'], analysis)}."
    )


def _is_ratio(analysis: Fields) -> bool:
    return analysis["transform"] == "log" or analysis["family"] == "binomial"


def _percent(value: float) -> float:
    return 100 * math.expm1(min(value, 25))


def _amount(value: float, analysis: Fields) -> str:
    """An effect on the measure's own scale. One on a logarithm is a share, which is so many ms of a typical time."""
    unit, typical = measure_unit(analysis["measure"]), analysis["typical"]
    if not _is_ratio(analysis):
        return f"{number(value)} {unit}"
    share = f"{number(_percent(value))}%"
    if analysis["family"] == "binomial":
        return share
    return f"{share} (about {number(_percent(value) / 100 * typical, 2)} {unit} in {number(typical)})"


def _interval(row: Fields, analysis: Fields) -> str:
    ends = [f"{number(_percent(row[end]))}%" if _is_ratio(analysis) else number(row[end]) for end in ("lower", "upper")]
    odds = ", as a change in the odds" * (analysis["family"] == "binomial")
    return f"95% interval {ends[0]} to {ends[1]}{odds}"


def robustness(curve: Fields) -> str:
    """How far a result holds over its specifications."""
    every = curve["specifications"]
    fitted = [row for row in every if row["error"] is None]
    if not fitted:
        return f"None of the {counted(len(every), 'specification')} could be fitted. {every[0]['error']}"
    passed = sum(row["p_value"] is not None and row["p_value"] < ALPHA for row in fitted)
    sentences = [
        f"{named(curve['model'])} has a lower AIC than {named(curve['against'])} in "
        f"{sum(row['aic_gain'] > 0 for row in fitted):,} of {counted(len(fitted), 'specification')}"
        + f", and their test has an uncorrected p below {ALPHA} in {passed:,}"
        * any(row["p_value"] is not None for row in fitted)
        + "."
    ]
    if sized := [row for row in fitted if row["standardised"] is not None]:
        above, below = sum(row["lower"] > 0 for row in sized), sum(row["upper"] < 0 for row in sized)
        values = [row["standardised"] for row in sized]
        sides = {"lies above zero": above, "lies below zero": below, "includes zero": len(sized) - above - below}
        size = f"is {number(values[0], 2)}"
        if len(values) > 1:
            size = (
                f"runs from {number(min(values), 2)} to {number(max(values), 2)}, "
                f"with a median of {number(median(values), 2)}"
            )
        where = listed(f"{side} in {n:,}" for side, n in sides.items() if n)
        sentences.append(f"The 95% interval for {curve['column']} {where}. The standardised effect {size}.")
    counts = {
        "could not be fitted": len(every) - len(fitted),
        "did not converge": sum(not row["converged"] for row in fitted),
        "had a singular fit": sum(row["singular"] for row in fitted),
    }
    if amiss := [f"{n:,} {what}" for what, n in counts.items() if n]:
        sentences.append(f"Of all {len(every):,}, {listed(amiss)}.")
    return " ".join(sentences)
