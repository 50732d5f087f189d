"""The samples by name, and how one is written."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from wordcost.core.options import choose
from wordcost.demo.example import refuse_existing, write_text
from wordcost.demo.samples import eyelink, pcibex, tables

SAMPLES: dict[str, Callable[[np.random.Generator], dict[str, str]]] = {
    "self-paced": tables.self_paced,
    "pcibex": pcibex.experiment,
    "eyelink": eyelink.recordings,
    "pronouns": tables.pronouns,
    "afrikaans": tables.afrikaans,
}


def write_sample(name: str, folder: Path) -> list[Path]:
    """Write a sample's files, which are the same each time. If one of them exists, none is written."""
    files = {folder / file: text for file, text in choose(name, SAMPLES, "sample")(np.random.default_rng(1)).items()}
    refuse_existing(files)
    for path, text in files.items():
        write_text(path, text)
    return list(files)
