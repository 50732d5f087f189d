"""The public treebanks that a study can name."""

from importlib import resources
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, ValidationInfo

from wordcost.catalogue.downloads import GITHUB, Dataset, Resource
from wordcost.core.errors import suggest
from wordcost.core.options import as_list, in_folder


def listing(name: str) -> tuple[str, ...]:
    return tuple((resources.files(__package__) / "listings" / f"{name}.txt").read_text("utf-8").split())


MASC = Dataset(
    name="masc",
    title="the MASC treebank",
    folder="treebanks/masc",
    licence="CC BY 3.0.",
    citation="Ide, Baker, Fellbaum & Passonneau (2010). The Manually Annotated Sub-Corpus: a community resource for "
    "and by the people. ACL.",
    resources=(
        Resource(
            "masc-ptb.tar.gz",
            f"{GITHUB}/lyonssp/cunning-linguist/3c458cee198efe7238dc50ffd01508d8c0d5eec2/src/main/resources/Propbank",
            "a422db83a8c3f574122592fbe5cc8057ffd28ab866223dd0bac6860155dd8bf7",
            members=listing("masc"),
        ),
    ),
)
GUM = Dataset(
    name="gum-trees",
    title="GUM's constituency trees (the training documents; parser output)",
    folder="treebanks/gum-const",
    licence="Trees CC BY 4.0; texts under various Creative Commons licences, some non-commercial.",
    citation="Zeldes (2017). The GUM Corpus: creating multilayer resources in the classroom. "
    "Language Resources and Evaluation 51(3), 581-612.",
    resources=(
        Resource(
            "const-train.tar.gz",
            f"{GITHUB}/amir-zeldes/gum/72ce5ac14978a324c2fd18d49484e65292cbe316/const",
            "49cf4428e1ffee64940c28011e65c47c9b48b08e344e5eca490d6a9a4e397d60",
            members=listing("gum-train"),
        ),
    ),
)
SEQUOIA = Dataset(
    name="sequoia",
    title="the Sequoia treebank",
    folder="treebanks/sequoia-const",
    licence="LGPL-LR.",
    citation="Candito & Seddah (2012). Le corpus Sequoia : annotation syntaxique et exploitation pour l'adaptation "
    "d'analyseur par pont lexical. TALN.",
    resources=(
        Resource(
            "sequoia-corpus+fct.mrg_strict",
            f"{GITHUB}/edupoux/MVA_2020_SL/c6a90b9d2f5cd0b34d3fcc0ea5ad094aea9f3fd3/TD_%232/"
            "sequoia-corpus%2Bfct.mrg_strict",
            "77fa507677e8b2057275d199ffa38c58d39cc2a52beaea341254361587c924fc",
        ),
    ),
)
TREEBANKS = {"masc": MASC, "gum": GUM, "sequoia": SEQUOIA}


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
