"""One analysis: a corpus, a region set and a measure, from the join to the tests."""

import logging
import re
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import pandas as pd

from wordcost.errors import noting, warn
from wordcost.models.comparison import compare, is_nested, likelihood_ratio
from wordcost.models.fitting import Fitter
from wordcost.models.result import Fit, records
from wordcost.models.rows import needed_columns
from wordcost.study.cache import CachedEngine
from wordcost.study.checks import Checks
from wordcost.study.effects import partial_effects, total_effects
from wordcost.study.exclusions import describe_exclusions, exclude
from wordcost.study.join import REGION_ID, Join
from wordcost.study.plan import BASELINE, Plan
from wordcost.study.settings import AnalysisOptions, Exclusions
from wordcost.tables import READING_KEY

log = logging.getLogger("wordcost")
_DESCRIBING = ("region", REGION_ID, "label", "word", "sentence", "item", "condition")


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """`table` holds the rows that were used, and `fits` the models by name. `to_dict` is its part of results.json."""

    table: pd.DataFrame
    fits: dict[str, Fit]
    _fields: dict[str, Any]

    @property
    def id(self) -> str:
        """Corpus, region set and measure, as in `ucl-word-first_pass`."""
        return self._fields["id"]

    @property
    def comparison(self) -> pd.DataFrame:
        """One row for each model, tested against the baseline."""
        return pd.DataFrame(self._fields["comparison"])

    @property
    def effects(self) -> pd.DataFrame:
        """Each tested predictor's effect, summed with its spill-over."""
        return pd.DataFrame(self._fields["effects"])

    @property
    def ledger(self) -> pd.DataFrame:
        """The excluded rows by reason."""
        return pd.DataFrame(self._fields["ledger"], columns=["reason", "rows"])

    def to_dict(self) -> dict[str, Any]:
        """Every number of this analysis."""
        return self._fields | {"models": [{"name": name} | fit.to_dict() for name, fit in self.fits.items()]}

    def __repr__(self) -> str:
        shown = self.comparison[
            [
                "name",
                "log_likelihood",
                "aic",
                "delta_aic",
                "chi_square",
                "df",
                "p_holm",
                "converged",
                "singular",
            ]
        ]
        table = shown.astype({"df": "Int64", "chi_square": float, "p_holm": float}).to_string(
            index=False, na_rep="", float_format="{:.2f}".format, formatters={"p_holm": "{:.2g}".format}
        )
        label = " (simulated data)" * self._fields["simulated"]
        return (
            f"{self.id}{label}: "
            f"{len(self.table):,} of {self._fields['n_rows_read']:,} rows\n{table.replace('<NA>', '    ')}"
        )


def analysis_id(corpus: str, join: Join, plan: Plan) -> str:
    """A name that is safe for files and links."""
    return re.sub(r"[^\w-]+", "_", f"{corpus}-{join.regions.name}-{plan.measure}")


def analyse(
    corpus: str,
    join: Join,
    plan: Plan,
    options: AnalysisOptions,
    exclusions: Exclusions,
    seed: int,
    jobs: int,
) -> Analysis:
    """Exclude, fit and test. The study corrects the p-values once all its analyses are done."""
    name = analysis_id(corpus, join, plan)
    needed = needed_columns(list(plan.formulas.values()))
    used, ledger = exclude(join, plan.measure, needed, exclusions)
    names = dict.fromkeys([*READING_KEY, *filter(join.has, _DESCRIBING), *needed, *join.predictors.columns])
    rows = pd.DataFrame({column: join.column(column).array[used] for column in names}, copy=False)
    log.info("Fitting %s: %d models on %s rows", name, len(plan.formulas), f"{len(rows):,}")
    fitter = Fitter(options.engine, CachedEngine(options.engine), plan.family)
    with noting() as notes:
        fits = fitter.fit_all(rows, plan.formulas, simplify=options.simplify, jobs=jobs)
        chosen, pairs = min(fits, key=lambda model: fits[model].aic), _pairs(fits)
        tests = [_test(model, against, fits) for model, against in pairs]
        checks = Checks(plan, options, fitter, fits, rows, chosen, seed, jobs).run(pairs)
    for model, fit in fits.items():
        for note in fit.notes:
            warn(f"{name}, {model}: {note}")
    fields = {
        "id": name,
        "corpus": corpus,
        "region_set": join.regions.name,
        "measure": plan.measure,
        "transform": plan.transform,
        "family": plan.family,
        "simulated": join.corpus.simulated,
        "n_rows_read": ledger.n_rows_read,
        "n_rows": ledger.n_rows,
        "ledger": ledger.to_list(),
        "exclusions": describe_exclusions(exclusions),
        "chosen": chosen,
        "comparison": records(compare(fits, against=BASELINE)),
        "tests": tests,
        "effects": records(total_effects(plan, fits, rows)),
        "partial_effects": partial_effects(plan, fits, rows),
        "notes": notes,
    }
    return Analysis(rows, fits, fields | checks)


def _pairs(fits: dict[str, Fit]) -> list[tuple[str, str]]:
    """Each model against the baseline, and against every other that lies directly inside it."""
    others = [name for name in fits if name != BASELINE]
    nested = [(large, small) for large, small in permutations(others, 2) if is_nested(fits[small], fits[large])]
    direct = [(a, c) for a, c in nested if not any((a, b) in nested and (b, c) in nested for b in others)]
    return [(name, BASELINE) for name in others] + direct


def _test(model: str, against: str, fits: dict[str, Fit]) -> dict[str, Any]:
    one, other = fits[model], fits[against]
    small, large = sorted((one, other), key=lambda fit: fit.n_parameters)
    test = likelihood_ratio(small, large) if is_nested(small, large) else dict.fromkeys(("chi_square", "df", "p_value"))
    flags = {"converged": one.converged and other.converged, "singular": one.singular or other.singular}
    return {"model": model, "against": against, "aic_gain": other.aic - one.aic} | test | {"p_holm": None} | flags
