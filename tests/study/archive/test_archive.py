"""An archive runs again to the same numbers, in wordcost and in R, and names nobody."""

import gzip
import hashlib
import json
import shutil
import subprocess
import zipfile

import numpy as np
import pandas as pd
import pytest
import tomli_w
from designs import experiment, latin_square
from helpers import MATERIAL, quiet, readings

import wordcost
from wordcost.study.archive.numbers import check_same

pytestmark = quiet
NAMES = ["alice_smith", "Bob Jones", "chloé", "=dan+1", "eve@example.org", "farid", "greta", "hiroshi"]
SECRETS = [*NAMES, "192.0.2.7", "diagnosis"]


def write_study(folder, corpus=(), **keys):
    """Named readers in a file named after one of them, with private columns, and predictors that need files."""
    folder.mkdir()
    table = readings()
    number = table["participant"].str[1:].astype(int)
    table = table.assign(participant=np.array(NAMES)[number], age=20 + number**2, ip="192.0.2.7", diagnosis=number % 2)
    table.to_csv(folder / "alice_smith.csv", index=False)
    for name in ("training-en.txt", "coreference-en.conllu"):
        shutil.copy(MATERIAL / name, folder)
    settings = {
        "format": 2,
        "corpora": {"lab": {"path": "alice_smith.csv", "language": "en", "simulated": True, **dict(corpus)}},
        "predictors": {
            "ngram": {"kind": "ngram", "train": str(folder / "training-en.txt")},
            "pronoun": {"kind": "anaphora", "annotation": "coreference-en.conllu"},
        },
        "analysis": {
            "baseline": "length + age + (1 | participant)",
            "participant_slopes": False,
            "models": {"ngram": "+ ngram_surprisal", "pronoun": "+ pronoun_entropy"},
            "exclude": {"where": {"participant": "greta"}, "outlier_sd": 2.5, "sentence_last": True},
            "held_out": True,
            "folds": 2,
        },
    }
    (folder / "study.toml").write_text("# Greta (greta) fell asleep.\n" + tomli_w.dumps(settings | keys), "utf-8")
    return folder / "study.toml"


def unpacked(path):
    with zipfile.ZipFile(path) as packed:
        packed.extractall(path.parent)
    return path.with_suffix("")


def contents(folder):
    """Every file as text, whatever its format."""
    readers = {".parquet": lambda path: pd.read_parquet(path).to_csv()}
    readers[".gz"] = lambda path: gzip.decompress(path.read_bytes()).decode()
    return {
        path.relative_to(folder).as_posix(): readers.get(path.suffix, lambda path: path.read_text("utf-8"))(path)
        for path in folder.rglob("*")
        if path.is_file()
    }


def found(secrets, folder):
    return [(name, secret) for name, text in contents(folder).items() for secret in secrets if secret in name + text]


def assert_same(first, second):
    assert [one.id for one in first.analyses] == [one.id for one in second.analyses]
    for one, other in zip(first.analyses, second.analyses, strict=True):
        for name in ("comparison", "effects", "ledger"):
            pd.testing.assert_frame_equal(getattr(one, name), getattr(other, name), rtol=1e-4)


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    """The original's results, and its archive, once the original's folder is gone."""
    folder = tmp_path_factory.mktemp("archive")
    study = write_study(folder / "mine")
    original = wordcost.run(study, report=False)
    with pytest.warns(wordcost.WordcostWarning) as caught:
        path = wordcost.archive(study, folder / "paper.zip")
    shutil.rmtree(study.parent)
    return original, unpacked(path), [str(one.message) for one in caught]


def test_it_runs_again_to_the_same_numbers_with_an_empty_cache(packed, tmp_path, monkeypatch, no_figures):
    original, folder, _ = packed
    monkeypatch.setenv("WORDCOST_CACHE", str(tmp_path / "cache"))
    again = wordcost.run(folder / "study.toml", out=tmp_path / "again")
    assert_same(original, again)
    first, second = (pd.DataFrame(one.analyses[0].to_dict()["held_out"]) for one in (original, again))
    assert len(first) == 2
    pd.testing.assert_frame_equal(first, second, rtol=1e-4)
    stated = pd.read_csv(folder / "numbers.csv").query("quantity == 'log_likelihood'").set_index("model")
    fits = again.analyses[0].fits
    assert stated["value"][list(fits)].tolist() == pytest.approx([fit.log_likelihood for fit in fits.values()])
    assert stated["simulated"].all()
    assert "Seminck" in (again.folder / "methods/methods.md").read_text("utf-8")


@pytest.mark.r
def test_its_r_script_gives_the_originals_likelihoods(packed):
    original, folder, _ = packed
    printed = subprocess.check_output(["Rscript", "r/lab-word-reading_time.R"], cwd=folder, encoding="utf-8")
    analysis = original.analyses[0].to_dict()
    own = [fit["log_likelihood"] for key in ("models", "paired_models", "reml_models") for fit in analysis[key]]
    assert [float(line.split()[-2]) for line in printed.splitlines()[1:-1]] == pytest.approx(own, abs=0.01)


def test_it_holds_no_name_no_unused_column_and_no_path_of_the_authors(packed):
    _, folder, warnings = packed
    assert found([*SECRETS, str(folder.parent)], folder) == []
    assert pd.read_csv(folder / "r/lab-word-reading_time.tsv.gz", sep="\t")["participant"].nunique() == 7
    assert [text for text in warnings if "identifies anyone: age." in text]
    assert "Its readers are simulated." in (folder / "README.md").read_text("utf-8")
    manifest = json.loads((folder / "manifest.json").read_text("utf-8"))
    assert manifest["corpora"][0]["predictors"]["ngram"]["kind"] == "ngram"
    names = contents(folder).keys() - {"manifest.json"}
    assert manifest["archive"]["files"] == {n: hashlib.sha256((folder / n).read_bytes()).hexdigest() for n in names}


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("data/lab/corpus-readings.parquet", lambda data: data[:-9], "has changed"),
        ("data/lab/corpus.json", lambda data: data.replace(b'"format": 1', b'"format": 2'), "upgrade wordcost"),
        ("data/lab/predictors/ngram.json", lambda data: data.replace(b'"words": "', b'"words": "0'), "other words"),
        ("data/lab/predictors/ngram.json", lambda data: data[:50], "not a file of an archive"),
    ],
)
def test_a_damaged_file_gives_one_error(packed, tmp_path, cli, name, damage, cause):
    folder = shutil.copytree(packed[1], tmp_path / "copy")
    (folder / name).write_bytes(damage((folder / name).read_bytes()))
    outcome = cli("run", folder / "study.toml", "--no-report")
    assert outcome.status == 2
    assert cause in outcome.err.split(name.rpartition("/")[2])[1]


@pytest.mark.parametrize(
    ("corpus", "keys", "reason"),
    [({}, {"show_text": False}, "show_text = false"), ({"name": "lent"}, {}, "Do not pass on.")],
)
def test_a_private_or_licensed_corpus_stays_out(tmp_path, cli, corpus, keys, reason):
    (tmp_path / "lent.toml").write_text('title = "x"\nlicence = "CC BY 4.0. Do not pass on."\n[corpora.lent]', "utf-8")
    wordcost.register_corpus("lent", tmp_path / "lent.toml")
    outcome = cli("archive", write_study(tmp_path / "mine", corpus, **keys), "--out", tmp_path / "paper.zip")
    folder = unpacked(tmp_path / "paper.zip")
    assert found([*SECRETS, "ferry", "harbour", str(tmp_path)], folder) == []
    assert [name for name in contents(folder) if "corpus" in name or name.endswith(".gz")] == []
    assert {"study.toml", "manifest.json", "numbers.csv", "r/lab-word-reading_time.R"} <= contents(folder).keys()
    assert reason in outcome.err
    assert reason in (folder / "README.md").read_text("utf-8")


def test_a_number_that_changes_stops_the_archive(packed):
    record = packed[0]._record
    (analysis,) = record.analyses
    models = [fit.changed(log_likelihood=fit.log_likelihood + 0.02) for fit in analysis.models]
    with pytest.raises(wordcost.StudyError, match="baseline, log_likelihood"):
        check_same(record, record.changed(analyses=[analysis.changed(models=models)]))


def test_an_experiment_runs_again_with_its_table_of_regions(tmp_path):
    settings = experiment(tmp_path, latin_square(), factors="condition", models={}, contrasts={})
    again = wordcost.run(unpacked(wordcost.archive(settings, tmp_path / "paper.zip")), report=False)
    original = wordcost.run(settings, report=False)
    assert_same(original, again)
    assert again.to_dict()["designs"] == original.to_dict()["designs"]


def test_fixations_run_again(tmp_path):
    random, table = np.random.default_rng(0), readings(n_participants=4)
    fixations = table.loc[table.index.repeat(random.integers(0, 3, len(table)))].drop(columns="reading_time")
    fixations.assign(duration=random.integers(120, 350, len(fixations))).to_csv(tmp_path / "fix.csv", index=False)
    table[["text_id", "position", "word"]].drop_duplicates().to_csv(tmp_path / "words.csv", index=False)
    corpus = {"format": "fixations", "path": tmp_path / "fix.csv", "texts": tmp_path / "words.csv", "language": "en"}
    analysis = {"measures": ["go_past", "skipped"], "baseline": "length + (1 | participant)"}
    settings = {"format": 2, "corpora": {"eyes": corpus | {"simulated": True}}, "analysis": analysis}
    again = wordcost.run(unpacked(wordcost.archive(settings, tmp_path / "paper.zip")), report=False)
    assert_same(wordcost.run(settings, out=tmp_path / "first", report=False), again)


def test_nothing_is_written_if_the_archive_would_give_other_numbers(tmp_path, cli):
    study = write_study(tmp_path / "mine", predictors={}, analysis={"baseline": "I(participant == 'greta')"})
    outcome = cli("archive", study, "--out", tmp_path / "paper.zip")
    assert (outcome.status, list(tmp_path.glob("*.zip"))) == (2, [])
    assert "Name participants only in" in outcome.err
    assert "ends in .zip" in cli("archive", study, "--out", study).err


@pytest.mark.shared
@pytest.mark.parametrize(("name", "is_included"), [("husain-2014", True), ("ucl-word-means", False)])
def test_a_public_corpus_is_included_only_under_an_open_licence(tmp_path, name, is_included):
    settings = {"format": 2, "corpora": {"public": {"name": name}}, "analysis": {"baseline": "position"}}
    folder = unpacked(wordcost.archive(settings, tmp_path / "paper.zip"))
    assert (folder / "data/public/corpus.json").exists() == bool(list(folder.glob("r/*.gz"))) == is_included
    again = wordcost.run(folder, report=False)
    assert_same(wordcost.run(settings, out=tmp_path / "first", report=False), again)
