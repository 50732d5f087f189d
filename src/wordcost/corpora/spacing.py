"""Where spaces stood between the words of a list, which does not record them."""

import re
from collections.abc import Iterator, Sequence

from wordcost.core.languages import Language
from wordcost.core.text import bare, fold, outer_marks

_CLOSES = frozenset(".,;:!?…)]}%”»›\u0964\u0965\u060c\u061b\u061f\u06d4")
_OPENS = frozenset("([{“‘«‹„\u201a¿¡")
# Quotation marks that open in some languages and close in others: what opens, and what then closes.
_PAIRS = {"„": "“”", "\u201a": "‘'", "“": "”", "‘": "'", "«": "»", "‹": "›", "»": "«»", '"': '"', "'": "'", "``": ""}
# Thai, Lao, Tibetan, Burmese and Khmer; Chinese and Japanese, with their punctuation.
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uff00-\uff9f\U00020000-\U0003ffff]")


def spaces_before(words: Sequence[str], language: Language) -> list[bool]:
    """For each word of a text, whether a space stands before it. Later words have no say.

    Punctuation and clitics that are listed apart join their word, as the language is usually written.

    >>> from wordcost.core.languages import ENGLISH
    >>> spaces_before(["She", "did", "n't", "(", "yet", ")", "."], ENGLISH)
    [False, True, False, True, False, False, False]
    """
    folded = [fold(word) for word in words]
    spaces, before, joins_next = [], "", True
    for word, side in zip(folded, _sides(folded, language), strict=True):
        joins_last = side == "closes" and word[0] not in language.spaced_marks
        joins_last = joins_last or _leans_back(word, language) or _run_together(before, word, language)
        spaces.append(not (joins_next or joins_last))
        joins_next = (side == "opens" and word[-1] not in language.spaced_marks) or _is_elided(word, language)
        before = word
    return spaces


def _sides(words: Sequence[str], language: Language) -> Iterator[str]:
    """For punctuation on its own, whether it `opens` or `closes`. A quotation mark closes the one that is open."""
    awaited: list[str] = []
    for i, word in enumerate(words):
        if _leans_back(word, language):
            yield ""
        elif bare(word):
            head, _, tail = outer_marks(word)
            awaited += filter(None, map(_PAIRS.get, head))
            if awaited and any(mark in awaited[-1] for mark in tail):
                awaited.pop()
            yield ""
        elif awaited and word in tuple(awaited[-1]):
            awaited.pop()
            yield "closes"
        elif word == "''" or (word == "'" and i and words[i - 1].endswith("s") and words[i - 1] != "'s"):
            yield "closes"
        elif word in _PAIRS:
            awaited += filter(None, [_PAIRS[word]])
            yield "opens"
        elif word[0] in _CLOSES:
            if awaited and word[-1] in awaited[-1]:
                awaited.pop()
            yield "closes"
        else:
            yield "opens" if _OPENS.issuperset(word) else ""


def _leans_back(word: str, language: Language) -> bool:
    word = word.rstrip(".,;:!?… ")
    return word in language.contractions or (word[:1] == "-" and word[1:].removeprefix("t-") in language.enclitics)


def _is_elided(word: str, language: Language) -> bool:
    return word.endswith("'") and f"{bare(word)}'" in language.elisions


def _run_together(before: str, word: str, language: Language) -> bool:
    """Words of another script keep the space between them, as in New York."""
    edges = [before[-1:], word[:1]]
    if language.spaced:
        return all(map(_UNSPACED.match, edges))
    return not all(edge.isalnum() and not _UNSPACED.match(edge) for edge in edges)
