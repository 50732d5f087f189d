"""Files of region boundaries. No header tells their layouts apart, so the lengths of their rows must."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple

from wordcost.core.errors import InputError
from wordcost.corpora.raw.da1.trials import numbered_rows

Layout = Literal["cnt", "reg", "lines", "starts"]
# No line of a screen has this many characters, and no screen this many lines.
WIDEST = 100_000


class Place(NamedTuple):
    """Both count from 0, and places sort in reading order."""

    line: int
    character: int


# Where a region starts, and where it ends if the file says so.
Span = tuple[Place, Place | None]


def _on_line(line: int, characters: list[int]) -> list[Place]:
    return [Place(line, character) for character in characters]


# Each layout's boundaries in a row less its item and condition, or nothing if the row has another length.
_BOUNDARIES: dict[Layout, Callable[[list[int]], list[Place]]] = {
    "cnt": lambda row: _on_line(0, row[1:]) if len(row) == row[0] + 2 else [],
    "reg": lambda row: list(map(Place, row[2::2], row[1::2])) if len(row) == 2 * row[0] + 1 else [],
    "lines": lambda row: _on_line(row[0], row[2:]) if len(row) == row[1] + 3 else [],
    "starts": lambda row: _on_line(0, row[1:]) if len(row) == row[0] + 1 and row[1] == 0 else [],
}


def _boundaries(layout: Layout, row: list[int] | None) -> list[Place]:
    places = _BOUNDARIES[layout](row[2:]) if row and len(row) > 3 else []
    is_valid = all(a <= b for a, b in pairwise(places)) and all(0 <= n < WIDEST for place in places for n in place)
    return places if is_valid and len(places) > (layout != "starts") else []


@dataclass(frozen=True)
class RegionFile:
    """How to read one. The fields are the format's keys."""

    path: Path
    layout: Layout | None
    areas_start_with: Literal["item", "condition"] | None
    last_boundary: Literal["end", "start"]
    line_length: int | None

    def spans(self, text: str, dropped: Counter[str]) -> dict[tuple[int, int], list[Span]]:
        """The regions of each item and condition. A text with a bad row has none, or its regions would shift."""
        rows = list(numbered_rows(text))
        layout = self.layout or self._likeliest([row for _, row in rows])
        first = self.areas_start_with or ("condition" if layout == "reg" else "item")
        texts, spoilt = dict[tuple[int, int], dict[int, tuple[int, list[Place]]]](), set[tuple[int, ...]]()
        for number, row in rows:
            if row is None or not (places := _boundaries(layout, row)):
                dropped["row of regions that cannot be read"] += 1
                if row and layout == "lines":
                    spoilt.add(tuple(row[:2] if first == "item" else row[1::-1]))
                continue
            item, condition = row[:2] if first == "item" else row[1::-1]
            lines = texts.setdefault((item, condition), {})
            earlier, known = lines.setdefault(places[0].line if layout == "lines" else 0, (number, places))
            if known != places:
                cause = f"Item {item} in condition {condition} has other regions on line {earlier}."
                raise InputError(cause, remedy="Keep the right row.", path=self.path, line=number)
        if not texts:
            raise self._unknown()
        return {
            key: [span for _, (_, places) in sorted(lines.items()) for span in self._paired(places, layout)]
            for key, lines in texts.items()
            if key not in spoilt and (layout != "lines" or max(lines) - min(lines) < len(lines))
        }

    def _paired(self, places: list[Place], layout: Layout) -> list[Span]:
        if self.line_length and layout in ("cnt", "starts"):
            places = [Place(*divmod(place.character, self.line_length)) for place in places]
        spans: list[Span] = list(pairwise(places))
        return [*spans, (places[-1], None)] if layout == "starts" or self.last_boundary == "start" else spans

    def _likeliest(self, rows: list[list[int] | None]) -> Layout:
        votes = {layout: sum(bool(_boundaries(layout, row)) for row in rows) for layout in _BOUNDARIES}
        best = [layout for layout, count in votes.items() if count == max(votes.values())]
        if 2 * votes[best[0]] < sum(row is not None for row in rows) or not votes[best[0]]:
            raise self._unknown()
        if len(best) > 1:
            cause = f"Its rows fit the layouts {' and '.join(best)} alike."
            raise InputError(cause, remedy=f'Say which it has, as in layout = "{best[0]}".', path=self.path)
        return best[0]

    def _unknown(self) -> InputError:
        return InputError(
            "Its rows are not regions, or their boundaries are out of order.",
            remedy="A row is item, condition, n and n + 1 boundaries (cnt); condition, item, n and n pairs of "
            "character and line (reg); or item, condition, line, n and n + 1 boundaries (lines).",
            path=self.path,
        )
