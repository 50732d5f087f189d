"""The seven types of Bouamor, Max & Vilnat's Table 5. They sorted pairs by hand; these rules are automatic."""

import re
import unicodedata

from wordcost.paraphrase.pairs.phrases import Box
from wordcost.paraphrase.pairs.tokens import Tokens
from wordcost.paraphrase.systems.running import Evidence

TYPES = ("synonymy", "typography", "inclusion", "pragmatics", "syntax", "derivation", "inflection")
_ELIDED = {
    "l'": ("le", "la"),
    "n't": ("not",),
    "'s": ("is", "has"),
    "'d": ("would", "had"),
    "%": ("percent",),
    "&": ("and", "et"),
}


def paraphrase_type(evidence: Evidence, box: Box) -> str:
    """The first of these tests that a pair passes."""
    words, (a, b, c, d) = evidence.words, box
    one, other = evidence.pair.phrases(box)
    tags = ["".join(words.tags[0][a:b]), "".join(words.tags[1][c:d])]
    digits = [re.findall("[0-9]+", re.sub(r"[, ](?=[0-9]{3}\b)", "", " ".join(side))) for side in (one, other)]
    if all(digits) and digits[0] != digits[1]:
        return "pragmatics"
    if _respelt(one, other) or _respelt(other, one) or all(re.fullmatch("[MS]+", side) for side in tags):
        return "typography"
    if words.lemmas[0][a:b] == words.lemmas[1][c:d]:
        return "inflection"
    if _within(one, other) or _within(other, one):
        return "inclusion"
    content = words.content[0][a:b], words.content[1][c:d]
    same, family = (matrix[a:b, c:d][content[0]][:, content[1]] for matrix in (words.same_lemma, words.family))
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
    return "synonymy" if min(b - a, d - c) == 1 or _attested(evidence, box) else "pragmatics"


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


def _attested(evidence: Evidence, box: Box) -> bool:
    """Whether anything but this context ties the phrases together."""
    words, cells = evidence.words, (slice(*box[:2]), slice(*box[2:]))
    tied = (words.family | words.synonyms.any(axis=0)) & (words.content[0][:, None] & words.content[1])
    if tied[cells].any() or not evidence.bilingual:
        return True
    ones, others = words.lemmas[0][cells[0]], words.lemmas[1][cells[1]]
    return bool(
        evidence.bilingual.lemmas.probabilities([" ".join(ones), *ones], [" ".join(others), *others]).max() > 0.01
    )
