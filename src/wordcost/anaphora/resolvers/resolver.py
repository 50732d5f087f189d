"""Resolving a document's pronouns with both models, and the measures of what that costs."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from wordcost.anaphora.mentions.lexicon import Lexicon
from wordcost.anaphora.resolvers.logit import Scorer, softmax
from wordcost.anaphora.resolvers.memory import Entity
from wordcost.anaphora.resolvers.model import Model, mode_name
from wordcost.anaphora.resolvers.pairs import PAIR_WINDOW, pair_cost, pair_features, pair_probabilities
from wordcost.anaphora.resolvers.reading import Reader, Stop
from wordcost.annotation.documents import Document
from wordcost.core.errors import InputError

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
)


def entropy(probabilities: np.ndarray) -> float:
    """Shannon's, in bits."""
    return float(special.entr(probabilities).sum() / np.log(2))


def pick(stop: Stop, probabilities: np.ndarray) -> Entity | None:
    """The likeliest entity, unless the pronoun more probably has no antecedent than has one."""
    return stop.entities[int(probabilities[:-1].argmax())] if probabilities[-1] <= 0.5 else None


def posterior(stop: Stop, scorer: Scorer) -> np.ndarray:
    """The probability of each entity, and then of none."""
    return softmax(scorer.scores(stop.contexts, stop.before) + scorer.scores(stop.contexts, stop.after))


class Chooser:
    """The model's own decisions, with weights for whole sentences and for those cut off at the pronoun."""

    def __init__(self, whole: Mapping[str, float], cut: Mapping[str, float], without: Collection[str] = ()) -> None:
        self.scorers = {True: Scorer(whole, without), False: Scorer(cut, without)}

    def probabilities(self, stop: Stop) -> np.ndarray:
        """Of each entity, and then of none."""
        if stop.probabilities is None:
            stop.probabilities = posterior(stop, self.scorers[stop.complete])
        return stop.probabilities

    def __call__(self, stop: Stop) -> Entity | None:
        return pick(stop, self.probabilities(stop))


@dataclass(frozen=True)
class Resolution:
    """One pronoun. `prior` and `probabilities` are over its entities and then none; `pairs` over its mentions."""

    stop: Stop
    prior: np.ndarray
    probabilities: np.ndarray
    pairs: np.ndarray

    @cached_property
    def chosen(self) -> Entity | None:
        """The entity that the model takes the pronoun for."""
        return pick(self.stop, self.probabilities)

    def candidates(self, text: str) -> pd.DataFrame:
        """Each resolver's candidates, from the latest back, with the offsets of their latest mentions."""
        stop, chain = self.stop, self.stop.pronoun.chain
        mentions = [("pair", mention, mention) for mention in stop.mentions[: len(self.pairs)]]
        mentions += [("entity", entity.last, entity.noun or entity.last) for entity in stop.entities]
        rows: list[tuple[object, ...]] = [
            (resolver, text[slice(*last.offsets)], text[slice(*noun.offsets)], *last.offsets, last.chain == chain)
            for resolver, last, noun in mentions
        ]
        rows.append(("entity", None, "(no antecedent)", None, None, stop.right[-1]))
        table = pd.DataFrame(rows, columns=["resolver", "mention", "referent", "start", "end", "gold"])
        table.insert(3, "probability", np.r_[self.pairs, self.probabilities])
        table.insert(4, "prior", np.r_[np.full(len(self.pairs), NAN), self.prior])
        table["gold"] = NAN if chain is None else table["gold"].astype(int)
        return table.astype({"start": "Int64", "end": "Int64"})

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
            }
        return {name: values.get(name, NAN) for name in MEASURES}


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

    @property
    def mode(self) -> str:
        """Which of the model's sets of weights it uses."""
        return mode_name(gold_chains=self.gold_chains, incremental=self.incremental)

    @cached_property
    def _chooser(self) -> Chooser:
        whole, cut = (mode_name(gold_chains=self.gold_chains, incremental=one) for one in (False, True))
        return Chooser(self.model.entity[whole].after, self.model.entity[cut].after, self.without)

    @cached_property
    def _expectation(self) -> Scorer:
        return Scorer(self.model.entity[self.mode].before, self.without)

    def reader(self, document: Document) -> Reader:
        """What walks through the document."""
        if self.gold_chains and not document.has_mentions:
            cause = f"Gold chains were asked for, and {document.name} has none."
            raise InputError(cause, remedy="Give text with coreference annotated, or use the model's own chains.")
        choose = None if self.gold_chains else self._chooser
        return Reader(self.lexicon, self.window or self.model.window, self.incremental, choose)

    def resolve(self, document: Document) -> Iterator[Resolution]:
        """Each third-person pronoun, in order."""
        for stop in self.reader(document).stops(document):
            if stop.is_target:
                features = pair_features(stop, document.text, self.lexicon.language, self.pair_window)
                yield Resolution(
                    stop,
                    softmax(self._expectation.scores((), stop.before)),
                    self._chooser.probabilities(stop),
                    pair_probabilities(features, self.model.pair),
                )
