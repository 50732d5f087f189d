"""The public corpora that these scripts share. Each is downloaded on first use, or read from WORDCOST_DATA."""

from wordcost.catalogue.paraphrase_resources import DATASETS
from wordcost.language.networks.hub import resolve_model
from wordcost.paraphrase.resources.finding import CATALOGUED, find_resources
from wordcost.paraphrase.systems.embeddings import Encoder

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


def bert():
    return Encoder(**vars(resolve_model("google-bert/bert-base-uncased", "86b5e0934494bd15c9632b12f734a8a67f723594")))
