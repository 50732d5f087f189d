"""Attention's entropy and distances: the worked example, a slow calculation, and the authors' values."""

import numpy as np
import pandas as pd
import pytest
from helpers import SHARED
from scipy import stats
from tiny_models import save_model

import wordcost

pytestmark = [pytest.mark.neural, pytest.mark.filterwarnings("ignore::DeprecationWarning")]
TEXT = "The ferry left the harbour at noon, as it always did."
MEASURES = ["entropy", "entropy_change", "manhattan", "earth_movers"]


def attention(text, model, **keys):
    words = text if isinstance(text, pd.DataFrame) else wordcost.split_words(text)
    return wordcost.score(words, {"a": {"kind": "attention", "model": model, **keys}}, lexical=False).filter(
        regex="^a_"
    )


def test_the_worked_example():
    import torch

    from wordcost.language.networks.spread import measures

    rows = torch.tensor([[1, 0, 0, 0], [0.5, 0.5, 0, 0], [0.5, 0.3, 0.2, 0], [0.4, 0.2, 0.2, 0.2]])
    assert measures(rows, 3)[0].tolist() == pytest.approx([0.946, 0.008, 0.4, 0.167], abs=5e-4)


def slowly(weights):
    entropies = [0, 0, *(stats.entropy(row[:i]) / np.log(i) for i, row in enumerate(weights) if i > 1)]
    for i in range(1, len(weights)):
        places, before, now = np.linspace(0, 1, i + 1), weights[i - 1, : i + 1], weights[i, : i + 1]
        moved = stats.wasserstein_distance(places, places, before, now)
        yield entropies[i], abs(entropies[i] - entropies[i - 1]), np.abs(now - before).sum(), moved


@pytest.mark.parametrize("family", ["GPT2", "GPTNeoX", "Llama", "Mistral"])
def test_any_familys_own_weights_are_used(tmp_path, family):
    import transformers

    folder = save_model(tmp_path, "bytes", family=family, n_layers=2)
    ids = transformers.AutoTokenizer.from_pretrained(folder)(f"<|end|>{TEXT}", return_tensors="pt")["input_ids"]
    network = transformers.AutoModelForCausalLM.from_pretrained(folder, attn_implementation="eager")
    layers = [layer[0].detach().double().numpy() for layer in network(ids, output_attentions=True).attentions]
    for keys, heads in (({}, layers[1]), ({"layer": 1, "heads": [2]}, layers[0][1:])):
        table = attention(TEXT, folder, **keys)
        by_token, counts = sum(np.array(list(slowly(head))) for head in heads), table.pop("a_n_tokens").astype(int)
        np.testing.assert_allclose(table, np.add.reduceat(by_token, counts.cumsum() - counts), atol=1e-4)


def test_lengths_are_those_of_every_pairs_own_vector_in_a_model_with_rms_norms(tmp_path):
    import torch
    import transformers

    folder = save_model(tmp_path, "bytes")
    ids = transformers.AutoTokenizer.from_pretrained(folder)(f"<|end|>{TEXT}", return_tensors="pt")["input_ids"]
    network = transformers.AutoModelForCausalLM.from_pretrained(folder, attn_implementation="eager").requires_grad_(
        False
    )
    block, state = network.model.layers[0], network.model.embed_tokens(ids)[0]
    weights = network(ids, output_attentions=True).attentions[0][0]
    values = block.self_attn.v_proj(block.input_layernorm(state)).view(-1, 2, 8)
    added = torch.einsum("hij,jhd,ohd->hijo", weights, values, block.self_attn.o_proj.weight.view(16, 2, 8))
    kept = added + torch.eye(len(state))[..., None] * state[:, None] / 2
    table = attention(TEXT, folder, weights=["norm", "residual"])
    for kind, vectors in (("norm", added), ("residual", kept * block.post_attention_layernorm.weight)):
        shares = (lengths := vectors.norm(dim=-1).double().numpy()) / lengths.sum(axis=-1, keepdims=True)
        expected = sum(np.array(list(slowly(head))) for head in shares).sum(axis=0)
        assert table.filter(like=kind).sum().tolist() == pytest.approx(expected, 1e-4)


def test_later_words_change_nothing_though_the_text_takes_several_windows(tmp_path):
    folder, words = save_model(tmp_path, "bytes", family="GPT2"), TEXT.split() * 3
    whole, cut = (attention(" ".join(part), folder, window=16) for part in (words, words[:20]))
    assert whole.notna().all(axis=None)
    np.testing.assert_allclose(whole.head(20), cut, atol=1e-5)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"layer": 2}, "has 1 layers"),
        ({"heads": [3]}, "has 2 heads"),
        ({"weights": "residual"}, "no norm of its state"),
    ],
)
def test_what_a_model_lacks_is_named(tmp_path, keys, message):
    with pytest.raises(wordcost.UnavailableError, match=message):
        attention(TEXT, save_model(tmp_path, "bytes", family="GPTNeoX"), **keys)


@pytest.mark.hub
@pytest.mark.shared
def test_gpt2_gives_the_authors_values_on_a_story_of_two_windows():
    folder = SHARED / "data/reading"
    path = folder / "natural-stories-attention/naturalstories.gpt2_attn.itemmeasures.gz"
    theirs = pd.read_csv(path, sep=" ", quoting=3, keep_default_na=False).head(1073)
    ours = attention(" ".join(theirs["word"]), "openai-community/gpt2", weights=["raw", "norm", "residual"])
    for our, their in zip(MEASURES, ["norment", "deltaent", "manhattan", "emd"], strict=True):
        np.testing.assert_allclose(ours[f"a_{our}"], theirs[f"{their}w"], atol=1e-3)
        assert ours[f"a_norm_{our}"].corr(theirs[f"{their}n"]) > 0.999
        assert ours[f"a_residual_{our}"].corr(theirs[f"{their}r"]) > 0.999
