"""Words, sentences and character offsets."""

import hashlib
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from wordcost.core.errors import warn
from wordcost.core.languages import Language, language_of

Span = tuple[int, int]

# French sets these marks off by a space, but they are no more words than a comma is.
_WORD = re.compile(r"(?:[«‹]\s+)*\S+(?:\s+[»›!?;:][»›!?;:.,…)\]”\"]*(?!\S))*")
_CLOSING = "'\"”»›)] "
_OPENING = "'\"‘“«‹([—–- "
_PLAIN_MARKS = str.maketrans(dict.fromkeys(Language.apostrophes, "'") | dict.fromkeys(Language.hyphens, "-"))


def plain_spaces(text: str) -> str:
    """Turn every run of line wraps, tabs and no-break spaces into one space; drop invisible breaks."""
    return " ".join(re.sub("[\u00ad\u200b\u2060]", "", unicodedata.normalize("NFC", text)).split())


def plain_marks(text: str) -> str:
    """The text with one shape of apostrophe and one of hyphen. Every character keeps its offset."""
    return text.translate(_PLAIN_MARKS)


def word_spans(text: str) -> list[Span]:
    """Where each displayed word starts and ends, with its punctuation attached.

    >>> text = "« Viens ! » dit-elle."
    >>> [text[start:end] for start, end in word_spans(text)]
    ['« Viens ! »', 'dit-elle.']
    """
    return [match.span() for match in _WORD.finditer(text)]


def number_sentences(words: Sequence[str], language: str) -> list[int]:
    """Each word's sentence, from 1. One ends at a stop before a capital, unless after a title or initial.

    >>> number_sentences(["Dr.", "Lee", "left.", "'Why?'", "she", "asked."], "en")
    [1, 1, 1, 2, 2, 2]
    """
    rules, words = language_of(language), [plain_marks(word) for word in words]
    numbers = [1] if words else []
    for i in range(1, len(words)):
        # A straight quote on its own may close the sentence before it.
        before = "".join(words[max(i - 2, 0) : i] if words[i - 1] in ("'", '"') else words[i - 1]).lstrip(_OPENING)
        abbreviated = before.endswith(".") and rules.is_title_or_initial(before[:-1])
        # The words after this one have no say, so that incremental measures stay so.
        letter = words[i].lstrip(_OPENING)[:1]
        opens = letter.isupper() or letter.isdigit() or (not letter and words[i][0] not in "'\"")
        starts = before.rstrip(_CLOSING).endswith(tuple(rules.stops)) and not abbreviated and opens
        numbers.append(numbers[-1] + starts)
    return numbers


def fold(text: str) -> str:
    """Lower case, with one shape of apostrophe and one of hyphen."""
    return plain_marks(text).lower()


def bare(word: str) -> str:
    """A word without its outer punctuation.

    >>> bare("« l'été, »")
    "l'été"
    """
    kept = [i for i, character in enumerate(word) if unicodedata.category(character)[0] in "LNM"]
    return word[kept[0] : kept[-1] + 1] if kept else ""


def same_spelling(one: str, other: str) -> bool:
    """Whether two words differ in nothing but the shape of their spaces, apostrophes and hyphens."""
    return plain_marks(plain_spaces(one)) == plain_marks(plain_spaces(other))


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
