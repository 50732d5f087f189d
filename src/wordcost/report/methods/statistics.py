"""The part of the methods that describes the fitting, the tests and the software."""

from collections.abc import Iterator

from wordcost.models.families import family_named
from wordcost.report.checks.section import sections_of
from wordcost.report.style.prose import Paragraph, Sentence, said_once
from wordcost.report.style.wording import family_of_tests, listed
from wordcost.report.synthesis import prose as pooled
from wordcost.report.voice.labels import capital
from wordcost.report.voice.messages import message, say, say_n
from wordcost.report.voice.stored import retold
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.study import StudyRecord

_ENGINES = {
    "native": (message("wordcost's own engine, which maximises the same likelihood as lme4"), "bates2015"),
    "pymer4": (message("lme4, through pymer4"), "bates2015"),
    "statsmodels": ("statsmodels", "seabold2010"),
}


def paragraphs(results: StudyRecord) -> list[Paragraph]:
    """The fits and their tests; the further checks; and the software."""
    main = [
        *_fitting(results.analyses),
        *_tests(results.analyses),
        *_designs(results),
        *pooled.methods(results.syntheses),
    ]
    checks = said_once(
        [(one, [section.method(rows) for section, rows in sections_of(one)]) for one in results.analyses]
    )
    versions = dict(results.versions)
    software = say(
        "The analyses were run with wordcost {version} and the random seed {seed}. The other software installed was "
        "{others}",
        version=versions.pop("wordcost", ""),
        seed=results.seed,
        others=listed(f"{capital(name) if name == 'python' else name} {version}" for name, version in versions.items()),
    )
    return [list(dict.fromkeys(main)), checks, [Sentence(software)]]


def _fitting(analyses: list[AnalysisRecord]) -> Iterator[Sentence]:
    fits = [fit for analysis in analyses for fit in analysis.models]
    for name, key in (_ENGINES[fit.engine] for fit in fits):
        yield Sentence(
            say(
                "The models of each analysis were fitted to the same rows by maximum likelihood, with {engine}",
                engine=say(name),
            ),
            key,
        )
    if any(not family_named(fit.family).is_linear for fit in fits if fit.random):
        yield Sentence(say("Generalised mixed models used the Laplace approximation"))
    if any(fit.smooths for fit in fits):
        yield Sentence(
            say("Smooths were penalised splines, fitted as random effects and given Bayesian bands"), "wood2017"
        )
    if any(fit.df_method == "kenward-roger" for analysis in analyses for fit in analysis.reml_models):
        yield Sentence(say("Tests and intervals of effects had Kenward and Roger's adjustment"), "kenward1997")
    elif any(fit.random and fit.fixed and fit.fixed[0].df is not None for fit in fits):
        text = say(
            "Tests and intervals for the coefficients of linear mixed models used Satterthwaite's degrees of freedom"
        )
        yield Sentence(text, "kuznetsova2017")
    if any(analysis.reml_models for analysis in analyses):
        yield Sentence(
            say("Effects and their intervals in linear models came from refits by restricted maximum likelihood (REML)")
        )
    if any(len(slope.terms) > 1 for analysis in analyses for slope in analysis.effects):
        yield Sentence(
            say(
                "We report a predictor's effect as the sum of its coefficients for the word itself and for its "
                "spill-over"
            )
        )


def _tests(analyses: list[AnalysisRecord]) -> Iterator[Sentence]:
    if tests := [test for analysis in analyses for test in analysis.tests if test.p_value is not None]:
        ways = (
            say("their likelihood ratio") if test.statistic is None else say("an F test on the REML refit")
            for test in tests
        )
        over = say("the tests {family}", family=family_of_tests(analyses[0]))
        text = say(
            "Models were ranked by Akaike's information criterion (AIC), and nested ones were compared by {tests}, "
            "with Holm's correction over {family}",
            tests=listed(dict.fromkeys(ways), "or"),
            family=say_n("{n} test", "{n} tests", len(tests)) if analyses[0].holm_family == "study" else over,
        )
        yield Sentence(text, "holm1979")
    if tests or any(analysis.factorial for analysis in analyses):
        yield Sentence(say("We call a result reliable if its corrected p is below .05"))
    if clusters := dict.fromkeys(retold(unit) for one in analyses for rival in one.rivals for unit in rival.units):
        text = say(
            "Models that were not nested were compared by a two-sided paired test of their rows' log-likelihoods, with "
            "standard errors clustered by {units}",
            units=listed(clusters),
        )
        yield Sentence(text, "vuong1989", "cameron2011")
    if ceilings := [analysis.ceiling for analysis in analyses if analysis.ceiling]:
        yield Sentence(
            say(
                "The noise ceiling was the correlation between the regions' means in two random halves of the "
                "participants, averaged over {n} splits and raised by the Spearman-Brown formula",
                n=ceilings[0].n_splits,
            )
        )


def _designs(results: StudyRecord) -> Iterator[Sentence]:
    if not results.designs:
        return
    tests = {test.test for one in results.analyses if one.factorial for test in one.factorial.terms}
    kinds = listed(
        [kind for test, kind in (("F", say("F test")), ("chi-square", say("Wald test"))) if test in tests], "or"
    )
    family = family_of_tests(results.analyses[0])
    yield Sentence(say("The random effects of a design were those that its rows could identify"), "barr2013")
    yield Sentence(
        say(
            "Each term had a type III {test}, with Holm's correction over its tests {family}", test=kinds, family=family
        ),
        "holm1979",
    )
    if any(one.factorial and not family_named(one.family).is_linear for one in results.analyses):
        yield Sentence(
            say(
                "In generalised models it was Wald's, with the degrees of freedom of the participants or the items, "
                "whichever were fewer, and with its variance corrected for their number"
            )
        )
    if any(design.within for design in results.designs):
        yield Sentence(say("Intervals around the means of conditions were taken within participants"), "morey2008")
