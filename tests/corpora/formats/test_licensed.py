"""The Dundee and French Treebank readers and their ready studies, on generated files."""

import gzip
import re
import shutil

import pytest
from helpers import MATERIAL, ROOT, SHARED, ledger, quiet
from hypothesis import given, settings
from hypothesis import strategies as st
from licensed import with_awkward_words, write_dundee, write_french_treebank

import wordcost
from wordcost import InputError, WordcostWarning
from wordcost.annotation.alignment import annotate
from wordcost.annotation.treebank import read_treebank
from wordcost.annotation.trees import tokens

pytestmark = [quiet, pytest.mark.usefixtures("no_figures")]
WORD_FILE = "".join(
    f"{word} 1 1 1 {n} {n} 0 {len(word)} 0 0 0 0 {n} 1\n"
    for n, word in enumerate(['"Red', "boats", "do", 'float."'], 1)
)
EVENT_FILE = """WORD TEXT LINE OLEN WLEN XPOS WNUM FDUR OBLP WDLP LAUN TXFR
'Red 1 1 4 3 2 1 200 2 1 0 1
boats 1 1 5 5 7 2 100 2 2 -5 1
*Blink 1 -99 -99 -99 -99 3 90 -99 -99 -99 -99
boats 1 1 5 5 9 2 150 4 4 -99 1
*Off-screen 1 -99 -99 -99 -99 -99 70 -99 -99 -99 -99
boats 1 1 5 5 9 2 120 4 4 -99 1
\0\0\0 0 0 0 0 0 0 55 0 0 0 0
do 1 2 2 2 12 3 60 1 1 -99 1
float.' 1 1 7 5 16 4 210 2 2 -7 1
"""


def tiny_dundee(folder, words=WORD_FILE, events=EVENT_FILE):
    (folder / "tx01wrdp.dat").write_text(words, "utf-8")
    (folder / "sa01ma1p.dat").write_text(events, "utf-8")
    return wordcost.load_corpus("dundee", path=folder)


def test_dundees_blinks_off_screen_looks_and_damaged_rows(tmp_path):
    with pytest.warns(WordcostWarning, match="2 fixations have no word, or a screen or line"):
        table = wordcost.measures(tiny_dundee(tmp_path)).fillna(-1)
    assert table[["first_pass", "go_past", "blink", "landing_position"]].to_numpy().tolist() == [
        [200, 200, 0, 1],
        [250, 370, 1, 1],
        [-1, -1, 0, -1],
        [210, 210, 0, 1],
    ]


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("words", "do 1 1 1 3 3 0 2", "do 1 1 1 3 3 0 3", "wrdp.dat, line 3: The length"),
        ("words", "do 1 1 1 3 3", "do 2 1 1 3 3", "line 3: The text number"),
        ("words", "do 1 1 1 3 3", "do 1 1 1 4 3", "line 3: The place in the line"),
        ("words", "0 0 3 1", "0 0 4 1", "line 3: The word number"),
        ("words", "0 0 3 1", "0 3 1", "line 3: This is not a word and 13 whole numbers"),
        ("words", "0 0 3 1", "0 0 3 1 1", "line 3: This is not a word and 13 whole numbers"),
        ("events", "WNUM FDUR", "FDUR WNUM", "ma1p.dat, line 1: The header"),
        ("events", "7 2 100", "7 3 100", "line 3: The word is not the one"),
        ("events", "7 2 100", "7 9 100", "line 3: The word's number is not from 1 to 4"),
        ("events", "7 2 100", "7 2 -100", "line 3: The duration is negative"),
        ("events", "100 2 2", "100 20 2", "line 3: The landing position"),
        ("events", "boats 1 1", "boats 2 1", "line 3: 5 rows, this the first"),
    ],
)
def test_a_dundee_file_that_breaks_an_assumption_stops_at_its_line(tmp_path, file, old, new, message):
    with pytest.raises(InputError, match=message):
        tiny_dundee(tmp_path, **{file: {"words": WORD_FILE, "events": EVENT_FILE}[file].replace(old, new)})


@pytest.mark.parametrize("keep", ["ma1p", "ma2p"])
def test_dundee_gives_the_simulated_totals_from_either_kind_of_file(tmp_path, keep):
    totals = write_dundee(tmp_path, 2)
    for path in tmp_path.glob("s*"):
        if keep not in path.name:
            path.unlink()
    corpus = wordcost.load_corpus("dundee", path=tmp_path)
    assert (
        wordcost.measures(corpus).set_index(["participant", "text_id", "position"])["total"].dropna().to_dict()
        == totals
    )
    assert {"Zoé", "None"} <= set(corpus.words["word"])


def ready_study(name, folder, language, *, offline=True):
    """Its analyses, which must test every family. Offline, the demo's material stands in for downloads."""
    text = (
        (ROOT / "analyses" / name / "study.toml").read_text("utf-8").replace("\npath = ", "\nsimulated = true\npath = ")
    )
    parses = shutil.copytree(MATERIAL, folder / "material") / "coreference-en.conllu"
    _, *passages = re.split("# newdoc.*\n", with_awkward_words(parses.read_text("utf-8")))
    parses.write_text("".join(f"# newdoc id = {n}\n" + "".join(passages[n::2]) for n in (0, 1)), "utf-8")
    standing_in = {
        'kind = "language-model"\n.*\n.*': f'kind = "ngram"\ntrain = "material/training-{language}.txt"',
        'treebank = "(masc|sequoia)"': f'treebank = "material/trees-{language}.mrg", markov = 0',
        '"paraphrase"': f'"paraphrase", pairs = "material/pairs-{language}.tsv", catalogue = false, min_count = 1',
        '"anaphora"': f'"anaphora", annotation = "material/coreference-{language}.conllu"',
    }
    for pattern, replacement in standing_in.items() if offline else ():
        text = re.sub(pattern, replacement, text)
    (folder / "study.toml").write_text(text, "utf-8")
    results = wordcost.run(folder / "study.toml", out=folder / "out")
    tests = [test for analysis in results.to_dict()["analyses"] for test in analysis["tests"]]
    assert {test["model"] for test in tests} == {"surprisal", "grammar", "reduction", "variation", "pairs", "entities"}
    # The simulated readers care for length alone.
    assert min(test["p_holm"] for test in tests) > 0.05
    assert results.analyses[-1].table["region_id"].nunique() in range(10, 60)
    return results.analyses


WITH_DOWNLOADS = [pytest.mark.neural, pytest.mark.hub, pytest.mark.shared, pytest.mark.parse]


@pytest.mark.parametrize("offline", [True, pytest.param(False, marks=WITH_DOWNLOADS)])
def test_the_dundee_study_runs(tmp_path, offline, no_figures):
    write_dundee(tmp_path / "corpus")
    first, _, total, *_ = ready_study("dundee", tmp_path, "en", offline=offline)
    assert {"next to a blink", "first word of a line", "last word of a line", "word that ends in punctuation"} <= set(
        ledger(total)
    )
    effect = first.fits["baseline"].contrast({"length": 1, "length:log_frequency": first.table["log_frequency"].mean()})
    assert effect["lower"] < 6 < effect["upper"]


@pytest.mark.parametrize("xml", [True, False])
def test_the_french_treebanks_words_have_their_tokens(tmp_path, xml):
    write_french_treebank(tmp_path / "corpus", xml=xml)
    columns = {"participant": "sujet", "text_id": "texte", "position": "rang", "word": "mot"}
    files = {"path": tmp_path / "corpus/reading-times.csv", "treebank": tmp_path / "corpus/trees"}
    words = wordcost.load_corpus("french-treebank", columns=columns, **files).words
    found = words.drop_duplicates("word").set_index("word")[["tag", "compound"]].T.to_dict("list")
    assert [found[word] for word in ("du", "l’auberge.", "monde,", "« Personne")] == [
        ["P+D", 0],
        ["D+N", 0],
        ["PRO", 1],
        ["N", 0],
    ]
    assert words.groupby("text_id")["sentence"].max().tolist() == [4] * 8


@pytest.mark.parametrize("offline", [True, pytest.param(False, marks=WITH_DOWNLOADS)])
def test_the_french_treebank_study_runs(tmp_path, offline, no_figures):
    write_french_treebank(tmp_path / "corpus")
    first, *_ = ready_study("french-treebank", tmp_path, "fr", offline=offline)
    effect = first.fits["baseline"].contrast({"length": 1, "length:log_frequency": first.table["log_frequency"].mean()})
    assert effect["lower"] < 6 < effect["upper"]


def trees(folder, content):
    (folder / "trees.mrg").write_text(content, "utf-8")
    return read_treebank(folder / "trees.mrg")


@pytest.mark.parametrize(
    "tree",
    [
        "( (SENT (P de) (D le) (N 10_000) (PONCT -LRB-) (ADV aujourd'_hui) (PONCT -RRB-)))",
        "(SENT (P+D du) (N+ (N 10) (N 000)) (PONCT -LRB-) (ADV##x## aujourd'hui) (PONCT -RRB-))",
        '<SENT><w cat="P">du</w><w cat="D"></w><w cat="N">10 000</w><w>(</w><w '
        'cat="ADV">aujourd\'hui</w><w>)</w></SENT>',
    ],
)
def test_contractions_and_compounds_reach_displayed_words_however_they_are_written(tmp_path, tree):
    found = annotate(wordcost.split_words("Du 10 000 (aujourd’hui)"), trees(tmp_path, tree), tmp_path)
    assert found["tag"].tolist() == ["P+D", "N", "N", "ADV"]
    assert found["compound"].tolist()[:3] == [0, 1, 1]


def test_a_text_that_is_not_in_the_treebank_names_the_word(tmp_path):
    sentences = trees(tmp_path, "(S (N Il) (V dort) (P .))\n(S (N Le) (N chat) (V rêve) (P .))")
    with pytest.raises(InputError, match=r"position 4, 'chien'. The closest is trees.mrg:2"):
        annotate(wordcost.split_words("Il dort. Le chien rêve."), sentences, tmp_path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("(S (N a))\n(S (N b)\n", "line 2: This tree is never closed"),
        ("( (S (N a))\n( (S (N b)))", "line 1: This tree is not closed"),
        ("(S (N a)))", r"line 1: '\)' is outside"),
        ("(S\n(N a (V b)))", "line 2: The word 'a'"),
        ("(S " * 999, "nested over"),
        ("<text>\n<SENT><w>a</SENT></text>", "line 2: The XML is not well formed"),
        ('<SENT nb="7"><NP>a</NP></SENT>', "trees.mrg:7 has text outside a word"),
        ('<!DOCTYPE a [<!ENTITY e SYSTEM "other.txt">]><SENT><w>&e;</w></SENT>', "not well formed"),
        ("<SENT>" + "<a>" * 5000 + "</a>" * 5000 + "</SENT>", "too deeply"),
        ("<text/>", "no trees"),
    ],
    ids=lambda value: value[:16],
)
def test_a_malformed_tree_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        trees(tmp_path, content)


@pytest.mark.shared
def test_real_french_trees_align_with_the_text_that_ud_gives_them(tmp_path):
    sentences = read_treebank(SHARED / "data/treebanks/sequoia-const/sequoia-corpus+fct.mrg_strict.gz")
    with gzip.open(
        SHARED / "data/treebanks/ud-french-sequoia/fr_sequoia-ud-dev.conllu.gz", "rt", encoding="utf-8"
    ) as lines:
        texts = [line.removeprefix("# text = ") for line in lines if line.startswith("# text = ")][:40]
    words = wordcost.split_words(texts, language="fr")
    words = words.assign(**annotate(words, sentences, tmp_path))
    assert (len(sentences), words["tree"].nunique(), words["n_tokens"].min()) == (3099, len(set(texts)), 1)
    assert set(words.query("word == 'au' and compound == 0")["tag"]) == {"P+D"}


def mutations(text):
    edit = st.tuples(
        st.integers(0, len(text)),
        st.integers(0, 4),
        st.sampled_from(["", " ", "\n", "\0", "-", "9" * 12, "0", "(", ")", "<", "/", "_", "é"]),
    )

    def apply(edits):
        changed = text
        for at, removed, added in edits:
            changed = changed[:at] + added + changed[at + removed :]
        return changed

    return st.lists(edit, min_size=1, max_size=3).map(apply)


@settings(max_examples=150)
@given(st.tuples(mutations(WORD_FILE), st.just(EVENT_FILE)) | st.tuples(st.just(WORD_FILE), mutations(EVENT_FILE)))
def test_no_damage_crashes_the_dundee_reader(tmp_path_factory, files):
    try:
        table = wordcost.measures(tiny_dundee(tmp_path_factory.mktemp("fuzz"), *files))
        assert (table["total"].dropna() > 0).all()
    except InputError as error:
        assert error.remedy  # noqa: PT017


@settings(max_examples=200)
@given(
    mutations("(S (P+D du) (MWN (N a) (N b)))")
    | mutations('<SENT><w cat="P">du</w><w cat="D"/><w><w>a</w><w>b</w></w></SENT>')
)
def test_no_damage_crashes_the_tree_readers(tmp_path_factory, content):
    folder = tmp_path_factory.mktemp("fuzz")
    try:
        sentences = trees(folder, content)
        found = annotate(wordcost.split_words("du a b"), sentences, folder)
        assert 0 < found["n_tokens"].sum() <= 3 * sum(len(list(tokens(sentence.tree))) for sentence in sentences)
    except InputError as error:
        assert error.remedy  # noqa: PT017
