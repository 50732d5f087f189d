"""One analysis: a corpus, a region set and a measure, from the join to the tests."""

import logging
import re
from typing import Any

import numpy as np
import pandas as pd

from wordcost.core.errors import noting, warn
from wordcost.core.keys import READING_KEY
from wordcost.models.fit.fitting import Fitter
from wordcost.models.fit.result import Fit, records
from wordcost.models.fit.rows import needed_columns
from wordcost.models.inference.comparison import compare
from wordcost.study.checks.checks import Checks
from wordcost.study.data.exclusions import describe_exclusions, exclude
from wordcost.study.data.join import REGION_ID, Join
from wordcost.study.data.privacy import number_forms
from wordcost.study.plan.planning import Plan
from wordcost.study.results import Analysis
from wordcost.study.spec.settings import BASELINE, AnalysisOptions, Exclusions, StudyOptions
from wordcost.study.stages import views
from wordcost.study.stages.cache import CachedEngine
from wordcost.study.stages.effects import describe_effects
from wordcost.study.stages.pairs import make_pairs

log = logging.getLogger("wordcost")
_DESCRIBING = ("region", REGION_ID, "label", "word", "sentence", "item", "condition")


def analysis_id(corpus: str, join: Join, plan: Plan) -> str:
    """A name that is safe for files and links."""
    return re.sub(r"[^\w-]+", "_", f"{corpus}-{join.regions.name}-{plan.measure}")


def analyse(
    corpus: str,
    join: Join,
    plan: Plan,
    options: AnalysisOptions,
    exclusions: Exclusions,
    study: StudyOptions,
    units: dict[str, str],
    jobs: int,
) -> Analysis:
    """Exclude, fit and test. The study corrects the p-values once all its analyses are done."""
    name = analysis_id(corpus, join, plan)
    needed = needed_columns(list(plan.formulas.values()))
    used, ledger = exclude(join, plan.measure, needed, exclusions)
    names = dict.fromkeys([*READING_KEY, *filter(join.has, _DESCRIBING), *needed, *join.predictors.columns])
    rows = pd.DataFrame({column: join.column(column).array[used] for column in names}, copy=False)
    rows = rows if study.show_text else number_forms(rows, plan.formulas.values())
    plan = plan.on(rows)
    log.info("Fitting %s: %d models on %s rows", name, len(plan.formulas), f"{len(rows):,}")
    fitter = Fitter(options.engine, CachedEngine(options.engine), plan.family)
    with noting() as notes:
        fits = fitter.fit_all(rows, plan.formulas, simplify=options.simplify, jobs=jobs)
        chosen = min(fits, key=lambda model: fits[model].aic)
        pairs = make_pairs(plan, options, fitter, fits, rows, jobs)
        tests = [pair.test() for pair in pairs]
        # Each model as its own test fitted it, which is where its effects are read from.
        tested = fits | {pair.model: pair.fit for pair in pairs}
        checks = Checks(plan, options, fitter, tested, rows, chosen, study.seed, jobs).run(pairs)
    paired = [
        {"name": model, "test": pair.model} | fit.to_dict()
        for pair in (pairs if plan.pair_slopes else ())
        for model, fit in ((pair.against, pair.reference), (pair.model, pair.fit))
    ]
    for note in dict.fromkeys(note for fit in tested.values() for note in fit.notes):
        models = [model for model, fit in tested.items() if note in fit.notes]
        warn(f"{name}, {'every model' if len(models) == len(tested) > 1 else ', '.join(models)}: {note}")
    words, predictors = views.word_table(join, plan.measure, rows), views.numeric_predictors(plan, rows)
    values = rows[plan.measure].astype(float)
    fields = {
        "id": name,
        "corpus": corpus,
        "region_set": join.regions.name,
        "measure": plan.measure,
        "transform": plan.transform,
        "family": plan.family,
        "units": units,
        "n_participants": rows["participant"].nunique(),
        "simulated": join.corpus.simulated,
        "n_rows_read": ledger.n_rows_read,
        "n_rows": ledger.n_rows,
        "ledger": ledger.to_list(),
        "exclusions": describe_exclusions(exclusions, join),
        "chosen": chosen,
        "comparison": _comparison(fits, tests, plan),
        "paired_models": paired,
        "tests": tests,
        "typical": float(np.exp(np.log(values).mean()) if plan.transform == "log" else values.mean()),
        "correlations": views.correlations(plan, rows),
        "residuals": views.residuals(tested[chosen]),
        "sample": views.sample(words, plan.measure, predictors, list(join.predictors)) if study.show_text else None,
        "notes": notes,
    }
    return Analysis(rows, fits, fields | describe_effects(plan, tested, rows, named=study.show_text) | checks, words)


def _comparison(fits: dict[str, Fit], tests: list[dict[str, Any]], plan: Plan) -> list[dict[str, Any]]:
    """The ranking by AIC, each model with the test against its reference if it contains that."""
    untested = dict.fromkeys(("against", "chi_square", "df", "p_value", "p_holm"))
    own = {test["model"]: test for test in tests if test["against"] == plan.references[test["model"]]}
    contains = {name: {key: test[key] for key in untested} for name, test in own.items() if test["larger"] == name}
    return [row | contains.get(row["name"], untested) for row in records(compare(fits, against=BASELINE))]
