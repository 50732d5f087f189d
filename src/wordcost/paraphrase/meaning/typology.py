"""The seven types of Bouamor, Max & Vilnat's Table 5. They sorted pairs by hand; these rules are automatic."""

import re
import unicodedata

import numpy as np

from wordcost.paraphrase.meaning.contrasts import Contrasts
from wordcost.paraphrase.pairs.grid import Boxes
from wordcost.paraphrase.pairs.phrases import Box
from wordcost.paraphrase.pairs.tokens import Tokens
from wordcost.paraphrase.resources.rows import row_numbers
from wordcost.paraphrase.systems.running import Evidence

TYPES = ("synonymy", "typography", "inclusion", "pragmatics", "syntax", "derivation", "inflection")
CONTRAST = "contrast"
_ELIDED = {
    "l'": ("le", "la"),
    "n't": ("not",),
    "'s": ("is", "has"),
    "'d": ("would", "had"),
    "%": ("percent",),
    "&": ("and", "et"),
}


def paraphrase_types(evidence: Evidence, boxes: Boxes, contrasts: Contrasts) -> np.ndarray:
    """The type of each pair of phrases, which may be `contrast`."""
    words, types = evidence.words, []
    synonyms, owners = words.related_either_way("synonyms"), words.grid.owner[boxes[:, 0]].tolist()
    names = {k: contrasts.names_in(words.pairs[k]) for k in set(owners)}
    for owner, box, local in zip(owners, boxes.tolist(), words.grid.local(boxes).tolist(), strict=True):
        one, other = words.pairs[owner].phrases(local)
        differs = contrasts.opposed(one, other, names[owner].intersection(one + other))
        types.append(CONTRAST if differs else _type(evidence, synonyms, box, one, other))
    typed = np.array(types, dtype=object)
    # Determiners and prepositions just before a contrast differ only because it does: *le début*, *la fin*.
    n_before, opposed = np.append(0, words.content.cumsum()), boxes[typed == CONTRAST]
    starts = set(map(tuple, n_before[opposed[:, ::2]].tolist()))
    n_others = np.append(0, (~np.isin(words.tags, ["D", "P"])).cumsum())
    for k in np.flatnonzero((n_others[boxes[:, ::2]] == n_others[boxes[:, 1::2]]).all(axis=1)).tolist():
        if tuple(n_before[boxes[k, 1::2]].tolist()) in starts:
            typed[k] = CONTRAST
    return typed


def _type(evidence: Evidence, synonyms: np.ndarray, box: Box, one: Tokens, other: Tokens) -> str:
    """The first of these tests that a pair passes."""
    words, (a, b, c, d) = evidence.words, box
    tags = ["".join(words.tags[a:b]), "".join(words.tags[c:d])]
    digits = [re.findall("[0-9]+", re.sub(r"[, ](?=[0-9]{3}\b)", "", " ".join(side))) for side in (one, other)]
    if all(digits) and digits[0] != digits[1]:
        return "pragmatics"
    if _respelt(one, other) or _respelt(other, one) or all(re.fullmatch("[MS]+", side) for side in tags):
        return "typography"
    if words.lemma_phrases[b - a - 1, a] == words.lemma_phrases[d - c - 1, c]:
        return "inflection"
    if _within(one, other) or _within(other, one):
        return "inclusion"
    content = words.content[a:b], words.content[c:d]
    cells = words.grid.cells(a + content[0].nonzero()[0][:, None], c + content[1].nonzero()[0])
    same, family = words.same_lemma[cells], words.family[cells]
    if not family.size:
        if content[0].any() != content[1].any() and "O" in tags[0] + tags[1]:
            return "pragmatics"
        if all(set(side) == {"X"} for side in tags):
            return "inflection"
        return "syntax" if sorted(one) == sorted(other) or ("G" in tags[0]) != ("G" in tags[1]) else "synonymy"
    if family.any(axis=0).all() and family.any(axis=1).all():
        if len(family) > 1 and not family.diagonal().all():
            return "syntax"
        if not same.any(axis=0).all():
            return "derivation"
        return "inflection" if not set(tags[0] + tags[1]) & set("PCO") or "to" in one + other else "syntax"
    if same.any(axis=0).all() or same.any(axis=1).all():
        return "inclusion"
    tied = min(b - a, d - c) == 1 or family.any() or synonyms[cells].any()
    return "synonymy" if tied or _translated_alike(evidence, box) else "pragmatics"


def _letters(tokens: Tokens) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", "".join(tokens).replace("œ", "oe")))


def _respelt(short: Tokens, long: Tokens) -> bool:
    """Whether `short` is `long` with other punctuation or spelling, or elided, abbreviated or in initials."""
    one, other, written = _letters(short), _letters(long), "".join(short)
    if one == other or "".join(long) in _ELIDED.get(written, ()):
        return True
    if one and (
        (written.endswith((".", "'")) and other.startswith(one)) or (written[0] == "'" and other.endswith(one))
    ):
        return True
    if len(long) > 1 and one in ("".join(w[0] for w in long), "".join(w[0] for w in long if len(w) > 3)):
        return len(one) > 1
    return len(one) > 4 and one == re.sub("(?<=i)s(?=[eai])|(?<=o)u(?=r)", lambda m: "z" if m[0] == "s" else "", other)


def _within(short: Tokens, long: Tokens) -> bool:
    return any(long[start : start + len(short)] == short for start in range(len(long)))


def _translated_alike(evidence: Evidence, box: Box) -> bool:
    """Whether the phrases, or any of their words, share translations; or there are none to tell by."""
    if not evidence.bilingual:
        return True
    spelt, table = evidence.words.lemma_phrases, evidence.bilingual.lemmas
    ones, others = (row_numbers(table.rows, [spelt[b - a - 1, a], *spelt[0, a:b]]) for a, b in (box[:2], box[2:]))
    return bool(table.probabilities(ones.repeat(len(others)), np.tile(others, len(ones))).max() > 0.01)
