"""Do the results of Bouamor, Max & Vilnat (2012) hold on public corpora?

    python analyses/paraphrase/measure.py && python analyses/paraphrase/report.py

Every system is trained and tuned on a corpus's training split, and scored on its test split.
"""

import json
import sys
from functools import cache
from itertools import combinations, compress
from pathlib import Path

from corpora import SPLITS, all_resources, bert, files, split

from wordcost.paraphrase.pairs.chunks import by_word
from wordcost.paraphrase.pairs.folds import apart_from
from wordcost.paraphrase.pairs.gold import read_gold
from wordcost.paraphrase.pairs.scoring import references
from wordcost.paraphrase.pairs.selection import choose_pairs, read_groups
from wordcost.paraphrase.resources.finding import Resources
from wordcost.paraphrase.systems.description import describe, describe_gold
from wordcost.paraphrase.validation.evaluation import evaluate_model, hypotheses, read_training, summarise
from wordcost.paraphrase.validation.model import examples_of, load_model, shipped_path, tuned_costs
from wordcost.paraphrase.validation.validator import train_validator

ROOT = Path(__file__).parents[2]
RESULTS = ROOT / "reports/paraphrase/results.json"
# One corpus of each type for which there is gold.
TYPES = ("Edinburgh", "images", "headlines")


@cache
def tuned(training):
    return tuned_costs(training, "en", restarts=100, seed=0)


def prepared(corpus, resources, encoder=None):
    """The test gold, its examples, and the training examples: what `paraphrase evaluate --train` works from."""
    training_file, test_file = split(corpus)
    gold, training = read_gold(test_file), read_training([training_file], "en")[0]
    training = list(compress(training, apart_from(training, gold)))
    costs = tuned(tuple(training))
    examples = examples_of([*(by_word(pair, "en") for pair in gold), *training], resources, costs, encoder)
    return gold, examples[: len(gold)], examples[len(gold) :]


def scored(gold, examples, training, validator=None):
    positives = sum(len(one.evidence.union.atomic & references(one.evidence.pair)[0].atomic) for one in training)
    sizes = {"n_training_pairs": len(training), "n_positives": positives}
    return summarise(gold, examples, hypotheses(examples, validator or train_validator(training))) | sizes


def systems():
    english = all_resources("en")
    corpora = {}
    for corpus in SPLITS:
        corpora[corpus] = prepared(corpus, english)
        yield corpus, scored(*corpora[corpus])
        if corpus in ("Edinburgh", "MTRef"):
            yield f"{corpus} with embeddings", scored(*prepared(corpus, english, bert()))
    for mixed in (*combinations(TYPES, 2), TYPES):
        training = [one for corpus in mixed for one in corpora[corpus][2]]
        tests = [pair for corpus in mixed for pair in corpora[corpus][0]]
        training = list(compress(training, apart_from([one.evidence.pair for one in training], tests)))
        validator = train_validator(training)
        for corpus in mixed:
            added = "all" if mixed == TYPES else next(other for other in mixed if other != corpus)
            yield f"{corpus} + {added}", scored(*corpora[corpus][:2], training, validator)


def shipped():
    """MTRef dev shares sentences with MTRef test, so the shipped validator is scored on the other test pairs."""
    model, seen = load_model(shipped_path(embeddings=False)), read_gold(split("MTRef")[0])
    mtref = read_gold(split("MTRef")[1])
    tests = {
        "Edinburgh": ("en", read_gold(split("Edinburgh")[1])),
        "MTRef": ("en", list(compress(mtref, apart_from(mtref, seen)))),
        "French": ("fr", read_gold(ROOT / "data/paraphrases-fr.tsv")),
    }
    resources = {language: all_resources(language) for language in ("en", "fr")}
    for name, (language, gold) in tests.items():
        yield name, evaluate_model(gold, resources[language], model, None)
        yield f"{name}, no resources", evaluate_model(gold, Resources(language, {}), model, None)


def descriptions():
    english, french = all_resources("en"), all_resources("fr")
    for corpus in SPLITS:
        second = list(files("mtref-crowd").values()) if corpus == "MTRef" else []
        yield corpus, describe_gold([split(corpus)[1], *second], english)
    yield "French", describe_gold([ROOT / "data/paraphrases-fr.tsv"], french)
    for name, kind, resources, paths in (
        ("WMT22", "text", english, [path for name, path in files("wmt22").items() if "de-en" in name]),
        ("Multi30k", "scene", english, list(files("multi30k").values())),
        ("NTREX", "text", french, list(files("ntrex").values())),
    ):
        language = resources.language
        chosen = choose_pairs(read_groups(paths, kind, language), kind, language)[:500]
        yield name, describe([one.tokenised(language) for one in chosen], resources)


if __name__ == "__main__":
    results = json.loads(RESULTS.read_text("utf-8")) if RESULTS.exists() else {"format": 1}
    for part in (systems, shipped, descriptions):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            results[part.__name__] = {}
            for name, result in part():
                print(part.__name__, name, flush=True)
                results[part.__name__][name] = json.loads(json.dumps(result), parse_float=lambda x: round(float(x), 4))
                RESULTS.write_text(json.dumps(results, separators=(",", ":")) + "\n", "utf-8")
