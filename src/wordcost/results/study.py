"""A whole study's results.json."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from wordcost.core.errors import InputError
from wordcost.files.disk import read_text
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.corpus import CorpusRecord
from wordcost.results.curves import Curve
from wordcost.results.design import Design
from wordcost.results.excerpts import Excerpt
from wordcost.results.record import Record
from wordcost.results.synthesis import Synthesis

FORMAT = 1
DEFAULT_TITLE = "Reading-time analysis"
FILE_NAME = "results.json"
ReportLanguage = Literal["en", "fr"]
Part = AnalysisRecord | Curve | Design | Synthesis


class StudyFile(Record):
    """The study file that was run."""

    name: str
    sha256: str


class Formats(Record):
    """The formats in which the report's figures and tables are written, and whether the rows may be."""

    figures: list[Literal["pdf", "svg", "png"]]
    tables: list[Literal["csv", "tex", "docx", "md"]]
    rows: bool
    corpus_figures: bool = True


class Failure(Record):
    """An analysis that could not be fitted."""

    id: str
    corpus: str
    error: str


class StudyRecord(Record):
    """`files` lists all else that wordcost wrote in the folder. The first files do not give their `formats`."""

    format: int = FORMAT
    title: str
    description: str
    seed: int
    versions: dict[str, str]
    study: StudyFile | None
    corpora: list[CorpusRecord]
    robustness: list[Curve]
    analyses: list[AnalysisRecord]
    designs: list[Design] = []
    syntheses: list[Synthesis] = []
    excerpts: list[Excerpt] = []
    failures: list[Failure] = []
    formats: Formats | None = None
    report_language: ReportLanguage = "en"
    labels: dict[str, str] = {}
    files: list[str] = []

    @classmethod
    def read(cls, path: Path, check_rows: Mapping[str, type[Record]]) -> "StudyRecord":
        """`check_rows` gives the type of each further check's rows."""
        remedy = "Name the folder that `wordcost run` wrote, or run the study again."
        try:
            fields = json.loads(read_text(path))
            if isinstance(fields, dict) and fields.get("format", FORMAT) != FORMAT:
                cause = f"These results have format {fields['format']!r}, and this wordcost reads format {FORMAT}."
                raise InputError(cause, remedy="Upgrade wordcost.", path=path)
            return cls.model_validate(fields, context=check_rows)
        except json.JSONDecodeError as error:
            raise InputError(f"This is not JSON ({error.msg}).", remedy=remedy, path=path, line=error.lineno) from None
        except ValidationError as failure:
            first = failure.errors()[0]
            cause = f"These are not wordcost's results ({'.'.join(map(str, first['loc']))}: {first['msg']})."
            raise InputError(cause, remedy=remedy, path=path) from None

    def to_json(self) -> str:
        """The content of results.json."""
        return json.dumps(self.model_dump(), indent=1, ensure_ascii=False, allow_nan=False) + "\n"

    def parts(self) -> list[Part]:
        """All that has tables and figures of its own."""
        return [*self.syntheses, *self.designs, *self.analyses, *self.robustness]

    def analyses_of(self, corpus: CorpusRecord) -> list[AnalysisRecord]:
        """Those of one corpus."""
        return [analysis for analysis in self.analyses if analysis.corpus == corpus.name]

    def curves_of(self, corpus: CorpusRecord) -> list[Curve]:
        """Those of one corpus."""
        return [curve for curve in self.robustness if curve.corpus == corpus.name]
