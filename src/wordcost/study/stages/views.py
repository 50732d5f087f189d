"""The summaries of an analysis's rows that its figures draw."""

import numpy as np
import pandas as pd
from scipy import special

from wordcost.core.keys import WORD_KEY, locate
from wordcost.models.fit.result import Fit, records
from wordcost.results.analysis import Correlation, ResidualBin, ResidualQuantile, Residuals, Sample
from wordcost.study.data.join import PLACES, Join
from wordcost.study.plan.plan import Plan

_BINS, _QUANTILES = 20, 101
_SAMPLE_WORDS = 120
_SENTENCE_WORDS = (6, 16)
_PROFILED = 4


def numeric_predictors(plan: Plan, rows: pd.DataFrame) -> list[str]:
    """The columns of all the models that vary and are numbers, lags aside: first those that are tested."""
    tested = [variable.name for model in plan.tested for variable in plan.predictors(model)]
    others = [one.name for formula in plan.formulas.values() for one in formula.fixed.variables if not one.lag]
    names = dict.fromkeys(tested + others)
    return [name for name in names if pd.api.types.is_numeric_dtype(rows[name]) and rows[name].nunique() > 1]


def correlations(names: list[str], rows: pd.DataFrame) -> list[Correlation]:
    """Pearson's r for each pair of predictors, over the rows that were used."""
    if len(names) < 2:
        return []
    r = np.corrcoef(rows[names].to_numpy(dtype=float), rowvar=False)
    return [Correlation(one=a, other=b, r=r[i, j]) for i, a in enumerate(names) for j, b in enumerate(names[:i])]


def residuals(fit: Fit) -> Residuals:
    """Residuals in equally filled bins of the fitted values, and their quantiles beside a normal distribution's."""
    fitted, is_linear = fit._fitted, fit._fitted.family.is_linear
    x = fitted.eta() if is_linear else fit.predict().to_numpy()
    y = fitted.family.linear(fitted.coder.response(fitted.rows)) - x
    bins = bin_rows(quantile_bins(pd.Series(x).rank().to_numpy(), _BINS))

    def spread(own: np.ndarray) -> np.ndarray:
        """Residuals that are not meant to be normal tell something only by their mean."""
        if is_linear:
            return np.quantile(own, [0.1, 0.9])
        return own.mean() + np.array([-1.96, 1.96]) * (own.std(ddof=1) / np.sqrt(len(own)) if len(own) > 1 else 0)

    spreads = [spread(y[rows]) for rows in bins]
    binned = [
        ResidualBin(fitted=x[rows].mean(), residual=y[rows].mean(), lower=lower, upper=upper)
        for rows, (lower, upper) in zip(bins, spreads, strict=True)
    ]
    edge = -special.ndtri(0.5 / len(y))
    normal = np.linspace(-edge, edge, min(_QUANTILES, len(y)) if is_linear else 0)
    pairs = zip(normal * y.std(ddof=1), np.quantile(y, special.ndtr(normal), method="hazen"), strict=True)
    return Residuals(binned=binned, quantiles=[ResidualQuantile(normal=a, residual=b) for a, b in pairs])


def quantile_bins(x: np.ndarray, n: int) -> np.ndarray:
    """Each value's bin among so many equally filled ones, or fewer if values are tied."""
    return np.searchsorted(np.unique(np.quantile(x, np.linspace(0, 1, n + 1)))[1:-1], x)


def bin_rows(bins: np.ndarray) -> list[np.ndarray]:
    """The rows of each bin, in the bins' order."""
    order = np.argsort(bins, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(bins[order])) + 1)


def word_table(join: Join, measure: str, rows: pd.DataFrame) -> pd.DataFrame:
    """Every word with its predictors, and the mean of the measure over the rows whose region it anchors."""
    words = join.corpus.words.filter([*WORD_KEY, "word", "sentence"])
    means = rows[measure].astype(float).groupby(locate(rows, words, WORD_KEY)).mean()
    own = {name: values for name in rows if name not in words and (values := _by_word(join, name)) is not None}
    return words.assign(**own | {measure: means})


def _by_word(join: Join, name: str) -> pd.Series | None:
    values = join.by_word(name)
    return values.astype(float) if values is not None and pd.api.types.is_numeric_dtype(values) else None


def sample(words: pd.DataFrame, measure: str, predictors: list[str], shaded: list[str]) -> Sample:
    """The corpus's opening words, and the sentence of a readable length in which most words were analysed."""
    predictors = [name for name in predictors if name in words]
    shaded = [name for name in dict.fromkeys([*predictors, *shaded]) if name in words and words[name].notna().any()]
    by_sentence = words.groupby(["text_id", "sentence"], sort=False, observed=True)
    sizes = by_sentence[measure].transform("size")
    counts = by_sentence[measure].transform("count").where(sizes <= 2 * _SENTENCE_WORDS[1], 0)
    best = (counts / sizes + sizes.between(*_SENTENCE_WORDS) * (counts > 1)).idxmax()
    sentence = words[(words["text_id"] == words["text_id"][best]) & (words["sentence"] == words["sentence"][best])]
    profiled = [name for name in predictors if name not in PLACES][:_PROFILED]
    return Sample(
        text=records(words.head(_SAMPLE_WORDS)[["text_id", "word", *shaded]]),
        shaded=shaded,
        sentence=records(sentence[["word", measure, *profiled]]) if counts[best] > 1 else [],
        profiled=profiled,
    )
