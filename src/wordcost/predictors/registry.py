"""Every kind of predictor that a study can name."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from wordcost.core.columns import Column
from wordcost.core.errors import StudyError, suggest
from wordcost.core.options import OptionError, as_list, choose, options_of, parse_options
from wordcost.core.registry import Registry
from wordcost.core.storage import digest_file
from wordcost.corpora.words import complete_words
from wordcost.predictors.predictor import Predictor, Versions
from wordcost.predictors.scoring import Scorer

KINDS = Registry[type[Predictor]](
    "predictors",
    {
        "language-model": "wordcost.predictors.language_model:LanguageModelPredictor",
        "masked-model": "wordcost.predictors.masked:MaskedPredictor",
        "attention": "wordcost.predictors.memory.attention:AttentionPredictor",
        "locality": "wordcost.predictors.memory.locality:LocalityPredictor",
        "nodes": "wordcost.predictors.memory.nodes:NodesPredictor",
        "pcfg": "wordcost.predictors.pcfg:PcfgPredictor",
        "ngram": "wordcost.predictors.ngram:NgramPredictor",
        "anaphora": "wordcost.predictors.anaphora:AnaphoraPredictor",
        "discourse": "wordcost.predictors.discourse:DiscoursePredictor",
        "paraphrase": "wordcost.predictors.paraphrase:ParaphrasePredictor",
        "semantic": "wordcost.predictors.semantic:SemanticPredictor",
        "integrated": "wordcost.predictors.integrated:IntegratedPredictor",
        "table": "wordcost.predictors.supplied.table:TablePredictor",
        "norms": "wordcost.predictors.supplied.norms:NormsPredictor",
        "archived": "wordcost.predictors.supplied.archived:ArchivedPredictor",
        "cloze": "wordcost.predictors.supplied.cloze:ClozePredictor",
    },
    "wordcost.predictors",
)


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
    """The word table with the columns of some predictors.

    Args:
        words: A table of `text_id`, `position` and `word`, as `split_words` and `read_words` give it.
        predictors: By name, the keys of each, as in a study's `[predictors.NAME]` sections.
        lexical: Whether to add `length` and `log_frequency`.

    >>> from wordcost import split_words
    >>> score(split_words("Cats sleep."))["length"].tolist()
    [4, 6]
    """
    parsed = {name: parse_predictor(name, section) for name, section in (predictors or {}).items()}
    return Scorer(complete_words(words, "en", "the words"), parsed).everything(lexical=lexical)


def register_predictor(
    kind: str,
    function: Callable[..., pd.DataFrame],
    *,
    columns: Sequence[Column],
    version: str | None = None,
    needs: Sequence[str] | Callable[..., Sequence[str]] = (),
    method: str | None = None,
) -> None:
    """Let studies name a predictor of your own.

    Args:
        kind: What a study gives as its `kind`.
        function: `function(words, **keys)` returns a table of `text_id`, `position` and the columns. Its other
            parameters become the section's keys, and one annotated `Path` is a file beside the study.
        columns: What each column means.
        version: Its values are cached only if it has one. Change it whenever the function changes.
        needs: Columns of other predictors, such as `log_frequency`, that the function will find among the words;
            or a function that is given the section's keys and returns their names.
        method: How the methods go on after "The values came from", with any citation.

    >>> from wordcost import Column, score, split_words
    >>> def rare(words, below=4.0):
    ...     return words.assign(band=words["log_frequency"].lt(below).map({True: "rare", False: "common"}))
    >>> register_predictor("bands", rare, columns=[Column(name="band", type="factor")], needs=["log_frequency"])
    >>> score(split_words("The ocelot sleeps."), {"my": {"kind": "bands", "below": 3}})["my_band"].tolist()
    ['common', 'rare', 'common']
    """
    numbers = [column.name for column in columns if column.type == "number"]
    for column in columns:
        if column.applies and column.applies not in numbers:
            raise StudyError(f"{column.name} applies where {column.applies!r} is 1.", remedy="Declare that column too.")

    class Custom(Predictor):
        def declare(self) -> list[Column]:
            return list(columns)

        def needed_columns(self) -> list[str]:
            return list(as_list(needs(**dict(self)) if callable(needs) else needs))

        def word_columns(self, words: pd.DataFrame) -> list[str]:
            return list(words.columns)

        def prepare(self, words: pd.DataFrame) -> Versions | None:
            """A key that is not annotated may name a file all the same."""
            if version is None:
                return None
            named = [(key, one) for key, value in self for one in (value if isinstance(value, list) else [value])]
            paths = [(key, Path(one)) for key, one in named if isinstance(one, str | Path) and _is_file(one)]
            files = {key: " ".join(digest_file(path) for own, path in paths if own == key) for key, _ in paths}
            return {kind: version} | files

        def compute(self, words: pd.DataFrame) -> pd.DataFrame:
            return function(words, **dict(self))

        def code_fingerprint(self) -> str:
            """The version stands for the function's code."""
            return kind

        def cited_works(self, columns: Collection[str]) -> list[str]:
            return []

    Custom.method_phrase = method or f"a predictor of the kind “{kind}”"
    KINDS.add(kind, options_of(function, Custom, skip=1))


def _is_file(name: str | Path) -> bool:
    with suppress(OSError, ValueError):  # Any text may be given, however long.
        return Path(name).is_file()
    return False
