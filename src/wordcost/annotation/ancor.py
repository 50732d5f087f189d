"""ANCOR Centre's integrated XML: turns of speech, mentions with gold features, and their relations."""

import re
from bisect import bisect_left, bisect_right
from xml.etree.ElementTree import Element

from wordcost.annotation.documents import Document, Draft, Mention, Token, chains_from_links
from wordcost.core.text import plain_marks

_COREFERENCE = ("DIRECTE", "INDIRECTE", "ANAPHORE")
_TOKEN = re.compile(r"aujourd'hui|quelqu'une?|[^\s']+'?")
# Some anchors stop one letter short of their word.
_CUT = re.compile(r"(i|il|ell|elle|lu|eu|le|l|qu|mo)\s+(l|s|e|i|x|a)(?!\S)", re.IGNORECASE)
_WHOLE = {"il", "ils", "elle", "elles", "lui", "eux", "les", "le", "qui", "moi"}
_VALUES = {
    "gender": ("GENRE", {"M": "masculine", "F": "feminine"}),
    "number": ("NB", {"SG": "singular", "PL": "plural"}),
    "determiner": ("DEF", {"DEF_SPLE": "definite", "INDEF": "indefinite", "DEF_DEM": "demonstrative"}),
    "prepositional": ("GP", {"YES": "yes", "NO": "no"}),
}


def read_ancor(root: Element, name: str) -> Document:
    """A recording. Expletives are not mentions. `NEW` and the features of relations give the answer away: unread."""
    draft = Draft(name)
    spans: dict[str, tuple[int, int]] = {}
    for turn in root.iter("Turn"):
        spans |= _read_turn(turn, draft)
        draft.end_sentence()
    units = {unit.get("id", ""): unit for unit in root.iter("unit") if _type(unit) in ("N", "PR")}
    units = {key: unit for key, unit in units.items() if key in spans and _features(unit).get("DEF") != "EXPL"}
    # A schema joins the pieces of one mention, which stands where its first piece with features does.
    pieces: dict[str, str] = {}
    for schema in root.iter("schema"):
        members = [piece.get("id", "") for piece in schema.iter("embedded-unit")]
        if known := [member for member in members if member in units]:
            pieces |= dict.fromkeys([schema.get("id", ""), *members], min(known, key=spans.__getitem__))
    links = []
    for relation in root.iter("relation"):
        terms = [term.get("id", "") for term in relation.iter("term")]
        if _type(relation) in _COREFERENCE and len(terms) == 2:
            one, other = (term if term in units else pieces.get(term, term) for term in terms)
            links.append((one, other))
    chains = chains_from_links(links)
    for key, unit in units.items():
        features = _features(unit)
        given = {ours: values.get(features.get(theirs, ""), "unknown") for ours, (theirs, values) in _VALUES.items()}
        given["category"] = "pronoun" if _type(unit) == "PR" else "noun"
        draft.mentions.append(Mention(*spans[key], chains.get(key, key), given))
    return draft.finish()


def _type(element: Element) -> str:
    return element.findtext("characterisation/type", "").strip()


def _features(unit: Element) -> dict[str, str]:
    return {feature.get("name", ""): (feature.text or "").strip() for feature in unit.iter("feature")}


def _read_turn(turn: Element, draft: Draft) -> dict[str, tuple[int, int]]:
    """Add a turn's tokens, and return the tokens that each anchor covers."""
    text, starts, anchors = "", {}, {}
    stack = [(turn, False)]
    while stack:
        element, closing = stack.pop()
        if not closing:
            starts[element] = len(text)
            text += f" {element.text or ''} "
            stack += [(element, True), *((child, False) for child in reversed(element))]
        elif element is not turn:
            if element.tag == "anchor":
                anchors[element.get("id", "")] = (starts[element], len(text))
            text += f" {element.tail or ''} "
    found = [(match.start(), match.end(), text[slice(*match.span())]) for match in _TOKEN.finditer(plain_marks(text))]
    anchor_ends = {len(text[:end].rstrip()) for _, end in anchors.values()}
    tokens: list[tuple[int, int, str]] = []
    for start, end, form in found:
        cut = tokens and tokens[-1][1] in anchor_ends and _CUT.match(text, tokens[-1][0])
        if cut and cut.end() == end and (tokens[-1][2] + form).lower() in _WHOLE:
            tokens[-1] = (tokens[-1][0], end, tokens[-1][2] + form)
        else:
            tokens.append((start, end, form))
    first = len(draft.tokens)
    draft.tokens += [Token(form, *draft.write(form)) for _, _, form in tokens]
    lows, highs = [token[0] for token in tokens], [token[1] for token in tokens]
    covered = {key: (bisect_right(highs, start), bisect_left(lows, end)) for key, (start, end) in anchors.items()}
    return {key: (first + start, first + end) for key, (start, end) in covered.items() if start < end}
