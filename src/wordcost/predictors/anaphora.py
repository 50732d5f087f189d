"""The cost of resolving each pronoun, from the mention-pair model and the entity model."""

from collections.abc import Collection, Iterator
from typing import Annotated, ClassVar, Self

import pandas as pd
from pydantic import BeforeValidator, Field, model_validator

from wordcost.anaphora.mentions.lexicon import PRONOUNS, Lexicon, load_lexicon, spelling
from wordcost.anaphora.resolvers.features import Group
from wordcost.anaphora.resolvers.memory import MAX_WINDOW
from wordcost.anaphora.resolvers.model import Shipped
from wordcost.anaphora.resolvers.pairs import PAIR_WINDOW
from wordcost.anaphora.resolvers.resolver import MEASURES, Resolution, Resolver
from wordcost.annotation.documents import Document
from wordcost.core.columns import Column
from wordcost.core.errors import InputError, warn
from wordcost.core.keys import WORD_KEY
from wordcost.core.options import ExistingPath, as_list
from wordcost.core.storage import digest_file
from wordcost.predictors.coreference import CoreferencePredictor, warn_if_trained_on
from wordcost.predictors.knowledge.attention import attention_of, pinned
from wordcost.predictors.knowledge.parsed import word_rows
from wordcost.predictors.knowledge.plausibility import with_plausibility
from wordcost.predictors.language_model import LanguageModelPredictor

_COLUMNS = {
    "pair_cost": ("", "Seminck's cost: the mean binary entropy of the pair decisions, from 0 to 1."),
    "n_candidates": ("mention", "The mentions that the pair model weighs."),
    "entropy": ("bit", "Entropy over the entities so far and no antecedent, given the pronoun."),
    "normalised_entropy": ("", "The entropy over the entities, as a share of its maximum, from 0 to 1."),
    "prior_entropy": ("bit", "The entropy over the entities before the pronoun's form is seen."),
    "entropy_reduction": (
        "bit",
        "The fall in the entropy over the entities when the pronoun is seen, or 0 if it rises.",
    ),
    "surprisal": ("bit", "Surprisal of the true referent."),
    "n_entities": ("entity", "The entities that the entity model weighs."),
    "next_mention_entropy": ("bit", "Entropy over which entity is mentioned next, in any form."),
    "bayesian_entropy": ("bit", "Entropy over the entities, from the next-mention prior and the pronoun's likelihood."),
    "expected_surprisal": ("bit", "The referent's surprisal as the next mention, averaged over the likely referents."),
    "retrieval_time": ("ms", "The time to retrieve the most active entity by gender, number and role."),
}
_SOURCES = dict.fromkeys(("next_mention_entropy", "bayesian_entropy"), "kehler2013") | {"retrieval_time": "lewis2005"}
FIELDS = [*WORD_KEY, "word", "pronoun", *MEASURES, "antecedent", "probability"]


class AnaphoraPredictor(CoreferencePredictor):
    """`without` switches groups of features off. `neural` uses the shipped model that reads with a language model.

    It supersedes `language_model`, which holds the keys of a language-model predictor.
    """

    method_phrase: ClassVar[str] = "a model of pronoun resolution"
    method_citations: ClassVar[tuple[str, ...]] = ("seminck2016", "soon2001", "luo2004")
    neural: bool = False
    incremental: bool = True
    without: Annotated[list[Group], BeforeValidator(as_list)] = []
    window: int | None = Field(None, ge=1, le=MAX_WINDOW)
    pair_window: int = Field(PAIR_WINDOW, ge=1, le=MAX_WINDOW)
    causality: ExistingPath | None = None
    language_model: Annotated[
        LanguageModelPredictor | None, BeforeValidator(lambda keys: {"model": keys} if isinstance(keys, str) else keys)
    ] = None
    language_model_weight: float = Field(0.1, ge=0, le=10)

    @model_validator(mode="after")
    def _weight_has_a_model(self) -> Self:
        if "language_model_weight" in self.model_fields_set and not self.language_model:
            raise ValueError("language_model_weight goes with language_model.")
        if self.neural and self.language_model:
            raise ValueError("neural supersedes language_model. Keep one.")
        return self

    @property
    def shipped(self) -> Shipped:
        """The model that is used unless the study names a file."""
        return "neural" if self.neural else super().shipped

    def cited_works(self, columns: Collection[str]) -> list[str]:
        """With the sources of the further measures that are used."""
        further = [key for column, key in _SOURCES.items() if any(name.endswith(column) for name in columns)]
        return list(dict.fromkeys([*self.method_citations, *further]))

    def declare(self) -> list[Column]:
        """Which words are referring pronouns is always decided from the whole sentence; their costs need not be."""
        seen = " From the text up to the pronoun." if self.incremental else " From the whole sentence."
        return [
            Column(name="pronoun", description="1 on a referring third-person pronoun.", combine="anchor"),
            Column(
                name="form",
                description="A number for each form of pronoun, to be used as a factor.",
                combine="anchor",
                incremental=True,
                applies="pronoun",
            ),
            *(
                Column(
                    name=name,
                    unit=unit,
                    description=description + seen,
                    combine="anchor",
                    incremental=self.incremental and name != "surprisal",
                    applies="pronoun",
                )
                for name, (unit, description) in _COLUMNS.items()
                if name != "surprisal" or self.annotation
            ),
        ]

    def prepare(self, words: pd.DataFrame) -> dict[str, str]:
        """The checksums of its files."""
        versions = super().prepare(words)
        language = words["language"].iloc[0]
        if attention := self.read_model(language)[0].attention:
            versions |= pinned(attention).record
        if self.causality:
            load_lexicon(language, self.causality)
            versions[self.causality.name] = digest_file(self.causality)
        return versions | (self.language_model.prepare(words) if self.language_model else {})

    def resolver(self, language: str, *, cached: bool = False) -> Resolver:
        """The model with these settings. With `cached`, a language model's attention is stored."""
        model, _ = self.read_model(language)
        if self.neural and not model.attention:
            remedy = "Drop one of the two, or train the model with --neural."
            raise InputError("neural was asked for, and this is a plain model.", remedy=remedy, path=self.model)
        return Resolver(
            model=model,
            lexicon=load_lexicon(language, self.causality, format=model.format),
            attend=attention_of(model.attention, cached=cached) if model.attention else None,
            incremental=self.incremental,
            gold_chains=self.chains == "gold",
            without=self.without,
            window=self.window,
            pair_window=self.pair_window,
        )

    def resolve(self, documents: list[Document], language: str) -> Iterator[tuple[Document, Resolution]]:
        """Every pronoun of these documents."""
        resolver = self.resolver(language)
        warn_if_trained_on(resolver.model, documents)
        found = ((document, one) for document in documents for one in resolver.resolve(document))
        if not self.language_model:
            return found
        return with_plausibility(found, self.language_model, self.language_model_weight, language, self.incremental)

    def table(self, words: pd.DataFrame, documents: dict[str, Document]) -> pd.DataFrame:
        """One row for each pronoun, with the label of its word's row."""
        rows: list[dict[str, object]] = []
        ends: dict[str, list[int]] = {}
        for document, one in self.resolve(list(documents.values()), words["language"].iloc[0]):
            rows.append(_row(document, one))
            ends.setdefault(document.name, []).append(one.stop.pronoun.offsets[1] - 1)
        if not rows:
            warn("The text has no referring third-person pronoun.")
            return pd.DataFrame(columns=FIELDS).astype(dict.fromkeys(MEASURES, float))
        return pd.DataFrame(rows, index=word_rows(words, ends)).join(words[[*WORD_KEY, "word"]])[FIELDS]

    def compute(self, words: pd.DataFrame) -> pd.DataFrame:
        """Where a word holds two pronouns, as l'a-t-il does, bits and ms add up and the rest are averaged."""
        table = self.table(words, self.documents(words))
        by_word = table.groupby(level=0)
        values = {
            name: by_word[name].sum(skipna=False) if unit in ("bit", "ms") else by_word[name].mean()
            for name, (unit, _) in _COLUMNS.items()
        }
        values["form"] = by_word["pronoun"].first().map(form_numbers(load_lexicon(words["language"].iloc[0])))
        result = words[WORD_KEY].join(pd.DataFrame(values, dtype=float))
        return result.assign(pronoun=words.index.isin(table.index).astype(int))


def form_numbers(lexicon: Lexicon) -> dict[str, int]:
    """The pronouns in alphabetical order, from 1; those that have no cost in format 1 come last."""
    first = PRONOUNS[lexicon.language]
    forms = [form for form, pronoun in lexicon.pronouns.items() if pronoun.target]
    forms.sort(key=lambda form: (not first[form].target, form))
    return {form: number for number, form in enumerate(forms, 1)}


def _row(document: Document, one: Resolution) -> dict[str, object]:
    pronoun, chosen = one.stop.pronoun, one.chosen
    return {
        "pronoun": spelling(document.text[slice(*pronoun.offsets)]),
        **one.measures(),
        "antecedent": chosen.name(document.text) if chosen else None,
        "probability": one.probabilities[:-1].max() if chosen else one.probabilities[-1],
    }
