"""What the predictors that read parses share: annotated files, or else spaCy."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import AfterValidator, BeforeValidator, ValidationInfo

from wordcost.anaphora.mentions.detection import widened
from wordcost.anaphora.mentions.lexicon import load_lexicon
from wordcost.annotation.documents import Document
from wordcost.annotation.formats import SUFFIXES, read_documents
from wordcost.annotation.placing import place
from wordcost.annotation.stories import read_stories
from wordcost.annotation.tagging import MODELS, parse_text, tagger_version, with_parse
from wordcost.catalogue.coreference import DATASETS, STORIES, corpus_files
from wordcost.core.errors import InputError, suggest
from wordcost.core.keys import WORD_KEY
from wordcost.core.options import as_list, choose, in_folder
from wordcost.core.storage import at_home, digest
from wordcost.core.text import align, word_spans
from wordcost.corpora.words import texts_of
from wordcost.files.archive import read_members
from wordcost.predictors.predictor import Predictor
from wordcost.predictors.training import check_language

Corpus = str | Path


def corpus_named(name: str | os.PathLike[str], folder: Path = Path()) -> Corpus:
    """A path if there is such a file, and else a public corpus if there is one of that name."""
    path = folder / at_home(name)
    return str(name) if str(name) in DATASETS and not path.exists() else path


def _corpora(given: list[Any], info: ValidationInfo) -> list[Corpus]:
    found = [corpus_named(one, in_folder("", info)) for one in given]
    for one, path in zip(given, found, strict=True):
        if isinstance(path, Path) and not path.exists():
            raise ValueError(f"{one} is neither a file nor a public corpus. {suggest(str(one), DATASETS)}")
    return found


def read_corpora(corpora: Sequence[Corpus], language: str, encoding: str | None = None) -> list[Document]:
    """The documents of files and public corpora, as they stand: some may have no parse yet."""
    documents = []
    for corpus in corpora:
        if corpus == STORIES.name:
            documents += [widened(story, load_lexicon(language)) for story in read_stories(*corpus_files(corpus))]
        else:
            documents += read_documents(corpus_files(corpus), encoding)
    return documents


def by_name(documents: Sequence[Document]) -> dict[str, Document]:
    """Each under a name of its own."""
    named: dict[str, Document] = {}
    for document in documents:
        name = document.name if document.name not in named else f"{document.name} ({len(named) + 1})"
        named[name] = replace(document, name=name)
    return named


def words_of(documents: Mapping[str, Document], language: str) -> pd.DataFrame:
    """The words that the documents would display."""
    rows = [
        (name, position, document.text[start:end], start, end, language)
        for name, document in documents.items()
        for position, (start, end) in enumerate(word_spans(document.text), 1)
    ]
    return pd.DataFrame(rows, columns=[*WORD_KEY, "word", "start", "end", "language"])


def check_text_language(texts: Iterable[str], language: str) -> None:
    """Stop if the commonest words are clearly the other language's: the wrong rules would quietly find little."""
    words = " ".join(text[:2000] for text in islice(texts, 50)).lower().split()
    common = {"en": "the and of to he she they was is", "fr": "le la les et de il elle est une un"}
    choose(language, common, "language for pronouns")
    counts = {name: sum(map(words.count, own.split())) for name, own in common.items()}
    likeliest = max(counts, key=counts.__getitem__)
    if counts[likeliest] >= 5 * counts[language] + 3 and counts[likeliest] > len(words) / 20:
        cause = f"The text seems to be in {likeliest}, and is being read as {language}."
        raise InputError(cause, remedy=f"Set its language to {likeliest}.")


def word_rows(words: pd.DataFrame, offsets: Mapping[str, Sequence[int]]) -> np.ndarray:
    """The labels of the rows of the words that hold these characters of each text, text after text."""
    places, starts, ends = words.groupby("text_id", sort=False).indices, words["start"].values, words["end"].values
    rows = [places[name][align(own, ends[places[name]] - starts[places[name][0]])] for name, own in offsets.items()]
    return np.asarray(words.index.to_numpy()[np.concatenate(rows)])


def token_starts(documents: Mapping[str, Document]) -> dict[str, list[int]]:
    """The offset of every token of each document."""
    return {
        name: [token.start for sentence in document.sentences for token in sentence.tokens]
        for name, document in documents.items()
    }


class ParsedPredictor(Predictor):
    """`annotation` gives the texts' parses; without it, spaCy parses them."""

    annotation: Annotated[list[Corpus], BeforeValidator(as_list), AfterValidator(_corpora)] = []

    @cached_property
    def _annotated(self) -> dict[str, list[Document]]:
        return {}

    def prepare(self, words: pd.DataFrame) -> dict[str, str]:
        """The checksums of its files, once every text has been found in them."""
        language, versions = check_language(words, None, "parser", None), {}
        for i, path in enumerate((path for one in self.annotation for path in corpus_files(one)), 1):
            versions[f"annotation {i}. {path.name}"] = digest(*(data for _, data in read_members(path, SUFFIXES)))
        if not self.annotation or any(one.is_unparsed for one in self._placed(words, language).values()):
            if language not in MODELS:
                cause = f"Only English and French are parsed on the spot, and the text is in {language}."
                raise InputError(cause, remedy="Give its parse in CoNLL-U as the annotation.")
            versions |= tagger_version(language)
        return versions

    def _placed(self, words: pd.DataFrame, language: str) -> dict[str, Document]:
        if language not in self._annotated:
            self._annotated[language] = read_corpora(self.annotation, language)
        texts = texts_of(words)
        where = ", ".join(map(str, self.annotation))
        return place(dict(zip(texts["text_id"], texts["text"], strict=True)), self._annotated[language], where)

    def documents(self, words: pd.DataFrame) -> dict[str, Document]:
        """Each text as a parsed document, whose offsets count from its first word."""
        language = check_language(words, None, "parser", None)
        texts = texts_of(words).set_index("text_id")["text"]
        if language in MODELS:
            check_text_language(texts, language)
        if self.annotation:
            return {name: with_parse(one, language) for name, one in self._placed(words, language).items()}
        documents = {}
        for name, text in words.groupby("text_id", sort=False):
            spans = text.groupby("sentence").agg({"start": "min", "end": "max"}) - text["start"].iloc[0]
            documents[name] = parse_text(name, texts[name], language, spans.to_numpy().tolist())
        return documents
