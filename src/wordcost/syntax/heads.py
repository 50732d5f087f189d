"""From Universal Dependencies to the heads that theories of memory assume: function words head what follows them."""

from collections.abc import Sequence

from wordcost.annotation.documents import Token
from wordcost.syntax.mending import RELATIVE_WORDS

_HELPERS = ("aux", "cop")
_SUBJECTS = ("nsubj", "csubj", "expl")


class Heads:
    """A sentence's `heads` and `relations`, without subtypes. Punctuation has no head.

    `pronouns` gives the token at which each relative pronoun's gap is filled, and `gaps` the pronoun of each verb whose
    gap is not its subject. A token `is_finite` if it is a finite verb.
    """

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens
        self.relations = [token.relation.partition(":")[0] for token in tokens]
        self.heads = [-1 if token.relation == "punct" or token.tag == "PUNCT" else token.head for token in tokens]
        self.children: list[list[int]] = [[] for _ in tokens]
        for i, head in enumerate(self.heads):
            if head >= 0:
                self.children[head].append(i)
        self.is_finite = [token.tag in ("VERB", "AUX") and self._is_finite(i) for i, token in enumerate(tokens)]
        self.pronouns: dict[int, int] = {}
        self.gaps: dict[int, int] = {}
        for i in [i for i, children in enumerate(self.children) if children and children[0] < i]:
            self._promote_function_words(i)

    def _is_finite(self, i: int) -> bool:
        """Where a treebank has no features, the first verb of a clause that has a subject or stands alone."""
        features, relations = self.tokens[i].features, self.relations
        if "VerbForm=" in features or "Mood=" in features:
            return "VerbForm=Fin" in features or "VerbForm=" not in features
        clause = self.heads[i] if relations[i] in _HELPERS and self.heads[i] >= 0 else i
        helpers = [child for child in self.children[clause] if relations[child] in _HELPERS]
        if i != (helpers[0] if helpers else clause):
            return False
        while relations[clause] == "conj" and self.heads[clause] >= 0 and not self.subjects(clause):
            clause = self.heads[clause]
        return relations[clause] == "root" or bool(self.subjects(clause))

    def subjects(self, i: int) -> list[int]:
        """Expletives included."""
        return [child for child in self.children[i] if self.relations[child] in _SUBJECTS]

    def _promote_function_words(self, i: int) -> None:
        """From the innermost out: auxiliaries, then prepositions and conjunctions, then a relative pronoun."""
        earlier, top = [child for child in self.children[i] if child < i], i
        pronoun = self._relative_pronoun(i, earlier)
        for child in reversed(earlier):
            if child != pronoun and self.relations[child] in (*_HELPERS, "case", "mark"):
                self._promote(child, top)
                top = child
        if pronoun is not None:
            if self.relations[pronoun] in _SUBJECTS:
                self.pronouns[pronoun] = min(pronoun + 1, i)
            else:
                self.pronouns[pronoun], self.gaps[i] = i, pronoun
            self._promote(pronoun, top)
        elif self.tokens[i].relation == "acl:relcl":
            # The clause's own arc reaches back to the noun, so the gap has only the verb left to cross.
            self.gaps[i] = i - 1

    def _relative_pronoun(self, i: int, earlier: list[int]) -> int | None:
        if self.tokens[i].relation not in ("acl:relcl", "advcl:relcl"):
            return None
        for child in earlier[:2]:
            for token in (self.tokens[word] for word in (child, *self.children[child][:1])):
                if "PronType=Rel" in token.features or token.form.lower() in RELATIVE_WORDS:
                    return child
        return None

    def _promote(self, word: int, old: int) -> None:
        """The word takes its head's place, with the dependents that precede it. A finite one takes the subject too."""
        heads, relations, is_finite = self.heads, self.relations, self.is_finite[word]
        self.children[heads[word]].remove(word)
        if heads[old] >= 0:
            siblings = self.children[heads[old]]
            siblings[siblings.index(old)] = word
        heads[word], relations[word] = heads[old], relations[old]
        for child in tuple(self.children[old]):
            is_clause = relations[child] == "conj" and (self.is_finite[child] or self._has_finite_helper(child))
            if child < word or (is_finite and (relations[child] in _SUBJECTS or is_clause)):
                self.children[old].remove(child)
                self.children[word].append(child)
                heads[child] = word
        heads[old], relations[old] = word, "comp"
        self.children[word] = sorted([*self.children[word], old])

    def _has_finite_helper(self, i: int) -> bool:
        return any(self.relations[child] in _HELPERS and self.is_finite[child] for child in self.children[i])
