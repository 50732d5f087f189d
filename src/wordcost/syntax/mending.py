"""What a dependency parse needs before its costs are taken: one way of attaching words, and a look for misparses."""

from collections.abc import Sequence

from wordcost.annotation.documents import Token

RELATIVE_WORDS = {"who", "whom", "whose", "which", "that", "where", "when"}
RELATIVE_WORDS |= {"qui", "que", "qu'", "qu’", "dont", "où", "lequel", "laquelle", "lesquels", "lesquelles"}
TAGS = {"ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN", "PUNCT", "SCONJ"}
TAGS |= {"SYM", "VERB", "X"}


def mended(sentence: Sequence[Token]) -> list[Token]:
    """As in Universal Dependencies 2: conjuncts depend on the first, and a conjunction on the one after it.

    Parsers also call an object's relative pronoun a subject, even beside the real one.
    """
    tokens = list(sentence)
    for i, (form, _, _, _, _, _, head, relation) in enumerate(sentence):
        if relation == "cc" and 0 <= head < i:
            later = (k for k in range(i + 1, len(tokens)) if (tokens[k].head, tokens[k].relation) == (head, "conj"))
            tokens[i] = tokens[i]._replace(head=next(later, head))
        elif relation == "conj" and head >= 0 and tokens[head].relation == "conj":
            tokens[i] = tokens[i]._replace(head=tokens[head].head)
        elif relation == "nsubj" and form.lower() in RELATIVE_WORDS and tokens[head].relation == "acl:relcl":
            is_object = any(other.head == head and other.relation == "nsubj" for other in sentence[i + 1 : head])
            tokens[i] = tokens[i]._replace(tag="PRON", relation="obj" if is_object else relation)
    return tokens


def fault_of(tokens: Sequence[Token]) -> str | None:
    """What no sound parse has."""
    subjects = [token.head for token in tokens if token.relation == "nsubj" and token.tag != "PRON"]
    if len(subjects) > len(set(subjects)):
        return "a verb with two subjects"
    if any(token.relation == "obj" and tokens[token.head].tag in ("ADJ", "NOUN", "PROPN") for token in tokens):
        return "an object of no verb"
    if any(token.tag == "PROPN" and token.form.islower() and token.relation == "amod" for token in tokens):
        return "a name in small letters"
    roots = {i for i, token in enumerate(tokens) if token.head < 0}
    has_verb = any(tokens[i].tag in ("VERB", "AUX") for i in roots)
    has_verb |= any(token.relation == "cop" and token.head in roots for token in tokens)
    if not has_verb and any(token.relation == "acl:relcl" for token in tokens):
        return "no main verb"
    return None
