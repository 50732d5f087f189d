"""The `paraphrase` commands, as a user meets them."""

import io
import json
import math
import tarfile
import zipfile

import pandas as pd
import pytest
from helpers import MATERIAL, ROOT, SHARED, quiet

import wordcost
from wordcost.catalogue.paraphrase_resources import DATASETS
from wordcost.files.disk import read_text
from wordcost.paraphrase.meaning.contrasts import Contrasts
from wordcost.paraphrase.meaning.typology import paraphrase_types
from wordcost.paraphrase.pairs.gold import read_gold
from wordcost.paraphrase.pairs.grid import Grid
from wordcost.paraphrase.pairs.phrases import Pair
from wordcost.paraphrase.resources import finding as resources
from wordcost.paraphrase.resources.lexicon_files import Entries
from wordcost.paraphrase.systems.edits import Costs
from wordcost.paraphrase.systems.running import run_systems
from wordcost.paraphrase.validation import training
from wordcost.paraphrase.validation.model import shipped_path

FRENCH = ROOT / "data/paraphrases-fr.tsv"
PUBLIC = SHARED / "data" / "paraphrase"
HEADER = "pair_id\tsource\ttarget"


def table(outcome):
    assert outcome.status == 0, outcome.err
    return pd.read_csv(io.StringIO(outcome.out), sep="\t", keep_default_na=False, dtype={"pair_id": str})


def test_acquire_with_nothing_installed_names_what_is_missing_and_repeats(cli):
    outcome = cli("paraphrase", "acquire", MATERIAL / "pairs-en.tsv")
    found = table(outcome)
    assert "pivot system finds nothing, for want of europarl, hansards, tatoeba" in outcome.err
    assert "wordnet, catvar" in outcome.err
    assert ["1.1", 4, 5, 4, 5, "harbour", "port"] in found.iloc[:, :7].to_numpy().tolist()
    assert len(found) > 50
    assert found["probability"].between(0, 1).all()
    assert cli("paraphrase", "acquire", MATERIAL / "pairs-en.tsv").out == outcome.out
    assert table(cli("paraphrase", "acquire", MATERIAL / "pairs-en.tsv", "--paper"))["probability"].min() >= 0.5


def test_odd_pairs_give_sensible_results(cli, write):
    rows = ["empty\t\tA cat.", "same\tA cat slept.\ta cat slept.", f"long\t{'a ' * 50_000}\tb"]
    rows += [
        f"many\t{'a b ' * 100}\t{'b a a ' * 66}",
        "marks\t!\t?",
        "007\tThe big dog's asleep.\tThe large dog's asleep.",
    ]
    outcome = cli("paraphrase", "acquire", write("pairs.tsv", HEADER, *rows))
    found = table(outcome)
    assert "an empty side: empty" in outcome.err
    assert "over 200 tokens: long" in outcome.err
    assert not {"empty", "same", "long"} & set(found["pair_id"])
    assert found.query("pair_id == '007'").iloc[0, 1:7].tolist() == [1, 2, 1, 2, "big", "large"]
    for row in rows[:2]:
        assert table(cli("paraphrase", "acquire", write("one.tsv", HEADER, row))).empty
    spaced = write("spaced.tsv", HEADER, "1\tNora's, well, big dog slept\tNora's, well, large dog slept")
    assert table(cli("paraphrase", "acquire", spaced, "--tokenised"))["source_start"].tolist() == [2]


@pytest.mark.parametrize(
    ("command", "lines", "message"),
    [
        ("acquire", [HEADER, "1\ta\tb", "1\tc\td"], "line 3: The value '1' in column 'pair_id' is used twice"),
        ("acquire", ["pair_id\tsorce\ttarget", "1\ta\tb"], "no column 'source'"),
        ("evaluate", [f"{HEADER}\tsure", "1\ta b\tc\t0-0 1-1"], "line 2: The link '1-1' of pair '1' is out of range"),
        ("evaluate", [f"{HEADER}\tsure", "1\ta b\tc\t-1-0"], "is malformed"),
        ("evaluate", ["0\ta\tN/A\tb\tN/A\t1\t1\t0-0\t0-9"], "line 1: The link '0-9'"),
        ("evaluate", ['[{"id": 1, "source": "a", "target": "b", "sureAlign": "3-0"}]'], "out of range"),
        ("evaluate", ['[{"source": "a"}]'], "Record 1"),
        ("evaluate", ["[" * 100_000], "not valid JSON"),
        ("evaluate", ['<sentence id="1">', "<source>"], "lacks its source"),
        ("evaluate", [f"{HEADER}\tsure", "1\t\tc\t"], "no sentence pairs"),
    ],
)
def test_bad_files_get_one_clear_error(cli, write, command, lines, message):
    outcome = cli("paraphrase", command, write("bad.txt", *lines))
    assert outcome.status == 2
    assert message in outcome.err


@pytest.mark.parametrize("damage", [{"skip": [0]}, {"feature": [10**6]}, {"roots": [-1]}, {"skip": [10**9]}])
def test_a_damaged_model_is_refused(cli, write, damage):
    model = json.loads(shipped_path().read_text("utf-8"))
    for key, values in damage.items():
        model["validator"]["links"][key][:1] = values
    outcome = cli("paraphrase", "acquire", FRENCH, "--model", write("model.json", json.dumps(model)))
    assert (outcome.status, "damaged" in outcome.err) == (2, True)


def test_training_evaluating_and_cross_validating(cli, write, monkeypatch):
    for name in ("_LINKS", "_RELINKS", "_PHRASES"):
        monkeypatch.setattr(training, name, getattr(training, name)._replace(n_trees=15, rate=0.2))
    header, *rows = FRENCH.read_text("utf-8").splitlines()
    test, one, two = (write(f"{k}.tsv", header, *rows[k::3]) for k in range(3))
    options = ["--language", "fr", "--restarts", 1]
    for name in ("a.json", "b.json"):
        assert cli("paraphrase", "train", one, two, "--out", name, *options).status == 0
    assert test.with_name("a.json").read_bytes() == test.with_name("b.json").read_bytes()
    assert "bateau" not in test.with_name("a.json").read_text("utf-8")
    saved = json.loads(cli("paraphrase", "evaluate", test, "--model", "a.json", "--json", *options).out)["systems"]
    assert list(saved) == ["alignment", "variants", "edits", "pivot", "union", "paper", "combined"]
    assert saved["combined"]["atomic"]["f1"] > 0.4
    assert saved["union"]["atomic"]["recall"] >= saved["edits"]["atomic"]["recall"] > saved["pivot"]["atomic"]["recall"]
    assert "of 40 of these 40 pairs" in cli("paraphrase", "evaluate", one, "--model", "a.json", *options).err
    trained = cli("paraphrase", "evaluate", test, "--train", one, two, test, "--json", *options)
    assert "40 training pairs share a sentence" in trained.err
    assert json.loads(trained.out)["n_training_pairs"] == 80
    assert cli("paraphrase", "evaluate", FRENCH, "--folds", 2, *options).out.startswith("96 sentence pairs")
    assert (
        "too little gold"
        in cli("paraphrase", "train", write("few.tsv", header, *rows[40:43]), "--out", "c", *options).err
    )
    assert cli("paraphrase", "train", one, "--out", one).status == 2


@pytest.mark.parametrize(
    ("language", "source", "target", "kind"),
    [
        ("fr", "dans l' affirmative", "le cas échéant", "synonymy"),
        ("fr", "Classement", "Class.", "typography"),
        ("fr", "BNP", "BNP Paribas", "inclusion"),
        ("fr", "crevette", "crevettes", "inflection"),
        ("en", "the village school", "the school of the village", "syntax"),
        ("en", "protect", "protection", "derivation"),
        ("en", "she", "the teacher", "pragmatics"),
        ("en", "EU", "European Union", "typography"),
        ("en", "twelve", "12", "typography"),
        ("en", "has eaten", "eats", "inflection"),
    ],
)
def test_types(language, source, target, kind):
    pair = Pair("1", tuple(source.split()), tuple(target.split()))
    (evidence,) = run_systems([pair], none := resources.Resources(language, {}), Costs())
    whole = evidence.words.grid.starts[None, [0, 1, 1, 2]]
    assert paraphrase_types(evidence, whole, Contrasts(none)).tolist() == [kind]


@pytest.mark.parametrize(
    ("name", "lines", "relation"),
    [
        ("wordnet", ["  1 A notice", "00000001 00 s 02 one(a) 0 Other 0 000 | a gloss"], "synonyms"),
        ("wordnet", ["00000001 00 n 01 one 0 001 @ 00000002 n 0000 | a", "00000002 00 n 01 other 0 000 | b"], "near"),
        ("catvar", ["one_N%1#other_AJ%3", "third_V%1"], "families"),
        ("ppdb", ["other\tone", "\x16\t\x1d"], "loose"),
        ("wolf", ["# WOLF", "01-n\tfra:lemma\tone", "01-n\tfra:lemma\tother", "02-n\tfra:lemma\tthird"], "synonyms"),
        ("thesaurus", ["UTF-8", "one|1", "(Nom)|other|fourth", "third|1", "(?)|one"], "synonyms"),
        ("morphynet", ["one\tother\tV\tN\tx\tsuffix", "one\tthird\tJ\tJ\tin\tprefix"], "families"),
    ],
)
def test_lexicons_are_read_from_files_and_debian_packages(write, name, lines, relation):
    path, packed = write("file", *lines), io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:xz") as tar:
        tar.add(path, f"./usr/share/{resources.FORMATS[name][0][0]}")
    path.with_name("x.deb").write_bytes(b"!<arch>\n" + b"data.tar.xz".ljust(60) + packed.getvalue())
    for file in (path, path.with_name("x.deb")):
        assert resources.Resources("en", {name: file}).lexicon.related(relation, "one") & {"other", "third"} == {
            "other"
        }
    with pytest.raises(wordcost.WordcostError, match="line 1"):
        Entries().read(name, write("wrong", "not-a-lexicon"))


def test_covariates_from_counts(cli, write):
    rows = ["big\tbig\t4", "big\tlarge\t2", "big\thuge\t2", "large\tlarge\t17", "dog\tdog\t3", "dogs\tdog\t2"]
    counts = write("counts.tsv", "phrase\twording\tcount", *rows, "big dog\tbig dog\t5", "big dog\thound\t5", "a\ta\t4")
    found = table(
        cli("paraphrase", "covariates", write("text.txt", "A big dog, large. Big.\n\nBig"), "--counts", counts)
    )
    word, phrase = found.iloc[:, 3:10].to_numpy(), found.iloc[:, 10:].to_numpy()
    assert word[1] == pytest.approx([1, 2, 1.5, math.log2(9.5 / 4.5), 0.5, math.log2(9 / 1), 0])
    assert word[0].tolist() == [0] * 7
    assert word[2].tolist() == [1, 0, 0, 0, 0, 0, 0]
    assert word[:, 6].tolist() == [0, 0, 0, 0, 1, 0]
    assert phrase[1, :5].tolist() == phrase[2, :5].tolist() == [1, 1, 1, 1, 0.5]
    assert cli("paraphrase", "covariates", "text.txt").status == 2


def test_covariates_from_a_bilingual_corpus(cli, write, tmp_path):
    marks = [" " + "." * n for n in (1, 3)] + [" " + "!" * n for n in range(1, 5)]
    rows = [f"{word}{mark}\tauto{mark}" for word, n in (("car", 6), ("automobile", 3)) for mark in marks[:n]]
    corpus = write("parallel.tsv", *rows, *(f"tree{mark}\tarbre{mark}" for mark in marks))
    arguments = ["covariates", write("text.txt", "Cars, trees, automobile."), "--resource", f"parallel={corpus}"]
    built = table(cli("paraphrase", *arguments))
    assert built["paraphrase_known"].tolist() == [1, 1, 0]
    assert built["paraphrase_reworded"].tolist() == pytest.approx([1 / 3, 0, 0])
    assert table(cached := cli("paraphrase", *arguments)).equals(built)
    assert "Aligning" not in cached.err


@quiet
@pytest.mark.parametrize("language", ["en", "fr"])
def test_pairs_and_their_saved_counts_give_the_same_values(cli, language):
    pairs = MATERIAL / f"pairs-{language}.tsv"
    assert cli("paraphrase", "acquire", pairs, "--language", language, "--counts", "counts.tsv").status == 0
    words = wordcost.read_words(MATERIAL / f"texts-{language}.txt", language=language)
    direct, saved = (
        wordcost.score(words, {"v": {"kind": "paraphrase", "min_count": 1, **source}}, lexical=False)
        for source in ({"pairs": pairs}, {"counts": "counts.tsv"})
    )
    assert direct.equals(saved)
    assert direct["v_known"].mean() > 0.9
    assert 0.1 < (direct["v_alternatives"] > 0).mean() < 0.7
    other = wordcost.split_words("Cats.", language="fr" if language == "en" else "en")
    with pytest.raises(wordcost.WordcostError, match="is not the text's"):
        wordcost.score(other, {"v": {"kind": "paraphrase", "counts": "counts.tsv"}})


def test_every_group_gives_one_pair_before_any_gives_two(cli, write):
    lines = [("a b c d", "p q r s"), ("a b c x", "p q r s."), ("a y z x", "p t u v")]
    found = table(cli("paraphrase", "pairs", *(write(f"{k}.txt", *both) for k, both in enumerate(lines))))
    assert found[["pair_id", "distance"]].to_numpy().tolist() == [
        ["1-1", 0.25],
        ["2-1", 0.75],
        ["1-2", 0.5],
        ["1-3", 0.75],
    ]
    summary = json.loads(cli("paraphrase", "pairs", "0.txt", "1.txt", "--type", "scene", "--json").out)
    assert (summary["n_pairs"], summary["n_tokens"], summary["similarity"]["cosine"]) == (1, 8, 0.75)
    assert "has 1 lines" in cli("paraphrase", "pairs", "0.txt", write("short.txt", "a")).err


def test_headlines_are_at_most_a_day_apart(cli, write):
    rows = ["g\t2012-06-01\tMill floods", "g\t2012-06-02\tMill is flooded", "g\t2012-06-04\tMill floods again"]
    found = table(cli("paraphrase", "pairs", write("news.tsv", "group\tdate\ttext", *rows), "--type", "event"))
    assert found[["source", "target"]].to_numpy().tolist() == [["Mill floods", "Mill is flooded"]]
    outcome = cli("paraphrase", "pairs", write("news.tsv", "group\tdate\ttext", "g\t01/02/2012\ta"), "--type", "event")
    assert "line 2: '01/02/2012' is not an ISO date" in outcome.err


def test_gold_is_described_with_its_agreement(cli, write):
    first, second = (
        write(f"{k}.tsv", f"{HEADER}\tsure\tpossible", f"1\ta b c\tx y c\t{links}")
        for k, links in enumerate(["0-0 2-2\t1-1", "0-0 1-1\t"])
    )
    summary = json.loads(cli("paraphrase", "pairs", first, second, "--type", "gold", "--json").out)
    assert summary["sure"] == summary["possible"] == {"n_paraphrases": 1, "n_tokens": 2, "share": 1 / 3}
    assert summary["agreement"]["sure"] == 0.75


def cues(sentences, speed=1.0, offset=0.0):
    def clock(seconds):
        return (pd.Timestamp(0) + pd.Timedelta(seconds=seconds * speed + offset)).strftime("%H:%M:%S,%f")[:-3]

    for k, text in sentences:
        start = 9 * k + k * k % 5
        yield f"{k + 1}\n{clock(start)} --> {clock(start + 2 + k % 3)}\n<i>{text}</i>\n"


@pytest.mark.parametrize(("speed", "offset"), [(1, 0), (1, 47), (25 / 23.976, 12)])
def test_subtitles_are_paired_despite_offset_and_drift(cli, write, speed, offset):
    given = pd.read_csv(MATERIAL / "pairs-en.tsv", sep="\t")
    first = write("a.srt", *cues(enumerate(given["source"])))
    second = write("b.srt", *cues(given["target"].drop([0, 9, 31]).items(), speed, offset))
    found = table(cli("paraphrase", "pairs", first, second, "--min-distance", 0))
    assert sorted(found[["source", "target"]].to_numpy().tolist()) == sorted(
        given.drop([0, 9, 31]).iloc[:, 1:].to_numpy().tolist()
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\n00:00:01,000 --> 00:00\nHello.", "line 2"),
        ("1\n00:00:05,000 --> 00:00:01,000\nHello.", "ends before it starts"),
        ("1\n00:00:01,000 --> 00:00:02,000\nHello.\n\n2\nBye.", "line 5: This cue has no times"),
        ("", "no subtitles"),
    ],
)
def test_broken_subtitles_get_a_clear_error(cli, write, text, message):
    outcome = cli("paraphrase", "pairs", write("a.srt", text), write("b.srt", *cues([(0, "Hello there.")])))
    assert (outcome.status, message in outcome.err) == (2, True)


@pytest.mark.shared
def test_the_mirror_has_the_catalogues_files(tmp_path):
    from wordcost.catalogue.downloads import content_digest

    for name, (dataset, _) in DATASETS.items():
        assert name == "wordnet" or all(dataset.find(one.name) and dataset.get(one.name) for one in dataset.resources)
    hansards = DATASETS["hansards"][0]
    with tarfile.open(hansards.find(hansards.resources[0].name)) as tar, zipfile.ZipFile("x.zip", "w") as zipped:
        for member in tar:
            zipped.writestr(f"repository/a2/data/Hansard/Training/{member.name}", tar.extractfile(member).read())
    ((resource, content),) = hansards._unpack(tmp_path / "x.zip", hansards.resources[0]).items()
    (tmp_path / "packed").write_bytes(content)
    assert content_digest(tmp_path / "packed") == resource.sha256


@pytest.mark.shared
def test_the_shipped_validator_on_edinburgh_with_a_part_of_the_resources(cli):
    given = {"catvar": "catvar", "ppdb": "ppdb-lexical-pairs", "europarl": "europarl-comtrans/alignment-en-fr.txt.gz"}
    options = [part for name, path in given.items() for part in ("--resource", f"{name}={PUBLIC / path}")]
    outcome = cli(
        "paraphrase", "evaluate", PUBLIC / "edinburgh/gold.test.sure.json.gz", "--json", "--no-catalogue", *options
    )
    f1 = {name: scores["atomic"]["f1"] for name, scores in json.loads(outcome.out)["systems"].items()}
    assert f1["alignment"] >= 0.49
    assert f1["combined"] >= 0.6
    assert min(f1.values()) > 0.1


@pytest.mark.neural
def test_embeddings_align_and_are_cached(cli, tmp_path):
    import torch
    import transformers

    from wordcost.paraphrase.systems.embeddings import Encoder, embedding_links

    torch.manual_seed(0)
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "le", "chat", "##s", "dort"]
    transformers.BertTokenizer(vocab={piece: k for k, piece in enumerate(pieces)}).save_pretrained(tmp_path / "bert")
    config = transformers.BertConfig(
        vocab_size=len(pieces), hidden_size=64, num_hidden_layers=3, num_attention_heads=2, intermediate_size=8
    )
    model = transformers.BertModel(config)
    torch.nn.init.zeros_(model.embeddings.position_embeddings.weight)
    model.save_pretrained(tmp_path / "bert")
    pairs = [Pair("1", ("le", "chats", "dort"), ("dort", "le", "chats"))]
    cosines = Encoder(str(tmp_path / "bert"), "tiny", True).similarities(pairs)
    assert embedding_links(Grid.of(pairs), cosines).reshape(3, 3).argmax(axis=1).tolist() == [1, 2, 0]
    assert (Encoder("absent", "tiny", True).similarities(pairs) == cosines).all()
    outcome = cli("paraphrase", "evaluate", FRENCH, "--language", "fr", "--embeddings", tmp_path / "bert", "--json")
    assert "embeddings" in json.loads(outcome.out)["systems"]
    assert "trained on the embeddings of FacebookAI" in outcome.err
    assert json.loads(outcome.out)["n_pairs"] == len(read_gold(FRENCH))


@quiet
def test_a_users_own_counts_are_tokenised_and_each_word_stands_alone(write):
    rows = ["well-known\tfamous\t6", "well-known\twell-known\t6", "don't\tdo not\t9", "don't\tdon't\t90"]
    section = {"kind": "paraphrase", "counts": write("c.tsv", "phrase\twording\tcount", *rows), "catalogue": False}
    words = wordcost.split_words("don't well- known").assign(start=[0, 6, 11])
    whole, cut = (wordcost.score(part, {"v": section}, lexical=False) for part in (words, words[:2]))
    assert whole["v_phrase_known"][0] == 1
    assert whole["v_entropy"][1] == cut["v_entropy"][1]
    with pytest.raises(wordcost.InputError, match="counted twice"):
        wordcost.score(words, {"v": section | {"counts": [section["counts"]] * 2}})
    with pytest.warns(wordcost.WordcostWarning, match="always reworded"):
        wordcost.score(words, {"v": section | {"counts": write("d.tsv", "phrase\twording\tcount", rows[0])}})


def test_tables_are_not_paired_line_by_line_and_a_last_line_may_be_empty(cli, write):
    tables = [write(name, "group\ttext", "1\tThe dog ran.") for name in ("a.tsv", "b.tsv")]
    assert "Join them" in cli("paraphrase", "pairs", *tables).err
    texts = write("a.txt", "The dog ran.", "It fell."), write("b.txt", "The hound ran.", "")
    assert "The hound ran." in cli("paraphrase", "pairs", *texts).out


@quiet
@pytest.mark.shared
def test_the_shipped_model_knows_its_training_sentences(cli, write):
    lines = read_text(next(PUBLIC.rglob("mtref-dev.tsv*"))).split("\n")[:10]
    outcome = cli("paraphrase", "evaluate", write("some.tsv", *lines), "--no-catalogue", "--json")
    assert json.loads(outcome.out)["n_seen_pairs"] == 10
    assert "scores are too high" in outcome.err
