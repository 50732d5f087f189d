"""Lexical variation: how many other ways there were to put each word, from counts of rewordings."""

import logging
from typing import TYPE_CHECKING, Annotated, ClassVar

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field

from wordcost.core.columns import Column, Combine
from wordcost.core.errors import InputError, warn
from wordcost.core.keys import WORD_KEY
from wordcost.core.options import ExistingPath, as_list
from wordcost.core.storage import digest_file
from wordcost.files.disk import check_size
from wordcost.predictors.predictor import Predictor

if TYPE_CHECKING:
    from wordcost.paraphrase.resources.finding import Resources
    from wordcost.paraphrase.variation.counts import Counts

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


class ParaphrasePredictor(Predictor):
    """Counts come from sentence `pairs`, from saved `counts`, and from the bilingual corpora among the resources."""

    method_phrase: ClassVar[str] = "automatically acquired paraphrases"
    method_citations: ClassVar[tuple[str, ...]] = ("bouamor2012",)
    pairs: Annotated[list[ExistingPath], BeforeValidator(as_list)] = []
    counts: Annotated[list[ExistingPath], BeforeValidator(as_list)] = []
    model: ExistingPath | None = None
    resources: dict[str, ExistingPath] = {}
    catalogue: bool = True
    min_count: int = Field(5, ge=1)

    def declare(self) -> list[Column]:
        """Seven measures of the word, and the same of its phrase, which may run on into unread text."""
        return [
            Column(
                name=prefix + name,
                unit=unit,
                description=description.format(subject),
                # Neighbouring words share a phrase, so a sum would count it several times.
                combine="mean" if prefix and combine == "sum" else combine,
                incremental=not prefix,
                applies=None if name == "known" else f"{prefix}known",
            )
            for prefix, subject in (("", "the word"), ("phrase_", "the longest known phrase around the word"))
            for name, (unit, combine, description) in _MEASURES.items()
        ]

    def prepare(self, words: pd.DataFrame) -> dict[str, str]:
        """The checksums of its files and of the resources that were found."""
        files = [*self.pairs, *self.counts, *filter(None, [self.model])]
        for path in files:
            check_size(path)
        checksums = {f"{i}. {path.name}": digest_file(path) for i, path in enumerate(files, 1)}
        if len(set(checksums.values())) < len(checksums):
            raise InputError("Two of these files are the same, and would be counted twice.", remedy="Name each once.")
        return checksums | self._found(words).checksums

    def compute(self, words: pd.DataFrame) -> pd.DataFrame:
        """Text by text. The share of words that are known is logged."""
        from wordcost.paraphrase.variation.counts import Variation
        from wordcost.paraphrase.variation.covariates import Covariates

        resources = self._found(words)
        variation = Variation(self._counted(resources), resources.bilingual, resources.language)
        covariates, names = Covariates(variation, self.min_count), [column.name for column in self.declare()]
        values = np.zeros((len(words), len(names)))
        for rows in words.groupby("text_id", sort=False).indices.values():
            values[rows] = covariates.of_text(*(words[name].iloc[rows].tolist() for name in ("word", "sentence")))
        coverage = f"Lexical variation is known for {values[:, 0].mean():.1%} of {len(words):,} words."
        if values[:, 0].mean() < 0.5:
            warn(f"{coverage} Give more sentence pairs, or bilingual corpora.")
        else:
            log.info("%s", coverage)
        return words[WORD_KEY].assign(**dict(zip(names, values.T, strict=True)))

    def _found(self, words: pd.DataFrame) -> "Resources":
        from wordcost.paraphrase.resources.finding import find_resources

        language, *others = words["language"].unique()
        if others:
            raise InputError("The texts are in several languages.", remedy="Make each language a corpus of its own.")
        if self.model and not self.pairs:
            raise InputError("A paraphrase model validates sentence pairs, and none are given.", remedy="Add pairs.")
        return find_resources(
            language, self.resources, catalogue=self.catalogue, purpose="acquisition" if self.pairs else "counts"
        )

    def _counted(self, resources: "Resources") -> "Counts":
        from wordcost.paraphrase.pairs.gold import read_pairs
        from wordcost.paraphrase.validation.acquisition import acquire
        from wordcost.paraphrase.validation.model import load_model, shipped_path
        from wordcost.paraphrase.variation.counts import Counts, count_pair, read_counts

        counts = Counts()
        for path in self.counts:
            counts.update(read_counts(path, resources.language))
        if pairs := [pair for path in self.pairs for pair in read_pairs(path, resources.language)]:
            for found in acquire(pairs, resources, load_model(self.model or shipped_path(embeddings=False))):
                counts.update(count_pair(*found))
        return counts
