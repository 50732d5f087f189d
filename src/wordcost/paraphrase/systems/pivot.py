"""The `pivot` system (Bannard & Callison-Burch 2005): phrases that share translations are paraphrases."""

import numpy as np

from wordcost.paraphrase.pairs.grid import Boxes, mutual_best
from wordcost.paraphrase.resources.phrase_table import LONGEST, PhraseTable
from wordcost.paraphrase.resources.rows import row_numbers
from wordcost.paraphrase.systems.words import Words

_LEAST = 0.002


def pivot_pairs(words: Words, table: PhraseTable) -> Boxes:
    """Each phrase's likeliest paraphrase in the other sentence, where it is also that one's.

    A pair's probability is that of its better direction. A phrase that is repeated as it stands has no paraphrase.
    """
    rows = row_numbers(table.rows, words.phrases[:LONGEST].T.ravel())
    starts, extra = np.divmod(known := np.flatnonzero(rows >= 0), LONGEST)
    rows, n_source = rows[known], np.searchsorted(starts, words.grid.n_source)
    ones, others = words.grid.meetings(starts[:n_source], starts[n_source:])
    others += n_source
    same, repeated = rows[ones] == rows[others], np.zeros(len(rows), dtype=bool)
    repeated[ones[same]] = repeated[others[same]] = True
    # Two repeated phrases are neither a pair nor the rivals of one.
    matters = ~(repeated[ones] & repeated[others])
    ones, others = ones[matters], others[matters]
    best = np.maximum(*table.probabilities(rows[ones], rows[others]))
    ones, others, best = (part[best >= _LEAST] for part in (ones, others, best))
    chosen = mutual_best(ones, others, best) & ~repeated[ones] & ~repeated[others]
    spans = np.column_stack([starts, starts + extra + 1])
    return np.hstack([spans[ones[chosen]], spans[others[chosen]]])
