"""Small language models with random weights."""

from helpers import MATERIAL

TEXT = "The ferry left the harbour, as it did. Nora a dit : « L’été ! » 🙂 <|end|> then it left."


def save_model(folder, style, *, start=True, family="Llama", n_layers=1):
    import torch
    import transformers
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

    raw = Tokenizer(models.BPE(unk_token=None if style == "bytes" else "<unk>"))
    raw.pre_tokenizer = (
        pre_tokenizers.ByteLevel(add_prefix_space=False) if style == "bytes" else pre_tokenizers.Metaspace()
    )
    raw.decoder = decoders.ByteLevel() if style == "bytes" else decoders.Metaspace()
    alphabet = pre_tokenizers.ByteLevel.alphabet() if style == "bytes" else sorted(set(TEXT) - {" "})
    trainer = trainers.BpeTrainer(
        vocab_size=400, special_tokens=["<|end|>", "<unk>"], initial_alphabet=alphabet, show_progress=False
    )
    raw.train([str(MATERIAL / "training-en.txt")], trainer)
    special = {"eos_token": "<|end|>", "unk_token": "<unk>"} | ({"bos_token": "<|end|>"} if start else {})
    special |= {"mask_token": "<unk>", "pad_token": "<|end|>"} if family == "Bert" else {}
    transformers.PreTrainedTokenizerFast(tokenizer_object=raw, **special).save_pretrained(folder)
    torch.manual_seed(0)
    size = {
        "vocab_size": 400,
        "hidden_size": 16,
        "num_hidden_layers": n_layers,
        "num_attention_heads": 2,
        "initializer_range": 0.5,
    }
    size |= {"intermediate_size": 16, "max_position_embeddings": 128, "bos_token_id": 0, "eos_token_id": 0}
    size |= {"num_key_value_heads": 2, "sliding_window": 5} if family == "Mistral" else {}
    loader = transformers.AutoModelForMaskedLM if family == "Bert" else transformers.AutoModelForCausalLM
    loader.from_config(getattr(transformers, f"{family}Config")(**size)).save_pretrained(folder)
    return str(folder)
