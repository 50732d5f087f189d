"""What differs between families of neural models, and texts whose words no space divides."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import quiet
from test_neural import scored
from tiny_models import save_model

import wordcost
from wordcost.language.networks.hub import resolve_model

pytestmark = [pytest.mark.neural, pytest.mark.filterwarnings("ignore::DeprecationWarning")]
SMALL = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
FAMILIES = {
    "Mpt": {"d_model": 16, "n_layers": 1, "n_heads": 2, "max_seq_len": 32},
    "Roberta": SMALL | {"is_decoder": True, "max_position_embeddings": 34},
    "Gemma2": SMALL | {"num_key_value_heads": 2, "head_dim": 8, "final_logit_softcapping": 0.5},
    "Cohere": SMALL | {"logit_scale": 0.3, "bos_token_id": 0, "eos_token_id": 0},
}


def of_family(folder, family, size=400):
    import transformers

    save_model(folder, "bytes")
    config = getattr(transformers, f"{family}Config")(vocab_size=size, initializer_range=0.5, **FAMILIES[family])
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return str(folder)


def total_bits(text, folder, start=(0,)):
    import torch
    import transformers

    ids = [*start, *transformers.AutoTokenizer.from_pretrained(folder)(text, add_special_tokens=False)["input_ids"]]
    logits = transformers.AutoModelForCausalLM.from_pretrained(folder)(torch.tensor([ids])).logits[0].detach()
    return -logits.log_softmax(-1)[range(len(ids) - 1), ids[1:]][len(start) - 1 :].sum().item() / np.log(2)


def listed(words, folder, language="en", **options):
    table = pd.DataFrame({"text_id": "a", "position": range(1, len(words) + 1), "word": words, "language": language})
    section = {"kind": "language-model", "model": folder, **options}
    return wordcost.score(table, {"lm": section}, lexical=False)["lm_surprisal"]


@pytest.mark.parametrize("family", ["Mpt", "Roberta"])
def test_a_text_may_be_longer_than_the_models_real_window(tmp_path, family):
    folder = of_family(tmp_path, family)
    assert scored("a " * 80, folder)["lm_surprisal"].notna().all()
    with pytest.raises(wordcost.UnavailableError, match="at most 32 tokens"):
        scored("a", folder, window=33)


@pytest.mark.parametrize("family", FAMILIES)
def test_logits_are_made_a_few_rows_at_a_time_and_stay_the_models_own(tmp_path, monkeypatch, family):
    import torch

    folder, text, sizes = of_family(tmp_path, family), "The ferry left the harbour at noon.", []
    expected = total_bits(text, folder)
    monkeypatch.setattr("wordcost.language.networks.next_token._MOST_LOGITS", 400 * 4)

    def record(module, _, output):
        if isinstance(module, torch.nn.Linear) and module.out_features == 400:
            sizes.append(output.numel() // 400)

    with torch.nn.modules.module.register_module_forward_hook(record):
        assert scored(text, folder, boundary_correction=False)["lm_surprisal"].sum() == pytest.approx(expected, 1e-5)
    assert max(sizes) == 6  # The two probes of three tokens.


@pytest.mark.parametrize(("added", "start"), [("<unk>", [1]), ("<unk> <|end|>", [1, 0])])
def test_the_start_tokens_are_those_that_the_tokeniser_adds(tmp_path, added, start):
    from tokenizers import Tokenizer, processors

    folder = save_model(tmp_path, "bytes")
    raw = Tokenizer.from_file(f"{folder}/tokenizer.json")
    raw.post_processor = processors.TemplateProcessing(
        f"{added} $A <|end|>", special_tokens=[("<unk>", 1), ("<|end|>", 0)]
    )
    raw.save(f"{folder}/tokenizer.json")
    bits = scored("It left.", folder, boundary_correction=False)["lm_surprisal"].sum()
    assert bits == pytest.approx(total_bits("It left.", folder, start), 1e-5)


def test_a_token_outside_the_embeddings_is_named(tmp_path):
    folder = of_family(tmp_path, "Mpt", size=258)
    for section in ({"kind": "language-model"}, {"kind": "semantic"}):
        with pytest.raises(wordcost.UnavailableError, match="embeddings only for tokens 0 to 257"):
            wordcost.score(wordcost.split_words("at the river"), {"m": section | {"model": folder}})


def test_a_gpu_that_cannot_run_the_model_leaves_it_on_the_processor(tmp_path, monkeypatch):
    import torch

    folder = save_model(tmp_path, "bytes")
    expected = scored("It left.", folder)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    pd.testing.assert_frame_equal(scored("It left.", folder), expected, atol=1e-3)


def test_listed_words_are_read_as_they_are_written(tmp_path):
    folder = save_model(tmp_path, "bytes")
    bits = listed(["It", "left", "(", "late", ")", "."], folder, boundary_correction=False)
    assert bits.sum() == pytest.approx(total_bits("It left (late).", folder), 1e-5)
    with pytest.warns(wordcost.WordcostWarning, match="Japanese is written without spaces"):
        bits = listed(["猫", "が", "いる。"], folder, "ja")
    assert bits.sum() == pytest.approx(total_bits("猫がいる。", folder), 1e-5)


@quiet
def test_words_that_share_a_token_are_missing(tmp_path):
    table = pd.DataFrame({"text_id": "a", "position": [1, 2, 3, 4], "word": ["at", "th", "eq", "x"]})
    section = {"kind": "language-model", "model": save_model(tmp_path, "bytes")}
    values = wordcost.score(table.assign(start=[0, 3, 5, 8]), {"lm": section}, lexical=False)
    assert values["lm_surprisal"].isna().tolist() == [False, True, True, False]
    assert values["lm_entropy"].isna().tolist() == [False, False, True, False]


def test_an_encoders_own_code_is_never_offered(tmp_path, monkeypatch):
    from wordcost.paraphrase.systems.embeddings import Encoder

    (tmp_path / "config.json").write_text(
        json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}), "utf-8"
    )
    asked = []
    monkeypatch.setattr("builtins.input", lambda prompt: asked.append(prompt) or "n")
    with pytest.raises(wordcost.UnavailableError, match="cannot be loaded"):
        Encoder(str(tmp_path), resolve_model(str(tmp_path)).revision, True).vectors({("a",)})
    assert not asked
