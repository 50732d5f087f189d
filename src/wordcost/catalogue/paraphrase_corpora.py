"""Public corpora of related sentences, with gold links and without."""

from urllib.parse import quote

from wordcost.catalogue.downloads import GITHUB, Dataset, Resource

_JACANA = f"{GITHUB}/xuchen/jacana/5e9464acebc7bf423d352477c55ff5fa063b0f03/alignment-data"
_MULTIMWA = f"{GITHUB}/chaojiang06/neural-Jacana/dbaaad98c5770f93d6ec32b46605e80332be0f73/MultiMWA-data/MultiMWA"
_ISTS = f"{GITHUB}/AdaSawilska/NLP_iSTS/05db326b5306c0aff6419ef633e93b64d8b2184a/data/Semeval2016"
_CAPTIONS = f"{GITHUB}/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task2/raw"
# These are published compressed: the checksums of each file, and of its content.
_CAPTION_CHECKSUMS = [
    (
        "4ce8f8ffbef4a1c066e3f35a5ffc764666c26c318a733d9bdc6349577f1c6f9c",
        "d77b8bd72296be5dd0546341184ae1c1670e894f46be301f370bf9d9cc17fc1d",
    ),
    (
        "4103944d652127e5af33ba2761d71cb6c0e1509c1a67d4387dc67ad768cfb752",
        "6a1c121edda715d72b58ed87f2800e1dd9bc3395a4da4b7706b9466e56d98e71",
    ),
    (
        "6ecd848713d98faa9c6db2e9e457a778335358e6e3a4743cf4e929a0516e399a",
        "6145bdefed64cc5d2233f4dffd437513e8ab3d417d7a4f04daf514a0b71e124c",
    ),
    (
        "bfab4f0cbdac6233f206bbbfbd324dc02b258e291c3f410a69f9884171008788",
        "b2553029c2620d6e197eee698bbc05c8b44f2218d528afaace04dd827ad2a134",
    ),
    (
        "4b6a6541b7b58d545eff7feead4187aeb0439a7178a7bed6951121e0ecbaee66",
        "0aef48f36f533e256f311c6517cfc21a72f8c087303a76f290cfb0c503058d2a",
    ),
]


def files_at(address: str, checksums: dict[str, str]) -> tuple[Resource, ...]:
    """Files that share a folder."""
    return tuple(Resource(name, f"{address}/{quote(name)}", sha256) for name, sha256 in checksums.items())


CORPORA = (
    Dataset(
        name="edinburgh",
        title="Edinburgh++",
        folder="paraphrase/edinburgh",
        licence="Released publicly by its authors, with no data licence; do not redistribute.",
        citation="Cohn, Callison-Burch & Lapata (2008); Thadani, Martin & White (2012); Yao et al. (2013).",
        resources=files_at(
            f"{_JACANA}/edinburgh",
            {
                "gold.train.sure.json": "b4fd7e1f3f39dcf935037994901f3e127b16b08c1fda4934617b1ba74bfdcffe",
                "gold.train.sure+poss.json": "ab6dcbcf9d5bd9607e1f13b3212ab6f47798fd91069bfda24ee096b41a345199",
                "gold.test.sure.json": "0f42247e56728c9353a9273f7d9d19711b65a4c062a1cef9f5fe86c7bc70fa47",
                "gold.test.sure+poss.json": "7d3685249014ca02a2409e0f53161c42cb1c845af64ba724288c90b23c98075e",
            },
        ),
    ),
    Dataset(
        name="multimwa",
        title="MultiMWA",
        folder="paraphrase/multimwa",
        licence="Released publicly by its authors, with no data licence; do not redistribute.",
        citation="Lan, Jiang & Xu (2021). Neural semi-Markov CRF for Monolingual Word Alignment. ACL.",
        resources=(
            *files_at(
                f"{_MULTIMWA}-MTRef",
                {
                    "mtref-train.tsv": "213d878f8eb9f57fc1bfb5a673546006cd120e48060bd79fa24a758bbe67c4e7",
                    "mtref-dev.tsv": "b44625a25cdd73902ec783b291602572af0c31337f4c032a1758b07d601407e6",
                    "mtref-test.tsv": "c86967b5f368b0d916aad2a1f014df0e92eed086c27377160ef797d1f8fbb708",
                },
            ),
            *files_at(
                f"{_MULTIMWA}-Wiki",
                {
                    "wiki-train.tsv": "630da509fd69a37b78544c8945b5198755b38d8718ca83f0539487315a62cbdd",
                    "wiki-dev.tsv": "428f31170e03a1e09cdffd08a4f0beddbd01918f4500415e53f4b155309c1935",
                    "wiki-test.tsv": "931c7c6641d4aa6b61e2c05a40f89a173f2671af9858b1dafee2b28e0e2e07d8",
                },
            ),
        ),
    ),
    Dataset(
        name="mtref-crowd",
        title="the crowd annotation of MTReference",
        folder="paraphrase/mtref-crowd",
        licence="Released publicly by its authors, with no data licence; do not redistribute.",
        citation="Yao (2014). Feature-driven Question Answering with Natural Language Alignment.",
        resources=files_at(
            f"{_JACANA}/mt-reference",
            {
                "mt-reference.dev.json": "c1d75bdc25f64b82b352b2d0646f1dfe012e38464c2de7e86cb3f8717574506a",
                "mt-reference.test.json": "0e4fd374ffaff80c37e382905cbb54895ca9a46655176e7049ca693ec86c2067",
            },
        ),
    ),
    Dataset(
        name="ists2016",
        title="Interpretable STS",
        folder="paraphrase/ists2016",
        licence="Captions CC BY-SA; acknowledge the Europe Media Monitor for the headlines.",
        citation="Agirre, Gonzalez-Agirre, Lopez-Gazpio, Maritxalar, Rigau & Uria (2016). SemEval Task 2.",
        resources=(
            *files_at(
                f"{_ISTS}/train/train_2015_10_22.utf-8",
                {
                    "STSint.input.headlines.wa": "08861a8424695351a237418f450c0f6105e3ab5c85812c988419ae4c518c8dac",
                    "STSint.input.images.wa": "2177e0e83b34b62a3405f1d8b5693a11c4c821ee07f8339fdeb284a294ee9e67",
                },
            ),
            *files_at(
                f"{_ISTS}/test/test_goldStandard",
                {
                    "STSint.testinput.headlines.wa": "dc9e1a486b058c29c0732632854725690868c7c49ad96fa1854d6aa6f187956e",
                    "STSint.testinput.images.wa": "b63c63aa5b2da1632ef9ddd14b5637accf2e71ecc46da6bd686df28b35f19e34",
                },
            ),
        ),
    ),
    Dataset(
        name="wmt22",
        title="the English references of WMT22",
        folder="paraphrase/wmt22-multiref",
        licence="Free for research, with citation.",
        citation="Kocmi et al. (2022). Findings of the 2022 Conference on Machine Translation.",
        resources=files_at(
            f"{GITHUB}/wmt-conference/wmt22-news-systems/20240a2e96a50e823ea8cdf37fd8af52547146e3/txt/references",
            {
                "generaltest2022.cs-en.ref.B.en": "117bd5438eecfc2561ddf7434a6ca34acac9ea254c2ae091504e386c65a945c5",
                "generaltest2022.cs-en.ref.C.en": "8918cc5a462320d50f2a70dc15e4efd73c0fdf0ca8b88d45fdb4e618f200adc0",
                "generaltest2022.de-en.ref.A.en": "c1125ea38eeaad508fa5e4eec6d6d8a89b72412cf187229e2b6367737248ca72",
                "generaltest2022.de-en.ref.B.en": "6a1528c6488523af49157a814e2c84d71edd3d3f521ab529029eaf0b8b16a74b",
                "generaltest2022.zh-en.ref.A.en": "ae4830781cf59d46cc7fd1c39620742b0711d8d8535558bd751019ad85c0e3d7",
                "generaltest2022.zh-en.ref.B.en": "9b10bd69de470be29fddac097fb990fc0de965f6750832f7a8bf62a309f9dfc4",
            },
        ),
    ),
    Dataset(
        name="ntrex",
        title="the two French translations of NTREX-128",
        folder="paraphrase/ntrex",
        licence="CC BY-SA 4.0.",
        citation="Federmann, Kocmi & Xin (2022). NTREX-128. SUMEval.",
        resources=files_at(
            f"{GITHUB}/MicrosoftTranslator/NTREX/8561f6a622db9edad1217683e5c83daefd8bb2bf/NTREX-128",
            {
                "newstest2019-ref.fra.txt": "1dd80d337f6a75c6ed579a95f09ca9b85d87d6e488d0a428c5f89cca99553136",
                "newstest2019-ref.fra-CA.txt": "d48bf072286890622743ea5bdf17aad2ec0e3ba8603e798d3311a38e39d0d027",
            },
        ),
    ),
    Dataset(
        name="multi30k",
        title="the image descriptions of Multi30k",
        folder="paraphrase/multi30k-captions",
        licence="Non-commercial research and education.",
        citation="Elliott, Frank, Sima'an & Specia (2016). Multi30K. Young et al. (2014).",
        resources=tuple(
            Resource(f"val.{n}.en.gz", f"{_CAPTIONS}/val.{n}.en.gz", packed, ((f"val.{n}.en", content),))
            for n, (packed, content) in enumerate(_CAPTION_CHECKSUMS, 1)
        ),
    ),
)
