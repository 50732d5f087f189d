"""Dependency locality (Gibson 2000): integration cost with the switches of Shain et al. (2016), and storage cost."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from wordcost.annotation.documents import Token
from wordcost.syntax.heads import Heads

# Coordination, verb weights and modifiers.
VARIANTS = ("", "c", "v", "cv", "m", "cm", "vm", "cvm")
_MODIFIERS = {"advcl", "advmod", "amod", "obl", "nmod", "acl", "nummod", "compound", "discourse", "vocative"}
_REQUIRED = {"comp", "obj", "iobj", "ccomp", "xcomp", "nsubj", "csubj"}
# These join the parts of one name, or two things that need nothing of each other.
_FREE = {"conj", "cc", "flat", "fixed", "parataxis", "goeswith"}


class Locality(NamedTuple):
    """For each token. `integration` has a column for each of the `VARIANTS`."""

    integration: np.ndarray
    referent: np.ndarray
    storage: np.ndarray


class _Arc(NamedTuple):
    """It is closed at the token `end`, and crosses the tokens from `first` to `stop` (excluded)."""

    first: int
    stop: int
    end: int
    is_modifier: bool


def locality(sentences: Sequence[Sequence[Token]]) -> Locality:
    """A token costs its own weight, and that of the tokens within each dependency that it closes."""
    referents: list[int] = []
    storage: list[int] = []
    costs: list[int] = []
    for tokens in sentences:
        tree, offset = Heads(tokens), len(referents)
        plain, verbal = _weights(tree)
        coordinations = _coordinations(tree) if "conj" in tree.relations else []
        for arc in [*(_Arc(i, i + 1, i, False) for i, weight in enumerate(verbal) if weight), *_arcs(tree)]:
            costs += (offset + arc.end, arc.is_modifier)
            for weights in (plain, verbal):
                crossed = sum(weights[arc.first : arc.stop])
                costs += (crossed, _coordinated(weights, arc, coordinations) if coordinations and crossed else crossed)
        referents += plain
        storage += _storage(tree)
    table, integration = np.array(costs, dtype=int).reshape(-1, 6), np.zeros((len(referents), len(VARIANTS)), int)
    np.add.at(integration, table[:, 0], np.hstack([table[:, 2:], table[:, 2:] * (1 - table[:, [1]])]))
    return Locality(integration, np.array(referents), np.array(storage))


def _weights(tree: Heads) -> tuple[list[int], list[int]]:
    """Nouns and finite verbs weigh 1. With verb weights, a finite verb weighs 2 and any other 1."""
    plain, verbal = [], []
    for token, is_finite in zip(tree.tokens, tree.is_finite, strict=True):
        plain.append(int(token.tag in ("NOUN", "PROPN") or is_finite))
        verbal.append(plain[-1] + (token.tag in ("VERB", "AUX")))
    return plain, verbal


def _arcs(tree: Heads) -> Iterator[_Arc]:
    """An object's gap follows its verb, and so crosses the verb too. A subject's is beside its pronoun."""
    for i, (head, relation) in enumerate(zip(tree.heads, tree.relations, strict=True)):
        if relation == "conj" and 0 <= head < i:
            yield from (_Arc(shared + 1, i, i, False) for shared in _shared(tree, head, i))
        if head < 0 or abs(head - i) == 1 or relation in _FREE:
            continue
        if i < head:
            yield _Arc(i + 1, head, head, relation in _MODIFIERS)
        elif head not in tree.pronouns:
            yield _Arc(head + 1, i, i, False)
    yield from (_Arc(pronoun + 1, gap + 1, gap, False) for gap, pronoun in tree.gaps.items())


def _shared(tree: Heads, first: int, later: int) -> list[int]:
    """A later conjunct reaches back to the first one's subject if it has none, or else to its head."""
    if not tree.subjects(later) and (subjects := [i for i in tree.subjects(first) if i < first]):
        return subjects[:1]
    return [tree.heads[first]] if 0 <= tree.heads[first] < first else []


def _coordinations(tree: Heads) -> list[list[int]]:
    """The edges between each coordination's conjuncts, inner ones first. A shared subject stands outside."""
    found = []
    for i, children in enumerate(tree.children):
        if later := [child for child in children if child > i and tree.relations[child] == "conj"]:
            start = i if tree.subjects(i) and not tree.subjects(later[0]) else _edge(tree, i, 0)
            found.append([start, *(_edge(tree, child, 0) for child in later), _edge(tree, later[-1], -1) + 1])
    return sorted(found, key=lambda edges: edges[-1] - edges[0])


def _edge(tree: Heads, i: int, side: int) -> int:
    """The first token of a phrase (side 0), or its last (side -1)."""
    while tree.children[i] and (tree.children[i][side] > i) == bool(side):
        i = tree.children[i][side]
    return i


def _coordinated(weights: list[int], arc: _Arc, coordinations: list[list[int]]) -> int:
    """Of a finished coordination only the heaviest conjunct counts, and of an open one only the conjunct at hand."""
    left = [0] * arc.first + weights[arc.first : arc.stop]
    for edges in coordinations:
        if edges[1] <= arc.end and arc.first < edges[-2]:
            conjuncts = [range(a, min(b, len(left))) for a, b in pairwise(edges) if a <= arc.end]
            is_finished = edges[-1] <= arc.end
            kept = max(conjuncts, key=lambda own: sum(left[own.start : own.stop])) if is_finished else conjuncts[-1]
            for i in (i for conjunct in conjuncts if conjunct is not kept for i in conjunct):
                left[i] = 0
    return sum(left)


def _storage(tree: Heads) -> Iterator[int]:
    """After each token: the later heads and required dependents of those read, their own later heads, and gaps."""
    n = len(tree.heads)
    since, changes = list(range(n)), [0] * n
    for i, head in enumerate(tree.heads):
        if head > i:
            since[head] = min(since[head], since[i])
        elif head >= 0 and tree.relations[i] in _REQUIRED:
            since[i] = min(since[i], head)
    for start, end in [*zip(since, range(n), strict=True), *tree.pronouns.items()]:
        changes[start] += 1
        changes[end] -= 1
    return accumulate(changes)
