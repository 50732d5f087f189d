"""Alternatives that fit their occurrence, and the surprisal of meaning and of wording."""

import numpy as np
import pandas as pd
import pytest
from helpers import MATERIAL, quiet, small_study
from tiny_models import save_model

import wordcost

pytestmark = quiet


@pytest.fixture
def counts(write):
    def keys(**alternatives):
        rows = [f"{word}\t{other}\t5" for word, others in alternatives.items() for other in (word, *others.split(","))]
        return {"counts": write("counts.tsv", "phrase\twording\tcount", *rows), "catalogue": False, "in_context": True}

    return keys


def listed(text, language="en", **keys):
    return wordcost.word_alternatives(wordcost.split_words(text, language=language), **keys)["alternative"].tolist()


@pytest.mark.parametrize(
    ("language", "text", "given", "expected"),
    [
        ("en", "Boats sank.", {"boat": "ship"}, ["Ships"]),
        ("en", "She picked it. It was picked.", {"pick": "choose"}, ["chose", "chosen."]),
        ("en", "a big dog, the big dog", {"big": "enormous,large"}, ["large", "enormous", "large"]),
        ("en", "We met Bill and paid the bill.", {"bill": "invoice"}, ["invoice."]),
        ("en", "the price rises", {"rise": "fall,climb"}, ["climbs"]),
        ("en", "it fell upon us", {"upon": "on,whether", "fall": "of"}, ["on"]),
        ("fr", "Il a reçu", {"reçu": "recevoir"}, []),
        ("fr", "Ils commençaient.", {"commencer": "débuter"}, ["débutaient."]),
        ("fr", "une voiture et l’enfant", {"voiture": "véhicule,bagnolette", "enfant": "gamin"}, ["bagnolette"]),
    ],
)
def test_an_alternative_takes_the_form_of_its_slot_or_is_left_out(counts, language, text, given, expected):
    assert listed(text, language, **counts(**given)) == expected


def test_the_part_of_speech_is_that_of_the_slot(counts, write):
    keys = counts(book="reserve,volume") | {
        "resources": {"catvar": write("c", "book_N%1#book_V%1", "reserve_V%1", "volume_N%1")}
    }
    assert listed("We book the book", **keys) == ["reserve", "volume"]
    assert listed("We book the book", **keys | {"in_context": False}) == ["reserve", "volume"] * 2
    words = wordcost.split_words("We book the book")
    assert wordcost.lexical_variation(words, **keys)["paraphrase_entropy"].tolist() == [0, 1, 0, 1]


def test_later_words_change_no_measure_of_a_word():
    words = wordcost.read_words(MATERIAL / "texts-en.txt").query("text_id == '1'")
    keys = {"pairs": MATERIAL / "pairs-en.tsv", "catalogue": False, "min_count": 1, "in_context": True}
    whole, cut = (
        wordcost.lexical_variation(part, **keys).filter(regex="^paraphrase_(?!phrase)") for part in (words, words[:19])
    )
    assert whole[:19].equals(cut)
    assert cut["paraphrase_alternatives"].sum() > 2


@pytest.mark.shared
def test_the_pivots_alternatives_are_checked_too():
    text, keys = "Cependant, elle habite une maison ici.", {"language": "fr"}
    assert "assemblée" in listed(text, in_context=False, **keys)
    fitting = listed(text, **keys)
    assert "assemblée" not in fitting
    assert "Toutefois," in fitting


@pytest.mark.shared
@pytest.mark.xfail(strict=True, reason="Without the encoder, most good French alternatives fall under min_fit.")
def test_a_plain_synonym_of_a_french_adjective_is_kept():
    assert "fondamentale." in listed("Elle habite une maison et il commence une tâche essentielle.", language="fr")


@pytest.mark.hub
@pytest.mark.neural
def test_an_encoder_tells_senses_apart(counts):
    keys = counts(bright="clever,sunny") | {"neural": True, "min_fit": 0}
    texts = ["She is a very bright student of physics.", "It was a very bright morning in June."]
    fit = wordcost.word_alternatives(wordcost.split_words(texts), **keys).pivot(index="text_id", columns="alternative")[
        "fit"
    ]
    assert fit.idxmax().to_dict() == {"clever": "1", "sunny": "2"}


@pytest.mark.neural
@pytest.mark.parametrize("family", ["Llama", "Mistral"])
@pytest.mark.parametrize(
    "settings", [{}, {"context": "sentence", "boundary_correction": False}, {"context": 3, "prefix": "So"}]
)
def test_meaning_is_the_sum_over_texts_that_hold_each_alternative(counts, tmp_path, family, settings):
    model = {"model": save_model(tmp_path / "model", "bytes", family=family), **settings}
    text, keys = "Boats left the port. The boat, at last, left.", counts(boat="ship,ferry", port="harbour")
    words = wordcost.split_words(text)

    def surprisal(spelt):
        scored = wordcost.score(wordcost.split_words(" ".join(spelt)), {"lm": {"kind": "language-model", **model}})
        return scored["lm_surprisal"].to_numpy()

    own = surprisal(words["word"])
    together = 2.0**-own
    for row in wordcost.word_alternatives(words, **keys).itertuples():
        k = row.position - 1
        together[k] += 2.0 ** -surprisal(words["word"].mask(words.index == k, row.alternative))[k]
    split = wordcost.lexical_variation(words, language_model=model, **keys)
    assert split["paraphrase_meaning_surprisal"].to_numpy() == pytest.approx(-np.log2(together), abs=1e-3)
    assert (split["paraphrase_meaning_surprisal"] + split["paraphrase_wording_surprisal"]).to_numpy() == pytest.approx(
        own, abs=1e-3
    )
    assert (split["paraphrase_wording_surprisal"] > 0).tolist() == [
        word[:4].lower() in ("boat", "port") for word in words["word"]
    ]


@pytest.mark.neural
@pytest.mark.parametrize(("planted", "absent"), [("meaning", "wording"), ("wording", "meaning")])
def test_a_study_finds_which_of_the_two_readers_pay_for(tmp_path, no_figures, planted, absent):
    keys = {"pairs": MATERIAL / "pairs-en.tsv", "catalogue": False, "min_count": 1}
    keys["language_model"] = {"model": save_model(tmp_path / "model", "bytes"), "context": "sentence"}
    words = wordcost.lexical_variation(wordcost.read_words(MATERIAL / "texts-en.txt"), **keys)
    random = np.random.default_rng(0)
    by_word = 250 + 3 * words[f"paraphrase_{planted}_surprisal"] + random.normal(0, 10, len(words))
    readers = [words.assign(participant=k, reading_time=random.normal(by_word + 10 * k, 25).round()) for k in range(8)]
    table = pd.concat(readers)[["participant", "text_id", "position", "word", "reading_time"]]
    models = {"both": "+ v_meaning_surprisal + v_wording_surprisal"}
    study = small_study(tmp_path, table, models=models, spillover=0) | {"format": 2}
    [analysis] = wordcost.run(study | {"predictors": {"v": {"kind": "paraphrase", **keys}}}).to_dict()["analyses"]
    fixed = {row["term"]: row for row in analysis["reml_models"][0]["fixed"]}
    assert fixed[f"v_{planted}_surprisal"]["estimate"] == pytest.approx(3, abs=0.5)
    assert fixed[f"v_{absent}_surprisal"]["p_value"] > 0.05


@pytest.mark.neural
def test_no_wording_is_counted_twice():
    from wordcost.language.networks.rewordings import _disjoint

    assert _disjoint(["try hard", "try", "attempt", "try"], "attempt") == ["try"]


def test_format_1_counts_alternatives_out_of_context(tmp_path):
    from wordcost.study.spec.file import load_study

    study = small_study(tmp_path) | {"predictors": {"v": {"kind": "paraphrase"}}}
    found = [load_study(study | {"format": number}).sections[0].predictors["v"].in_context for number in (1, 2)]
    assert found == [False, None]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"in_context": False, "neural": True}, "set in_context"),
        ({"language_model": {"model": "gpt2", "renyi": 2}}, "renyi has no use here"),
    ],
)
def test_keys_that_would_do_nothing_are_refused(counts, keys, message):
    with pytest.raises(wordcost.WordcostError, match=message):
        listed("A boat.", **counts(boat="ship") | keys)


def test_a_file_can_be_given_with_its_language_and_an_empty_list_is_explained(counts, write):
    path = write("text.txt", "Les bateaux.")
    assert wordcost.word_alternatives(path, language="fr", **counts(bateau="navire"))["alternative"].tolist() == [
        "navires."
    ]
    with pytest.warns(wordcost.WordcostWarning, match="Only 0.0% of the words have an alternative"):
        assert wordcost.word_alternatives(path, language="fr", **counts(bateau="barquette")).empty


def test_french_that_is_read_as_english_is_refused(counts):
    with pytest.raises(wordcost.InputError, match="seems to be in fr"):
        listed("Il commence le travail et elle est dans la maison.", **counts(commence="begin"))
