"""Resolving a document's pronouns with both models, and the measures of what that costs."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from wordcost.anaphora.mentions.lexicon import Lexicon
from wordcost.anaphora.resolvers.attending import Attend
from wordcost.anaphora.resolvers.bayesian import BayesianReader, reweighed
from wordcost.anaphora.resolvers.logit import Scorer, Sharpness, mixed_softmax
from wordcost.anaphora.resolvers.memory import Entity
from wordcost.anaphora.resolvers.model import Model, mode_name
from wordcost.anaphora.resolvers.pairs import PAIR_WINDOW, pair_cost, pair_features, pair_probabilities
from wordcost.anaphora.resolvers.reading import Reader
from wordcost.anaphora.resolvers.retrieval import retrieval_time
from wordcost.anaphora.resolvers.stop import Stop
from wordcost.annotation.documents import Document
from wordcost.core.errors import InputError
from wordcost.core.text import word_spans

NAN = float("nan")
MEASURES = (
    "pair_cost",
    "n_candidates",
    "entropy",
    "normalised_entropy",
    "prior_entropy",
    "entropy_reduction",
    "surprisal",
    "n_entities",
    "next_mention_entropy",
    "bayesian_entropy",
    "expected_surprisal",
    "retrieval_time",
)


def entropy(probabilities: np.ndarray) -> float:
    """Shannon's, in bits."""
    return float(special.entr(probabilities).sum() / np.log(2))


def pick(stop: Stop, probabilities: np.ndarray) -> Entity | None:
    """The likeliest entity, unless the pronoun more probably has no antecedent than has one."""
    return stop.entities[int(probabilities[:-1].argmax())] if probabilities[-1] <= 0.5 else None


def posterior(stop: Stop, scorer: Scorer, sharpness: Sharpness) -> np.ndarray:
    """The probability of each entity, and then of none."""

    def given(contexts: tuple[str, ...], after: list[list[str]]) -> np.ndarray:
        scores = scorer.scores(contexts, stop.before) + scorer.scores(contexts, after, stop.attention)
        return mixed_softmax(scores, sharpness)

    if stop.alternative is None:
        return given(stop.contexts, stop.after)
    chance, contexts, after = stop.alternative
    return (1 - chance) * given(stop.contexts, stop.after) + chance * given(contexts, after)


class Chooser:
    """The model's own decisions, with weights for whole sentences and for those cut off at the pronoun."""

    def __init__(
        self, whole: Mapping[str, float], cut: Mapping[str, float], sharpness: Sharpness, without: Collection[str] = ()
    ) -> None:
        self.scorers, self.sharpness = {True: Scorer(whole, without), False: Scorer(cut, without)}, sharpness

    def probabilities(self, stop: Stop) -> np.ndarray:
        """Of each entity, and then of none."""
        if stop.probabilities is None:
            stop.probabilities = posterior(stop, self.scorers[stop.complete], self.sharpness)
        return stop.probabilities

    def __call__(self, stop: Stop) -> Entity | None:
        return pick(stop, self.probabilities(stop))


@dataclass(frozen=True)
class Resolution:
    """One pronoun. `probabilities` are over its entities and then none, and `pairs` over its mentions.

    `prior`, `next_mention` and `bayesian` lack an entity that was gathered for it. The last two are NaN for a model in
    format 1.
    """

    stop: Stop
    prior: np.ndarray
    probabilities: np.ndarray
    pairs: np.ndarray
    next_mention: np.ndarray
    bayesian: np.ndarray
    retrieval_time: float

    @cached_property
    def chosen(self) -> Entity | None:
        """The entity that the model takes the pronoun for."""
        return pick(self.stop, self.probabilities)

    def candidates(self, text: str) -> pd.DataFrame:
        """Each resolver's candidates, from the latest back, with the offsets of their latest mentions."""
        stop, chain = self.stop, self.stop.pronoun.chain
        mentions = [("pair", one, text[slice(*one.offsets)]) for one in stop.mentions[: len(self.pairs)]]
        mentions += [("entity", entity.last, entity.name(text)) for entity in stop.entities]
        rows: list[tuple[object, ...]] = [
            (resolver, text[slice(*last.offsets)], name, *last.offsets, last.chain == chain)
            for resolver, last, name in mentions
        ]
        rows.append(("entity", None, "(no antecedent)", None, None, stop.right[-1]))
        table = pd.DataFrame(rows, columns=["resolver", "mention", "referent", "start", "end", "gold"])
        table.insert(3, "probability", np.r_[self.pairs, self.probabilities])
        table.insert(4, "prior", self._column(self.prior))
        table = table.assign(next_mention=self._column(self.next_mention), bayesian=self._column(self.bayesian))
        table["gold"] = NAN if chain is None else table["gold"].astype(int)
        return table.astype({"start": "Int64", "end": "Int64"})

    def _column(self, expected: np.ndarray) -> np.ndarray:
        n_gathered = len(self.probabilities) - len(expected)
        return np.r_[np.full(len(self.pairs), NAN), expected[:-1], np.zeros(n_gathered), expected[-1]]

    def measures(self) -> dict[str, float]:
        """With no candidate there is no choice, and so no cost. Surprisal needs the gold referent."""
        n_entities, after, before = len(self.stop.entities), entropy(self.probabilities), entropy(self.prior)
        values = {"pair_cost": pair_cost(self.pairs), "n_candidates": len(self.pairs), "n_entities": n_entities}
        if n_entities:
            known = self.stop.anaphoric is not None
            values |= {
                "entropy": after,
                "normalised_entropy": after / np.log2(n_entities + 1),
                "prior_entropy": before,
                "entropy_reduction": max(before - after, 0.0),
                "surprisal": abs(np.log2(self.probabilities[self.stop.right].sum())) if known else NAN,
                "next_mention_entropy": entropy(self.next_mention),
                "bayesian_entropy": entropy(self.bayesian),
                "expected_surprisal": self._expected_surprisal(),
                "retrieval_time": self.retrieval_time,
            }
        return {name: values.get(name, NAN) for name in MEASURES}

    def _expected_surprisal(self) -> float:
        """Each entity's surprisal as the next mention, weighted by its being the referent. Two gathered are new."""
        n_mentioned = len(self.next_mention) - 1
        referent = np.r_[self.probabilities[:n_mentioned], self.probabilities[n_mentioned:].sum()]
        return float(-referent @ np.log2(self.next_mention))


@dataclass(frozen=True, kw_only=True)
class Resolver:
    """A model, and how it reads. The weights of the groups in `without` are set to 0; the rest stay as they are."""

    model: Model
    lexicon: Lexicon
    incremental: bool = False
    gold_chains: bool = False
    without: Collection[str] = ()
    window: int | None = None
    pair_window: int = PAIR_WINDOW
    attend: Attend | None = None

    @property
    def mode(self) -> str:
        """Which of the model's sets of weights it uses."""
        return mode_name(gold_chains=self.gold_chains, incremental=self.incremental)

    @cached_property
    def _chooser(self) -> Chooser:
        whole, cut = (mode_name(gold_chains=self.gold_chains, incremental=one) for one in (False, True))
        return Chooser(self.model.entity[whole].after, self.model.entity[cut].after, self.model.sharpness, self.without)

    @cached_property
    def _expectation(self) -> Scorer:
        return Scorer(self.model.entity[self.mode].before, self.without)

    @cached_property
    def _bayesian(self) -> BayesianReader:
        return BayesianReader(*(Scorer(own, self.without) for own in (self.model.next_mention, self.model.production)))

    def reader(self, document: Document) -> Reader:
        """What walks through the document."""
        if self.gold_chains and not document.has_mentions:
            cause = f"Gold chains were asked for, and {document.name} has none."
            raise InputError(cause, remedy="Give text with coreference annotated, or use the model's own chains.")
        choose = None if self.gold_chains else self._chooser
        return Reader(self.lexicon, self.window or self.model.window, self.incremental, choose, attend=self.attend)

    def resolve(self, document: Document) -> Iterator[Resolution]:
        """Each third-person pronoun, in order."""
        word_starts = [start for start, _ in word_spans(document.text)]
        for stop in self.reader(document).stops(document):
            if stop.is_target:
                features = pair_features(stop, document.text, self.lexicon.language, self.pair_window)
                next_mention = self._bayesian.prior(stop) * (1 if self.model.next_mention else NAN)
                yield Resolution(
                    stop,
                    mixed_softmax(self._expectation.scores((), stop.expected), self.model.sharpness),
                    self._chooser.probabilities(stop),
                    pair_probabilities(features, self.model.pair),
                    next_mention,
                    reweighed(next_mention, self._bayesian.likelihood(stop)),
                    retrieval_time(stop.pronoun, stop.role, stop.mentioned, word_starts) if stop.entities else NAN,
                )
