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
# What can stand alone after a sentence's stop. German and Danish also close with what English and French open with.
_CLOSING = "'\"”»›)]」』\uff09"
_OPENING = "'\"‘“«‹([—–- „\u201a¿¡»›「『\uff08"
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_ODD_SPACE = re.compile(r"[^\S \t\n\r]")
_REVERSED = re.compile(rf"(?<=[^\W\d_])[{Language.reversed_apostrophes}]")
_PLAIN_MARKS = str.maketrans(dict.fromkeys(Language.apostrophes, "'") | dict.fromkeys(Language.hyphens, "-"))


def plain_spaces(text: str) -> str:
    """Turn every run of line wraps, tabs and no-break spaces into one space; drop invisible breaks."""
    return " ".join(_composed(text).split())


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def plain_marks(text: str) -> str:
    """The text with one shape of apostrophe and one of hyphen. Every character keeps its offset."""
    return _REVERSED.sub("'", text).translate(_PLAIN_MARKS)


def word_spans(text: str) -> list[Span]:
    """Where each displayed word starts and ends, with its punctuation attached.

    >>> text = "« Viens ! » dit-elle."
    >>> [text[start:end] for start, end in word_spans(text)]
    ['« Viens ! »', 'dit-elle.']
    """
    return [match.span() for match in _WORD.finditer(text)]


def number_sentences(words: Sequence[str], language: str) -> list[int]:
    """Each word's sentence, from 1. One ends at a stop, unless after a title or initial, or before a small letter.

    >>> number_sentences(["Dr.", "Lee", "left.", "'Why?'", "she", "asked."], "en")
    [1, 1, 1, 2, 2, 2]
    """
    rules, words = language_of(language), [plain_marks(word) for word in words]
    numbers = [1] if words else []
    for i in range(1, len(words)):
        before = _last_word(words, i).lstrip(_OPENING)
        abbreviated = before.endswith(".") and rules.is_title_or_initial(before[:-1])
        # The words after this one have no say, so that incremental measures stay so.
        letter = words[i].lstrip(_OPENING)[:1]
        opens = (letter.isalnum() and not letter.islower()) if letter else words[i][0] not in _CLOSING
        ended = before.rstrip(_CLOSING + " “‘«‹").endswith(tuple(rules.stops))
        numbers.append(numbers[-1] + (ended and not abbreviated and opens))
    return numbers


def _last_word(words: Sequence[str], stop: int) -> str:
    """The word before `stop`, put together again if its full stop or closing marks stand on their own."""
    first = stop - 1
    while first > max(stop - 5, 0) and (words[first] == "." or not words[first].strip(_CLOSING)):
        first -= 1
    return "".join(words[first:stop])


def fold(text: str) -> str:
    """The spelling under which a word is looked up: lower case, composed, with plain apostrophes, hyphens and spaces.

    >>> fold("Qu’a\\u2011t\\u2011il\\u202f?")
    "qu'a-t-il ?"
    """
    return _ODD_SPACE.sub(" ", plain_marks(_composed(text))).lower()


def bare(word: str) -> str:
    """A word without its outer punctuation.

    >>> bare("« l'été, »")
    "l'été"
    """
    # Unicode counts some apostrophes as letters.
    kept = [
        i for i, one in enumerate(word) if unicodedata.category(one)[0] in "LNM" and one not in Language.apostrophes
    ]
    return word[kept[0] : kept[-1] + 1] if kept else ""


def outer_marks(word: str) -> tuple[str, str, str]:
    """A word's opening punctuation, the word itself, and its closing punctuation.

    >>> outer_marks("(U.S.),")
    ('(', 'U.S', '.),')
    """
    core = bare(word)
    return word.partition(core) if core else (word, "", "")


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
