"""The REML deviance of some strata with its exact derivatives, for many simulations at once.

The parameters are the entries of the symmetric square root of each random term's covariance matrix. They have no
bounds, and unlike a triangular factor they stay well conditioned whichever variances go to zero.
"""

from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from wordcost.models.planning.strata import Stratum


class Roots:
    """Between parameters and matrices, for terms of so many effects."""

    def __init__(self, widths: list[int]) -> None:
        self.bases = []
        for width in widths:
            units = np.eye(width**2).reshape(width, width, width, width)[np.tril_indices(width)]
            symmetric = units + units.mT
            self.bases.append(symmetric / np.linalg.norm(symmetric, axis=(1, 2), keepdims=True))
        self.spans = [slice(*ends) for ends in pairwise(np.cumsum([0, *map(len, self.bases)]))]

    def unpack(self, x: np.ndarray) -> list[np.ndarray]:
        """Each term's root."""
        return [np.tensordot(x[:, span], basis, 1) for span, basis in zip(self.spans, self.bases, strict=True)]

    def pack(self, roots: list[np.ndarray]) -> np.ndarray:
        """The parameters of these roots."""
        return np.hstack([np.tensordot(root, basis.T, 2) for root, basis in zip(roots, self.bases, strict=True)])

    def positive(self, x: np.ndarray) -> np.ndarray:
        """The same covariances, from roots with no negative eigenvalue."""
        spectra = map(np.linalg.eigh, self.unpack(x))
        return self.pack([axes * np.abs(sizes[:, None]) @ axes.mT for sizes, axes in spectra])

    def changes(self, x: np.ndarray) -> list[np.ndarray]:
        """The derivatives of each term's flattened covariance matrix, one row for each of its parameters."""
        halves = [root[:, None] @ basis for root, basis in zip(self.unpack(x), self.bases, strict=True)]
        return [(half + half.mT).reshape(*half.shape[:2], -1) for half in halves]


@dataclass(frozen=True)
class Solved:
    """A stratum's share of the deviance, and its inverse covariance with any fixed effects projected out.

    With fixed effects, `covariance` is their estimates', and `weights` turn the stratum's vector into those.
    """

    deviance: np.ndarray
    precision: np.ndarray
    covariance: np.ndarray | None = None
    weights: np.ndarray | None = None


def solve(stratum: Stratum, roots: list[np.ndarray]) -> Solved:
    """At these roots."""
    factors = [np.tensordot(roots[term], Z, (2, 2)).transpose(0, 2, 3, 1) for term, Z in stratum.Z.items()]
    factor = np.concatenate([one.reshape(*one.shape[:2], -1) for one in factors], axis=2)
    V = factor @ factor.mT
    precision, size, covariance, weights = np.linalg.inv(V), np.linalg.slogdet(V)[1], None, None
    if stratum.X is not None:
        pulls = stratum.X.T @ precision
        covariance = np.linalg.inv(pulls @ stratum.X)
        weights = covariance @ pulls
        precision, size = precision - pulls.mT @ weights, size - np.linalg.slogdet(covariance)[1]
    deviance = stratum.freedom * size + (precision * stratum.products).sum(axis=(1, 2))
    return Solved(deviance, precision, covariance, weights)


def deviance(strata: list[Stratum], roots: list[np.ndarray]) -> np.ndarray:
    """Up to a constant."""
    return np.sum([solve(stratum, roots).deviance for stratum in strata], axis=0)


def derivatives(strata: list[Stratum], parameters: Roots, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The deviance's gradient and Hessian: first by the covariance matrices, in which V is linear, and then by x."""
    roots, changes, n = parameters.unpack(x), parameters.changes(x), len(x)
    slopes = [np.zeros(root.shape) for root in roots]
    bends = {(a, b): np.zeros((n, slopes[a][0].size, slopes[b][0].size)) for a, b in product(range(3), repeat=2)}
    for stratum in strata:
        P = solve(stratum, roots).precision
        Q = P @ stratum.products @ P
        for a, Z in stratum.Z.items():
            slopes[a] += np.einsum("nlalb->nab", _between(Z, stratum.freedom * P - Q, Z))
        for a, b in [(a, b) for a, b in product(stratum.Z, repeat=2) if a <= b]:
            left, right = (_between(stratum.Z[a], M, stratum.Z[b]) for M in (P, 2 * Q - stratum.freedom * P))
            bends[a, b] += np.einsum("nlamd,nlbmc->nabcd", left, right, optimize=True).reshape(bends[a, b].shape)
    gradient, hessian = np.zeros(x.shape), np.zeros((*x.shape, x.shape[1]))
    for a, (span, basis) in enumerate(zip(parameters.spans, parameters.bases, strict=True)):
        gradient[:, span] = (changes[a] @ slopes[a].reshape(n, -1, 1))[:, :, 0]
        for b, other in list(enumerate(parameters.spans))[a:]:
            hessian[:, span, other] = changes[a] @ bends[a, b] @ changes[b].mT
            hessian[:, other, span] = hessian[:, span, other].mT
        hessian[:, span, span] += 2 * np.tensordot(slopes[a][:, None] @ basis, basis.T, 2)
    return gradient, hessian


def _between(left: np.ndarray, matrix: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Z'MZ, by simulation, level, effect, level and effect."""
    flat = left.reshape(len(left), -1).T @ matrix @ right.reshape(len(right), -1)
    return flat.reshape(len(matrix), *left.shape[1:], *right.shape[1:])
