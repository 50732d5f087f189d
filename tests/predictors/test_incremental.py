"""Cutting a text after a word leaves every incremental value up to that word as it was."""

import numpy as np
import pytest
from helpers import MATERIAL, quiet

import wordcost
from wordcost.predictors.registry import parse_predictor
from wordcost.predictors.scoring import declared

TEXTS = {
    "en": "The miller's cat didn't go out. — \" She saw Mr. Lee at the door of the mill. \" It rained.",
    "fr": "Le facteur n'a pas de lettre. — Il l'a dit : « Aujourd'hui, c'est vrai ! » Elle dort.",
}


def sections(language):
    text, trees = {"train": MATERIAL / f"training-{language}.txt"}, {"treebank": MATERIAL / f"trees-{language}.mrg"}
    return {
        "ngram": {"kind": "ngram", **text},
        "words": {"kind": "pcfg", "markov": 0, **trees},
        "tags": {"kind": "pcfg", "terminals": "tags", "markov": 0, **trees},
        "semantic": {"kind": "semantic", **text},
        "mixed": {"kind": "integrated", "ngram": text, "semantic": text, "syntax": trees},
    }


@quiet
@pytest.mark.parametrize("language", TEXTS)
def test_later_words_change_nothing(language):
    own = sections(language)
    columns = [column for name in own for column in declared(name, parse_predictor(name, own[name])).values()]
    assert all(column.incremental for column in columns)
    names = [*(column.name for column in columns), "length", "log_frequency", "sentence_position"]
    words = wordcost.split_words(TEXTS[language], language=language)["word"].tolist()
    cuts = [" ".join(words[:n]) for n in range(1, len(words) + 1)]
    scored = wordcost.score(wordcost.split_words(cuts, language=language), own)
    whole = scored.tail(len(words))
    assert (whole[names].notna().sum() > 4).all()
    np.testing.assert_allclose(scored[names], whole[names].iloc[scored["position"] - 1], atol=1e-9)


def test_given_tags_are_declared_to_look_ahead():
    predictor = parse_predictor("g", sections("en")["tags"] | {"tags": "gold"})
    assert not any(column.incremental for column in predictor.declare())
