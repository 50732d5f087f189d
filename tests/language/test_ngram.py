"""Kneser-Ney against its definition, and ARPA files."""

import math
from collections import Counter

import pytest
from helpers import MATERIAL, quiet
from hypothesis import given
from hypothesis import strategies as st

import wordcost
from wordcost.language.arpa import read_arpa, write_arpa
from wordcost.language.kneser_ney import estimate_ngram

SENTENCES = st.lists(st.lists(st.sampled_from("abcde"), min_size=1, max_size=7), min_size=1, max_size=40)
BARE = """\\data\\
ngram 1=5
ngram 2=1

\\1-grams:
-99\t<s>\t-0.5
-1\t</s>
-1\tThe\t-0.25
-2\tcat
-3\t<unk>

\\2-grams:
-0.1\t<s> The

\\end\\
"""


def by_definition(sentences, order, context, word):
    """Chen and Goodman's recursion, straight from raw counts."""
    padded = [("<s>", *sentence, "</s>") for sentence in sentences]
    raw = Counter(s[i : i + n] for s in padded for n in range(1, order + 1) for i in range(len(s) - n + 1))
    del raw["<s>",]

    def count(gram):
        return raw[gram] if len(gram) == order or gram[0] == "<s>" else sum(other[1:] == gram for other in raw)

    vocabulary = [gram[0] for gram in raw if len(gram) == 1] + ["<unk>"]
    lower = by_definition(sentences, order, context[1:], word) if context else 1 / len(vocabulary)
    counts = {v: count((*context, v)) for v in vocabulary}
    if not any(counts.values()):
        return lower
    n = Counter(count(gram) for gram in raw if len(gram) == len(context) + 1)
    d = [0, 0.5, 1, 1.5]
    if n[1] and n[2] and n[3]:
        y = n[1] / (n[1] + 2 * n[2])
        found = [0, 1 - 2 * y * n[2] / n[1], 2 - 3 * y * n[3] / n[2], 3 - 4 * y * n[4] / n[3]]
        d = found if min(found[1:]) > 0 else d
    freed = sum(d[min(c, 3)] for c in counts.values())
    return (counts[word] - d[min(counts[word], 3)] + freed * lower) / sum(counts.values())


@given(SENTENCES, st.integers(1, 4), st.lists(st.sampled_from("abcde"), max_size=3))
def test_probabilities_follow_the_definition_and_sum_to_one(sentences, order, history):
    model = estimate_ngram(sentences, "en", order)
    context = ("<s>", *history)[-(order - 1) :] if order > 1 else ()
    chances = {g[0]: 10 ** model.log10(context, g[0]) for g in model.probabilities if len(g) == 1 and g != ("<s>",)}
    assert sum(chances.values()) == pytest.approx(1)
    for word in (sentences[0][0], "<unk>"):
        assert chances[word] == pytest.approx(by_definition(sentences, order, context, word))


@pytest.mark.parametrize("name", ["model.arpa", "model.arpa.gz"])
def test_a_saved_model_is_the_same_model(tmp_path, name):
    model = estimate_ngram([["L'été", "vient."], ["<s>", "#", "\\end\\"]], "fr", 3)
    write_arpa(model, tmp_path / name)
    loaded = read_arpa(tmp_path / name)
    assert loaded.probabilities == pytest.approx(model.probabilities)
    assert loaded.backoffs == pytest.approx(model.backoffs)
    assert (loaded.language, loaded.fingerprint, loaded.sentences) == ("fr", model.fingerprint, model.sentences)


def test_a_bare_arpa_file_is_scored_by_backing_off(cli, tmp_path):
    (tmp_path / "m.arpa").write_text(BARE, "utf-8")
    (tmp_path / "t.txt").write_text("The cat, sat", "utf-8")
    outcome = cli("score", tmp_path / "t.txt", "--ngram", tmp_path / "m.arpa")
    header, *rows = (line.split("\t") for line in outcome.out.splitlines())
    assert header == ["text_id", "position", "word", "ngram_surprisal"]
    assert [float(row[3]) * math.log10(2) for row in rows] == pytest.approx([0.1, 2.25, 3])
    assert "1 of 3 words are not in" in outcome.err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (BARE.replace("\\end\\", ""), "stops before"),
        (BARE.replace("-2\tcat\n", ""), "not what the file declares"),
        (BARE.replace("-2\tcat", "2\tcat"), "line 9"),
        (BARE.replace("-0.1\t<s> The", "-0.1\tThe"), "line 13"),
        ("# wordcost format: 2\n" + BARE, "Upgrade"),
        ("Some text.", "not an ARPA file"),
    ],
    ids=lambda value: value[:12],
)
def test_a_damaged_model_is_refused(tmp_path, content, message):
    (tmp_path / "m.arpa").write_text(content, "utf-8")
    with pytest.raises(wordcost.InputError, match=message):
        read_arpa(tmp_path / "m.arpa")


def test_scoring_the_training_text_or_another_language_is_caught(cli, tmp_path):
    training, model = MATERIAL / "training-fr.txt", tmp_path / "fr.arpa"
    assert cli("ngram", training, "--out", model, "--language", "fr").status == 0
    assert "trained on the text" in cli("score", training, "--ngram", model, "--language", "fr").err
    assert (
        "trained on the text" not in cli("score", MATERIAL / "texts-fr.txt", "--ngram", model, "--language", "fr").err
    )
    assert "is for fr, and the text is in en" in cli("score", training, "--ngram", model).err


@quiet
def test_later_words_change_nothing():
    settings = {"n": {"kind": "ngram", "train": MATERIAL / "training-en.txt"}}
    words = wordcost.read_words(MATERIAL / "texts-en.txt")[["text_id", "position", "word"]]
    whole = wordcost.score(words, settings)["n_surprisal"].tolist()
    for stop in (1, 11, 12, 20):
        assert wordcost.score(words[:stop], settings)["n_surprisal"].tolist() == whole[:stop]
