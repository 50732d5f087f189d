"""The results of a factorial experiment, in the style of a journal."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from wordcost.models.families import GAUSSIAN, family_named
from wordcost.report.checks.bayes import NO_EFFECT, BayesSection, shown_factor
from wordcost.report.style.prose import Sentence
from wordcost.report.style.wording import FAMILIES_OF_TESTS, capital, counted, decimals, is_significant, listed, number
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.design import CellDifference, Design, Factorial, TermTest
from wordcost.results.fits import BASELINE
from wordcost.results.ledger import absence
from wordcost.results.study import StudyRecord

# With more regions than this, those that show nothing share one sentence.
_TOLD_IN_FULL = 3
_MOST_DIFFERENCES = 6
_TRANSFORMS = {"none": "", "log": "log-transformed and ", "reciprocal": "transformed to its reciprocal and "}


def shown_scale(part: Design | AnalysisRecord) -> tuple[float, str]:
    """What a mean is multiplied by to be shown, and its unit then."""
    return (100, "%") if part.measure_kind == "yes_no" else (1, part.measure_unit)


def difference_scale(analysis: AnalysisRecord) -> tuple[float, str]:
    """The same for a difference between means."""
    return (100, "percentage points") if analysis.measure_kind == "yes_no" else shown_scale(analysis)


def error_bars(design: Design) -> str:
    """What the intervals around its means are."""
    if not design.within:
        return "95% intervals over participants"
    between = [name for name in design.factors if name not in design.within]
    return f"95% intervals within participants{f', which do not bear on {listed(between)}' if between else ''}"


def coding(factors: Mapping[str, Sequence[str]]) -> str:
    """The sentence that states the contrasts."""

    def of(name: str, levels: Sequence[str]) -> str:
        if len(levels) == 2:
            return f"{name}: {levels[0]} = +1, {levels[1]} = −1"
        return f"{name}: {listed(levels[:-1])} each +1, against {levels[-1]} = −1"

    subject = "The factors" if len(factors) > 1 else "The factor"
    return f"{subject} had sum contrasts ({'; '.join(map(of, factors, factors.values()))})"


def design_methods(results: StudyRecord) -> Iterator[Sentence]:
    """What the methods say of every design."""
    if not results.designs:
        return
    tests = {test.test for one in results.analyses if one.factorial for test in one.factorial.terms}
    kinds = listed([kind for test, kind in (("F", "F"), ("chi-square", "Wald")) if test in tests], "or")
    over = FAMILIES_OF_TESTS[results.analyses[0].holm_family].replace("this", "each")
    yield Sentence("The random effects of a design were those that its rows could identify", "barr2013")
    yield Sentence(f"Each term had a type III {kinds} test, with Holm's correction over its tests {over}", "holm1979")
    if any(one.factorial and not family_named(one.family).is_linear for one in results.analyses):
        yield Sentence(
            "In generalised models it was Wald's, with the degrees of freedom of the participants or the items, "
            "whichever were fewer, and with its variance corrected for their number"
        )
    if any(design.within for design in results.designs):
        yield Sentence("Intervals around the means of conditions were taken within participants", "morey2008")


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
        _region("Over all regions" if is_pooled else f"At {_places([label])}", *own)
        for label, own in regions.items()
        if label not in quiet
    ]
    if quiet:
        least = _p(min(quiet.values())).replace("=", "≥")
        told.append(f"No effect was reliable at {_places(quiet, 'or')} (all corrected {least}).")
    if design.failed:
        told.append(f"No model could be fitted at {_places(design.failed)}.")
    return [" ".join([*_data(design), *_model(design, regions)]), *told]


def _data(design: Design) -> Iterator[str]:
    if design.simulated:
        yield "The data are simulated."
    if answered := [row for row in design.conditions if row.accuracy is not None]:
        shares = listed(f"{row.accuracy:.1%} ({row.condition})" for row in answered)
        yield f"{'The share of right choices in the maze' if design.accuracy_of_choices else 'Accuracy'} was {shares}."
    of_all = f" of the {design.n_participants_read:,}" if design.n_participants < design.n_participants_read else ""
    items = f" and {counted(design.n_items, 'item')}" if design.n_items else ""
    readers = (
        f"{design.n_participants:,}{of_all} participants" if of_all else counted(design.n_participants, "participant")
    )
    yield f"The analysis had {readers}{items}."
    lost = sum((Counter({line.reason: line.rows for line in row.ledger}) for row in design.conditions), Counter[str]())
    n_read = sum(row.n_rows_read for row in design.conditions)
    over = " over all regions" if len(design.regions) > 1 else ""
    if n_absent := lost.pop(absence(design.measure), 0):
        cause = "were skipped, and have" if design.measure == "first_pass" else "have"
        yield f"Of the observations{over}, {n_absent / n_read:.1%} {cause} no {design.measure_label}."
    if lost:
        whole, n_left = "the rest" if n_absent else f"the observations{over}", n_read - n_absent
        reasons = "; ".join(f"{reason}: {n:,}" for reason, n in lost.most_common())
        yield f"Exclusions removed {lost.total() / n_left:.1%} of {whole} ({reasons})."


def _model(design: Design, regions: Mapping[str, tuple[AnalysisRecord, Factorial]]) -> Iterator[str]:
    analysis, fullest = max(
        regions.values(), key=lambda own: (len(own[1].terms), sum(map(len, own[1].slopes.values())))
    )
    family = family_named(analysis.family)
    terms = [test.term for test in fullest.terms] + fullest.covariates
    yield (
        f"{capital(design.measure_label)} was {_TRANSFORMS[analysis.transform]}analysed with a "
        f"{'linear' if family is GAUSSIAN else family.adjective} mixed model"
        f"{' for each region' if len(regions) > 1 else ''}"
        f"{f', with fixed effects of {listed(terms)}' if terms else ''}."
    )
    if fullest.factors:
        yield f"{coding(fullest.factors)}."
    by_slopes: dict[str, list[str]] = {}
    for group, slopes in fullest.slopes.items():
        by_slopes.setdefault(f"intercepts{f' and slopes for {listed(slopes)}' if slopes else ''}", []).append(group)
    if by_slopes:
        effects = "; and ".join(f"by {listed(groups)}, {slopes}" for slopes, groups in by_slopes.items())
        fewer = [label for label, (_, own) in regions.items() if own.slopes != fullest.slopes]
        yield f"The random effects were, {effects}{f' (fewer at {_places(fewer)})' if fewer else ''}."
    fits = {label: one.fit_of(BASELINE) for label, (one, _) in regions.items()}
    for state, labels in (
        ("was singular", [label for label, fit in fits.items() if fit.singular]),
        ("did not converge", [label for label, fit in fits.items() if not fit.converged]),
    ):
        if labels:
            yield f"The fit {state}{'' if len(labels) == len(fits) else f' at {_places(labels)}'}."
    if any(_is_corrected(test) for _, own in regions.values() for test in own.terms):
        yield f"A term's corrected p allows for all its tests {FAMILIES_OF_TESTS[analysis.holm_family]} (Holm)."


def _places(labels: Iterable[str], last: str = "and") -> str:
    """Regions within a sentence.

    >>> _places(["1", "2", "3", "5"]), _places(["verb", "end"], "or"), _places(["6"])
    ('regions 1–3 and 5', 'the verb or end regions', 'region 6')
    """
    labels = list(labels)
    noun = "regions" if len(labels) > 1 else "region"
    if not all(label.lstrip("+-").isdecimal() for label in labels):
        return f"the {listed(labels, last)} {noun}"
    runs = [[label for _, label in run] for _, run in groupby(enumerate(labels), lambda pair: int(pair[1]) - pair[0])]
    return f"{noun} {listed((part for run in runs for part in ([f'{run[0]}–{run[-1]}'] if run[2:] else run)), last)}"


def _level(name: str, level: str, analysis: AnalysisRecord) -> str:
    """With its factor's name, if it is a number or another factor has it too."""
    factors = analysis.factorial.factors.values() if analysis.factorial else ()
    is_unclear = not any(map(str.isalpha, level)) or sum(level in levels for levels in factors) > 1
    return f"{name} {level}" if is_unclear else level


def _region(where: str, analysis: AnalysisRecord, factorial: Factorial) -> str:
    sentences = [_term(test, analysis, factorial) for test in factorial.terms] or ["only one condition has rows."]
    return " ".join([f"{where}, {sentences[0]}", *map(capital, sentences[1:])])


def _term(test: TermTest, analysis: AnalysisRecord, factorial: Factorial) -> str:
    is_main = len(test.factors) == 1
    name = (
        f"{'main effect' if len(factorial.factors) > 1 else 'effect'} of {test.term}"
        if is_main
        else f"{test.term} interaction"
    )
    if test.p_value is None:
        return f"the {name} could not be tested, since a cell has no rows."
    statistic = f"F({test.df}, {decimals(test.df_denominator)})" if test.test == "F" else f"χ²({test.df})"
    corrected = f", corrected {_p(test.p_holm or 0)}" if _is_corrected(test) else ""
    evidence = f"{statistic} = {decimals(test.statistic, 2)}, {_p(test.p_value)}{corrected}"
    for bayes in [row for row in BayesSection().rows(analysis) if (row.model, row.against) == (test.term, NO_EFFECT)]:
        evidence += f", BF10 = {shown_factor(bayes.bayes_factor)}"
    own = [row for row in factorial.differences if row.term == test.term]
    size = f" ({_difference(own[0], analysis)})" if len(own) == 1 else ""
    if not is_significant(test):
        return f"the {name} was not reliable, {evidence}{size}."
    if is_main and len(own) == 1:
        return f"the {name} was reliable, {evidence}: {analysis.measure_label} was {_direction(own[0], analysis)}."
    if not is_main:
        has_all = len(test.factors) == len(factorial.factors)
        own = [row for row in factorial.simple_effects if has_all and row.term == test.factors[0]]
    if not 0 < len(own) <= _MOST_DIFFERENCES:
        return f"the {name} was reliable, {evidence}{size}."
    parts = []
    for row in own:
        within = listed(_level(factor, level, analysis) for factor, level in row.within.items())
        parts.append(f"{f'for {within}, ' if within else ''}{_difference(row, analysis)}, {_test(row)}")
    what = "differences" if is_main else "simple effects"
    return f"the {name} was reliable, {evidence}{size}. The {what} were: {'; '.join(parts)}."


def _is_corrected(test: TermTest) -> bool:
    return test.p_holm != test.p_value


def _size(row: CellDifference, analysis: AnalysisRecord, sign: int = 1) -> tuple[str, str]:
    scale, unit = difference_scale(analysis)
    size, *ends = (
        sign * scale * (value or 0) for value in (row.response_estimate, row.response_lower, row.response_upper)
    )
    places = 0 if unit == "ms" else None
    shown = [number(value, 2) if places is None else decimals(value, places) for value in (size, *sorted(ends))]
    return f"{shown[0]} {unit}", "" if row.response_lower is None else f", 95% CI [{shown[1]}, {shown[2]}]"


def _difference(row: CellDifference, analysis: AnalysisRecord) -> str:
    sides = [" − ".join(_level(name, level, analysis) for level in pair) for name, pair in row.sides.items()]
    between = sides[0] if len(sides) == 1 else " × ".join(f"[{side}]" for side in sides)
    return f"{between} = {''.join(_size(row, analysis))}"


def _direction(row: CellDifference, analysis: AnalysisRecord) -> str:
    sign = 1 if (row.response_estimate or 0) >= 0 else -1
    ((name, levels),), (size, interval) = row.sides.items(), _size(row, analysis, sign)
    more, less = (_level(name, level, analysis) for level in levels[::sign])
    return (
        f"{size} {'longer' if analysis.measure_kind == 'duration' else 'higher'} for {more} than for {less}{interval}"
    )


def _test(row: CellDifference) -> str:
    name = "z" if row.df is None else f"t({decimals(row.df)})"
    return f"{name} = {decimals(row.statistic, 2)}, {_p(row.p_value or 0)}"


def _p(value: float) -> str:
    """As the APA writes it. A value is never rounded across .05.

    >>> _p(0.0004), _p(0.0499), _p(0.234), _p(1)
    ('p < .001', 'p = .0499', 'p = .23', 'p > .99')
    """
    if not 0.001 <= value < 0.995:
        return "p < .001" if value < 0.001 else "p > .99"
    shown = f"{min(value, 0.0499):.4f}" if 0.0495 <= value < 0.05 else f"{value:.{3 if value < 0.1 else 2}f}"
    return f"p = {shown[1:]}"
