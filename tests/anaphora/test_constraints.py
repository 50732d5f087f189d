"""Binding, plurals, the next mention and retrieval, on parsed sentences; and models in format 1."""

import math

import numpy as np
import pandas as pd
import pytest
from annotated import DEMO, because, conllu, write
from helpers import MATERIAL, quiet
from hypothesis import given
from hypothesis import strategies as st

import wordcost
from wordcost.anaphora.resolvers.logit import mixed_softmax
from wordcost.anaphora.resolvers.retrieval import activations, latency
from wordcost.anaphora.resolvers.training import SHARPNESS

MET = "John/PROPN/2/nsubj met/VERB/0/root//meet {}/PROPN/2/obj ./PUNCT/2/punct"


def shares(path, position=None, column="probability", **keys):
    found = wordcost.explain_pronoun(path, position, **keys).candidates.query("resolver == 'entity'")
    return found.set_index("referent")[column]


@pytest.mark.parametrize("incremental", [True, False])
def test_two_pronouns_of_one_verb_are_two_people(tmp_path, incremental):
    text = conllu(MET.format("Bob"), "He/PRON/2/nsubj thanked/VERB/0/root//thank him/PRON/2/obj")
    assert set(wordcost.pronoun_costs(write(tmp_path, text), incremental=incremental)["antecedent"]) == {"John", "Bob"}


def test_an_infinitives_subject_is_the_object_above_it(tmp_path):
    text = "John/PROPN/2/nsubj asked/VERB/0/root//ask Bob/PROPN/2/obj to/PART/5/mark help/VERB/2/xcomp him/PRON/5/obj"
    found = shares(write(tmp_path, conllu(text)))
    assert found["John"] > 0.8 > 0.05 > found["Bob"]


def test_her_is_an_object_and_a_possessive_until_the_text_tells(tmp_path):
    def susan(ending, verb="hurt", **keys):
        return shares(write(tmp_path, conllu(f"Susan/PROPN/2/nsubj {verb}/VERB/0/root {ending}")), **keys)["Susan"]

    as_object, as_possessive = "her/PRON/2/obj", "her/PRON/4/nmod:poss knee/NOUN/2/obj"
    assert 0.1 < susan(as_object) == susan(as_possessive) < 0.5 < susan(as_possessive, "raise")
    assert susan(as_object, incremental=False) < 0.05 < 0.8 < susan(as_possessive, incremental=False)


def test_a_plural_gathers_two_people_and_the_next_takes_them_up(tmp_path):
    they = "They/PRON/2/nsubj {}/VERB/0/root ./PUNCT/2/punct"
    path = write(tmp_path, conllu(MET.format("Mary"), they.format("talked"), they.format("left")))
    costs = wordcost.pronoun_costs(path)
    assert costs["antecedent"].tolist() == ["John + Mary"] * 2
    assert costs["n_entities"].tolist() == [3, 3]
    assert shares(path, costs["position"][0], "prior")["John + Mary"] == 0


def test_french_possessives_and_leur_have_costs_and_the_older_forms_keep_their_numbers(tmp_path):
    text = conllu("Paul/PROPN/3/nsubj leur/PRON/3/iobj donne/VERB/0/root son/DET/5/det livre/NOUN/3/obj")
    costs = wordcost.pronoun_costs(write(tmp_path, text), language="fr").set_index("pronoun")["antecedent"]
    assert costs.fillna("").to_dict() == {"leur": "", "son": "Paul"}
    words = wordcost.read_words(MATERIAL / "texts-fr.txt", language="fr")
    keys = {"kind": "anaphora", "annotation": DEMO["fr"]}
    scored = wordcost.score(words, {"new": keys, "old": keys | {"model_format": 1}}, lexical=False)
    assert scored["new_pronoun"].sum() > scored["old_pronoun"].sum()
    assert scored.query("old_pronoun == 1").eval("new_form == old_form").all()


@pytest.mark.parametrize(
    "name",
    [
        "Mlle/NOUN/4/nsubj de/ADP/3/case Vauclair/PROPN/1/nmod dort/VERB/0/root",
        "La/DET/2/det reine/NOUN/4/nsubj Anne/PROPN/2/nmod dort/VERB/0/root",
    ],
)
def test_a_french_name_that_the_parser_split_is_one_candidate(tmp_path, name):
    path = write(tmp_path, conllu(name, "Elle/PRON/2/nsubj rêve/VERB/0/root"))
    assert wordcost.pronoun_costs(path, language="fr")["n_entities"].tolist() == [1]


@pytest.mark.parametrize(("word", "n_pronouns"), [("regarda", 1), ("regard", 0), ("lit", 0)])
def test_what_stands_before_a_form_that_only_a_verb_has_is_no_article(tmp_path, word, n_pronouns):
    mistagged = f"Soudain/ADV/3/advmod le/DET/3/det {word}/NOUN/0/root"
    path = write(tmp_path, conllu("Paul/PROPN/2/nsubj dort/VERB/0/root", mistagged, "Il/PRON/2/nsubj rit/VERB/0/root"))
    assert len(wordcost.pronoun_costs(path, language="fr")) == 1 + n_pronouns


def test_someone_who_is_first_called_he_takes_the_surname_that_follows(tmp_path):
    said = "{}/2/nsubj waited/VERB/0/root ./PUNCT/2/punct"
    path = write(tmp_path, conllu(*map(said.format, ["He/PRON", "Smith/PROPN", "He/PRON"])))
    assert wordcost.pronoun_costs(path)["n_entities"].tolist()[-1] == 1


def test_a_given_pronoun_leans_more_to_the_subject_than_the_next_mention_does(tmp_path):
    def odds(verb, column):
        found = shares(write(tmp_path, because(f"{verb}d", verb)), column=column)
        return found["John"] / found["Peter"]

    assert odds("admire", "next_mention") < 1 < odds("amaze", "next_mention")
    gains = [odds(verb, "bayesian") / odds(verb, "next_mention") for verb in ("admire", "amaze")]
    assert gains[0] == pytest.approx(gains[1])
    assert gains[0] > 1


def test_retrieval_has_the_worked_values_and_slows_with_a_distractor(tmp_path):
    alone, shared = (activations([[1, 4], [9]], np.array([[1, 1], [cue, 0]], dtype=bool))[0] for cue in (0, 1))
    assert [alone, latency(alone), shared, latency(shared)] == pytest.approx([1.905, 20.8, 1.559, 29.5], abs=0.05)
    he = "He/PRON/2/nsubj left/VERB/0/root"
    one, two = (
        wordcost.pronoun_costs(write(tmp_path, conllu(MET.format(name).rpartition(" ")[0], he)))["retrieval_time"][0]
        for name in ("Mary", "Bob")
    )
    # John came three words before. Of his three cues he shares number with Mary.
    assert one == pytest.approx(140 * math.exp(0.5 * math.log(0.75) - 1.5 + math.log(2) / 3))
    # Bob shares gender too, and is then more active, being only one word back.
    assert two == pytest.approx(140 * math.exp(0.5 * math.log(0.25) - 2 * (1.5 - math.log(2)) / 3))
    assert two > one


@given(st.lists(st.integers(-40, 40), min_size=1, max_size=9, unique=True))
def test_calibration_keeps_the_order_of_the_options(scores):
    probabilities = mixed_softmax(np.array(scores) / 4, SHARPNESS)
    assert probabilities.sum() == pytest.approx(1)
    assert probabilities.argsort().tolist() == np.argsort(scores).tolist()


@quiet
@pytest.mark.parametrize("format", [1, 2])
def test_a_study_keeps_the_model_of_its_format(tmp_path, format):
    words, keys = wordcost.read_words(MATERIAL / "texts-en.txt"), {"kind": "anaphora", "annotation": DEMO["en"]}
    rows, random = words[["text_id", "position", "word"]], np.random.default_rng(0)
    times = pd.concat(rows.assign(participant=i, reading_time=random.normal(300, 9, len(rows))) for i in range(3))
    times.to_csv(tmp_path / "times.csv", index=False)
    study = {
        "format": format,
        "corpora": {"lab": {"path": tmp_path / "times.csv", "language": "en", "simulated": True}},
        "predictors": {"a": keys},
        "analysis": {"spillover": 0, "baseline": "(1 | participant)", "models": {"cost": "+ a_entropy"}},
    }
    table = wordcost.run(study, out=tmp_path / "out", report=False).analyses[0].table
    totals = [wordcost.score(words, {"a": keys | {"model_format": n}})["a_entropy"].sum() for n in (format, 3 - format)]
    assert table["a_entropy"].sum() / 3 == pytest.approx(totals[0]) != totals[1]
