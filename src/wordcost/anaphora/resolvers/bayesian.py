"""Kehler & Rohde's (2013) reading of a pronoun: who was expected next, and who would have been called so."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from wordcost.anaphora.resolvers.constraints import BOUND
from wordcost.anaphora.resolvers.features import AGREES
from wordcost.anaphora.resolvers.logit import Scorer, softmax
from wordcost.anaphora.resolvers.stop import Stop

ANY_MENTION = "none: any mention"
# The chance that a pronoun has this very form: for an entity that disagrees or is bound, and for a new one.
_MISMATCH, _NEW = 0.01, 0.25


def reweighed(prior: np.ndarray, likelihood: np.ndarray) -> np.ndarray:
    """Bayes's rule.

    >>> reweighed(np.array([0.3, 0.7]), np.array([0.8, 0.25])).round(3).tolist()
    [0.578, 0.422]
    """
    return np.asarray(prior * likelihood / (prior @ likelihood))


@dataclass(frozen=True)
class BayesianReader:
    """Both give a probability for each entity that has been mentioned, and then for a new one."""

    next_mention: Scorer
    production: Scorer

    def prior(self, stop: Stop) -> np.ndarray:
        """That it is mentioned here, in whatever form."""
        return softmax(self.next_mention.scores((), stop.expected))

    def likelihood(self, stop: Stop) -> np.ndarray:
        """That, if so, it is called by this pronoun."""
        as_pronoun = special.expit(self.production.scores((), ([*own, ANY_MENTION] for own in stop.expected)))
        chance, _, other = stop.alternative or (0.0, (), stop.after)
        return np.asarray(as_pronoun * ((1 - chance) * _fit(stop, stop.after) + chance * _fit(stop, other)))


def _fit(stop: Stop, features: list[list[str]]) -> np.ndarray:
    fits = [AGREES in own and BOUND not in own for own in features[: len(stop.mentioned)]]
    return np.r_[np.where(fits, 1, _MISMATCH), _NEW]
