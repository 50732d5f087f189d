"""The likeliest next words, by a best-first search over tokens. A word's probability is the one that is scored."""

import heapq
import math

import numpy as np
from scipy.special import logsumexp

from wordcost.core.errors import warn
from wordcost.language.networks.neural import CausalModel

# No word is followed further than this many tokens.
_LONGEST = 12
_AT_ONCE = 16
# The search gives up after this many batches, and one more for each word that is wanted.
_MOST_BATCHES = 30


def likeliest_words(model: CausalModel, tokens: list[int], top: int) -> list[tuple[str, float]]:
    """The `top` words after some tokens, with their probabilities. The first word of a text has no space."""
    context = model.start + tokens[-(model.capacity(None) - _LONGEST) :]
    ended, is_text = model.sets[:, 0] > 0, np.arange(model.network.size) < len(model.tokenizer)
    is_text[[token for token in model.tokenizer.all_special_ids if token < len(is_text)]] = False
    is_bare = not tokens and not model.spaced[model.tokenizer("a", add_special_tokens=False)["input_ids"][0]]
    first = model.network.after([context])[0]
    first -= logsumexp(first[~model.spaced if is_bare else ended])
    open_words: list[tuple[float, tuple[int, ...]]]
    open_words = [(-first[i], (int(i),)) for i in np.flatnonzero(is_text & (model.spaced != is_bare))]
    heapq.heapify(open_words)
    finished: dict[str, float] = {}
    # An open word is at least as probable as anything that it can become.
    for rounds_left in range(_MOST_BATCHES + top, -1, -1):
        if not open_words or -open_words[0][0] <= (floor := _last_of(finished, top)):
            break
        if not rounds_left:
            warn(f"The search for the next words of {model.name} was cut short, so a likelier one may be missing.")
            break
        batch = [heapq.heappop(open_words) for _ in range(min(_AT_ONCE, len(open_words)))]
        together = [batch] if model.network.packs else [[entry] for entry in batch]
        onward = np.vstack([model.network.after([[*context, *word] for _, word in part]) for part in together])
        for (cost, word), following in zip(batch, onward, strict=True):
            if spelt := _spelling(model, word, is_bare):
                finished[spelt] = logsumexp(following[ended]) - cost
            longer = np.flatnonzero(is_text & ~ended & (following - cost > floor) & (len(word) < _LONGEST))
            for token in longer[np.argsort(-following[longer])[: rounds_left * _AT_ONCE]]:
                heapq.heappush(open_words, (cost - following[token], (*word, int(token))))
    return [(word, math.exp(finished[word])) for word in heapq.nlargest(top, finished, key=finished.__getitem__)]


def _last_of(finished: dict[str, float], top: int) -> float:
    return heapq.nlargest(top, finished.values())[-1] if len(finished) >= top else -math.inf


def _spelling(model: CausalModel, word: tuple[int, ...], is_bare: bool) -> str:
    """Nothing, unless these are the tokens that the word would be given in a text."""
    spelt = model.tokenizer.decode(word, clean_up_tokenization_spaces=False).strip()
    tokens = model.tokenizer(spelt if is_bare else f"a {spelt}", add_special_tokens=False)["input_ids"]
    return spelt if len(spelt.split()) == 1 and tuple(tokens[0 if is_bare else 1 :]) == word else ""
