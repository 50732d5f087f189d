"""The entries of two experiments, fetched from a server on localhost."""

import gzip
import hashlib
import re
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pandas as pd
import pytest
import rdata
from helpers import SHARED
from recorded import experiment, linger

from wordcost import InputError, load_corpus, register_corpus
from wordcost.catalogue.definitions import entries
from wordcost.core.storage import digest
from wordcost.corpora.registry import READERS

RDA = "df_gg05e1_full.rda"


class Handler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def fetch(tmp_path, monkeypatch):
    """Load an entry, with its address changed to a server that has these files, and perhaps another checksum."""
    monkeypatch.setenv("WORDCOST_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("WORDCOST_DATA")
    monkeypatch.setattr(READERS, "_loaded", {})
    (served := tmp_path / "served" / "data").mkdir(parents=True)

    def load(entry, files, checksum=None):
        for name, content in files.items():
            (served / name).write_bytes(content)
        text = re.sub("https://.*/[0-9a-f]{40}/", address, entries()[entry].read_text("utf-8"))
        text = re.sub("[0-9a-f]{64}", checksum, text) if checksum else text
        (tmp_path / "local.toml").write_text(text, "utf-8")
        register_corpus("local", tmp_path / "local.toml")
        return load_corpus("local")

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=served.parent)) as server:
        address = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield load
        server.shutdown()


def test_sixty_files_of_linger_are_fetched_and_one_experiment_is_kept(fetch):
    people = experiment(n_participants=60)
    files = {f"{i}.dat": linger([trials], i).replace(" exp ", " RC1 ").encode() for i, trials in enumerate(people, 1)}
    corpus = fetch("husain-2014", files, digest(*(files[name] for name in sorted(files))))
    assert corpus.readings["reading_time"].tolist() == [
        time for trials in people for trial in trials if trial.kind == "exp" for time in trial.times
    ]
    assert (corpus.n_participants, corpus.citation[:6]) == (60, "Husain")


def test_an_r_data_file_is_fetched_and_read_without_words(fetch, tmp_path):
    rows = pd.DataFrame({"word_position": [2, 1, 1, 2], "rawRT": [420, 310, 330, 350], "subject": [1, 1, 2, 2]})
    rows = rows.assign(item=3, condition=pd.Categorical(["objgap"] * 2 + ["subjgap"] * 2), qcorrect=[1, 1, 0, 0])
    rdata.write_rda(tmp_path / RDA, {"df_gg05e1_full": rows}, compression="gzip")
    content = (tmp_path / RDA).read_bytes()
    corpus = fetch("grodner-gibson-2005", {RDA: content}, hashlib.sha256(gzip.decompress(content)).hexdigest())
    assert (corpus.has_words, corpus.readings["reading_time"].tolist()) == (False, [310, 420, 330, 350])
    assert corpus.trials[["item", "condition", "accuracy"]].to_numpy().tolist() == [
        ["3", "objgap", 1],
        ["3", "subjgap", 0],
    ]


def test_another_file_is_not_taken_for_the_r_data_file(tmp_path):
    (tmp_path / RDA).write_bytes(b"RDX2\nX\n" + bytes(40))
    with pytest.raises(InputError, match="not the R data file"):
        load_corpus("grodner-gibson-2005", path=tmp_path / RDA)


@pytest.mark.shared
def test_the_published_files_have_the_checksums_of_the_entries(fetch):
    data = SHARED / "data" / "experiments"
    files = {path.stem: gzip.decompress(path.read_bytes()) for path in (data / "linger-husain").glob("*.gz")}
    assert fetch("husain-2014", files).n_participants == 60
    assert fetch("grodner-gibson-2005", {RDA: (data / "grodner-gibson-2005" / RDA).read_bytes()}).n_participants == 42
