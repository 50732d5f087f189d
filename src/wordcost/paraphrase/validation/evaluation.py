"""Every system's scores on gold: with a given model, after training on other gold, or by cross-validation."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import compress, islice
from operator import or_
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wordcost.core.errors import InputError, warn
from wordcost.paraphrase.meaning.contrasts import Contrasts
from wordcost.paraphrase.meaning.typology import CONTRAST, TYPES, paraphrase_types
from wordcost.paraphrase.pairs.chunks import by_chunk, by_word
from wordcost.paraphrase.pairs.folds import apart_from, assign_folds
from wordcost.paraphrase.pairs.gold import check_size, read_gold, usable
from wordcost.paraphrase.pairs.grid import Boxes
from wordcost.paraphrase.pairs.phrases import Box, Pair
from wordcost.paraphrase.pairs.scoring import PhrasePairs, references, score
from wordcost.paraphrase.resources.finding import Resources
from wordcost.paraphrase.systems.edits import RESTARTS, TUNING_PAIRS, Costs
from wordcost.paraphrase.systems.embeddings import Encoder
from wordcost.paraphrase.systems.running import Evidence, run_systems
from wordcost.paraphrase.validation.model import (
    MAX_TRAINING_PAIRS,
    Model,
    fingerprint,
    lessons_of,
    sentence_marks,
    tuned_costs,
)
from wordcost.paraphrase.validation.training import Lesson, train_validator
from wordcost.paraphrase.validation.validator import Example, Validator, accepted_by_paper

log = logging.getLogger("wordcost")


class Outcome(NamedTuple):
    """One sentence pair's hypotheses by system, and its sure references by type."""

    found: dict[str, PhrasePairs]
    references: dict[str, set[Box]]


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
    check_size(len(gold))
    model.check(resources, encoder)
    seen = set(model.sentences)
    if n_seen := sum(not seen.isdisjoint(sentence_marks([pair])) for pair in gold):
        warn(
            f"The model was trained on a sentence of {n_seen:,} of these {len(gold):,} pairs, so its scores are too "
            "high. Use --train or --folds."
        )
    own = [by_word(pair, resources.language) for pair in gold]
    examples = map(Example, run_systems(own, resources, Costs(*model.costs), encoder))
    return summarise(gold, outcomes(examples, model.validator, resources)) | {"n_seen_pairs": n_seen}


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
    costs = tuned_costs(list(compress(own, fold_of < 0)) if folds else extra, resources, restarts, seed)
    lessons = lessons_of([*own, *extra], resources, costs, encoder)
    found: dict[int, Outcome] = {}
    for fold in range(folds or 1):
        if folds:
            log.info("Fold %d of %d.", fold + 1, folds)
        used = np.append(fold_of != fold, np.ones(len(extra), dtype=bool))
        every = outcomes(lessons, train_validator(lessons, np.tile(used, 2), seed=seed), resources)
        found.update(compress(enumerate(islice(every, len(own))), ~used))
    summary = summarise([gold[k] for k in found], found.values())
    return summary | {"n_training_pairs": len(extra), "folds": folds, "costs": costs._asdict()}


def _cross_validation_folds(gold: Sequence[Pair], n_folds: int, seed: int) -> np.ndarray:
    """A fifth of the pairs, or about 125 if that is fewer, is set aside as fold -1 to tune the edits."""
    aside = assign_folds(gold, n_parts := max(5, len(gold) // TUNING_PAIRS), seed) == n_parts - 1
    folds = np.full(len(gold), -1)
    folds[~aside] = assign_folds(list(compress(gold, ~aside)), n_folds, seed)
    return folds


def outcomes(examples: Iterable[Example], validator: Validator, resources: Resources) -> Iterator[Outcome]:
    """For each pair, what each system, their union and the two validators propose. The validators drop contrasts."""
    contrasts = Contrasts(resources)
    for example in examples:
        evidence, pairs, grid = example.evidence, example.evidence.words.pairs, example.evidence.words.grid
        found = {
            name: PhrasePairs.of_each(pairs, grid, evidence.links[name])
            if name in evidence.links
            else _spans(evidence, boxes)
            for name, boxes in evidence.found.items()
        }
        found["union"] = [reduce(or_, each) for each in zip(*found.values(), strict=True)]
        for name, (boxes, _) in (
            ("paper", accepted_by_paper(validator.paper, example)),
            ("combined", validator.accepted(example, validator.link_chances(example))),
        ):
            found[name] = _spans(evidence, boxes[paraphrase_types(evidence, boxes, contrasts) != CONTRAST])
        sure = Lesson(evidence).references[0]
        kinds = paraphrase_types(evidence, sure, contrasts)
        typed = {kind: grid.by_pair(sure[kinds == kind]) for kind in (*TYPES, CONTRAST)}
        for k in range(len(pairs)):
            yield Outcome(*({name: each[k] for name, each in part.items()} for part in (found, typed)))  # type: ignore[arg-type]


def _spans(evidence: Evidence, boxes: Boxes) -> list[PhrasePairs]:
    return [PhrasePairs(own, own) for own in evidence.words.grid.by_pair(boxes)]


def summarise(gold: Sequence[Pair], results: Iterable[Outcome]) -> dict[str, Any]:
    """Scores by system; and by automatic type, the number of sure references and of those that were found."""
    wanted, got, found = Counter[str](), Counter[str](), []
    for one in results:
        found.append(one.found)
        wanted.update({kind: len(boxes) for kind, boxes in one.references.items()})
        got.update({kind: len(boxes & one.found["combined"].atomic) for kind, boxes in one.references.items()})
    if not any(references(pair)[0].atomic for pair in gold):
        warn("The gold has no sure paraphrase, so recall and F are 0 by convention.")
    return {
        "n_pairs": len(gold),
        "scored_by": "chunk" if gold[0].chunks else "word",
        "systems": {
            name: score(gold, [by_chunk(pair, one[name]) for pair, one in zip(gold, found, strict=True)])
            for name in found[0]
        },
        "types": {kind: {"references": wanted[kind], "found": got[kind]} for kind in (*TYPES, CONTRAST)},
    }
