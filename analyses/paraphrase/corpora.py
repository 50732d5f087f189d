"""The public corpora that these scripts share. Each is downloaded on first use, or read from WORDCOST_DATA."""

import json
from pathlib import Path

import pandas as pd

from wordcost.catalogue.paraphrase_resources import DATASETS
from wordcost.core.text import plain_spaces
from wordcost.files.disk import read_text
from wordcost.language.networks.hub import resolve_model
from wordcost.paraphrase.pairs.phrases import Pair
from wordcost.paraphrase.pairs.tokens import tokenise
from wordcost.paraphrase.resources.finding import CATALOGUED, find_resources
from wordcost.paraphrase.systems.embeddings import ENCODERS, Encoder

DATA = Path(__file__).parents[2] / "data/paraphrases"
RESULTS = Path(__file__).parents[2] / "reports/paraphrase/results.json"
REVISIONS = {"en": "86b5e0934494bd15c9632b12f734a8a67f723594", "fr": "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089"}
# Training file and test file.
SPLITS = {
    "Edinburgh": ("edinburgh", "gold.train.sure.json", "gold.test.sure.json"),
    "MTRef": ("multimwa", "mtref-dev.tsv", "mtref-test.tsv"),
    "images": ("ists2016", "STSint.input.images.wa", "STSint.testinput.images.wa"),
    "headlines": ("ists2016", "STSint.input.headlines.wa", "STSint.testinput.headlines.wa"),
}


def files(name):
    """Every file of a dataset, by name."""
    dataset = DATASETS[name][0]
    return {resource.name: dataset.get(resource.name) for resource in dataset.resources}


def split(corpus):
    """The paths of a corpus's training and test files."""
    dataset, *names = SPLITS[corpus]
    return [files(dataset)[name] for name in names]


def all_resources(language):
    """Stops unless every one is there, so that the figures are always of the same thing."""
    resources = find_resources(language)
    if missing := [name for name in CATALOGUED[language] if name not in resources.paths]:
        raise SystemExit(f"Run: wordcost data fetch {' '.join(missing)}")
    return resources


def encoder(language):
    """BERT for English, and XLM-RoBERTa for French."""
    return Encoder(**vars(resolve_model(ENCODERS[language], REVISIONS[language])))


def save(part, found):
    """Replace one part of the results, name by name as they come."""
    own = {}
    for name, result in found:
        print(part, name, flush=True)
        own[name] = json.loads(json.dumps(result), parse_float=lambda x: round(float(x), 4))
        results = json.loads(RESULTS.read_text("utf-8")) if RESULTS.exists() else {"format": 1}
        RESULTS.write_text(json.dumps(results | {part: own}, separators=(",", ":"), ensure_ascii=False) + "\n", "utf-8")


def french_gold():
    """The model-labelled links, with the sentences of NTREX that they refer to by line."""
    sides = [read_text(path).splitlines() for _, path in sorted(files("ntrex").items(), key=lambda one: len(one[0]))]
    pairs = []
    for row in pd.read_csv(DATA / "ntrex-links-fr.tsv", sep="\t", keep_default_na=False).itertuples():
        source, target = (tokenise(plain_spaces(lines[row.line - 1]), "fr") for lines in sides)
        if (len(source), len(target)) != (row.n_source, row.n_target):
            raise SystemExit(f"Line {row.line} of NTREX does not have the tokens that were labelled.")
        links = (
            frozenset(tuple(map(int, link.split("-"))) for link in cell.split()) for cell in (row.sure, row.possible)
        )
        pairs.append(Pair(str(row.line), source, target, *links))
    return pairs
