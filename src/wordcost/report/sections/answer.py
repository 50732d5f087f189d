"""The sentences that open a report. Each follows from the numbers, and a null result reads as one."""

from statistics import median

from wordcost.report.checks.section import sections_of
from wordcost.report.sections.sizes import sizes
from wordcost.report.style.wording import (
    ALPHA,
    capital,
    counted,
    decimals,
    flags,
    is_significant,
    listed,
    named,
    number,
    p_clause,
    winner,
)
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.curves import Curve
from wordcost.results.fits import BASELINE, Ranked, Rival, Test

# Models whose AICs are closer than this are about equally well supported.
CLOSE = 2


def verdict(analysis: AnalysisRecord) -> str:
    """Which model wins, and by how much."""
    ranked, tests = sorted(analysis.comparison, key=lambda row: row.aic), analysis.tests
    if len(ranked) < 2 and analysis.factorial:
        reliable = [test.term for test in analysis.factorial.terms if is_significant(test)]
        return f"Reliable: {listed(reliable)}." if reliable else "No term of the design is reliable."
    if len(ranked) < 2:
        return "Only the baseline was fitted, so nothing was tested."
    best, second = ranked[:2]
    name, margin = capital(named(best.name)), _margin(ranked)
    if all(test.p_holm is not None and test.larger == test.model and not winner(test) for test in tests):
        lowest = "" if best.name == BASELINE else f" {name} has the lowest AIC, but no test confirms it."
        return (
            "No model fits reliably better than "
            f"{listed(dict.fromkeys(named(t.against) for t in tests), 'or')}.{lowest}"
        )
    # The ranking has no correction for the number of models, nor any test's own slopes.
    own = [test for test in tests if test.larger == best.name]
    if doubts := [named(test.other_than(best.name)) for test in own if not winner(test)]:
        return f"{name} has the lowest AIC, {margin}, but is not reliably better than {listed(doubts, 'or')}."
    rivals = [rival for rival in analysis.rivals if best.name in (rival.model, rival.against)]
    if level := [named(rival.other_than(best.name)) for rival in rivals if _leader(rival) != best.name]:
        return (
            f"{capital(listed([named(best.name), *level]))} cannot be told apart. {name} has the lowest AIC, {margin}, "
            f"but its lead over {'them' if len(level) > 1 else level[0]} is not reliable in a paired test."
        )
    beaten = listed(f"{named(t.other_than(best.name))} (AIC lower by {decimals(abs(t.aic_gain))})" for t in own)
    paired = bool(analysis.paired_models) and best.name != BASELINE
    met = any({best.name, second.name} == {one.model, one.against} for one in (*tests, *rivals))
    if paired and not (own and met):
        tested = f" With slopes, it fits reliably better than {beaten}." if own else ""
        return (
            f"{name} has the lowest AIC in fits without the tests' slopes, {margin}; that ranking is not a "
            f"test.{tested}"
        )
    if second.delta_aic < CLOSE:
        gap = next(row.delta_aic for row in ranked if row.name == BASELINE)
        close = listed(named(row.name) for row in ranked if row.delta_aic < CLOSE)
        ahead = f", and the baseline's is {decimals(gap)} higher" if gap >= CLOSE else ""
        return f"{capital(close)} fit about equally well: their AICs are within {CLOSE} of the lowest{ahead}."
    others = listed(named(rival.other_than(best.name)) for rival in rivals)
    confirmed = f" A paired test confirms its lead over {others}." if rivals else ""
    if paired:
        return f"{name} fits best, and with slopes it fits reliably better than {beaten}.{confirmed}"
    return f"{name} fits best: its AIC is {margin}.{confirmed}"


def _margin(ranked: list[Ranked]) -> str:
    margins = [f"{decimals(ranked[1].delta_aic)} below that of {named(ranked[1].name)}"]
    return listed(
        margins + [f"{decimals(row.delta_aic)} below the baseline's" for row in ranked[2:] if row.name == BASELINE]
    )


def _leader(rival: Rival) -> str | None:
    if not is_significant(rival):
        return None
    return rival.model if rival.gain > 0 else rival.against


def findings(analysis: AnalysisRecord) -> list[str]:
    """Each test, those of the best model first. A model's first test, against its reference, also gives its effects."""
    found = []
    for test in sorted(analysis.tests, key=lambda test: test.model != analysis.chosen):
        told = sizes(test, analysis) if test.against == analysis.reference_of(test.model) else []
        found.append(
            " ".join([_unnested(test, analysis) if test.p_holm is None else _nested(test, test.p_holm), *told])
        )
    return found + [line for section, rows in sections_of(analysis) for line in section.findings(rows, analysis)]


def _gain(test: Test) -> str:
    return f"AIC {'lower' if test.aic_gain >= 0 else 'higher'} by {decimals(abs(test.aic_gain))}"


def _nested(test: Test, p_holm: float) -> str:
    model, against = named(test.model), named(test.against)
    statistic = f"χ²({test.df}) = {decimals(test.chi_square)}"
    if test.statistic is not None:
        statistic = f"F({test.df}, {decimals(test.df_denominator)}) = {decimals(test.statistic)}"
    evidence = "; ".join(filter(None, [_gain(test), f"{statistic}, corrected {p_clause(p_holm)}", flags(test)]))
    if not winner(test):
        return f"There is no reliable difference between {model} and {against} ({evidence})."
    return f"{model} fits {'better' if winner(test) == test.model else 'worse'} than {against} ({evidence})."


def _unnested(test: Test, analysis: AnalysisRecord) -> str:
    model, against = named(test.model), named(test.against)
    rival = next((one for one in analysis.rivals if (one.model, one.against) == (test.model, test.against)), None)
    if rival is None or rival.p_holm is None:
        evidence = "; ".join(filter(None, [_gain(test), flags(test)]))
        return (
            f"{model} and {against} cannot be told apart: neither extends the other, and they have no paired test "
            f"({evidence})."
        )
    gain, lower, upper = (number(1000 * value) for value in (rival.gain, rival.lower, rival.upper))
    paired = f"a gain of {gain} nats in 1,000 rows, 95% interval {lower} to {upper}, corrected {p_clause(rival.p_holm)}"
    evidence = "; ".join(filter(None, [_gain(test), paired, flags(rival)]))
    if not _leader(rival):
        return f"{model} and {against} cannot be told apart by a paired test ({evidence})."
    return f"{model} fits {'better' if rival.gain > 0 else 'worse'} than {against} in a paired test ({evidence})."


def robustness(curve: Curve) -> str:
    """How far a result holds over its specifications."""
    every = curve.specifications
    fitted = [row for row in every if row.error is None]
    if not fitted:
        return f"None of the {counted(len(every), 'specification')} could be fitted. {every[0].error}"
    p_values = [row.p_value for row in fitted if row.p_value is not None]
    tested = (
        f", and their test has an uncorrected p below {ALPHA} in {sum(p < ALPHA for p in p_values):,}"
        if p_values
        else ""
    )
    sentences = [
        f"{named(curve.model)} has a lower AIC than {named(curve.against)} in "
        f"{sum((row.aic_gain or 0) > 0 for row in fitted):,} of {counted(len(fitted), 'specification')}{tested}."
    ]
    if values := [row.standardised for row in fitted if row.standardised is not None]:
        above, below = sum((row.lower or 0) > 0 for row in fitted), sum((row.upper or 0) < 0 for row in fitted)
        sides = {"lies above zero": above, "lies below zero": below, "includes zero": len(values) - above - below}
        size = f"is {number(values[0], 2)}"
        if len(values) > 1:
            size = (
                f"runs from {number(min(values), 2)} to {number(max(values), 2)}, "
                f"with a median of {number(median(values), 2)}"
            )
        where = listed(f"{side} in {n:,}" for side, n in sides.items() if n)
        sentences.append(f"The 95% interval for {curve.column} {where}. The standardised effect {size}.")
    counts = {
        "could not be fitted": len(every) - len(fitted),
        "did not converge": sum(not row.converged for row in fitted),
        "had a singular fit": sum(bool(row.singular) for row in fitted),
    }
    if amiss := [f"{n:,} {what}" for what, n in counts.items() if n]:
        sentences.append(f"Of all {len(every):,}, {listed(amiss)}.")
    return " ".join(sentences)
