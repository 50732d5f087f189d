"""Pronouns outside a study: their costs, and the candidates for one."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from wordcost.annotation.documents import Document
from wordcost.annotation.formats import is_annotated
from wordcost.annotation.tagging import with_parse
from wordcost.core.errors import InputError, suggest
from wordcost.core.options import parse_options
from wordcost.core.storage import Name
from wordcost.corpora.words import complete_words, read_words
from wordcost.predictors.anaphora import AnaphoraPredictor
from wordcost.predictors.knowledge.parsed import (
    Corpus,
    by_name,
    check_text_language,
    corpus_named,
    read_corpora,
    word_rows,
    words_of,
)


def parsed_documents(
    corpora: Sequence[Corpus], language: str, encoding: str | None, skip: Sequence[str] = ()
) -> list[Document]:
    """Parsed, and each under a name of its own."""
    named = by_name(read_corpora(corpora, language, encoding))
    for name in skip:
        if named.pop(name, None) is None:
            raise InputError(f"There is no document {name!r} to skip.", remedy=suggest(name, named))
    check_text_language((document.text for document in named.values()), language)
    return [with_parse(document, language) for document in named.values() if document.sentences]


def _texts(
    source: Name | pd.DataFrame, predictor: AnaphoraPredictor, language: str, encoding: str | None
) -> tuple[pd.DataFrame, dict[str, Document]]:
    """The displayed words and the documents of a word table, a text file, or annotated documents."""
    corpus = None if isinstance(source, pd.DataFrame) else corpus_named(source)
    if corpus is None:
        words = complete_words(source, language, "the words")
    elif isinstance(corpus, Path) and not is_annotated(corpus, encoding):
        words = read_words(corpus, language=language, encoding=encoding)
    elif predictor.annotation:
        raise InputError("This is annotated already.", remedy="Give a second annotation only with text.", path=corpus)
    else:
        documents = {document.name: document for document in parsed_documents([corpus], language, encoding)}
        return words_of(documents, language), documents
    return words, predictor.documents(words)


def pronoun_predictor(keys: dict[str, Any]) -> AnaphoraPredictor:
    """Here gold chains may come with the text itself; the resolver stops if they do not."""
    chains = keys.get("chains")
    predictor = parse_options(AnaphoraPredictor, keys | ({"chains": "own"} if chains == "gold" else {}))
    return predictor.model_copy(update={"chains": chains or "own"})


def pronoun_costs(
    text: Name | pd.DataFrame, *, language: str = "en", encoding: str | None = None, **keys: Any
) -> pd.DataFrame:
    """One row for each referring third-person pronoun, with its costs and its likeliest antecedent.

    Args:
        text: A file of text, of words or of annotated documents; a public corpus's name; or a word table.
        language: `en` or `fr`.
        encoding: The file's encoding, if it is not UTF-8.
        **keys: The keys of an `anaphora` predictor, such as `model` or `incremental`.

    >>> from wordcost.demo.example import MATERIAL
    >>> stories = MATERIAL / "coreference-en.conllu"
    >>> costs = pronoun_costs(stories)
    >>> bool(costs["pair_cost"].dropna().between(0, 1).all())
    True
    """
    predictor = pronoun_predictor(keys)
    with _without_collection():
        return predictor.table(*_texts(text, predictor, language, encoding)).reset_index(drop=True)


@contextmanager
def _without_collection() -> Iterator[None]:
    """Reading makes millions of small objects and no cycles; searching them for cycles takes a third of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@dataclass(frozen=True)
class Explanation:
    """A pronoun's `offsets` in its `text`, its `costs`, and its `candidates` under both resolvers."""

    text: str
    offsets: tuple[int, int]
    costs: dict[str, float]
    candidates: pd.DataFrame


def explain_pronoun(
    text: Name | pd.DataFrame,
    position: int | None = None,
    *,
    text_id: str | None = None,
    language: str = "en",
    encoding: str | None = None,
    **keys: Any,
) -> Explanation:
    """One pronoun's costs, and its candidates under both resolvers.

    Args:
        text: A file of text, of words or of annotated documents; a public corpus's name; or a word table.
        position: The place of the pronoun's word, from 1. By default, the pronoun with the highest entropy.
        text_id: Which text; by default the first.
        language: `en` or `fr`.
        encoding: The file's encoding, if it is not UTF-8.
        **keys: The keys of an `anaphora` predictor, such as `model` or `incremental`.

    >>> from wordcost.demo.example import MATERIAL
    >>> stories = MATERIAL / "coreference-en.conllu"
    >>> explanation = explain_pronoun(stories)
    >>> explanation.costs["entropy"] > 0, len(explanation.candidates) > 1
    (True, True)
    """
    predictor = pronoun_predictor(keys)
    words, documents = _texts(text, predictor, language, encoding)
    text_id = next(iter(documents)) if text_id is None else str(text_id)
    if text_id not in documents:
        raise InputError(f"There is no text {text_id!r}.", remedy=suggest(text_id, documents))
    document, words = documents[text_id], words[words["text_id"] == text_id]
    found = [one for _, one in predictor.resolve([document], words["language"].iloc[0])]
    ends = [one.stop.pronoun.offsets[1] - 1 for one in found]
    positions = words["position"][word_rows(words, {text_id: ends})].tolist()
    if not found or (position is not None and position not in positions):
        nearest = sorted(sorted(set(positions), key=lambda other: abs(other - (position or 0)))[:8])
        raise InputError(
            f"Text {text_id} has no referring pronoun{'' if position is None else f' at position {position}'}.",
            remedy=f"The nearest are at {', '.join(map(str, nearest))}." if found else "Name another text.",
        )
    if position is None:
        one = max(found, key=lambda one: one.measures()["entropy"] if one.stop.entities else -1)
    else:
        one = found[positions.index(position)]
    return Explanation(document.text, one.stop.pronoun.offsets, one.measures(), one.candidates(document.text))
