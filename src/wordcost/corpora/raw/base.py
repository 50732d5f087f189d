"""What the readers of raw files share: finding the files, reading labels, and telling items from fillers."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, ClassVar, Literal

import pandas as pd
from pydantic import BeforeValidator, Field

from wordcost.core.errors import InputError
from wordcost.core.keys import TRIAL_KEY
from wordcost.core.options import ExistingPath, OptionError, as_list
from wordcost.corpora.corpus import Corpus, assemble_fixations
from wordcost.corpora.raw.design import participant_accuracy, settle_design
from wordcost.corpora.raw.folders import find_files
from wordcost.corpora.raw.labels import Patterns, columns_of, fits
from wordcost.corpora.raw.tables import RawTables
from wordcost.corpora.reader import Reader
from wordcost.corpora.words import complete_words, wordless
from wordcost.files.recognition import raw_format


class RawReader(Reader):
    """A format defines `parse`, and may extend `assemble`.

    In a folder, its files are those that end in one of `suffixes`, or that `raw_format` takes for `format_name`.
    """

    format_name: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]] = ()
    path: Annotated[list[ExistingPath], BeforeValidator(as_list), Field(min_length=1)]
    language: str
    pattern: Patterns = []
    experiment: str | None = None
    fillers: Patterns = ["*filler*"]
    practice: Patterns = ["*practice*", "*practise*"]
    keep_fillers: bool | None = None
    accuracy_on: Literal["all", "items", "fillers"] = "all"
    encoding: str | None = None
    simulated: bool = False
    citation: str = ""

    def files(self) -> list[Path]:
        """The raw files, in order."""
        return find_files(self.path, self.format_name, self.suffixes)

    def parse(self) -> RawTables:
        """Everything that the files hold. The trials need a `label` for `pattern` to read."""
        raise NotImplementedError

    def wrong_format(self, path: Path, lacking: str) -> InputError:
        """The error for a file in which this format finds nothing. It quotes no line, since one may be private."""
        other = raw_format(path)
        remedy = f"Its format is {other}." if other not in (None, self.format_name) else "Check the file and format."
        return InputError(f"Read as {self.format_name}, the file has no {lacking}.", remedy=remedy, path=path)

    def tables(self) -> RawTables:
        """The untrimmed tables, with the columns that `pattern` finds in the labels."""
        tables = self.parse()
        if not self.pattern:
            return tables
        trials = tables.trials
        labels = trials.get("label", trials["text_id"]).astype("str")
        is_matched = fits(labels, self.pattern)
        if not is_matched.any():
            remedy = f"The labels include: {', '.join(label[:40] for label in labels.dropna().unique()[:8])}."
            raise OptionError(f"No label fits the pattern {self.pattern[0]!r}.", remedy=remedy)
        columns = {name: trials[name].where(is_matched) for name in ("item", "condition") if name in trials}
        for name, values in columns_of(labels, self.pattern).items():
            columns[name] = values.fillna(columns[name].astype("str")) if name in columns else values
        return replace(tables, trials=trials.assign(**columns))

    def load(self) -> Corpus:
        """The corpus for a study."""
        return self.corpus_of(self.tables())

    def corpus_of(self, tables: RawTables) -> Corpus:
        """The corpus of the trials that are kept. Participants' accuracy is taken before any is left out."""
        trials, is_item = settle_design(tables.trials, self.experiment, self.fillers, self.practice)
        participants, notes = participant_accuracy(trials, is_item, self.accuracy_on)
        tables = replace(tables, trials=trials)
        if not (self.experiment is None if self.keep_fillers is None else self.keep_fillers):
            if not is_item.any():
                raise OptionError("Without the fillers, no trial is left.", remedy="Give a pattern, or keep_fillers.")
            tables = tables.only(is_item, "filler, practice or another experiment")
        corpus = self.assemble(tables)
        return replace(corpus, participants=participants, notes=(*corpus.notes, *notes))

    def assemble(self, tables: RawTables) -> Corpus:
        """The corpus of these tables. This suits fixations that have a `position`."""
        assert tables.fixations is not None
        words, where = tables.words, f"the {self.format_name} files"
        if words is not None:
            words = complete_words(words, self.language, where) if "word" in words else wordless(words, self.language)
        fixations = tables.fixations.filter([*TRIAL_KEY, "order", "duration", "position", "character", "blink"])
        return self.described(assemble_fixations([(fixations, where)], words), tables)

    def described(self, corpus: Corpus, tables: RawTables) -> Corpus:
        """A corpus with the trials of the tables, and with what the keys say about it."""
        trials = tables.trials.dropna(axis="columns", how="all").reset_index(drop=True)
        design = trials.filter(["text_id", "item", "condition"]).drop_duplicates()
        texts = corpus.texts
        if design["text_id"].is_unique:
            texts = pd.merge(texts.drop(columns=["item", "condition"], errors="ignore"), design, how="left")
        return replace(
            corpus,
            texts=texts,
            trials=trials,
            dropped=(*tables.dropped, *corpus.dropped),
            notes=(*tables.notes, *corpus.notes),
            simulated=self.simulated,
            citation=self.citation,
        )
