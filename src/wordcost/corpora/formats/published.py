"""Published corpora of word measures whose files need repair: MECO by participant, GECO, PoTeC and the Hindi corpus."""

from typing import ClassVar

import pandas as pd

from wordcost.core.errors import suggest, warn
from wordcost.core.keys import TRIAL_KEY, WORD_KEY
from wordcost.corpora.formats.exports import PopEye, strict_first_pass
from wordcost.corpora.formats.table import Read, TableReader
from wordcost.files.source import Source

# A trial with more of its words out of place than this is of another text than it says.
_MOST_MISPLACED = 0.1


class Potsdam(TableReader):
    """Measures as R's em2 and pymovements name them. A flag tells which words had a first pass."""

    headers: ClassVar[dict[str, tuple[str, ...]]] = {
        "first_fixation": ("FFD",),
        "single_fixation": ("SFD",),
        "first_pass": ("FPRT",),
        "right_bounded": ("RBRT",),
        "go_past": ("RPD_inc", "RPD"),
        "total": ("TFT",),
        "rereading": ("RRT",),
        "n_fixations": ("TFC",),
        "regression_out": ("FPReg",),
    }

    def adjust(self, readings: pd.DataFrame, source: Source) -> pd.DataFrame:
        """em2 fills in the first pass of a word that was first reached by a regression."""
        flag = source.find("FPF") or source.find("FFP")
        return strict_first_pass(readings.assign(skipped=1 - source.flags(flag)) if flag else readings, source, "FPF")


class Hindi(Potsdam):
    """The Potsdam-Allahabad corpus."""

    def chosen(self, source: Source) -> tuple[Source, dict[str, int]]:
        """Practice sentences were read in both sessions."""
        is_practice = source.text("expt") == "prac"
        return source.only(~is_practice), {"practice sentence": int(is_practice.sum())}


class Geco(TableReader):
    """A text is a page of the novel."""

    # The published workbooks hold words such as `true` as Excel retyped them.
    roles: ClassVar[dict[str, Read]] = TableReader.roles | {"word": Source.text, "trial": Source.text}

    def adjust(self, readings: pd.DataFrame, source: Source) -> pd.DataFrame:
        """Its `TRIAL` is the page, and its gaze durations include first passes that began with a regression."""
        if source.find("WORD_FIRST_FIX_PROGRESSIVE") and "skipped" in readings:
            readings["skipped"] = readings["skipped"].mask(source.numbers("WORD_FIRST_FIX_PROGRESSIVE") == 0, 1)
        words = readings["word"].replace({"TRUE": "true", "FALSE": "false"})
        return strict_first_pass(readings.assign(word=words, trial="1"), source, "WORD_SKIP")


class Meco(PopEye):
    """A joint table of several samples of readers. `sample` is one value of its column `lang`."""

    roles: ClassVar[dict[str, Read]] = PopEye.roles | {"word": Source.text}
    sample: str | None = None

    def chosen(self, source: Source) -> tuple[Source, dict[str, int]]:
        """The other samples are other corpora, and no loss to this one."""
        samples = sorted(source.text("lang").unique())
        if self.sample not in samples and (self.sample or len(samples) > 1):
            cause = f"There is no sample {self.sample!r}." if self.sample else f"This holds {len(samples)} samples."
            raise source.error(cause, f"Choose one with the key sample. {suggest(self.sample or '', samples)}")
        return source.only(source.text("lang") == (self.sample or samples[0])), {}

    def repaired(self, readings: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, int]]:
        """Some readers' texts have an empty area, which moves the later words; a few trials name the wrong text."""
        trial = [readings[name] for name in TRIAL_KEY if name in readings]
        is_empty = readings["word"].str.strip() == ""
        earlier = is_empty.loc[readings["position"].sort_values().index].groupby(trial).cumsum()
        readings = readings.assign(position=readings["position"] - earlier)[~is_empty]
        spellings = readings.groupby([*WORD_KEY, "word"])["word"].transform("size")
        is_odd = spellings < spellings.groupby([readings[name] for name in WORD_KEY]).transform("max")
        is_astray = is_odd.groupby(trial).transform("mean") > _MOST_MISPLACED
        if is_astray.any():
            readers = ", ".join(readings.loc[is_astray, "participant"].unique()[:5])
            warn(f"{is_astray.sum():,} rows are left out, from trials whose words are not their text's ({readers}).")
        counts = {"an area with no word": is_empty.sum(), "in a trial whose words are not its text's": is_astray.sum()}
        return readings[~is_astray], {reason: int(rows) for reason, rows in counts.items()}
