"""Running every system on a corpus."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from wordcost.core.progress import track
from wordcost.paraphrase.pairs.grid import Boxes, atomic, united
from wordcost.paraphrase.pairs.phrases import Pair
from wordcost.paraphrase.resources.bilingual import Bilingual
from wordcost.paraphrase.resources.finding import Resources
from wordcost.paraphrase.systems.alignment import MonolingualAligner, symmetrised
from wordcost.paraphrase.systems.edits import Costs, cheapest_edits
from wordcost.paraphrase.systems.embeddings import Encoder, embedding_links
from wordcost.paraphrase.systems.pivot import pivot_pairs
from wordcost.paraphrase.systems.similarity import similarities
from wordcost.paraphrase.systems.variants import variant_pairs
from wordcost.paraphrase.systems.words import Words

SYSTEMS = ("alignment", "variants", "edits", "pivot", "embeddings")
_BLOCK_CELLS = 150_000


@dataclass(frozen=True)
class Evidence:
    """What the systems make of some sentence pairs. `links` are the aligners' cells, `found` every system's boxes."""

    words: Words
    bilingual: Bilingual | None
    posteriors: np.ndarray
    encoded: np.ndarray | None
    links: dict[str, np.ndarray]
    found: dict[str, Boxes]

    @cached_property
    def union(self) -> Boxes:
        """What any system proposes."""
        return united(*self.found.values())

    @cached_property
    def similarities(self) -> dict[str, np.ndarray]:
        """Of the whole sentences."""
        return similarities(self.words)


def run_systems(
    pairs: Sequence[Pair], resources: Resources, costs: Costs, encoder: Encoder | None = None
) -> Iterator[Evidence]:
    """The evidence on the pairs, in blocks, so that memory does not grow with it."""
    lexicon, bilingual = resources.lexicon, resources.bilingual
    aligner = MonolingualAligner(pairs, resources.language)
    for first, last in track(blocks_of(pairs), "Sentence pairs"):
        words = Words(pairs[first:last], resources.language, lexicon)
        encoded = encoder.similarities(words.pairs) if encoder else None
        yield _evidence(words, bilingual, aligner.posteriors(first, last), encoded, costs)


def blocks_of(pairs: Sequence[Pair]) -> list[tuple[int, int]]:
    """The first pair of each block, and the pair after its last."""
    filled = np.cumsum([(len(pair.source) + 2) * (len(pair.target) + 2) for pair in pairs]) // _BLOCK_CELLS
    return list(pairwise([*np.flatnonzero(np.diff(filled, prepend=-1)).tolist(), len(pairs)]))


def _evidence(
    words: Words, bilingual: Bilingual | None, posteriors: np.ndarray, encoded: np.ndarray | None, costs: Costs
) -> Evidence:
    grid = words.grid
    links = {"alignment": symmetrised(posteriors, words), "edits": cheapest_edits(grid, words.kinds, costs)[1]}
    if encoded is not None:
        links["embeddings"] = embedding_links(grid, encoded)
    found = {name: words.rewordings(atomic(grid.consistent(cells))) for name, cells in links.items()}
    found["variants"] = variant_pairs(words)
    found["pivot"] = pivot_pairs(words, bilingual.forms) if bilingual else found["variants"][:0]
    return Evidence(
        words, bilingual, posteriors, encoded, links, {name: found[name] for name in SYSTEMS if name in found}
    )
