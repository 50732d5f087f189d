"""What `fit` prints beyond the fits themselves."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from wordcost.core.errors import ModelError, suggest
from wordcost.models.bayes.posterior import WIDTHS, check_bayesian, known_names, posterior_table
from wordcost.models.bayes.priors import check_early, check_names, split_priors
from wordcost.models.families import Family
from wordcost.models.fit.result import SHOWN, Fit, records
from wordcost.models.formula.terms import Formula
from wordcost.models.inference.means import means_tables
from wordcost.models.inference.profile import profile

_TITLES = {
    "means": "Marginal means, in {scale}",
    "means_response": "Marginal means, transformed back (those of logarithms as geometric means)",
    "pairwise": "Each pair, in {scale}, with Tukey's intervals and p_adjusted",
    "pairwise_response": "Each pair, transformed back",
    "nested": "{first} within the other factors, in {scale}",
    "nested_response": "{first} within the other factors, transformed back",
    "interaction": "Differences of differences, in {scale}",
    "interaction_response": "Differences of differences, transformed back",
    "profile": "Profile-likelihood intervals",
    "posterior": "Posterior. A Bayes factor above 1 favours an effect, and one below 1 none",
}
Tables = dict[str, pd.DataFrame]


@dataclass(frozen=True)
class Further:
    """What the flags ask for."""

    has_profile: bool
    factors: list[str]
    bayes: bool
    priors: dict[str, str]
    seed: int
    brms: Path | None

    @classmethod
    def of(
        cls, intervals: str, means: str | None, bayes: bool, priors: list[str], seed: int, brms: Path | None
    ) -> "Further":
        """From the flags."""
        if intervals not in ("wald", "profile"):
            raise ModelError(f"Unknown intervals {intervals!r}.", remedy=suggest(intervals, ("wald", "profile")))
        if priors and not (bayes or brms):
            raise ModelError("A prior is for a Bayesian fit.", remedy="Add --bayes.")
        factors = [name.strip() for name in (means or "").split(",") if name.strip()]
        return cls(intervals == "profile", factors, bayes, split_priors(priors), seed, brms)

    def check(self, formulas: list[Formula], family: Family) -> None:
        """Stop before any fitting at what no model can give."""
        for formula in formulas if self.bayes else ():
            check_bayesian(formula, family)
        check_early(self.priors, formulas)
        if self.factors and not any(map(self._has_factors, formulas)):
            known = [name for formula in formulas for name in formula.fixed.columns]
            lacking = next((name for name in self.factors if name not in known), self.factors[0])
            raise ModelError(
                f"No model has the factors {', '.join(self.factors)}.",
                remedy=f"{suggest(lacking, known)} Put commas between factors.",
            )

    def _has_factors(self, formula: Formula) -> bool:
        return bool(self.factors) and set(self.factors) <= set(formula.fixed.columns)

    def tables(self, fits: dict[str, Fit]) -> dict[str, Tables]:
        """Those of each fit, by their keys in the JSON."""
        check_names(self.priors, [name for fit in fits.values() for name in known_names(fit)])
        if self.brms:
            from wordcost.report.formats.brms import write_brms

            write_brms(fits, self.priors, self.brms)
        return {name: self._tables(fit) for name, fit in fits.items()}

    def _tables(self, fit: Fit) -> Tables:
        tables = means_tables(fit, self.factors) if self._has_factors(fit._fitted.formula) else {}
        tables |= {"profile": profile(fit)} if self.has_profile else {}
        return tables | ({"posterior": posterior_table(fit, self.priors, 0.95, self.seed)} if self.bayes else {})

    def as_json(self, fit: Fit, tables: Tables) -> dict[str, Any]:
        """With the warnings about its terms. A model without the factors has no means."""
        return (
            fit.to_dict()
            | {"terms": records(fit.terms), "means": []}
            | {key: records(table) for key, table in tables.items()}
        )

    def as_text(self, fit: Fit, tables: Tables) -> Iterator[str]:
        """The tests of terms are shown where they say more than the coefficients' do."""
        terms = fit._fitted.formula.fixed.terms
        if any(len(term) > 1 for term in terms) or len(fit.fixed) > len(terms) + 1:
            yield _titled("Tests of terms (type III)", fit.terms)
        for key, table in tables.items():
            title = _TITLES[key].format(scale=fit._fitted.grid.scale.name, first=(self.factors or [""])[0])
            yield _titled(title, table.drop(columns="curve", errors="ignore"))
        if self.bayes and len(tested := tables["posterior"].dropna(subset="bayes_factor")):
            curves = [[point["bayes_factor"] for point in curve] for curve in tested["curve"]]
            table = pd.DataFrame(curves, columns=[f"×{width:g}" for width in WIDTHS])
            table.insert(0, "term", tested["term"].tolist())
            yield _titled("Bayes factors with each prior's SD multiplied", table)


def _titled(title: str, table: pd.DataFrame) -> str:
    text = table.select_dtypes(exclude="number").columns
    return f"{title}:\n{table.dropna(axis=1, how='all').fillna(dict.fromkeys(text, '')).to_string(**SHOWN)}"
