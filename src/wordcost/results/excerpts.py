"""The opening texts of a corpus, word by word, as the report's explorer shows them."""

import math
from collections.abc import Iterable
from typing import Self

from wordcost.results.record import Record

MISSING, NOT_APPLYING = "NA", "-"
# Numbers with a space between them, since a JSON list would take a line for each.
Packed = str


def pack(values: Iterable[float | None]) -> Packed:
    """Each to four significant digits, or whole. None stands for a predictor that does not apply.

    >>> pack([0.123456, 12345.6, float("nan"), None, 3])
    '0.1235 12346 NA - 3'
    """

    def written(value: float | None) -> str:
        if value is None:
            return NOT_APPLYING
        if not math.isfinite(value):
            return MISSING
        return f"{value:.0f}" if abs(value) >= 1000 else f"{value + 0.0:.4g}"

    return " ".join(map(written, values))


class ShownText(Record):
    """A text, or its opening. Tabs separate its `words`, since a word may hold a space."""

    text_id: str
    condition: str = ""
    words: str

    @classmethod
    def of(cls, text_id: str, words: Iterable[str], condition: str = "") -> Self:
        """From its words one by one."""
        return cls(text_id=text_id, condition=condition, words="\t".join(word.replace("\t", " ") for word in words))


class RegionMeans(Record):
    """A measure's mean in each region of a set, over the `n` readings that were not excluded.

    `first` and `last` count the excerpt's words from 0. `last` is empty if every region is one word, `labels` if the
    regions have none, and `n` if the corpus holds only means.
    """

    measure: str
    measure_unit: str
    region_set: str
    first: Packed
    last: Packed
    labels: list[str]
    mean: Packed
    n: Packed


class Pronoun(Record):
    """A pronoun in the excerpt's word number `word`, as the named `predictor`'s entity model resolves it.

    Each of the likeliest `candidates` is a name, a probability, and the first and last word of its latest mention.
    `others` is the probability of all the remaining ones, and `none` that of having no antecedent.
    """

    predictor: str
    word: int
    form: str
    candidates: list[tuple[str, float, int, int]]
    others: float
    none: float


class Excerpt(Record):
    """Of the corpus's `n_texts` analysed texts and their `n_words`, those shown; and the `values` on their words.

    `columns_left_out` counts the columns that no model reads, and that did not fit.
    """

    corpus: str
    n_texts: int
    n_words: int
    texts: list[ShownText]
    values: dict[str, Packed]
    columns_left_out: int = 0
    means: list[RegionMeans] = []
    pronouns: list[Pronoun] = []
