"""Choosing as much of each corpus as a page can hold."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from wordcost.models.formula.contrasts import level_name
from wordcost.predictors.registry import KINDS
from wordcost.results.excerpts import Excerpt, Pronoun, ShownText, pack
from wordcost.study.data.join import PLACES, Join
from wordcost.study.excerpts.means import means_by_region
from wordcost.study.stages.analyses import Finished
from wordcost.study.stages.corpus_run import CorpusRun

# How many words and numbers a study's excerpts hold together. Each takes about five bytes.
MAX_VALUES = 60_000
# A mean comes with its place and its count.
_VALUES_OF_A_MEAN = 3


def excerpts(runs: Sequence[CorpusRun], finished: Sequence[Finished]) -> list[Excerpt]:
    """One for each corpus that has words and results, unless the study keeps its text private."""
    own = [(run, [one for one in finished if one.record.corpus == run.section.name]) for run in runs]
    shown = [(run, done) for run, done in own if done and run.study.options.show_text and run.corpus.has_words]
    return [_excerpt(run, done, MAX_VALUES // len(shown)) for run, done in shown]


def _excerpt(run: CorpusRun, finished: list[Finished], room: int) -> Excerpt:
    every_word, join = run.corpus.words, finished[0].fitted.selection.join
    means = means_by_region(run, finished)
    measured = np.concatenate([one.regions["first"] for one in means])
    words = every_word[every_word["text_id"].isin(every_word["text_id"].iloc[measured].unique())]
    used = _numeric(_modelled(finished), join)
    unused = _numeric([name for name in run.scorer.computed if name not in used], join)
    cost = 1 + len(used) + _VALUES_OF_A_MEAN * len(measured) / len(words)
    shown = _opening(words, max(int(room / cost), 1))
    n_further = max(int(room / len(words) - cost), 0)
    columns = used | dict(list(unused.items())[:n_further])
    conditions = join.by_word("condition")
    places = pd.Series(np.arange(len(shown)), index=shown.index)
    return Excerpt(
        corpus=run.section.name,
        n_texts=words["text_id"].nunique(),
        n_words=len(words),
        texts=[_text(text, conditions) for _, text in shown.groupby("text_id", sort=False)],
        values={name: _packed(name, values[shown.index], run) for name, values in columns.items()},
        columns_left_out=len(used) + len(unused) - len(columns),
        means=[record for one in means if (record := one.within(places))],
        pronouns=_pronouns(run, places),
    )


def _pronouns(run: CorpusRun, places: pd.Series) -> list[Pronoun]:
    """The resolvers are slow to import, so a study without one does not."""
    if all(KINDS.name_of(type(one)) != "anaphora" for one in run.section.predictors.values()):
        return []
    from wordcost.study.excerpts.pronouns import pronouns

    return pronouns(run, places)


def _modelled(finished: list[Finished]) -> list[str]:
    """The columns that are tested, and then the others of any model, whatever their lags."""
    plans = [one.fitted.plan for one in finished]
    tested = [variable for plan in plans for model in plan.tested for variable in plan.predictors(model)]
    others = [variable for plan in plans for formula in plan.formulas.values() for variable in formula.fixed.variables]
    controls = [variable for variable in others if variable.column not in PLACES]
    return list(dict.fromkeys(variable.column for variable in tested + controls))


def _numeric(names: list[str], join: Join) -> dict[str, pd.Series]:
    """Those that give each word one number, and not all words the same."""
    by_word = {name: values for name in names if (values := join.by_word(name)) is not None}
    return {
        name: values.astype(float)
        for name, values in by_word.items()
        if pd.api.types.is_numeric_dtype(values) and values.nunique() > 1
    }


def _opening(words: pd.DataFrame, limit: int) -> pd.DataFrame:
    """The first words. A text is cut only if leaving it out would waste over half of the room."""
    if len(words) <= limit:
        return words
    opening = words.head(limit)
    whole_texts = opening[opening["text_id"] != words["text_id"].iloc[limit]]
    return whole_texts if 2 * len(whole_texts) >= limit else opening


def _text(words: pd.DataFrame, conditions: pd.Series | None) -> ShownText:
    own = [] if conditions is None else conditions[words.index].dropna().unique()
    return ShownText.of(words["text_id"].iloc[0], words["word"], level_name(own[0]) if len(own) == 1 else "")


def _packed(name: str, values: pd.Series, run: CorpusRun) -> str:
    """The 0 that a model sees where a predictor does not apply is no value of it."""
    indicator = run.scorer.columns[name].applies if name in run.scorer else None
    applying = run.scorer[indicator][values.index] != 0 if indicator else [True] * len(values)
    return pack(value if applies else None for value, applies in zip(values, applying, strict=True))
