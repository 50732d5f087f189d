"""Train a validator that ships with the package: python analyses/paraphrase/ship.py four|five

It learns from Edinburgh++ train and MTRef dev. Users may have few pairs and few resources, so half of the pairs
are aligned in small batches, and with resources taken away.
"""

import sys
from dataclasses import replace

from corpora import all_resources, bert, split

from wordcost.paraphrase.resources.finding import Resources
from wordcost.paraphrase.resources.lexicon import Relation
from wordcost.paraphrase.validation.evaluation import read_training
from wordcost.paraphrase.validation.model import Model, examples_of, sentence_marks, shipped_path, tuned_costs
from wordcost.paraphrase.validation.validator import train_validator


def without(resources, *relations):
    """The same resources, with some relations of the lexicon emptied."""
    poorer = replace(resources)
    lexicon = replace(resources.lexicon, **{name: Relation() for name in relations})
    vars(poorer).update(lexicon=lexicon, bilingual=resources.bilingual)
    return poorer


encoder = {"four": lambda: None, "five": bert}[sys.argv[1]]()
full, none = all_resources("en"), Resources("en", {})
gold, names = read_training([split("Edinburgh")[0], split("MTRef")[0]], "en")
costs = tuned_costs(gold, "en", restarts=100, seed=0)
examples = examples_of(gold, full, costs, encoder)[::2]
# As in French; as without WordNet; and as on a plain install.
poorer = [without(full, "near", "loose"), without(full, "synonyms", "near"), none, none]
for number in range(20):
    examples += examples_of(gold[1::2][number::20], poorer[number % len(poorer)], costs, encoder)
Model(
    language="en",
    trained_on=names,
    sentences=sentence_marks(gold),
    resources=[],
    encoder=encoder and encoder.name,
    costs=list(costs),
    validator=train_validator(examples),
).save(shipped_path(embeddings=bool(encoder)))
