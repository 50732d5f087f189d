"""What the anaphora and discourse predictors share: where their documents come from, and which model reads them."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from pydantic import AfterValidator, BeforeValidator, ValidationInfo, model_validator

from wordcost.anaphora.mentions.detection import widened
from wordcost.anaphora.mentions.lexicon import Lexicon, load_lexicon
from wordcost.anaphora.resolvers.model import Model, Shipped, checksum, load_model, model_file
from wordcost.annotation.documents import Document
from wordcost.annotation.formats import SUFFIXES, read_documents
from wordcost.annotation.placing import place
from wordcost.annotation.stories import read_stories
from wordcost.annotation.tagging import parse_text, tagger_version, with_parse
from wordcost.catalogue.coreference import DATASETS, STORIES, corpus_files
from wordcost.core.errors import InputError, suggest, warn
from wordcost.core.options import ExistingPath, as_list, choose, in_folder
from wordcost.core.storage import digest, digest_file
from wordcost.core.text import align
from wordcost.corpora.words import texts_of
from wordcost.files.archive import read_members
from wordcost.predictors.predictor import Predictor
from wordcost.predictors.training import check_language

Corpus = str | Path


def corpus_named(name: str | os.PathLike[str], folder: Path = Path()) -> Corpus:
    """A path if there is such a file, and else a public corpus if there is one of that name."""
    path = folder / Path(name).expanduser()
    return str(name) if str(name) in DATASETS and not path.exists() else path


def _corpora(given: list[Any], info: ValidationInfo) -> list[Corpus]:
    found = [corpus_named(one, in_folder("", info)) for one in given]
    for one, path in zip(given, found, strict=True):
        if isinstance(path, Path) and not path.exists():
            raise ValueError(f"{one} is neither a file nor a public corpus. {suggest(str(one), DATASETS)}")
    return found


def read_corpora(corpora: Sequence[Corpus], lexicon: Lexicon, encoding: str | None = None) -> list[Document]:
    """The documents of files and public corpora, as they stand: some may have no parse yet."""
    documents = []
    for corpus in corpora:
        if corpus == STORIES.name:
            documents += [widened(story, lexicon) for story in read_stories(*corpus_files(corpus))]
        else:
            documents += read_documents(corpus_files(corpus), encoding)
    return documents


def check_text_language(documents: Sequence[Document], language: str) -> None:
    """Stop if the commonest words are clearly the other language's: its pronouns would go unnoticed."""
    words = " ".join(document.text[:2000] for document in documents[:50]).lower().split()
    common = {"en": "the and of to he she they was is", "fr": "le la les et de il elle est une un"}
    choose(language, common, "language for pronouns")
    counts = {name: sum(map(words.count, own.split())) for name, own in common.items()}
    likeliest = max(counts, key=counts.__getitem__)
    if counts[likeliest] >= 5 * counts[language] + 3 and counts[likeliest] > len(words) / 20:
        cause = f"The text seems to be in {likeliest}, and is being read as {language}."
        raise InputError(cause, remedy=f"Set its language to {likeliest}.")


def warn_if_trained_on(model: Model, documents: Sequence[Document]) -> int:
    """How many of the documents the model learnt from."""
    seen = set(model.training.documents)
    if n_seen := sum(checksum(document) in seen for document in documents):
        warn(
            f"The pronoun model was trained on {n_seen:,} of these {len(documents):,} documents, so its results on "
            "them are not held out, and are too good."
        )
    return n_seen


def word_rows(text: pd.DataFrame, offsets: Sequence[int]) -> np.ndarray:
    """The labels of the rows of one text's words that hold these characters."""
    return text.index.to_numpy()[align(offsets, (text["end"] - text["start"].iloc[0]).tolist())]


class CoreferencePredictor(Predictor):
    """`annotation` gives parses, and perhaps mentions and chains; without it, spaCy parses the text.

    `model_format` chooses among the models that ship.
    """

    first_defaults: ClassVar[dict[str, Any]] = {"model_format": 1}
    annotation: Annotated[list[Corpus], BeforeValidator(as_list), AfterValidator(_corpora)] = []
    chains: Literal["own", "gold"] = "own"
    model: ExistingPath | None = None
    model_format: Literal[1, 2] = 2

    @model_validator(mode="after")
    def _gold_is_given(self) -> Self:
        if self.chains == "gold" and not self.annotation:
            raise ValueError("Gold chains come from an annotation: name one.")
        return self

    @cached_property
    def _annotated(self) -> dict[str, list[Document]]:
        return {}

    @property
    def shipped(self) -> Shipped:
        """The model that is used unless the study names a file."""
        return "first" if self.model_format == 1 else "plain"

    def read_model(self, language: str) -> tuple[Model, Lexicon]:
        """Its weights, and the lists that they were fitted with."""
        model = load_model(self.model, language, self.shipped)
        return model, load_lexicon(language, format=model.format)

    def prepare(self, words: pd.DataFrame) -> dict[str, str]:
        """The checksums of its files, once every text has been found in them."""
        language = check_language(words, None, "pronoun model", self.model)
        self.read_model(language)
        versions = {f"pronoun model ({language})": digest_file(model_file(self.model, language, self.shipped))}
        for i, path in enumerate((path for one in self.annotation for path in corpus_files(one)), 1):
            versions[f"annotation {i}. {path.name}"] = digest(*(data for _, data in read_members(path, SUFFIXES)))
        if not self.annotation or any(one.is_unparsed for one in self._placed(words, language).values()):
            versions |= tagger_version(language)
        return versions

    def _placed(self, words: pd.DataFrame, language: str) -> dict[str, Document]:
        if language not in self._annotated:
            self._annotated[language] = read_corpora(self.annotation, load_lexicon(language))
        texts = texts_of(words)
        where = ", ".join(map(str, self.annotation))
        return place(dict(zip(texts["text_id"], texts["text"], strict=True)), self._annotated[language], where)

    def documents(self, words: pd.DataFrame) -> dict[str, Document]:
        """Each text as a parsed document, whose offsets count from its first word."""
        language = check_language(words, None, "pronoun model", self.model)
        texts = texts_of(words).set_index("text_id")["text"]
        check_text_language([Document(name, text, ()) for name, text in texts.head(50).items()], language)
        if self.annotation:
            return {name: with_parse(one, language) for name, one in self._placed(words, language).items()}
        documents = {}
        for name, text in words.groupby("text_id", sort=False):
            spans = text.groupby("sentence").agg({"start": "min", "end": "max"}) - text["start"].iloc[0]
            documents[name] = parse_text(name, texts[name], language, spans.to_numpy().tolist())
        return documents
