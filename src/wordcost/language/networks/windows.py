"""Cutting a text into the stretches of tokens that a neural model reads at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from wordcost.core.errors import InputError

Context = Literal["text", "sentence"] | int


@dataclass(frozen=True)
class Readout:
    """What is read from a pass beside surprisal and entropy: Rényi's entropy, and other surprisals."""

    renyi: float | None = None
    temperatures: Sequence[float] = ()
    layers: Sequence[int] = ()

    @property
    def columns(self) -> list[str]:
        """The names of the other surprisals.

        >>> Readout(temperatures=[2.5], layers=[3]).columns
        ['surprisal_t2_5', 'surprisal_layer3']
        """
        heated = [f"surprisal_t{temperature:g}".replace(".", "_") for temperature in self.temperatures]
        return [*heated, *(f"surprisal_layer{layer}" for layer in self.layers)]


@dataclass(frozen=True)
class Passage:
    """Words `first` to `stop` of a text, read as if nothing came before. Those from `scored` on get values."""

    first: int
    scored: int
    stop: int


@dataclass(frozen=True)
class Window:
    """Tokens, and the words that are scored from them: word `rows[i]` has tokens `edges[i]` to `edges[i + 1]`.

    `spaced[i]` tells whether a space, or an end of the text, stands at edge `i`, and `crossed[i]` whether a token
    holds characters from both sides of it.
    """

    tokens: np.ndarray
    rows: np.ndarray
    edges: np.ndarray
    spaced: np.ndarray
    crossed: np.ndarray


def passages(sentences: Sequence[int], context: Context) -> Iterator[Passage]:
    """What each word may see: all its text, its sentence, or the last `context` words."""
    n = len(sentences)
    if isinstance(context, int):
        yield Passage(0, 0, min(context + 1, n))
        yield from (Passage(word - context, word, word + 1) for word in range(context + 1, n))
        return
    starts = [0] + [i for i in range(1, n) if context == "sentence" and sentences[i] != sentences[i - 1]]
    yield from (Passage(start, start, stop) for start, stop in zip(starts, [*starts[1:], n], strict=True))


def windows(whole: Window, capacity: int) -> Iterator[Window]:
    """Overlapping windows of at most `capacity` tokens. Each keeps half a window of context, and whole words.

    Where one ends depends only on the words so far, so later text never changes an earlier value.
    """
    edges, word = whole.edges, 0
    if len(whole.tokens) <= capacity:
        yield whole
        return
    if np.diff(edges).max() > capacity // 2:
        raise InputError(
            f"A word has over {capacity // 2} tokens, half the model's window.", remedy="Use a larger window."
        )
    while word < len(whole.rows):
        fits = edges[word + 1] <= capacity
        start = 0 if fits else int(edges[word] - capacity // 2)
        if start > edges[0]:
            start = int(edges[np.searchsorted(edges, start)])
        stop = int(np.searchsorted(edges, start + capacity, side="right")) - 1
        kept = slice(word, stop + 1)
        tokens = whole.tokens[start : edges[stop]]
        yield Window(tokens, whole.rows[word:stop], edges[kept] - start, whole.spaced[kept], whole.crossed[kept])
        word = stop
