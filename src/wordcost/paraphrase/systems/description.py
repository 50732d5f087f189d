"""The statistics of a corpus of sentence pairs: Table 1 and Figure 1 of Bouamor, Max & Vilnat."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wordcost.paraphrase.pairs.gold import check_size, read_gold, usable
from wordcost.paraphrase.pairs.phrases import Pair
from wordcost.paraphrase.pairs.scoring import agreement, graded
from wordcost.paraphrase.resources.finding import Resources
from wordcost.paraphrase.systems.running import blocks_of
from wordcost.paraphrase.systems.similarity import similarities
from wordcost.paraphrase.systems.words import Words


def describe_gold(paths: Sequence[Path], resources: Resources, encoding: str | None = None) -> dict[str, Any]:
    """The statistics of the first annotation, and its agreement with the others, which are taken as one."""
    first, *others = (read_gold(path, encoding) for path in paths)
    summary = describe(first, resources)
    return summary | {"agreement": agreement(first, [pair for one in others for pair in one])} if others else summary


def describe(pairs: Sequence[Pair], resources: Resources) -> dict[str, Any]:
    """Size and mean similarities; and for gold, the number of atomic paraphrases and the tokens in them."""
    check_size(len(pairs := usable(pairs)))
    n_tokens, totals = sum(len(pair.source) + len(pair.target) for pair in pairs), Counter[str]()
    for first, last in blocks_of(pairs):
        found = similarities(Words(pairs[first:last], resources.language, resources.lexicon))
        totals.update({name: float(values.sum()) for name, values in found.items()})
    summary = {
        "n_pairs": len(pairs),
        "n_tokens": n_tokens,
        "tokens_per_sentence": n_tokens / len(pairs) / 2,
        "similarity": {name: total / len(pairs) for name, total in totals.items()},
    }
    if not any(pair.sure or pair.possible for pair in pairs):
        return summary
    counts = {"sure": Counter[str](), "possible": Counter[str]()}
    for pair in pairs:
        # A token in both kinds of paraphrase counts as sure.
        taken: set[tuple[int, int]] = set()
        for grade, boxes in graded(pair).items():
            tokens = {(side, k) for box in boxes for side in (0, 1) for k in range(*box[2 * side : 2 * side + 2])}
            counts[grade].update(n_paraphrases=len(boxes), n_tokens=len(tokens - taken))
            taken |= tokens
    return summary | {grade: {**one, "share": one["n_tokens"] / n_tokens} for grade, one in counts.items()}
