"""The `variants` system, after FASTR (Jacquemin 1999): terms and their variants, by rules over parts of speech."""

from collections.abc import Iterator

import numpy as np

from wordcost.paraphrase.pairs.phrases import MAX_PHRASE, Box, links_of
from wordcost.paraphrase.resources.grammar import Rule, load_grammar
from wordcost.paraphrase.systems.words import Words

_LONGEST_ENTRY = 3


def variant_pairs(words: Words) -> set[Box]:
    """What is found both by seeking the source's terms in the target, and the target's in the source."""
    content = np.outer(*words.content)
    # Keeping what both directions find comes to this, since every rule works both ways.
    directions = [(words.family | synonyms) & content for synonyms in words.synonyms]
    found = set(_by_rule(words, directions[0] & directions[1])) | set(_listed(words))
    return words.pair.rewordings(found)


def _by_rule(words: Words, related: np.ndarray) -> Iterator[Box]:
    rules, same = load_grammar(words.language).rules, words.same

    def apply(rules: list[Rule], box: Box) -> Iterator[Box]:
        one, other = words.tags[0][box[0] : box[1]], words.tags[1][box[2] : box[3]]
        if words.pair.rewordings([box]) and any(r.one.matches(one) and r.other.matches(other) for r in rules):
            yield box

    single = [rule for rule in rules if rule.single]
    by_order = [[rule for rule in rules if not rule.single and rule.crossed == crossed] for crossed in (False, True)]
    # A word that is repeated as it stands has been accounted for.
    related = related & (same | ~(same.any(axis=1, keepdims=True) | same.any(axis=0)))
    for i, j in links_of(related):
        yield from apply(single, (i, i + 1, j, j + 1))
        left = max(j - MAX_PHRASE + 1, 0)
        for down, across in links_of(related[i + 1 : i + MAX_PHRASE, left : j + MAX_PHRASE]):
            if (k := left + across) != j:
                yield from apply(by_order[k < j], (i, i + down + 2, min(j, k), max(j, k) + 1))


def _listed(words: Words) -> Iterator[Box]:
    """Synonyms of which one or both have several words, such as *carry out*."""
    synonyms = words.lexicon.synonyms
    ones, others = (
        {
            (a, b): forms
            for a in range(len(side))
            for b in range(a + 1, min(a + _LONGEST_ENTRY, len(side)) + 1)
            if (forms := [form for form in (" ".join(side[a:b]), " ".join(bases[a:b])) if form in synonyms])
        }
        for side, bases in zip(words.pair.lower, words.lemmas, strict=True)
    )
    spans, both = (list(ones), list(others)), (list(ones.values()), list(others.values()))
    for i, j in links_of(synonyms.between(*both) & synonyms.between(*both[::-1]).T):
        (a, b), (c, d) = spans[0][i], spans[1][j]
        if b - a + d - c > 2:
            yield a, b, c, d
