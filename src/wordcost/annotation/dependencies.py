"""Bringing other schemes to Universal Dependencies 2: its first version, Penn tags, and spaCy's English labels."""

from collections.abc import Sequence

from wordcost.annotation.documents import Token

_PENN = {
    tag: universal_tag
    for universal_tag, tags in {
        "NOUN": "NN NNS",
        "PROPN": "NNP NNPS",
        "PRON": "PRP PRP$ WP WP$ EX WDT",
        "VERB": "VB VBD VBG VBN VBP VBZ",
        "AUX": "MD",
        "ADJ": "JJ JJR JJS",
        "ADV": "RB RBR RBS WRB",
        "ADP": "IN RP TO",
        "DET": "DT PDT",
        "NUM": "CD",
        "CCONJ": "CC CONJ",
        "PART": "POS",
        "INTJ": "UH",
        "SYM": "$ #",
        "X": "FW LS",
        "PUNCT": ". , : `` '' -LRB- -RRB- HYPH",
    }.items()
    for tag in tags.split()
}
_FEATURES = {
    tag: features
    for features, tags in {
        "Number=Sing": "NN NNP",
        "Number=Plur": "NNS NNPS",
        "VerbForm=Fin": "VBD VBP VBZ MD",
        "VerbForm=Inf": "VB",
        "VerbForm=Part": "VBG VBN",
    }.items()
    for tag in tags.split()
}
_RELATIONS = {
    "ROOT": "root",
    "dobj": "obj",
    "dative": "iobj",
    "nsubjpass": "nsubj:pass",
    "csubjpass": "csubj:pass",
    "auxpass": "aux:pass",
    "poss": "nmod:poss",
    "relcl": "acl:relcl",
    "npadvmod": "obl",
    "oprd": "xcomp",
    "attr": "xcomp",
    "acomp": "xcomp",
    "name": "flat",
    "mwe": "fixed",
    "neg": "advmod",
}
_NOMINAL = ("NOUN", "PROPN", "PRON", "NUM")


def universal(sentence: Sequence[Token]) -> list[Token]:
    """A sentence with universal tags and relations, in which content words are the heads."""
    tokens = [_retag(token) if token.tag in _PENN else token for token in sentence]
    if any(token.relation in ("pobj", "pcomp", "attr", "acomp") for token in tokens):
        _promote_content_words(tokens)
    for i, token in enumerate(tokens):
        if token.relation in _RELATIONS:
            tokens[i] = token._replace(relation=_RELATIONS[token.relation])
        elif token.relation == "nmod" and token.head >= 0 and tokens[token.head].tag in ("VERB", "ADJ", "ADV"):
            tokens[i] = token._replace(relation="obl")
    return tokens


def _retag(token: Token) -> Token:
    tag = "SCONJ" if token.tag == "IN" and token.relation == "mark" else _PENN[token.tag]
    tag = "AUX" if tag == "VERB" and token.relation in ("aux", "auxpass", "cop") else tag
    return token._replace(tag=tag, features=token.features or _FEATURES.get(token.tag, ""))


def _promote_content_words(tokens: list[Token]) -> None:
    """Make a preposition depend on its object, and a copula on its predicate."""
    for i in range(len(tokens)):
        token = tokens[i]
        if token.head < 0:
            continue
        old = tokens[token.head]
        if token.relation in ("pobj", "pcomp") and old.relation in ("prep", "agent", "dative", "conj", "pcomp"):
            under_noun = old.head >= 0 and tokens[old.head].tag in _NOMINAL
            relation = "advcl" if token.relation == "pcomp" else "nmod" if under_noun else "obl"
            _swap(tokens, i, "conj" if old.relation == "conj" else relation, "case")
    for i in range(len(tokens)):
        token = tokens[i]
        if token.relation in ("attr", "acomp") and token.head >= 0 and tokens[token.head].lemma == "be":
            if any(other.head == token.head and other.relation == "expl" for other in tokens):
                tokens[i] = token._replace(relation="nsubj")
            else:
                _swap(tokens, i, tokens[token.head].relation, "cop")


def _swap(tokens: list[Token], child: int, relation: str, demoted: str) -> None:
    old = tokens[child].head
    tokens[child] = tokens[child]._replace(head=tokens[old].head, relation=relation)
    for i, token in enumerate(tokens):
        if token.head == old:
            tokens[i] = token._replace(head=child)
    tokens[old] = tokens[old]._replace(head=child, relation=demoted)
