"""Time and memory of acquisition and of tuning: python benchmarks/paraphrase.py [SIZE...]

It reads the pairs that analyses/lexical-variation/pairs.py writes. The phrase table is built first if it is not
in the cache; an empty WORDCOST_CACHE gives that time too.
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from command import whole_command

from wordcost.catalogue.paraphrase_resources import DATASETS
from wordcost.paraphrase.pairs.gold import read_gold
from wordcost.paraphrase.validation.model import tuned_costs

PAIRS = Path(__file__).parents[1] / "analyses/lexical-variation/pairs.tsv"


def children_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


pairs = pd.read_csv(PAIRS, sep="\t", keep_default_na=False).sample(frac=1, random_state=0)
print("| task | seconds | CPU seconds | peak MB |\n| --- | --- | --- | --- |")
with tempfile.TemporaryDirectory() as folder:
    for size in map(int, sys.argv[1:] or (1, 2_500, 5_000, 10_000)):
        pairs.head(size).to_csv(path := Path(folder, "pairs.tsv"), sep="\t", index=False)
        before = children_seconds()
        seconds, peak = whole_command("paraphrase", "acquire", path)
        print(
            f"| acquire, {size:,} pairs | {seconds:.0f} | {children_seconds() - before:.0f} | {peak:,.0f} |", flush=True
        )
gold = read_gold(DATASETS["edinburgh"][0].get("gold.train.sure.json"))
started = time.perf_counter(), time.process_time()
tuned_costs(gold, "en", restarts=100, seed=0)
print(f"| tuning, 100 restarts | {time.perf_counter() - started[0]:.0f} | {time.process_time() - started[1]:.0f} | |")
