"""The distributions that a response can have."""

from typing import Literal

from wordcost.core.errors import ModelError, suggest
from wordcost.models.families.continuous import Gamma, Gaussian, Lognormal
from wordcost.models.families.counts import Binomial, NegativeBinomial, Poisson
from wordcost.models.families.family import Family, Generalised, Link
from wordcost.models.families.ordinal import Ordinal

__all__ = ["FAMILIES", "GAUSSIAN", "Family", "FamilyName", "Generalised", "Link", "family_named"]

FamilyName = Literal["gaussian", "lognormal", "gamma", "binomial", "poisson", "negative_binomial", "ordinal"]
GAUSSIAN = Gaussian()
FAMILIES: dict[str, Family] = {
    family.name: family
    for family in (GAUSSIAN, Lognormal(), Gamma(), Binomial(), Poisson(), NegativeBinomial(), Ordinal())
}


def family_named(name: str) -> Family:
    """The family that a user names."""
    if name not in FAMILIES:
        raise ModelError(f"Unknown family {name!r}.", remedy=suggest(str(name), FAMILIES))
    return FAMILIES[name]
