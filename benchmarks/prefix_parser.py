"""The prefix parser's speed and memory, beside genlm-grammar's; and how much real text treebank grammars parse.

Needs `pip install genlm-grammar` and a Unix system. The argument is a folder with sequoia-tags.pcfg and its
sentences, sequoia-tags.txt. The second part needs the UD release of Sequoia under WORDCOST_DATA, for its plain text.
"""

import gzip
import math
import os
import re
import statistics
import sys
import tempfile
import time
import warnings
from pathlib import Path
from unittest.mock import patch

import numpy as np
from command import whole_command
from genlm.grammar import CFG, Float
from genlm.grammar.parse.earley import Earley

import wordcost
from wordcost.annotation.cleaning import nodes
from wordcost.core.text import sentence_mark
from wordcost.predictors.training import read_trees
from wordcost.syntax.estimate import Estimation, estimate_grammar
from wordcost.syntax.grammar import Terminal
from wordcost.syntax.grammar_file import read_grammar, write_grammar
from wordcost.syntax.words import WordParser

N_PEER = 3


def timed(function, *arguments):
    started = time.process_time()
    result = function(*arguments)
    return time.process_time() - started, result


def peer_parser(grammar):
    peer = CFG(Float, grammar.rules[0].left, {rule.word for rule in grammar.rules if rule.word})
    for rule in grammar.rules:
        peer.add(rule.probability, rule.left, *(c.text if isinstance(c, Terminal) else c for c in rule.right))
    # The peer's own solver for empty phrases gives up on this grammar, and leaves wrong values. Set-up is not timed.
    with patch.object(CFG, "agenda", converged_sums):
        return Earley(peer.prefix_grammar)


def converged_sums(peer):
    sums = Float.chart()
    while True:
        new = Float.chart(dict.fromkeys(peer.V, 1.0))
        for rule in peer:
            new[rule.head] += rule.w * math.prod(sums[child] for child in rule.body)
        if all(abs(value - sums[symbol]) <= 1e-12 * value for symbol, value in new.items()):
            return new
        sums = new


def peer_surprisal(peer, sentences):
    peer.clear_cache()
    return np.concatenate(
        [-np.diff(np.log2([1, *(peer(tuple(one[: i + 1])) for i in range(len(one)))])) for one in sentences]
    )


def speed(folder, scratch):
    grammar = read_grammar(folder / "sequoia-tags.pcfg")
    sentences = [line.split() for line in (folder / "sequoia-tags.txt").read_text().splitlines()]
    parser = WordParser(grammar, "fr")

    def ours(some):
        return parser.score(some, [""] * len(some))["surprisal"].to_numpy()

    n_words = len(ours(sentences))
    seconds = statistics.median(timed(ours, sentences)[0] for _ in range(5))
    print(f"{n_words:,} words, surprisal and entropy: {n_words / seconds:,.0f} words a CPU second")
    few = [one for one in sentences if 15 <= len(one) <= 25][:N_PEER]
    theirs, expected = timed(peer_surprisal, peer_parser(grammar), few)
    mine = statistics.median(timed(ours, few)[0] for _ in range(21))
    print(
        f"{len(expected)} words in {N_PEER} sentences: genlm-grammar {theirs:.1f} s, wordcost {mine * 1000:.1f} ms, ",
        end="",
    )
    print(f"{theirs / mine:,.0f} times; largest difference {np.abs(ours(few) - expected).max():.1e} bit")
    long = [tag for one in sentences for tag in one[:-1]][:150]
    (scratch / "long.txt").write_text(" ".join(long))
    seconds, peak = whole_command("score", scratch / "long.txt", "--grammar", folder / "sequoia-tags.pcfg")
    print(f"150 words: {ours([long]).sum():.0f} bits; the whole command takes {seconds:.1f} s and {peak:.0f} MB")


def coverage(name, words, grammar, scratch):
    words[["text_id", "position", "word", "sentence"]].to_csv(scratch / "words.csv", index=False)
    language = words["language"].iloc[0]
    seconds, peak = whole_command("score", scratch / "words.csv", "--grammar", grammar, "--language", language)
    values = wordcost.score(words, {"pcfg": {"kind": "pcfg", "grammar": grammar}}, lexical=False)
    parsed, unknown = values["pcfg_surprisal"].notna().mean(), values["pcfg_unknown"].mean()
    print(f"{name}: {len(words):,} words, {parsed:.2%} parsed, {unknown:.1%} unknown; {seconds:.0f} s, {peak:.0f} MB")


def real_text(scratch):
    wordcost.train_grammar("masc", scratch / "masc.pcfg")
    coverage("Natural Stories", wordcost.load_corpus("natural-stories").words, scratch / "masc.pcfg", scratch)
    test = Path(os.environ["WORDCOST_DATA"], "treebanks/ud-french-sequoia/fr_sequoia-ud-test.conllu.gz")
    texts = re.findall("^# text = (.*)", gzip.decompress(test.read_bytes()).decode(), re.MULTILINE)
    marks, trees = {sentence_mark([text]) for text in texts}, read_trees(["sequoia"])
    # The two releases differ in a few characters, so a tree also goes if its start or end is that of a test sentence.
    letters = [re.sub(r"[\W_]", "", text).lower() for text in texts]
    ends = {end for one in letters for end in (one[:25], one[-25:])}
    kept = []
    for one in trees:
        own = re.sub(r"[\W_]", "", "".join(node.word or "" for node in nodes(one.tree))).lower()
        kept += [one] * (sentence_mark([own]) not in marks and not ends & {own[:25], own[-25:]})
    print(f"Sequoia: {len(kept):,} of {len(trees):,} trees are kept, for {len(texts)} held-out sentences")
    write_grammar(estimate_grammar(kept, Estimation()), scratch / "sequoia.pcfg")
    words = wordcost.split_words(texts, language="fr", sentence_per_line=True)
    coverage("Held-out French", words, scratch / "sequoia.pcfg", scratch)


if __name__ == "__main__":
    warnings.simplefilter("ignore", wordcost.WordcostWarning)
    with tempfile.TemporaryDirectory() as name:
        speed(Path(sys.argv[1]), Path(name))
        real_text(Path(name))
