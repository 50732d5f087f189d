"""Features of a possible link between two words. None depends on the language, and -1 means that none is known."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache, partial

import numpy as np
from rapidfuzz.distance import Indel, Prefix
from rapidfuzz.process import cdist
from wordfreq import zipf_frequency

from wordcost.paraphrase.pairs.grid import Grid, bordered, rivals
from wordcost.paraphrase.resources.contexts import unit
from wordcost.paraphrase.resources.grammar import CLOSED, OPEN, load_grammar
from wordcost.paraphrase.resources.rows import row_numbers
from wordcost.paraphrase.systems.running import Evidence
from wordcost.paraphrase.systems.similarity import word_cosines
from wordcost.paraphrase.systems.words import Words

Features = dict[str, np.ndarray]
AROUND = [(-1, -1), (1, 1), (-2, -2), (2, 2), (-1, 0), (1, 0), (0, -1), (0, 1), (-1, 1), (1, -1)]


@dataclass(frozen=True)
class Cells:
    """The cells worth classifying, and their features. `matrices` are of every cell, and `tokens` of every token."""

    chosen: np.ndarray
    features: Features
    matrices: Features
    tokens: Features


def describe_cells(evidence: Evidence) -> Cells:
    """A word that is surely matched with itself is only considered for its match and that one's neighbours."""
    words, grid = evidence.words, evidence.words.grid
    matrices, tokens = _matrices(evidence), _tokens(words)
    anchors = words.same & (matrices["posterior"] > 0.9)
    anchored, beside = grid.touched(anchors), bordered(np.zeros_like(anchors))
    for step in AROUND[4:8]:
        beside[grid.beside(grid.rows[anchors], grid.columns[anchors], *step)] = True
    n_free = 2 - anchored[grid.rows].view(np.int8) - anchored[grid.columns]
    chosen = np.flatnonzero((n_free + beside[:-1] > 1) | words.same_lemma | (matrices["votes"] > 0))
    rows, columns = grid.rows[chosen], grid.columns[chosen]
    named = {name: matrix[chosen] for name, matrix in matrices.items()}
    named |= {f"source_{name}": values[rows] for name, values in tokens.items()}
    named |= {f"target_{name}": values[columns] for name, values in tokens.items()}
    around = {step: grid.beside(rows, columns, *step) for step in AROUND}
    for name in ("posterior", "lexical", "upper_layer", "attention"):
        if name in matrices:
            wide = bordered(matrices[name].astype(np.float32))
            for down, across in AROUND[:2] if name == "upper_layer" else AROUND:
                named[f"{name}_{down}_{across}"] = wide[around[down, across]]
            named |= margins(name, grid, matrices[name], chosen)
    named |= gaps(grid, anchors, rows, columns)
    named["cosine"] = word_cosines(words)[grid.owner[rows]]
    return Cells(chosen, named | _graded(evidence, chosen), matrices, tokens)


def _graded(evidence: Evidence, cells: np.ndarray) -> Features:
    """Cosines of the words' contexts, of their circles of related words, and of their definitions."""
    words, named = evidence.words, dict.fromkeys(("contexts", "circles", "definitions"), unknown(cells))
    ones, others = words.forms.ids[words.grid.rows[cells]], words.forms.ids[words.grid.columns[cells]]
    if evidence.bilingual:
        vectors = unit(evidence.bilingual.contexts.of(words.forms.words))
        named["contexts"] = np.nan_to_num(np.einsum("ij,ij->i", vectors[ones], vectors[others]), nan=-1)
    entries = np.where(words.entries[:, 1] >= 0, words.entries[:, 1], words.entries[:, 0])
    for name in filter(words.lexicon.has, ("circles", "definitions")):
        named[name] = words.lexicon.cosines(name, entries[ones], entries[others])
    return named


def unknown(like: np.ndarray) -> np.ndarray:
    """The value of a feature whose resource is missing."""
    return np.full(len(like), -1.0)


def _matrices(evidence: Evidence) -> Features:
    words, grid, bilingual = evidence.words, evidence.words.grid, evidence.bilingual
    missing = unknown(grid.rows)

    def related(name: str) -> np.ndarray:
        return words.related_either_way(name) if words.lexicon.has(name) else missing

    found = {name: grid.filled(evidence.found[name]) for name in ("variants", "pivot")} | evidence.links
    masks = words.masks[grid.rows], words.masks[grid.columns]
    named = {
        "form": words.same.astype(np.int8) + words.same_lemma + words.family,
        "spelling": np.concatenate(
            [cdist(*pair.lower, scorer=Indel.normalized_similarity).ravel() for pair in words.pairs]
        ),
        "prefix": np.concatenate([cdist(*pair.lower, scorer=Prefix.similarity).ravel() for pair in words.pairs]),
        "synonym": words.related("synonyms").mean(axis=0) if words.lexicon.has("synonyms") else missing,
        "near": related("near"),
        "loose": related("loose"),
        "tags": (masks[0] & masks[1] > 0).astype(np.int8) + (masks[0] == masks[1]),
        "forward": evidence.posteriors[0],
        "backward": evidence.posteriors[1],
        "posterior": evidence.posteriors.mean(axis=0),
        "votes": np.sum(list(found.values()), axis=0, dtype=np.int8),
        "pivot_high": missing,
        "pivot_low": missing,
        **found,
    }
    # One figure for all that the lexicons say, so that a word's neighbours and rivals can be judged by it.
    hints = [0.9 * words.family, 0.7 * named["synonym"], 0.5 * named["near"]]
    lexical = np.maximum(words.same, 0.6 * ((named["loose"] > 0) | (named["spelling"] > 0.7)))
    if bilingual:
        rows = row_numbers(bilingual.lemmas.rows, words.lemmas.words)[words.lemmas.ids]
        both = bilingual.lemmas.probabilities(rows[grid.rows], rows[grid.columns])
        named |= {"pivot_high": np.maximum(*both), "pivot_low": np.minimum(*both)}
        hints.append(0.8 * np.power(named["pivot_high"], 0.2, where=both[0] > 0, out=np.zeros(len(missing))))
    for hint in hints:
        np.maximum(lexical, hint, out=lexical)
    named["lexical"] = lexical
    if evidence.encoded is not None:
        weights = np.exp(20 * evidence.encoded[1])
        totals = grid.totals(weights).astype(np.float32)
        named |= {"lower_layer": evidence.encoded[0], "upper_layer": evidence.encoded[1]}
        named["attention"] = (weights / totals[grid.rows] + weights / totals[grid.columns]) / 2
    return named


@cache
def _word_class(tags: str) -> int:
    """Open classes first; a word that may be of several comes after them."""
    return (OPEN + "?" + CLOSED).index(tags[0] if len(set(tags)) == 1 else "?")


def _tokens(words: Words) -> Features:
    classes, grid = np.fromiter(map(_word_class, words.tags), dtype=np.int8), words.grid
    roles, frequencies = words.each(partial(_profile, language=words.language), float).T
    return {
        "class": classes,
        "class_before": grid.along(classes, -1, -1),
        "class_after": grid.along(classes, 1, -1),
        "frequency": frequencies,
        "inflected": words.phrases[0] != words.lemma_phrases[0],
        "repeats": grid.totals(words.same_lemma),
        "role": roles,
        "role_before": grid.along(roles, -1, 99),
        "role_after": grid.along(roles, 1, 99),
        "length": words.each(len, int),
    }


@lru_cache(2**18)
def _profile(word: str, language: str) -> tuple[int, float]:
    """Its role, and its Zipf frequency. A word with no role is -1 as a function word, and less as a content word."""
    grammar = load_grammar(language)
    otherwise = -1 if grammar.closed_tag(word) else -3 - grammar.inflection(word)
    return grammar.roles.get(word, otherwise), zipf_frequency(word, language)


def margins(name: str, grid: Grid, values: np.ndarray, chosen: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """Some evidence for each word's best other partner, and how far these cells lead those."""
    # Cells with no evidence are nobody's rivals.
    some = values > 0
    some[chosen] = True
    cells, own = np.flatnonzero(some), values[chosen]
    places, single = np.searchsorted(cells, chosen), values[cells].astype(np.float32)
    both = [rivals(side[cells], single, 0)[places] for side in (grid.rows, grid.columns)]
    high, low = np.maximum(*both), np.minimum(*both)
    yield from ((f"{name}_high_rival", high), (f"{name}_low_rival", low))
    yield from ((f"{name}_high_margin", own - low), (f"{name}_low_margin", own - high))


def gaps(grid: Grid, anchors: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """Where a link lies from the nearest sure matches before and after each of its words, sentence ends included."""
    # Each sentence gets a place before its first token and one after its last.
    spaced, edges = np.arange(len(grid.place)) + 2 * grid.sentence + 1, grid.starts + 2 * np.arange(len(grid.starts))
    ends = np.hstack([edges[:-1].reshape(2, -1), edges[1:].reshape(2, -1) - 1])
    matches = np.hstack([spaced[np.stack([grid.rows[anchors], grid.columns[anchors]])], ends])
    for side, step in (("source", 1), ("target", -1)):
        own, other = (spaced[rows], spaced[columns])[::step]
        places, partners = matches[::step][:, np.lexsort(matches[::-step])]
        counts = np.bincount(places).cumsum()
        before, after = counts[own - 1] - 1, counts[own]
        yield f"{side}_drift_before", other - partners[before] - (own - places[before])
        yield f"{side}_drift_after", other - partners[after] - (own - places[after])
        yield f"{side}_gap", places[after] - places[before]
        yield f"{side}_in_gap", 1.0 * (partners[before] < other) + (other < partners[after])
