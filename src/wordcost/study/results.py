"""What a study gives back to Python. Drawing is imported on first use, since plotnine is slow to load."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from wordcost.core.errors import StudyError, suggest
from wordcost.core.execution import Execution
from wordcost.models.fit.result import Fit
from wordcost.report.style.wording import heading
from wordcost.report.synthesis.prose import findings
from wordcost.report.voice.labels import voice_of
from wordcost.report.voice.messages import Voice, speaking
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.record import frame
from wordcost.results.study import FILE_NAME, StudyRecord
from wordcost.study.output.loading import read_results, stored_in
from wordcost.study.output.rows import Contents, StoredContents, write_rows
from wordcost.study.output.writing import replace_outputs
from wordcost.study.spec.settings import checked_language

log = logging.getLogger("wordcost")
MAX_SHADED_WORDS = 800
_SHOWN = [
    "name",
    "log_likelihood",
    "aic",
    "delta_aic",
    "against",
    "chi_square",
    "df",
    "p_holm",
    "converged",
    "singular",
]
_SHOWN_OF_TERMS = ["term", "test", "statistic", "df", "df_denominator", "p_value", "p_holm"]


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """One corpus, region set and measure of a study's `Results`."""

    _record: AnalysisRecord
    _contents: Contents
    _voice: Voice

    @property
    def id(self) -> str:
        """Corpus, region set and measure, as in `ucl-word-first_pass`."""
        return self._record.id

    @property
    def table(self) -> pd.DataFrame:
        """The rows that were used."""
        return self._contents.rows

    @property
    def fits(self) -> dict[str, Fit]:
        """The models by name, as they are ranked: without the slopes that a single test adds."""
        return self._contents.fits

    @property
    def tested_fits(self) -> dict[str, Fit]:
        """The models by name, as their effects are reported: with their own test's slopes, and by REML if asked."""
        return self._contents.reported

    @property
    def comparison(self) -> pd.DataFrame:
        """One row for each model, tested against its reference."""
        return frame(self._record.comparison)

    @property
    def effects(self) -> pd.DataFrame:
        """Each tested predictor's slope, summed with its spill-over."""
        return frame(self._record.effects)

    @property
    def ledger(self) -> pd.DataFrame:
        """The excluded rows by reason."""
        return frame(self._record.ledger, ["reason", "rows"])

    @property
    def figures(self) -> dict[str, Any]:
        """Each figure of its report, by name, as a plotnine `ggplot`."""
        from wordcost.report.sections.figures import figures

        with speaking(self._voice):
            return {name: figure.plot for name, figure in figures(self._record).items()}

    def plot_text(self, predictor: str, *, text_id: str | None = None) -> Any:
        """A `ggplot` of a text, with each word shaded.

        Args:
            predictor: Any numeric column of the words.
            text_id: The text; by default the first.

        >>> import pandas as pd, wordcost
        >>> words = wordcost.split_words("Old dogs bark.")[["text_id", "position", "word"]]
        >>> times = words.merge(pd.DataFrame({"participant": ["a", "b"]}), how="cross")
        >>> times.assign(total=[280, 340, 330, 375, 420, 490]).to_csv("simulated.csv", index=False)
        >>> corpora = {"lab": {"path": "simulated.csv", "language": "en", "simulated": True}}
        >>> study = {"format": 2, "corpora": corpora, "analysis": {"baseline": "length"}}
        >>> analysis = wordcost.run(study, report=False).analyses[0]
        >>> analysis.plot_text("length").save("text.pdf", verbose=False)
        """
        from wordcost.report.sections.word_figures import shaded_text
        from wordcost.report.style.figure import finished

        words = self._text(text_id, [predictor]).head(MAX_SHADED_WORDS)
        with speaking(self._voice):
            return finished(shaded_text(self._record, words, predictor), simulated=self._record.simulated).plot

    def plot_sentence(self, predictors: Sequence[str], *, text_id: str | None = None, sentence: int = 1) -> Any:
        """A `ggplot` of one sentence's mean measure, word by word.

        Args:
            predictors: The columns to draw below it.
            text_id: The text; by default the first.
            sentence: Its number in the text, from 1.

        >>> import pandas as pd, wordcost
        >>> words = wordcost.split_words("Old dogs bark.")[["text_id", "position", "word"]]
        >>> times = words.merge(pd.DataFrame({"participant": ["a", "b"]}), how="cross")
        >>> times.assign(total=[280, 340, 330, 375, 420, 490]).to_csv("simulated.csv", index=False)
        >>> corpora = {"lab": {"path": "simulated.csv", "language": "en", "simulated": True}}
        >>> study = {"format": 2, "corpora": corpora, "analysis": {"baseline": "length"}}
        >>> analysis = wordcost.run(study, report=False).analyses[0]
        >>> analysis.plot_sentence(["length"]).save("sentence.pdf", verbose=False)
        """
        from wordcost.report.sections.word_figures import sentence_profile
        from wordcost.report.style.figure import finished

        names = [predictors] if isinstance(predictors, str) else list(dict.fromkeys(predictors))
        words = self._text(text_id, names)
        if not (chosen := words["sentence"] == sentence).any():
            numbers = f"{words['sentence'].min()} to {words['sentence'].max()}"
            raise StudyError(f"This text has no sentence {sentence!r}.", remedy=f"Give a number from {numbers}.")
        with speaking(self._voice):
            return finished(sentence_profile(self._record, words[chosen], names), simulated=self._record.simulated).plot

    def _text(self, text_id: str | None, columns: list[str]) -> pd.DataFrame:
        words = self._contents.words
        known, texts = list(words.select_dtypes("number")), words["text_id"].astype("str")
        for name in columns:
            if name not in known:
                raise StudyError(f"The words have no values of {name!r}.", remedy=suggest(name, known))
        chosen = texts == (texts.iloc[0] if text_id is None else str(text_id))
        if not chosen.any():
            raise StudyError(f"There is no text {text_id!r}.", remedy=suggest(str(text_id), texts.unique()))
        return words[chosen]

    def to_dict(self) -> dict[str, Any]:
        """Its part of results.json."""
        return self._record.model_dump()

    def _repr_html_(self) -> str:
        from wordcost.report.formats.page import notebook_view

        with speaking(self._voice):
            return notebook_view([self._record])

    def __repr__(self) -> str:
        record = self._record
        shown = self.comparison[_SHOWN].astype({"df": "Int64", "chi_square": float, "p_holm": float})
        if any(row.statistic is not None for row in record.comparison):
            shown = shown.assign(chi_square=self.comparison["statistic"].astype(float)).rename(
                columns={"chi_square": "F"}
            )
        table = shown.assign(against=shown["against"].fillna("")).to_string(
            index=False, na_rep="", float_format="{:.2f}".format, formatters={"p_holm": "{:.2g}".format}
        )
        label = " (simulated data)" if record.simulated else ""
        tables = [table.replace("<NA>", "    ")] if record.tests or not record.factorial else []
        if record.factorial and record.factorial.terms:
            terms = frame(record.factorial.terms)[_SHOWN_OF_TERMS].dropna(axis=1, how="all")
            tables.insert(0, terms.to_string(index=False, na_rep="", float_format="{:.3g}".format))
        return "\n".join([f"{self.id}{label}: {record.n_rows:,} of {record.n_rows_read:,} rows", *tables])


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """A finished study, from `run` or `Results.load`: its `analyses`, and the `folder` that it is stored in."""

    analyses: list[Analysis]
    folder: Path
    _record: StudyRecord

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> "Results":
        """The results that a run stored. An analysis's `fits` are fitted again to its stored rows when first used.

        Args:
            folder: The run's folder, or the results.json in it, which may be compressed as results.json.gz.

        >>> import pandas as pd, wordcost
        >>> words = wordcost.split_words("Old dogs bark.")[["text_id", "position", "word"]]
        >>> times = words.merge(pd.DataFrame({"participant": ["a", "b"]}), how="cross")
        >>> times.assign(total=[280, 340, 330, 375, 420, 490]).to_csv("simulated.csv", index=False)
        >>> corpora = {"lab": {"path": "simulated.csv", "language": "en", "simulated": True}}
        >>> study = {"format": 2, "corpora": corpora, "analysis": {"baseline": "length"}}
        >>> _ = wordcost.run(study, out="stored", report=False)
        >>> wordcost.Results.load("stored").analyses[0].id
        'lab-word-total'
        """
        path = stored_in(Path(folder))
        record = read_results(path)
        return cls._of(record, [StoredContents(one, path.parent) for one in record.analyses], path.parent)

    @classmethod
    def _of(cls, record: StudyRecord, contents: Sequence[Contents], folder: Path) -> "Results":
        spoken = voice_of(record)
        return cls([Analysis(*one, spoken) for one in zip(record.analyses, contents, strict=True)], folder, record)

    def write_report(self, *, jobs: int = 1, report_language: str | None = None) -> None:
        """Write the report, figures, tables and methods into `folder`, from the results alone.

        Args:
            jobs: How many processes draw the figures; -1 for one on each core.
            report_language: `en` or `fr`, in place of the language that is stored with the results.

        >>> import pandas as pd, wordcost
        >>> words = wordcost.split_words("Old dogs bark.")[["text_id", "position", "word"]]
        >>> times = words.merge(pd.DataFrame({"participant": ["a", "b"]}), how="cross")
        >>> times.assign(total=[280, 340, 330, 375, 420, 490]).to_csv("simulated.csv", index=False)
        >>> corpora = {"lab": {"path": "simulated.csv", "language": "en", "simulated": True}}
        >>> study = {"format": 2, "corpora": corpora, "analysis": {"baseline": "length"}}
        >>> results = wordcost.run(study, report=False)
        >>> results.write_report()
        >>> (results.folder / "report.html").exists()
        True
        """
        record = self._record.changed(report_language=checked_language(report_language) or self._record.report_language)
        replace(self, _record=record)._write(Execution(jobs), report=True)

    def _write(self, execution: Execution, *, report: bool) -> dict[str, str]:
        from wordcost.report import document

        formats = self._record.formats
        assert formats

        def write(staging: Path) -> None:
            document.write_manifest(self._record, staging)
            for analysis in self.analyses if formats.rows else ():
                write_rows(analysis._record, analysis._contents, staging, formats.tables if report else None)
            if report:
                log.info("Writing the report")
                with speaking(voice_of(self._record)):
                    document.write_report(self._record, formats, staging, execution)

        return replace_outputs(self.folder, self._record, write)

    @property
    def synthesis(self) -> pd.DataFrame:
        """One row for each estimate that is pooled over corpora."""
        from wordcost.report.synthesis.tables import flat

        return pd.DataFrame([{"id": one.id} | vars(flat(row)) for one in self._record.syntheses for row in one.rows])

    @property
    def robustness(self) -> pd.DataFrame:
        """One row for each specification of each curve."""
        labels = {"id", "corpus", "model", "against", "column"}
        curves = self._record.robustness
        return pd.DataFrame(
            [c.model_dump(include=labels) | row.model_dump() for c in curves for row in c.specifications]
        )

    @property
    def figures(self) -> dict[str, Any]:
        """Every figure, under the name of its file, as a plotnine `ggplot`."""
        from wordcost.report.opening.overview import overview
        from wordcost.report.sections.figures import figures

        with speaking(voice_of(self._record)):
            parts = [*self._record.parts(), *filter(None, [overview(self._record)])]
            return {f"{part.id}-{name}": figure.plot for part in parts for name, figure in figures(part).items()}

    def to_dict(self) -> dict[str, Any]:
        """The content of results.json, less its list of files."""
        return self._record.model_dump(exclude={"files"})

    def _repr_html_(self) -> str:
        from wordcost.report.formats.page import notebook_view

        with speaking(voice_of(self._record)):
            return notebook_view(self._record.analyses, self._record.corpora, self._record.robustness)

    def __repr__(self) -> str:
        failures = [f"{failure.id} could not be analysed. {failure.error}" for failure in self._record.failures]
        page = self.folder / "report.html"
        place = f"Report: {page}" if page.exists() else f"Results: {self.folder / FILE_NAME}"
        with speaking(voice_of(self._record.changed(report_language="en"))):
            pooled = ["\n".join([heading(one), *findings(one)]) for one in self._record.syntheses]
        return "\n\n".join([*map(repr, self.analyses), *failures, *pooled, place])
