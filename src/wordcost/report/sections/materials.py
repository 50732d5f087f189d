"""The part of the methods that describes a corpus and its predictors."""

from collections.abc import Iterator

from wordcost.core.columns import lag_of
from wordcost.models.formula.terms import parse_formula
from wordcost.report.style import references
from wordcost.report.style.prose import Sentence
from wordcost.report.style.wording import Fields, counted, listed

_LANGUAGES = {"en": "English", "fr": "French", "da": "Danish"}
# A column's definition and a model's exact revision are given in their place.
_LEFT_OUT = ("description", "unit", "revision")


def _settings(settings: Fields) -> str:
    return f", with {shown}" if (shown := _shown(settings)) else ""


def _shown(value: object) -> str:
    if isinstance(value, dict):
        given = {key: one for key, one in value.items() if one not in (None, [], {}, "") and key not in _LEFT_OUT}
        return ", ".join(
            f"{key} = ({_shown(one)})" if isinstance(one, dict) else f"{key} = {_shown(one)}"
            for key, one in given.items()
        )
    if isinstance(value, list):
        return listed(map(_shown, value))
    return str(value).lower() if isinstance(value, bool) else str(value).removesuffix(".0")


def describe_corpus(corpus: Fields) -> Iterator[Sentence]:
    """Its source and size, and how its measures and regions were made."""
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


def describe_predictors(corpus: Fields, analyses: list[Fields], curves: list[Fields]) -> Iterator[Sentence]:
    """Those that a model used, or that stood in for one in a specification."""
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
            yield _method(name, predictor, own, corpus["inputs"].get(name, {}))
            yield from map(definition, own)
    if any(lag_of(name)[1] for name in written):
        yield Sentence("A name that starts with prevK or nextK is the value K words earlier or later in the same text")


def _method(name: str, predictor: Fields, columns: list[str], inputs: dict[str, str]) -> Sentence:
    """Only the settings that the study gave: a default may not apply, as an order does not to a ready-made model."""
    kind, settings, given = predictor["kind"], predictor["settings"], predictor["given"]
    if kind == "ngram" and not settings["model"]:
        given = given | {"order": settings["order"]}
    method = references.PREDICTORS.get(kind, (f"a predictor of the kind “{kind}”",))[0]
    revision = inputs.get(str(settings.get("model")), inputs.get("local model")) if "revision" in settings else None
    return Sentence(
        f"The values of “{name}” came from {method}{_settings(given)}"
        + (f", at revision {revision[:12]}" if revision else ""),
        *references.for_predictor(predictor, [column.removeprefix(name) for column in columns]),
    )
