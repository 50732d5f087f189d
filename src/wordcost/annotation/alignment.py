"""Finding a text's sentences in a treebank, and giving each displayed word its tokens."""

import re
from collections import defaultdict
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from wordcost.annotation.trees import Sentence, Token, tokens
from wordcost.core.errors import InputError
from wordcost.core.text import align, bare, fold

_CONTRACTIONS = {
    "du": "de le",
    "des": "de les",
    "au": "à le",
    "aux": "à les",
    "duquel": "de lequel",
    "auquel": "à lequel",
}
_CONTRACTIONS |= {
    f"{a}{end}": f"{b} les{end}" for a, b in (("des", "de"), ("aux", "à")) for end in ("quels", "quelles")
}
_SHAPES = str.maketrans(
    {**dict.fromkeys("«»“”", '"'), **dict.fromkeys("–—", "-"), "…": "...", "œ": "oe", " ": "", "_": ""}
)


def _letters(text: str) -> str:
    """A form in which both sides agree: no spaces, one shape for each mark, and contractions spelt out."""
    return re.sub(r"[^\W_]+", lambda match: _CONTRACTIONS.get(match[0], match[0]), fold(text)).translate(_SHAPES)


def annotate(words: pd.DataFrame, sentences: list[Sentence], where: Path) -> pd.DataFrame:
    """`sentence`, `tree`, `tag`, `n_tokens` and `compound` for each word. Every text must be made of whole trees."""
    leaves = [list(tokens(sentence.tree)) for sentence in sentences]
    spellings = ["".join(_letters(token.form) for token in own) for own in leaves]
    index: dict[str, list[int]] = defaultdict(list)
    for number, spelling in enumerate(spellings):
        index[spelling].append(number)
    rows, previous = [], -1
    for text_id, text in words.groupby("text_id", sort=False):
        parts = [_letters(word) for word in text["word"]]
        whole, ends = "".join(parts), list(accumulate(map(len, parts)))
        cuts = _cut(whole, ends, index, max(map(len, spellings)))
        if cuts[-1] < len(whole):
            raise _mismatch(text_id, text, whole, ends, cuts[-1], sentences, spellings, where)
        owned: list[list[Token]] = [[] for _ in parts]
        trees = np.zeros((len(parts), 2), dtype=int)
        for ordinal, (start, stop) in enumerate(pairwise(cuts), 1):
            # Of trees with the same words, the one that follows the last is the likeliest.
            previous = min(index[whole[start:stop]], key=lambda number: (number <= previous, number))
            trees[np.searchsorted(ends, start, side="right") :] = ordinal, previous
            for token in leaves[previous]:
                length = len(_letters(token.form))
                # An empty token is the article inside the word before, as in du.
                first, last = align([start, start + length - 1] if length else [max(start - 1, 0)] * 2, ends)
                for word in range(first, last + 1):
                    owned[word].append(Token(token.form, token.tag, token.compound or last > first))
                start += length
        rows += [
            (ordinal, sentences[number].name, *_describe(own))
            for (ordinal, number), own in zip(trees, owned, strict=True)
        ]
    return pd.DataFrame(rows, columns=["sentence", "tree", "tag", "n_tokens", "compound"], index=words.index)


def _describe(own: list[Token]) -> tuple[str, int, int]:
    spoken = [token for token in own if bare(token.form) or not token.form] or own
    tags = [
        token.tag for i, token in enumerate(spoken) if not (i and token.compound and token.tag == spoken[i - 1].tag)
    ]
    return "+".join(tags), len(own), int(any(token.compound for token in own))


def _cut(whole: str, ends: list[int], index: dict[str, list[int]], longest: int) -> list[int]:
    """The word boundaries that divide as much of the text as can be into trees, taking long trees over short."""
    before = {0: 0}
    for start in [0, *ends]:
        if start in before:
            for stop in ends[
                np.searchsorted(ends, start, side="right") : np.searchsorted(ends, start + longest, side="right")
            ]:
                if whole[start:stop] in index:
                    before.setdefault(stop, start)
    cuts = [max(before)]
    while cuts[0]:
        cuts.insert(0, before[cuts[0]])
    return cuts


def _shared_length(one: str, other: str) -> int:
    return next((i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def _mismatch(
    text_id: str,
    text: pd.DataFrame,
    whole: str,
    ends: list[int],
    start: int,
    sentences: list[Sentence],
    spellings: list[str],
    where: Path,
) -> InputError:
    shared = [_shared_length(whole[start : start + len(spelling)], spelling) for spelling in spellings]
    best = int(np.argmax(shared))
    word = text.iloc[align([start + shared[best]], ends)[0]]
    return InputError(
        f"No tree matches text {text_id} at position {word['position']}, {word['word']!r}. The closest is "
        f"{sentences[best].name}, which goes on with {spellings[best][shared[best] :][:20]!r}.",
        remedy="Each text must be whole sentences of the treebank, with their punctuation.",
        path=where,
    )
