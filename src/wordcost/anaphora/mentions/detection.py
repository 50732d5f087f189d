"""Finding the mentions of a parsed sentence, and telling referring pronouns from expletives and articles."""

from dataclasses import replace

from wordcost.anaphora.mentions.lexicon import Lexicon
from wordcost.anaphora.mentions.parse import Parse
from wordcost.annotation.documents import Document, Mention
from wordcost.core.text import plain_marks

_INSIDE_NAMES = ("flat", "compound", "fixed", "goeswith")
_OUTSIDE = (
    "case",
    "cc",
    "punct",
    "mark",
    "cop",
    "aux",
    "nsubj",
    "csubj",
    "expl",
    "advcl",
    "parataxis",
    "obl",
    "discourse",
)
_ARTICLES = ("le", "la", "les", "l'")
# After these, an article cannot come.
_BEFORE_CLITIC = ("je", "tu", "il", "ils", "on", "ne", "me", "te", "se")
_VERBS_ONLY = ("a", "ait", "aient", "ât", "èrent", "irent", "it", "ez")
_NOUNS_TOO = ("fait", "lit", "produit", "écrit", "dit", "conduit", "réduit", "trait", "extrait", "interdit", "bruit")
_CLITICS = ("ne", "n'", "y", "en", "se", "s'", "me", "m'", "te", "t'", "nous", "vous", "lui", "leur")


def detect_mentions(parse: Parse) -> tuple[Mention, ...]:
    """Every noun phrase, coordination and referring pronoun."""
    mentions = []
    for i, word in enumerate(parse.words):
        pronoun = parse.lexicon.pronouns.get(word)
        if pronoun or (word in parse.lexicon.speakers and parse.tags[i] in ("PRON", "DET")):
            if not pronoun or refers(parse, i):
                mentions.append(Mention(i, i + 1))
        elif _heads_phrase(parse, i):
            mentions.append(_phrase(parse, i, ("conj", "appos")))
            if any(parse.tags[other] in ("NOUN", "PROPN", "PRON") for other in parse.dependents(i, "conj")):
                mentions.append(_phrase(parse, i, ("appos",)))
    return tuple(sorted(set(mentions)))


def _heads_phrase(parse: Parse, i: int) -> bool:
    if parse.relations[i] in (*_INSIDE_NAMES, "expl", "det") or parse.tokens[i].relation == "nmod:desc":
        return False
    if parse.continues_name(i):
        return False
    if parse.tags[i] == "PRON":
        return parse.words[i] not in ("se", "s'", "t") and (parse.lexicon.language == "fr" or not parse.is_relative(i))
    is_argument = parse.relations[i] in ("nsubj", "obj") and parse.tags[i] in ("NUM", "ADJ")
    return (parse.tags[i] in ("NOUN", "PROPN") or is_argument) and any(map(str.isalnum, parse.words[i]))


def _phrase(parse: Parse, head: int, without: tuple[str, ...]) -> Mention:
    inside = [head]
    below = [child for child in parse.children[head] if parse.relations[child] not in (*_OUTSIDE, *without)]
    while below:
        inside.append(below.pop())
        below += [child for child in parse.children[inside[-1]] if parse.relations[child] != "punct"]
    return Mention(min(inside), max(inside) + 1)


def refers(parse: Parse, i: int) -> bool:
    """Whether a word that is spelt like a pronoun stands for something."""
    word, last = parse.words[i], i == len(parse.words) - 1
    if word in _ARTICLES:
        # No article ends a text; but the part of a sentence that has been read may end in one.
        return (last and parse.complete) or _is_clitic(parse, i)
    if parse.lexicon.pronouns[word].case == "demonstrative":
        return parse.tags[i] == "PRON" and parse.relations[i] != "det" and not parse.is_relative(i)
    if word in ("son", "sa", "ses"):
        return parse.tags[i] != "NOUN"
    if parse.tokens[i].form == "IT" and not all(token.form == token.form.upper() for token in parse.tokens):
        return False
    if last or word not in ("it", "il"):
        return True
    return not (_is_expletive_it(parse, i) if word == "it" else _is_expletive_il(parse, i))


def _is_clitic(parse: Parse, i: int) -> bool:
    if plain_marks(parse.tokens[i].form).startswith("-"):
        return True
    if i > 1 and parse.words[i - 1] == "-" and parse.tokens[i - 2].end + 1 == parse.tokens[i].start:
        return parse.tags[i - 2] == "VERB"
    if i + 1 < len(parse.words) and parse.words[i + 1] in ("on", "un", "une", "autre", "été"):
        return False
    if i and parse.words[i - 1] in _BEFORE_CLITIC and not parse.tokens[i - 1].form.startswith("-"):
        return i < 2 or parse.words[i - 2] not in ("t", "-")
    if parse.lexicon.format > 1 and i + 1 < len(parse.words) and _can_follow_no_article(parse, i + 1):
        return True
    before_verb = parse.tags[i + 1 : i + 2] in (["VERB"], ["AUX"])
    return parse.tags[i] == "PRON" or parse.relations[i] == "obj" or (before_verb and parse.relations[i] != "det")


def _can_follow_no_article(parse: Parse, i: int) -> bool:
    """Another clitic, or a form that only a verb has, whatever the tagger took it for."""
    word, lemma, before = parse.words[i], parse.dictionary_lemma(i), parse.words[max(i - 2, 0)]
    if word in ("lui", "y", "en"):
        return True
    if not (parse.tokens[i].form.islower() and lemma.endswith(("er", "ir", "re"))) or word in _NOUNS_TOO:
        return False
    if lemma == word:
        return word.endswith(("er", "ir")) and parse.words[i - 1] == "les"
    return word.endswith(_VERBS_ONLY) or (word.endswith("ant") and before == "en")


def _has_clause(parse: Parse, predicate: int) -> bool:
    return bool(parse.dependents(predicate, "ccomp", "csubj", "xcomp"))


def _lacks_object(parse: Parse, predicate: int, clause: int) -> bool:
    """Whether an infinitive after a predicate has the subject for its object."""
    if "to" not in (parse.words[word] for word in parse.dependents(clause, "mark", "aux")):
        return False
    by_degree = any(parse.words[word] in ("too", "enough") for word in parse.children[predicate])
    return by_degree or not parse.dependents(clause, "obj", "obl", "ccomp", "xcomp", "cop", "advmod", "advcl")


def _is_expletive_it(parse: Parse, i: int) -> bool:
    """Weather, time, raising (it seems that), extraposition (it is clear that) and clefts."""
    if parse.relations[i] == "expl":
        return True
    predicate, lists = parse.heads[i], parse.lexicon.expletives
    if parse.relations[i] != "nsubj" or predicate < 0:
        return False
    lemma = parse.lemma(predicate)
    if (
        lemma in lists["always"]
        or parse.words[predicate] in lists["predicates"]
        or parse.dependents(predicate, "csubj")
    ):
        return True
    if parse.dependents(predicate, "cop"):
        later = [child for child in parse.dependents(predicate, "ccomp", "xcomp", "advcl") if child > predicate]
        # In "it is easy to drive" and "too heavy to lift", it is what is driven or lifted.
        later = [clause for clause in later if not _lacks_object(parse, predicate, clause)]
        openers = {parse.words[word] for clause in later for word in parse.dependents(clause, "mark", "aux")}
        return bool(openers & {"that", "to", "whether"}) or any(parse.relations[clause] == "ccomp" for clause in later)
    if lemma == "take":
        return _has_clause(parse, predicate) or any(
            parse.lexicon.kind(parse.lemma(child)) == "time" for child in parse.dependents(predicate, "obj")
        )
    passive = parse.tokens[i].relation == "nsubj:pass"
    clause = parse.dependents(predicate, "ccomp") or "like" in parse.words[predicate + 1 : predicate + 2]
    return bool(clause) and (passive or lemma in lists["before_clause"])


def _is_expletive_il(parse: Parse, i: int) -> bool:
    """Decided by the words around it: French parsers mark many a personal il as an expletive, and miss others."""
    inverted = plain_marks(parse.tokens[i].form).startswith("-") or (i > 0 and parse.words[i - 1] in ("-", "t"))
    verb = i - 1 - (parse.words[i - 1] in ("-", "t")) if inverted else i + 1
    while not inverted and verb < len(parse.words) - 1 and parse.words[verb] in _CLITICS:
        verb += 1
    if verb < 0:
        return False
    clitics = parse.words[max(verb - 2, 0) : verb] if inverted else parse.words[i + 1 : verb]
    rest = [
        j
        for j in range(max(verb, i) + 1, min(verb + 7, len(parse.words)))
        if parse.relations[j] != "advmod"
        or parse.words[j] in parse.lexicon.expletives["predicates"]
        or parse.dictionary_lemma(j) in parse.lexicon.expletives["always"]
    ]
    lemma = "avoir" if parse.words[verb] == "a" else parse.lemma(verb)
    if "y" in clitics and lemma == "avoir":
        return True
    if (
        lemma in ("avoir", "aller", "pouvoir", "devoir")
        and rest
        and parse.words[rest[0]] not in parse.lexicon.determiners
    ):
        if parse.words[rest[0]] == "y":
            return len(rest) > 1 and parse.lemma(rest[1]) == "avoir"
        lemma = parse.dictionary_lemma(rest.pop(0))
    return any(_is_impersonal(parse, one, clitics, rest) for one in (lemma, parse.dictionary_lemma(verb))) or (
        parse.words[verb] == "neige"
    )


def _is_impersonal(parse: Parse, lemma: str, clitics: list[str], rest: list[int]) -> bool:
    lists, after = parse.lexicon.expletives, [parse.words[j] for j in rest] + ["", ""]
    linking = ("que", "qu'", "de", "d'")
    if lemma in lists["always"] or (lemma == "agir" and "s'" in clitics):
        return True
    if lemma in ("faire", "être", "valoir") and lists["predicates"] & {after[0], after[1].removesuffix("s")}:
        return after[0] in lists["predicates"] or parse.tags[rest[0]] in ("NUM", "DET")
    if lemma in ("être", "devenir", *lists["before_clause"]) and after[0] in lists["adjectives"]:
        return after[1] in linking
    if lemma in lists["before_noun"] and rest:
        is_partitive = parse.lexicon.format > 1 and after[0] in ("du", "des")
        return parse.tags[rest[0]] in ("DET", "NUM") or after[0] in linking or is_partitive
    return (lemma in lists["before_clause"] or (lemma == "pouvoir" and "se" in clitics)) and after[0] in linking


def widened(document: Document, lexicon: Lexicon) -> Document:
    """For an annotation that links single words: detected mentions, each in the chain of the linked word in it.

    An unlinked noun phrase is an entity of its own; the referent of an unlinked pronoun is unknown.
    """
    sentences = []
    for number, sentence in enumerate(document.sentences):
        parse = Parse(sentence, lexicon)
        spans = {(mention.start, mention.end) for mention in detect_mentions(parse)}
        by_head = {parse.head_of(*span): span for span in sorted(spans, reverse=True)}
        linked = {}
        for mention in sentence.mentions:
            head = mention.start
            while parse.relations[head] in _INSIDE_NAMES and head not in by_head and parse.heads[head] >= 0:
                head = parse.heads[head]
            linked[by_head.get(head, mention[:2])] = mention.chain
        mentions = []
        for start, end in sorted({*spans, *linked}):
            is_pronoun = end - start == 1 and parse.words[start] in lexicon.pronouns
            alone = None if is_pronoun else f"{number}:{start}-{end}"
            mentions.append(Mention(start, end, linked.get((start, end), alone)))
        sentences.append(replace(sentence, mentions=tuple(mentions)))
    return replace(document, sentences=tuple(sentences))
