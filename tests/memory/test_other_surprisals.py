"""Temperatures, inner layers, erasure, prefixes, masked models and next words."""

import io
import math

import numpy as np
import pandas as pd
import pytest
from annotated import write
from tiny_models import save_model

import wordcost
from wordcost.language.networks.erasure import Erasure
from wordcost.language.networks.windows import Readout, Window

pytestmark = [pytest.mark.neural, pytest.mark.filterwarnings("ignore::DeprecationWarning")]
TEXT = "The ferry left the harbour, as it did. It rained."


@pytest.fixture(scope="module", params=["bytes GPT2", "sentencepiece Llama", "sentencepiece Mistral"])
def model(request, tmp_path_factory):
    style, family = request.param.split()
    return save_model(tmp_path_factory.mktemp("model"), style, family=family, n_layers=2)


def scored(text, model, kind="language-model", **keys):
    words = text if isinstance(text, pd.DataFrame) else wordcost.split_words(text)
    table = wordcost.score(words, {"lm": {"kind": kind, "model": model, **keys}}, lexical=False)
    return table.rename(columns=lambda name: name.removeprefix("lm_"))


def changed(model, folder, change):
    import transformers

    network = transformers.AutoModelForCausalLM.from_pretrained(model).requires_grad_(False)
    change(network.base_model, network.config)
    network.save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(model).save_pretrained(folder)
    return str(folder)


def test_the_last_layer_and_a_temperature_of_one_are_plain_surprisal(model):
    table = scored([TEXT, "It did."], model, temperatures=[1], layers=[2])
    np.testing.assert_allclose(table[["surprisal_t1", "surprisal_layer2"]].T, [table["surprisal"]] * 2, atol=1e-4)


def test_a_temperature_is_a_model_with_smaller_logits(model, tmp_path):
    def cool(body, _):
        for weights in (getattr(body, "ln_f", None) or body.norm).parameters():
            weights /= 2.5

    expected = scored(TEXT, changed(model, tmp_path, cool))["surprisal"]
    np.testing.assert_allclose(scored(TEXT, model, temperatures=[2.5])["surprisal_t2_5"], expected, atol=1e-4)


def test_an_inner_layer_is_a_model_that_ends_there(model, tmp_path):
    def shorten(body, config):
        del (getattr(body, "h", None) or body.layers)[1]
        config.num_hidden_layers = 1

    expected = scored(TEXT, changed(model, tmp_path, shorten))["surprisal"]
    np.testing.assert_allclose(scored(TEXT, model, layers=[1])["surprisal_layer1"], expected, atol=1e-4)


def test_the_worked_example_of_a_temperature():
    import torch

    from wordcost.language.networks.next_token import _summary

    logits = torch.tensor([[0.8, 0.1, 0.1]]).log()
    summary = _summary(logits, torch.eye(3)[:, :2], Readout(temperatures=[2]))[0] / -math.log(2)
    assert summary[[3, 4, 6, 7]].tolist() == pytest.approx([0.322, 3.322, 0.772, 2.272], abs=5e-4)


def test_the_worked_example_of_a_context_that_is_erased_one_time_in_four():
    passage = Window(np.array([7, 8]), np.arange(2), np.arange(3), np.ones(3, bool), np.zeros(3, bool))
    seen = [memory.tokens.tolist() for memory in Erasure(0.25, 8, 0).memories(passage, 9) if memory.rows[0] == 1]
    assert np.mean([-math.log2(0.9 if tokens == [7, 8] else 0.5) for tokens in seen]) == pytest.approx(0.364, abs=5e-4)


def test_erasure_averages_over_contexts_and_never_looks_ahead(model):
    whole, cut, other = (
        scored(text, model, erasure=0.5, memories=4, seed=seed, prefix="And")["erased_surprisal"]
        for text, seed in ((TEXT, 0), ("The ferry left the", 0), (TEXT, 1))
    )
    with_and_without = [scored(text, model)["surprisal"].iloc[-1] for text in ("And The ferry", "And ferry")]
    assert whole[1] == pytest.approx(np.mean(with_and_without), abs=1e-3)
    np.testing.assert_allclose(whole[:4], cut, atol=1e-4)
    assert not np.allclose(whole, other)


def test_a_prefix_is_context_that_gets_no_rows(model):
    expected = scored(["At noon, It did.", "At noon, It rained.", "It did."], model).groupby("text_id").tail(2)
    by_sentence = scored("It did. It rained.", model, prefix="At\nnoon, ", context="sentence")
    np.testing.assert_allclose(by_sentence["surprisal"], expected["surprisal"][:4], atol=1e-4)
    words = wordcost.split_words(["It did.", "It rained.", "It did."]).assign(lead=["At noon,"] * 4 + [None] * 2)
    np.testing.assert_allclose(
        scored(words, model, prefix_column="lead")["surprisal"], expected["surprisal"], atol=1e-4
    )


def test_a_context_longer_than_the_window_keeps_its_end(model):
    def last(text, **keys):
        return scored(text, model, window=16, **keys)["surprisal"].iloc[-1]

    assert last("it", prefix="a " * 40) == pytest.approx(last("it", prefix="the " * 30 + "a " * 10), abs=1e-4)
    assert last("it", prefix="a " * 40) != pytest.approx(last("it", prefix="the " * 40), abs=1e-2)
    assert last("a " * 40 + "it", context=30) != pytest.approx(last("the " * 40 + "it", context=30), abs=1e-2)


@pytest.mark.parametrize("before", ["The ferry", ""])
def test_the_next_words_have_the_surprisal_that_they_would_be_given(model, before):
    position = len(before.split()) + 1
    best = wordcost.next_words(wordcost.split_words("The ferry left"), position, top=5, model=model)
    rivals = [*best["word"], *sorted({"the", "a", "of", "to", "and", "it", "in", "was", "he"} - set(best["word"]))]
    bits = scored([f"{before} {word}" for word in rivals], model).groupby("text_id", sort=False)["surprisal"].last()
    np.testing.assert_allclose(best["surprisal"], bits[:5], atol=1e-3)
    assert best["surprisal"].is_monotonic_increasing
    assert bits[5:].min() > best["surprisal"].max()


@pytest.mark.parametrize(
    ("flags", "column"),
    [
        (["--temperature", 2, "--temperature", 0.5], "lm_surprisal_t0_5"),
        (["--layer", 1], "lm_surprisal_layer1"),
        (["--erasure", 0.5, "--prefix", "So"], "lm_erased_surprisal"),
        (["--attention"], "attention_earth_movers"),
    ],
)
def test_each_is_reached_from_the_command_line(cli, tmp_path, model, flags, column):
    text = write(tmp_path, TEXT, "text.txt")
    assert pd.read_csv(io.StringIO(cli("score", text, "--lm", model, *flags).out), sep="\t")[column].gt(0).all()
    assert "no effect without --lm" in cli("score", text, *flags).err


def test_next_prints_the_words_after_each_text(cli, tmp_path, model):
    printed = cli("next", write(tmp_path, "The ferry\n\nIt left the", "text.txt"), "--lm", model, "--top", 2).out
    assert pd.read_csv(io.StringIO(printed), sep="\t", quoting=3)["position"].tolist() == [3, 3, 4, 4]


def test_a_masked_model_reads_ahead_unless_it_is_cut(tmp_path):
    folder = save_model(tmp_path, "sentencepiece", family="Bert")
    for incremental in (True, False):
        table = scored(["The ferry left.", "The ferry came in."], folder, "masked-model", incremental=incremental)
        assert np.allclose(table["surprisal"][:2], table["surprisal"][3:5], atol=1e-4) == incremental


@pytest.mark.hub
@pytest.mark.parametrize(("mask", "nats"), [("word", 32.780), ("token", 18.015)])
def test_bert_gives_the_values_that_minicons_prints(mask, nats):
    table = scored("The traveler lost the souvenir.", "google-bert/bert-base-uncased", "masked-model", mask=mask)
    assert table["surprisal"].sum() * math.log(2) == pytest.approx(nats, abs=2e-3)
