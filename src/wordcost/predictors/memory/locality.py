"""Integration and storage costs, and what a baseline needs beside them, from a dependency parse."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import ClassVar

import numpy as np
import pandas as pd

from wordcost.annotation.documents import Document
from wordcost.annotation.tagging import MODELS
from wordcost.core.columns import Column
from wordcost.core.errors import InputError, warn
from wordcost.core.keys import WORD_KEY
from wordcost.predictors.knowledge.parsed import ParsedPredictor, token_starts, word_rows
from wordcost.predictors.predictor import Method, Versions
from wordcost.syntax.locality import VARIANTS, locality
from wordcost.syntax.mending import TAGS, fault_of, mended

_SWITCHES = {
    "c": "a coordination weighs as one conjunct",
    "v": "a finite verb weighs 2 and any other verb 1",
    "m": "preceding modifiers are free",
}
_DEFINITION = "1 for a finite verb or a noun that is no pronoun, plus those within each dependency that the word closes"
_INTEGRATION = [
    Column(
        name=f"integration_{variant}".rstrip("_"),
        unit="referent",
        description=f"Integration cost: {'; '.join([_DEFINITION, *(_SWITCHES[switch] for switch in variant)])}.",
    )
    for variant in VARIANTS
]
_CONTENT = ("NOUN", "PROPN", "VERB", "ADJ", "ADV")
_OTHERS = [
    Column(name="referent", unit="referent", description="1 for a noun that is no pronoun, and for a finite verb."),
    Column(name="distance", unit="referent", description="Integration cost without the word's own weight."),
    Column(name="dependency_length", unit="token", description="The lengths of the dependencies that the word closes."),
    Column(name="storage", unit="head", description="The heads still needed after the word.", combine="last"),
    Column(name="head_distance", unit="token", description="How far ahead the word's head is.", combine="anchor"),
    Column(name="word_class", type="factor", description="The word's universal part of speech."),
    Column(name="relation", type="factor", description="The word's dependency relation, without subtypes."),
]


class LocalityPredictor(ParsedPredictor):
    """No column is incremental: a parse is made with its whole sentence in sight."""

    method_phrase: ClassVar[str] = "the dependency locality theory"
    method_citations: ClassVar[tuple[str, ...]] = ("gibson2000",)

    def declare(self) -> list[Column]:
        """The costs, then the controls."""
        return [*_INTEGRATION, *_OTHERS]

    def cited_works(self, columns: Collection[str]) -> list[str]:
        """The variants have their own."""
        variants = ["shain2016"] if any(name.startswith("integration_") for name in columns) else []
        return [*super().cited_works(columns), *variants]

    def describe_method(self, columns: Collection[str], versions: Versions) -> Method:
        """With where the parses came from, and how their heads were changed."""
        taggers = [f"spaCy's {name} {versions[name]}" for name in versions if name in MODELS.values()]
        source = (
            f"{self.method_phrase}, applied to dependency parses from {taggers[0] if taggers else 'an annotation'}, in "
            "which auxiliaries, prepositions, subordinators and relative pronouns were made the heads of what follows"
        )
        return replace(super().describe_method(columns, versions), source=source)

    def compute(self, words: pd.DataFrame) -> pd.DataFrame:
        """Costs add up over a word's tokens. Its head, class and relation are those of its highest token."""
        documents = self.documents(words)
        sentences = [mended(sentence.tokens) for document in documents.values() for sentence in document.sentences]
        if not self.annotation:
            _warn_of_misparses(documents)
        if not sentences:
            return words[WORD_KEY].assign(**dict.fromkeys((column.name for column in self.declare()), np.nan))
        _, _, _, _, tags, _, heads, relations = zip(*(token for own in sentences for token in own), strict=True)
        _check_tags(tags)
        costs, sizes = locality(sentences), [len(own) for own in sentences]
        tokens = pd.DataFrame(costs.integration, columns=[column.name for column in _INTEGRATION])
        rows = word_rows(words, token_starts(documents))
        is_word = (np.array(tags) != "PUNCT") & (np.array(relations) != "punct")
        places, has_head = np.cumsum(is_word), is_word & (np.array(heads) >= 0)
        head = np.where(has_head, np.repeat(np.cumsum(sizes) - sizes, sizes) + heads, np.arange(len(heads)))
        ahead = places[head] - places
        tokens = tokens.assign(
            referent=costs.referent,
            distance=tokens["integration"] - costs.referent,
            dependency_length=np.bincount(np.maximum(head, np.arange(len(head))), np.abs(ahead), len(head)),
        )
        table = tokens.groupby(rows).sum().assign(storage=pd.Series(costs.storage).groupby(rows).last())
        is_outer = is_word & (~has_head | (rows[head] != rows))
        ranked = pd.DataFrame({"head_distance": ahead, "word_class": tags, "relation": relations, "row": rows})
        ranked["rank"] = is_outer * (1 + ranked["word_class"].isin(_CONTENT))
        main = ranked.sort_values("rank", ascending=False, kind="stable").drop_duplicates("row").set_index("row")
        main["relation"] = main["relation"].str.split(":").str[0]
        return words[WORD_KEY].join(table).join(main.drop(columns="rank").replace("", None))


def _warn_of_misparses(documents: dict[str, Document]) -> None:
    """A parser's errors move the very costs that an experiment is about."""
    doubtful = [
        f"{fault} in sentence {number} of text {name} ({document.text[sentence.tokens[0].start :][:30]}...)"
        for name, document in documents.items()
        for number, sentence in enumerate(document.sentences, 1)
        if (fault := fault_of(sentence.tokens))
    ]
    if doubtful:
        warn(
            f"spaCy has misparsed at least {len(doubtful):,} of the sentences, so their memory costs are probably "
            "wrong. Give corrected parses as the annotation.",
            quoting=f"It found {'; '.join(doubtful[:5])}.",
        )


def _check_tags(tags: Sequence[str]) -> None:
    if 2 * len(unknown := [tag for tag in tags if tag not in TAGS]) > len(tags):
        cause = f"Most of the parse's parts of speech are unknown, such as {unknown[0]!r}, so no noun would count."
        raise InputError(cause, remedy="Give universal tags (NOUN, VERB) or Penn tags in the fourth column.")
