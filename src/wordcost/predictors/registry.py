"""Every kind of predictor that a study can name."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from wordcost.core.columns import Column
from wordcost.core.errors import StudyError, suggest
from wordcost.core.options import OptionError, choose, options_of, parse_options
from wordcost.core.storage import digest_file
from wordcost.corpora.words import complete_words
from wordcost.predictors.anaphora import AnaphoraPredictor
from wordcost.predictors.discourse import DiscoursePredictor
from wordcost.predictors.integrated import IntegratedPredictor
from wordcost.predictors.language_model import LanguageModelPredictor
from wordcost.predictors.lexical import lexical_values
from wordcost.predictors.ngram import NgramPredictor
from wordcost.predictors.own import ClozePredictor, NormsPredictor, TablePredictor
from wordcost.predictors.paraphrase import ParaphrasePredictor
from wordcost.predictors.pcfg import PcfgPredictor
from wordcost.predictors.predictor import Predictor, checked_values
from wordcost.predictors.semantic import SemanticPredictor

KINDS: dict[str, type[Predictor]] = {
    "language-model": LanguageModelPredictor,
    "pcfg": PcfgPredictor,
    "ngram": NgramPredictor,
    "anaphora": AnaphoraPredictor,
    "discourse": DiscoursePredictor,
    "paraphrase": ParaphrasePredictor,
    "semantic": SemanticPredictor,
    "integrated": IntegratedPredictor,
    "table": TablePredictor,
    "norms": NormsPredictor,
    "cloze": ClozePredictor,
}
_BUILT_IN = frozenset(KINDS)


def parse_predictor(
    name: str, section: Mapping[str, Any], folder: Path = Path(), keys: tuple[str, ...] = ()
) -> Predictor:
    """The predictor for a `[predictors.NAME]` section."""
    if not re.fullmatch(r"[^\W\d]\w*", name) or re.fullmatch(r"(prev|next)[0-9]+(_.*)?", name):
        remedy = "Its name starts its columns' names: use letters, digits and _, and leave prev1 and the like to lags."
        raise OptionError(f"A predictor cannot be called {name!r}.", remedy=remedy, keys=keys)
    settings = dict(section)
    if "kind" not in settings:
        raise OptionError(
            f"The key 'kind' is missing for the predictor {name!r}.", remedy=suggest("", KINDS), keys=keys
        )
    kind = choose(settings.pop("kind"), KINDS, "kind of predictor", (*keys, "kind"))
    return parse_options(kind, settings, folder=folder, keys=keys)


def score(
    words: pd.DataFrame, predictors: Mapping[str, Mapping[str, Any]] | None = None, *, lexical: bool = True
) -> pd.DataFrame:
    """The word table with `length`, `log_frequency` and the columns of predictors given as in a study.

    >>> from wordcost import split_words
    >>> score(split_words("Cats sleep."))["length"].tolist()
    [4, 6]
    """
    parsed = {name: parse_predictor(name, section) for name, section in (predictors or {}).items()}
    words = complete_words(words, "en", "the words")
    for predictor in parsed.values():
        predictor.prepare(words)
    parts = [lexical_values(words)] if lexical else []
    parts += [checked_values(name, predictor, words) for name, predictor in parsed.items()]
    return words.assign(**{name: part[name] for part in parts for name in part})


def register_predictor(
    kind: str, function: Callable[..., pd.DataFrame], *, columns: Sequence[Column], version: str | None = None
) -> None:
    """Let studies name a predictor of your own.

    `function(words, **keys)` returns a table of `text_id`, `position` and the columns. Its values are cached
    only if it has a `version`, which must change whenever the function does.
    """
    if kind in _BUILT_IN:
        raise StudyError(f"{kind!r} is one of wordcost's own predictors.", remedy="Choose another name.")
    names = [column.name for column in columns]
    for column in columns:
        if column.applies and column.applies not in names:
            raise StudyError(f"{column.name} applies where {column.applies!r} is 1.", remedy="Declare that column too.")

    class Custom(Predictor):
        def declare(self) -> list[Column]:
            return list(columns)

        def prepare(self, words: pd.DataFrame) -> dict[str, str] | None:
            files = {key: digest_file(value) for key, value in self if isinstance(value, Path)}
            return None if version is None else {kind: version} | files

        def compute(self, words: pd.DataFrame) -> pd.DataFrame:
            return function(words, **dict(self))

    KINDS[kind] = options_of(function, Custom, skip=1)
