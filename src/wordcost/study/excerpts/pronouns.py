"""The candidates of the pronouns that are shown."""

import json
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from wordcost.core.cache import remember_bytes
from wordcost.core.errors import muted
from wordcost.core.fingerprints import code_fingerprint, table_digest
from wordcost.core.storage import digest
from wordcost.predictors.anaphora import AnaphoraPredictor
from wordcost.predictors.knowledge.parsed import word_rows
from wordcost.results.excerpts import Pronoun
from wordcost.study.stages.corpus_run import CorpusRun

_MAX_CANDIDATES, _LEAST_PROBABILITY, _DECIMALS = 5, 0.01, 4


def pronouns(run: CorpusRun, places: pd.Series) -> list[Pronoun]:
    """Those of each anaphora predictor. `places` numbers the shown rows of the word table."""
    every_word = run.corpus.words
    # Every text up to the last that is shown is read whole, as when it was scored, so that the probabilities agree.
    last = every_word.index[every_word["text_id"] == every_word["text_id"][places.index[-1]]][-1]
    records: list[Pronoun] = []
    for name, predictor in run.section.predictors.items():
        if isinstance(predictor, AnaphoraPredictor):
            words = every_word.loc[:last].filter(predictor.word_columns(every_word))
            inputs = predictor.value_fingerprint(words, run.scorer.versions[name] or {})
            key = digest(inputs, code_fingerprint(__name__), name, table_digest(places.reset_index()))
            stored = remember_bytes("predictors", key, partial(_as_json, name, predictor, words, places))
            records += map(Pronoun.model_validate, json.loads(stored["pronouns"]))
    return records


def _as_json(name: str, predictor: AnaphoraPredictor, words: pd.DataFrame, places: pd.Series) -> dict[str, bytes]:
    with muted():  # Scoring has given the same warnings.
        records = [one.model_dump() for one in _resolved(name, predictor, words, places)]
    return {"pronouns": json.dumps(records).encode()}


def _resolved(name: str, predictor: AnaphoraPredictor, words: pd.DataFrame, places: pd.Series) -> Iterator[Pronoun]:
    texts = dict(list(words.groupby("text_id", sort=False)))
    for document, one in predictor.resolve(list(predictor.documents(words).values()), words["language"].iloc[0]):
        text, (start, end), shares = texts[document.name], one.stop.pronoun.offsets, one.probabilities[:-1]
        listed = [i for i in np.argsort(-shares, kind="stable")[:_MAX_CANDIDATES] if shares[i] >= _LEAST_PROBABILITY]
        mentions = [one.stop.entities[i].last.offsets for i in listed]
        characters = [end - 1, *(offset for first, after in mentions for offset in (first, after - 1))]
        word, *extents = places.reindex(word_rows(text, {document.name: characters}), fill_value=-1).tolist()
        if word >= 0:
            yield Pronoun(
                predictor=name,
                word=word,
                form=document.text[start:end],
                candidates=[
                    (one.stop.entities[i].name(document.text), round(shares[i], _DECIMALS), first, last)
                    for i, first, last in zip(listed, extents[::2], extents[1::2], strict=True)
                ],
                others=round(np.delete(shares, listed).sum(), _DECIMALS),
                none=round(one.probabilities[-1], _DECIMALS),
            )
