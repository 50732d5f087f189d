"""How a text is typeset changes no predictor that is not read from a neural model."""

import random
import re
import unicodedata

import pandas as pd
import pytest
from helpers import MATERIAL, quiet

import wordcost
from wordcost.core.text import bare, fold, number_sentences, plain_marks, same_spelling
from wordcost.paraphrase.pairs.tokens import folded, tokenise

SHAPES = {"'": "'’ʼ‘\u00b4\u2032", "-": "-\u2010\u2011", " ": " \xa0\u202f\u2009"}
MORE = {
    "en": "Nora's well-known café wasn't open, so she didn't stay. The boys' dog saw her, and it's gone.",
    "fr": "« Viendra-t-elle aujourd'hui ? » dit-il. C'est l'école qu'il préfère, et il l'aime peut-être.",
}


def plain_text(language):
    first = (MATERIAL / f"texts-{language}.txt").read_text("utf-8").split("\n\n")[1]
    return " ".join(f"{plain_marks(first)} {MORE[language]}".split())


def typeset(text, seed):
    choose = random.Random(seed).choice
    text = re.sub(r"(?<=\w)'|[- ]", lambda mark: choose(SHAPES[mark[0]]), text)
    return unicodedata.normalize("NFD" if seed % 2 else "NFC", text)


def assert_unchanged(language, sections):
    plain = plain_text(language)
    texts = {"plain": plain} | {str(seed): typeset(plain, seed) for seed in range(6)}
    scored = wordcost.score(wordcost.split_words(texts, language=language), sections, lexical=True)
    by_text = dict(list(scored.groupby("text_id")))
    expected = by_text.pop("plain")
    for values in by_text.values():
        assert [bare(fold(word)) for word in values["word"]] == [bare(fold(word)) for word in expected["word"]]
        pd.testing.assert_frame_equal(
            *(one.drop(columns=["text_id", "word"]).reset_index(drop=True) for one in (values, expected))
        )


@quiet
@pytest.mark.parametrize("language", ["en", "fr"])
def test_trained_predictors_ignore_typesetting(language):
    text, trees = {"train": MATERIAL / f"training-{language}.txt"}, {"treebank": MATERIAL / f"trees-{language}.mrg"}
    sections = {
        "n": {"kind": "ngram", **text},
        "s": {"kind": "semantic", **text},
        "g": {"kind": "pcfg", **trees},
        "i": {"kind": "integrated", "ngram": text, "semantic": text, "syntax": trees},
        "p": {"kind": "paraphrase", "pairs": MATERIAL / f"pairs-{language}.tsv", "catalogue": False, "min_count": 1},
    }
    assert_unchanged(language, sections)


@quiet
@pytest.mark.parse
@pytest.mark.parametrize("language", ["en", "fr"])
def test_parsed_predictors_ignore_typesetting(language):
    assert_unchanged(language, {"a": {"kind": "anaphora"}, "d": {"kind": "discourse"}})


@quiet
@pytest.mark.parametrize("language", ["en", "fr"])
def test_an_annotation_fits_its_text_however_that_is_typeset(language):
    plain = plain_marks((MATERIAL / f"texts-{language}.txt").read_text("utf-8"))
    section = {"a": {"kind": "anaphora", "annotation": MATERIAL / f"coreference-{language}.conllu"}}
    tables = [wordcost.split_words(text, language=language) for text in (plain, typeset(plain, 1))]
    pd.testing.assert_frame_equal(*(wordcost.score(one, section, lexical=True).drop(columns="word") for one in tables))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("language", ["en", "fr"])
def test_spellings_and_paraphrase_tokens_fold_alike(language, seed):
    plain = plain_text(language)
    assert fold(typeset(plain, seed)) == plain.lower()
    assert same_spelling(typeset(plain, seed), plain)
    assert folded(tokenise(typeset(plain, seed), language)) == folded(tokenise(plain, language))


@pytest.mark.parametrize(
    ("language", "text", "numbers"),
    [
        ("hi", "राम आया। डॉ. सीता गई । वह रुका", [1, 1, 2, 2, 2, 2, 3, 3]),
        ("zh", "我 来。 「你 去？」 好", [1, 1, 2, 2, 3]),
        ("he", "הוא בא. היא הלכה.", [1, 1, 2, 2]),
        ("es", "Vino. ¿Por qué?", [1, 2, 2]),
        ("de", "„Komm.“ Er kam. „Nein“, sagte sie.", [1, 2, 2, 3, 3, 3]),
        ("en", "Mr . Lee left . ” She stayed . “ Why", [1, 1, 1, 1, 1, 1, 2, 2, 2, 3, 3]),
    ],
)
def test_sentences_end_in_every_script(language, text, numbers):
    assert number_sentences(text.split(), language) == numbers
