"""Write pairs.tsv: 10,000 English sentence pairs from translations, Wikipedia edits and descriptions of images.

The file holds corpus text, and stays out of the repository.
"""

from pathlib import Path

import pandas as pd

from wordcost.catalogue.paraphrase_resources import DATASETS
from wordcost.files.export import write_tsv
from wordcost.paraphrase.pairs.gold import read_gold
from wordcost.paraphrase.pairs.selection import choose_pairs, read_groups


def files(name, part=""):
    dataset = DATASETS[name][0]
    return [dataset.get(resource.name) for resource in dataset.resources if part in resource.name]


def chosen(paths, kind, **limits):
    return [(one.source, one.target) for one in choose_pairs(read_groups(paths, kind, "en"), kind, "en", **limits)]


# Translations that came out the same count too: they are evidence that a word has no other wording.
rows = [row for part in ("cs-en", "de-en", "zh-en") for row in chosen(files("wmt22", part), "text", min_distance=0)]
for path in files("multimwa", "wiki"):
    rows += [(" ".join(pair.source), " ".join(pair.target)) for pair in read_gold(path)]
rows += chosen(files("multi30k"), "scene")
table = pd.DataFrame(rows, columns=["source", "target"]).drop_duplicates().head(10_000)
with Path(__file__).with_name("pairs.tsv").open("w", encoding="utf-8") as stream:
    write_tsv(table.reset_index(names="pair_id"), stream)
