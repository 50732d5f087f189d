"""The likeliest words at a place in a text."""

from typing import Any

import numpy as np
import pandas as pd

from wordcost.core.errors import InputError, suggest
from wordcost.core.languages import language_of
from wordcost.core.options import parse_options
from wordcost.core.progress import track
from wordcost.corpora.words import complete_words
from wordcost.predictors.knowledge.network import NetworkPredictor

MAX_WORDS = 200


def next_words(
    words: pd.DataFrame, position: int | None = None, *, text_id: str | None = None, top: int = 10, **keys: Any
) -> pd.DataFrame:
    """The likeliest words at a position, each with its `rank`, `probability` and `surprisal`.

    A word is what spaces separate, so `dog` and `dog.` are two. Its surprisal is the one that `score` would give it.

    Args:
        words: A word table, as `split_words` and `read_words` give.
        position: The word to predict, from 1. By default it is the one after the text's last.
        text_id: Which text; by default each.
        top: How many words to give.
        **keys: `model`, and perhaps `revision` and `prefix`, as in a `language-model` predictor.

    >>> from wordcost import split_words
    >>> next_words(split_words("The cat sat on the"), top=1, model="gpt2")["word"].tolist()  # doctest: +SKIP
    ['floor']
    """
    if others := sorted(set(keys) - {"model", "revision", "prefix"}):
        raise InputError(f"The next words do not depend on {others[0]}.", remedy="Give model, revision and prefix.")
    settings, words = parse_options(NetworkPredictor, keys), complete_words(words, "en", "the words")
    texts = dict(list(words.groupby("text_id", sort=False)))
    if text_id is not None and str(text_id) not in texts:
        raise InputError(f"There is no text {text_id}.", remedy=suggest(str(text_id), texts))
    texts = texts if text_id is None else {str(text_id): texts[str(text_id)]}
    places = {name: len(text) + 1 if position is None else position for name, text in texts.items()}
    if not 1 <= top <= MAX_WORDS:
        raise InputError(f"{top} next words cannot be shown.", remedy=f"Ask for 1 to {MAX_WORDS}.")
    for name, text in texts.items():
        if not 1 <= places[name] <= len(text) + 1:
            remedy = f"Give a position from 1 to {len(text) + 1:,}, or choose another text with --text-id."
            raise InputError(f"Text {name} has {len(text):,} words.", remedy=remedy)
    version = settings.version  # It names the extra to install if torch is absent.
    from wordcost.language.networks.continuations import likeliest_words
    from wordcost.language.networks.neural import CausalModel

    model, rows = CausalModel(version), []
    if not model.spaced.any() or not all(language_of(code).spaced for code in words["language"].unique()):
        cause = "Spaces do not mark where words begin, in this language or in this model's tokens."
        raise InputError(cause, remedy="Score the words that you have in mind instead.")
    for name, text in track(texts.items(), "Finding words"):
        read = text.head(max(places[name] - 1, 1))
        passage = next(model.encoder.passages(read, "text", settings.prefixes(read)))
        tokens = passage.tokens[: passage.edges[places[name] - 1]].tolist()
        rows += [(name, places[name], rank, *word) for rank, word in enumerate(likeliest_words(model, tokens, top), 1)]
    table = pd.DataFrame(rows, columns=["text_id", "position", "rank", "word", "probability"])
    return table.assign(surprisal=-np.log2(table["probability"]))
