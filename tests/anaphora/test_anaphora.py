"""The two resolvers and their costs, on annotated text: nothing here needs spaCy."""

import io
import itertools
import json
import math
import re
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from annotated import DEMO, RECORDING, because, conllu, write
from helpers import MATERIAL, quiet
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize

import wordcost
from wordcost.anaphora.evaluation.scoring import Outcome, summarise
from wordcost.anaphora.mentions.lexicon import load_lexicon
from wordcost.anaphora.resolvers.features import Group
from wordcost.anaphora.resolvers.logit import PENALTIES, Choice, fit_logit
from wordcost.anaphora.resolvers.pairs import pair_cost, pair_features, training_pairs
from wordcost.anaphora.resolvers.reading import Reader
from wordcost.anaphora.resolvers.resolver import MEASURES
from wordcost.annotation.formats import read_documents
from wordcost.core.text import fold
from wordcost.tools.pronouns import explain_pronoun, pronoun_costs
from wordcost.tools.resolvers import evaluate_anaphora


def enumerated(probabilities):
    joint = [
        math.prod(p if yes else 1 - p for p, yes in zip(probabilities, decisions, strict=True))
        for decisions in itertools.product((True, False), repeat=len(probabilities))
    ]
    return -sum(p * math.log2(p) for p in joint if p) / math.log2(len(joint))


def test_the_worked_example():
    assert pair_cost([0.7, 0.2, 0.1]) == pytest.approx(2.072 / 3, abs=5e-4)
    assert round(pair_cost([0.7, 0.2, 0.1]), 2) == 0.69


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_the_pair_cost_is_that_of_the_joint_distribution(probabilities):
    assert pair_cost(probabilities) == pytest.approx(enumerated(probabilities), abs=1e-9)


@pytest.mark.parametrize("keys", [{}, {"incremental": False}, {"chains": "gold"}])
def test_a_longer_chain_raises_the_pair_cost_and_not_the_entity_cost(tmp_path, keys):
    assert [round(pair_cost([0.6] * n + [0.1, 0.1]), 2) for n in (1, 3)] == [0.64, 0.77]
    first = "John/PROPN/2/nsubj/(1) put/VERB/0/root soap/NOUN/2/obj/(2) in/ADP/5/case water/NOUN/2/obl/(3)"
    again, last = "John/PROPN/2/nsubj/(1) smiled/VERB/0/root", "He/PRON/2/nsubj/(1) left/VERB/0/root"
    short, long = (pronoun_costs(write(tmp_path, conllu(first, *[again] * n, last)), **keys).iloc[0] for n in (0, 2))
    assert (short["n_candidates"], long["n_candidates"], short["n_entities"], long["n_entities"]) == (3, 5, 3, 3)
    assert long["pair_cost"] > short["pair_cost"]
    assert long["entropy"] <= short["entropy"]


def test_her_features_and_soons_pairs(tmp_path):
    (document,) = read_documents([write(tmp_path, RECORDING, "demo.xml")])
    il, elle, _ = Reader(load_lexicon("fr"), 0).stops(document)
    assert pair_features(elle, document.text, "fr", 2).tolist() == [
        [0, 0, 0, 0, 1, 0, 1, 0, 3, 3, 0],  # il
        [0, 0, 0, 0, 1, 1, 0, 1, 7, 4, 0],  # ma sœur
    ]
    assert [label for _, label in training_pairs(il, document.text, "fr")] == [False, True]


def test_the_logit_finds_the_optimum_that_a_plain_search_does():
    random = np.random.default_rng(0)
    X, y = random.random((40, 3, 2)) < 0.5, random.integers(0, 3, 40)
    kind = np.arange(40) % 2

    def loss(w):
        scores = np.einsum("nof,nf->no", X, w[:2] + np.where(kind[:, None], w[2:], 0))
        penalty = (PENALTIES[0] * (w[:2] - [1, 0]) ** 2 + PENALTIES[1] * w[2:] ** 2).sum() / 2
        return (np.log(np.exp(scores).sum(axis=1)) - scores[np.arange(40), y]).sum() + penalty

    choices = [
        Choice(("odd",) * k, [list(itertools.compress(["g: a", "g: b"], row)) for row in x], np.arange(3) == right)
        for x, right, k in zip(X, y, kind, strict=True)
    ]
    found = fit_logit(choices, prior={"g: a": 1.0})
    expected = optimize.minimize(loss, np.zeros(4), method="Powell", tol=1e-10).x
    assert [found[name] for name in ("g: a", "g: b", "g: a | odd", "g: b | odd")] == pytest.approx(expected, abs=0.005)


def test_the_measures_follow_from_the_probabilities():
    explanation = explain_pronoun(DEMO["en"], 41, chains="gold")
    entities = explanation.candidates.query("resolver == 'entity'")
    after, before = (-(entities[name] * np.log2(entities[name])).sum() for name in ("probability", "prior"))
    assert entities[["probability", "prior", "next_mention", "bayesian"]].sum().tolist() == pytest.approx([1] * 4)
    assert entities.query("gold == 1")["referent"].tolist() == ["a letter in her pocket"]
    assert {name: cost for name, cost in explanation.costs.items() if name != "retrieval_time"} == pytest.approx(
        {
            "pair_cost": enumerated(explanation.candidates.query("resolver == 'pair'")["probability"].tolist()),
            "n_candidates": 10,
            "entropy": after,
            "normalised_entropy": after / np.log2(len(entities)),
            "prior_entropy": before,
            "entropy_reduction": max(before - after, 0),
            "surprisal": -np.log2(entities.query("gold == 1")["probability"].sum()),
            "n_entities": len(entities) - 1,
            "next_mention_entropy": -(entities["next_mention"] * np.log2(entities["next_mention"])).sum(),
            "bayesian_entropy": -(entities["bayesian"] * np.log2(entities["bayesian"])).sum(),
            "expected_surprisal": -(entities["probability"] * np.log2(entities["next_mention"])).sum(),
        }
    )


@pytest.mark.parametrize("language", ["en", "fr"])
@pytest.mark.parametrize("group", get_args(Group))
def test_each_group_changes_the_entity_model_and_not_the_pair_model(language, group):
    full, less = (pronoun_costs(DEMO[language], language=language, without=off) for off in ([], [group]))
    assert (full["entropy"] - less["entropy"]).abs().max() > 0.02
    assert full["pair_cost"].equals(less["pair_cost"])


@pytest.mark.parametrize("incremental", [True, False])
def test_implicit_causality_turns_the_choice_and_takes_the_users_norms(tmp_path, incremental):
    def choice(verb, lemma, **keys):
        """The odds of the object against the subject."""
        found = explain_pronoun(write(tmp_path, because(verb, lemma)), incremental=incremental, **keys).candidates
        shares = found.query("resolver == 'entity'").set_index("referent")["probability"]
        return shares["Peter"] / shares["John"]

    assert choice("admired", "admire") > 1 > choice("amazed", "amaze")
    off = [choice(verb, verb[:-1], without="coherence") for verb in ("admired", "amazed")]
    assert off[0] == pytest.approx(off[1])
    norms = write(tmp_path, "verb,bias\nAmaze,-0.8\n", "norms.csv")
    assert choice("amazed", "amaze", causality=norms) == pytest.approx(choice("admired", "admire"))
    with pytest.raises(wordcost.InputError, match=r"line 2.*between -1 and 1"):
        choice("amazed", "amaze", causality=write(tmp_path, "verb,bias\namaze,80\n", "norms.csv"))


def test_gender_decides_and_he_and_she_are_treated_alike(tmp_path):
    he, she = (
        pronoun_costs(write(tmp_path, because("amazed", "amaze", pronoun, names))).iloc[0]
        for pronoun, names in (("he", ("Mary", "John")), ("she", ("John", "Mary")))
    )
    assert (he["antecedent"], she["antecedent"]) == ("John", "Mary")
    assert he["entropy"] == pytest.approx(she["entropy"])


def cut_after(lines, last):
    """The file as if it ended at this line: arcs to later tokens go, and open mentions close there."""
    number, rows, still_open = int(lines[last].split("\t")[0]), [line.split("\t") for line in lines[: last + 1]], []
    for row in rows[-number:]:
        row[6:8] = ["_", "_"] if int(row[6]) > number or row is rows[-1] else row[6:8]
        for part in row[9].split("|")[0].removeprefix("Entity=").replace("(", " (").replace(")", ") ").split():
            if part[0] == "(" and part[-1] != ")":
                still_open.append(part[1:])
            elif part[-1] == ")" and part[0] != "(":
                still_open.remove(part[:-1])
    rows[-1][2:6] = ["_"] * 4
    rows[-1][9] = rows[-1][9].split("|")[0] + "".join(f"{chain})" for chain in still_open)
    return "\n".join(map("\t".join, rows))


@pytest.mark.parametrize("language", ["en", "fr"])
@pytest.mark.parametrize("chains", ["own", "gold"])
def test_cutting_an_annotated_text_after_a_pronoun_changes_nothing(tmp_path, language, chains):
    text = "# newdoc" + DEMO[language].read_text("utf-8").split("# newdoc")[1]
    keys, lines = {"language": language, "chains": chains}, text.split("\n")
    forms = {form for form, pronoun in load_lexicon(language).pronouns.items() if pronoun.target}
    places = [i for i, line in enumerate(lines) if re.search(r"\(e\d+\)", line) and fold(line.split("\t")[1]) in forms]
    for incremental in (True, False):
        whole = pronoun_costs(write(tmp_path, text), incremental=incremental, **keys)[list(MEASURES)]
        cuts = [pronoun_costs(write(tmp_path, cut_after(lines, i)), incremental=incremental, **keys) for i in places]
        assert np.allclose([cut[list(MEASURES)].iloc[-1] for cut in cuts], whole) == incremental


def test_gold_chains_do_not_reach_the_models_own(tmp_path):
    text = DEMO["en"].read_text("utf-8")
    swapped = text.replace("(e104)", "(e101)")
    assert swapped != text
    one, other = (pronoun_costs(write(tmp_path, version)) for version in (text, swapped))
    pd.testing.assert_frame_equal(one.drop(columns="surprisal"), other.drop(columns="surprisal"))
    assert not one["surprisal"].equals(other["surprisal"])


def test_no_pronoun_and_no_candidate(tmp_path, cli):
    outcome = cli("anaphora", "cost", write(tmp_path, conllu("Owls/NOUN/2/nsubj hoot/VERB/0/root")))
    assert (outcome.status, outcome.out.count("\n")) == (0, 1)
    assert "no referring third-person pronoun" in outcome.err
    assert "no referring pronoun" in cli("anaphora", "explain", tmp_path / "document.conllu").err
    path = write(tmp_path, conllu("She/PRON/2/nsubj left/VERB/0/root"))
    row = pronoun_costs(path).iloc[0]
    assert (row["n_candidates"], row["n_entities"], row["probability"]) == (0, 0, 1)
    assert row[["pair_cost", "entropy", "normalised_entropy", "entropy_reduction", "antecedent"]].isna().all()
    assert cli("anaphora", "explain", path, "--figure", tmp_path / "a.svg").status == 0


def test_scores_by_their_definitions():
    right = Outcome("a", True, answered=True, right=True, confidence=0.95, top_right=True, candidates=((0.95, True),))
    wrong = Outcome("b", True, answered=True, confidence=0.55, candidates=((0.55, False), (0.3, True)))
    scores = summarise([*[right] * 6, *[wrong] * 3, Outcome("b", True), Outcome("b", False, answered=True)])
    assert [scores[name] for name in ("n_pronouns", "accuracy", "precision", "recall")] == [10, 0.6, 6 / 9, 6 / 7]
    assert scores["f1"] == pytest.approx(0.75)
    assert scores["calibration_error"] == pytest.approx((6 * 0.05 + 3 * 0.55) / 9)
    assert scores["brier"] == pytest.approx((6 * 0.05**2 + 3 * (0.55**2 + 0.7**2)) / 12)


def test_train_evaluate_and_the_warning_about_training_data(tmp_path, cli):
    model = tmp_path / "model.json"
    options = ("--language", "fr", "--model", model)
    assert cli("anaphora", "train", DEMO["fr"], *options[:2], "--out", model, "--without", "syntax", "--skip", "8").out
    assert "syntax" not in cli("anaphora", "coefficients", *options).out
    outcome = cli("anaphora", "evaluate", DEMO["fr"], *options, "--json", "--figure", tmp_path / "a.png")
    assert "trained on 7 of these 8 documents" in outcome.err
    assert json.loads(outcome.out)["n_pronouns"] == 29
    assert (tmp_path / "a.png").stat().st_size > 5000
    assert "The model is for fr" in cli("anaphora", "evaluate", DEMO["en"], "--model", model).err
    model.write_text(model.read_text("utf-8").replace('"format": 2', '"format": 3'), "utf-8")
    assert "not a pronoun model in format 1" in cli("anaphora", "cost", DEMO["fr"], *options).err


def test_cross_validation_never_trains_on_what_it_scores(monkeypatch):
    from wordcost.anaphora.resolvers import training

    seen, train = [], training.train
    monkeypatch.setattr(
        training, "train", lambda own, *a, **k: seen.append([d.name for d in own]) or train(own, *a, **k)
    )
    scores = evaluate_anaphora(DEMO["en"], folds=2, resolver="pair")
    assert seen == [["2", "4", "6", "8"], ["1", "3", "5", "7"]]
    assert [one["name"] for one in scores["documents"]] == [*seen[1], *seen[0]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cost", DEMO["fr"]], "seems to be in fr"),
        (["cost", DEMO["en"], "--language", "de"], "Unknown language"),
        (["cost", DEMO["en"], "--without", "sintax"], "'syntax'"),
        (["cost", DEMO["en"], "--figure", "a.doc"], "format is unknown"),
        (["cost", "absent.txt"], "no such file"),
        (["cost", MATERIAL / "texts-en.txt", "--annotation", DEMO["fr"]], "does not have text 1"),
        (["explain", DEMO["en"], "--position", "2"], "The nearest are at 9, 27"),
        (["explain", DEMO["en"], "--text-id", "9"], "no text '9'"),
        (["evaluate", DEMO["en"], "--raw", "--gold-chains"], "no gold chains"),
        (["evaluate", DEMO["en"], "--folds", "9"], "cannot make 9 folds"),
        (["evaluate", DEMO["en"], "--resolver", "best"], "'entity' or 'pair'"),
        (["train", DEMO["en"], "--out", DEMO["en"]], "must not overwrite"),
    ],
)
def test_mistakes(cli, arguments, message):
    outcome = cli("anaphora", *arguments)
    assert outcome.status == 2
    assert message in outcome.err


def test_the_figures_show_text_as_text(tmp_path, cli):
    path = write(tmp_path, because("amazed", "amaze", names=("$\\x$", "John")))
    for command in ("cost", "explain"):
        assert cli("anaphora", command, path, "--figure", tmp_path / f"{command}.png").status == 0
        assert (tmp_path / f"{command}.png").stat().st_size > 5000


def test_the_predictor_puts_each_cost_on_its_displayed_word(cli):
    words = wordcost.read_words(MATERIAL / "texts-fr.txt", language="fr")
    scored = wordcost.score(words, {"a": {"kind": "anaphora", "annotation": DEMO["fr"]}}, lexical=False)
    second = scored.query("text_id == '2' and a_pronoun == 1")
    assert second["word"].tolist() == ["Elle", "elle", "lui.", "dit-elle,"]
    assert second["a_form"].nunique() == 2
    assert (scored.query("a_pronoun == 0").filter(like="a_") == 0).all(axis=None)
    printed = pd.read_csv(io.StringIO(cli("anaphora", "cost", DEMO["fr"], "--language", "fr").out), sep="\t")
    assert scored.query("a_pronoun == 1")["a_entropy"].tolist() == pytest.approx(printed["entropy"].tolist())


def test_two_pronouns_in_one_word(tmp_path):
    text = conllu(
        "Paul/PROPN/2/nsubj/(1) voit/VERB/0/root Léa/PROPN/2/obj/(2)",
        "L'/PRON/2/obj/(2) aime/VERB/0/root -t-il/PRON/2/nsubj/(1)",
    )
    words, keys = (
        wordcost.split_words("Paul voit Léa. L'aime-t-il ?", language="fr"),
        {"annotation": write(tmp_path, text)},
    )
    costs = pronoun_costs(words, **keys)
    assert costs[["position", "pronoun"]].to_numpy().tolist() == [[4, "l'"], [4, "il"]]
    last = wordcost.score(words, {"a": {"kind": "anaphora"} | keys}, lexical=False).iloc[-1]
    assert (last["a_entropy"], last["a_pair_cost"]) == pytest.approx(
        (costs["entropy"].sum(), costs["pair_cost"].mean())
    )


@pytest.mark.parametrize("chains", ["own", "gold"])
def test_new_entities_cost_more_and_add_to_syntactic_surprisal(tmp_path, chains):
    text = conllu(
        "a/DET/2/det/(1 dog/NOUN/3/nsubj/1) saw/VERB/0/root a/DET/5/det/(2 cat/NOUN/3/obj/2)",
        "the/DET/2/det/(2 cat/NOUN/3/nsubj/2) saw/VERB/0/root a/DET/5/det/(3 dog/NOUN/3/obj/3)",
    )
    rules = "S -> NP VP [1]\nVP -> V NP [1]\nNP -> D N [1]\nV -> 'saw' [1]\n"
    rules += "D -> 'a' [0.5] | 'the' [0.5]\nN -> 'dog' [0.75] | 'cat' [0.25]\n"
    keys = {
        "annotation": write(tmp_path, text),
        "chains": chains,
        "syntax": {"grammar": write(tmp_path, rules, "g.pcfg")},
    }
    words = wordcost.split_words("a dog saw a cat\nthe cat saw a dog", sentence_per_line=True)
    scored = wordcost.score(words, {"d": {"kind": "discourse"} | keys}, lexical=False)
    heads = scored.query("d_mention == 1")
    assert heads[["position", "d_new"]].to_numpy().tolist() == [[2, 1], [5, 1], [7, 0], [10, 1]]
    assert (2 ** -heads["d_surprisal"]).tolist() == pytest.approx([1, 1 / 2, 2 / 3, 1 / 4])
    syntax = 2 ** (scored["d_surprisal"] - scored["d_integrated_surprisal"])
    assert syntax.tolist() == pytest.approx([0.5, 0.75, 1, 0.5, 0.25, 0.5, 0.25, 1, 0.5, 0.75])


@quiet
def test_a_study_of_pronouns_alone(tmp_path, no_figures):
    words = wordcost.read_words(MATERIAL / "texts-en.txt")
    scored = wordcost.score(words, {"a": {"kind": "anaphora", "annotation": DEMO["en"], "model_format": 1}})
    random, rows = np.random.default_rng(0), scored[["text_id", "position", "word"]]
    times = [
        rows.assign(participant=i, reading_time=random.normal(300 + 40 * scored["a_entropy"], 10)) for i in range(4)
    ]
    pd.concat(times).to_csv(tmp_path / "times.csv", index=False)
    study = {
        "output": tmp_path / "out",
        "corpora": {"lab": {"path": tmp_path / "times.csv", "language": "en", "simulated": True}},
        "predictors": {"a": {"kind": "anaphora", "annotation": DEMO["en"]}},
        "analysis": {
            "spillover": 0,
            "baseline": "factor(a_form) + (1 | participant) + (1 | region_id)",
            "models": {"cost": "+ a_entropy"},
            "exclude": {"unless": {"a_pronoun": True}},
        },
    }
    (analysis,) = wordcost.run(study).analyses
    assert len(analysis.table) == 4 * scored["a_pronoun"].sum()
    assert analysis.fits["cost"].fixed.set_index("term")["estimate"]["a_entropy"] == pytest.approx(40, abs=4)


def test_raw_text_without_spacy_names_the_extra(cli, monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    monkeypatch.setattr("wordcost.annotation.tagging._pipeline", wordcost.annotation.tagging._pipeline.__wrapped__)
    outcome = cli("anaphora", "cost", MATERIAL / "texts-en.txt")
    assert outcome.status == 2
    assert ".[parse]" in outcome.err


@pytest.mark.shared
@pytest.mark.parametrize(("corpus", "language", "floor"), [("gum-dev", "en", 0.78), ("democrat-dev", "fr", 0.78)])
def test_the_models_that_ship_on_documents_that_they_never_saw(corpus, language, floor):
    scores = evaluate_anaphora(corpus, language=language)
    assert scores["n_training_documents"] == 0
    assert scores["accuracy"] >= floor


def test_texts_with_the_same_words_get_the_annotation_of_their_name(tmp_path):
    one = because("admired", "admire")
    path = write(
        tmp_path, one + one.replace("id = d", "id = e").replace("nsubj\t_\tEntity=(1)\n6", "nsubj\t_\tEntity=(2)\n6")
    )
    texts = dict.fromkeys("de", "John admired Peter because he won.")
    found = [
        pronoun_costs(wordcost.split_words(order), annotation=path) for order in (texts, dict(reversed(texts.items())))
    ]
    assert found[0]["surprisal"].nunique() == 2
    assert found[0]["surprisal"].tolist() == found[1]["surprisal"].tolist()[::-1]


def test_inflected_verb_norms_and_other_languages_are_noticed(tmp_path, cli):
    norms = write(tmp_path, "verb,bias\npraised,-0.9\n", "norms.csv")
    with pytest.warns(wordcost.WordcostWarning, match="look inflected.*praised"):
        pronoun_costs(write(tmp_path, because("praised", "praise")), causality=norms)
    assert cli("anaphora", "cost", write(tmp_path, "Er kam.", "text.txt"), "--language", "de").status == 2
