"""The plain resolver on the field's stock examples, from raw text."""

import importlib.util

import pytest
from helpers import ROOT, SHARED

import wordcost

pytestmark = pytest.mark.parse
_spec = importlib.util.spec_from_file_location("textbook", ROOT / "benchmarks" / "textbook.py")
textbook = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(textbook)


@pytest.mark.parametrize(
    ("language", "text", "antecedents"),
    [
        ("fr", "Paul admire Jean parce qu'il est brillant.", ["Jean"]),
        ("fr", "Luc enthousiasme Marc parce qu'il est drôle.", ["Luc"]),
        ("fr", "Léa a récompensé Nina parce qu'elle a gagné.", ["Nina"]),
        ("fr", "La voiture a heurté le mur. Il s'est effondré.", ["le mur"]),
        ("fr", "Il leur a souri.", ["", ""]),
        ("fr", "Nicole arrive. Jeanne la regarde.", ["Nicole"]),
        ("en", "John handed a book to Bob. He thanked him.", ["John", "Bob"]),
        ("en", "Susan hurt her.", [""]),
        ("en", "Lucy washed the plates. They were dirty.", ["the plates"]),
        ("fr", "Les voisins sont partis. Il leur a écrit.", ["", "Les voisins"]),
        ("en", "Ann worried about Sue because she was ill.", ["Sue"]),
        ("en", "Ann worried Sue because she was ill.", ["Ann"]),
    ],
)
def test_short_sentences(language, text, antecedents):
    costs = wordcost.pronoun_costs(wordcost.split_words(text, language=language))
    assert costs["antecedent"].fillna("").tolist() == antecedents


@pytest.mark.parametrize("language", ["en", "fr"])
def test_nine_in_ten_model_labelled_items(language):
    items = textbook.items(language)
    assert (len(items), items["right"].mean() >= 0.9) == (100, True)


@pytest.mark.shared
def test_the_subjects_probability_follows_peoples_bias_on_verbs_held_out():
    verbs = textbook.norms(SHARED / "data" / "coreference" / "implicit-causality" / "english.tsv")
    assert textbook.held_out_correlation(verbs) >= 0.7
    assert textbook.fitted_weight(verbs) == pytest.approx(textbook.FIXED["en"][textbook.CAUSE], abs=0.01)
