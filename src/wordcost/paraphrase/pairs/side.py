"""Many sentences as one array of numbers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count

import numpy as np
import pandas as pd

# Two of ten million phrases share a checksum once in some 400,000 corpora.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Side:
    """`words[ids[starts[n]:starts[n + 1]]]` is sentence n."""

    words: list[str]
    ids: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, sentences: Iterable[Sequence[str]]) -> "Side":
        """Number the words in order of appearance."""
        numbers, sizes = defaultdict[str, int](count().__next__), [0]
        measured = (sizes.append(len(sentence)) or sentence for sentence in sentences)  # type: ignore[func-returns-value]
        ids = np.fromiter(map(numbers.__getitem__, chain.from_iterable(measured)), dtype=np.int32)
        return cls(list(numbers), ids, np.cumsum(sizes))

    def renamed(self, names: Iterable[str]) -> "Side":
        """The same sentences with each word under a new name, such as its stem."""
        named = Side.of([list(names)])
        return Side(named.words, named.ids[self.ids], self.starts)

    def only(self, sentences: np.ndarray) -> "Side":
        """These sentences, with their words numbered afresh."""
        sizes = np.diff(self.starts)[sentences]
        starts = np.append(0, sizes.cumsum())
        ids, used = pd.factorize(
            self.ids[np.repeat(self.starts[sentences] - starts[:-1], sizes) + np.arange(starts[-1])]
        )
        return Side([self.words[word] for word in used.tolist()], ids.astype(np.int32), starts)

    def number_phrases(self, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """For the phrases at these places, numbers from 0 in order of appearance: the same for the same words."""
        codes = np.random.default_rng(0).integers(2**64, size=len(self.words), dtype=np.uint64)[self.ids]
        checksums, running = np.zeros(len(starts), dtype=np.uint64), np.zeros(len(codes), dtype=np.uint64)
        for length in range(1, lengths.max(initial=0) + 1):
            running *= _MIXER
            running[: len(codes) - length + 1] += codes[length - 1 :]
            checksums[lengths == length] = running[starts[lengths == length]]
        del codes, running
        return pd.factorize(checksums, size_hint=len(checksums) // 4)[0].astype(np.int32)

    def spell(self, starts: np.ndarray, lengths: np.ndarray) -> list[str]:
        """The phrases at these places."""
        words = np.array(self.words, dtype=object)
        spelt = words[self.ids[starts]]
        for step in range(1, lengths.max(initial=0)):
            longer = lengths > step
            spelt[longer] += (" " + words)[self.ids[starts[longer] + step]]
        return spelt.tolist()
