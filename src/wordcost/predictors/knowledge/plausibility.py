"""World knowledge for the entity model: how well a language model likes each candidate in the pronoun's place."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from wordcost.anaphora.mentions.phrases import Phrase
from wordcost.anaphora.resolvers.logit import softmax
from wordcost.anaphora.resolvers.resolver import Resolution
from wordcost.annotation.documents import Document
from wordcost.core.text import plain_marks
from wordcost.corpora.words import split_words
from wordcost.predictors.language_model import LanguageModelPredictor

N_CANDIDATES, WORDS_BEFORE, WORDS_AFTER = 4, 40, 10
_FRENCH = {"plural": "les", "feminine": "la"}
Found = tuple[Document, Resolution]


def with_plausibility(
    found: Iterable[Found], model: LanguageModelPredictor, weight: float, language: str, incremental: bool
) -> Iterator[Found]:
    """The likeliest few entities share out their probability anew, each marked down by its surprisal."""
    pronouns = list(found)
    for (document, one), bits in zip(pronouns, surprisals(pronouns, model, language, incremental), strict=True):
        probabilities = one.probabilities.copy()
        if bits:
            shares = probabilities[list(bits)]
            probabilities[list(bits)] = shares.sum() * softmax(np.log(shares) - weight * np.array([*bits.values()]))
        yield document, replace(one, probabilities=probabilities)


def surprisals(
    pronouns: list[Found], model: LanguageModelPredictor, language: str, incremental: bool
) -> list[dict[int, float]]:
    """By entity: that of its name when reading incrementally, and else that of the rest of the sentence after it."""
    texts, scored = {}, {}
    for number, (document, one) in enumerate(pronouns):
        pronoun, entities = one.stop.pronoun, one.stop.entities
        start, end = pronoun.offsets
        before = document.text[max(start - 20 * WORDS_BEFORE, 0) : start].split()[-WORDS_BEFORE:]
        sentence_end = document.sentences[pronoun.sentence].tokens[-1].end
        after = "" if incremental else " ".join(document.text[end:sentence_end].split()[:WORDS_AFTER])
        nouns = [(int(i), noun) for i in np.argsort(-one.probabilities[:-1]) if (noun := entities[i].noun)]
        for i, noun in nouns[:N_CANDIDATES] if len(nouns) > 1 and (incremental or after) else ():
            lead = " ".join([*before, _description(document.text, noun, pronoun, language)])
            joint = " " if document.text[end : end + 1].isspace() else ""
            texts[f"{number} {i}"] = f"{lead}{joint}{after}"
            scored[f"{number} {i}"] = len(lead) - 1 if incremental else len(lead)
    bits: list[dict[int, float]] = [{} for _ in pronouns]
    if texts:
        words = split_words(texts, language=language)
        values = model.compute(words)["surprisal"].where(words["end"] > words["text_id"].map(scored), 0)
        for name, value in values.groupby(words["text_id"]).sum(skipna=False).dropna().items():
            number, i = map(int, name.split())
            bits[number][i] = value
    return bits


def _description(text: str, noun: Phrase, pronoun: Phrase, language: str) -> str:
    """The head word, with an article unless it is a name, and with the pronoun's capital and case."""
    head = re.split(r"(?<=.)[^\w-]", plain_marks(text[noun.place : noun.offsets[1]]))[0]
    article = "the" if language == "en" else _FRENCH.get(noun.number) or _FRENCH.get(noun.gender, "le")
    description = head if noun.form == "name" else re.sub(r"^l[ea] (?=[aeiouéèêâîôh])", "l'", f"{article} {head}")
    is_possessive = pronoun.form == "possessive" or pronoun.role == "possessor"
    if text[pronoun.offsets[0]].isupper():
        description = description[:1].upper() + description[1:]
    return f"{description}'s" if is_possessive else description
