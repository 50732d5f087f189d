"""Definition files: wordcost's own, and a user's."""

import hashlib
import re
import subprocess
import sys

import pytest

import wordcost
from wordcost import InputError, StudyError
from wordcost.catalogue.definitions import cited_as, definition, entries
from wordcost.corpora.registry import CATALOGUE, READERS, parse_reader

TIMES = "who,text_id,position,word,RT,gaze\np1,a,1,Dogs,310,200\np1,a,2,bark.,420,220\n"
DEFINITION = """
title = "a pilot"
citation = "Our corpus (2025)."
licence = "CC0."
[corpora.pilot]
path = "times.csv"
language = "en"
conventions = "eyelink"
columns = { participant = "who", reading_time = "RT" }
headers = { first_pass = ["FPRT", "gaze"], go_past = "RPD" }
exclude = { min_duration = 80 }
"""


@pytest.fixture
def register(tmp_path, monkeypatch):
    monkeypatch.setattr(READERS, "_loaded", {})

    def register(text, name="pilot"):
        (tmp_path / "times.csv").write_text(TIMES, "utf-8")
        (tmp_path / "pilot.toml").write_text(text, "utf-8")
        wordcost.register_corpus(name, tmp_path / "pilot.toml")

    return register


def test_every_entry_is_valid_and_every_download_has_its_credits():
    assert all(definition(name).title for name in entries())
    assert all(dataset.licence and dataset.citation for dataset, _ in CATALOGUE.values())
    assert "dundee" not in CATALOGUE


def test_every_address_on_github_is_that_of_a_commit():
    urls = [one.url for dataset, _ in CATALOGUE.values() for one in dataset.resources]
    assert [url for url in urls if "github" in url and not re.search("/[0-9a-f]{40}[/.]", url)] == []


def test_a_corpus_is_cited_by_any_of_its_names():
    assert cited_as("ucl") == cited_as("ucl-eyetracking") == ("the UCL corpus", ("frank2013",))
    assert [cited_as(name)[1] for name in ("gum", "democrat", "french-treebank")] == [
        ("zeldes2017",),
        ("landragin2016",),
        ("rauzy2012", "abeille2003"),
    ]
    assert cited_as("popeye") is None


def test_using_one_reader_imports_no_other():
    code = "import sys; from wordcost.corpora.registry import READERS; READERS['dundee']; print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True, encoding="utf-8"
    ).stdout.split()
    assert [name for name in modules if ".corpora.formats." in name] == ["wordcost.corpora.formats.dundee"]


def test_a_users_definition_gives_defaults_that_can_be_overruled(register):
    register(DEFINITION)
    corpus = wordcost.load_corpus("pilot")
    assert (corpus.citation, corpus.licence, corpus.conventions) == ("Our corpus (2025).", "CC0.", "eyelink")
    assert corpus.exclude == {"min_duration": 80}
    assert corpus.readings[["reading_time", "first_pass"]].to_numpy().tolist() == [[310, 200], [420, 220]]
    changed = wordcost.load_corpus("pilot", language="fr", columns={"reading_time": "gaze"})
    assert (changed.readings["reading_time"].tolist(), changed.texts["language"][0]) == ([200, 220], "fr")


def test_a_published_file_is_looked_for_only_when_the_corpus_is_loaded(register, tmp_path, monkeypatch):
    checksum = hashlib.sha256(TIMES.encode()).hexdigest()
    register(f'{DEFINITION}[[files]]\nname = "times.csv"\nurl = "http://127.0.0.1/times.csv"\nsha256 = "{checksum}"')
    monkeypatch.setenv("WORDCOST_DATA", str(tmp_path))
    reader = parse_reader({"name": "pilot"}, tmp_path, ())
    assert reader.public_files() == []
    (mirror := tmp_path / "reading" / "pilot").mkdir(parents=True)
    (mirror / "times.csv").write_bytes(TIMES.encode())
    assert len(reader.load().readings) == 2
    assert reader.public_files() == [("pilot", "times.csv", mirror / "times.csv")]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("language", "langage", "Unknown key 'langage'. Did you mean 'language'"),
        ("licence", "license", "Unknown key 'license'"),
        ("go_past", "gopast", "Did you mean 'go_past'"),
        ('language = "en"', 'format = "tabel"', "Did you mean 'table'"),
        ('"times.csv"', "3", "path = 3"),
        ('"CC0."', "CC0", "not TOML.*line 4"),
        ("[corpora.pilot]", '[[files]]\nname = "../x"\n[corpora.pilot]', r"name = '../x' in \[files\]"),
        ("[corpora.pilot]", "[corpora.a]\n[corpora.b]", r"no section \[corpora.pilot\]"),
    ],
)
def test_a_mistake_in_a_definition_is_named_with_its_file(register, old, new, message):
    with pytest.raises(InputError, match=f"pilot.toml: .*{message}"):
        register(DEFINITION.replace(old, new))


def test_a_definition_cannot_replace_a_built_in_corpus(register):
    with pytest.raises(StudyError, match="wordcost's own"):
        register(DEFINITION, "dundee")
