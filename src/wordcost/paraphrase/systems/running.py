"""Running every system on a corpus."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordcost.core.progress import track
from wordcost.paraphrase.pairs.phrases import Box, Pair, links_of
from wordcost.paraphrase.pairs.scoring import PhrasePairs
from wordcost.paraphrase.resources.finding import Resources
from wordcost.paraphrase.systems.alignment import MonolingualAligner, symmetrised
from wordcost.paraphrase.systems.edits import Costs, cheapest_edits
from wordcost.paraphrase.systems.embeddings import Encoder, embedding_links
from wordcost.paraphrase.systems.pivot import Bilingual, pivot_pairs
from wordcost.paraphrase.systems.similarity import similarities
from wordcost.paraphrase.systems.variants import variant_pairs
from wordcost.paraphrase.systems.words import Words

SYSTEMS = ("alignment", "variants", "edits", "pivot", "embeddings")
_BLOCK = 256


@dataclass(frozen=True)
class Evidence:
    """What the systems make of one sentence pair. `links` are the aligners' matrices, `found` every system's pairs."""

    words: Words
    bilingual: Bilingual | None
    posteriors: np.ndarray
    cosines: np.ndarray | None
    links: dict[str, np.ndarray]
    found: dict[str, PhrasePairs]

    @property
    def pair(self) -> Pair:
        """The sentences."""
        return self.words.pair

    @cached_property
    def union(self) -> PhrasePairs:
        """What any system proposes."""
        return PhrasePairs(
            set[Box]().union(*(one.atomic for one in self.found.values())),
            set[Box]().union(*(one.all_pairs for one in self.found.values())),
        )

    @cached_property
    def similarities(self) -> dict[str, float]:
        """Of the whole sentences."""
        return similarities(self.words)


def run_systems(
    pairs: Sequence[Pair], resources: Resources, costs: Costs, encoder: Encoder | None = None
) -> Iterator[list[Evidence]]:
    """The evidence on each pair, in blocks, so that memory does not grow with it."""
    lexicon, bilingual = resources.lexicon, resources.bilingual
    aligner = MonolingualAligner(pairs, resources.language)
    for start in track(range(0, len(pairs), _BLOCK), "Sentence pairs"):
        block = pairs[start : start + _BLOCK]
        cosines = encoder.similarities(block) if encoder else [None] * len(block)
        yield [
            _evidence(
                Words(pair, resources.language, lexicon), bilingual, aligner.posteriors(start + k), cosines[k], costs
            )
            for k, pair in enumerate(block)
        ]


def _evidence(
    words: Words, bilingual: Bilingual | None, posteriors: np.ndarray, cosines: np.ndarray | None, costs: Costs
) -> Evidence:
    pair, becomes = words.pair, cheapest_edits(words.kinds, costs)[1]
    links = {"alignment": symmetrised(posteriors, words), "edits": becomes[:, None] == np.arange(len(pair.target))}
    if cosines is not None:
        links["embeddings"] = embedding_links(cosines)
    found = {name: PhrasePairs.from_links(pair, links_of(matrix)) for name, matrix in links.items()}
    found["variants"] = PhrasePairs.from_spans(pair, variant_pairs(words))
    found["pivot"] = PhrasePairs.from_spans(pair, pivot_pairs(pair, bilingual.forms) if bilingual else ())
    return Evidence(
        words, bilingual, posteriors, cosines, links, {name: found[name] for name in SYSTEMS if name in found}
    )
