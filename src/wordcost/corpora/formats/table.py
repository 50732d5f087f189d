"""Tables of word measures or of fixations, whose columns the user names."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, ClassVar

import pandas as pd
from pydantic import BeforeValidator, Field, field_validator

from wordcost.core.errors import InputError, warn
from wordcost.core.keys import WORD_KEY, check_key
from wordcost.core.measures import EVENTS, MEASURES, OCULOMOTOR
from wordcost.core.options import ExistingPath, as_list, check_roles
from wordcost.corpora.corpus import Corpus, assemble, assemble_fixations
from wordcost.corpora.reader import Reader
from wordcost.corpora.words import read_words
from wordcost.files.options import TableOptions
from wordcost.files.source import Source
from wordcost.files.stacking import read_folder

Read = Callable[[Source, str], pd.Series]
Header = str | Annotated[list[str], Field(min_length=1)]
_KEYS = ("participant", "text_id", "trial")
# Fillers have no item or condition.
_LABELS: dict[str, Read] = dict.fromkeys(_KEYS, Source.keys) | dict.fromkeys(("item", "condition"), Source.identifiers)
_TRIAL_NUMBERS: dict[str, Read] = {
    "presentation_order": Source.numbers,
    "accuracy": Source.flags,
    "blink": Source.blinks,
}


def _place(path: Path) -> Path | str:
    """What an error points to. The rows of a folder have no one line."""
    return str(path) if path.is_dir() else path


class NamedColumns(Reader, TableOptions):
    """`columns` maps wordcost's names to the table's own. A format's `headers` are tried for the rest, in order."""

    roles: ClassVar[dict[str, Read]]
    language: str
    columns: dict[str, Header] = {}
    texts: ExistingPath | None = None
    region_mark: str | None = Field(None, min_length=1)
    participants: ExistingPath | None = None
    simulated: bool = False
    citation: str = ""

    @field_validator("columns")
    @classmethod
    def _spelt_right(cls, columns: dict[str, Header]) -> dict[str, Header]:
        check_roles(dict.fromkeys(columns, ""), cls.roles, others=True)
        for name, header in columns.items():
            if isinstance(header, list) and name not in _LABELS:
                raise ValueError(f"{name} is one column. Only {', '.join(_LABELS)} may be several.")
        return columns

    @property
    def given_headers(self) -> list[str]:
        """Every header that `columns` names."""
        return [header for headers in self.columns.values() for header in as_list(headers)]

    def open(self, path: Path) -> Source:
        """One of the corpus's files, or a folder of them."""
        expected = [*self.roles, *self.given_headers, *(header for known in self.headers.values() for header in known)]
        read = partial(self.read, expected=expected)
        return read_folder(path, read) if path.is_dir() else read(path)

    def named(
        self, source: Source, required: tuple[str, ...], columns: dict[str, Header] | None = None
    ) -> pd.DataFrame:
        """Every column of the file, under wordcost's name where it has one. The parts of an identifier stay too."""
        headers = dict(self.columns if columns is None else columns)
        taken = {source.text(header).name for header in headers.values() if isinstance(header, str)}
        for role in self.roles:
            found = [
                header for header in map(source.find, self.headers.get(role, (role,))) if header and header not in taken
            ]
            if found and role not in headers:
                headers[role] = found[0]
        for role in required:
            if role not in headers:
                present = ", ".join(name[:40] for name in source.cells.columns[:30])
                remedy = (
                    f'Name yours with columns = {{ {role} = "..." }}, or --column {role}=... The file has: {present}.'
                )
                raise source.error(f"There is no column {self.headers.get(role, (role,))[0]!r}.", remedy)
        used = {source.find(header) for header in headers.values() if isinstance(header, str)}
        headers |= {header: header for header in source.cells if header not in (*used, *headers, *self.roles)}
        return pd.DataFrame({name: self.column(source, name, header) for name, header in headers.items()})

    def column(self, source: Source, name: str, header: Header) -> pd.Series:
        """One column, read as its name requires. The parts of an identifier are joined with hyphens."""
        read = self.roles.get(name, Source.extra)
        if isinstance(header, str):
            return read(source, header)
        parts = pd.DataFrame({part: read(source, part).astype("str") for part in header})
        joined = parts.iloc[:, 0].str.cat(parts.iloc[:, 1:], sep="-") if parts.shape[1] > 1 else parts.iloc[:, 0]
        clash = joined[~parts.duplicated()].dropna().duplicated()
        if clash.any():
            cause = f"Different values of {' and '.join(header)} give the same {name} once joined with a hyphen."
            raise source.error(cause, "Rename one.", int(clash.idxmax()))
        return joined

    def read_texts(self) -> pd.DataFrame | None:
        """The words of the `texts` file, if there is one."""
        if self.texts is None and self.region_mark:
            raise InputError("region_mark is about a file of texts.", remedy="Name one with texts.")
        return self.texts and read_words(
            self.texts, language=self.language, encoding=self.encoding, region_mark=self.region_mark
        )

    def details(self) -> dict[str, Any]:
        """What a corpus takes from these settings besides its rows."""
        return {"participants": self._participants(), "simulated": self.simulated, "citation": self.citation}

    def _participants(self) -> pd.DataFrame | None:
        if self.participants is None:
            return None
        given = self.columns.get("participant", "participant")
        names = [*self.headers.get("participant", ()), "participant"]
        source = self.model_copy(update={"sheet": None}).read(self.participants, [*as_list(given), *names])
        header = given if all(map(source.find, as_list(given))) else next(filter(source.find, names), "participant")
        table = self.named(source, (), {"participant": header})
        check_key(table, ["participant"], self.participants)
        return table.rename(columns={"accuracy": "participant_accuracy"})


class TableReader(NamedColumns):
    """One row for each participant and word; or, with `word_means`, for each word."""

    roles: ClassVar[dict[str, Read]] = (
        _LABELS
        | dict.fromkeys(("word", "sentence", "segment"), Source.labels)
        | {"position": Source.integers}
        | dict.fromkeys((*MEASURES, *OCULOMOTOR, "screen", "line", "line_position"), Source.numbers)
        | dict.fromkeys((*EVENTS, "previous_fixated"), Source.flags)
        | _TRIAL_NUMBERS
    )
    path: ExistingPath
    first_position: int = 1
    word_means: bool | None = None

    def load(self) -> Corpus:
        """Read and check the table."""
        source, left_out = self.chosen(self.open(self.path))
        readings = self.named(source, (*WORD_KEY, *(() if self.texts else ["word"])))
        self._check_readers(readings, source)
        readings["position"] += 1 - self.first_position
        readings, lost = self.repaired(self.adjust(readings, source))
        return assemble(
            readings,
            _place(self.path),
            words=self.read_texts(),
            language=self.language,
            dropped=tuple((reason, rows) for reason, rows in (left_out | lost).items() if rows),
            **self.details(),
        )

    def _check_readers(self, readings: pd.DataFrame, source: Source) -> None:
        if "participant" in readings and self.word_means:
            remedy = "Remove word_means. To analyse their means, set average = true under [analysis]."
            raise source.error("These rows are participants' own, and not word means.", remedy)
        if "participant" in readings:
            return
        if self.word_means:
            check_key(readings, WORD_KEY, _place(self.path), "Word means have one row for each word.")
        elif self.word_means is False or readings.duplicated(WORD_KEY).any():
            self.named(source, ("participant",))
        else:
            warn(
                f"{self.path.name} has no participants and one row for each word, so it is read as word means. Say so "
                "with word_means = true, or name its column of participants."
            )

    def chosen(self, source: Source) -> tuple[Source, dict[str, int]]:
        """The rows that belong to the corpus, and for each reason how many do not."""
        return source, {}

    def repaired(self, readings: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, int]]:
        """The readings without a published file's known mistakes, and for each reason how many rows that cost."""
        return readings, {}

    def adjust(self, readings: pd.DataFrame, source: Source) -> pd.DataFrame:
        """Where a format's columns do not quite mean what wordcost's do, make them."""
        return readings


class FixationReader(NamedColumns):
    """One row for each fixation, in one file or several."""

    roles: ClassVar[dict[str, Read]] = (
        _LABELS
        | {"word": Source.text}
        | dict.fromkeys(("order", "duration", "position", "character"), Source.numbers)
        | _TRIAL_NUMBERS
    )
    path: Annotated[list[ExistingPath], BeforeValidator(as_list), Field(min_length=1)]
    first_position: int = 1

    def load(self) -> Corpus:
        """Read and check the fixations."""
        parts = []
        for path in self.path:
            fixations = self.named(self.open(path), ("participant", "text_id", "duration", "position"))
            parts.append((fixations.assign(position=fixations["position"] + 1 - self.first_position), _place(path)))
        return assemble_fixations(parts, self.read_texts(), single_spaced=True, **self.details())
