"""ParaMetric (Callison-Burch, Cohn & Lapata 2008): precision and recall of phrase pairs against gold links."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from wordcost.core.errors import InputError
from wordcost.paraphrase.pairs.grid import Grid, atomic
from wordcost.paraphrase.pairs.phrases import MAX_PHRASE, Box, Link, Pair

MEASURES = ("atomic", "all_pairs")


@dataclass(frozen=True)
class PhrasePairs:
    """What a system or an annotation gives for one sentence pair, under each measure."""

    atomic: set[Box]
    all_pairs: set[Box]

    @classmethod
    def from_links(cls, pair: Pair, links: Collection[Link]) -> "PhrasePairs":
        """An aligner's pairs are extracted as the references are (Och & Ney 2004)."""
        if not links:
            return cls(set(), set())
        grid = Grid.of([pair])
        return cls.of_each([pair], grid, grid.marked([links]))[0]

    @classmethod
    def from_spans(cls, pair: Pair, boxes: Iterable[Box]) -> "PhrasePairs":
        """Any other system submits the same spans under both measures."""
        kept = pair.rewordings(box for box in boxes if max(box[1] - box[0], box[3] - box[2]) <= MAX_PHRASE)
        return cls(kept, kept)

    @classmethod
    def of_each(cls, pairs: Sequence[Pair], grid: Grid, links: np.ndarray) -> list["PhrasePairs"]:
        """`from_links`, for all the pairs of a grid."""
        consistent = grid.consistent(links)
        found = zip(pairs, grid.by_pair(atomic(consistent)), grid.by_pair(consistent), strict=True)
        return [cls(pair.rewordings(smallest), pair.rewordings(every)) for pair, smallest, every in found]

    def __or__(self, other: "PhrasePairs") -> "PhrasePairs":
        return PhrasePairs(self.atomic | other.atomic, self.all_pairs | other.all_pairs)


@lru_cache(2**14)
def references(pair: Pair) -> tuple[PhrasePairs, PhrasePairs]:
    """The references for recall, from sure links, and for precision, from those and from all links."""
    sure = PhrasePairs.from_links(pair, pair.sure)
    return sure, sure | PhrasePairs.from_links(pair, pair.sure | pair.possible)


def tally(pair: Pair, found: PhrasePairs, measure: str) -> tuple[int, int, int, int]:
    """Acceptable hypotheses, hypotheses, sure references found, and sure references."""
    sure, acceptable = references(pair)
    hypotheses, wanted, allowed = (getattr(one, measure) for one in (found, sure, acceptable))
    # A consistent pair that is not atomic is neither right nor wrong.
    hypotheses = hypotheses - (acceptable.all_pairs - allowed)
    return len(hypotheses & allowed), len(hypotheses), len(hypotheses & wanted), len(wanted)


def rates(counts: Iterable[float]) -> dict[str, float]:
    """Precision, recall and F from summed tallies. A share of nothing is 0."""
    acceptable, proposed, found, wanted = map(float, counts)
    precision, recall = acceptable / (proposed or 1), found / (wanted or 1)
    return {"precision": precision, "recall": recall, "f1": 2 * precision * recall / (precision + recall or 1)}


def score(gold: Sequence[Pair], found: Sequence[PhrasePairs]) -> dict[str, dict[str, float]]:
    """Both measures, with counts summed over the corpus."""
    return {
        measure: rates(np.sum([tally(*one, measure) for one in zip(gold, found, strict=True)], axis=0))
        for measure in MEASURES
    }


def graded(pair: Pair) -> dict[str, set[Box]]:
    """An annotation's atomic paraphrases: the sure ones, and those that are only possible."""
    sure, acceptable = references(pair)
    return {"sure": sure.atomic, "possible": acceptable.atomic - sure.atomic}


def agreement(first: Sequence[Pair], second: Sequence[Pair]) -> dict[str, float | None]:
    """The mean of the recall of each annotation against the other, on the sentence pairs that both have."""
    others = {pair.lower: pair for pair in second}
    shared = [(graded(pair), graded(others[pair.lower])) for pair in first if pair.lower in others]
    if not shared:
        raise InputError("The two annotations have no sentence pair in common.", remedy="Tokenise them alike.")
    result: dict[str, float | None] = {"n_pairs": len(shared)}
    for grade in ("sure", "possible"):
        common = sum(len(one[grade] & other[grade]) for one, other in shared)
        sizes = [sum(len(both[side][grade]) for both in shared) for side in (0, 1)]
        result[grade] = (common / sizes[0] + common / sizes[1]) / 2 if all(sizes) else None
    return result
