"""The public corpora with coreference, by the names that commands and studies may give in place of a path."""

from pathlib import Path

from wordcost.catalogue.downloads import GITHUB, Dataset, Resource
from wordcost.catalogue.treebanks import GUM
from wordcost.catalogue.treebanks import listing as listing
from wordcost.corpora.formats.natural_stories import NATURAL_STORIES

_GUM = f"{GITHUB}/amir-zeldes/gum/72ce5ac14978a324c2fd18d49484e65292cbe316/dep"
_DEMOCRAT = (
    "Landragin (2016). Description, modélisation et détection automatique des chaînes de référence (DEMOCRAT). "
    "Bulletin de l'AFIA, 11-15."
)


def _gum(split: str, sha256: str) -> Dataset:
    members = tuple(name.replace(".ptb", ".conllu") for name in listing(f"gum-{split}"))
    return Dataset(
        name=f"gum-{split}",
        title=f"GUM's parses and coreference (the {split} documents)",
        folder="coreference/gum",
        licence="Annotations CC BY 4.0; texts under various Creative Commons licences, some non-commercial.",
        citation=GUM.citation,
        resources=(Resource(f"gum-{split}.tar.gz", _GUM, sha256, members=members),),
    )


_CORPORA = (
    _gum("train", "bce6a547bc9531063f7fa4c02c07d0e432e540979788b2dcb17d6a57a1341fea"),
    _gum("dev", "179d7f1602a7a769d2647538b52d49b0406d35d02c2fc0c5c353bbb38c45de2f"),
    Dataset(
        name="litbank",
        title="LitBank's coreference",
        folder="coreference/litbank",
        licence="CC BY 4.0.",
        citation="Bamman, Lewke & Mansoor (2020). An annotated dataset of coreference in English literature. LREC.",
        resources=(
            Resource(
                "litbank-conll.tar.gz",
                f"{GITHUB}/dbamman/litbank/3e50db0ffc033d7ccbb94f4d88f6b99210328ed8/coref/conll",
                "8fb54240daf15842f22d5d42431aba7a80edf796e2b1d3ca6ed0c661c0c1ef13",
                members=listing("litbank"),
            ),
        ),
    ),
    Dataset(
        name="democrat-dev",
        title="DEMOCRAT's dev documents, with automatic parses",
        folder="coreference/democrat-conll",
        licence="CC BY-SA 4.0.",
        citation=f"{_DEMOCRAT} Wilkens, Oberle, Landragin & Todirascu (2020). French coreference for spoken and "
        "written language. LREC.",
        resources=(
            Resource(
                "dem1921_sg.dev.conll",
                f"{GITHUB}/boberle/coreference_databases/e396e6fe353ddd6c9039294c13f1e86231cb39b1/democrat_dem1921/"
                "dem1921_sg.dev.conll",
                "db2e41907ac0b198af4d7bd19773043201a47ad1025f6c3d908cbb7b818ae729",
            ),
        ),
    ),
    Dataset(
        name="democrat-literary",
        title="18 literary excerpts of DEMOCRAT",
        folder="coreference/democrat-tei",
        licence="CC BY-SA 3.0.",
        citation=_DEMOCRAT,
        resources=(
            Resource(
                "democrat-tei.tar.gz",
                f"{GITHUB}/LoicGrobol/decofre/eab916d3c3fb507d455f45802380496176876ef7/datasets/democrat/data/democrat",
                "6aff64dcc0c21302dcec674963a1ab48f6e5836ebe631fff7a2c1251ac0711d8",
                members=listing("democrat-tei"),
            ),
        ),
    ),
    Dataset(
        name="ancor",
        title="359 recordings of ANCOR Centre",
        folder="coreference/ancor-native",
        licence="CC BY-NC-SA 4.0 for ESLO and ESLO_CO2 (non-commercial use); CC BY-SA 4.0 for OTG and UBS.",
        citation="Muzerelle, Lefeuvre, Schang, Antoine, Pelletier, Maurel, Eshkol & Villaneau (2014). ANCOR_Centre, "
        "a large free spoken French coreference corpus. LREC, 843-847.",
        resources=(
            Resource(
                "integrated-xml.tar.gz",
                f"{GITHUB}/mehdi-mirzapour/French-CRS/2c92f4760c0b54c665ddac8479491eb87a884386/DISTRIB_ANCOR_EN_CHAINE",
                "23bc43c5d782ad0545619f114561ec190baf1d1358c5bd649097ede4e91fad21",
                members=listing("ancor"),
            ),
        ),
    ),
    Dataset(
        name="gap",
        title="GAP's test split",
        folder="coreference/gap",
        licence="Apache 2.0; the snippets are from Wikipedia (CC BY-SA).",
        citation="Webster, Recasens, Axelrod & Baldridge (2018). Mind the GAP: a balanced corpus of gendered "
        "ambiguous pronouns. TACL 6.",
        resources=(
            Resource(
                "gap-test.tsv",
                f"{GITHUB}/google-research-datasets/gap-coreference/83135f26025cdd705c04f77e940d0c9201116b80/"
                "gap-test.tsv",
                "1c35e36d5b14f6313ec3f6cd67b275de282595dd59e59390e00cfff9897a6819",
            ),
        ),
    ),
    Dataset(
        name="winogender",
        title="the Winogender schemas",
        folder="coreference/winogender",
        licence="MIT.",
        citation="Rudinger, Naradowsky, Leonard & Van Durme (2018). Gender bias in coreference resolution. NAACL.",
        resources=(
            Resource(
                "all_sentences.tsv",
                f"{GITHUB}/rudinger/winogender-schemas/1c7f8b481ad8a234b41e9f76a424d6e856e13f7f/data/all_sentences.tsv",
                "bd69da16bf228cb8df63fd0843aec2d8b5c36a7f21bf8c7b168bcc83932556c8",
            ),
        ),
    ),
    Dataset(
        name="natural-stories-coreference",
        title="the parses and coreference of Natural Stories",
        folder=NATURAL_STORIES.folder,
        licence="The parses CC BY-NC-SA 4.0 (non-commercial use); the coreference GPL-3.0.",
        citation=f"{NATURAL_STORIES.citation} Jaffe, Shain & Schuler (2018). Coreference and focus in reading "
        "times. CMCL.",
        resources=(
            Resource(
                "stories-aligned.conllx",
                f"{GITHUB}/languageMIT/naturalstories/4700daad696e942f5aba23c957a7423d0de66612/parses/ud/"
                "stories-aligned.conllx",
                "21e8bfa0fec0484f7fb66aa8220ef1817225cbfebe9ac11334ce916db1d12f41",
            ),
            Resource(
                "naturalstories.stripped.coref.senttrees",
                f"{GITHUB}/modelblocks/modelblocks-release/651764cf3f2573305946e38c151ae7d3616244b2/"
                "resource-naturalstories/srcmodel/naturalstories.stripped.coref.senttrees",
                "7ce4e848c4dd4626ce30284e1c0560acf73408c51f72a3f7457ada06f7b02f73",
            ),
        ),
    ),
)
STORIES = _CORPORA[-1]
# name -> the dataset, and the names by which a study calls it
DATASETS: dict[str, tuple[Dataset, tuple[str, ...]]] = {one.name: (one, (one.name,)) for one in _CORPORA}


def corpus_files(corpus: str | Path) -> list[Path]:
    """A path as it is, or the files of a public corpus, downloaded if need be."""
    if isinstance(corpus, Path):
        return [corpus]
    dataset = DATASETS[corpus][0]
    return [dataset.get(resource.name) for resource in dataset.resources]
