"""ASC files from Experiment Builder, EyeTrack and other programs that follow Data Viewer's messages."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Literal

import pandas as pd
from pydantic import Field, field_validator

from wordcost.core.errors import InputError, warn
from wordcost.core.keys import TRIAL_KEY, locate
from wordcost.core.options import ExistingPath, OptionError, check_roles
from wordcost.corpora.boxes import EDGES, PIXELS
from wordcost.corpora.corpus import Corpus
from wordcost.corpora.formats.areas import Pixels
from wordcost.corpora.formats.table import Header
from wordcost.corpora.raw.asc.areas import Box, Display, Displays
from wordcost.corpora.raw.asc.cautions import check_messages, warn_of_gaps, warn_of_screens
from wordcost.corpora.raw.asc.design import ROLES, trial_table
from wordcost.corpora.raw.asc.marking import with_marks
from wordcost.corpora.raw.asc.placing import fixation_table, lacks_y, word_table
from wordcost.corpora.raw.asc.scanning import UndecodedError, scan
from wordcost.corpora.raw.asc.trials import Trial, TrialMaker
from wordcost.corpora.raw.tables import RawTables
from wordcost.corpora.raw.tracked import Tracked, counted, participant_names
from wordcost.corpora.words import read_words


@dataclass(frozen=True, kw_only=True, eq=False)
class _Tables(RawTables):
    """`pixels` has the fixations' index, and their places on the boxes of `words`, for assigning lines."""

    pixels: pd.DataFrame


class Asc(Tracked):
    """`areas` is the folder of the files of areas, or a table of boxes. `columns` names trial variables."""

    format_name: ClassVar[str] = "asc"
    suffixes: ClassVar[tuple[str, ...]] = (".asc",)
    conventions: ClassVar[str] = "eyelink"
    areas_remedy: ClassVar[str] = "Name the folder of the .ias files, or a table of the words' boxes, with areas."
    areas: ExistingPath | None = None
    columns: dict[str, Header] = {}
    texts: ExistingPath | None = None
    region_mark: str | None = Field(None, min_length=1)
    trial_start: str = Field("TRIALID", min_length=1)
    onset: str | None = Field(None, min_length=1)
    offset: str | None = Field(None, min_length=1)
    beyond_display: Literal["trim", "drop", "keep"] = "trim"
    eye: Literal["left", "right"] | None = None

    @field_validator("columns")
    @classmethod
    def _spelt_right(cls, columns: dict[str, Header]) -> dict[str, Header]:
        check_roles(dict.fromkeys(columns, ""), ROLES)
        return columns

    def parse(self) -> RawTables:
        """Every trial, and every fixation of one eye."""
        dropped = Counter[str]()
        names, trials = self._trials(dropped)
        if self.areas and not self.areas.is_dir():
            table, trials = self._on_listed_boxes(trials, names)
        else:
            table = trial_table(trials, names, self.columns)
        warn_of_screens(trials, has_onset=bool(self.onset), has_offset=bool(self.offset))
        table["problem"] = pd.array([self._problem(trial) for trial in trials], dtype="str")
        words = word_table(table["text_id"].tolist(), trials, self.language)
        fixations = fixation_table(table, trials, words)
        table, words = self._marked(table, words)
        pixels = fixations.filter(list(PIXELS.values()))
        fixations = fixations.drop(columns=pixels.columns)
        return _Tables(trials=table, fixations=fixations, words=words, pixels=pixels, dropped=counted(dropped))

    def unmeasurable(self, trials: pd.DataFrame) -> dict[str, pd.Series]:
        """Those with a `problem`."""
        return {problem: trials["problem"] == problem for problem in trials["problem"].dropna().unique()}

    def assemble(self, tables: RawTables) -> Corpus:
        """The corpus of the fixations that were made while the text was shown."""
        assert isinstance(tables, _Tables)
        assert tables.fixations is not None
        fixations = tables.fixations.join(tables.pixels)
        if self.beyond_display != "keep":
            is_whole = fixations["shown"] >= fixations["duration"] - 1e-6
            is_kept = is_whole if self.beyond_display == "drop" else fixations["shown"] > 0
            lost = counted({"fixation before or after its text was shown": (~is_kept).sum()})
            note = (
                "A fixation that began before its text appeared, or outlasted it, "
                f"{'is left out' if self.beyond_display == 'drop' else 'counts for the time that the text was shown'}."
            )
            tables = replace(tables, dropped=(*tables.dropped, *lost), notes=(*tables.notes, note))
            fixations = fixations.assign(duration=fixations["shown"])[is_kept]
        return self.measured(tables, fixations)

    def corpus_of(self, tables: RawTables) -> Corpus:
        """The corpus for a study, which should know if it holds the reading of questions."""
        corpus = super().corpus_of(tables)
        if corpus.trials is not None and "is_question" in corpus.trials and corpus.trials["is_question"].any():
            warn(
                "Screens with questions count as texts with no item or condition. keep_fillers = false leaves them out."
            )
        return corpus

    def pixels(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The fixations that are measured, and the words' boxes, as line assignment takes them."""
        corpus = self.assemble(self.tables())
        assert corpus.fixations is not None
        if PIXELS["x"] not in corpus.fixations or not corpus.has_words:
            cause = "Assigning lines needs areas with labels, and one layout for each text."
            raise InputError(cause, remedy="Give a table of the words' boxes with areas.", path=self.path[0])
        fixations = corpus.fixations.rename(columns={stored: name for name, stored in PIXELS.items()})
        return fixations[[*TRIAL_KEY, "x", "y", "duration"]].astype(dict.fromkeys(TRIAL_KEY, "str")), corpus.words

    def _trials(self, dropped: Counter[str]) -> tuple[list[str], list[Trial]]:
        """The trials of every file, and the name of each one's file."""
        displays = Displays(self.areas if self.areas and self.areas.is_dir() else None, self.encoding, dropped)
        maker = TrialMaker(self.onset, self.offset, (self.eye or "right")[0].upper(), displays, dropped)
        files, names, trials = self.files(), list[str](), list[Trial]()
        for path, name in zip(files, participant_names(files), strict=True):
            try:
                own = self._of_file(path, maker)
            except UndecodedError as error:
                cause = f"A message is not {self.encoding or 'UTF-8'} text: {error}."
                raise InputError(cause, remedy="Give its encoding (Windows writes cp1252).", path=path) from None
            if not own and len(files) > 1:
                dropped["file without a trial"] += 1
                warn("Some ASC files have no trial, and are left out.", quoting=f"One is {path.name}.")
            names += [name] * len(own)
            trials += own
        if not any(len(trial.fixations) for trial in trials):
            raise self.wrong_format(files[0], "fixations (EFIX lines) within a trial")
        check_messages(trials, maker.other_messages, onset=self.onset, offset=self.offset)
        warn_of_gaps(trials, [] if self.areas and not self.areas.is_dir() else displays.missing, self.eye)
        return names, trials

    def _of_file(self, path: Path, maker: TrialMaker) -> list[Trial]:
        """In a file without the usual message, each recording is a trial."""
        for start in (self.trial_start, *(() if "trial_start" in self.model_fields_set else (None,))):
            scanned = scan(path, self.encoding, start)
            before = next(scanned)
            if trials := [maker.make(events, path) for events in scanned]:
                maker.dropped["fixation before the first trial"] += len(before.fixations)
                if start is None:
                    warn("Without TRIALID messages, each recording counts as a trial. To change that, set trial_start.")
                return trials
        return []

    def _problem(self, trial: Trial) -> str | None:
        problems = {
            "trial that was aborted": trial.is_aborted,
            "trial that is cut off": trial.is_cut_off,
            "trial without its onset message": bool(self.onset) and math.isnan(trial.onset),
            "trial without areas or regions": trial.display is None,
            "trial without y": lacks_y(trial),
        }
        return next((problem for problem, applies in problems.items() if applies), None)

    def _on_listed_boxes(self, trials: list[Trial], names: list[str]) -> tuple[pd.DataFrame, list[Trial]]:
        """The table's boxes replace the files' own. Its `text_id` is the variable named so, or else the label."""
        assert self.areas is not None
        if self.areas.suffix.lower() == ".ias":
            raise InputError("This is one trial's areas.", remedy="Name the folder of such files.", path=self.areas)
        boxes = Pixels.model_construct(areas=self.areas, encoding=self.encoding).boxes()
        displays = {
            name: Display(tuple(map(Box._make, text[["word", *EDGES]].itertuples(index=False))), len(text))
            for name, text in boxes.groupby("text_id")
        }
        table = trial_table([replace(trial, display=None) for trial in trials], names, self.columns, by_label=True)
        if not table["text_id"].isin(displays).any():
            cause = f"It has no boxes for any trial, such as that of text {table['text_id'].iloc[0]!r}."
            remedy = 'Name the trial variable that is its text_id, as in columns = { text_id = "sentence_id" }.'
            raise InputError(cause, remedy=remedy, path=self.areas)
        trials = [replace(one, display=displays.get(name)) for one, name in zip(trials, table["text_id"], strict=True)]
        return table.assign(n_areas=[one.display.n_areas if one.display else 0 for one in trials]), trials

    def _marked(self, table: pd.DataFrame, words: pd.DataFrame | None) -> tuple[pd.DataFrame, pd.DataFrame | None]:
        """Just the texts that `texts` lists, with its regions. Its items and conditions go to the trials."""
        if self.texts is None:
            if self.region_mark:
                raise OptionError("region_mark is about a file of texts.", remedy="Name one with texts.")
            return table, words
        if words is None or "word" not in words:
            raise InputError(
                "The trials have no labelled areas to match these with.", remedy=self.areas_remedy, path=self.texts
            )
        marked = read_words(self.texts, language=self.language, encoding=self.encoding, region_mark=self.region_mark)
        words = with_marks(words, marked, self.texts)
        texts = words.drop_duplicates("text_id").reset_index(drop=True)
        rows, design = locate(table, texts, ["text_id"]), texts.columns.intersection(["item", "condition"])
        problem = table["problem"].mask(table["problem"].isna() & (rows < 0), "trial whose text is not among the texts")
        table = table.assign(problem=problem, **{name: texts[name].reindex(rows).array for name in design})
        return table, words.drop(columns=design)
