"""A methods section, written from what a study really did."""

from collections.abc import Iterator

from wordcost.models.formula.algebra import term_text
from wordcost.models.formula.terms import parse_formula
from wordcost.report.sections.materials import describe_corpus, describe_predictors
from wordcost.report.style.prose import Paragraph, Sentence
from wordcost.report.style.wording import CHOICES, Fields, counted, every_fit, listed, measure_name, named

_CHECKS = {
    "held_out": "Gain in held-out log-likelihood was measured over {n_folds} folds and tested by a one-sided "
    "paired permutation of whole units",
    "unique_contributions": "Unique contributions were tested by removing each predictor from “{model}”",
    "linearity": "Linearity was tested against natural splines with four degrees of freedom",
    "bootstrap": "Parametric bootstrap intervals for “{model}” came from {n_simulations:,} simulations",
    "power": "Power was estimated from {n_simulations:,} simulations",
    "engine_check": "The model “{model}” was refitted with {engine} as a check",
}
_ENGINES = {
    "native": ("wordcost's own engine, which maximises the likelihood that lme4 does", "bates2015"),
    "pymer4": ("lme4, through pymer4", "bates2015"),
    "statsmodels": ("statsmodels", "seabold2010"),
}


def methods(results: Fields) -> list[Paragraph]:
    """For each corpus its data, predictors and analyses; then the statistics and the software."""
    paragraphs = []
    for corpus in results["corpora"]:
        analyses, curves = (
            [one for one in results[key] if one["corpus"] == corpus["name"]] for key in ("analyses", "robustness")
        )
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


def _rows(analysis: Fields) -> Sentence:
    what = measure_name(analysis["measure"]) + f" on the regions “{analysis['region_set']}”" * (
        analysis["region_set"] != "word"
    )
    excluded = "; ".join(f"{line['reason']}: {line['rows']:,}" for line in analysis["ledger"])
    n = analysis["n_rows_read"] - analysis["n_rows"]
    return Sentence(
        f"For {what} there were {counted(analysis['n_rows_read'], 'observation')}. "
        + (
            f"We excluded {n:,}, each counted under the first reason that applied ({excluded}), leaving "
            if n
            else "We used all "
        )
        + f"{analysis['n_rows']:,} from {counted(analysis['n_participants'], 'participant')}. "
        + f"The response was {parse_formula(analysis['models'][0]['formula']).response}"
        + ", in a logistic model" * (analysis["family"] == "binomial")
    )


def _models(analysis: Fields) -> Iterator[Sentence]:
    def terms(fit: Fields) -> list[str]:
        formula = parse_formula(fit["formula"])
        return ["1"] * formula.fixed.intercept + [*map(term_text, formula.fixed.terms), *map(str, formula.random)]

    baseline, *others = analysis["models"]
    yield Sentence(f"In lme4's notation, the baseline was {baseline['formula'].partition('~')[2].strip()}")
    yield from map(Sentence, baseline["simplifications"])
    for fit in others:
        changes = {
            "added": [term for term in terms(fit) if term not in terms(baseline)],
            "dropped": [term for term in terms(baseline) if term not in terms(fit)],
        }
        done = listed(f"{verb} {' + '.join(own)}" for verb, own in changes.items() if own) or "had the same terms"
        against = listed(named(test["against"]) for test in analysis["tests"] if test["model"] == fit["name"])
        paired = [one for one in analysis["paired_models"] if one["test"] == one["name"] == fit["name"]]
        slopes = [term for one in paired for term in terms(one) if term not in terms(fit)]
        refitted = f", both refitted with {' + '.join(slopes)}" * bool(slopes)
        yield Sentence(f"The model {named(fit['name'])} {done}, and was compared with {against}{refitted}")
        yield from (
            Sentence(f"In that test, {step[0].lower()}{step[1:]}") for one in paired for step in one["simplifications"]
        )
    for state, key, amiss in (("did not converge", "converged", False), ("was singular", "singular", True)):
        if names := dict.fromkeys(named(fit["name"]) for _, fit in every_fit(analysis) if fit[key] is amiss):
            yield Sentence(f"A fit of {listed(names)} {state}")


def _robustness(curve: Fields) -> Sentence:
    rows = curve["specifications"]
    levels = {choice: dict.fromkeys(row[key] for row in rows) for key, choice in CHOICES.items()}
    varied = listed(f"{choice} ({', '.join(own)})" for choice, own in levels.items() if len(own) > 1)
    rules = [
        f"{name} ({', '.join(f'{key} = {value}' for key, value in own.items()) or 'none'})"
        for name, own in curve["exclusions"].items()
    ]
    return Sentence(
        f"We repeated the comparison of {named(curve['model'])} with {named(curve['against'])} in "
        f"{counted(len(rows), 'specification')}"
        + f", which crossed the alternatives for {varied}" * bool(varied)
        + f". The exclusions were {listed(rules)}" * (len(rules) > 1),
        "simonsohn2020",
    )


def _statistics(results: Fields) -> Iterator[Sentence]:
    analyses = results["analyses"]
    fits = [fit for analysis in analyses for fit in analysis["models"]]
    for engine in dict.fromkeys(fit["engine"] for fit in fits):
        name, key = _ENGINES[engine]
        yield Sentence(
            f"The models of each analysis were fitted to the same rows by maximum likelihood, with {name}", key
        )
    if any(fit["family"] == "binomial" and fit["random"] for fit in fits):
        yield Sentence("Logistic mixed models used the Laplace approximation")
    if any(fit["random"] and fit["fixed"] and fit["fixed"][0]["df"] is not None for fit in fits):
        yield Sentence(
            "Tests and intervals for the coefficients of linear mixed models used Satterthwaite's degrees of freedom",
            "kuznetsova2017",
        )
    if n := sum(test["p_value"] is not None for analysis in analyses for test in analysis["tests"]):
        yield Sentence(
            "Models were ranked by AIC and nested ones compared by likelihood ratio, "
            f"with Holm's correction over {counted(n, 'test')}",
            "holm1979",
        )
    for analysis in analyses:
        yield from (Sentence(text.format_map(analysis[key][0])) for key, text in _CHECKS.items() if analysis[key])
    versions = listed(f"{name} {version}" for name, version in results["versions"].items())
    yield Sentence(f"The software installed was {versions}, and the seed was {results['seed']}")
