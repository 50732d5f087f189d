"""The files of the `lines` command."""

from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from wordcost.core.errors import InputError
from wordcost.core.options import parse_options
from wordcost.corpora.formats.areas import Pixels
from wordcost.corpora.raw.asc import Asc
from wordcost.files.recognition import raw_format


class PixelFiles(NamedTuple):
    """The fixations as they are to be `printed` again, and as numbers; their `boxes`; and where they came from."""

    printed: pd.DataFrame
    fixations: pd.DataFrame
    boxes: pd.DataFrame
    where: Path | str


def read_pixels(path: Path, options: dict[str, Any]) -> PixelFiles:
    """A table of fixations with its table of `areas`, or ASC files. `options` are the keys of their format."""
    options = options | {"path": path, "language": "en"}
    if raw_format(path) == "asc":
        fixations, boxes = parse_options(Asc, options).pixels()
        return PixelFiles(fixations, fixations, boxes, str(path))
    reader = parse_options(Pixels, options)
    if reader.areas is None:
        raise InputError("A table of fixations needs its words' boxes.", remedy="Name their table with --areas.")
    source = reader.open(path)
    return PixelFiles(source.cells, reader.fixations(source), reader.boxes(), path)
