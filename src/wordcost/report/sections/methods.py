"""A methods section, written from what a study really did."""

from collections.abc import Iterator

from wordcost.models.families import GAUSSIAN, family_named
from wordcost.models.formula.algebra import term_text
from wordcost.models.formula.terms import parse_formula
from wordcost.report.checks.section import sections_of
from wordcost.report.sections.cautions import which_fits
from wordcost.report.sections.design_prose import coding, design_methods
from wordcost.report.sections.materials import describe_corpus, describe_predictors
from wordcost.report.style.prose import Paragraph, Sentence
from wordcost.report.style.wording import CHOICES, FAMILIES_OF_TESTS, capital, counted, listed, named
from wordcost.report.synthesis import prose as pooled
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.curves import Curve
from wordcost.results.fits import FitRecord
from wordcost.results.study import StudyRecord

_ENGINES = {
    "native": ("wordcost's own engine, which maximises the likelihood that lme4 does", "bates2015"),
    "pymer4": ("lme4, through pymer4", "bates2015"),
    "statsmodels": ("statsmodels", "seabold2010"),
}


def methods(results: StudyRecord) -> list[Paragraph]:
    """For each corpus its data, predictors and analyses; then the statistics and the software."""
    paragraphs = []
    for corpus in results.corpora:
        analyses, curves = results.analyses_of(corpus), results.curves_of(corpus)
        paragraphs += [list(describe_corpus(corpus)), list(describe_predictors(corpus, analyses, curves))]
        described = None
        for analysis in analyses:
            models = list(_models(analysis))
            paragraphs.append(
                [_rows(analysis), *([Sentence("The models were as before")] if models == described else models)]
            )
            described = models
        paragraphs.append(list(dict.fromkeys(map(_robustness, curves))))
    return [one for one in [*paragraphs, list(dict.fromkeys(_statistics(results)))] if one]


_OVER_WORDS = {
    "sum": "the sum over each region's words",
    "mean": "the mean over each region's words",
    "min": "the least value among each region's words",
    "max": "the greatest value among each region's words",
    "first": "each region's first word",
    "last": "each region's last word",
    "anchor": "each region's anchor word",
    "any": "whether it held for any of a region's words",
    "all": "whether it held for all of a region's words",
}
_BY_LENGTH = "a line over word length, fitted to each participant's"
_CORRECTIONS = {
    "none": f", less the time predicted by {_BY_LENGTH} words within the bounds, fillers included",
    "log": f", less the log of the time predicted by {_BY_LENGTH} log times within the bounds, fillers included",
}


def _rows(analysis: AnalysisRecord) -> Sentence:
    regions = "" if analysis.region_set == "word" else f" on the regions “{analysis.region_set}”"
    excluded = "; ".join(f"{line.reason}: {line.rows:,}" for line in analysis.ledger)
    n, family = analysis.n_rows_read - analysis.n_rows, family_named(analysis.family)
    combined = f", from {_OVER_WORDS[analysis.measure_combine]}" if analysis.measure_combine else ""
    link = " with a log link" if family.link.name == "log" and not family.is_linear else ""
    kept = (
        f"We excluded {n:,}, each counted under the first reason that applied ({excluded}), leaving"
        if n
        else "We used all"
    )
    return Sentence(
        f"For {analysis.measure_label}{regions} there were {counted(analysis.n_rows_read, 'observation')}. "
        f"{kept} {analysis.n_rows:,}{_whose(analysis)}. "
        f"The response was {parse_formula(analysis.models[0].formula).response}{combined}"
        f"{'' if family is GAUSSIAN else f', in a {family.adjective} model{link}'}"
        f"{_CORRECTIONS[analysis.transform] if analysis.residual_times else ''}"
    )


def _whose(analysis: AnalysisRecord) -> str:
    if not analysis.n_participants:
        return " word means"
    means = f", which were averaged into {analysis.models[0].n_rows:,} word means" if analysis.word_means else ""
    return f" from {counted(analysis.n_participants, 'participant')}{means}"


def _terms(fit: FitRecord) -> list[str]:
    formula = parse_formula(fit.formula)
    return [
        *(["1"] if formula.fixed.intercept else []),
        *map(term_text, formula.fixed.terms),
        *map(str, [*formula.offsets, *formula.random]),
    ]


def _models(analysis: AnalysisRecord) -> Iterator[Sentence]:
    baseline, *others = analysis.models
    for name, weights in analysis.codings.items():
        yield Sentence(
            f"The contrast {name} was coded {listed(f'{level} = {weight:g}' for level, weight in weights.items())}"
        )
    if analysis.factorial and analysis.factorial.factors:
        yield Sentence(coding(analysis.factorial.factors))
    name = "model" if analysis.factorial and not others else "baseline"
    yield Sentence(f"In lme4's notation, the {name} was {baseline.formula.partition('~')[2].strip()}")
    family = family_named(analysis.family)
    if baseline.weights:
        yield Sentence(f"Rows were weighted by {baseline.weights}, as {family.weights}")
    if baseline.dispersion_formula:
        yield Sentence(f"The logarithm of the {family.dispersion} followed {baseline.dispersion_formula}")
    yield from map(Sentence, baseline.simplifications)
    for fit in others:
        changes = {
            "added": [term for term in _terms(fit) if term not in _terms(baseline)],
            "dropped": [term for term in _terms(baseline) if term not in _terms(fit)],
        }
        done = listed(f"{verb} {' + '.join(own)}" for verb, own in changes.items() if own) or "had the same terms"
        paired = [one for one in analysis.paired_models if one.test == one.name == fit.name]
        comparisons = []
        for test in [test for test in analysis.tests if test.model == fit.name]:
            slopes = [
                t for one in paired if one.against in (None, test.against) for t in _terms(one) if t not in _terms(fit)
            ]
            comparisons.append(
                f"{named(test.against)}, both refitted with {' + '.join(slopes)}" if slopes else named(test.against)
            )
        compared = "; and with ".join(comparisons) if paired else listed(comparisons)
        yield Sentence(f"The model {named(fit.name)} {done}, and was compared with {compared}")
        for one in paired:
            where = f"the test against {named(one.against)}" if one.against and len(paired) > 1 else "that test"
            yield from (Sentence(f"In {where}, {step[0].lower()}{step[1:]}") for step in one.simplifications)
    if failed := which_fits(analysis, lambda fit: not fit.converged):
        yield Sentence(f"{failed} did not converge")
    if singular := which_fits(analysis, lambda fit: fit.singular):
        yield Sentence(f"{singular} was singular")


def _robustness(curve: Curve) -> Sentence:
    rows = curve.specifications
    levels = {choice: dict.fromkeys(getattr(row, key) for row in rows) for key, choice in CHOICES.items()}
    varied = listed(f"{choice} ({', '.join(own)})" for choice, own in levels.items() if len(own) > 1)
    rules = [
        f"{name} ({', '.join(f'{key} = {value}' for key, value in own.items()) or 'none'})"
        for name, own in curve.exclusions.items()
    ]
    return Sentence(
        f"We repeated the comparison of {named(curve.model)} with {named(curve.against)} in "
        f"{counted(len(rows), 'specification')}{f', which crossed the alternatives for {varied}' if varied else ''}"
        f"{f'. The exclusions were {listed(rules)}' if len(rules) > 1 else ''}",
        "simonsohn2020",
    )


def _statistics(results: StudyRecord) -> Iterator[Sentence]:
    analyses = results.analyses
    fits = [fit for analysis in analyses for fit in analysis.models]
    for engine in dict.fromkeys(fit.engine for fit in fits):
        name, key = _ENGINES[engine]
        yield Sentence(
            f"The models of each analysis were fitted to the same rows by maximum likelihood, with {name}", key
        )
    for family in [family_named(fit.family) for fit in fits if fit.random]:
        if not family.is_linear:
            yield Sentence(f"{capital(family.adjective)} mixed models used the Laplace approximation")
    if any(fit.smooths for fit in fits):
        yield Sentence("Smooths were penalised splines, fitted as random effects and given Bayesian bands", "wood2017")
    if any(fit.df_method == "kenward-roger" for analysis in analyses for fit in analysis.reml_models):
        yield Sentence("Tests and intervals of effects had Kenward and Roger's adjustment", "kenward1997")
    elif any(fit.random and fit.fixed and fit.fixed[0].df is not None for fit in fits):
        yield Sentence(
            "Tests and intervals for the coefficients of linear mixed models used Satterthwaite's degrees of freedom",
            "kuznetsova2017",
        )
    if any(analysis.reml_models for analysis in analyses):
        yield Sentence(
            "Effects and their intervals in linear models came from refits by restricted maximum likelihood (REML)"
        )
    if tests := [test for analysis in analyses for test in analysis.tests if test.p_value is not None]:
        ways = dict.fromkeys(
            "likelihood ratio" if test.statistic is None else "an F test on the REML refit" for test in tests
        )
        together = analyses[0].holm_family
        over = (
            counted(len(tests), "test")
            if together == "study"
            else f"the tests {FAMILIES_OF_TESTS[together].replace('this', 'each')}"
        )
        yield Sentence(
            f"Models were ranked by AIC and nested ones compared by {listed(ways, 'or')}, with Holm's "
            f"correction over {over}",
            "holm1979",
        )
    if units := dict.fromkeys(unit for analysis in analyses for rival in analysis.rivals for unit in rival.units):
        yield Sentence(
            "Models that were not nested were compared by a two-sided paired test of their rows' log-likelihoods, "
            f"with standard errors clustered by {listed(units)}",
            "vuong1989",
            "cameron2011",
        )
    if ceilings := [analysis.ceiling for analysis in analyses if analysis.ceiling]:
        yield Sentence(
            "The noise ceiling was the correlation between the regions' means in two random halves of the "
            f"participants, averaged over {ceilings[0].n_splits} splits and raised by the Spearman-Brown formula"
        )
    yield from design_methods(results)
    yield from pooled.methods(results.syntheses)
    yield from (section.method(rows) for analysis in analyses for section, rows in sections_of(analysis))
    versions = listed(f"{name} {version}" for name, version in results.versions.items())
    yield Sentence(f"The software installed was {versions}, and the seed was {results.seed}")
