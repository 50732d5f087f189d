"""Time and memory of acquisition and of tuning: python benchmarks/paraphrase.py [SIZE...]

It reads the pairs that analyses/lexical-variation/pairs.py writes, and needs the English resources. Each pivot table is
built by a process of its own, in an empty cache, with the compiled code already there.
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from command import whole_command

from wordcost.catalogue.paraphrase_resources import DATASETS
from wordcost.paraphrase.pairs.gold import read_gold
from wordcost.paraphrase.resources.finding import Resources
from wordcost.paraphrase.validation.model import tuned_costs

PAIRS = Path(__file__).parents[1] / "analyses/lexical-variation/pairs.tsv"
PIVOT = """
import os, resource, sys
from wordcost.paraphrase.resources.finding import find_resources
resources = find_resources(sys.argv[1])
os.environ["WORDCOST_CACHE"] = sys.argv[2]
resources.bilingual
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def children_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


pairs = pd.read_csv(PAIRS, sep="\t", keep_default_na=False).sample(frac=1, random_state=0)
print("| task | seconds | CPU seconds | peak MB |\n| --- | --- | --- | --- |")
with tempfile.TemporaryDirectory() as folder:
    pairs.head(1).to_csv(path := Path(folder, "pairs.tsv"), sep="\t", index=False)
    whole_command("paraphrase", "acquire", path)
    for language in ("fr", "en"):
        before, started = children_seconds(), time.perf_counter()
        peak = subprocess.check_output([sys.executable, "-c", PIVOT, language, folder], text=True)
        seconds = f"{time.perf_counter() - started:.0f} | {children_seconds() - before:.0f}"
        print(f"| pivot table, {language} | {seconds} | {int(peak) / 1024:,.0f} |", flush=True)
    for size in map(int, sys.argv[1:] or (1, 10_000)):
        pairs.head(size).to_csv(path := Path(folder, "pairs.tsv"), sep="\t", index=False)
        before = children_seconds()
        seconds, peak = whole_command("paraphrase", "acquire", path, "--counts", Path(folder, "counts.tsv"))
        print(
            f"| acquire, {size:,} pairs | {seconds:.0f} | {children_seconds() - before:.0f} | {peak:,.0f} |", flush=True
        )
gold = read_gold(DATASETS["edinburgh"][0].get("gold.train.sure.json"))
started = time.perf_counter(), time.process_time()
tuned_costs(gold, Resources("en", {}), restarts=100, seed=0)
print(f"| tuning, 100 restarts | {time.perf_counter() - started[0]:.0f} | {time.process_time() - started[1]:.0f} | |")
