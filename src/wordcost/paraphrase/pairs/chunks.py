"""Gold that aligns whole chunks: scored chunk by chunk, and turned into word links for training."""

from dataclasses import replace

from wordcost.core.text import Span
from wordcost.paraphrase.pairs.phrases import Box, Link, Pair
from wordcost.paraphrase.pairs.scoring import PhrasePairs
from wordcost.paraphrase.pairs.tokens import lemma


def by_word(pair: Pair, language: str) -> Pair:
    """Within two aligned chunks, like words are linked one to one. What is left is linked as a block.

    Shared words are sure even where the chunks are only similar.
    """
    if pair.chunks is None:
        return pair
    alike: set[Link] = set()
    for ones, others in (pair.lower, [[lemma(word, language) for word in side] for side in pair.lower]):
        for i, j in sorted(pair.sure | pair.possible):
            if ones[i] == others[j] and not any(i == k or j == m for k, m in alike):
                alike.add((i, j))
    used = [{link[side] for link in alike} for side in (0, 1)]
    sure, possible = (
        frozenset((i, j) for i, j in links if i not in used[0] and j not in used[1])
        for links in (pair.sure, pair.possible)
    )
    return replace(pair, sure=sure | alike, possible=possible, chunks=None)


def by_chunk(pair: Pair, found: PhrasePairs) -> PhrasePairs:
    """Hypotheses widened to the chunks that they touch, if the gold has chunks."""
    if pair.chunks is None:
        return found
    source, target = pair.chunks

    def widened(boxes: set[Box]) -> set[Box]:
        return PhrasePairs.from_spans(
            pair, ((*_cover(box[:2], source), *_cover(box[2:], target)) for box in boxes)
        ).atomic

    return PhrasePairs(widened(found.atomic), widened(found.all_pairs))


def _cover(span: Span, chunks: frozenset[Span]) -> Span:
    touched = [span, *(chunk for chunk in chunks if chunk[0] < span[1] and span[0] < chunk[1])]
    return min(start for start, _ in touched), max(end for _, end in touched)
