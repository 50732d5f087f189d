"""A methods section, written from what a study really did."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from wordcost.models.formula import parse_formula, term_text
from wordcost.report import references
from wordcost.report.wording import CHOICES, Fields, counted, every_fit, listed, measure_name, named
from wordcost.tables import lag_of

_LANGUAGES = {"en": "English", "fr": "French", "da": "Danish"}
# These settings only declare a column, whose definition is given anyway.
_DECLARING = ("description", "unit", "incremental")
_ENGINES = {
    "native": ("wordcost's own engine, which maximises the likelihood that lme4 does", "bates2015"),
    "pymer4": ("lme4, through pymer4", "bates2015"),
    "statsmodels": ("statsmodels", "seabold2010"),
}


@dataclass(frozen=True, init=False)
class Sentence:
    """Plain text without its full stop, and the keys of the works that it cites."""

    text: str
    keys: tuple[str, ...]

    def __init__(self, text: str, *keys: str) -> None:
        vars(self).update(text=text.rstrip(". "), keys=keys)


Paragraph = list[Sentence]


def methods(results: Fields) -> list[Paragraph]:
    """For each corpus its data, predictors and analyses; then the statistics and the software."""
    paragraphs = []
    for corpus in results["corpora"]:
        analyses, curves = (
            [one for one in results[key] if one["corpus"] == corpus["name"]] for key in ("analyses", "robustness")
        )
        paragraphs += [list(_data(corpus)), list(_predictors(corpus, analyses, curves))]
        described = None
        for analysis in analyses:
            models = list(_models(analysis))
            paragraphs.append(
                [_rows(analysis), *([Sentence("The models were as before")] if models == described else models)]
            )
            described = models
        paragraphs.append(list(dict.fromkeys(map(_robustness, curves))))
    return [one for one in [*paragraphs, list(dict.fromkeys(_statistics(results)))] if one]


def cited(paragraphs: list[Paragraph]) -> list[str]:
    """The keys of all the works that they cite, in alphabetical order."""
    return sorted({key for paragraph in paragraphs for sentence in paragraph for key in sentence.keys})


def _author_year(keys: tuple[str, ...]) -> str:
    return f"({'; '.join(map(references.in_text, keys))})"


def prose(
    paragraph: Paragraph, escape: Callable[[str], str] = str, cite: Callable[[tuple[str, ...]], str] = _author_year
) -> str:
    """A paragraph as text, in a format that has these ways to escape and to cite."""
    return " ".join(escape(one.text) + (f" {cite(one.keys)}." if one.keys else ".") for one in paragraph)


def _settings(settings: Fields) -> str:
    def shown(value: object) -> str:
        return (
            listed(map(str, value))
            if isinstance(value, list)
            else str(value).lower()
            if isinstance(value, bool)
            else str(value)
        )

    given = [
        f"{key} = {shown(value)}"
        for key, value in settings.items()
        if value not in (None, [], {}, "") and key not in _DECLARING
    ]
    return f", with {', '.join(given)}" if given else ""


def _data(corpus: Fields) -> Iterator[Sentence]:
    title, *keys = references.CORPORA.get(corpus["reader"], (f"the corpus “{corpus['name']}”",))
    source = f" ({corpus['citation'].rstrip('.')})" if corpus["citation"] and not keys else ""
    yield Sentence(f"We analysed {title}{source}" + f", here called “{corpus['name']}”" * bool(keys), *keys)
    languages = listed(_LANGUAGES.get(language, language) for language in corpus["languages"])
    yield Sentence(
        f"It has {counted(corpus['n_participants'], 'simulated ' * corpus['simulated'] + 'participant')} and "
        f"{counted(corpus['n_texts'], 'text')} in {languages}, with {counted(corpus['n_words'], 'word')} in all"
    )
    if corpus["fixations"]:
        yield Sentence(f"Reading measures were computed from the fixations{_settings(corpus['fixations'])}")
    for name, regions in corpus["regions"].items():
        yield Sentence(f"The regions “{name}” were of the kind {regions['kind']}{_settings(regions['settings'])}")


def _predictors(corpus: Fields, analyses: list[Fields], curves: list[Fields]) -> Iterator[Sentence]:
    formulas = [parse_formula(fit["formula"]) for analysis in analyses for fit in analysis["models"]]
    written = {name for formula in formulas for name in formula.predictors}
    used = {lag_of(name)[0] for name in written}
    standing_in = {row["predictor"] for curve in curves for row in curve["specifications"]}
    columns = {column["name"]: column for column in corpus["columns"]}

    def definition(name: str, *keys: str) -> Sentence:
        unit, description = columns[name]["unit"], columns[name]["description"]
        return Sentence(
            name + f" (unit: {unit})" * bool(unit) + (f": {description}" if description else " was used"), *keys
        )

    declared = {name for predictor in corpus["predictors"].values() for name in predictor["columns"]}
    if built_in := [name for name in columns if name in used - declared]:
        yield Sentence("The predictors were defined as follows")
        yield from (definition(name, *["speer2022"] * (name == "log_frequency")) for name in built_in)
    for name, predictor in corpus["predictors"].items():
        own = [column for column in predictor["columns"] if column in used]
        if own or name in standing_in:
            method = references.PREDICTORS.get(predictor["kind"], (f"a predictor of the kind “{predictor['kind']}”",))[
                0
            ]
            inputs = corpus["inputs"].get(name, {})
            revision = (
                f", at revision {next(iter(inputs.values()))[:12]}" if predictor["kind"] == "language-model" else ""
            )
            settings = _settings(
                {key: value for key, value in predictor["settings"].items() if not (revision and key == "revision")}
            )
            keys = references.for_predictor(predictor, [column.removeprefix(name) for column in own])
            yield Sentence(f"The values of “{name}” came from {method}{settings}{revision}", *keys)
            yield from map(definition, own)
    if any(lag_of(name)[1] for name in written):
        yield Sentence("A name that starts with prevK or nextK is the value K words earlier or later in the same text")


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
    return Sentence(
        f"We repeated the comparison of {named(curve['model'])} with {named(curve['against'])} in "
        f"{counted(len(rows), 'specification')}" + f", which crossed the alternatives for {varied}" * bool(varied),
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


_CHECKS = {
    "held_out": "Gain in held-out log-likelihood was measured over {n_folds} folds and tested by a one-sided "
    "paired permutation of whole units",
    "unique_contributions": "Unique contributions were tested by removing each predictor from “{model}”",
    "linearity": "Linearity was tested against natural splines with four degrees of freedom",
    "bootstrap": "Parametric bootstrap intervals for “{model}” came from {n_simulations:,} simulations",
    "power": "Power was estimated from {n_simulations:,} simulations",
    "engine_check": "The model “{model}” was refitted with {engine} as a check",
}
