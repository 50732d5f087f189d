"""Finding displayed texts in annotated documents, and the displayed word of each token."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, islice
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Prefix

from wordcost.annotation.documents import Document, Token, Utterance
from wordcost.core.errors import InputError
from wordcost.core.languages import Language
from wordcost.core.text import plain_marks

_NO_LETTERS = re.compile(rf"[\W_{Language.apostrophes}]+")


def letters(text: str) -> str:
    """A text's letters and digits: what stays the same when it is tokenised, or its punctuation is normalised.

    >>> letters("« L’été ! »")
    'lété'
    """
    kept = _NO_LETTERS.sub("", unicodedata.normalize("NFC", text))
    return kept.lower() if kept.isascii() else "".join(letter.lower()[0] for letter in kept)


def _letter_offsets(text: str) -> np.ndarray:
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)
    return np.flatnonzero(np.isin(codes, [ord(character) for character in _NO_LETTERS.sub("", "".join(set(text)))]))


def place(texts: Mapping[str, str], documents: Sequence[Document], where: Path | str) -> dict[str, Document]:
    """Each text with its own sentences, their offsets now counting its characters.

    A text must be whole sentences of one document, equal in all but spaces, punctuation and case. Of several that
    fit, it takes one with its very punctuation, then the document of its name, then the next in order.
    """
    sentences = [(document, sentence) for document in documents for sentence in document.sentences]
    spelt = [letters(_text_of(*pair)) for pair in sentences]
    whole, bounds = "".join(spelt), [0, *accumulate(map(len, spelt))]
    numbers = {bound: number for number, bound in enumerate(bounds)}
    placed, cursor = {}, 0
    for name, text in texts.items():
        wanted = letters(text)
        ranks = {
            start: (*_unlikeness(name, text, sentences[numbers[start] : numbers[start + len(wanted)]]), start < cursor)
            for start in (_starts(whole, wanted, numbers) if wanted else [cursor])
        }
        if not ranks:
            raise _mismatch(name, text, whole, bounds, where)
        start = min(ranks, key=ranks.__getitem__)
        cursor = start + len(wanted)
        own = sentences[numbers[start] : numbers[cursor]]
        if any(document is not own[0][0] for document, _ in own):
            cause = f"Text {name} is spread over several documents, and chains do not cross from one to another."
            raise InputError(cause, remedy="Annotate it as one document.", path=where)
        placed[name] = (
            _moved(own[0][0], [sentence for _, sentence in own], name, text) if own else Document(name, text, ())
        )
    return placed


def _text_of(document: Document, sentence: Utterance) -> str:
    return document.text[sentence.tokens[0].start : sentence.tokens[-1].end]


def _starts(whole: str, wanted: str, bounds: Mapping[int, int]) -> Iterator[int]:
    start = -1
    while (start := whole.find(wanted, start + 1)) >= 0:
        if start in bounds and start + len(wanted) in bounds:
            yield start


def _unlikeness(name: str, text: str, own: Sequence[tuple[Document, Utterance]]) -> tuple[bool, bool]:
    """Conditions of an experiment may differ in a comma alone, or only in their annotation."""
    written = "".join(_text_of(*pair) for pair in own)
    return "".join(plain_marks(written).split()) != "".join(plain_marks(text).split()), any(
        document.name != name for document, _ in own
    )


def _moved(document: Document, sentences: list[Utterance], name: str, text: str) -> Document:
    """The n-th letter of the sentences is the n-th of the text. A mark keeps its distance from the letter before."""
    low, high = sentences[0].tokens[0].start, sentences[-1].tokens[-1].end
    theirs, ours = _letter_offsets(document.text[low:high]) + low, _letter_offsets(text)
    tokens = [token for sentence in sentences for token in sentence.tokens]
    forms, starts, ends, *others = zip(*tokens, strict=True)
    edges = np.array([starts, np.subtract(ends, 1)])
    nearest = np.maximum(np.searchsorted(theirs, edges, side="right") - 1, 0)
    moved = np.clip(ours[nearest] + edges - theirs[nearest], 0, np.r_[ours[1:] - 1, len(text) - 1][nearest])
    placed = map(Token, forms, moved[0].tolist(), (moved[1] + 1).tolist(), *others)
    own = [Utterance(tuple(islice(placed, len(sentence.tokens))), sentence.mentions) for sentence in sentences]
    return replace(document, name=name, text=text, sentences=tuple(own))


def _mismatch(name: str, text: str, whole: str, bounds: list[int], where: Path | str) -> InputError:
    wanted = letters(text)
    starts = [start for start in bounds if whole.startswith(wanted[:12], start)] or [0]
    shared, start = max((Prefix.similarity(whole[start : start + len(wanted)], wanted), start) for start in starts)
    offset = [*_letter_offsets(text).tolist(), len(text)][shared]
    offset = text.rfind(" ", 0, offset) + 1
    return InputError(
        f"The annotation does not have text {name}. They part at {text[offset : offset + 30]!r}, where the "
        f"annotation goes on with the letters {whole[start + shared : start + shared + 20]!r}.",
        remedy="Each text must be whole sentences of one document, spelt as they were displayed.",
        path=where,
    )
