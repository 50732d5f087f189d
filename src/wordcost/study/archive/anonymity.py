"""Codes in place of the participants' names, and nothing about them that the study does not use."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from wordcost.core.keys import READING_KEY
from wordcost.core.measures import KNOWN_MEASURES, OCULOMOTOR
from wordcost.corpora.corpus import Corpus
from wordcost.models.formula.contrasts import level_name
from wordcost.study.data.join import PLACES
from wordcost.study.spec.settings import CONDITIONS

# The columns that a study may read without naming them.
_IMPLIED = {
    *(*READING_KEY, *KNOWN_MEASURES, *OCULOMOTOR, *PLACES, "blink", "item", "condition", "practice"),
    *("presentation_order", "accuracy", "participant_accuracy", "n_questions", "correct"),
}
_PERSONAL = ("readings", "trials", "participants")


def participant_codes(corpora: Iterable[Corpus]) -> dict[str, str]:
    """The codes sort as the names did, so that every random draw over participants comes out the same."""
    tables = [getattr(corpus, name) for corpus in corpora if not corpus.word_means for name in _PERSONAL]
    names = sorted({name for table in tables if table is not None for name in table["participant"].unique()})
    return {name: f"P{number:0{len(str(len(names)))}}" for number, name in enumerate(names, 1)}


def anonymised(corpus: Corpus, codes: Mapping[str, str], settings: str) -> Corpus:
    """A column of readings, trials or participants is kept only if wordcost reads it or the `settings` name it."""
    named = f"{settings} {dict(corpus.exclude)} {dict(corpus.measures)} {corpus.columns}"

    def is_used(column: str) -> bool:
        return column in _IMPLIED or bool(re.search(rf"(?<!\w)((prev|next)[0-9]+_)?{re.escape(column)}(?!\w)", named))

    tables = {name: table for name in _PERSONAL if (table := getattr(corpus, name)) is not None}
    tables = {name: table[list(filter(is_used, table))] for name, table in tables.items()}
    tables |= {} if corpus.fixations is None else {"fixations": corpus.fixations}
    return replace(
        corpus,
        exclude=with_codes(dict(corpus.exclude), codes),
        flaws=tuple(replace(flaw, rows=_coded(flaw.rows[READING_KEY], codes)) for flaw in corpus.flaws),
        **{name: _coded(table, codes) for name, table in tables.items()},
    )


def further_columns(corpus: Corpus) -> list[str]:
    """Those of the study's own that an anonymised corpus still has, any of which might identify someone."""
    tables = [table for name in _PERSONAL if (table := getattr(corpus, name)) is not None]
    return list(dict.fromkeys(column for table in tables for column in table if column not in _IMPLIED))


def _coded(table: pd.DataFrame, codes: Mapping[str, str]) -> pd.DataFrame:
    names = table["participant"]
    coded = names.astype("str").map(lambda name: codes.get(name, name)).astype("str")
    return table.assign(participant=coded.astype("category") if names.dtype == "category" else coded)


def with_codes(settings: Any, codes: Mapping[str, str]) -> Any:
    """Settings whose exclusions name participants by their codes."""
    if not isinstance(settings, Mapping):
        return settings
    coded = {key: with_codes(value, codes) for key, value in settings.items()}
    for key in CONDITIONS:
        if isinstance(coded.get(key), Mapping) and (given := coded[key].get("participant")) is not None:
            names = map(level_name, given if isinstance(given, list | tuple) else [given])
            coded[key]["participant"] = [codes.get(name, name) for name in names]
    return coded


def names_in(text: str, codes: Mapping[str, str]) -> list[str]:
    """The participants whom a text still names. A bare number is too common to tell."""
    names = [name for name in codes.keys() - codes.values() if not name.isdigit() and len(name) > 2]
    return sorted(name for name in names if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))
