"""The reader that a definition file describes: a format, with the corpus's own settings, files and credits."""

from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from pydantic import Field, create_model

from wordcost.catalogue.definitions import ColumnSection, CorpusSection, Definition
from wordcost.core.columns import Column
from wordcost.core.errors import InputError, suggest
from wordcost.core.options import as_list
from wordcost.core.storage import at_home
from wordcost.corpora.corpus import Corpus
from wordcost.corpora.reader import Reader

_FILE_KEYS = ("path", "texts", "participants", "areas", "treebank")


def _column(name: str, section: ColumnSection) -> Column:
    return Column(name=name, combine="anchor", **dict(section))


def defined_reader(base: type[Reader], definition: Definition, section: CorpusSection, path: Path) -> type[Reader]:
    """The format `base`, with a section's keys as its defaults. `path` is the definition's file."""
    dataset, settings = definition.dataset(path.stem), section.settings
    for key in settings.keys() - base.model_fields.keys():
        known = [*base.model_fields, *CorpusSection.model_fields]
        raise InputError(f"Unknown key {key!r}.", remedy=suggest(key, known), path=path)
    for key in section.headers.keys() - getattr(base, "roles", section.headers).keys():
        raise InputError(f"wordcost has no column {key!r}.", remedy=suggest(key, base.roles), path=path)  # type: ignore[attr-defined]
    published = {resource.name for resource in dataset.resources}
    files = {key: settings.pop(key) for key in _FILE_KEYS if key in settings}
    for key, value in files.items():
        if not isinstance(as_list(value), list) or not all(isinstance(name, str) for name in as_list(value)):
            raise InputError(f"{key} = {value!r} is not allowed.", remedy="Give the name of a file.", path=path)
    downloads = {key: value for key, value in files.items() if published.intersection(as_list(value))}

    def places(value: str | list[str]) -> Path | list[Path]:
        found = [dataset.get(name) if name in published else path.parent / at_home(name) for name in as_list(value)]
        return found if isinstance(value, list) else found[0]

    class Defined(base):  # type: ignore[misc, valid-type]
        headers: ClassVar[dict[str, tuple[str, ...]]] = base.headers | section.headers

        def load(self) -> Corpus:
            given = {key: getattr(self, key) for key in self.model_fields_set}
            needed = {key: places(value) for key, value in downloads.items() if key not in given}
            if "columns" in settings:
                needed["columns"] = settings["columns"] | self.columns
            corpus = base.load(self.model_validate(given | needed) if needed else self)
            return replace(
                corpus,
                conventions=section.conventions or corpus.conventions,
                exclude=dict(corpus.exclude) | section.exclude,
                about=dict(corpus.about) | section.about,
                measures=dict(corpus.measures) | section.measures,
                columns=(*corpus.columns, *(_column(name, own) for name, own in section.declared.items())),
                citation=given.get("citation") or definition.citation or corpus.citation,
                licence=definition.licence or corpus.licence,
            )

        def public_files(self) -> list[tuple[str, str, Path]]:
            folder = None
            if files:
                used = [name for key in downloads.keys() - self.model_fields_set for name in as_list(downloads[key])]
            else:  # The format's code finds the files itself, and `path` is a folder that holds them.
                used, folder = list(published), getattr(self, "path", None)
            found = [(one.name, dataset.find(one.name, folder)) for one in dataset.resources if one.name in used]
            return [*base.public_files(self), *((dataset.name, name, place) for name, place in found if place)]

    defaults = settings | {key: places(value) for key, value in files.items() if key not in downloads}
    fields: dict[str, Any] = {
        key: (base.model_fields[key].rebuild_annotation(), Field(value, validate_default=True))
        for key, value in defaults.items()
    }
    # A download waits until the corpus is loaded.
    fields |= {key: (base.model_fields[key].rebuild_annotation(), None) for key in downloads}
    return create_model(base.__name__, __base__=Defined, __doc__=base.__doc__, **fields)
