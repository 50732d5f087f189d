"""A mention described: its form, what it agrees with, and its place in its sentence."""

from collections.abc import Hashable
from dataclasses import dataclass

from wordcost.anaphora.mentions.lexicon import Pronoun
from wordcost.anaphora.mentions.parse import CLAUSES, NOMINAL, Parse
from wordcost.annotation.documents import Mention

UNKNOWN = "unknown"
NOUNS = ("name", "definite", "indefinite", "demonstrative", "possessed", "quantified", "bare", "coordination")
_ROLES = {
    "nsubj": "subject",
    "csubj": "subject",
    "obj": "object",
    "iobj": "indirect object",
    "obl": "oblique",
    "nmod": "modifier",
    "compound": "compound",
    "flat": "compound",
    "amod": "compound",
    "appos": "apposition",
    "dislocated": "topic",
    "xcomp": "predicate",
}
_VALUES = {"Masc": "masculine", "Fem": "feminine", "Sing": "singular", "Plur": "plural", "Ptan": "plural"}
_CONTRACTED = ("du", "au", "aux", "des")
_PLURAL = ("les", "des", "aux", "ces", "ses", "mes", "tes", "nos", "vos", "leurs")
_ARTICLES = {
    **dict.fromkeys(("le", "un", "du", "au", "ce", "cet"), "masculine"),
    **dict.fromkeys(("la", "une", "cette", "sa", "ma", "ta"), "feminine"),
}


@dataclass(slots=True)
class Phrase:
    """`start`, `end`, `head` and `governor` count tokens of its sentence; `offsets` count characters of the text.

    `core` has the offsets of its head, or of all of a name. `bias` is its verb's implicit causality towards it, and
    `restriction` the word that says whose or which it is.
    """

    sentence: int
    start: int
    end: int
    head: int
    offsets: tuple[int, int]
    place: int
    chain: str | None
    lemma: str
    form: str = "other"
    pronoun: Pronoun | None = None
    gender: str = UNKNOWN
    number: str = UNKNOWN
    kind: str = UNKNOWN
    names: tuple[str, ...] = ()
    modifiers: frozenset[str] = frozenset()
    role: str = "other"
    governor: int = -1
    verb: str = ""
    depth: int = 0
    prepositional: bool = False
    conjunct: bool = False
    passive: bool = False
    marked: str = ""
    quoted: bool = False
    rank: int = 0
    repeats: int = 0
    entity: Hashable = None
    core: tuple[int, int] = (0, 0)
    bias: float | None = None
    restriction: str = ""

    @property
    def is_pronominal(self) -> bool:
        """Whether it is a pronoun of any kind, or a verb that stands for its silent subject."""
        return self.form not in (*NOUNS, "clause", "other")


def describe(parse: Parse, mention: Mention, sentence: int) -> Phrase:
    """Everything about a mention that does not depend on other sentences. Gold features outrank derived ones."""
    start, end, tokens = mention.start, mention.end, parse.tokens
    head = parse.head_of(start, end)
    offsets = (tokens[start].start, tokens[end - 1].end)
    phrase = Phrase(sentence, start, end, head, offsets, tokens[head].start, mention.chain, parse.lemma(head))
    phrase.core, given = (tokens[head].start, tokens[head].end), mention.given or {}
    if not (end - start == 1 and given.get("category") != "noun" and _as_pronoun(parse, phrase)):
        _as_noun(parse, phrase)
    _place(parse, phrase)
    phrase.bias = _bias(parse, phrase)
    if given:
        phrase.gender, phrase.number = given["gender"], given["number"]
        phrase.prepositional = given["prepositional"] == "yes"
        if given["category"] == "noun":
            phrase.form = given["determiner"].replace(UNKNOWN, "bare")
            phrase.kind = parse.lexicon.kind(phrase.lemma)
        elif not phrase.is_pronominal:
            phrase.form = "other pronoun"
    return phrase


def _as_pronoun(parse: Parse, phrase: Phrase) -> bool:
    word, lexicon = parse.words[phrase.head], parse.lexicon
    if word == "that" and parse.is_relative(phrase.head):
        phrase.form = "relative"
    elif (pronoun := lexicon.pronouns.get(word)) and (pronoun.target or parse.tags[phrase.head] != "NOUN"):
        phrase.pronoun, phrase.gender, phrase.number = pronoun, pronoun.gender, pronoun.number
        phrase.form = {"possessive": "possessive", "demonstrative": "demonstrative pronoun"}.get(
            pronoun.case, "pronoun"
        )
    elif word in lexicon.speakers:
        phrase.form, phrase.lemma, phrase.kind = "speaker", lexicon.speakers[word], "person"
    elif word in lexicon.other_pronouns:
        phrase.form = lexicon.other_pronouns[word]
        if phrase.form == "demonstrative pronoun":
            phrase.number = "singular"
    else:
        return False
    return True


def _as_noun(parse: Parse, phrase: Phrase) -> None:
    head, lexicon, tag = phrase.head, parse.lexicon, parse.tags[phrase.head]
    inside = [child for child in parse.children[head] if phrase.start <= child < phrase.end]
    is_verb = tag in ("VERB", "AUX") and not (
        head and parse.tokens[head].form.istitle() and phrase.end - phrase.start < 3
    )
    if is_verb or any(parse.relations[child] in ("cop", "nsubj") for child in inside):
        silent = lexicon.language == "fr" and phrase.end - phrase.start == 1
        phrase.form, phrase.kind = ("silent subject", UNKNOWN) if silent else ("clause", "event")
        return
    determiners = [parse.words[child] for child in inside if parse.relations[child] == "det"]
    determiners += [parse.words[child] for child in parse.children[head] if parse.words[child] in _CONTRACTED]
    phrase.modifiers = frozenset(parse.lemma(child) for child in inside if parse.relations[child] in ("amod", "nummod"))
    restricting = [
        child for child in inside if parse.relations[child] in ("nmod", "acl") or _is_possessor(parse, child)
    ]
    phrase.restriction = parse.lemma(restricting[0]) if restricting else ""
    word = parse.tokens[head].form
    # French taggers take many a name for a noun, an adjective or even a verb.
    is_name = tag == "PROPN" or (word.istitle() and not determiners and tag != "PRON" and _is_odd_capital(parse, head))
    is_name |= lexicon.format > 1 and word.istitle() and not determiners and parse.words[head] in lexicon.first_names
    determiner = next((lexicon.determiners[word] for word in determiners[::-1] if word in lexicon.determiners), "")
    phrase.number = _VALUES.get(parse.feature(head, "Number"), UNKNOWN)
    phrase.kind = lexicon.kind(phrase.lemma)
    if lexicon.language == "en":
        phrase.gender = lexicon.genders.get(phrase.lemma, UNKNOWN)
    else:
        by_article = next((_ARTICLES[word] for word in determiners if word in _ARTICLES), "")
        plural = any(word in _PLURAL for word in determiners)
        phrase.number = "plural" if plural else "singular" if by_article or "l'" in determiners else phrase.number
        phrase.gender = by_article or _VALUES.get(parse.feature(head, "Gender"), UNKNOWN)
    if any(parse.relations[child] == "conj" and parse.tags[child] in NOMINAL for child in inside):
        phrase.form, phrase.number, phrase.gender = "coordination", "plural", UNKNOWN
    elif is_name or (parse.words[head] in lexicon.genders and parse.dependents(head, "flat")):
        _as_name(parse, phrase, inside, bool(determiners))
    elif tag == "PRON":
        phrase.form = "quantified" if phrase.kind == "person" or inside else "other pronoun"
    elif any(_is_possessor(parse, child) for child in inside):
        phrase.form = "possessed"
    elif tag in ("NOUN", "NUM", "ADJ", ""):
        phrase.form = determiner or ("indefinite" if parse.dependents(head, "nummod") else "bare")


def _is_odd_capital(parse: Parse, i: int) -> bool:
    """Whether a capital is not just that of a sentence's first word: a French noun needs its article."""
    return parse.lexicon.language == "fr" and not any(_is_possessor(parse, child) for child in parse.children[i])


def _as_name(parse: Parse, phrase: Phrase, inside: list[int], has_article: bool) -> None:
    lexicon = parse.lexicon
    parts = [child for child in inside if parse.relations[child] in ("flat", "compound")]
    parts += [child for child in inside if parse.tokens[child].relation == "nmod:desc"]
    parts += filter(parse.continues_name, inside)
    words = [parse.words[i] for i in sorted([phrase.head, *parts])]
    first_part, last_part = min([phrase.head, *parts]), max([phrase.head, *parts])
    phrase.form, phrase.core = "name", (parse.tokens[first_part].start, parse.tokens[last_part].end)
    phrase.names = tuple(word for word in words if word.rstrip(".") not in lexicon.kinds and word[0].isalpha())
    # The last word of "Lincoln College" says what it is; the first of "Mrs Hall" does.
    first, last = words[0].rstrip("."), lexicon.kinds.get(words[-1], "")
    gender = lexicon.genders.get(first) or next(filter(None, map(lexicon.first_names.get, words[:2])), "")
    if first in lexicon.genders or lexicon.kinds.get(first) == "person" or (gender and not last and not has_article):
        phrase.kind, phrase.gender = "person", gender or UNKNOWN
        phrase.number = "singular" if gender else phrase.number
    elif last:
        phrase.kind, phrase.names = last, (" ".join(words),)
    elif has_article and gender and lexicon.language == "fr":
        phrase.kind, phrase.gender = "person", gender
    elif has_article:
        phrase.kind, phrase.names = "thing", (" ".join(words),)
    else:
        located = any(parse.words[i] in ("in", "at", "en", "à") for i in parse.dependents(phrase.head, "case"))
        phrase.kind, phrase.gender = "place" if located else UNKNOWN, UNKNOWN
        phrase.number = "singular" if lexicon.language == "fr" else phrase.number


def _is_possessor(parse: Parse, i: int) -> bool:
    is_pronoun = parse.words[i] in parse.lexicon.pronouns or parse.words[i] in parse.lexicon.speakers
    is_determiner = parse.relations[i] == "det" and parse.words[i] not in parse.lexicon.determiners
    return parse.tokens[i].relation == "nmod:poss" or (is_determiner and is_pronoun)


def _place(parse: Parse, phrase: Phrase) -> None:
    i = phrase.head
    phrase.conjunct = parse.relations[i] == "conj" and not parse.dependents(i, "cop")
    if phrase.conjunct and parse.heads[i] >= 0:
        i = parse.heads[i]
    elif phrase.form != "coordination":
        phrase.conjunct = any(parse.tags[other] in NOMINAL for other in parse.dependents(i, "conj"))
    phrase.governor, relation = parse.heads[i], parse.tokens[i].relation
    phrase.prepositional = any(child < phrase.start or child < i for child in parse.dependents(i, "case"))
    phrase.passive = relation in ("nsubj:pass", "obl:agent")
    phrase.depth = sum(parse.relations[above] in CLAUSES for above in parse.ancestors(i))
    copulas = parse.dependents(i, "cop")
    if _is_possessor(parse, i):
        phrase.role = "possessor"
    elif phrase.form == "silent subject" or relation == "expl:subj":
        phrase.role, phrase.governor = "subject", i if phrase.form == "silent subject" else phrase.governor
    elif copulas and phrase.form != "clause":
        phrase.role, phrase.governor = "predicate", i
    elif phrase.governor < 0 and not parse.complete:
        phrase.role = "open"
    else:
        phrase.role = _ROLES.get(parse.relations[i], "other")
    if phrase.governor >= 0:
        phrase.verb = parse.lemma(phrase.governor)
    if copulas and any(parse.words[j] in ("it", "ce", "c'") for j in parse.dependents(i, "nsubj", "expl")):
        phrase.marked = "cleft" if parse.dependents(i, "acl", "advcl", "ccomp") else ""
    elif phrase.role == "topic" or (phrase.role in ("object", "oblique") and i < parse.subject(phrase.governor)):
        phrase.marked = "topic"


def _bias(parse: Parse, phrase: Phrase) -> float | None:
    """The verb's two arguments are its subject and its object, or else its first phrase with a preposition."""
    verb, biases = phrase.governor, parse.lexicon.causality
    if verb < 0 or phrase.role not in ("subject", "object", "indirect object", "oblique"):
        return None
    lemma = phrase.verb if phrase.verb in parse.lexicon.verbs else parse.dictionary_lemma(verb)
    others = parse.dependents(verb, "obj", "iobj") or [j for j in parse.dependents(verb, "obl") if j > verb]
    if not others or (phrase.role != "subject" and phrase.head != others[0]):
        return None
    preposition = next((parse.words[j] for j in parse.dependents(others[0], "case") if j < others[0]), "")
    bias = biases.get(f"{lemma}_{preposition}", biases.get(lemma))
    is_passive = preposition in ("by", "par") or any(
        parse.tokens[j].relation == "nsubj:pass" for j in parse.children[verb]
    )
    if f"{lemma}_{preposition}" in biases:
        is_passive = False
    return None if bias is None else bias if (phrase.role == "subject") != is_passive else -bias
