"""Word vectors, semantic distances and the integrated measure, against calculations by hand."""

import math

import numpy as np
import pytest
from helpers import MATERIAL, quiet

import wordcost
from wordcost.language.composition import LEAST_SIMILARITY, RescaledModel
from wordcost.language.vectors import read_vectors
from wordcost.predictors.registry import parse_predictor

VECTORS = "cat 1 0 2\nDog 9 9 9\ndog 2 1 0\nchased 1 1 1\nthe 5 5 1\n"
PARTS = {
    "ngram": {"train": MATERIAL / "training-en.txt"},
    "semantic": {"train": MATERIAL / "training-en.txt", "dimensions": 20},
    "syntax": {"treebank": MATERIAL / "trees-en.mrg"},
}


def distance(one, other):
    return 1 - np.dot(one, other) / np.linalg.norm(one) / np.linalg.norm(other)


def scored(tmp_path, text, vectors=VECTORS):
    (tmp_path / "v.txt").write_text(vectors, "utf-8")
    section = {"kind": "semantic", "vectors": tmp_path / "v.txt"}
    return wordcost.score(wordcost.split_words(text), {"s": section}, lexical=False).filter(regex="^s_")


@pytest.mark.parametrize("vectors", [VECTORS, f"5 3\n{VECTORS}", VECTORS.replace("\n", " \r\n") + "dog house 1 1 1"])
def test_distances_are_those_of_the_definition(tmp_path, vectors):
    found = scored(tmp_path, "The cat's chased the dog. Dog", vectors)
    assert found["s_content"].tolist() == [0, 0, 1, 0, 1, 0]
    expected = [distance([2, 1, 0], context) for context in ([1, 1, 1], [2, 1, 3], [1, 0, 2])]
    assert found.iloc[4, :3].tolist() == pytest.approx(expected)
    assert not found[found["s_content"] == 0].any(axis=None)


def test_a_content_word_with_no_vector_is_missing(tmp_path):
    with pytest.warns(wordcost.WordcostWarning, match="1 of 2 content words have no vector"):
        found = scored(tmp_path, "cat bit dog")
    assert found["s_previous"].tolist() == pytest.approx([0, math.nan, distance([1, 0, 2], [2, 1, 0])], nan_ok=True)


@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        ("cat 1 2\ndog 1", "line 2: This line is not a word and 2 numbers"),
        ("cat 1 2\ndog 1 2 3", "line 2"),
        ("cat 1 2\ndog 1 nan", "line 2"),
        ("cat 1,5 2,5", "line 1"),
        ("3 2\ncat 1 2", "has 1 vectors, and says that it has 3"),
        ("", "has 0 vectors"),
    ],
)
def test_a_wrong_file_is_named(tmp_path, vectors, message):
    with pytest.raises(wordcost.InputError, match=message):
        scored(tmp_path, "cat dog", vectors)


def test_counted_vectors_are_ratios_of_probabilities(cli, tmp_path):
    (tmp_path / "text.txt").write_text("a b c d e f g a.\nb a, a", "utf-8")
    cli("vectors", tmp_path / "text.txt", "--sentence-per-line", "--dimensions", 2, "--out", tmp_path / "v.gz")
    counts = {word: np.zeros(2) for word in "abcdefg"}
    for sentence in ("abcdefga", "baa"):
        for i, word in enumerate(sentence):
            near = sentence[max(i - 5, 0) : i] + sentence[i + 1 : i + 6]
            counts[word] += [near.count("a"), near.count("b")]
    overall = sum(counts.values()) / sum(counts.values()).sum()
    found = read_vectors(tmp_path / "v.gz", counts)
    for word, own in counts.items():
        expected = (own + 10 * overall) / (own.sum() + 10) / overall
        np.testing.assert_allclose(found.matrix[found.words[word]], expected, rtol=1e-5)
    assert "is for en" in cli("score", tmp_path / "text.txt", "--vectors", tmp_path / "v.gz", "--language", "fr").err


@quiet
@pytest.mark.parametrize("composition", ["additive", "multiplicative"])
def test_the_rescaled_model_is_a_distribution_in_proportion_to_similarity(composition):
    predictor = parse_predictor("m", {"kind": "integrated", **PARTS})
    words = wordcost.split_words("The miller watched the")
    model = predictor.ngram.load(words)
    space = predictor.semantic.load(words, model.vocabulary)
    rescaled, tokens = RescaledModel(model, space, composition), [t for t in model.vocabulary if t != "<s>"]
    plain = np.array([10 ** model.log10(("watched", "the"), token) for token in tokens])
    factors = np.array([1 if t[0] == "<" else 2 ** rescaled.savings([*words["word"], t])[-1] for t in tokens])
    assert plain @ factors == pytest.approx(1)
    context = (np.add if composition == "additive" else np.multiply)(space.vector("miller"), space.vector("watched"))
    river, door = (max(1 - distance(space.vector(word), context), LEAST_SIMILARITY) for word in ("river", "door"))
    assert factors[tokens.index("river")] / factors[tokens.index("door")] == pytest.approx(river / door)
    assert factors[tokens.index("of")] == 1


@quiet
def test_the_integrated_measure_mixes_probabilities():
    sections = {"m": {"kind": "integrated", "weight": 0.3, **PARTS}, "g": {"kind": "pcfg", **PARTS["syntax"]}}
    found = wordcost.score(wordcost.split_words("The miller watched the river."), sections)
    expected = 0.3 * 2 ** -found["g_surprisal"] + 0.7 * 2 ** -found["m_semantic_surprisal"]
    assert found["m_surprisal"].tolist() == pytest.approx(-np.log2(expected))


@pytest.mark.parametrize(
    ("syntax", "message"),
    [
        ({"treebnk": "masc"}, r"Unknown key 'treebnk' in \[syntax\]. Did you mean 'treebank'"),
        ({}, r"These settings in \[syntax\] cannot be used. Give either grammar"),
        ({"treebank": "mask"}, "Did you mean 'masc'"),
        (PARTS["syntax"] | {"terminals": "tags"}, "A grammar over tags"),
    ],
)
def test_a_mistake_in_a_part_is_named(syntax, message):
    with pytest.raises(wordcost.StudyError, match=message):
        wordcost.score(wordcost.split_words("It fell."), {"m": {"kind": "integrated", **PARTS, "syntax": syntax}})
