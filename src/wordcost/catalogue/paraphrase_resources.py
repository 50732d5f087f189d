"""The lexicons and corpora that the paraphrase systems draw on, and are evaluated on."""

from wordcost.catalogue.definitions import Catalogue

DATASETS = Catalogue("paraphrase")
