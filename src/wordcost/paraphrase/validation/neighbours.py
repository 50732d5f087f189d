"""Features from a first judgement of all the word links: what has become of the words around a link or a phrase."""

import numpy as np

from wordcost.paraphrase.pairs.grid import Boxes, Grid, bordered
from wordcost.paraphrase.systems.words import Words
from wordcost.paraphrase.validation.link_features import AROUND, Cells, Features, gaps, margins
from wordcost.paraphrase.validation.phrase_features import span_sums

_LIKELY = 0.6


def around_links(words: Words, chances: np.ndarray, cells: np.ndarray) -> Features:
    """For these cells, from the chances of all."""
    grid, wide, totals = words.grid, bordered(chances), words.grid.totals(chances)
    rows, columns, own = grid.rows[cells], grid.columns[cells], chances[cells]
    named = {"chance": own} | {f"chance_{i}_{j}": wide[grid.beside(rows, columns, i, j)] for i, j in AROUND}
    named |= margins("chance", grid, chances, cells)
    named |= {f"likely_{name}": values for name, values in gaps(grid, chances > _LIKELY, rows, columns)}
    for side, tokens in (("source", rows), ("target", columns)):
        named[f"{side}_elsewhere"] = totals[tokens] - own
        named |= {f"{side}_taken_{step}": grid.along(totals, step, -1)[tokens] for step in (-1, 1)}
    # A function word mostly goes where the content word after it goes.
    for step in (-1, 1):
        nearest = _nearest_content(words, step)
        down, across = nearest[rows], nearest[columns]
        for name, i, j in (("both", down, across), ("source", down, columns), ("target", rows, across)):
            named[f"{name}_content_{step}"] = np.where(
                (i < 0) | (j < 0), -1, wide.take(grid.cells(i.clip(0), j), mode="clip")
            )
    linked = np.add.reduceat(totals.clip(max=1), grid.starts[:-1]) / np.diff(grid.starts)
    return named | {"source_linked": linked[grid.sentence[rows]], "target_linked": linked[grid.sentence[columns]]}


def _nearest_content(words: Words, step: int) -> np.ndarray:
    """Each token's nearest content word in this direction, or -1 if its sentence has none."""
    tokens, places = np.arange(len(words.content)), np.concatenate([[-1], np.flatnonzero(words.content), [-1]])
    before = words.content.cumsum()
    nearest = places[before + 1] if step > 0 else places[before - words.content]
    return np.where(words.grid.sentence[nearest] == words.grid.sentence[tokens], nearest, -1)


def around_phrases(words: Words, cells: Cells, chances: np.ndarray, boxes: Boxes) -> Features:
    """The longer phrase comes first, so that it is the same whichever sentence is the source."""
    grid, (a, b, c, d) = words.grid, boxes.T
    totals, roles, swap = grid.totals(chances), cells.tokens["role"], d - c > b - a
    starts, lasts = boxes[:, ::2].T, boxes[:, 1::2].T - 1
    sides = {
        "role_0": roles[starts],
        "role_1": roles[lasts],
        "role_before": cells.tokens["role_before"][starts],
        "role_after": cells.tokens["role_after"][lasts],
        "taken_0": totals[starts],
        "taken_1": totals[lasts],
        "taken_before": grid.along(totals, -1, -1)[starts],
        "taken_after": grid.along(totals, 1, -1)[lasts],
        "content": span_sums(words.content, boxes),
        "repeated": span_sums(cells.tokens["repeats"] > 0, boxes),
    }
    named: Features = {}
    for name, (one, other) in sides.items():
        named |= {f"longer_{name}": np.where(swap, other, one), f"shorter_{name}": np.where(swap, one, other)}
    blocks = grid.blocks(boxes).reshape(len(boxes), -1)
    for name in ("circles", "definitions", "spelling", "form", "posterior"):
        named[f"best_{name}"] = _spread(grid, cells, name)[blocks].max(axis=1)
    return named


def _spread(grid: Grid, cells: Cells, name: str) -> np.ndarray:
    values = np.zeros(len(grid.rows), dtype=np.float32)
    values[cells.chosen] = cells.features[name]
    return values
