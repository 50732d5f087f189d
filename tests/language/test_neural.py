"""Neural surprisal: small random models against a word-by-word calculation, and GPT-2 against reference values."""

import io
import math

import numpy as np
import pandas as pd
import pytest
from helpers import MATERIAL, SHARED, quiet
from tiny_models import TEXT, save_model

import wordcost

pytestmark = [pytest.mark.neural, pytest.mark.filterwarnings("ignore::DeprecationWarning")]


@pytest.fixture(scope="module", params=["bytes GPT2", "bytes GPTNeoX", "sentencepiece Llama", "sentencepiece Mistral"])
def model(request, tmp_path_factory):
    style, family = request.param.split()
    return save_model(tmp_path_factory.mktemp("model"), style, family=family)


def scored(text, model, **options):
    return wordcost.score(
        wordcost.split_words(text), {"lm": {"kind": "language-model", "model": model, **options}}, lexical=False
    )


def word_by_word(words, folder):
    """Each prefix is tokenised and run on its own; a word's surprisal is the difference between two of them."""
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    network = transformers.AutoModelForCausalLM.from_pretrained(folder).double()
    spaced = np.array([(tokenizer.convert_ids_to_tokens(i) or "x")[0] in "Ġ▁" for i in range(400)])
    ended, rows = spaced | (np.arange(400) == 0), []
    first = tokenizer(words[0], add_special_tokens=False)["input_ids"][0]
    for n in range(len(words) + 1):
        ids = tokenizer(" ".join(words[:n]), add_special_tokens=False, split_special_tokens=True)["input_ids"]
        p = network(torch.tensor([[0, *ids]])).logits[0].softmax(-1).detach().numpy()
        plain = -np.log2(p[np.arange(len(ids)), ids]).sum()
        rows.append(
            (
                plain,
                plain - math.log2(p[-1, ended if n or spaced[first] else ~spaced].sum()),
                -p[-1] @ np.log2(p[-1]),
                2 * np.log2(np.sqrt(p[-1]).sum()),
            )
        )
    plain, corrected, entropy, renyi = np.array(rows).T
    return np.diff(plain), np.diff(corrected), {"lm_entropy": entropy, "lm_renyi_entropy": renyi}


def test_values_are_those_of_the_definition(model):
    result = scored(TEXT, model, renyi=0.5)
    plain, corrected, entropies = word_by_word(result["word"].tolist(), model)
    np.testing.assert_allclose(result["lm_surprisal"], corrected, atol=1e-3)
    for name, entropy in entropies.items():
        np.testing.assert_allclose(result[name], entropy[:-1], atol=1e-3)
        np.testing.assert_allclose(result[f"{name}_change"], np.diff(entropy), atol=1e-3)
    np.testing.assert_allclose(scored(TEXT, model, boundary_correction=False)["lm_surprisal"], plain, atol=1e-3)


def test_batches_and_kinds_of_space_change_nothing(model):
    together = scored(
        [
            "The ferry left it.",
            TEXT.replace(" :", "\xa0:").replace(" »", "\u202f»").replace("the ", "the\n"),
            "No",
            "The",
        ],
        model,
    )
    np.testing.assert_allclose(
        together.query("text_id == '2'")["lm_surprisal"], scored(TEXT, model)["lm_surprisal"], atol=1e-3
    )


def test_a_long_text_is_read_in_windows_that_later_words_do_not_move(model):
    words = (MATERIAL / "texts-en.txt").read_text("utf-8").split()[:90]
    whole = scored(" ".join(words), model, window=32, renyi=2).filter(like="lm_")
    assert whole.notna().all(axis=None)
    np.testing.assert_allclose(whole[:6], scored(" ".join(words[:6]), model, renyi=2).filter(like="lm_"), atol=1e-3)
    for stop in (14, 41, 77):
        np.testing.assert_allclose(
            scored(" ".join(words[:stop]), model, window=32, renyi=2).filter(like="lm_"), whole[:stop], atol=1e-3
        )


def test_tokenising_in_stretches_and_pools_changes_nothing(model, monkeypatch):
    whole = scored([TEXT, "It left."], model, context=3).filter(like="lm_"), scored(TEXT, model).filter(like="lm_")
    monkeypatch.setattr("wordcost.language.networks.encoder._WORDS_AT_ONCE", 2)
    monkeypatch.setattr("wordcost.language.networks.packing._POOL", 3)
    monkeypatch.setattr("wordcost.language.networks.next_token._PROJECTED_ROWS", 5)
    np.testing.assert_allclose(scored([TEXT, "It left."], model, context=3).filter(like="lm_"), whole[0], atol=1e-3)
    np.testing.assert_allclose(scored(TEXT, model).filter(like="lm_"), whole[1], atol=1e-3)


def test_only_models_that_obey_a_mask_are_packed(model):
    from wordcost.language.networks.hub import resolve_model
    from wordcost.language.networks.neural import CausalModel

    network = CausalModel(resolve_model(model)).network
    assert network.packs == (network.model.config.model_type != "mistral")


def test_vectors_are_means_of_input_embeddings(model):
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    table = transformers.AutoModelForCausalLM.from_pretrained(model).get_input_embeddings().weight.detach().numpy()
    one, other = (table[tokenizer(word)["input_ids"]].mean(axis=0) for word in (" ferry", " harbour"))
    found = wordcost.score(wordcost.split_words("Ferry to the harbour."), {"s": {"kind": "semantic", "model": model}})
    assert found["s_previous"][3] == pytest.approx(
        1 - one @ other / np.linalg.norm(one) / np.linalg.norm(other), abs=1e-5
    )


def test_context_can_be_the_sentence_or_the_last_words(model):
    alone = scored("It did not.", model)["lm_surprisal"]
    np.testing.assert_allclose(
        scored("She left. It did not.", model, context="sentence")["lm_surprisal"][2:], alone, atol=1e-3
    )
    assert scored("She left. It did not.", model, context=2)["lm_surprisal"][4] == pytest.approx(alone[2], abs=1e-3)


def test_what_a_model_cannot_score_is_missing(tmp_path):
    with pytest.warns(wordcost.WordcostWarning, match="2 of 4 words have no surprisal"):
        result = scored("It left 中 then", save_model(tmp_path, "sentencepiece", start=False))
    assert result["lm_surprisal"].isna().tolist() == [True, False, True, False]


def test_a_model_that_sees_ahead_is_refused(tmp_path):
    with pytest.raises(wordcost.UnavailableError, match="sees the words that follow"):
        scored("It left.", save_model(tmp_path, "bytes", family="Bert"))


def test_a_models_own_code_is_not_run(tmp_path):
    (tmp_path / "config.json").write_text(
        '{"model_type": "own", "auto_map": {"AutoConfig": "own.C", "AutoModelForCausalLM": "own.M"}}', "utf-8"
    )
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')", "utf-8")
    with pytest.raises(wordcost.UnavailableError, match="cannot be loaded"):
        scored("It left.", str(tmp_path))
    assert not (tmp_path / "ran").exists()


def test_a_gpu_gives_the_processors_values(model, monkeypatch):
    import torch

    if not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    on_gpu = scored([TEXT, "The ferry"], model, renyi=0.5).filter(like="lm_")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    np.testing.assert_allclose(on_gpu, scored([TEXT, "The ferry"], model, renyi=0.5).filter(like="lm_"), atol=1e-3)


@quiet
@pytest.mark.hub
@pytest.mark.shared
@pytest.mark.parametrize("name", ["ucl", "natural-stories"])
@pytest.mark.parametrize(("flags", "column"), [([], "surprisal"), (["--no-boundary-correction"], "surprisal_plain")])
def test_gpt2_gives_the_reference_values(cli, name, flags, column):
    path = SHARED / "reference" / "language-models" / f"gpt2-{name}.tsv.gz"
    expected = pd.read_csv(path, sep="\t", quoting=3, keep_default_na=False)
    found = pd.read_csv(
        io.StringIO(cli("score", path, "--lm", "openai-community/gpt2", *flags).out), sep="\t", keep_default_na=False
    )
    assert list(found) == ["text_id", "position", "word", "lm_surprisal", "lm_entropy", "lm_entropy_change"]
    assert found["word"].tolist() == expected["word"].tolist()
    np.testing.assert_allclose(found[["lm_surprisal", "lm_entropy"]], expected[[column, "entropy"]], atol=0.001)
