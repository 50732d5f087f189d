"""Fixation reports from EyeLink Data Viewer, among them OneStop's and CopCo's."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd

from wordcost.core.errors import InputError, warn
from wordcost.core.keys import WORD_KEY, locate, match_rows, row_error
from wordcost.core.options import ExistingPath, as_list
from wordcost.corpora.corpus import Corpus, assemble_fixations
from wordcost.corpora.faults import Dispute
from wordcost.corpora.formats.areas import counted_from_zero, one_word_each, with_lines
from wordcost.corpora.formats.table import FixationReader
from wordcost.corpora.words import complete_words
from wordcost.files.source import Source

_TRIAL_HEADERS: dict[str, tuple[str, ...]] = {
    "participant": ("RECORDING_SESSION_LABEL", "participant_id", "participant"),
    "text_id": ("text_id", "unique_paragraph_id", "TRIAL_INDEX"),
    "trial": ("TRIAL_INDEX",),
}
AREA_HEADERS = _TRIAL_HEADERS | {"position": ("IA_ID",), "word": ("IA_LABEL",)}
# Data Viewer's own columns describe single fixations, and none of them describes a trial.
_OWN_COLUMNS = re.compile("(CURRENT|NEXT|PREVIOUS)_")


@dataclass(frozen=True)
class Displayed:
    """The words, those of them that the area report spells in two ways, and whether it numbers them from 0."""

    words: pd.DataFrame | None
    disputes: list[Dispute] = field(default_factory=list)
    from_zero: bool = False


class EyeLink(FixationReader):
    """The words come from `texts`, or from the interest-area report `areas`."""

    headers: ClassVar[dict[str, tuple[str, ...]]] = _TRIAL_HEADERS | {
        "order": ("CURRENT_FIX_INDEX",),
        "duration": ("CURRENT_FIX_DURATION",),
        "position": ("CURRENT_FIX_INTEREST_AREA_ID", "CURRENT_FIX_INTEREST_AREA_INDEX"),
        "word": ("CURRENT_FIX_INTEREST_AREA_LABEL",),
        "blink": ("CURRENT_FIX_BLINK_AROUND",),
    }
    areas: ExistingPath | None = None
    area_unit: Literal["word", "character"] = "word"

    def load(self) -> Corpus:
        """Read the reports, and check each fixation's label against the text."""
        displayed = self.displayed()
        words, disputes = displayed.words, list(displayed.disputes)
        if words is None and self.area_unit == "character":
            raise InputError(
                "Areas that are characters cannot be made into words without the texts.", remedy="Name them with texts."
            )
        reports = [self.fixations(self.open(path)) for path in self.path]
        unsure = displayed.from_zero and "first_position" not in self.model_fields_set
        if unsure and words is not None and self.counted_from_zero(reports, words):
            reports = [report.assign(position=report["position"] + 1) for report in reports]
        parts = [(self._on_words(report, words, path), path) for report, path in zip(reports, self.path, strict=True)]
        for report, path in parts:
            if words is None and "word" in report:
                disputes += one_word_each(report.dropna(subset="position").astype({"position": "int64"}), path)[1]
        return assemble_fixations(parts, words, disputes=disputes, conventions="eyelink", **self.details())

    def counted_from_zero(self, reports: list[pd.DataFrame], words: pd.DataFrame) -> bool:
        """Whether the fixation reports share the numbers of an area report that counts from 0."""
        return counted_from_zero(reports, words, self.path[0])

    def fixations(self, source: Source) -> pd.DataFrame:
        """One report's rows, with the area's number as `position`."""
        wanted = {source.find(h) for known in (*self.headers.values(), self.given_headers) for h in known}
        unused = [name for name in source.cells if _OWN_COLUMNS.match(name.upper()) and name not in wanted]
        table = self.named(source.without(unused), ("participant", "text_id", "duration", "position"))
        return table.assign(position=table["position"] + 1 - self.first_position)

    def displayed(self) -> Displayed:
        """Lines follow from the areas' edges, where the report has them."""
        if self.areas is None or self.texts is not None:
            return Displayed(self.read_texts())
        known = AREA_HEADERS["text_id"]
        given = self.columns.get("text_id")
        source = self.read(self.areas, [*as_list(given or []), *(h for names in AREA_HEADERS.values() for h in names)])
        numbers = source.integers("IA_ID")
        from_zero = bool(numbers.min() == 0)
        areas = pd.DataFrame(
            {
                "text_id": self.column(source, "text_id", given or next(filter(source.find, known), known[0])),
                "word": source.labels("IA_LABEL"),
                "position": numbers + from_zero,
            }
            | {edge: source.numbers(f"IA_{edge.upper()}") for edge in ("top", "bottom") if source.find(f"IA_{edge}")}
        )
        listed, disputes = one_word_each(areas, self.areas)
        return Displayed(with_lines(complete_words(listed, self.language, self.areas)), disputes, from_zero)

    def _on_words(self, fixations: pd.DataFrame, words: pd.DataFrame | None, path: Path) -> pd.DataFrame:
        on_text = fixations["position"].notna()
        if words is not None and self.area_unit == "character":
            return _characters_to_words(fixations, words, path)
        if "word" in fixations and (fixations["word"][on_text].str.len() == 1).mean() > 0.8 and on_text.sum() > 20:
            raise InputError(
                "These areas are characters, not words.",
                remedy='Set area_unit = "character", and give the texts.',
                path=path,
            )
        return fixations


def _characters_to_words(fixations: pd.DataFrame, words: pd.DataFrame, path: Path) -> pd.DataFrame:
    """Areas number the characters of a screen's words from 1, without the spaces between words."""
    page = ["text_id", *words.columns.intersection(["screen"]).intersection(fixations.columns)]
    lengths = words["word"].str.len()
    sizes = words.get("n_areas", lengths).to_numpy()
    letters = words.assign(exact=sizes == lengths).iloc[np.repeat(np.arange(len(words)), sizes)].reset_index(drop=True)
    letters["area"] = letters.groupby(page).cumcount() + 1
    letters["character"] = np.minimum(letters["start"] + letters.groupby(WORD_KEY).cumcount(), letters["end"] - 1)
    if "n_areas" in words:
        # CopCo's list of words stops short of the last areas of a few screens.
        last = letters.groupby(page, as_index=False)["area"].max()
        beyond = fixations["position"] > np.r_[last["area"], np.inf][locate(fixations, last, page)]
        if beyond.any():
            warn(
                f"{path.name}: {beyond.sum()} fixations are on areas after a screen's last word, "
                "and count as off the text."
            )
        fixations = fixations.assign(position=fixations["position"].mask(beyond))
    on_text = fixations[fixations["position"].notna()]
    rows = match_rows(
        on_text[page].assign(area=on_text["position"].astype("int64")), letters, [*page, "area"], path, "the texts"
    )
    if "word" in on_text:
        # Labels of letters beyond ASCII are often encoded twice, and a full stop looks like a missing label.
        label, shown = on_text["word"], letters.iloc[rows]
        letter = np.array(
            [
                word[i]
                for word, i in zip(shown["word"].tolist(), (shown["character"] - shown["start"]).tolist(), strict=True)
            ]
        )
        plain = (shown["exact"] & shown["word"].str.isascii()).to_numpy()
        if (wrong := label.str.fullmatch("[A-Za-z0-9]") & (label != letter) & plain).any():
            row = int(np.argmax(wrong))
            cause = f"The area is labelled {label.iloc[row]!r}, and the text has {str(letter[row])!r} there."
            raise row_error(on_text, row, path, cause, "Give the texts exactly as they were displayed.")
    found = letters[["position", "character"]].iloc[rows].set_axis(on_text.index)
    return fixations.drop(columns=["position", "word", *page[1:]], errors="ignore").join(found)


def _beside(path: Path, name: str) -> Path | None:
    return next((found for found in (path.with_name(name), path.with_name(f"{name}.gz")) if found.is_file()), None)


class OneStop(EyeLink):
    """OneStop's fixation report. `areas` is by default the `ia.csv` beside it."""

    def displayed(self) -> Displayed:
        """The words of the area report."""
        return EyeLink.displayed(self.model_copy(update={"areas": self.areas or _beside(self.path[0], "ia.csv")}))

    def counted_from_zero(self, reports: list[pd.DataFrame], words: pd.DataFrame) -> bool:
        """OneStop's fixation report counts from 1, unlike its area report."""
        return False


class CopCo(EyeLink):
    """CopCo's reports. Each speech is a text, and `areas` is by default the `word2char_IA_mapping.csv` beside them."""

    area_unit: Literal["character"] = "character"

    def fixations(self, source: Source) -> pd.DataFrame:
        """A speech's screens make one trial. The practice speech and the title screens are left out."""
        table = super().fixations(source).assign(screen=source.integers("paragraphid") + 1)
        table = table.assign(trial="1", order=source.integers("TRIAL_INDEX") * 10**6 + table["order"])
        return table[_is_real(table)]

    def displayed(self) -> Displayed:
        """The authors' lists of areas omit some letters, so areas are counted, and the lists check the count."""
        path = self.areas or _beside(self.path[0], "word2char_IA_mapping.csv")
        if path is None:
            raise InputError(
                "CopCo's word2char_IA_mapping.csv is not beside this report.",
                remedy="Name it with areas.",
                path=self.path[0],
            )
        source = self.read(path, ["speechId", "paragraphId", "char_IA_ids"])
        table = pd.DataFrame(
            {
                "text_id": source.labels("speechId"),
                "screen": source.integers("paragraphId") + 1,
                "word": source.labels("word"),
            }
        )
        table = table.assign(
            number=source.integers("wordId"), sentence=source.labels("sentenceId"), areas=source.text("char_IA_ids")
        )
        table = table[_is_real(table)].sort_values(["text_id", "screen", "number"], kind="stable")
        page = [table["text_id"], table["screen"]]
        listed = table["areas"].str.findall("[0-9]+").explode().astype(float).groupby(level=0).agg(["min", "max"])
        letters = table["word"].str.len().groupby(page).cumsum()
        # An accent that was typed apart from its letter has an area of its own.
        ends = letters + (listed["max"] - letters).reindex(table.index).clip(lower=0).fillna(0).groupby(
            page
        ).cummax().astype(int)
        before = ends.groupby(page).shift(fill_value=0)
        overlapping = (listed["min"] <= before.reindex(listed.index)).reindex(source.cells.index, fill_value=False)
        source.refuse("char_IA_ids", overlapping, "does not follow from the words before", "Use the authors' file.")
        table["n_areas"] = ends - before
        table["position"] = table.groupby("text_id").cumcount() + 1
        return Displayed(complete_words(table.drop(columns=["number", "areas"]), self.language, path))


def _is_real(table: pd.DataFrame) -> Any:
    return (table["text_id"] != "1327") & (table["screen"] > 0)
