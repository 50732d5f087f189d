"""The `variants` system, after FASTR (Jacquemin 1999): terms and their variants, by rules over parts of speech."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from wordcost.paraphrase.pairs.grid import Boxes, bordered, spanned, united
from wordcost.paraphrase.pairs.phrases import MAX_PHRASE
from wordcost.paraphrase.resources.grammar import Pattern, load_grammar
from wordcost.paraphrase.systems.words import Words

_LONGEST_ENTRY = 3


def variant_pairs(words: Words) -> Boxes:
    """What is found both by seeking the source's terms in the target, and the target's in the source."""
    grid, same = words.grid, words.same
    # Keeping what both directions find comes to this, since every rule works both ways.
    related = (words.family | words.related("synonyms").all(axis=0)) & words.content[grid.rows]
    # A word that is repeated as it stands has been accounted for.
    repeated = grid.touched(same)
    related &= words.content[grid.columns] & (same | ~(repeated[grid.rows] | repeated[grid.columns]))
    return words.rewordings(united(*_by_rule(words, related), _listed(words)))


def _by_rule(words: Words, related: np.ndarray) -> Iterator[Boxes]:
    grid, wide = words.grid, bordered(related)
    rows, columns = grid.rows[related], grid.columns[related]
    shapes = {"single": [np.column_stack([rows, rows + 1, columns, columns + 1])], "straight": [], "crossed": []}
    for down, across in product(range(1, MAX_PHRASE), range(1 - MAX_PHRASE, MAX_PHRASE)):
        if across:
            both = wide[grid.beside(rows, columns, down, across)]
            a, c = rows[both], columns[both] + min(across, 0)
            boxes = np.column_stack([a, a + down + 1, c, c + abs(across) + 1])
            shapes["straight" if across > 0 else "crossed"].append(boxes)
    for shape, parts in shapes.items():
        boxes = words.rewordings(np.concatenate(parts))
        for rule in load_grammar(words.language).rules:
            if rule.shape == shape:
                fitting = boxes[_matches(words, rule.one, boxes[:, :2])]
                yield fitting[_matches(words, rule.other, fitting[:, 2:])]


def _matches(words: Words, pattern: Pattern, spans: np.ndarray) -> np.ndarray:
    masks, found = words.masks[spanned(spans)], np.zeros(len(spans), dtype=bool)
    for wanted in pattern:
        found |= (spans[:, 1] - spans[:, 0] == len(wanted)) & (masks[:, : len(wanted)] & wanted).all(axis=1)
    return found


def _listed(words: Words) -> Boxes:
    """Synonyms of which one or both have several words, such as *carry out*."""
    grid, lexicon = words.grid, words.lexicon
    spelt = (part[:_LONGEST_ENTRY].T.ravel() for part in (words.phrases, words.lemma_phrases))
    forms = np.column_stack(list(map(lexicon.numbers, spelt)))
    listed = np.flatnonzero((forms >= 0).any(axis=1) & (words.phrases[:_LONGEST_ENTRY].T.ravel() != ""))
    starts, extra = np.divmod(listed, _LONGEST_ENTRY)
    n_source = np.searchsorted(starts, grid.n_source)
    ones, others = grid.meetings(starts[:n_source], starts[n_source:])
    longer = extra[ones] + extra[others + n_source] > 0
    ones, others = ones[longer], others[longer] + n_source
    _, first, entry = np.unique(forms[listed] @ [1 << 32, 1], return_index=True, return_inverse=True)
    both = lexicon.between("synonyms", forms[listed[first]], entry[ones], entry[others]).all(axis=0)
    spans = np.column_stack([starts, starts + extra + 1])
    return np.hstack([spans[ones[both]], spans[others[both]]])
