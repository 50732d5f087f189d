"""The lexicons and bilingual corpora that the paraphrase systems draw on."""

import io
import tarfile
import zipfile
from pathlib import Path, PurePosixPath

from wordcost.catalogue.downloads import GITHUB, Dataset, Resource
from wordcost.catalogue.paraphrase_corpora import CORPORA, files_at

_PPDB = "ppdb-1.0-xxxl-lexical.extended.synonyms.uniquepairs"
_DEBIAN = "https://deb.debian.org/debian/pool/main"


class _Hansards(Dataset):
    """Its 828 files are kept as one tar archive, packed so that the same files always give the same checksum."""

    def _unpack(self, archive: Path, resource: Resource) -> dict[Resource, bytes]:
        packed = io.BytesIO()
        with zipfile.ZipFile(archive) as zipped, tarfile.open(None, "w", packed, format=tarfile.USTAR_FORMAT) as tar:
            for name in sorted(zipped.namelist()):
                if "/a2/data/Hansard/Training/hansard" in name and name.endswith((".e", ".f")):
                    member = tarfile.TarInfo(PurePosixPath(name).name)
                    member.size = zipped.getinfo(name).file_size
                    tar.addfile(member, zipped.open(name))
        return {resource: packed.getvalue()}


_RESOURCES = (
    Dataset(
        name="wordnet",
        title="WordNet 3.0",
        folder="paraphrase/wordnet",
        licence="The WordNet 3.0 licence (free use, with its notice).",
        citation="Fellbaum (1998). WordNet: An Electronic Lexical Database. MIT Press.",
        resources=files_at(
            f"{_DEBIAN}/w/wordnet",
            {"wordnet-base_3.0-37_all.deb": "61060d960f9ada8fa120872312eccd3ecebfbab8c4579e4f5a74e1cf67620752"},
        ),
    ),
    Dataset(
        name="catvar",
        title="CatVar 2.1",
        folder="paraphrase/catvar",
        licence="Open Software License 1.1.",
        citation="Habash & Dorr (2003). A Categorial Variation Database for English. NAACL.",
        resources=files_at(
            f"{GITHUB}/nizarhabash1/catvar/849925e11458ee59c77175759a21d023698d2255",
            {"catvar21.signed": "1408eb72ab1b57a6a11dde1bcfdef167e9735886ebe1fecfef65dae4d857caa9"},
        ),
    ),
    Dataset(
        name="ppdb",
        title="the word pairs of PPDB 1.0",
        folder="paraphrase/ppdb-lexical-pairs",
        licence="Released publicly with no licence file; PPDB asks for attribution.",
        citation="Ganitkevitch, Van Durme & Callison-Burch (2013). PPDB. Sultan, Bethard & Sumner (2014), TACL.",
        resources=files_at(
            f"{GITHUB}/ma-sultan/monolingual-word-aligner/7ef56d82baab6cb63c1af5198a6f7ec3af53120f/Resources",
            {_PPDB: "151e008bd71aa3a5f33d827ccc7c87b7144fbf037c0947fe54ff774d37a79fdd"},
        ),
    ),
    Dataset(
        name="wolf",
        title="WOLF, the free French wordnet",
        folder="paraphrase/wolf",
        licence="CeCILL-C.",
        citation="Sagot & Fišer (2008); Bond & Foster (2013).",
        resources=files_at(
            f"{GITHUB}/omwn/omw-data/f75be19ec590da12a7a5665e361690b5badb7a25/wns/fra",
            {"wn-data-fra.tab": "6effab15723bbb482f2922d42eb1db37c8586984ce7735ebfe0a096000b69f86"},
        ),
    ),
    Dataset(
        name="thesaurus",
        title="the French thesaurus of LibreOffice",
        folder="paraphrase/mythes-fr",
        licence="LGPL 2.1 or later.",
        citation="Kevin Hendricks, Frederic Labbé, Laurent Godard and the Dicollecte project.",
        resources=(
            Resource(
                "mythes-fr_7.5.0-1_all.deb",
                f"{_DEBIAN}/libr/libreoffice-dictionaries/mythes-fr_7.5.0-1_all.deb",
                "c9cdf4b669f05662e2ad474c72f78b2b7a6c3dc4d35d645ac08b334c50b1f94a",
                (("thes_fr.dat", "a28216ddcf499f377979ec1d876472a53527a6450744cd1219b4d04a3c854318"),),
            ),
        ),
    ),
    Dataset(
        name="morphynet",
        title="the French derivations of MorphyNet",
        folder="paraphrase/morphynet-fr",
        licence="CC BY-SA 3.0.",
        citation="Batsuren, Bella & Giunchiglia (2021). MorphyNet. SIGMORPHON.",
        resources=files_at(
            f"{GITHUB}/kbatsuren/MorphyNet/378144f64df58c78db5245af19d16a511ccecf3a/fra",
            {"fra.derivational.v1.tsv": "eaf40688e3175f21d05ee89fe3669d6f3b224e6a99b43260e24e0e1744563447"},
        ),
    ),
    Dataset(
        name="europarl",
        title="the COMTRANS sample of Europarl",
        folder="paraphrase/europarl-comtrans",
        licence="Distributed by NLTK with its author's permission; no licence is named.",
        citation="Koehn (2005). Europarl. The sample is Reinhard Rapp's.",
        resources=(
            Resource(
                "alignment-en-fr.txt",
                f"{GITHUB}/nltk/nltk_data/gh-pages/packages/corpora/comtrans.zip",
                "c82285c60c0e59734bed7d78e70c3beab3c83233bc23e75148e2520e748a2c17",
            ),
        ),
    ),
    _Hansards(
        name="hansards",
        title="short sentences from the Canadian Hansards",
        folder="paraphrase/hansards-en-fr",
        licence="Released publicly by USC/ISI; check its terms before redistributing.",
        citation="Germann (2001). Aligned Hansards of the 36th Parliament of Canada. USC/ISI.",
        resources=(
            Resource(
                "hansard36-training.tar",
                "https://github.com/bkotzz/csc401/archive/f25f54b680a40ffdee49bce03a428914e641f74d.zip",
                "f78cd25942085be302740d01b8644de0b18f93657513fe15d71d7eda287f3ffc",
                (("hansard36-training.tar", "6e53c35119414c1c38ff23028eb85e88062ea67c3a3f8a23d9fe59d97ab2ebbd"),),
            ),
        ),
    ),
    Dataset(
        name="tatoeba",
        title="Tatoeba, English and French",
        folder="paraphrase/tatoeba-en-fr",
        licence="CC BY 2.0.",
        citation="The contributors to tatoeba.org, and www.manythings.org/anki.",
        resources=(
            Resource(
                "fra.txt",
                f"{GITHUB}/modelexlab/data/adddaf33ac35572bcfeb421efec29435e7ea9332/fra-eng.zip",
                "0bb85dbaa1c896844649094d7eaf2e34bee34e84fe362b26ce7e8f2e12aae104",
            ),
        ),
    ),
)
# name -> the dataset, and the names by which a study calls it as a reading corpus
DATASETS: dict[str, tuple[Dataset, tuple[str, ...]]] = {one.name: (one, ()) for one in (*_RESOURCES, *CORPORA)}
