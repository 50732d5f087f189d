"""Paraphrases from sentence pairs that have no gold."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from wordcost.paraphrase.pairs.gold import check_size, usable
from wordcost.paraphrase.pairs.phrases import Pair
from wordcost.paraphrase.resources.finding import Resources
from wordcost.paraphrase.systems.edits import Costs
from wordcost.paraphrase.systems.embeddings import Encoder
from wordcost.paraphrase.systems.running import Evidence, run_systems
from wordcost.paraphrase.validation.model import Model
from wordcost.paraphrase.validation.typology import paraphrase_type
from wordcost.paraphrase.validation.validator import Example, Judged

_COLUMNS = ["pair_id", "source_start", "source_end", "target_start", "target_end"]
_COLUMNS += ["source_phrase", "target_phrase", "probability", "type"]


def acquire(
    pairs: Sequence[Pair], resources: Resources, model: Model, *, encoder: Encoder | None = None, paper: bool = False
) -> Iterator[tuple[Evidence, Judged]]:
    """Each usable pair's evidence, and the paraphrases that the validator accepts."""
    check_size(len(pairs))
    model.check(resources, encoder)
    if pairs := usable(pairs):
        for block in run_systems(pairs, resources, Costs(*model.costs), encoder):
            yield from zip(block, model.validator.accepted(list(map(Example, block)), paper=paper), strict=True)


def paraphrase_rows(evidence: Evidence, accepted: Judged) -> list[tuple[Any, ...]]:
    """One pair's rows of `paraphrase_table`."""
    pair = evidence.pair
    return [
        (
            pair.pair_id,
            *box,
            " ".join(pair.source[box[0] : box[1]]),
            " ".join(pair.target[box[2] : box[3]]),
            round(accepted[box], 4),
            paraphrase_type(evidence, box),
        )
        for box in sorted(accepted)
    ]


def paraphrase_table(rows: list[tuple[Any, ...]]) -> pd.DataFrame:
    """Tokens count from 0, and ends are excluded."""
    return pd.DataFrame(rows, columns=_COLUMNS)
