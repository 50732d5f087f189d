"""How often each phrase was left as it is, and how often it was put in each other way."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from wordcost.core.errors import InputError, warn
from wordcost.core.storage import writing
from wordcost.core.text import bare, fold, plain_spaces
from wordcost.files.export import write_tsv
from wordcost.files.source import read_source
from wordcost.paraphrase.meaning.contrasts import Contrasts
from wordcost.paraphrase.meaning.typology import CONTRAST
from wordcost.paraphrase.pairs.tokens import lemmas, tokenise
from wordcost.paraphrase.resources.finding import Resources
from wordcost.paraphrase.resources.grammar import load_grammar
from wordcost.paraphrase.validation.acquisition import Acquired

# (phrase, how the other sentence put it) -> occurrences
Counts = Counter[tuple[str, str]]
_COLUMNS = ("phrase", "wording", "count", "language", "format")
_LEAST_COUNT, _LEAST_SHARE = 1.0, 0.01


def count_phrases(acquired: Acquired) -> Counts:
    """Every phrase of either sentence whose counterpart is known, from the paraphrases and the repeated words.

    A phrase that holds a contrast, or a content word or a negation with no counterpart, says something else.
    """
    evidence, boxes = acquired.evidence, acquired.accepted.boxes
    words, grid = evidence.words, evidence.words.grid
    taken = grid.touched(grid.filled(boxes))
    repeated = words.same & evidence.links["alignment"] & ~taken[grid.rows] & ~taken[grid.columns]
    links = grid.filled(boxes[acquired.types != CONTRAST]) | repeated
    telling = taken | words.content | words.each(lambda word: acquired.contrasts.negates([word]), bool)
    barred = np.append(0, ((telling & ~grid.touched(links)) | ~words.each(bare, bool)).cumsum())
    phrases = grid.consistent(links)
    ones, others = words.texts(phrases[(barred[phrases[:, ::2]] == barred[phrases[:, 1::2]]).all(axis=1)])
    return Counts([*zip(ones, others, strict=True), *zip(others, ones, strict=True)])


def write_counts(counts: Counts, language: str, path: Path) -> None:
    """As a table."""
    rows = [(*key, count, language, 1) for key, count in sorted(counts.items())]
    with writing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
        write_tsv(pd.DataFrame(rows, columns=list(_COLUMNS)), stream)


def read_counts(path: Path, language: str) -> Counts:
    """A table that `write_counts` wrote, or a user's own, which needs only the first three columns."""
    source = read_source(path, _COLUMNS)
    if source.find("format"):
        source.refuse("format", source.numbers("format") != 1, "is not 1", "Update wordcost.")
    if source.find("language"):
        remedy = "Set the text's language, or use other counts."
        source.refuse("language", source.text("language") != language, f"is not the text's, {language!r}", remedy)
    numbers = source.integers("count")
    source.refuse("count", numbers < 1, "is not positive", "Remove the row.")
    phrases, wordings = (source.labels(name).map(plain_spaces).map(fold) for name in _COLUMNS[:2])
    if not source.find("format"):
        phrases, wordings = (one.map(lambda text: " ".join(tokenise(text, language))) for one in (phrases, wordings))
    if not (phrases == wordings).any():
        warn(f"No row of {path.name} counts a phrase as left unchanged, so all look as if they were always reworded.")
    counts = Counts()
    for phrase, wording, count in zip(phrases, wordings, numbers, strict=True):
        counts[phrase, wording] += count
    return counts


class Wordings(NamedTuple):
    """A phrase was `seen` so many times, and of those was put as each of its `alternatives`, which are lemmas."""

    seen: float
    alternatives: dict[str, float]


class Variation:
    """Counts from sentence pairs and from bilingual corpora together, by form and by lemma."""

    def __init__(self, counts: Counts, resources: Resources) -> None:
        bilingual, language = resources.bilingual, resources.language
        if not counts and not bilingual:
            raise InputError(
                "There are no counts of rewordings: a thesaurus alone gives none.",
                remedy="Give sentence pairs or saved counts, or run: wordcost data fetch europarl hansards tatoeba",
            )
        self.resources, self.language, self._contrasts = resources, language, Contrasts(resources)
        self._tables = (bilingual.forms, bilingual.lemmas) if bilingual else ()
        self._counts: tuple[dict[str, Counter[str]], ...] = ({}, {})
        for (phrase, wording), count in counts.items():
            for level, key in zip(self._counts, (phrase, lemmas(phrase, language)), strict=True):
                level.setdefault(key, Counter())[lemmas(wording, language)] += count

    def seen(self, key: str, *, by_lemma: bool) -> int:
        """Occurrences for which it is known whether they were reworded."""
        seen = self._counts[by_lemma][key].total() if key in self._counts[by_lemma] else 0
        if self._tables and key in (table := self._tables[by_lemma]).rows:
            seen += int(table.totals[table.rows[key]])
        return seen

    def wordings(self, key: str, *, by_lemma: bool) -> Wordings:
        """Another form of the same words is no alternative, and neither is a contrast."""
        own = key if by_lemma else lemmas(key, self.language)
        found: dict[str, float] = dict(self._counts[by_lemma].get(key, {}))
        if self._tables and key in (table := self._tables[by_lemma]).rows:
            rows, expected = table.round_trips(key, self._tables[1])
            likely = expected >= max(_LEAST_COUNT, _LEAST_SHARE * table.totals[table.rows[key]]) - 1e-9
            for row, count in zip(rows[likely].tolist(), expected[likely].tolist(), strict=True):
                if self._comparable(own, wording := self._tables[1].phrases[row]):
                    found[wording] = found.get(wording, 0) + count
        found = {other: n for other, n in found.items() if other != own and not self._contrasts.rivals(own, other)}
        return Wordings(self.seen(key, by_lemma=by_lemma), found)

    def has_content(self, phrase: str) -> bool:
        """Whether any of its words is not a function word."""
        return not all(map(load_grammar(self.language).closed_tag, phrase.split(" ")))

    def _comparable(self, one: str, other: str) -> bool:
        """No sentence pair is there to validate these, so the two usual faults of alignment are ruled out."""
        within = f" {one} " in f" {other} " or f" {other} " in f" {one} "
        return not within and self.has_content(one) == self.has_content(other)
