"""What a study ran on."""

from wordcost.results.record import Record, Settings


class FileRecord(Record):
    """An input under the `key` that named it. Its own name may be withheld."""

    key: str
    name: str | None
    sha256: str


class ColumnRecord(Record):
    """A `Column`, with the BibTeX keys of one that no section of the study gives."""

    name: str
    unit: str
    description: str
    combine: str
    incremental: bool
    applies: str | None
    label: str = ""
    type: str = "number"
    citations: list[str] = []


class SectionRecord(Record):
    """A section of the study: all its `settings`, those that were `given`, and the `files` among them."""

    kind: str | None
    settings: Settings
    given: Settings
    files: list[FileRecord]


class MethodRecord(Record):
    """A predictor's `Method`."""

    source: str
    citations: list[str]
    settings: Settings
    revision: str | None


class PredictorRecord(SectionRecord):
    """The first files have no `method`, which is then worked out from the settings."""

    columns: list[str]
    method: MethodRecord | None = None


class CorpusRecord(Record):
    """One corpus, with its reader, predictors and region sets, and the checksums of all that they read."""

    name: str
    languages: list[str]
    n_texts: int
    n_words: int
    n_participants: int
    simulated: bool
    citation: str
    licence: str
    columns: list[ColumnRecord]
    inputs: dict[str, dict[str, str]]
    notes: list[str]
    reader: str | None
    files: list[FileRecord]
    tables: dict[str, str]
    fixations: Settings | None
    predictors: dict[str, PredictorRecord]
    regions: dict[str, SectionRecord]
