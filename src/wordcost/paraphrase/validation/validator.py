"""Deciding which hypotheses are paraphrases: the paper's validator, and a better one in three stages of trees."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress, product
from typing import NamedTuple

import numpy as np
from pydantic import Field

from wordcost.core.options import Options
from wordcost.paraphrase.pairs.grid import Boxes
from wordcost.paraphrase.systems.running import Evidence
from wordcost.paraphrase.validation.classifiers import MaximumEntropy, Trees
from wordcost.paraphrase.validation.link_features import Cells, Features, describe_cells
from wordcost.paraphrase.validation.neighbours import around_links, around_phrases
from wordcost.paraphrase.validation.paper_features import paper_features
from wordcost.paraphrase.validation.phrase_features import LEAST, candidates, link_features

_DOUBT = 0.005


class Judged(NamedTuple):
    """Pairs of phrases in order, and the probability of each."""

    boxes: Boxes
    chances: np.ndarray

    def where(self, kept: np.ndarray) -> "Judged":
        """Some of them."""
        return Judged(self.boxes[kept], self.chances[kept])

    def separate(self, threshold: float) -> "Judged":
        """Atomic pairs cannot overlap, so the likelier of any two that do is kept."""
        likely = self.where(self.chances >= threshold)
        taken, kept = set[int](), np.zeros(len(likely.chances), dtype=bool)
        order = np.argsort(-likely.chances, kind="stable")
        for number, (a, b, c, d) in zip(order.tolist(), likely.boxes[order].tolist(), strict=True):
            if taken.isdisjoint(tokens := [*range(a, b), *range(c, d)]):
                taken.update(tokens)
                kept[number] = True
        return likely.where(kept)


@dataclass(frozen=True)
class Example:
    """The evidence on some sentence pairs, and what each stage is shown of it."""

    evidence: Evidence

    @cached_property
    def cells(self) -> Cells:
        """For the first stage."""
        return describe_cells(self.evidence)

    def doubtful(self, cell_chances: np.ndarray) -> tuple[np.ndarray, Features]:
        """For the second: which of the cells the first left in doubt, and their features."""
        which = np.flatnonzero((cell_chances > _DOUBT) & (cell_chances < 1 - _DOUBT))
        named = around_links(self.evidence.words, self.everywhere(cell_chances), self.cells.chosen[which])
        return which, {name: values[which] for name, values in self.cells.features.items()} | named

    def widened(self, link_chances: np.ndarray, *, all_similarities: bool = False) -> tuple[Boxes, Features]:
        """For the last: the union and other likely spans, and their features."""
        evidence, chances = self.evidence, link_chances.clip(LEAST, 1 - LEAST)
        if not len(boxes := candidates(evidence, chances)):
            return boxes, {}
        named = paper_features(evidence, boxes, all_similarities=all_similarities)
        named |= link_features(evidence, self.cells, chances, boxes)
        return boxes, named | around_phrases(evidence.words, self.cells, chances, boxes)

    def everywhere(self, cell_chances: np.ndarray) -> np.ndarray:
        """From the chances of the cells that were classified, those of all."""
        chances = np.zeros(len(self.evidence.words.same))
        chances[self.cells.chosen] = cell_chances
        return chances

    @cached_property
    def union(self) -> tuple[Boxes, Features]:
        """For the paper's validator, which also has a feature for each combination of systems."""
        if not len(boxes := self.evidence.union):
            return boxes, {}
        named, systems = paper_features(self.evidence, boxes, all_similarities=True), list(self.evidence.found)
        proposed = np.array([named.pop(f"systems_{system}") for system in systems]).T
        for flags in list(product((False, True), repeat=len(systems)))[1:]:
            named["systems_" + "+".join(compress(systems, flags))] = (proposed == flags).all(axis=1)
        return boxes, named


class Validator(Options):
    """`links` gives each word link a chance, `relinks` revises it by its neighbours', and `phrases` judges spans.

    A model of format 1 has no `relinks`. `paper` is the published method.
    """

    links: Trees
    relinks: Trees | None = None
    phrases: Trees
    threshold: float = Field(gt=0, lt=1)
    paper: MaximumEntropy

    def link_chances(self, example: Example) -> np.ndarray:
        """For every cell."""
        chances = self.links.probabilities(example.cells.features)
        if self.relinks:
            which, features = example.doubtful(chances)
            chances[which] = self.relinks.probabilities(features)
        return example.everywhere(chances)

    def accepted(self, example: Example, link_chances: np.ndarray) -> Judged:
        """The pairs of phrases that correspond, whether or not they mean the same."""
        widened = example.widened(link_chances, all_similarities="sentences_bleu" in self.phrases.features)
        return _judge(self.phrases, *widened).separate(self.threshold)


def accepted_by_paper(paper: MaximumEntropy, example: Example) -> Judged:
    """The pairs of the union that the paper's validator finds more likely than not."""
    judged = _judge(paper, *example.union)
    return judged.where(judged.chances >= 0.5)


def _judge(classifier: Trees | MaximumEntropy, boxes: Boxes, features: Features) -> Judged:
    return Judged(boxes, classifier.probabilities(features) if len(boxes) else np.zeros(0))
