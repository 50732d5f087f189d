"""Parsing again where the parser has taken a clause's verb for part of a noun phrase, as it does in short sentences."""

from collections.abc import Iterator
from itertools import pairwise

import simplemma

from wordcost.anaphora.mentions.lexicon import Lexicon
from wordcost.anaphora.mentions.parse import Parse
from wordcost.annotation.documents import Utterance
from wordcost.annotation.tagging import parse_tokens

# Words that no parser mistakes. They stand in for the verb and the names around it.
_PLAIN_VERB = {"en": "followed", "fr": "regardait"}
_PLAIN_PARTICIPLE = "regardé"
_AUXILIARIES = ("a", "ont", "avait", "avaient")
_PLAIN_NAME = {"en": "Jennifer", "fr": "Sébastien"}
_WITHIN_PHRASES = ("acl", "amod", "flat", "compound", "nmod", "appos", "dep")
_SAME_IN_THE_PAST = ("hurt", "hit", "beat", "upset")
_ARTICLES, _SUBJECTS = ("le", "la", "les", "l'"), ("elle", "elles", "nous", "vous", "qui")
_NAMING = ("call", "name", "appeler", "nommer")
_OBJECTS = ("obj", "iobj", "ccomp")


def repaired(sentence: Utterance, lexicon: Lexicon) -> Utterance:
    """The sentence with a sound parse of each simple clause. Its words and their lemmas stay."""
    parse = Parse(sentence, lexicon)
    verbs = [verb for start, end in _clauses(parse) if (verb := _lost_verb(parse, start, end)) is not None]
    if not verbs:
        return sentence
    names = [
        i
        for verb in verbs
        for i in (_opening(parse, verb) - 1, verb + 1)
        if i < len(parse.tokens) and _is_name(parse, i)
    ]
    plain = dict.fromkeys(names, _PLAIN_NAME[lexicon.language]) | dict.fromkeys(verbs, _PLAIN_VERB[lexicon.language])
    plain |= {verb: _PLAIN_PARTICIPLE for verb in verbs if _opening(parse, verb) < verb}
    tokens = tuple(token._replace(form=plain.get(i, token.form)) for i, token in enumerate(sentence.tokens))
    parsed = list(parse_tokens(Utterance(tokens), lexicon.language).tokens)
    for i in plain:
        old = sentence.tokens[i]
        lemma, features = (_infinitive(parse, i), parsed[i].features) if i in verbs else (old.form, "Number=Sing")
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
        if set(finite) <= {i} and _follows_clitic(parse, start, i):
            return None if finite and parse.relations[i - 1] != "det" else i
        if set(finite) <= {_opening(parse, i), i} and _looks_finite(parse, i) and _is_between_phrases(parse, i):
            has_subject = any(child < i for child in parse.dependents(i, "nsubj"))
            has_name = i + 1 < end and _is_name(parse, i + 1)
            has_object = not has_name or any(child > i for child in parse.dependents(i, *_OBJECTS))
            return None if i in finite and has_subject and has_object else i
    return None


def _opening(parse: Parse, verb: int) -> int:
    """A French participle's auxiliary, or else the verb itself."""
    return verb - (parse.lexicon.language == "fr" and verb > 1 and parse.words[verb - 1] in _AUXILIARIES)


def _infinitive(parse: Parse, i: int) -> str:
    """The word's lemma if it is a verb. A French dictionary takes "critique" and "félicité" for nouns."""
    word, lemma = parse.words[i], parse.dictionary_lemma(i)
    guess = f"{word[:-2]}yer" if word.endswith("aie") else f"{word[:-1]}er"
    is_verb_too = parse.lexicon.language == "fr" and lemma == word and word.endswith(("e", "é"))
    return guess if is_verb_too and simplemma.is_known(guess, "fr") else lemma


def _follows_clitic(parse: Parse, start: int, i: int) -> bool:
    """As in "Elle la critique", where a tagger sees an article and a noun."""
    subject = range(start, i - 1)
    if parse.words[i - 1] not in _ARTICLES or not subject or not parse.tokens[i].form.islower():
        return False
    is_one_word = len(subject) == 1 and (_is_name(parse, start) or parse.words[start] in _SUBJECTS)
    is_noun = len(subject) == 2 and parse.words[start] in parse.lexicon.determiners and parse.tags[start + 1] == "NOUN"
    lemma = _infinitive(parse, i)
    return (is_one_word or is_noun) and lemma != parse.words[i] and lemma.endswith(("er", "ir", "re"))


def _looks_finite(parse: Parse, i: int) -> bool:
    word, lemma, lexicon = parse.words[i], _infinitive(parse, i), parse.lexicon
    if not parse.tokens[i].form.islower() or word.endswith(("ing", "ant")) or lemma in _NAMING:
        return False
    return lemma in lexicon.verbs and (lemma != word or word in _SAME_IN_THE_PAST)


def _is_between_phrases(parse: Parse, i: int) -> bool:
    before = _opening(parse, i) - 1
    if parse.tags[before] not in ("NOUN", "PROPN", "PRON") and not _is_name(parse, before):
        return False
    if i + 1 == len(parse.words) or _is_name(parse, i + 1):
        return _is_name(parse, before) or parse.words[max(before - 1, 0)] in parse.lexicon.determiners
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
