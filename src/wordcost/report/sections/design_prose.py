"""The results of a factorial experiment, in the style of a journal."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Literal

from wordcost.models.families import family_named
from wordcost.report.checks.bayes import NO_EFFECT, BayesSection, shown_factor
from wordcost.report.style.notes import reasons_in_words
from wordcost.report.style.wording import (
    clauses,
    confidence,
    decimals,
    f_clause,
    family_of_tests,
    is_significant,
    listed,
    number,
    p_clause,
    pair,
    percent,
    uncapital,
    whole,
)
from wordcost.report.voice.labels import capital, cell_label, label_of, level_label, measure_label
from wordcost.report.voice.messages import message, say, say_n
from wordcost.report.voice.stored import retold
from wordcost.report.voice.terms import term_label
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.design import CellDifference, Design, Factorial, TermTest
from wordcost.results.fits import BASELINE
from wordcost.results.ledger import absence

# With more regions than this, those that show nothing share one sentence.
_TOLD_IN_FULL = 3
_MOST_DIFFERENCES = 6
_TRANSFORMS = {
    "none": message("{measure} was analysed with {model}{terms}."),
    "log": message("{measure} was log-transformed and analysed with {model}{terms}."),
    "reciprocal": message("{measure} was transformed to its reciprocal and analysed with {model}{terms}."),
}


def shown_scale(part: Design | AnalysisRecord) -> tuple[float, str]:
    """What a mean is multiplied by to be shown, and its unit then."""
    return (100, "%") if part.measure_kind == "yes_no" else (1, retold(part.measure_unit))


def difference_scale(analysis: AnalysisRecord) -> tuple[float, str]:
    """The same for a difference between means."""
    return (100, say("percentage points")) if analysis.measure_kind == "yes_no" else shown_scale(analysis)


def error_bars(design: Design) -> str:
    """What the intervals around its means are."""
    if not design.within:
        return say("95% intervals over participants")
    between = listed(label_of(name, design) for name in design.factors if name not in design.within)
    apart = say(", which do not bear on {factors}", factors=between) if between else ""
    return say("95% intervals within participants") + apart


def coding(factors: Mapping[str, Sequence[str]]) -> str:
    """The sentence that states the contrasts."""

    def of(name: str, levels: Sequence[str]) -> str:
        *others, last = (level_label(level, name) for level in levels)
        if len(others) == 1:
            return pair(label_of(name), f"{others[0]} = +1, {last} = −1")
        return pair(label_of(name), say("{levels} each +1, against {last} = −1", levels=listed(others), last=last))

    weights = clauses(map(of, factors, factors.values()))
    return say_n(
        "The factor had sum contrasts ({weights})",
        "The factors had sum contrasts ({weights})",
        len(factors),
        weights=weights,
    )


def results_paragraphs(design: Design, analyses: Sequence[AnalysisRecord]) -> list[str]:
    """The data and the model, and then each region's results."""
    by_id = {analysis.id: analysis for analysis in analyses}
    regions = {label: (by_id[name], own) for label, name in design.analyses.items() if (own := by_id[name].factorial)}
    if not regions:
        return []
    quiet = {
        label: min(test.p_holm for test in own.terms if test.p_holm is not None)
        for label, (analysis, own) in regions.items()
        if len(regions) > _TOLD_IN_FULL and not any(map(is_significant, own.terms))
        if any(test.p_holm is not None for test in own.terms) and analysis.fit_of(BASELINE).converged
    }
    # Regions that are analysed together go by the name of their set.
    is_pooled = design.regions == [design.region_set]
    told = [
        _region(say("Over all regions") if is_pooled else say("At {places}", places=_places([label])), *own)
        for label, own in regions.items()
        if label not in quiet
    ]
    if quiet:
        least = p_clause(min(quiet.values()), corrected=True).replace("=", "≥")
        told.append(say("No effect was reliable at {places} (all {p}).", places=_places(quiet, "or"), p=least))
    if design.failed:
        told.append(say("No model could be fitted at {places}.", places=_places(design.failed)))
    return [" ".join([*_data(design), *_model(design, regions)]), *told]


def _data(design: Design) -> Iterator[str]:
    if design.simulated:
        yield say("The data are simulated.")
    answered = {row.condition: row.accuracy for row in design.conditions if row.accuracy is not None}
    if shares := listed(f"{percent(share)} ({cell_label(name, design.factors)})" for name, share in answered.items()):
        maze = say("The share of right choices in the maze was {shares}.", shares=shares)
        yield maze if design.accuracy_of_choices else say("Accuracy was {shares}.", shares=shares)
    if design.n_participants:
        yield say("The analysis had {sample}.", sample=_sample(design, design.n_participants))
    lost, n_read = lost_rows(design), sum(row.n_rows_read for row in design.conditions)
    rows = say("the observations over all regions") if len(design.regions) > 1 else say("the observations")
    if n_absent := lost.pop(absence(design.measure), 0):
        fields = {"rows": rows, "share": percent(n_absent / n_read), "measure": measure_label(design)}
        skipped = say("Of {rows}, {share} were skipped, and have no {measure}.", **fields)
        yield skipped if design.measure == "first_pass" else say("Of {rows}, {share} have no {measure}.", **fields)
    if lost:
        yield say(
            "Exclusions removed {share} of {rows} ({reasons}).",
            share=percent(lost.total() / (n_read - n_absent)),
            rows=say("the rest") if n_absent else rows,
            reasons=reasons_in_words(lost.most_common(), design),
        )


def _sample(design: Design, n_kept: int) -> str:
    readers, n_read = say_n("{n} participant", "{n} participants", n_kept), design.n_participants_read or n_kept
    if n_kept < n_read:
        readers = say("{n} of the {all} participants", n=whole(n_kept), all=whole(n_read))
    return listed([readers, *([say_n("{n} item", "{n} items", design.n_items)] if design.n_items else [])])


def lost_rows(design: Design) -> Counter[str]:
    """The rows that all its conditions lose, by reason."""
    return sum((Counter({line.reason: line.rows for line in row.ledger}) for row in design.conditions), Counter[str]())


def _model(design: Design, regions: Mapping[str, tuple[AnalysisRecord, Factorial]]) -> Iterator[str]:
    analysis, fullest = max(
        regions.values(), key=lambda own: (len(own[1].terms), sum(map(len, own[1].slopes.values())))
    )
    terms = listed(term_label(term, analysis) for term in [test.term for test in fullest.terms] + fullest.covariates)
    model = say("a {family} mixed model", family=retold(family_named(analysis.family).adjective))
    yield capital(
        say(
            _TRANSFORMS[analysis.transform],
            measure=measure_label(design),
            model=say("{model} for each region", model=model) if len(regions) > 1 else model,
            terms=say(", with fixed effects of {terms}", terms=terms) if terms else "",
        )
    )
    if fullest.factors:
        yield f"{coding(fullest.factors)}."
    by_slopes: dict[str, list[str]] = {}
    for group, slopes in fullest.slopes.items():
        labels = listed(term_label(slope, analysis) for slope in slopes)
        effects = say("intercepts and slopes for {terms}", terms=labels) if slopes else say("intercepts")
        by_slopes.setdefault(effects, []).append(term_label(group, analysis))
    if by_slopes:
        parts = [say("by {groups}, {effects}", groups=listed(groups), effects=own) for own, groups in by_slopes.items()]
        fewer = [label for label, (_, own) in regions.items() if own.slopes != fullest.slopes]
        yield say(
            "The random effects were, {effects}{fewer}.",
            effects=say("; and ").join(parts),
            fewer=" " + say("(fewer at {places})", places=_places(fewer)) if fewer else "",
        )
    fits = {label: one.fit_of(BASELINE) for label, (one, _) in regions.items()}
    for state, amiss in (
        (message("The fit was singular{where}."), [label for label, fit in fits.items() if fit.singular]),
        (message("The fit did not converge{where}."), [label for label, fit in fits.items() if not fit.converged]),
    ):
        if amiss:
            where = uncapital(say("At {places}", places=_places(amiss)))
            yield say(state, where="" if len(amiss) == len(fits) else f" {where}")
    if any(_is_corrected(test) for _, own in regions.values() for test in own.terms):
        yield say("A term's corrected p allows for all its tests {family} (Holm).", family=family_of_tests(analysis))


def _places(regions: Iterable[str], last: Literal["and", "or"] = "and") -> str:
    """Regions within a sentence.

    >>> _places(["1", "2", "3", "5"]), _places(["verb", "end"], "or"), _places(["6"])
    ('regions 1–3 and 5', 'the verb or end regions', 'region 6')
    """
    labels = list(map(level_label, regions))
    if not all(label.lstrip("+-").isdecimal() for label in labels):
        return say_n("the {labels} region", "the {labels} regions", len(labels), labels=listed(labels, last))
    runs = [[label for _, label in run] for _, run in groupby(enumerate(labels), lambda one: int(one[1]) - one[0])]
    spans = listed((part for run in runs for part in ([f"{run[0]}–{run[-1]}"] if run[2:] else run)), last)
    return say_n("region {numbers}", "regions {numbers}", len(labels), numbers=spans)


def _level(name: str, level: str, analysis: AnalysisRecord) -> str:
    """With its factor's name, if it is a number or another factor has it too."""
    factors, label = analysis.factorial.factors if analysis.factorial else {}, level_label(level, name)
    n_alike = sum(level_label(one, factor) == label for factor, levels in factors.items() for one in levels)
    return f"{label_of(name, analysis)} {label}" if n_alike > 1 or not any(map(str.isalpha, label)) else label


def _region(where: str, analysis: AnalysisRecord, factorial: Factorial) -> str:
    sentences = [_term(test, analysis, factorial) for test in factorial.terms] or [say("only one condition has rows.")]
    return " ".join([f"{where}, {sentences[0]}", *map(capital, sentences[1:])])


def _term(test: TermTest, analysis: AnalysisRecord, factorial: Factorial) -> str:
    is_main, label = len(test.factors) == 1, term_label(test.term, analysis)
    name = say_n("the effect of {term}", "the main effect of {term}", len(factorial.factors), term=label)
    name = name if is_main else say("the {term} interaction", term=label)
    if test.p_value is None:
        return say("{effect} could not be tested, since a cell has no rows.", effect=name)
    value = decimals(test.statistic, 2)
    evidence = [
        f_clause(test.df, decimals(test.df_denominator), value) if test.test == "F" else f"χ²({test.df}) = {value}",
        p_clause(test.p_value),
        *([p_clause(test.p_holm or 0, corrected=True)] if _is_corrected(test) else []),
    ]
    for bayes in [row for row in BayesSection().rows(analysis) if (row.model, row.against) == (test.term, NO_EFFECT)]:
        evidence.append(f"BF10 = {shown_factor(bayes.bayes_factor)}")
    own = [row for row in factorial.differences if row.term == test.term]
    size = f" ({_difference(own[0], analysis)})" if len(own) == 1 else ""
    if not is_significant(test):
        return say("{effect} was not reliable, {evidence}", effect=name, evidence=", ".join(evidence)) + f"{size}."
    reliable = say("{effect} was reliable, {evidence}", effect=name, evidence=", ".join(evidence))
    if is_main and len(own) == 1:
        return pair(
            reliable,
            say("{measure} was {difference}.", measure=measure_label(analysis), difference=direction(own[0], analysis)),
        )
    if not is_main:
        has_all = len(test.factors) == len(factorial.factors)
        own = [row for row in factorial.simple_effects if has_all and row.term == test.factors[0]]
    if not 0 < len(own) <= _MOST_DIFFERENCES:
        return f"{reliable}{size}."
    parts = []
    for row in own:
        within = listed(_level(factor, level, analysis) for factor, level in row.within.items())
        where = [say("for {places}", places=within)] if within else []
        parts.append(", ".join([*where, _difference(row, analysis), _test(row)]))
    told = message("The differences were: {parts}.") if is_main else message("The simple effects were: {parts}.")
    return f"{reliable}{size}. {say(told, parts=clauses(parts))}"


def _is_corrected(test: TermTest) -> bool:
    return test.p_holm != test.p_value


def _size(row: CellDifference, analysis: AnalysisRecord, sign: int = 1) -> tuple[str, str]:
    scale, unit = difference_scale(analysis)
    size, *ends = (
        sign * scale * (value or 0) for value in (row.response_estimate, row.response_lower, row.response_upper)
    )
    places = 0 if unit == "ms" else None
    shown = [number(value, 2) if places is None else decimals(value, places) for value in (size, *sorted(ends))]
    return f"{shown[0]} {unit}", "" if row.response_lower is None else f", {confidence(*shown[1:])}"


def _difference(row: CellDifference, analysis: AnalysisRecord) -> str:
    sides = [" − ".join(_level(name, level, analysis) for level in levels) for name, levels in row.sides.items()]
    between = sides[0] if len(sides) == 1 else " × ".join(f"[{side}]" for side in sides)
    return f"{between} = {''.join(_size(row, analysis))}"


def direction(row: CellDifference, analysis: AnalysisRecord) -> str:
    """Which of two levels has the greater mean, and by how much."""
    sign = 1 if (row.response_estimate or 0) >= 0 else -1
    ((name, levels),), (size, interval) = row.sides.items(), _size(row, analysis, sign)
    more, less = (_level(name, level, analysis) for level in levels[::sign])
    if analysis.measure_kind == "duration":
        return say("{size} longer for {more} than for {less}", size=size, more=more, less=less) + interval
    return say("{size} higher for {more} than for {less}", size=size, more=more, less=less) + interval


def _test(row: CellDifference) -> str:
    name = "z" if row.df is None else f"t({decimals(row.df)})"
    return f"{name} = {decimals(row.statistic, 2)}, {p_clause(row.p_value or 0)}"
