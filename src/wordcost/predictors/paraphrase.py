"""Lexical variation: how many other ways there were to put each word, from counts of rewordings."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field, model_validator

from wordcost.core.columns import Column, Combine
from wordcost.core.errors import InputError, warn
from wordcost.core.keys import WORD_KEY
from wordcost.core.options import ExistingPath, as_list
from wordcost.core.storage import digest_file
from wordcost.files.disk import check_size
from wordcost.language.networks.hub import ModelVersion, resolve_model
from wordcost.predictors.knowledge.parsed import check_text_language
from wordcost.predictors.language_model import LanguageModelPredictor
from wordcost.predictors.predictor import Predictor

if TYPE_CHECKING:
    from wordcost.paraphrase.resources.finding import Resources
    from wordcost.paraphrase.variation.counts import Counts
    from wordcost.paraphrase.variation.covariates import Covariates

log = logging.getLogger("wordcost")
_MEASURES: dict[str, tuple[str, Combine, str]] = {
    "known": ("", "mean", "1 if {} was seen often enough for its variation to be known."),
    "alternatives": ("wording", "mean", "The number of other ways in which {} was put."),
    "entropy": ("bit", "sum", "The entropy over {} and its alternatives."),
    "surprisal": ("bit", "sum", "The surprisal of {} among its alternatives."),
    "reworded": ("", "mean", "The share of the occurrences of {} that were reworded."),
    "dominance": ("bit", "mean", "The log ratio of the frequency of {} to that of its commonest rewording."),
    "rewords_earlier": ("", "max", "1 if an alternative to {} occurs earlier in the text."),
}
_SPLIT = {
    "meaning_surprisal": "The surprisal of the word and its alternatives together, under the language model.",
    "wording_surprisal": "The surprisal of the word given that it or an alternative comes, under the language model.",
}
_FEW = 0.02
_LISTED = ("alternative", "share", "fit")
_MODEL_KEYS = ("model", "revision", "context", "window", "prefix", "prefix_column", "boundary_correction")


def _by_name(value: Any) -> Any:
    return {"model": str(value)} if isinstance(value, str | Path) else value


def _tell_share(share: float) -> None:
    if share < _FEW:
        warn(
            f"Only {share:.1%} of the words have an alternative that fits its context. "
            "For more, set neural or lower min_fit."
        )
    else:
        log.info("%.1f%% of the words have an alternative that fits its context.", 100 * share)


class ParaphrasePredictor(Predictor):
    """Counts come from sentence `pairs`, from saved `counts`, and from the bilingual corpora among the resources."""

    method_phrase: ClassVar[str] = "automatically acquired paraphrases"
    method_citations: ClassVar[tuple[str, ...]] = ("bouamor2012",)
    first_defaults: ClassVar[dict[str, Any]] = {"in_context": False}
    pairs: Annotated[list[ExistingPath], BeforeValidator(as_list)] = []
    counts: Annotated[list[ExistingPath], BeforeValidator(as_list)] = []
    model: ExistingPath | None = None
    resources: dict[str, ExistingPath] = {}
    catalogue: bool = True
    min_count: int = Field(5, ge=1)
    in_context: bool | None = None
    neural: bool = False
    min_fit: float | None = Field(None, ge=0, le=1)
    language_model: Annotated[LanguageModelPredictor | None, BeforeValidator(_by_name)] = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.in_context is False and self._needs_context:
            raise ValueError("neural, min_fit and language_model are about alternatives in context: set in_context.")
        if self.language_model and (others := self.language_model.model_fields_set.difference(_MODEL_KEYS)):
            raise ValueError(f"The language model's {min(others)} has no use here.")
        return self

    @property
    def _needs_context(self) -> bool:
        return bool(self.neural or self.language_model or self.min_fit is not None)

    def _in_context(self, resources: "Resources") -> bool:
        """By default, whenever there is a resource to judge by. A key that needs it overrides format 1's default."""
        return self._needs_context or (bool(resources.paths) if self.in_context is None else self.in_context)

    def _encoder(self, language: str) -> ModelVersion | None:
        from wordcost.paraphrase.systems.embeddings import ENCODERS

        return resolve_model(ENCODERS[language]) if self.neural else None

    def declare(self) -> list[Column]:
        """Seven measures of the word, and the same of its phrase. The phrase and an encoder run on into unread text."""
        columns = [
            Column(
                name=prefix + name,
                unit=unit,
                description=description.format(subject),
                # Neighbouring words share a phrase, so a sum would count it several times.
                combine="mean" if prefix and combine == "sum" else combine,
                incremental=not prefix and (name == "known" or not self.neural),
                applies=None if name == "known" else f"{prefix}known",
            )
            for prefix, subject in (("", "the word"), ("phrase_", "the longest known phrase around the word"))
            for name, (unit, combine, description) in _MEASURES.items()
        ]
        split = [
            Column(name=name, unit="bit", description=text, incremental=not self.neural)
            for name, text in _SPLIT.items()
        ]
        return columns + split if self.language_model else columns

    def prepare(self, words: pd.DataFrame) -> dict[str, str]:
        """The checksums of its files and of the resources that were found, and its models' revisions."""
        files = [*self.pairs, *self.counts, *filter(None, [self.model])]
        for path in files:
            check_size(path)
        checksums = {f"{i}. {path.name}": digest_file(path) for i, path in enumerate(files, 1)}
        if len(set(checksums.values())) < len(checksums):
            raise InputError("Two of these files are the same, and would be counted twice.", remedy="Name each once.")
        checksums |= self.language_model.prepare(words) if self.language_model else {}
        encoder = self._encoder((resources := self._found(words)).language)
        return checksums | resources.checksums | (encoder.record if encoder else {})

    def compute(self, words: pd.DataFrame) -> pd.DataFrame:
        """The share of words that are known is logged."""
        covariates, rows = self.covariates(words)
        values = np.array(covariates.measures())[np.argsort(rows)]
        coverage = f"Lexical variation is known for {values[:, 0].mean():.1%} of {len(words):,} words."
        if values[:, 0].mean() < 0.5:
            warn(f"{coverage} Give more sentence pairs, or bilingual corpora.")
        else:
            log.info("%s", coverage)
        if covariates.judge:
            _tell_share((values[:, 1] > 0).mean())
        if self.language_model:
            listed = dict(zip(rows, covariates.alternatives(words["word"].iloc[rows].tolist()), strict=True))
            wordings = [[wording for wording, _, _ in listed[row]] for row in range(len(words))]
            values = np.hstack([values, self.language_model.meaning_and_wording(words, wordings)])
        return words[WORD_KEY].assign(**{one.name: own for one, own in zip(self.declare(), values.T, strict=True)})

    def alternatives(self, words: pd.DataFrame) -> pd.DataFrame:
        """A row for each alternative of each word."""
        self.prepare(words)
        covariates, rows = self.covariates(words)
        listed = zip(rows, covariates.alternatives(words["word"].iloc[rows].tolist()), strict=True)
        found = pd.DataFrame([(row, *one) for row, own in listed for one in own], columns=["row", *_LISTED])
        if covariates.judge:
            _tell_share(found["row"].nunique() / len(words))
        return words[[*WORD_KEY, "word"]].iloc[found.pop("row").astype(int)].reset_index(drop=True).join(found)

    def covariates(self, words: pd.DataFrame) -> tuple["Covariates", np.ndarray]:
        """For these words; and their rows, text by text."""
        from wordcost.paraphrase.systems.embeddings import Encoder
        from wordcost.paraphrase.variation.counts import Variation
        from wordcost.paraphrase.variation.covariates import Covariates
        from wordcost.paraphrase.variation.fit import Judge
        from wordcost.paraphrase.variation.text import Text

        resources, by_text = self._found(words), list(words.groupby("text_id", sort=False).indices.values())
        variation = Variation(self._counted(resources), resources)
        spelt, sentences = words["word"].to_numpy(), words["sentence"].to_numpy()
        texts = [Text.of(spelt[rows].tolist(), sentences[rows].tolist(), resources.language) for rows in by_text]
        encoder = Encoder(**vars(version)) if (version := self._encoder(resources.language)) else None
        judge = Judge(variation, encoder, self.min_fit) if self._in_context(resources) else None
        return Covariates(texts, variation, judge, self.min_count), np.concatenate(by_text)

    def _found(self, words: pd.DataFrame) -> "Resources":
        from wordcost.paraphrase.pairs.tokens import check_language
        from wordcost.paraphrase.resources.finding import find_resources

        language, *others = words["language"].unique()
        if others:
            raise InputError("The texts are in several languages.", remedy="Make each language a corpus of its own.")
        if self.model and not self.pairs:
            raise InputError("A paraphrase model validates sentence pairs, and none are given.", remedy="Add pairs.")
        purpose = "counts" if self.in_context is False and not self._needs_context else "context"
        check_text_language(words["word"].head(5000).groupby(words["text_id"]).agg(" ".join), check_language(language))
        return find_resources(
            language, self.resources, catalogue=self.catalogue, purpose="acquisition" if self.pairs else purpose
        )

    def _counted(self, resources: "Resources") -> "Counts":
        from wordcost.paraphrase.pairs.gold import read_pairs
        from wordcost.paraphrase.validation.acquisition import acquire
        from wordcost.paraphrase.validation.model import load_model, shipped_path
        from wordcost.paraphrase.variation.counts import Counts, count_phrases, read_counts

        counts = Counts()
        for path in self.counts:
            counts.update(read_counts(path, resources.language))
        if pairs := [pair for path in self.pairs for pair in read_pairs(path, resources.language)]:
            for block in acquire(pairs, resources, load_model(self.model or shipped_path())):
                counts.update(count_phrases(block))
        return counts
