"""What a further check's part of the report is. Each module beside this one defines one, and needs listing nowhere."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar, cast

from wordcost.core.registry import subclasses_in
from wordcost.report.style.prose import Sentence
from wordcost.report.style.table import Table
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.record import Record

if TYPE_CHECKING:
    from wordcost.report.style.figure import Figure

R = TypeVar("R", bound=Record)


class Section(Generic[R]):
    """`name` is the check's field in results.json and the end of its files' names. Lower `place`s come first.

    Its methods are called only where the check gave rows.
    """

    name: ClassVar[str]
    place: ClassVar[int]
    row: ClassVar[type[Record]]

    def rows(self, analysis: AnalysisRecord) -> list[R]:
        """The check's rows in one analysis."""
        return cast(list[R], analysis.checks.get(self.name, []))

    def table(self, rows: list[R], analysis: AnalysisRecord) -> Table:
        """Its table."""
        raise NotImplementedError

    def method(self, rows: list[R]) -> Sentence:
        """Its sentence in the methods."""
        raise NotImplementedError

    def findings(self, rows: list[R], analysis: AnalysisRecord) -> Iterator[str]:
        """What it adds to the evidence."""
        yield from ()

    def summary(self, analyses: Sequence[AnalysisRecord]) -> Iterator[str]:
        """A plain sentence for the study's answer, if it has one. This is called even where it gave no rows."""
        yield from ()

    def cautions(self, rows: list[R], analysis: AnalysisRecord) -> Iterator[str]:
        """Whatever in its rows speaks against the verdict."""
        yield from ()

    def figure(self, rows: list[R], analysis: AnalysisRecord) -> "Figure | None":
        """Its figure, if it has one. Import plotnine in here, since it is slow to load."""
        return None


@cache
def every_section() -> list[Section[Any]]:
    """In the report's order."""
    return sorted((kind() for kind in subclasses_in(__package__, Section)), key=lambda section: section.place)


def sections_of(analysis: AnalysisRecord) -> list[tuple[Section[Any], list[Any]]]:
    """The sections of the checks that gave rows, with those."""
    return [(section, rows) for section in every_section() if (rows := section.rows(analysis))]
