"""The words and lines that interest areas give, and tables of fixations in pixels."""

from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd

from wordcost.core.errors import InputError
from wordcost.core.keys import WORD_KEY, locate, match_rows
from wordcost.core.options import ExistingPath, as_list
from wordcost.corpora.boxes import EDGES, PIXELS, checked_boxes, pages_shown, with_box_lines
from wordcost.corpora.corpus import Corpus, assemble_fixations
from wordcost.corpora.faults import Dispute, disputed_words
from wordcost.corpora.formats.table import FixationReader, Read
from wordcost.corpora.words import complete_words
from wordcost.files.source import Source

# Where the areas' height is unknown: less than any line's spacing, and more than a hand's slip.
_PIXELS_WITHIN_A_LINE = 8
_BOX_HEADERS = {"position": "IA_ID", "word": "IA_LABEL"} | {edge: f"IA_{edge.upper()}" for edge in EDGES}


def one_word_each(areas: pd.DataFrame, path: Path) -> tuple[pd.DataFrame, list[Dispute]]:
    """Each area's first row, and the areas that later rows label otherwise."""
    first = areas.drop_duplicates(WORD_KEY)
    earlier = "an earlier row (if trials were shuffled, name the text's own column as text_id)"
    disputes = disputed_words(areas, first, path, earlier)
    # A slip changes a word or two. Where most differ the texts are mixed up, and no row can be trusted.
    if sum(len(words) for _, words in disputes) > len(first) / 2:
        raise disputes[0][0]
    return first, disputes


def with_lines(words: pd.DataFrame) -> pd.DataFrame:
    """Replace `top` and `bottom` by lines. Areas are on one line if their middles are within half their height."""
    if "top" not in words:
        return words.drop(columns="bottom", errors="ignore")
    middle, reach = words["top"], pd.Series(_PIXELS_WITHIN_A_LINE, index=words.index)
    if "bottom" in words and (words["bottom"] > words["top"]).all():
        middle = (words["top"] + words["bottom"]) / 2
        reach = (words["bottom"] - words["top"]).groupby(words["text_id"]).transform("median") / 2
    downwards = middle.dropna().sort_values(kind="stable")
    starts = downwards.groupby(words["text_id"]).diff() > reach[downwards.index]
    words = words.drop(columns=["top", "bottom"], errors="ignore")
    words["line"] = starts.groupby(words["text_id"]).cumsum() + 1.0
    return words.assign(line_position=words.groupby(["text_id", "line"]).cumcount() + 1)


def counted_from_zero(reports: list[pd.DataFrame], words: pd.DataFrame, path: Path) -> bool:
    """Whether fixation reports number the areas from 0, as their area report does. OneStop's, for one, do not."""
    on_text = pd.concat([report.filter([*WORD_KEY, "word"]) for report in reports]).dropna(subset="position")
    merit = []
    for shift in (0, 1):
        rows = locate(on_text.assign(position=on_text["position"].astype("int64") + shift), words, WORD_KEY)
        fits = rows >= 0
        if "word" in on_text:
            fits &= np.asarray(on_text["word"].array == words["word"].array[rows], dtype=bool)
        merit.append(fits.sum())
    if merit[0] == merit[1] > 0:
        raise InputError(
            "The area report numbers its areas from 0, and nothing tells whether the fixation report does too.",
            remedy="Set first_position to 0 or 1, or export CURRENT_FIX_INTEREST_AREA_LABEL.",
            path=path,
        )
    return bool(merit[1] > merit[0])


class Fixations(FixationReader):
    """One row for each fixation. With `areas`, the words' boxes, it has `x` and `y` in place of `position`."""

    areas: ExistingPath | None = None

    def load(self) -> Corpus:
        """Read and check the fixations, and find the word under each."""
        if self.areas is None:
            return super().load()
        reader = Pixels.model_construct(**dict(self))
        words = reader.words()
        parts = [(_on_words(reader.fixations(reader.open(path)), words, path), path) for path in self.path]
        return assemble_fixations(parts, words, **self.details())


class Pixels(Fixations):
    """How tables in pixels are read. Without `areas`, a column named `x` is the user's own."""

    roles: ClassVar[dict[str, Read]] = FixationReader.roles | dict.fromkeys(PIXELS, Source.numbers)
    headers: ClassVar[dict[str, tuple[str, ...]]] = {
        "participant": ("participant", "RECORDING_SESSION_LABEL"),
        "trial": ("trial", "TRIAL_INDEX"),
    } | {name: (name, f"CURRENT_FIX_{name.upper()}") for name in ("x", "y", "duration")}

    def fixations(self, source: Source) -> pd.DataFrame:
        """One file's rows, less what an earlier assignment made of them."""
        stale = [header for header in map(source.find, ("position", "character", "word", "line", "doubtful")) if header]
        source, required = source.without(stale), ("participant", "text_id", "x", "y")
        has_duration = "duration" in self.columns or any(map(source.find, self.headers["duration"]))
        if has_duration or not (source.find("start") and source.find("end")):
            return self.named(source, (*required, "duration"))
        duration = source.numbers("end") - source.numbers("start")
        return self.named(source.without([source.find("start") or "", source.find("end") or ""]), required).assign(
            duration=duration
        )

    def boxes(self) -> pd.DataFrame:
        """The table `areas`. Data Viewer's headers serve too, and a box may be repeated for each participant."""
        assert self.areas is not None
        given = self.columns.get("text_id", "text_id")
        expected = [*as_list(given), "text_id", *_BOX_HEADERS, *_BOX_HEADERS.values()]
        source = self.model_copy(update={"sheet": None}).read(self.areas, expected)
        header = {name: other if source.find(other) else name for name, other in _BOX_HEADERS.items()}
        areas = pd.DataFrame(
            {
                "text_id": self.column(
                    source, "text_id", given if all(map(source.find, as_list(given))) else "text_id"
                ),
                "position": source.integers(header["position"]) + 1 - self.first_position,
                "word": source.labels(header["word"]),
            }
            | {edge: source.numbers(header[edge]) for edge in EDGES}
            | ({"screen": source.numbers("screen")} if source.find("screen") else {})
            | {name: source.identifiers(name) for name in ("item", "condition", "segment") if source.find(name)}
        )
        return checked_boxes(areas.drop_duplicates(), self.areas).astype({"position": "int64"})

    def words(self) -> pd.DataFrame:
        """The words of the areas, or those of `texts` if given, with their boxes and lines."""
        assert self.areas is not None
        boxes, texts = self.boxes(), self.read_texts()
        if texts is None:
            return with_box_lines(complete_words(boxes, self.language, self.areas))
        match_rows(boxes, texts, WORD_KEY, self.areas, "the texts")
        texts = texts[texts["text_id"].isin(boxes["text_id"])].reset_index(drop=True)
        rows = match_rows(texts, boxes, WORD_KEY, "the texts", "the areas")
        added = boxes[[*EDGES, *boxes.columns.difference([*texts.columns, *EDGES])]].iloc[rows].reset_index(drop=True)
        return with_box_lines(texts.assign(**dict(added.items())))


def _on_words(fixations: pd.DataFrame, words: pd.DataFrame, path: Path) -> pd.DataFrame:
    x, y = fixations["x"].to_numpy(), fixations["y"].to_numpy()
    position = np.full(len(fixations), np.nan)
    for page, rows in pages_shown(fixations, words, path):
        position[rows] = page.positions(page.under(x[rows], y[rows]))
    return fixations.rename(columns=PIXELS).assign(position=position)
