"""Priors as users write them, and the defaults."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from wordcost.core.errors import ModelError, suggest, warn
from wordcost.models.fit.model import Model
from wordcost.models.formula.algebra import term_text
from wordcost.models.formula.design import INTERCEPT
from wordcost.models.formula.terms import Formula

SIGMA, DEVIATIONS = "sigma", "sd"
_NUMBER = r"\s*([-+−]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*"
# The default SDs, in SDs of the response: of an effect for one SD of its column, and of the mean.
_EFFECT, _MEAN = 0.5, 2.5
# A prior this many times as wide as the default was probably meant for another unit.
_TOO_WIDE = 30


def key(name: str) -> str:
    """A term or coefficient, whatever its spaces and the order of its parts."""
    return ":".join(sorted("".join(name.split()).split(":")))


@dataclass(frozen=True)
class Normal:
    """A normal prior, in the units of its coefficient. For an SD it is the positive half."""

    mean: float
    sd: float
    is_default: bool = False

    @classmethod
    def read(cls, name: str, text: str) -> "Normal":
        """From `normal(0, 20)`."""
        match = re.fullmatch(rf"\s*normal\s*\({_NUMBER},{_NUMBER}\)\s*", str(text), re.IGNORECASE)
        numbers = [float(number.replace("−", "-")) for number in match.groups()] if match else [0, 0]
        if not (np.isfinite(numbers).all() and numbers[1] > 0):
            remedy = "Write normal(MEAN, SD), with an SD above 0. A flat prior has no Bayes factor."
            raise ModelError(f"The prior {text!r} for {name} cannot be used.", remedy=remedy)
        if name in (SIGMA, DEVIATIONS) and numbers[0]:
            raise ModelError(f"The prior for {name} is half of a normal around 0.", remedy="Write normal(0, SD).")
        return cls(numbers[0], numbers[1])

    def __str__(self) -> str:
        return f"normal({self.mean:.4g}, {self.sd:.4g})"


def split_priors(lines: Sequence[str]) -> dict[str, str]:
    """Each `TERM = normal(0, 20)` by its term, which may itself hold an equals sign."""
    priors = {}
    for line in lines:
        name, _, prior = line.rpartition("=")
        if not name.strip() or name.strip() in priors:
            remedy = 'Give each term once, as in --prior "surprisal = normal(0, 5)".'
            raise ModelError(f"The prior {line!r} names no term, or one that has a prior already.", remedy=remedy)
        priors[name.strip()] = prior
    return priors


@dataclass(frozen=True)
class Priors:
    """`rows @ beta` are independent, with the priors of `coefficients`.

    The default prior of the intercept is that of the mean prediction, so it does not depend on where a column's 0 is.
    `deviations` holds, for each random term, the scale of each of its SDs. Correlations have the prior LKJ(2).
    """

    coefficients: list[Normal]
    rows: np.ndarray
    sigma: float
    deviations: list[np.ndarray]

    @classmethod
    def of(cls, model: Model, names: list[str], sources: list[str | None], given: Mapping[str, str]) -> "Priors":
        """A term's prior is that of each of its coefficients, unless one has its own."""
        read = {key(name): Normal.read(name, text) for name, text in given.items()}
        read |= {INTERCEPT: read.pop("Intercept")} if "Intercept" in read and "Intercept" not in names else {}
        y, X = model.family.linear(model.y) - model.design.offset, model.design.X[:, model.scaling.kept]
        spread, rows, coefficients = float(y.std(ddof=1)), np.eye(len(names)), []
        for i, (name, source) in enumerate(zip(names, sources, strict=True)):
            own = read.get(key(name)) or read.get(key(source or ""))
            default = Normal(0, _EFFECT * spread / (X[:, i].std() or np.abs(X[:, i]).max()), True)
            if name == INTERCEPT:
                default, rows[i] = Normal(float(y.mean()), _MEAN * spread, True), rows[i] if own else X.mean(axis=0)
            elif not model.formula.fixed.intercept:
                default = Normal(0, _MEAN * np.sqrt(np.mean(y**2)) / np.abs(X[:, i]).max(), True)
            elif own and own.sd > _TOO_WIDE * default.sd:
                warn(
                    f"The prior {own} for {name} is far wider than the response's own spread ({spread:.3g}), which "
                    "favours no effect. A prior is in the units of its coefficient: for a lognormal model, "
                    "of log times."
                )
            coefficients.append(own or default)
        mean_weight = 1 if model.weights is None else model.weights.mean()
        sizes = [np.sqrt(np.mean(block.Z**2, axis=0)) for block in model.design.blocks]
        return cls(
            coefficients,
            rows,
            read[SIGMA].sd if SIGMA in read else spread * np.sqrt(mean_weight),
            [np.full(len(size), read[DEVIATIONS].sd) if DEVIATIONS in read else spread / size for size in sizes],
        )


def check_names(given: Mapping[str, str], known: Sequence[str]) -> None:
    """Stop at a prior that cannot be read, or that is for none of these coefficients and terms."""
    known = [*known, SIGMA, DEVIATIONS, "Intercept", INTERCEPT]
    for name, text in given.items():
        Normal.read(name, text)
        if key(name) not in [key(one) for one in known]:
            raise ModelError(f"No model has a term {name!r} to give a prior to.", remedy=suggest(name, known))


def check_early(given: Mapping[str, str], formulas: Collection[Formula]) -> None:
    """`check_names` before the levels of factors are known: each part of a name must begin with a variable."""
    terms = [term for formula in formulas for term in formula.fixed.terms]
    nodes = tuple("".join(str(node).split()) for term in terms for node in term)
    likely = [name for name in given if all(part.startswith(nodes) for part in key(name).split(":"))]
    check_names(given, [*map(term_text, terms), *likely])
