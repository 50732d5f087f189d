"""The public treebanks that a study can name."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, ValidationInfo

from wordcost.catalogue.definitions import Catalogue
from wordcost.core.errors import suggest
from wordcost.core.options import as_list, in_folder

TREEBANKS = {name: dataset for dataset, names in Catalogue("treebanks").values() for name in names}


def treebank_path(treebank: str | Path) -> Path:
    """Where a treebank is, after downloading a public one if need be."""
    if isinstance(treebank, Path):
        return treebank
    return TREEBANKS[treebank].get(TREEBANKS[treebank].resources[0].name)


def _names_or_paths(given: list[Any], info: ValidationInfo) -> list[str | Path]:
    found = [one if one in TREEBANKS else in_folder(one, info) for one in given]
    for one, path in zip(given, found, strict=True):
        if isinstance(path, Path) and not path.exists():
            raise ValueError(f"{one} is neither a file nor a public treebank. {suggest(str(one), TREEBANKS)}")
    if len({one.resolve() if isinstance(one, Path) else one for one in found}) < len(found):
        raise ValueError("It names one treebank twice.")
    return found


Treebanks = Annotated[list[str | Path], BeforeValidator(as_list), AfterValidator(_names_or_paths)]
