"""Parsing again where the parser has taken a clause's verb for part of a noun phrase, as it does in short sentences."""

from collections.abc import Iterator
from itertools import pairwise

from wordcost.anaphora.mentions.lexicon import Lexicon
from wordcost.anaphora.mentions.parse import Parse
from wordcost.annotation.documents import Utterance
from wordcost.annotation.tagging import parse_tokens

# Words that no parser mistakes. They stand in for the verb and the names around it.
_PLAIN_VERB = {"en": "followed", "fr": "regardait"}
_PLAIN_NAME = {"en": "Jennifer", "fr": "Sébastien"}
_WITHIN_PHRASES = ("acl", "amod", "flat", "compound", "nmod", "appos", "dep")
_SAME_IN_THE_PAST = ("hurt", "hit", "beat", "upset")
_NAMING = ("call", "name", "appeler", "nommer")
_OBJECTS = ("obj", "iobj", "nsubj", "obl")


def repaired(sentence: Utterance, lexicon: Lexicon) -> Utterance:
    """The sentence with a sound parse of each simple clause. Its words and their lemmas stay."""
    parse = Parse(sentence, lexicon)
    verbs = [verb for start, end in _clauses(parse) if (verb := _lost_verb(parse, start, end)) is not None]
    if not verbs:
        return sentence
    names = [i for verb in verbs for i in (verb - 1, verb + 1) if i < len(parse.tokens) and _is_name(parse, i)]
    plain = dict.fromkeys(names, _PLAIN_NAME[lexicon.language]) | dict.fromkeys(verbs, _PLAIN_VERB[lexicon.language])
    tokens = tuple(token._replace(form=plain.get(i, token.form)) for i, token in enumerate(sentence.tokens))
    parsed = list(parse_tokens(Utterance(tokens), lexicon.language).tokens)
    for i in plain:
        old = sentence.tokens[i]
        lemma, features = (parse.dictionary_lemma(i), parsed[i].features) if i in verbs else (old.form, "Number=Sing")
        parsed[i] = parsed[i]._replace(form=old.form, lemma=lemma, features=features)
    return Utterance(tuple(parsed), sentence.mentions)


def _clauses(parse: Parse) -> Iterator[tuple[int, int]]:
    """The stretches between connectives and punctuation that start the sentence or follow a connective."""
    connectives = parse.lexicon.connectives
    breaks = [i for i, word in enumerate(parse.words) if word in connectives or not any(map(str.isalnum, word))]
    for before, end in pairwise([-1, *breaks, len(parse.words)]):
        if before < 0 or parse.words[before] in connectives:
            yield before + 1, end


def _lost_verb(parse: Parse, start: int, end: int) -> int | None:
    """A known verb between a noun phrase and the next, which the parse does not make their verb."""
    finite = [
        i for i in range(start, end) if parse.tags[i] in ("VERB", "AUX") and parse.relations[i] not in _WITHIN_PHRASES
    ]
    for i in range(start + 1, end):
        if finite in ([], [i]) and _looks_finite(parse, i) and _is_between_phrases(parse, i):
            has_subject = any(child < i for child in parse.dependents(i, "nsubj"))
            has_name = i + 1 < end and _is_name(parse, i + 1)
            has_object = not has_name or any(child > i for child in parse.dependents(i, *_OBJECTS, "ccomp"))
            return None if finite and has_subject and has_object else i
    return None


def _looks_finite(parse: Parse, i: int) -> bool:
    word, lemma, lexicon = parse.words[i], parse.dictionary_lemma(i), parse.lexicon
    if not parse.tokens[i].form.islower() or word.endswith(("ing", "ant")) or lemma in _NAMING:
        return False
    return lemma in lexicon.verbs and (lemma != word or word in _SAME_IN_THE_PAST)


def _is_between_phrases(parse: Parse, i: int) -> bool:
    if parse.tags[i - 1] not in ("NOUN", "PROPN", "PRON") and not _is_name(parse, i - 1):
        return False
    if i + 1 == len(parse.words) or _is_name(parse, i + 1):
        return _is_name(parse, i - 1) or parse.words[max(i - 2, 0)] in parse.lexicon.determiners
    after, lexicon = parse.words[i + 1], parse.lexicon
    if f"{parse.dictionary_lemma(i)}_{after}" in lexicon.causality:
        return True
    return after in lexicon.pronouns or lexicon.determiners.get(after) == "definite" or after in ("a", "un", "une")


def _is_name(parse: Parse, i: int) -> bool:
    word, lexicon = parse.words[i], parse.lexicon
    is_other = word in lexicon.pronouns or word in lexicon.speakers or word in lexicon.determiners
    return (
        parse.tokens[i].form.istitle()
        and not is_other
        and (i > 0 or word in lexicon.first_names or parse.tags[i] == "PROPN")
    )
