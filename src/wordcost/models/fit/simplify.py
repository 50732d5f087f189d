"""Stepwise simplification of random effects that the data do not support."""

from dataclasses import dataclass

import numpy as np

from wordcost.models.engines.scaling import triangular
from wordcost.models.fit.result import Fit, rebuild
from wordcost.models.formula.terms import Formula, RandomTerm

_NO_VARIANCE = 1e-8


@dataclass(frozen=True)
class Step:
    """One random term, and what takes its place."""

    term: RandomTerm
    replacement: list[RandomTerm]
    description: str

    def apply(self, formula: Formula) -> Formula:
        """The formula after this step, if it has the term."""
        if self.term not in formula.random:
            return formula
        return formula.with_random(
            new for old in formula.random for new in (self.replacement if old == self.term else [old])
        )


def next_step(fit: Fit) -> Step | None:
    """Correlations go first, then the slope that explains least; an intercept goes only if it explains nothing."""
    fitted = fit._fitted
    if (fit.converged and not fit.singular) or not fitted.formula.random:
        return None
    reason = "The fit was singular" if fit.singular else "The fit did not converge"
    shares = {}
    for term, block, covariance in zip(
        fitted.formula.random, rebuild(fit).design.blocks, fitted.estimate.covariances, strict=True
    ):
        if term.smooth:
            continue
        root = triangular(block.Z) / np.sqrt(fit.n_rows) / fitted.estimate.sigma
        shares[term] = np.linalg.eigvalsh(root @ covariance @ root.T)[0]
    at_fault = [term for term in shares if not fit.singular or shares[term] <= max(_NO_VARIANCE, min(shares.values()))]
    correlated = [term for term in at_fault if len(term.uncorrelated()) > 1]
    if correlated:
        term = min(correlated, key=shares.__getitem__)
        return Step(term, term.uncorrelated(), f"{reason}, so the correlations in {term} were removed.")
    removable = [term for term in at_fault if term.effects.terms] or (at_fault if fit.singular else [])
    if not removable:
        return None
    term = min(removable, key=shares.__getitem__)
    return Step(term, [], f"{reason}, so {term} was removed.")
