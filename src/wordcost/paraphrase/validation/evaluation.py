"""Every system's scores on gold: with a given model, after training on other gold, or by cross-validation."""

import logging
from collections import Counter
from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from wordcost.core.errors import InputError, warn
from wordcost.paraphrase.pairs.chunks import by_chunk, by_word
from wordcost.paraphrase.pairs.folds import apart_from, assign_folds
from wordcost.paraphrase.pairs.gold import check_size, read_gold, usable
from wordcost.paraphrase.pairs.phrases import Pair
from wordcost.paraphrase.pairs.scoring import PhrasePairs, references, score
from wordcost.paraphrase.resources.finding import Resources
from wordcost.paraphrase.systems.edits import RESTARTS, TUNING_PAIRS, Costs
from wordcost.paraphrase.systems.embeddings import Encoder
from wordcost.paraphrase.validation.model import (
    MAX_TRAINING_PAIRS,
    Model,
    examples_of,
    fingerprint,
    sentence_marks,
    tuned_costs,
)
from wordcost.paraphrase.validation.typology import TYPES, paraphrase_type
from wordcost.paraphrase.validation.validator import Example, Validator, train_validator

log = logging.getLogger("wordcost")
Found = dict[str, PhrasePairs]


def read_training(
    paths: Sequence[Path], language: str, encoding: str | None = None
) -> tuple[list[Pair], dict[str, str]]:
    """Distinct pairs with word links, and each file's fingerprint. Of a repeated pair, the first annotation counts."""
    corpora = [usable(read_gold(path, encoding)) for path in paths]
    distinct: dict[object, Pair] = {}
    for pair in (pair for corpus in corpora for pair in corpus):
        distinct.setdefault(pair.lower, pair)
    names = {path.name: fingerprint(corpus) for path, corpus in zip(paths, corpora, strict=True)}
    return [by_word(pair, language) for pair in distinct.values()], names


def evaluate_model(gold: Sequence[Pair], resources: Resources, model: Model, encoder: Encoder | None) -> dict[str, Any]:
    """With a model that is already trained."""
    model.check(resources, encoder)
    seen = set(model.sentences)
    if n_seen := sum(not seen.isdisjoint(sentence_marks([pair])) for pair in gold):
        warn(
            f"The model was trained on a sentence of {n_seen:,} of these {len(gold):,} pairs, so its scores are too "
            "high. Use --train or --folds."
        )
    examples = examples_of(
        [by_word(pair, resources.language) for pair in gold], resources, Costs(*model.costs), encoder
    )
    return summarise(gold, examples, hypotheses(examples, model.validator)) | {"n_seen_pairs": n_seen}


def evaluate_training(
    gold: Sequence[Pair],
    training: Sequence[Pair],
    resources: Resources,
    *,
    encoder: Encoder | None = None,
    folds: int | None = None,
    restarts: int = RESTARTS,
    seed: int = 0,
) -> dict[str, Any]:
    """Train on `training`, less the pairs that share a sentence with `gold`; and with `folds`, on the other folds.

    The statistical aligner sees the sentences of both, and the links of neither.
    """
    check_size(len(gold))
    check_size(len(gold) + len(training), limit=MAX_TRAINING_PAIRS)
    extra = list(compress(training, apart_from(training, gold))) if training else []
    if len(extra) < len(training):
        log.info("%d training pairs share a sentence with the test set, and are left out.", len(training) - len(extra))
    if not extra and not folds:
        raise InputError("Every training pair shares a sentence with the test set.", remedy="Use --folds 10 instead.")
    own = [by_word(pair, resources.language) for pair in gold]
    fold_of = _cross_validation_folds(own, folds, seed) if folds else np.zeros(len(own), dtype=int)
    costs = tuned_costs(list(compress(own, fold_of < 0)) if folds else extra, resources.language, restarts, seed)
    examples = examples_of([*own, *extra], resources, costs, encoder)
    found: dict[int, Found] = {}
    for fold in range(folds or 1):
        if folds:
            log.info("Fold %d of %d.", fold + 1, folds)
        validator = train_validator([*compress(examples, fold_of != fold), *examples[len(own) :]], seed=seed)
        tested = np.flatnonzero(fold_of == fold).tolist()
        found.update(zip(tested, hypotheses([examples[k] for k in tested], validator), strict=True))
    summary = summarise([gold[k] for k in found], [examples[k] for k in found], list(found.values()))
    return summary | {"n_training_pairs": len(extra), "folds": folds, "costs": costs._asdict()}


def _cross_validation_folds(gold: Sequence[Pair], n_folds: int, seed: int) -> np.ndarray:
    """A fifth of the pairs, or about 125 if that is fewer, is set aside as fold -1 to tune the edits."""
    aside = assign_folds(gold, n_parts := max(5, len(gold) // TUNING_PAIRS), seed) == n_parts - 1
    folds = np.full(len(gold), -1)
    folds[~aside] = assign_folds(list(compress(gold, ~aside)), n_folds, seed)
    return folds


def hypotheses(examples: Sequence[Example], validator: Validator) -> list[Found]:
    """For each pair, what each system, their union and the two validators propose."""
    return [
        {
            **example.evidence.found,
            "union": example.evidence.union,
            "paper": PhrasePairs.from_spans(example.evidence.pair, paper),
            "combined": PhrasePairs.from_spans(example.evidence.pair, combined),
        }
        for example, paper, combined in zip(
            examples, validator.accepted(examples, paper=True), validator.accepted(examples), strict=True
        )
    ]


def summarise(gold: Sequence[Pair], examples: Sequence[Example], found: Sequence[Found]) -> dict[str, Any]:
    """Scores by system; and by automatic type, the number of sure references and of those that were found."""
    wanted, got = Counter[str](), Counter[str]()
    for example, one in zip(examples, found, strict=True):
        for box in references(example.evidence.pair)[0].atomic:
            kind = paraphrase_type(example.evidence, box)
            wanted[kind] += 1
            got[kind] += box in one["combined"].atomic
    if not any(references(pair)[0].atomic for pair in gold):
        warn("The gold has no sure paraphrase, so recall and F are 0 by convention.")
    return {
        "n_pairs": len(gold),
        "scored_by": "chunk" if gold[0].chunks else "word",
        "systems": {
            name: score(gold, [by_chunk(pair, one[name]) for pair, one in zip(gold, found, strict=True)])
            for name in found[0]
        },
        "types": {kind: {"references": wanted[kind], "found": got[kind]} for kind in TYPES},
    }
