"""Word measures as other programs export them: popEye, Tobii Pro Lab (FETA), and Data Viewer's area report."""

from dataclasses import replace
from typing import ClassVar

import pandas as pd

from wordcost.core.measures import FIRST_PASS
from wordcost.core.text import plain_marks
from wordcost.corpora.corpus import Corpus
from wordcost.corpora.formats.eyelink import AREA_HEADERS
from wordcost.corpora.formats.table import TableReader
from wordcost.corpora.words import texts_of
from wordcost.files.source import Source


def strict_first_pass(readings: pd.DataFrame, source: Source, header: str) -> pd.DataFrame:
    """These programs fill in first-pass measures for a word that was first reached by a regression."""
    if "skipped" not in readings:
        raise source.error(
            f"There is no column {header!r}, which tells which words had a first pass.", "Export it too."
        )
    names = readings.columns.intersection([*FIRST_PASS, "launch_distance", "landing_position"])
    return readings.assign(**{name: readings[name].where(readings["skipped"] == 0) for name in names})


class PopEye(TableReader):
    """popEye's table of interest areas, as in MECO."""

    headers: ClassVar[dict[str, tuple[str, ...]]] = {
        "participant": ("subid",),
        "text_id": ("itemid",),
        "trial": ("trialid",),
        "position": ("ianum",),
        "word": ("ia",),
        "sentence": ("sentnum",),
        "skipped": ("firstrun.skip",),
        "first_fixation": ("firstfix.dur",),
        "first_pass": ("firstrun.dur",),
        "right_bounded": ("firstrun.gopast.sel",),
        "go_past": ("firstrun.gopast",),
        "total": ("dur",),
        "n_fixations": ("nfix",),
        "regression_out": ("firstrun.reg.out",),
        "regression_in": ("reg.in",),
        "launch_distance": ("firstfix.launch",),
        "landing_position": ("firstfix.land",),
    }

    def adjust(self, readings: pd.DataFrame, source: Source) -> pd.DataFrame:
        """popEye measures characters from the space before the word, and wordcost from its first letter."""
        shifts = {"launch_distance": 1, "landing_position": -1}
        readings = readings.assign(
            **{name: readings[name] + shift for name, shift in shifts.items() if name in readings}
        )
        if source.find("firstrun.nfix") and "first_fixation" in readings:
            readings["single_fixation"] = readings["first_fixation"].where(source.numbers("firstrun.nfix") == 1)
        return strict_first_pass(readings, source, "firstrun.skip")

    def load(self) -> Corpus:
        """An area that ends in a hyphen is the first half of a word, with no space after it."""
        corpus = super().load()
        words = corpus.words
        spaced = words["start"].groupby(words["text_id"]).shift(-1) > words["end"]
        joined = words["word"].map(plain_marks).str.contains(r"[^\s-]-$") & spaced
        shift = joined.groupby(words["text_id"]).cumsum() - joined
        words = words.assign(start=words["start"] - shift, end=words["end"] - shift)
        return replace(corpus, words=words, texts=texts_of(words))


class Feta(TableReader):
    """A file of the French Eye-TrAcking corpus."""

    def adjust(self, readings: pd.DataFrame, source: Source) -> pd.DataFrame:
        """A text has an original and a simplified version, and sentences are numbered afresh on each screen."""
        screen = source.labels("Media")
        number = screen.str.extract(r"([0-9]+)\D*$")[0]
        source.refuse("Media", number.isna(), "does not end in the screen's number", "Use the corpus's own names.")
        return readings.assign(
            text_id=readings["text_id"] + "-" + source.labels("version"),
            sentence=screen + "/" + source.labels("Sentence_index"),
            screen=number.astype(float),
        )


class AreaReport(TableReader):
    """EyeLink Data Viewer's interest-area report, with one area for each word."""

    headers: ClassVar[dict[str, tuple[str, ...]]] = AREA_HEADERS | {
        "skipped": ("IA_SKIP",),
        "first_fixation": ("IA_FIRST_FIXATION_DURATION",),
        "first_pass": ("IA_FIRST_RUN_DWELL_TIME",),
        "right_bounded": ("IA_SELECTIVE_REGRESSION_PATH_DURATION",),
        "go_past": ("IA_REGRESSION_PATH_DURATION",),
        "total": ("IA_DWELL_TIME",),
        "n_fixations": ("IA_FIXATION_COUNT",),
        "regression_out": ("IA_REGRESSION_OUT",),
        "regression_in": ("IA_REGRESSION_IN",),
    }

    def adjust(self, readings: pd.DataFrame, source: Source) -> pd.DataFrame:
        """Areas may be numbered from 0."""
        if (readings["word"].str.len() == 1).mean() > 0.8 if "word" in readings else False:
            remedy = 'Read the fixation report, with format = "eyelink", area_unit = "character" and the texts.'
            raise source.error("These areas are characters, whose first passes do not add up to a word's.", remedy)
        readings["position"] += readings["position"].min() == 0
        return strict_first_pass(readings, source, "IA_SKIP")
