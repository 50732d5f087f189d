"""Any table of word-by-word measures, whose columns the user names."""

import pandas as pd
from pydantic import field_validator

from wordcost.corpora.corpus import Corpus, assemble
from wordcost.corpora.reader import Reader
from wordcost.corpora.words import read_words
from wordcost.files import Source
from wordcost.options import ExistingPath, TableOptions, check_roles
from wordcost.tables import MEASURES, check_key

_LABELS = ("participant", "text_id", "trial", "word", "sentence", "item", "condition")
_NUMBERS = (*MEASURES, "screen", "line", "line_position", "presentation_order", "accuracy", "blink")
_REQUIRED = ("participant", "text_id", "position")
ROLES = (*_LABELS, "position", *_NUMBERS)


class TableReader(Reader, TableOptions):
    """One row for each participant and word. `columns` maps wordcost's names to the table's own."""

    path: ExistingPath
    language: str
    columns: dict[str, str] = {}
    texts: ExistingPath | None = None
    participants: ExistingPath | None = None
    first_position: int = 1
    simulated: bool = False
    citation: str = ""

    @field_validator("columns")
    @classmethod
    def _spelt_right(cls, columns: dict[str, str]) -> dict[str, str]:
        return check_roles(columns, ROLES, others=True)

    def load(self) -> Corpus:
        """Read and check the table."""
        required = (*_REQUIRED, *(["word"] if self.texts is None else []))
        source = self.read(self.path, [self.columns.get(role, role) for role in (*_REQUIRED, "word")])
        readings = self._named(source, self.columns, required)
        readings["position"] += 1 - self.first_position
        words = None if self.texts is None else read_words(self.texts, language=self.language, encoding=self.encoding)
        details = {"simulated": self.simulated, "citation": self.citation}
        return assemble(
            readings,
            self.path,
            words=words,
            participants=self._participants(),
            language=self.language,
            **details,
        )

    def _participants(self) -> pd.DataFrame | None:
        if self.participants is None:
            return None
        header = self.columns.get("participant", "participant")
        source = self.model_copy(update={"sheet": None}).read(self.participants, [header, "participant"])
        table = self._named(source, {"participant": header} if source.find(header) else {}, ("participant",))
        check_key(table, ["participant"], self.participants)
        return table.rename(columns={"accuracy": "participant_accuracy"})

    @staticmethod
    def _named(source: Source, columns: dict[str, str], required: tuple[str, ...]) -> pd.DataFrame:
        """Every column of the file, under wordcost's name where it has one."""
        headers = dict(columns)
        taken = {source.text(header).name for header in columns.values()}
        for role in ROLES:
            if role not in headers and (found := source.find(role)) and found not in taken:
                headers[role] = found
        for role in required:
            if role not in headers:
                remedy = (
                    f'Name yours with columns = {{ {role} = "..." }}. The file has: '
                    f"{', '.join(source.cells.columns[:30])}."
                )
                raise source.error(f"There is no column {role!r}.", remedy)
        used = {source.find(header) for header in headers.values()}
        headers |= {
            header: header for header in source.cells if header not in used and header not in (*headers, *ROLES)
        }
        readers = (
            dict.fromkeys(_LABELS, source.labels)
            | dict.fromkeys(_NUMBERS, source.numbers)
            | {"position": source.integers}
        )
        return pd.DataFrame({name: readers.get(name, source.extra)(header) for name, header in headers.items()})
