"""Integration and storage costs: published examples, and the values from categorial trees."""

import io

import numpy as np
import pandas as pd
import pytest
from annotated import conllu, write
from designs import only, sentences, study
from helpers import SHARED, quiet
from hypothesis import given
from hypothesis import strategies as st

import wordcost
from wordcost.annotation.documents import Token
from wordcost.syntax.locality import VARIANTS, locality

ENDING = "to/ADP/9/case the/DET/9/det editor/NOUN/{}/obl hoped/VERB/0/root"
SUBJECT_GAP = (
    "The/DET/2/det reporter/NOUN/10/nsubj who/PRON/4/nsubj sent/VERB/2/acl:relcl the/DET/6/det "
    f"photographer/NOUN/4/obj {ENDING.format(4)}"
)
OBJECT_GAP = (
    "The/DET/2/det reporter/NOUN/10/nsubj who/PRON/6/obj the/DET/5/det photographer/NOUN/6/nsubj "
    f"sent/VERB/2/acl:relcl {ENDING.format(6)}"
)
ATTACKED = (
    "The/DET/2/det reporter/NOUN/7/nsubj who/PRON/6/obj the/DET/5/det senator/NOUN/6/nsubj attacked/VERB/2/acl:relcl "
    "disliked/VERB/0/root the/DET/9/det editor/NOUN/7/obj"
)
JOURNEY = (
    "If/SCONJ/3/mark you/PRON/3/nsubj were/VERB/14/advcl to/PART/5/mark journey/VERB/3/xcomp to/ADP/8/case "
    "the/DET/8/det North/PROPN/5/obl of/ADP/10/case England/PROPN/8/nmod ,/PUNCT/14/punct you/PRON/14/nsubj "
    "would/AUX/14/aux come/VERB/0/root"
)
CROWD = (
    "Ann/PROPN/9/nsubj and/CCONJ/4/cc the/DET/4/det friend/NOUN/1/conj of/ADP/6/case Bob/PROPN/4/nmod "
    "and/CCONJ/8/cc Eve/PROPN/1/conj left/VERB/0/root"
)


@pytest.fixture
def costs(tmp_path, cli):
    def scored(sentence, *flags):
        outcome = cli("score", write(tmp_path, conllu(sentence)), "--locality", *flags)
        return pd.read_csv(io.StringIO(outcome.out), sep="\t").rename(columns=lambda c: c.removeprefix("locality_"))

    return scored


@pytest.mark.parametrize(
    ("sentence", "column", "expected"),
    [
        (SUBJECT_GAP, "integration", [0, 1, 0, 1, 0, 1, 1, 0, 1, 4]),
        (OBJECT_GAP, "integration", [0, 1, 0, 0, 1, 3, 0, 0, 1, 4]),
        (ATTACKED, "storage", [2, 1, 3, 4, 3, 1, 1, 1, 0]),
        (ATTACKED, "dependency_length", [0, 1, 0, 0, 1, 8, 5, 0, 3]),
        (ATTACKED, "head_distance", [1, 5, 3, 1, 1, -4, 0, 1, -2]),
    ],
)
def test_gibsons_examples(costs, sentence, column, expected):
    assert costs(sentence)[column].tolist() == expected


def test_an_object_gap_costs_the_same_without_its_pronoun(costs):
    reduced = "Reporters/NOUN/4/nsubj senators/NOUN/3/nsubj attacked/VERB/1/acl:relcl left/VERB/0/root"
    assert costs(reduced)["integration"][2] == costs(ATTACKED)["integration"][5] == 3


def test_the_finite_auxiliary_bears_the_cost_and_the_switches_change_it(costs):
    would = costs(JOURNEY).set_index("word").loc["would"]
    assert would[["integration", "integration_v", "integration_m", "integration_vm"]].tolist() == [4, 7, 1, 2]
    assert would[["referent", "distance", "word_class", "relation"]].tolist() == [1, 3, "AUX", "aux"]


def test_a_finished_coordination_weighs_what_its_heaviest_conjunct_does(costs):
    assert costs(CROWD).iloc[-1][["integration", "integration_c"]].tolist() == [4, 3]


def test_within_a_coordination_the_earlier_conjuncts_are_skipped(costs):
    listed = "We/PRON/2/nsubj saw/VERB/0/root cats/NOUN/2/obj dogs/NOUN/3/conj and/CCONJ/6/cc owls/NOUN/3/conj"
    assert costs(listed).iloc[-1][["integration", "integration_c"]].tolist() == [3, 1]


def test_a_words_tokens_add_up_and_its_class_is_its_highest_tokens(tmp_path):
    text = "L'/DET/2/det ami/NOUN/7/nsubj de/ADP/4/case Paul/PROPN/2/nmod l'/PRON/7/obj a/AUX/7/aux vue/VERB/0/root"
    keys = {"kind": "locality", "annotation": write(tmp_path, conllu(text))}
    table = wordcost.score(wordcost.split_words("L’ami de Paul l’a vue.", language="fr"), {"dlt": keys})
    assert table["dlt_integration"].tolist() == [1, 0, 1, 2, 0]
    assert table["dlt_storage"].tolist() == [1, 2, 1, 1, 0]
    assert table["dlt_word_class"].tolist()[:3] == ["NOUN", "ADP", "PROPN"]


def test_it_makes_no_difference_which_way_a_parser_attaches_a_coordination(costs):
    frame = "We/PRON/2/nsubj saw/VERB/0/root cats/NOUN/2/obj dogs/NOUN/3/conj and/CCONJ/{}/cc owls/NOUN/{}/conj"
    universal = costs(frame.format(6, 3))
    assert universal["storage"][4] == 1
    for heads in ((3, 3), (4, 4)):
        pd.testing.assert_frame_equal(costs(frame.format(*heads)), universal)


def test_tags_of_another_scheme_are_refused(cli, tmp_path):
    path = write(tmp_path, conllu("Cats/N/2/nsubj sleep/V/0/root"))
    assert "are unknown, such as 'N'" in cli("score", path, "--locality").err


def test_any_language_is_read_from_its_parse_and_none_is_guessed(costs, cli, tmp_path):
    verb_last = "Ram/PROPN/5/nsubj ne/ADP/1/case kitab/NOUN/5/obj Sita/PROPN/5/iobj di/VERB/0/root"
    assert costs(verb_last, "--language", "hi")["integration"].tolist() == [1, 0, 1, 1, 4]
    outcome = cli("score", write(tmp_path, "Ram ne di.", "text.txt"), "--locality", "--language", "hi")
    assert "Give its parse in CoNLL-U" in outcome.err


@st.composite
def parses(draw):
    order = draw(st.permutations(range(draw(st.integers(1, 12)))))
    heads = {order[0]: -1} | {word: draw(st.sampled_from(order[:i])) for i, word in enumerate(order[1:], 1)}
    tags = st.sampled_from(["NOUN", "VERB", "AUX", "PRON", "ADP", "PUNCT"])
    names = st.sampled_from(["nsubj", "obj", "aux", "cop", "case", "mark", "conj", "acl:relcl", "advmod", "punct"])
    forms = st.sampled_from(["who", "x"])
    return [Token(draw(forms), i, i + 1, "", draw(tags), "", heads[i], draw(names)) for i in range(len(order))]


@given(parses())
def test_in_any_tree_the_switches_only_lower_a_cost_and_nothing_is_awaited_at_the_end(tokens):
    costs = locality([tokens, tokens])
    by_name = dict(zip(VARIANTS, costs.integration.T, strict=True))
    assert (costs.referent <= by_name["cm"]).all()
    assert (np.maximum(by_name["c"], by_name["m"]) <= by_name[""]).all()
    assert (by_name[""] <= by_name["v"]).all()
    assert costs.storage.min() == costs.storage[len(tokens) - 1] == 0
    assert (costs.integration[: len(tokens)] == costs.integration[len(tokens) :]).all()


@pytest.mark.shared
def test_the_held_out_stories_agree_with_the_costs_from_categorial_trees():
    path = SHARED / "data/reading/natural-stories-locality/words.tsv.gz"
    theirs = pd.read_csv(path, sep="\t", quoting=3, keep_default_na=False).query("text_id > 5").reset_index(drop=True)
    words = theirs[["text_id", "position"]].assign(word=theirs["word"].replace("peeked", "peaked"))
    ours = wordcost.score(
        words, {"our": {"kind": "locality", "annotation": "natural-stories-coreference"}}, lexical=False
    )
    assert ours["our_integration"].corr(theirs["dlt"]) >= 0.8
    assert ours["our_storage"].corr(theirs["dlts"]) >= 0.7


@pytest.mark.parse
def test_a_parse_made_on_the_spot_gives_the_object_relative_its_cost():
    words = wordcost.split_words("The baker who the neighbour praised closed the shop early.")
    assert wordcost.score(words, {"l": {"kind": "locality"}})["l_integration"].tolist()[4:7] == [1, 3, 3]


@pytest.mark.parse
def test_a_parse_that_loses_the_main_verb_is_named():
    words = wordcost.split_words("The reporter who the photographer sent to the editor hoped for a story.")
    with pytest.warns(wordcost.WordcostWarning, match="at least 1 of the sentences.*no main verb in sentence 1"):
        wordcost.score(words, {"l": {"kind": "locality"}})


@pytest.mark.parse
def test_a_french_misparse_is_named():
    text = "La fille ouvre la porte. Le journaliste qui attaque le sénateur admet son erreur."
    with pytest.warns(wordcost.WordcostWarning, match="two subjects in sentence 2"):
        wordcost.score(wordcost.split_words(text, language="fr"), {"l": {"kind": "locality"}})


@quiet
@pytest.mark.parametrize("effect", [0, 12])
def test_a_study_finds_a_planted_cost_and_no_other(tmp_path, effect):
    table, kinds = sentences(n_participants=12, n_texts=20, n_words=10), [SUBJECT_GAP, OBJECT_GAP]
    kind, place = pd.factorize(table["text_id"])[0] % 2, table["position"] - 1
    forms = np.array([[word.split("/")[0] for word in sentence.split()] for sentence in kinds])
    cost = np.array([[0, 1, 0, 1, 0, 1, 1, 0, 1, 4], [0, 1, 0, 0, 1, 3, 0, 0, 1, 4]])[kind, place]
    table = table.assign(word=forms[kind, place], reading_time=table["reading_time"] + effect * cost)
    settings = study(tmp_path, table, models={"memory": "+ dlt_integration"})
    settings["predictors"] = {"dlt": {"kind": "locality", "annotation": write(tmp_path, conllu(*kinds))}}
    (found,) = [row for row in only(settings)["effects"] if row["predictor"] == "dlt_integration"]
    assert found["lower"] < effect < found["upper"]
    assert (found["lower"] > 0) == bool(effect)
