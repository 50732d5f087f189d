"""The cost of new discourse entities (Dubey, Keller & Sturt 2013), alone and added to syntactic surprisal."""

from dataclasses import replace
from typing import ClassVar

import pandas as pd
from pydantic import Field

from wordcost.anaphora.resolvers.novelty import novelties
from wordcost.anaphora.resolvers.resolver import Resolver
from wordcost.core.columns import Column
from wordcost.core.errors import InputError
from wordcost.core.keys import WORD_KEY
from wordcost.predictors.coreference import CoreferencePredictor
from wordcost.predictors.knowledge.parsed import word_rows
from wordcost.predictors.pcfg import PcfgPredictor

_COLUMNS = [
    Column(name="mention", description="1 on the head of a noun phrase, and on a referring pronoun.", combine="max"),
    Column(name="new", description="1 if that phrase brings in a new entity.", applies="mention"),
    Column(name="surprisal", unit="bit", description="Surprisal of its being new or old.", applies="mention"),
]


class DiscoursePredictor(CoreferencePredictor):
    """`syntax` holds the keys of a `pcfg` predictor."""

    method_phrase: ClassVar[str] = "a model of discourse entities"
    method_citations: ClassVar[tuple[str, ...]] = ("dubey2013",)
    concentration: float = Field(1.0, gt=0, le=1e6)
    syntax: PcfgPredictor | None = None

    def declare(self) -> list[Column]:
        """None is incremental: heads are found in the parse of the whole sentence."""
        description = "The grammar's surprisal of the word, plus that of a phrase's being new or old."
        integrated = replace(_COLUMNS[-1], name="integrated_surprisal", description=description, applies=None)
        return [*_COLUMNS, integrated] if self.syntax else _COLUMNS

    def prepare(self, words: pd.DataFrame) -> dict[str, str]:
        """The checksums of its files."""
        return super().prepare(words) | (self.syntax.prepare(words) if self.syntax else {})

    def compute(self, words: pd.DataFrame) -> pd.DataFrame:
        """A word that heads several phrases, as the first of a coordination does, has the status of the shortest."""
        documents, language = self.documents(words), words["language"].iloc[0]
        model, lexicon = self.read_model(language)
        if model.attention:
            raise InputError("This model reads with a language model.", remedy="Use a plain one.", path=self.model)
        resolver = Resolver(model=model, lexicon=lexicon, gold_chains=self.chains == "gold")
        phrases = {
            name: sorted(
                novelties(resolver.reader(document), document, self.concentration),
                key=lambda one: one.phrase.start - one.phrase.end,
            )
            for name, document in documents.items()
        }
        rows = word_rows(words, {name: [one.phrase.place for one in own] for name, own in phrases.items()})
        ordered = [one for own in phrases.values() for one in own]
        values = {row: (1, one.is_new, one.surprisal) for row, one in zip(rows, ordered, strict=True)}
        table = pd.DataFrame.from_dict(values, "index", float, [column.name for column in _COLUMNS])
        table = words[WORD_KEY].join(table.reindex(words.index, fill_value=0.0))
        if self.syntax:
            table["integrated_surprisal"] = table["surprisal"] + self.syntax.compute(words)["surprisal"]
        return table
