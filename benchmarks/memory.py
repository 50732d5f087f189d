"""The memory costs beside their references, and what they cost beside plain surprisal.

    python benchmarks/memory.py [locality] [attention] [speed] [growth]

All but `growth` need Natural Stories, and the first two its reference values in WORDCOST_DATA. All but `locality`
need the extra neural.
"""

import os
import resource
import sys
import time
import warnings
from pathlib import Path
from unittest import mock

import pandas as pd

import wordcost
from wordcost.predictors.registry import parse_predictor
from wordcost.syntax.locality import VARIANTS

READING = Path(os.environ.get("WORDCOST_DATA", ".")) / "reading"
MODEL = "openai-community/gpt2"
MEASURES = {"entropy": "norment", "entropy_change": "deltaent", "manhattan": "manhattan", "earth_movers": "emd"}


def stories():
    return wordcost.load_corpus("natural-stories").words


def timed(predictor, words):
    started = time.process_time()
    values = predictor.compute(words)
    return time.process_time() - started, values


def locality():
    words, predictor = (
        stories(),
        parse_predictor("l", {"kind": "locality", "annotation": "natural-stories-coreference"}),
    )
    first, ours = timed(predictor, words)
    again = min(timed(predictor, words)[0] for _ in range(5))
    print(f"words a second: {len(words) / again:,.0f} on the parse, {len(words) / first:,.0f} with reading its files")
    theirs = pd.read_csv(READING / "natural-stories-locality/words.tsv.gz", sep="\t", quoting=3, keep_default_na=False)
    pairs = {f"integration_{variant}".rstrip("_"): f"dlt{variant}" for variant in VARIANTS} | {"storage": "dlts"}
    for name, rows in (("stories 1 to 5", theirs["text_id"] <= 5), ("stories 6 to 10", theirs["text_id"] > 5)):
        print(name, {our: round(float(ours[our][rows].corr(theirs[their][rows])), 3) for our, their in pairs.items()})


def attention():
    path = READING / "natural-stories-attention/naturalstories.gpt2_attn.itemmeasures.gz"
    theirs = pd.read_csv(path, sep=" ", quoting=3, keep_default_na=False)
    # The first three stories, in the authors' spelling. Each takes two windows.
    words = stories().assign(word=theirs["word"]).query("text_id in ['1', '2', '3']")[["text_id", "position", "word"]]
    theirs = theirs.head(len(words))
    keys = {"kind": "attention", "model": MODEL, "weights": ["raw", "norm", "residual"]}
    ours = wordcost.score(words, {"a": keys}, lexical=False)
    for start, end in (("", "w"), ("norm_", "n"), ("residual_", "r")):
        pairs = [(ours[f"a_{start}{our}"], theirs[their + end]) for our, their in MEASURES.items()]
        worst, least = max((a - b).abs().max() for a, b in pairs), min(a.corr(b) for a, b in pairs)
        print(f"{start or 'raw'}: the greatest difference is {worst:.5f}, and the least correlation {least:.6f}")


def speed():
    """Each loads its model, and a first run warms the library up."""
    words = stories().query("text_id == '1'")
    kinds = {
        "plain surprisal": {"kind": "language-model"},
        "five temperatures": {"kind": "language-model", "temperatures": [1.5, 2, 2.5, 3, 4]},
        "raw attention": {"kind": "attention"},
    }
    predictors = {name: parse_predictor("a", keys | {"model": MODEL}) for name, keys in kinds.items()}
    timed(predictors["plain surprisal"], words.head(20))
    rounds = pd.DataFrame([{name: timed(one, words)[0] for name, one in predictors.items()} for _ in range(2)]).min()
    for name, seconds in rounds.items():
        print(f"{name}: {seconds:.1f} s of CPU for {len(words):,} words, {seconds / rounds.iloc[0]:.2f} times plain")


def growth():
    """Run it alone, since a process's peak never falls."""
    from wordcost.language.networks.next_token import NextToken
    from wordcost.language.networks.spread import Spread

    words = wordcost.split_words("The ferry left before noon. " * 1400)
    for keys, owner, method in (
        ({"kind": "attention"}, Spread, "_read"),
        ({"kind": "language-model", "temperatures": [2]}, NextToken, "read"),
    ):
        read, peaks = getattr(owner, method), []

        def watched(*arguments, read=read, peaks=peaks):
            values = read(*arguments)
            peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
            return values

        with mock.patch.object(owner, method, watched):
            parse_predictor("a", keys | {"model": "distilbert/distilgpt2"}).compute(words)
        print(f"{keys['kind']}: a peak of {peaks[1]:.0f} MB after 2 windows, and {peaks[-1]:.0f} MB after {len(peaks)}")


if __name__ == "__main__":
    warnings.simplefilter("ignore", wordcost.WordcostWarning)
    for part in (locality, attention, speed, growth):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
