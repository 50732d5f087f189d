"""The settings of a predictor, a set of regions or an exclusion, in words."""

from typing import Any

from wordcost.catalogue.definitions import cited_as
from wordcost.report.methods import phrases
from wordcost.report.style.wording import clauses, listed, pair, setting
from wordcost.report.voice.defaults import COLUMNS, model_name
from wordcost.report.voice.labels import label_of, level_label, spaced
from wordcost.report.voice.messages import message, say
from wordcost.report.voice.stored import retold
from wordcost.results.record import Settings


def with_settings(settings: Settings) -> str:
    """A clause that begins with a comma, or nothing."""
    return say(", with {settings}", settings=shown) if (shown := settings_in_words(settings)) else ""


def settings_in_words(settings: Settings) -> str:
    """A key that has no phrase, as a plug-in's has not, is spelt as words.

    >>> settings_in_words({"order": 2, "treebank": ["masc"], "beam_width": 0.5})
    'an order of 2, training on the MASC treebank and beam width set to 0.5'
    """
    given = {key: one for key, one in settings.items() if one not in (None, [], {}, "") and key not in phrases.LEFT_OUT}
    return listed(filter(None, (_phrase(key, value) for key, value in given.items())))


def _phrase(key: str, value: object) -> str:
    choices = {choice: phrase for (name, choice), phrase in phrases.OF_CHOICES.items() if name == key}
    if isinstance(value, str | int) and value in choices:
        return say(choices[value])
    if choices and (value is False or key not in phrases.OF_KEYS):
        return ""
    if isinstance(value, dict) and key == "at":
        return say("the positions of the words as follows ({places})", places=_places(value))
    if isinstance(value, dict) and key in phrases.OF_CONDITIONS:
        return listed(say(phrases.OF_CONDITIONS[key], value=_condition(*rule)) for rule in value.items())
    return say(phrases.OF_KEYS.get(key, message("{key} set to {value}")), key=spaced(key), value=_value_of(key, value))


def _condition(column: str, values: object) -> str:
    shown = (level_label(_value(one), column) for one in (values if isinstance(values, list) else [values]))
    return say("{label} is {values}", label=label_of(column), values=listed(shown, "or"))


def _value_of(key: str, value: object) -> str:
    if key == "context":
        return say("the last {n} words", n=value) if isinstance(value, int) else retold(f"the {value} so far")
    if key == "model" and isinstance(value, str):
        return model_name(value)
    if key == "replaces":
        return say(COLUMNS[str(value)])
    if key == "resources" and isinstance(value, dict):
        return _value(list(value.values()))
    if words := phrases.OF_VALUES.get(key):
        return listed(say(words.get(one, one)) for one in map(str, value if isinstance(value, list) else [value]))
    return _value(value)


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
