"""The predictors that every study has: length, frequency and position."""

from functools import cache

import pandas as pd

from wordcost.core.columns import Column
from wordcost.core.errors import InputError, suggest, warn
from wordcost.core.text import bare

# The rarest words that wordfreq lists have a Zipf value just above this.
ZIPF_FLOOR = 1.0
LEXICAL = [
    Column(
        name="length",
        unit="character",
        description="Displayed characters, punctuation included.",
        incremental=True,
    ),
    Column(
        name="log_frequency",
        unit="Zipf",
        description="wordfreq's log10 of occurrences in a billion words, without outer punctuation; 1 if unseen.",
        combine="mean",
        incremental=True,
    ),
]
POSITIONS = [
    Column(
        name="position",
        unit="word",
        description="Place in the text, from 1.",
        combine="anchor",
        incremental=True,
    ),
    Column(
        name="sentence_position",
        unit="word",
        description="Place in the sentence, from 1.",
        combine="anchor",
        incremental=True,
    ),
]


def _check_listed(language: str) -> None:
    import wordfreq

    if language not in (known := wordfreq.available_languages()):
        raise InputError(
            f"There are no word frequencies for the language {language!r}.", remedy=suggest(language, known)
        )


def commonest_words(language: str, n: int) -> frozenset[str]:
    """The n most frequent words in wordfreq's list."""
    import wordfreq

    _check_listed(language)
    return frozenset(wordfreq.top_n_list(language, n)[:n])


def lexical_values(words: pd.DataFrame) -> pd.DataFrame:
    """`length` and `log_frequency`, in the words' order."""
    import wordfreq

    for language in words["language"].unique():
        _check_listed(language)
    zipf = cache(lambda word, language: wordfreq.zipf_frequency(bare(word), language))
    values = pd.Series(map(zipf, words["word"], words["language"]), index=words.index)
    if unseen := int((values == 0).sum()):
        warn(
            f"{unseen:,} of {len(words):,} words are not in the frequency list, "
            f"and get a log_frequency of {ZIPF_FLOOR:g}."
        )
    return pd.DataFrame(
        {
            "length": words["word"].str.replace(" ", "").str.len(),
            "log_frequency": values.clip(lower=ZIPF_FLOOR),
        }
    )
