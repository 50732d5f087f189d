"""Tags and parses from spaCy. Each sentence is parsed alone, so that no later one can change it."""

import importlib.util
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any

from wordcost.annotation.dependencies import universal
from wordcost.annotation.documents import Document, Token, Utterance, in_pieces
from wordcost.core.errors import UnavailableError, require_extra
from wordcost.core.languages import language_of
from wordcost.core.text import Span, fold, number_sentences, plain_marks, word_spans

MODELS = {"en": "en_core_web_md", "fr": "fr_core_news_md"}
_QUOTES = str.maketrans("‘“”", '\'""')


def _plain(text: str) -> str:
    """The models learnt from plain apostrophes, hyphens and quotation marks."""
    return plain_marks(text).translate(_QUOTES)


def require_tagger(language: str) -> None:
    """Stop unless spaCy and its model for the language are installed."""
    download = f"python -m spacy download {MODELS[language]}"
    require_extra("parse", "Text without a parse", "spacy", advice=f"and then: {download}")
    if importlib.util.find_spec(MODELS[language]) is None:
        cause = f"Text without a parse needs spaCy's model {MODELS[language]}, which is not installed."
        raise UnavailableError(cause, remedy=f"Run: {download}")


@cache
def _pipeline(language: str) -> Any:
    require_tagger(language)
    return importlib.import_module(MODELS[language]).load(exclude=["ner"])


def tagger_version(language: str) -> dict[str, str]:
    """The model's name and version."""
    require_tagger(language)
    return {MODELS[language]: importlib.import_module(MODELS[language]).__version__}


def parse_spans(text: str, spans: Sequence[Span], language: str) -> list[Utterance]:
    """Tokenise and parse these stretches of a text, each as one sentence."""
    tokenise = _pipeline(language).make_doc
    sentences = []
    for start, end in spans:
        plain = plain_marks(text[start:end])
        places = [
            (start + token.idx, start + token.idx + len(token))
            for token in tokenise(_plain(plain))
            if not token.is_space
        ]
        # The tokeniser splits an elided word from its apostrophe when nothing follows.
        if len(places) > 1 and fold(text[places[-2][0] : end]) in language_of(language).elisions:
            places[-2:] = [(places[-2][0], end)]
        sentences.append(Utterance(tuple(Token(plain[low - start : high - start], low, high) for low, high in places)))
    return list(_parse(list(in_pieces(sentences)), language))


def parse_text(name: str, text: str, language: str, spans: Sequence[Span] | None = None) -> Document:
    """A document from raw text, and the offsets of its sentences if they are known."""
    if spans is None:
        words = word_spans(text)
        numbers = number_sentences([text[start:end] for start, end in words], language)
        sentences = [[word for word, _ in own] for _, own in groupby(zip(words, numbers, strict=True), itemgetter(1))]
        spans = [(own[0][0], own[-1][1]) for own in sentences]
    return Document(name, text, tuple(parse_spans(text, spans, language)), is_raw=True)


def with_parse(document: Document, language: str) -> Document:
    """The document, parsed on its own tokens if it came with no parse."""
    if not document.is_unparsed or not document.sentences:
        return document
    return replace(document, sentences=tuple(_parse(document.sentences, language)))


def parse_tokens(sentence: Utterance, language: str) -> Utterance:
    """One sentence, parsed anew on its own tokens."""
    return next(_parse([sentence], language))


def _parse(sentences: Sequence[Utterance], language: str) -> Iterator[Utterance]:
    nlp = _pipeline(language)
    sentences = [sentence for sentence in sentences if sentence.tokens]
    for sentence, parsed in zip(sentences, nlp.pipe(_docs(sentences, nlp.vocab), batch_size=64), strict=True):
        tokens = [
            token._replace(
                lemma=new.lemma_,
                tag=new.pos_,
                features=str(new.morph),
                head=-1 if new.head.i == new.i else new.head.i,
                relation=new.dep_,
            )
            for token, new in zip(sentence.tokens, parsed, strict=True)
        ]
        yield Utterance(tuple(universal(tokens)), sentence.mentions)


def _docs(sentences: Iterable[Utterance], vocabulary: Any) -> Iterator[Any]:
    from spacy.tokens import Doc

    for sentence in sentences:
        tokens = sentence.tokens
        spaces = [after.start > token.end for token, after in pairwise(tokens)]
        words = [_plain(token.form) for token in tokens]
        yield Doc(vocabulary, words=words, spaces=[*spaces, False], sent_starts=[True, *[False] * len(spaces)])
