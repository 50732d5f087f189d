"""Train the validators that ship with the package: python analyses/paraphrase/ship.py four en fr

`four` has no encoder; `en` and `fr` have that language's. All learn from Edinburgh++ train and MTRef dev. Users may
have few pairs and few resources, so each pair is seen a second time: reversed, in a small batch, and with less.
"""

import sys
from dataclasses import replace

import numpy as np
from corpora import all_resources, encoder, split

from wordcost.paraphrase.resources.finding import Resources
from wordcost.paraphrase.systems.running import run_systems
from wordcost.paraphrase.validation.evaluation import read_training
from wordcost.paraphrase.validation.model import Model, sentence_marks, shipped_path, tuned_costs
from wordcost.paraphrase.validation.training import Lesson, train_validator


def without(resources, *names):
    """The same resources, less some lexicons."""
    poorer = replace(resources, paths={name: path for name, path in resources.paths.items() if name not in names})
    vars(poorer).update(bilingual=resources.bilingual)
    return poorer


full, none = all_resources("en"), Resources("en", {})
gold, names = read_training([split("Edinburgh")[0], split("MTRef")[0]], "en")
costs = tuned_costs(gold, none, restarts=100, seed=0)
# With synonyms and families alone, as in French; as without WordNet; and as on a plain install.
bare = without(full, "ppdb")
bare.lexicon.matrices.update({name: none.lexicon.matrices[name] for name in ("near", "definitions")})
poorer = [bare, without(full, "wordnet"), none, none]
for choice in sys.argv[1:]:
    embeddings = None if choice == "four" else encoder(choice)
    found = list(run_systems(gold, full, costs, embeddings))
    for number in range(20):
        batch = [pair.reversed() for pair in gold[number::20]]
        found += run_systems(batch, poorer[number % len(poorer)], costs, embeddings)
    Model(
        language="en",
        trained_on=names,
        sentences=sentence_marks(gold),
        resources=[],
        encoder=embeddings and embeddings.name,
        costs=list(costs),
        validator=train_validator(list(map(Lesson, found)), np.ones(2 * len(gold), dtype=bool)),
    ).save(shipped_path(embeddings and embeddings.name))
    print("Shipped", choice, flush=True)
