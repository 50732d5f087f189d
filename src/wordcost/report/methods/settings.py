"""The settings of a predictor, a set of regions or an exclusion, in words."""

from typing import Any

from wordcost.catalogue.definitions import cited_as
from wordcost.report.style.wording import clauses, listed, pair, setting
from wordcost.report.voice.defaults import model_name
from wordcost.report.voice.labels import level_label, spaced
from wordcost.report.voice.messages import message, say
from wordcost.report.voice.stored import retold
from wordcost.results.record import Settings

# These are told elsewhere, or say only how a file was read.
_LEFT_OUT = ("description", "unit", "label", "revision", "separately", "kind", "columns", "encoding", "values", "type")
_PHRASES = {
    "model": message("the model {value}"),
    "order": message("an order of {value}"),
    "train": message("training on {value}"),
    "treebank": message("training on {value}"),
    "trees": message("the trees of {value}"),
    "grammar": message("the grammar in {value}"),
    "vectors": message("the vectors in {value}"),
    "path": message("the file {value}"),
    "annotation": message("the annotation in {value}"),
    "context": message("a context limited to {value}"),
    "composition": message("{value} composition"),
    "dimensions": message("{value} dimensions"),
    "layer": message("layer {value}"),
    "syntax": message("a grammar with {value}"),
    "ngram": message("an n-gram model with {value}"),
    "semantic": message("word vectors with {value}"),
    "language_model": message("a language model with {value}"),
    "left": message("a reach of {value} to the left"),
    "right": message("a reach of {value} to the right"),
    "characters": message("up to {value} characters to the left"),
    "offset": message("a shift of {value} words to the right"),
    "words": message("only the words {value}"),
    "only": message("only the regions {value}"),
    "stop_at": message("no region past the end of its {value}"),
    "min_duration": message("a least duration of {value} ms"),
    "max_duration": message("a greatest duration of {value} ms"),
    "outlier_sd": message("a limit of {value} SD from each participant's mean"),
    "min_accuracy": message("a least accuracy of {value} on each text"),
    "min_participant_accuracy": message("a least accuracy of {value} for each participant"),
}
_SWITCHES = {
    ("pronouns", True): message("only pronouns"),
    ("pronouns", False): "",
    ("boundary_correction", True): message("the word-boundary correction"),
    ("boundary_correction", False): message("no word-boundary correction"),
    ("neural", True): message("a resolver that reads with a language model"),
}


def with_settings(settings: Settings) -> str:
    """A clause that begins with a comma, or nothing."""
    return say(", with {settings}", settings=shown) if (shown := settings_in_words(settings)) else ""


def settings_in_words(settings: Settings) -> str:
    """A key that has no phrase, as a plug-in's has not, is spelt as words.

    >>> settings_in_words({"order": 2, "treebank": ["masc"], "beam_width": 0.5})
    'an order of 2, training on the MASC treebank and beam width set to 0.5'
    """
    given = {key: one for key, one in settings.items() if one not in (None, [], {}, "") and key not in _LEFT_OUT}
    return listed(filter(None, (_phrase(key, value) for key, value in given.items())))


def _phrase(key: str, value: object) -> str:
    if isinstance(value, bool) and (key, value) in _SWITCHES:
        return _SWITCHES[key, value] and say(_SWITCHES[key, value])
    if key == "at" and isinstance(value, dict):
        return say("the positions of the words as follows ({places})", places=_places(value))
    if key == "context":
        value = say("the last {n} words", n=value) if isinstance(value, int) else retold(f"the {value} so far")
    shown = model_name(value) if key == "model" and isinstance(value, str) else _value(value)
    return say(_PHRASES.get(key, message("{key} set to {value}")), key=spaced(key), value=shown)


def _places(places: dict[str, Any]) -> str:
    def of(place: object) -> str:
        if isinstance(place, dict):
            return listed(
                say("{size} for {level}", size=of(one), level=level_label(name)) for name, one in place.items()
            )
        return _value(place)

    return clauses(pair(level_label(name), of(place)) for name, place in places.items())


def _value(value: object) -> str:
    if isinstance(value, dict):
        return settings_in_words(value) or say("its default settings")
    if isinstance(value, list):
        return listed(map(_value, value))
    if isinstance(value, bool):
        return say("yes") if value else say("no")
    if isinstance(value, int | float):
        return setting(value)
    return retold(cited[0] if (cited := cited_as(str(value))) else str(value))
