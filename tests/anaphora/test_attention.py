"""The resolver that reads with a language model."""

import json

import numpy as np
import pytest
from annotated import DEMO
from helpers import MATERIAL, quiet
from tiny_models import save_model

import wordcost
from wordcost.anaphora.resolvers.resolver import MEASURES
from wordcost.language.networks.hub import resolve_model

pytestmark = [pytest.mark.neural, pytest.mark.filterwarnings("ignore::DeprecationWarning")]
STORY = (MATERIAL / "texts-en.txt").read_text("utf-8")[:900]


def reading(folder):
    from wordcost.language.networks.attention import AttentionModel

    return AttentionModel(resolve_model(folder))


@pytest.mark.parametrize("family", ["GPT2", "Llama"])
def test_rows_are_the_models_own_attention_in_every_window(tmp_path, family):
    import torch
    import transformers

    model = reading(folder := save_model(tmp_path, "bytes", family=family, n_layers=2))
    network = transformers.AutoModel.from_pretrained(folder, attn_implementation="eager")
    text = model.read(STORY, characters := [0, 30, 350, 880])
    for character in characters:
        token, stride = int(np.searchsorted(text.ends, character, "right")), model.size - model.reach
        first = max(token - model.reach, 0) // stride * stride
        with torch.no_grad():
            own = network(torch.tensor([[0, *text.tokens[first : token + 1]]]), output_attentions=True).attentions
        ends, weights = text.row(character)
        expected = torch.cat(own)[:, :, -1, 1:-1].flatten(0, 1).T.numpy()
        assert len(ends) == min(token, model.reach)
        assert weights == pytest.approx(expected[len(expected) - len(ends) :], abs=1e-5)
    assert first > 0


@pytest.mark.parametrize("family", ["GPT2", "Bert"])
def test_nothing_after_a_token_reaches_its_row(tmp_path, family):
    model = reading(save_model(tmp_path, "bytes", family=family, n_layers=2))
    characters = [at - 1 for at, letter in enumerate(STORY) if letter == " "][::7]
    whole = model.read(STORY, characters)
    for n, character in enumerate(characters, 1):
        changed = model.read(f"{STORY[: character + 1]} zebras it", [*characters[:n], character + 10])
        assert changed.row(character)[1] == pytest.approx(whole.row(character)[1], abs=1e-5)


@quiet
def test_a_trained_model_belongs_to_its_language_model(tmp_path, cli):
    folder, out = save_model(tmp_path / "lm", "bytes", family="GPT2", n_layers=2), tmp_path / "model.json"
    assert cli("anaphora", "train", DEMO["en"], "--out", out, "--neural", "--lm", folder, "--layers", "1").status == 0
    assert json.loads(out.read_text("utf-8"))["attention"]["layers"] == 1
    assert "share of head 1\t" in cli("anaphora", "coefficients", "--model", out).out
    assert wordcost.evaluate_anaphora(DEMO["en"], model=out, neural=True)["accuracy"] > 0.5
    save_model(tmp_path / "lm", "bytes", family="GPT2", n_layers=3)
    assert "another version" in cli("anaphora", "cost", DEMO["en"], "--model", out).err
    wordcost.train_anaphora(DEMO["en"], out)
    assert "this is a plain model" in cli("anaphora", "cost", DEMO["en"], "--model", out, "--neural").err
    assert "Ask for neural" in cli("anaphora", "train", DEMO["en"], "--out", out, "--lm", folder).err


@pytest.mark.hub
@pytest.mark.parse
@pytest.mark.parametrize(
    ("language", "start", "endings"),
    [
        (
            "en",
            "The judge met a witness, and he said that his lawyer would phone her",
            [".", " mother, if they let him."],
        ),
        ("fr", "Le juge a reçu la voisine. Elle lui a dit que son fils l'", ["aime.", "a vue, et qu'il la cherche."]),
    ],
)
def test_the_shipped_models_use_attention_and_not_what_follows(language, start, endings, monkeypatch):
    texts = wordcost.split_words([start + ending for ending in endings], language=language)
    neural = wordcost.pronoun_costs(texts, neural=True)
    short, long = (own[list(MEASURES)].to_numpy() for _, own in neural.groupby("text_id"))
    assert 3 <= len(short) < len(long)
    assert np.allclose(short, long[: len(short)], atol=1e-5, equal_nan=True)
    monkeypatch.setattr("wordcost.predictors.anaphora.attention_of", lambda *_, **__: None)
    assert (neural["entropy"] - wordcost.pronoun_costs(texts, neural=True)["entropy"]).abs().max() > 0.1


@pytest.fixture(scope="module")
def on_gum():
    return wordcost.evaluate_anaphora("gum-dev", neural=True, incremental=True)


@pytest.mark.hub
@pytest.mark.shared
def test_attention_gains_five_points_on_documents_that_it_never_saw(on_gum):
    assert on_gum["n_training_documents"] == 0
    assert on_gum["accuracy"] >= wordcost.evaluate_anaphora("gum-dev", incremental=True)["accuracy"] + 0.05
    assert on_gum["noun_accuracy"] >= 0.7


@pytest.mark.hub
@pytest.mark.shared
@pytest.mark.xfail(strict=True, reason="accuracy is 0.837, and the calibration error 0.047")
def test_the_english_model_is_as_good_as_was_aimed_for(on_gum):
    assert (on_gum["accuracy"] >= 0.84, on_gum["calibration_error"] < 0.04) == (True, True)
