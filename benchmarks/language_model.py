"""GPT-2 on the UCL sentences beside minicons and wordsprobability; and memory as a text grows.

Needs the extra neural, `pip install minicons wordsprobability`, and a Unix system. Loading a model is not timed.
"""

import statistics
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
from command import whole_command
from minicons.scorer import IncrementalLMScorer
from wordsprobability import get_surprisal_per_word
from wordsprobability.models import EnglishGpt2Small

import wordcost
from wordcost.language.networks.hub import resolve_model
from wordcost.language.networks.neural import CausalModel

MODEL = "openai-community/gpt2"
ROUNDS, BATCH_SIZES = 3, (16, 32, 64)


def contestants(words):
    """Each gives every word's corrected surprisal in bits."""
    sentences = words.groupby("text_id", sort=False)["word"].agg(" ".join).tolist()
    ours, scorer = CausalModel(resolve_model(MODEL)), IncrementalLMScorer(MODEL, "cpu")
    EnglishGpt2Small.model_name = MODEL
    loaded = EnglishGpt2Small()

    def minicons(size):
        order = sorted(range(len(sentences)), key=lambda i: len(scorer.tokenizer(sentences[i])["input_ids"]))
        bits = {}
        for start in range(0, len(order), size):
            batch = order[start : start + size]
            scored = scorer.token_score(
                [sentences[i] for i in batch], surprisal=True, base_two=True, bos_token=True, bow_correction=True
            )
            for i, tokens in zip(batch, scored, strict=True):
                owners = np.cumsum([token.startswith("Ġ") for token, _ in tokens[1:]])
                bits[i] = np.bincount(owners, [value for _, value in tokens[1:]])
        return np.concatenate([bits[i] for i in range(len(sentences))])

    def wordsprobability():
        with patch("wordsprobability.main.get_model", return_value=loaded):
            return get_surprisal_per_word("\n".join(sentences), "gpt2-small")["surprisal"].to_numpy() / np.log(2)

    return {
        "wordcost": lambda: ours.score(words, context="text", window=None, correct=True)["surprisal"].to_numpy(),
        **{f"minicons, batches of {size}": lambda size=size: minicons(size) for size in BATCH_SIZES},
        "wordsprobability": wordsprobability,
    }


def speed():
    runners = contestants(wordcost.load_corpus("ucl-self-paced").words)
    seconds, values = {name: [] for name in runners}, {}
    for _ in range(ROUNDS):
        for name, runner in runners.items():
            started = time.perf_counter()
            values[name] = runner()
            seconds[name].append(time.perf_counter() - started)
    print("| tool | median seconds | times wordcost's | largest difference (bits) |\n| --- | --- | --- | --- |")
    for name, own in seconds.items():
        median, difference = statistics.median(own), np.abs(values[name] - values["wordcost"]).max()
        print(f"| {name} | {median:.1f} | {median / statistics.median(seconds['wordcost']):.2f} | {difference:.3f} |")


def memory():
    words = wordcost.load_corpus("natural-stories").words["word"].tolist()
    with tempfile.TemporaryDirectory() as scratch:
        for n_words in (2_000, 10_000):
            Path(scratch, "text.txt").write_text(" ".join(words[:n_words]), "utf-8")
            seconds, peak = whole_command("score", Path(scratch, "text.txt"), "--lm", MODEL)
            print(f"One text of {n_words:,} words: {seconds:.0f} s, {peak:,.0f} MB")


if __name__ == "__main__":
    memory()
    speed()
