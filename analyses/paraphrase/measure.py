"""Do the results of Bouamor, Max & Vilnat (2012) hold on public corpora?

    python analyses/paraphrase/measure.py && python analyses/paraphrase/report.py

Every system is trained and tuned on a corpus's training split, and scored on its test split.
"""

import sys
from functools import cache
from itertools import combinations, compress, islice
from pathlib import Path

import numpy as np
from corpora import SPLITS, all_resources, encoder, files, french_gold, save, split

from wordcost import pair_sentences
from wordcost.paraphrase.pairs.chunks import by_word
from wordcost.paraphrase.pairs.folds import apart_from
from wordcost.paraphrase.pairs.gold import read_gold, read_pairs
from wordcost.paraphrase.resources.finding import Resources
from wordcost.paraphrase.systems.description import describe, describe_gold
from wordcost.paraphrase.systems.embeddings import ENCODERS
from wordcost.paraphrase.validation.evaluation import evaluate_model, outcomes, read_training, summarise
from wordcost.paraphrase.validation.model import (
    Model,
    lessons_of,
    load_model,
    sentence_marks,
    shipped_path,
    tuned_costs,
)
from wordcost.paraphrase.validation.training import train_paper, train_validator

ROOT = Path(__file__).parents[2]
# One corpus of each type for which there is gold.
TYPES = ("Edinburgh", "images", "headlines")
BY_WORD = ("Edinburgh", "MTRef")


@cache
def tuned(training):
    return tuned_costs(training, Resources("en", {}), restarts=100, seed=0)


class Prepared:
    """A corpus as `paraphrase evaluate --train` works from it."""

    def __init__(self, corpus, resources, embeddings=None):
        training_file, test_file = split(corpus)
        self.gold, training = read_gold(test_file), read_training([training_file], "en")[0]
        self.training = list(compress(training, apart_from(training, self.gold)))
        self.resources, self.costs = resources, tuned(tuple(self.training))
        pairs = [*(by_word(pair, "en") for pair in self.gold), *self.training]
        self.lessons = lessons_of(pairs, resources, self.costs, embeddings)
        self.used = np.tile(np.arange(len(pairs)) >= len(self.gold), 2)
        self.validator = train_validator(self.lessons, self.used)

    def scored(self, validator):
        return summarise(self.gold, islice(outcomes(self.lessons, validator, self.resources), len(self.gold)))


def systems():
    english, corpora = all_resources("en"), {}
    for suffix, embeddings in (("", lambda: None), (" with embeddings", lambda: encoder("en"))):
        for corpus in BY_WORD if suffix else SPLITS:
            one = corpora[corpus + suffix] = Prepared(corpus, english, embeddings())
            yield corpus + suffix, one.scored(one.validator) | {"n_training_pairs": len(one.training)}
        for tested, other in (BY_WORD, BY_WORD[::-1]):
            trained = corpora[other + suffix]
            model = Model(
                language="en",
                trained_on={},
                sentences=sentence_marks(trained.training),
                resources=[],
                encoder=ENCODERS["en"] if suffix else None,
                costs=list(trained.costs),
                validator=trained.validator,
            )
            yield f"{tested}{suffix} from {other}", evaluate_model(corpora[tested].gold, english, model, embeddings())
    for mixed in (*combinations(TYPES, 2), TYPES):
        lessons = [lesson for corpus in mixed for lesson in corpora[corpus].lessons]
        pairs = [pair for lesson in lessons for pair in lesson.evidence.words.pairs]
        apart = apart_from(pairs, [pair for corpus in mixed for pair in corpora[corpus].gold])
        paper = train_paper(lessons, np.concatenate([corpora[corpus].used for corpus in mixed]) & apart)
        for corpus in mixed:
            added = "all" if mixed == TYPES else next(other for other in mixed if other != corpus)
            scores = corpora[corpus].scored(corpora[corpus].validator.model_copy(update={"paper": paper}))
            yield f"{corpus} + {added}", {"systems": {"paper": scores["systems"]["paper"]}}


def shipped():
    """MTRef dev shares sentences with MTRef test, so the shipped validators are scored on the other test pairs."""
    mtref, seen = (read_gold(path) for path in split("MTRef")[::-1])
    tests = {
        "Edinburgh": ("en", read_gold(split("Edinburgh")[1])),
        "MTRef": ("en", list(compress(mtref, apart_from(mtref, seen)))),
        "arXiv": ("en", read_gold(files("multimwa")["arxiv-test.tsv"])),
        "French": ("fr", french_gold()),
        "French, written": ("fr", read_gold(ROOT / "data/paraphrases-fr.tsv")),
    }
    resources, encoders = ({language: make(language) for language in ENCODERS} for make in (all_resources, encoder))
    for name, (language, gold) in tests.items():
        plain, fifth = (load_model(shipped_path(one)) for one in (None, ENCODERS[language]))
        yield name, evaluate_model(gold, resources[language], plain, None)
        yield f"{name}, no resources", evaluate_model(gold, Resources(language, {}), plain, None)
        yield f"{name} with embeddings", evaluate_model(gold, resources[language], fifth, encoders[language])


def descriptions():
    english, french = all_resources("en"), all_resources("fr")
    for corpus in SPLITS:
        second = list(files("mtref-crowd").values()) if corpus == "MTRef" else []
        yield corpus, describe_gold([split(corpus)[1], *second], english)
    yield "French", describe(french_gold(), french)
    for name, kind, resources, paths in (
        ("WMT22", "text", english, [path for name, path in files("wmt22").items() if "de-en" in name]),
        ("Multi30k", "scene", english, list(files("multi30k").values())),
        ("NTREX", "text", french, list(files("ntrex").values())),
    ):
        chosen = pair_sentences(paths, corpus_type=kind, language=resources.language, limit=500)
        yield name, describe(read_pairs(chosen, resources.language), resources)


if __name__ == "__main__":
    for part in (systems, shipped, descriptions):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            save(part.__name__, part())
