"""Paraphrases from sentence pairs that have no gold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from wordcost.paraphrase.meaning.constructions import find_constructions
from wordcost.paraphrase.meaning.contrasts import Contrasts
from wordcost.paraphrase.meaning.typology import paraphrase_types
from wordcost.paraphrase.pairs.gold import check_size, usable
from wordcost.paraphrase.pairs.phrases import Pair
from wordcost.paraphrase.resources.finding import Resources
from wordcost.paraphrase.systems.edits import Costs
from wordcost.paraphrase.systems.embeddings import Encoder
from wordcost.paraphrase.systems.running import Evidence, run_systems
from wordcost.paraphrase.validation.model import Model
from wordcost.paraphrase.validation.validator import Example, Judged, accepted_by_paper

COLUMNS = ["pair_id", "source_start", "source_end", "target_start", "target_end"]
COLUMNS += ["source_phrase", "target_phrase", "probability", "type", "construction"]


@dataclass(frozen=True)
class Acquired:
    """What a validator accepts in some sentence pairs. Constructions are sought only where there are `link_chances`."""

    evidence: Evidence
    accepted: Judged
    contrasts: Contrasts
    link_chances: np.ndarray | None = None

    @cached_property
    def types(self) -> np.ndarray:
        """Of each accepted pair of phrases, which may be a contrast."""
        return paraphrase_types(self.evidence, self.accepted.boxes, self.contrasts)

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """With the `COLUMNS`, in order. Tokens count from 0, and ends are excluded."""
        words, (boxes, chances) = self.evidence.words, self.accepted
        described = zip(map(tuple, boxes.tolist()), chances.tolist(), self.types, strict=True)
        found = {box: (chance, kind, "") for box, chance, kind in described}
        if self.link_chances is not None:
            for box, (name, chance) in find_constructions(words, self.link_chances, self.contrasts).items():
                found[box] = found.get(box, (chance,))[0], "syntax", name
        ordered = sorted(found)
        spans = np.array(ordered, dtype=int).reshape(-1, 4)
        for box, owner, (a, b, c, d) in zip(
            ordered, words.grid.owner[spans[:, 0]].tolist(), words.grid.local(spans).tolist(), strict=True
        ):
            pair, (chance, *kinds) = words.pairs[owner], found[box]
            yield (
                pair.pair_id,
                a,
                b,
                c,
                d,
                " ".join(pair.source[a:b]),
                " ".join(pair.target[c:d]),
                round(chance, 4),
                *kinds,
            )


def acquire(
    pairs: Sequence[Pair], resources: Resources, model: Model, *, encoder: Encoder | None = None, paper: bool = False
) -> Iterator[Acquired]:
    """Block by block. The paper's validator, and a model of format 1, find no constructions."""
    check_size(len(pairs))
    model.check(resources, encoder)
    validator, contrasts = model.validator, Contrasts(resources)
    for evidence in run_systems(pairs, resources, Costs(*model.costs), encoder) if (pairs := usable(pairs)) else ():
        example = Example(evidence)
        if paper:
            yield Acquired(evidence, accepted_by_paper(validator.paper, example), contrasts)
        else:
            chances = validator.link_chances(example)
            yield Acquired(
                evidence, validator.accepted(example, chances), contrasts, chances if model.format > 1 else None
            )
