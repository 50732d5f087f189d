"""From the scale on which a model's effects add up, back to that of the measure."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from wordcost.core.errors import ModelError
from wordcost.models.families import Family
from wordcost.models.formula.expression import Node

Function = Callable[[np.ndarray], np.ndarray]
_BASES = {"log": np.e, "log2": 2.0, "log10": 10.0}
_INVERSES: dict[str, Function] = {"log1p": np.expm1, "sqrt": np.square, "exp": np.log}


@dataclass(frozen=True)
class Scale:
    """`name` is what the model's values are in. The `inverses` lead back in turn; None if there is no way back.

    Where a difference is the logarithm of a ratio, `base` is that logarithm's.
    """

    name: str
    inverses: tuple[Function, ...] | None
    base: float | None

    @classmethod
    def of(cls, response: Node, family: Family) -> "Scale":
        """That of a model with this response."""
        link, own = family.link, _inverse(response)
        name = link.unit or (f"log({response})" if link.name == "log" else str(response))
        if link.name == "identity":
            return cls(name, own, _BASES.get(response.value) if response.kind == "call" else None)
        return cls(name, None if link.inverse is None else (link.inverse, *(own or ())), np.e)

    def back(self, values: np.ndarray) -> np.ndarray:
        """The values in the measure's own units."""
        if self.inverses is None:
            raise ModelError(f"Values in {self.name} cannot be transformed back.", remedy='Use scale = "model".')
        with np.errstate(all="ignore"):
            for inverse in self.inverses:
                values = inverse(values)
        return values

    def slopes(self, values: np.ndarray) -> np.ndarray:
        """The derivative of `back`, for the delta method."""
        step = 1e-6 * np.maximum(np.abs(values), 1e-3)
        return (self.back(values + step) - self.back(values - step)) / (2 * step)


def _inverse(response: Node) -> tuple[Function, ...] | None:
    """For a column, its logarithm or root, or a number over it, as in `I(-1000/rt)`."""
    if response.variable or response.is_call("cbind"):
        return ()
    inner = response.children[0]
    if response.is_call(*_BASES, *_INVERSES) and inner.variable:
        return (_INVERSES.get(response.value) or partial(np.power, _BASES[response.value]),)
    inner = inner if response.is_call("I") else response
    if inner.is_operator("/") and inner.children[1].variable and not any(inner.children[0].columns()):
        try:
            return (partial(_over, float(str(inner.children[0]))),)
        except ValueError:
            return None
    return None


def _over(numerator: float, values: np.ndarray) -> np.ndarray:
    """A rate on the other side of zero stands for no time at all."""
    return np.where(numerator * values > 0, numerator / values, np.nan)
