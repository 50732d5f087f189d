"""The evidence on whether an alternative keeps a word's sense where it stands, from three sources."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from wordcost.core.progress import track
from wordcost.paraphrase.pairs.tokens import Tokens, lemmas, stem
from wordcost.paraphrase.resources.bilingual import Bilingual
from wordcost.paraphrase.resources.contexts import unit
from wordcost.paraphrase.resources.grammar import load_grammar
from wordcost.paraphrase.resources.lexicon import Lexicon
from wordcost.paraphrase.resources.phrase_table import PhraseTable
from wordcost.paraphrase.resources.rows import row_numbers
from wordcost.paraphrase.systems.embeddings import Encoder
from wordcost.paraphrase.validation.link_features import Features
from wordcost.paraphrase.variation.slots import Substitution
from wordcost.paraphrase.variation.text import Text

_RARE, _UNSEEN, _WINDOW, _AT_ONCE = 0.002, 0.05, 6, 1024


class Candidate(NamedTuple):
    """A substitution in a text. `share` is of the phrase's occurrences, and `lead` against its commonest rewording."""

    text: Text
    change: Substitution
    share: float
    lead: float

    def phrases(self, before: int = 0, after: int = 0) -> tuple[str, str]:
        """The lemmas that go and those that come, with so many of their neighbours."""
        (start, end), own = self.change.span, self.text.lemmas
        first, last = max(start - before, 0), end + after
        new = lemmas(" ".join(self.change.tokens), self.text.language)
        return " ".join(own[first:last]), " ".join((*own[first:start], new, *own[end:last]))

    def neighbour(self, side: str) -> str:
        """The token to its left or right, or nothing."""
        start, end = self.change.span
        return "".join(
            self.text.tokens[max(start - 1, 0) : start] if side == "left" else self.text.tokens[end : end + 1]
        )


def from_counts(candidates: Sequence[Candidate], bilingual: Bilingual) -> Features:
    """How alike the two are in their translations and their neighbours, alone and after the word before."""
    words, others = zip(*(one.phrases() for one in candidates), strict=True)
    table, language = bilingual.lemmas, candidates[0].text.language
    rows = [row_numbers(table.rows, side) for side in (words, others)]
    seen, theirs = (np.append(table.totals, 0)[side] for side in rows)
    vectors = bilingual.contexts.of(one.text.keys(one.change.span)[0] for one in candidates)
    cosines = (vectors * bilingual.contexts.of(" ".join(one.change.tokens) for one in candidates)).sum(axis=1)
    return {
        "share": np.log([one.share for one in candidates]),
        "lead": np.array([one.lead for one in candidates]),
        "share_back": np.log(table.probabilities(*rows)[1] + _RARE),
        "seen": np.log1p(seen),
        "alternative_seen": np.log1p(theirs),
        "cosine": cosines,
        "no_cosine": cosines == 0,
        "agreement": np.array([one.change.agreement for one in candidates]),
        "several_words": np.array([" " in one + other for one, other in zip(words, others, strict=True)]),
        "function_word": np.array([bool(load_grammar(language).closed_tag(word)) for word in words]),
        "one_within": np.array([a.startswith(b) or b.startswith(a) for a, b in zip(words, others, strict=True)]),
        "one_stem": np.array([stem(a, language) == stem(b, language) for a, b in zip(words, others, strict=True)]),
        "several_senses": _spread(table, rows[0]),
        **_with_neighbour(candidates, bilingual, "left", 1, 0),
        **_company(candidates, bilingual, "left"),
        "right_company": _company(candidates, bilingual, "right")["right_company"],
    }


def _spread(table: PhraseTable, rows: np.ndarray) -> np.ndarray:
    """One less the chance that two occurrences of a phrase are translated alike."""
    counts = table.counts[rows].astype(float)
    return 1 - counts.power(2).sum(axis=1) / np.maximum(table.totals[rows], 1) ** 2.0


def _company(candidates: Sequence[Candidate], bilingual: Bilingual, side: str) -> Features:
    """How alike the function words are that stand on one side of the two, and how usual the one that stands here."""
    table, roles = bilingual.forms, load_grammar(candidates[0].text.language).roles
    totals, kinds = np.append(table.totals, 0), np.array(list(roles.values()))

    @cache
    def shares(phrase: str) -> np.ndarray:
        """Of each role, and last of all other neighbours."""
        joined = (f"{word} {phrase}" if side == "left" else f"{phrase} {word}" for word in roles)
        counts = np.bincount(kinds, totals[row_numbers(table.rows, joined)])
        counts = np.append(counts, max(totals[table.rows.get(phrase, -1)] - counts.sum(), 0)) + _UNSEEN
        return counts / counts.sum()

    own = np.array([shares(one.text.keys(one.change.span)[0]) for one in candidates])
    other = np.array([shares(" ".join(one.change.tokens)) for one in candidates])
    here = np.arange(len(candidates)), [roles.get(one.neighbour(side), -1) for one in candidates]
    overlap = np.sqrt(own * other)[:, :-1].sum(axis=1) / np.sqrt((1 - own[:, -1]) * (1 - other[:, -1]))
    return {f"{side}_company": overlap, f"{side}_usual": np.log(other[here] / own[here]).clip(-4, 0)}


def _with_neighbour(
    candidates: Sequence[Candidate], bilingual: Bilingual, name: str, before: int, after: int
) -> Features:
    """How set the phrase is that the word makes with a neighbour, and whether the alternative makes it too."""
    table, totals = bilingual.lemmas, np.append(bilingual.lemmas.totals, 0)
    alone, joined = (
        [row_numbers(table.rows, side) for side in zip(*(one.phrases(*reach) for one in candidates), strict=True)]
        for reach in ((0, 0), (before, after))
    )
    bound = totals[joined[0]] / (totals[alone[0]] + 5)
    return {
        f"{name}_bound": np.sqrt(bound.clip(max=1)),
        f"{name}_shortfall": np.log((totals[joined[1]] + 1) / (bound * totals[alone[1]] + 1)).clip(max=0),
        f"{name}_seen": np.log1p(totals[joined[1]]),
        f"{name}_share": np.log(table.probabilities(*joined).max(axis=0) + _RARE),
    }


def from_lexicon(candidates: Sequence[Candidate], lexicon: Lexicon) -> Features:
    """How a thesaurus relates the two, and how many synonyms each has, which stands for its number of senses."""
    words, others = zip(*(one.phrases() for one in candidates), strict=True)
    rows, couples = (lexicon.numbers(words), lexicon.numbers(others)), list(zip(words, others, strict=True))
    sizes = np.append(np.diff(lexicon.matrices["synonyms"].indptr), 0)
    related = {
        name: np.array([(b in lexicon.related(name, a)) + (a in lexicon.related(name, b)) for a, b in couples])
        for name in ("synonyms", "near", "families", "loose")
    }
    similar = {name: np.sqrt(lexicon.cosines(name, *rows)) for name in ("circles", "definitions")}
    return related | similar | {"senses": np.log1p(sizes[rows[0]]), "alternative_senses": np.log1p(sizes[rows[1]])}


def from_both_sides(candidates: Sequence[Candidate], encoder: Encoder, bilingual: Bilingual | None) -> Features:
    """How little an encoder's vectors move with the substitution: its own, its two neighbours', and all the rest."""
    rows = []
    for first in track(range(0, len(candidates), _AT_ONCE), "Reading alternatives in context"):
        windows = list(map(_windows, candidates[first : first + _AT_ONCE]))
        vectors = encoder.vectors({tokens for _, _, *both in windows for tokens in both})
        rows += [_moved(before, after, vectors[old], vectors[new]) for before, after, old, new in windows]
    names = [f"{part}_{layer}" for part in ("own", "before", "after", "rest", "whole") for layer in ("lower", "upper")]
    features = dict(zip(names, np.array(rows).T, strict=True))
    if bilingual:
        features |= _with_neighbour(candidates, bilingual, "right", 0, 1)
        features["right_usual"] = _company(candidates, bilingual, "right")["right_usual"]
    return features


def _windows(candidate: Candidate) -> tuple[int, int, Tokens, Tokens]:
    """How many tokens of context lie on each side; and the window as it is, and with the substitution."""
    text, (start, end) = candidate.text, candidate.change.span
    first, last = text.widened((start, end), _WINDOW)
    new = [word.capitalize() if text.typed[start].istitle() else word for word in candidate.change.tokens[:1]]
    changed = (*text.typed[first:start], *new, *candidate.change.tokens[1:], *text.typed[end:last])
    return start - first, last - end, text.typed[first:last], changed


def _moved(before: int, after: int, old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Log distances, by part and layer."""
    own, whole = (
        np.nan_to_num(unit(one.sum(axis=1)) * unit(other.sum(axis=1))).sum(axis=1)
        for one, other in ((old[:, before : old.shape[1] - after], new[:, before : new.shape[1] - after]), (old, new))
    )
    left = (old[:, :before] * new[:, :before]).sum(axis=2)
    right = (old[:, old.shape[1] - after :] * new[:, new.shape[1] - after :]).sum(axis=2)
    rest = np.hstack([left, right]) if before or after else whole[:, None]
    typical = rest.mean(axis=1)
    parts = own, left[:, -1] if before else typical, right[:, 0] if after else typical, typical, whole
    return np.log(1.001 - np.concatenate(parts))
