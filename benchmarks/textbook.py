"""The pronoun resolvers on textbook items, and on implicit causality. Needs spaCy.

    python benchmarks/textbook.py items [--neural]    # the model-labelled items in data/pronouns
    python benchmarks/textbook.py norms FILE          # a table of `verb` (past tense) and `bias` (-100 to 100)

`norms` fits the weight of a verb's bias to people's completions, and scores it on verbs that were held out.
"""

import sys
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import optimize, special

from wordcost.anaphora.resolvers.constraints import CAUSE, FIXED
from wordcost.annotation.tagging import parse_text
from wordcost.predictors.anaphora import AnaphoraPredictor

ITEMS = Path(__file__).parents[1] / "data" / "pronouns"
FOLDS = 10


def is_right(resolver, marked, referent):
    """`referent` is a word of the entity's name; `-` for an expletive, `A+B` for two gathered, and `!A` for any but A.

    `!` before a pronoun stands for the entity that this pronoun was taken for.
    """
    text, end = marked.replace("[", "").replace("]", ""), marked.index("]") - 1
    found = list(resolver.resolve(parse_text("", text, resolver.lexicon.language)))
    one = next((one for one in found if one.stop.pronoun.offsets[1] == end), None)
    if referent == "-" or one is None:
        return referent == "-" and one is None
    name = one.chosen.name(text) if one.chosen else ""
    if referent[1:] in resolver.lexicon.pronouns:
        return bool(name and found[0].chosen) and name != found[0].chosen.name(text)
    if referent.startswith("!"):
        return referent[1:] not in name
    parts = referent.split("+")
    return name.count("+") == len(parts) - 1 and all(part in name.replace("'", " ").split() for part in parts)


def items(language, neural=False):
    """The items, each with whether it is `right`."""
    table = pd.read_csv(ITEMS / f"textbook-{language}.tsv", sep="\t")
    resolver = AnaphoraPredictor(neural=neural).resolver(language)
    return table.assign(right=[is_right(resolver, row.text, row.referent) for row in table.itertuples()])


def norms(path):
    """For each verb: people's share of subjects, and the tenths of bias that the resolver's list gives the subject."""
    resolver, verbs = AnaphoraPredictor().resolver("en"), pd.read_csv(path, sep="\t")
    tenths = [subject_of(resolver, verb)[1] for verb in verbs["verb"]]
    return verbs.assign(share=(verbs["bias"] + 100) / 200, tenths=tenths)


def subject_of(resolver, verb):
    """John's probability, and how many more tenths of bias he has than Bill."""
    text = f"John {verb} Bill because he was there."
    (one,) = resolver.resolve(parse_text("", text, "en"))
    names = [entity.name(text) for entity in one.stop.entities]
    tenths = {name: features.count(CAUSE) for name, features in zip(names, one.stop.before, strict=False)}
    return dict(zip(names, one.probabilities, strict=False)).get("John", 0), tenths.get("John", 0) - tenths.get(
        "Bill", 0
    )


def with_weight(resolver, weight):
    stages = resolver.model.entity[resolver.mode]
    entity = resolver.model.entity | {
        resolver.mode: stages.model_copy(update={"after": stages.after | {CAUSE: weight}})
    }
    return replace(resolver, model=resolver.model.model_copy(update={"entity": entity}))


def fitted_weight(verbs):
    """People chose whom to mention, and were given no pronoun, so their intercept is not the resolver's."""

    def loss(point):
        odds = point[0] + point[1] * verbs["tenths"]
        return -(verbs["share"] * special.log_expit(odds) + (1 - verbs["share"]) * special.log_expit(-odds)).sum()

    return optimize.minimize(loss, [0, 0]).x[1]


def held_out_correlation(verbs):
    fold = np.random.default_rng(0).permutation(len(verbs)) % FOLDS
    shipped = AnaphoraPredictor().resolver("en")
    resolvers = [with_weight(shipped, fitted_weight(verbs[fold != i])) for i in range(FOLDS)]
    shares = [subject_of(resolvers[i], verb)[0] for i, verb in zip(fold, verbs["verb"], strict=True)]
    return np.corrcoef(shares, verbs["share"])[0, 1]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    if sys.argv[1:2] == ["items"]:
        for language in ("en", "fr"):
            table = items(language, "--neural" in sys.argv)
            print(language, table["right"].sum(), "of", len(table), table.groupby("kind")["right"].sum().to_dict())
            print("\n".join(f"    wrong: {text}" for text in table["text"][~table["right"]]))
    elif sys.argv[1:2] == ["norms"] and len(sys.argv) == 3:
        verbs = norms(sys.argv[2])
        print(f"{len(verbs)} verbs, of which {(verbs['tenths'] != 0).sum()} get a bias.")
        print(f"The weight is {fitted_weight(verbs):.3f}, and {FIXED['en'][CAUSE]} ships.")
        print(f"In {FOLDS} folds, the subject's probability correlates at {held_out_correlation(verbs):.2f}.")
    else:
        sys.exit(__doc__)
