"""Pronouns in raw text, which spaCy parses."""

import numpy as np
import pytest
from annotated import DEMO, write
from helpers import MATERIAL, quiet

import wordcost
from wordcost.anaphora.resolvers.resolver import MEASURES
from wordcost.tools.pronouns import explain_pronoun, pronoun_costs
from wordcost.tools.resolvers import evaluate_anaphora

pytestmark = pytest.mark.parse
TEXTS = {
    "en": 'When the judge met the witness, he thanked her for it. "It\'s late," she told him, and her lawyer said '
    "that they should give their notes to him before he lost them.",
    "fr": "Quand le juge a reçu la voisine, il l'a remerciée. « Où sont les clés ? » lui demanda-t-elle. "
    "Le juge les cherche, puis il la regarde : « Prenez-les », dit-il, et elle le quitte.",
}


def costs(text, language, **keys):
    return pronoun_costs(wordcost.split_words(text, language=language), **keys)


@pytest.mark.parametrize("language", ["en", "fr"])
def test_cutting_raw_text_after_a_pronoun_changes_nothing(language):
    text, measures = TEXTS[language], list(MEASURES)
    words = wordcost.split_words(text, language=language)
    ends = [explain_pronoun(words, position).offsets[1] for position in costs(text, language)["position"]]
    for incremental in (True, False):
        whole = costs(text, language, incremental=incremental)
        assert len(whole) >= 9
        cuts = [costs(text[:end], language, incremental=incremental)[measures].iloc[-1] for end in ends]
        assert np.allclose(cuts, whole[measures], equal_nan=True, atol=1e-12) == incremental


@quiet
@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "It rained all day, and it seems that the roof leaks.", []),
        ("en", "Mary bought a car. It was easy to drive. It is too heavy to lift.", ["it", "it"]),
        ("en", "Tom read the IT report.", []),
        ("en", "It is clear that the dog ate it.", ["it"]),
        ("en", "The lamp is old. It is hard to believe that it works.", ["it"]),
        ("fr", "Il pleut, il faut partir et il y a du vent.", []),
        ("fr", "Il a neigé. Il a fallu attendre. Y a-t-il un train ? Il fait froid.", []),
        ("fr", "Les pommes sont mûres : prenez-les demain.", ["les"]),
        ("fr", "Il est possible que le chat la mange.", ["la"]),
        ("fr", "L'été, la fille voit les oiseaux et elle les nourrit.", ["elle", "les"]),
        ("fr", "Paul a un chien. Il l’aime et il le promène dans l’allée.", ["il", "l'", "il", "le"]),
    ],
)
def test_expletives_and_articles_are_not_pronouns(language, text, expected):
    assert costs(text, language)["pronoun"].tolist() == expected


def test_french_needs_no_training_step(tmp_path, cli):
    path = write(tmp_path, "Marie a vu le facteur. Elle lui a parlé.", "text.txt")
    rows = [line.split("\t") for line in cli("anaphora", "cost", path, "--language", "fr").out.splitlines()]
    assert [(row[2], row[-2]) for row in rows[1:]] == [("Elle", "Marie"), ("lui", "le facteur")]


def test_both_predictors_on_raw_text():
    words = wordcost.split_words("A farmer bought a horse. The horse kicked him.")
    scored = wordcost.score(words, {"a": {"kind": "anaphora"}, "d": {"kind": "discourse"}})
    assert scored.query("a_pronoun == 1")["word"].tolist() == ["him."]
    assert scored.query("d_mention == 1")["d_new"].tolist() == [1, 1, 0, 0]


@pytest.mark.parametrize("language", ["en", "fr"])
def test_scoring_from_raw_text_counts_the_same_pronouns(language):
    gold, raw = (evaluate_anaphora(DEMO[language], language=language, raw=raw) for raw in (False, True))
    assert (raw["n_pronouns"], raw["mentions"]) == (gold["n_pronouns"], "detected")
    assert raw["accuracy"] == pytest.approx(gold["accuracy"], abs=0.1)
    assert len(pronoun_costs(MATERIAL / f"texts-{language}.txt", language=language)) >= raw["n_pronouns"]


def test_conll_2012_without_tags_is_parsed(tmp_path):
    words = zip(["Mary", "met", "Tom", "and", "she", "smiled"], ["(0)", "", "(1)", "", "(0)", ""], strict=True)
    path = write(
        tmp_path, "\n".join(f"d\t0\t{i}\t{word}\t_\t{cell}" for i, (word, cell) in enumerate(words)), "a.conll"
    )
    assert evaluate_anaphora(path)["accuracy"] == 1


def test_gap_and_winogender(tmp_path):
    header = "ID\tText\tPronoun\tPronoun-offset\tA\tA-offset\tA-coref\tB\tB-offset\tB-coref\tURL\n"
    rows = "1\tMary met Tom. He left.\tHe\t14\tMary\t0\tFALSE\tTom\t9\tTRUE\t\n"
    rows += '2\t"Mary met Tom. She left.\tShe\t15\tMary\t1\tFALSE\tTom\t10\tTRUE\t\n'
    scores = evaluate_anaphora(write(tmp_path, header + rows, "gap.tsv"))
    assert (scores["accuracy"], scores["f1"], scores["gender_gap"]["accuracy"]) == (0.5, 0.5, 1)
    with pytest.raises(wordcost.InputError, match="line 2"):
        evaluate_anaphora(write(tmp_path, header + rows.replace("14", "13"), "gap.tsv"))
    rows = "".join(f"baker.guest.0.x.txt\tThe baker told the guest that {one} was late.\n" for one in ("he", "she"))
    scores = evaluate_anaphora(write(tmp_path, "sentid\tsentence\n" + rows, "schemas.tsv"))
    assert (scores["accuracy"], scores["gender_gap"]["prefers_first"]) == (1, 0)


@pytest.mark.neural
@pytest.mark.hub
def test_a_language_model_brings_world_knowledge():
    def share(ending, **keys):
        words = wordcost.split_words(f"The dog found a bone, and it {ending}.")
        table = explain_pronoun(words, 7, incremental=False, **keys).candidates.query("resolver == 'entity'")
        assert table["probability"].sum() == pytest.approx(1)
        return table.set_index("referent")["probability"]["The dog"]

    keys = {"language_model": "openai-community/gpt2"}
    assert share("barked and wagged its tail", **keys) > share("barked and wagged its tail")


@pytest.mark.parametrize(
    ("text", "n_entities"),
    [
        ("The first boy pushed the second boy. Then he left.", 2),
        ("The tall girl came. The short girl came. The tall girl sat. She smiled.", 2),
        ("The tall girl came. The girl sat. She smiled.", 1),
    ],
)
def test_one_noun_may_name_two_entities(text, n_entities):
    assert costs(text, "en")["n_entities"].tolist() == [n_entities]


def test_the_prior_does_not_know_the_pronouns_form():
    found = [costs(f"Yesterday, Tom really admired Bill for {end}", "en") for end in ("him", "his work")]
    assert found[0]["prior_entropy"][0] == pytest.approx(found[1]["prior_entropy"][0])


def test_tags_without_a_parse_are_parsed(tmp_path):
    rows = [f"{n}\t{word}\t{word}\tX" + "\t_" * 6 for n, word in enumerate(["The", "man", "saw", "the", "boy", "."], 1)]
    path = write(
        tmp_path, "\n".join([*rows, "", "1\tHe\the\tPRON" + "\t_" * 6, "2\tleft\tleave\tVERB" + "\t_" * 6, ""])
    )
    assert pronoun_costs(path)["n_entities"].tolist() == [2]


def test_a_verb_whose_stem_changes_is_not_taken_for_part_of_a_name():
    words = wordcost.split_words("Pierre effraie Paul parce qu'il est bizarre.", language="fr")
    assert wordcost.pronoun_costs(words, language="fr")["antecedent"].tolist() == ["Pierre"]
