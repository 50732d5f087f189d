"""The predictors that need no section: length, frequency and position."""

from collections.abc import Callable
from functools import cache
from typing import ClassVar

import pandas as pd

from wordcost.core.columns import Column
from wordcost.core.errors import InputError, UnavailableError, suggest, warn
from wordcost.core.keys import WORD_KEY
from wordcost.core.text import bare, plain_marks
from wordcost.predictors.predictor import Predictor, Versions

# The rarest words that wordfreq lists have a Zipf value just above this.
ZIPF_FLOOR = 1.0
_OWN_NORMS = 'give your own in a norms predictor with replaces = "log_frequency", or a baseline without it.'
# These are columns of the word table itself.
POSITIONS = [
    Column(name=name, unit="word", description=f"Place in the {whole}, from 1.", combine="anchor", incremental=True)
    for name, whole in (("position", "text"), ("sentence_position", "sentence"))
]


class LengthPredictor(Predictor):
    """The number of characters."""

    method_phrase: ClassVar[str] = "the displayed text"

    def declare(self) -> list[Column]:
        """Length."""
        description = "Displayed characters, punctuation included."
        return [Column(name="length", unit="character", description=description, incremental=True)]

    def compute(self, words: pd.DataFrame) -> pd.DataFrame:
        """The spaces that French sets before punctuation do not count."""
        return words[WORD_KEY].assign(length=words["word"].str.replace(" ", "").str.len())


class FrequencyPredictor(Predictor):
    """Frequency from wordfreq's lists."""

    method_phrase: ClassVar[str] = "wordfreq"
    method_citations: ClassVar[tuple[str, ...]] = ("speer2022",)

    def declare(self) -> list[Column]:
        """The Zipf value."""
        description = "wordfreq's log10 of occurrences in a billion words, without outer punctuation; 1 if unseen."
        return [Column(name="log_frequency", unit="Zipf", description=description, combine="mean", incremental=True)]

    def prepare(self, words: pd.DataFrame) -> Versions:
        """Loading a list takes longer than all else in a rerun, so the values are cached."""
        return {}

    def compute(self, words: pd.DataFrame) -> pd.DataFrame:
        """Look every word up."""
        look_up = {language: _zipf(language) for language in words["language"].unique()}
        pairs = zip(words["word"].tolist(), words["language"].tolist(), strict=True)
        values = pd.Series([look_up[language](word) for word, language in pairs], index=words.index)
        if (unseen := values == 0).any():
            warn(
                f"{unseen.sum():,} of {len(words):,} words are not in the frequency list, "
                f"and get a log_frequency of {ZIPF_FLOOR:g}.",
                quoting=f"Among them: {', '.join(map(repr, words['word'][unseen].value_counts().index[:5]))}.",
            )
        return words[WORD_KEY].assign(log_frequency=values.clip(lower=ZIPF_FLOOR))


BUILT_IN = (LengthPredictor(), FrequencyPredictor())
LEXICAL = [column.name for predictor in BUILT_IN for column in predictor.declare()]


def _check_listed(language: str, remedy: str) -> None:
    import wordfreq

    if language not in (known := wordfreq.available_languages()):
        hint = suggest(language, known)
        cause = f"There are no word frequencies for the language {language!r}."
        raise InputError(cause, remedy=f"{hint if hint.endswith('?') else 'Check its code.'} {remedy}")


def _zipf(language: str) -> Callable[[str], float]:
    import wordfreq

    _check_listed(language, f"Or {_OWN_NORMS}")
    try:
        wordfreq.zipf_frequency("a", language)
    except ImportError as error:
        cause = f"Word frequencies for the language {language!r} need the package {error.name}."
        raise UnavailableError(cause, remedy=f'Run: pip install "wordfreq[cjk]". Or {_OWN_NORMS}') from None
    return cache(lambda word: wordfreq.zipf_frequency(bare(plain_marks(word)), language))


def commonest_words(language: str, n: int) -> frozenset[str]:
    """The n most frequent words in wordfreq's list."""
    import wordfreq

    if not n:
        return frozenset()
    _check_listed(language, "Or set function_words = 0.")
    return frozenset(wordfreq.top_n_list(language, n)[:n])
