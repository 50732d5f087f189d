"""A sentence cut off at a pronoun. Raw text is parsed again up to there; a given parse loses its later arcs."""

import re
from collections.abc import Iterator

from wordcost.anaphora.mentions.lexicon import Lexicon
from wordcost.anaphora.mentions.phrases import Phrase
from wordcost.annotation.documents import Document, Token, Utterance
from wordcost.annotation.tagging import parse_spans
from wordcost.core.text import plain_marks

_CONJUNCTION = re.compile(r"\s(?:because|(?:parce\s+|puis|lors|tandis\s+|pendant\s+)qu[e'])$", re.IGNORECASE)


def up_to(document: Document, pronoun: Phrase, lexicon: Lexicon) -> Utterance:
    """The sentence before a pronoun, and then the pronoun with nothing but its spelling."""
    sentence = document.sentences[pronoun.sentence]
    token, before = sentence.tokens[pronoun.start], sentence.part(0, pronoun.start).tokens
    form = plain_marks(token.form).rpartition("-")[2]
    if document.is_raw:
        start = sentence.tokens[0].start
        # How dit-il and a-t-il are divided depends on what follows them, so their hyphens are left out.
        read = plain_marks(document.text[start : token.end - len(form)])
        end = start + len(read.removesuffix("-").removesuffix("-t").rstrip())
        # A parser hangs a conjunction that opens nothing on the noun before it, so it does not get to see one.
        dangling = _CONJUNCTION.search(plain_marks(document.text[start:end])) if lexicon.format > 1 else None
        spans = [(start, start + dangling.start() if dangling else end)]
        before = next((part.tokens for part in parse_spans(document.text, spans, lexicon.language)[::-1]), ())
        if dangling:
            before = (*before, *_conjunction(dangling, start))
    bare = Token(form, token.end - len(form), token.end, form)
    return Utterance((*before, bare), sentence.part(0, pronoun.end).mentions)


def _conjunction(words: re.Match[str], offset: int) -> Iterator[Token]:
    for word in re.finditer(r"\S+", words[0]):
        start = offset + words.start() + word.start()
        yield Token(word[0], start, start + len(word[0]), word[0].lower(), "SCONJ")
