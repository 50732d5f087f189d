"""Words, sentences and character offsets."""

import hashlib
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from wordcost.core.errors import warn

Span = tuple[int, int]

# French sets these marks off by a space, but they are no more words than a comma is.
_WORD = re.compile(r"(?:[«‹]\s+)*\S+(?:\s+[»›!?;:][»›!?;:.,…)\]”\"]*(?!\S))*")
_STOP = re.compile(r"[.!?…][\s'\"’”»›)\]]*$")
_OPENING = "'\"‘“«‹([—–- "
_TITLES = {
    "en": "mr mrs ms dr prof st jr sr vs cf fig mt gen col capt lt sgt rev e.g i.e",
    "fr": "m mm mme mlle dr pr st ste cf fig p pp av bd env ex j.-c",
}
_APOSTROPHES = str.maketrans("’ʼ", "''")


def plain_spaces(text: str) -> str:
    """Turn every run of line wraps, tabs and no-break spaces into one space; drop invisible breaks."""
    return " ".join(re.sub("[\u00ad\u200b\u2060]", "", unicodedata.normalize("NFC", text)).split())


def word_spans(text: str) -> list[Span]:
    """Where each displayed word starts and ends, with its punctuation attached.

    >>> text = "« Viens ! » dit-elle."
    >>> [text[start:end] for start, end in word_spans(text)]
    ['« Viens ! »', 'dit-elle.']
    """
    return [match.span() for match in _WORD.finditer(text)]


def is_title_or_initial(stem: str, language: str) -> bool:
    """Whether a full stop after this belongs to it, and ends no sentence."""
    return stem.lower() in _TITLES.get(language, "").split() or (len(stem) == 1 and stem.isupper() and stem != "I")


def number_sentences(words: Sequence[str], language: str) -> list[int]:
    """Each word's sentence, from 1. One ends at a stop before a capital, unless after a title or initial.

    >>> number_sentences(["Dr.", "Lee", "left.", "'Why?'", "she", "asked."], "en")
    [1, 1, 1, 2, 2, 2]
    """
    numbers = [1] if words else []
    for i in range(1, len(words)):
        # A straight quote on its own may close the sentence before it.
        before = "".join(words[max(i - 2, 0) : i] if words[i - 1] in ("'", '"') else words[i - 1]).lstrip(_OPENING)
        abbreviated = before.endswith(".") and is_title_or_initial(before[:-1], language)
        # The words after this one have no say, so that incremental measures stay so.
        letter = words[i].lstrip(_OPENING)[:1]
        opens = letter.isupper() or letter.isdigit() or (not letter and words[i][0] not in "'\"")
        starts = bool(_STOP.search(before)) and not abbreviated and opens
        numbers.append(numbers[-1] + starts)
    return numbers


def fold(text: str) -> str:
    """Lower case, with one kind of apostrophe."""
    return text.translate(_APOSTROPHES).lower()


def bare(word: str) -> str:
    """A word without its outer punctuation.

    >>> bare("« l'été, »")
    "l'été"
    """
    kept = [i for i, character in enumerate(word) if unicodedata.category(character)[0] in "LNM"]
    return word[kept[0] : kept[-1] + 1] if kept else ""


def same_spelling(one: str, other: str) -> bool:
    """Whether two words differ in nothing but the shape of their spaces and apostrophes."""
    return plain_spaces(one).translate(_APOSTROPHES) == plain_spaces(other).translate(_APOSTROPHES)


def sentence_mark(words: Iterable[str]) -> str:
    """A short checksum by which a model recognises a sentence that it was trained on, however it is tokenised."""
    return hashlib.blake2s(re.sub(r"[\W_]", "", fold("".join(words))).encode(), digest_size=6).hexdigest()


def warn_if_seen(sentences: Sequence[Sequence[str]], marks: Collection[str], model: str) -> None:
    """Warn if more of a text was in a model's training data than stock phrases explain."""
    seen = [len(sentence) for sentence in sentences if sentence_mark(sentence) in marks]
    n_words = sum(map(len, sentences))
    if max(seen, default=0) >= 8 or sum(seen) > n_words / 10:
        warn(
            f"The {model} was trained on the text that it scores ({sum(seen):,} of {n_words:,} words), "
            "so those words look too easy."
        )


def join_words(words: Sequence[str], starts: Sequence[int]) -> str:
    """The text that words at these offsets make, from the first of them on.

    >>> join_words(["anti-", "war", "song"], [10, 15, 19])
    'anti-war song'
    """
    ends = [start + len(word) for word, start in zip(words, starts, strict=True)]
    return "".join(
        " " * (start - end) + word for word, start, end in zip(words, starts, [*starts[:1], *ends], strict=False)
    )


def align(token_starts: Sequence[int], word_ends: Sequence[int]) -> np.ndarray:
    """The index of the word that each token belongs to. A space belongs to the word after it.

    >>> align([0, 2, 4, 5], [4, 9]).tolist()
    [0, 0, 1, 1]
    """
    return np.minimum(np.searchsorted(word_ends, token_starts, side="right"), len(word_ends) - 1)
