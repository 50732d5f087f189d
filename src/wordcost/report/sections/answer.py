"""The sentences that give an analysis's evidence. Each follows from the numbers, and a null result reads as one."""

from statistics import median

from wordcost.report.checks.section import sections_of
from wordcost.report.sections.sizes import sizes
from wordcost.report.style.wording import (
    ALPHA,
    clauses,
    confidence,
    decimals,
    f_clause,
    flags,
    is_significant,
    listed,
    named,
    number,
    p_clause,
    whole,
    winner,
)
from wordcost.report.voice.labels import capital, label_of
from wordcost.report.voice.messages import message, say, say_n
from wordcost.report.voice.terms import term_label
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.curves import Curve
from wordcost.results.fits import BASELINE, Ranked, Rival, Test

# Models whose AICs are closer than this are about equally well supported.
CLOSE = 2


def verdict(analysis: AnalysisRecord) -> str:
    """Which model wins, and by how much."""
    ranked, tests = sorted(analysis.comparison, key=lambda row: row.aic), analysis.tests
    if len(ranked) < 2 and analysis.factorial:
        reliable = listed(term_label(test.term, analysis) for test in analysis.factorial.terms if is_significant(test))
        return say("Reliable: {terms}.", terms=reliable) if reliable else say("No term of the design is reliable.")
    if len(ranked) < 2:
        return say("Only the baseline was fitted, so nothing was tested.")
    best, second = ranked[:2]
    lead = {"model": capital(named(best.name)), "margin": _margin(ranked)}
    if all(test.p_holm is not None and test.larger == test.model and not winner(test) for test in tests):
        references = listed(dict.fromkeys(named(test.against) for test in tests), "or")
        lowest = "" if best.name == BASELINE else say("{model} has the lowest AIC, but no test confirms it.", **lead)
        return f"{say('No model fits reliably better than {others}.', others=references)} {lowest}".strip()
    # The ranking has no correction for the number of models, nor any test's own slopes.
    own = [test for test in tests if test.larger == best.name]
    if doubts := listed((named(test.other_than(best.name)) for test in own if not winner(test)), "or"):
        return say(
            "{model} has the lowest AIC, {margin}, but is not reliably better than {others}.", others=doubts, **lead
        )
    rivals = [rival for rival in analysis.rivals if best.name in (rival.model, rival.against)]
    if level := [named(rival.other_than(best.name)) for rival in rivals if leader(rival) != best.name]:
        return say(
            "{models} cannot be told apart. {model} has the lowest AIC, {margin}, but its lead over {others} is not "
            "reliable in a paired test.",
            models=capital(listed([named(best.name), *level])),
            others=say("the others") if len(level) > 1 else level[0],
            **lead,
        )
    beaten = listed(f"{named(test.other_than(best.name))} ({_gain(abs(test.aic_gain))})" for test in own)
    paired = bool(analysis.paired_models) and best.name != BASELINE
    met = any({best.name, second.name} == {one.model, one.against} for one in (*tests, *rivals))
    if paired and not (own and met):
        first = say(
            "{model} has the lowest AIC in fits without the tests' slopes, {margin}; that ranking is not a test.",
            **lead,
        )
        return f"{first} {say('With slopes, it fits reliably better than {others}.', others=beaten)}" if own else first
    if second.delta_aic < CLOSE:
        gap = next(row.delta_aic for row in ranked if row.name == BASELINE)
        return say(
            "{models} fit about equally well: their AICs are within {close} of the lowest{baseline}.",
            models=capital(listed(named(row.name) for row in ranked if row.delta_aic < CLOSE)),
            close=CLOSE,
            baseline=say(", and the baseline's is {gap} higher", gap=decimals(gap)) if gap >= CLOSE else "",
        )
    others = listed(named(rival.other_than(best.name)) for rival in rivals)
    confirmed = " " + say("A paired test confirms its lead over {others}.", others=others) if rivals else ""
    if paired:
        return (
            say("{model} fits best, and with slopes it fits reliably better than {others}.", others=beaten, **lead)
            + confirmed
        )
    return say("{model} fits best: its AIC is {margin}.", **lead) + confirmed


def _margin(ranked: list[Ranked]) -> str:
    first = say("{gap} below that of {model}", gap=decimals(ranked[1].delta_aic), model=named(ranked[1].name))
    baseline = [row for row in ranked[2:] if row.name == BASELINE]
    return listed([first, *(say("{gap} below the baseline's", gap=decimals(row.delta_aic)) for row in baseline)])


def leader(rival: Rival) -> str | None:
    """The model that a paired test favours reliably."""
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


def _gain(gain: float) -> str:
    return (
        say("AIC lower by {gap}", gap=decimals(gain)) if gain >= 0 else say("AIC higher by {gap}", gap=decimals(-gain))
    )


def _nested(test: Test, p_holm: float) -> str:
    statistic = f"χ²({test.df}) = {decimals(test.chi_square)}"
    if test.statistic is not None:
        statistic = f_clause(test.df, decimals(test.df_denominator), decimals(test.statistic))
    evidence = clauses([_gain(test.aic_gain), f"{statistic}, {p_clause(p_holm, corrected=True)}", flags(test)])
    if not winner(test):
        template = message("There is no reliable difference between {model} and {against} ({evidence}).")
    elif winner(test) == test.model:
        template = message("{model} fits better than {against} ({evidence}).")
    else:
        template = message("{model} fits worse than {against} ({evidence}).")
    return say(template, model=named(test.model), against=named(test.against), evidence=evidence)


def _unnested(test: Test, analysis: AnalysisRecord) -> str:
    models = {"model": named(test.model), "against": named(test.against)}
    rival = next((one for one in analysis.rivals if (one.model, one.against) == (test.model, test.against)), None)
    if rival is None or rival.p_holm is None:
        return say(
            "{model} and {against} cannot be told apart: neither extends the other, and they have no paired test "
            "({evidence}).",
            evidence=clauses([_gain(test.aic_gain), flags(test)]),
            **models,
        )
    gain, lower, upper = (number(1000 * value) for value in (rival.gain, rival.lower, rival.upper))
    paired = [say("a gain of {gain} nats in 1,000 rows", gain=gain), confidence(lower, upper)]
    evidence = clauses(
        [_gain(test.aic_gain), ", ".join([*paired, p_clause(rival.p_holm, corrected=True)]), flags(rival)]
    )
    if not leader(rival):
        template = message("{model} and {against} cannot be told apart by a paired test ({evidence}).")
    elif rival.gain > 0:
        template = message("{model} fits better than {against} in a paired test ({evidence}).")
    else:
        template = message("{model} fits worse than {against} in a paired test ({evidence}).")
    return say(template, evidence=evidence, **models)


def robustness(curve: Curve) -> str:
    """How far a result holds over its specifications."""
    every = curve.specifications
    fitted = [row for row in every if row.error is None]
    if not fitted:
        return f"{say('None of the {n} specifications could be fitted.', n=whole(len(every)))} {every[0].error}"
    p_values = [row.p_value for row in fitted if row.p_value is not None]
    tested = say(", and their test has an uncorrected p below .05 in {k}", k=whole(sum(p < ALPHA for p in p_values)))
    sentences = [
        say_n(
            "{model} has a lower AIC than {against} in {k} of {n} specification{tested}.",
            "{model} has a lower AIC than {against} in {k} of {n} specifications{tested}.",
            len(fitted),
            model=named(curve.model),
            against=named(curve.against),
            k=whole(sum((row.aic_gain or 0) > 0 for row in fitted)),
            tested=tested if p_values else "",
        )
    ]
    if values := [row.standardised for row in fitted if row.standardised is not None]:
        above, below = sum((row.lower or 0) > 0 for row in fitted), sum((row.upper or 0) < 0 for row in fitted)
        sides = {
            message("lies above zero in {n}"): above,
            message("lies below zero in {n}"): below,
            message("includes zero in {n}"): len(values) - above - below,
        }
        where = listed(say(side, n=whole(n)) for side, n in sides.items() if n)
        sentences.append(say("The 95% CI for {label} {where}.", label=label_of(curve.column or "", curve), where=where))
        sentences.append(
            say_n(
                "The standardised effect is {median}.",
                "The standardised effect runs from {least} to {most}, with a median of {median}.",
                len(values),
                least=number(min(values), 2),
                most=number(max(values), 2),
                median=number(median(values), 2),
            )
        )
    counts = {
        message("{n} could not be fitted"): len(every) - len(fitted),
        message("{n} did not converge"): sum(not row.converged for row in fitted),
        message("{n} had a singular fit"): sum(bool(row.singular) for row in fitted),
    }
    if amiss := listed(say(what, n=whole(n)) for what, n in counts.items() if n):
        sentences.append(say("Of all {n}, {amiss}.", n=whole(len(every)), amiss=amiss))
    return " ".join(sentences)
