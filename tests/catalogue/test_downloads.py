"""Downloads, against a server on localhost."""

import gzip
import hashlib
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from wordcost import UnavailableError, WordcostWarning
from wordcost.catalogue.downloads import Dataset, Resource
from wordcost.core.storage import digest
from wordcost.files.archive import read_members

CONTENT = b"word\trt\n" + b"a\t1\n" * 500


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        body = CONTENT + b"x" if server.fault == "changed" else CONTENT
        server.requests += 1
        if self.path.endswith(".zip"):
            stream = io.BytesIO()
            with zipfile.ZipFile(stream, "w") as archive:
                for name in ("inner/a.tsv", "b.tsv"):
                    archive.writestr(name, body)
            body = stream.getvalue()
        self.send_response(404 if server.fault == "gone" else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:100] if server.fault == "cut" else body)

    def log_message(self, *_):
        pass


@pytest.fixture(params=["file.tsv", "all.zip"])
def server(request, tmp_path, monkeypatch):
    monkeypatch.setenv("WORDCOST_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("WORDCOST_DATA")
    monkeypatch.setattr("wordcost.catalogue.transfer.BACKOFF", 0)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.fault, server.requests = None, 0
        address = f"http://127.0.0.1:{server.server_port}/{request.param}"
        resources = tuple(Resource(name, address, hashlib.sha256(CONTENT).hexdigest()) for name in ("a.tsv", "b.tsv"))
        server.dataset = Dataset("toy", "the toy corpus", "reading/toy", "Free for tests.", "A test.", resources)
        monkeypatch.setattr("wordcost.corpora.registry.CATALOGUE", {"toy": (server.dataset, ("toy",))})
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_corpus_is_fetched_once_after_its_licence_is_shown(cli, server):
    assert "Free for tests.\n  Cite:       A test.\n  Files here: 0 of 2" in cli("data", "list").out
    assert "Licence: Free for tests." in cli("data", "fetch", "toy").err
    asked = server.requests
    assert server.dataset.get("b.tsv").read_bytes() == CONTENT
    assert server.requests == asked


@pytest.mark.parametrize(("fault", "message"), [("cut", "cut off"), ("changed", "wrong checksum"), ("gone", "404")])
def test_a_failed_download_keeps_nothing_and_can_be_repeated(cli, server, tmp_path, fault, message):
    server.fault = fault
    outcome = cli("data", "fetch", "toy")
    assert outcome.status == 2
    assert message in outcome.err
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    server.fault = None
    assert cli("data", "fetch", "toy").status == 0


def test_a_damaged_copy_in_the_cache_is_fetched_again(server):
    server.dataset.get("a.tsv").write_bytes(b"damaged")
    assert server.dataset.get("a.tsv").read_bytes() == CONTENT


def test_the_mirror_comes_first_and_is_checked(server, tmp_path, monkeypatch):
    monkeypatch.setenv("WORDCOST_DATA", str(tmp_path))
    folder = tmp_path / "reading" / "toy"
    folder.mkdir(parents=True)
    (folder / "a.tsv.gz").write_bytes(gzip.compress(CONTENT))
    (folder / "b.tsv").write_bytes(b"edited")
    assert server.dataset.get("a.tsv") == folder / "a.tsv.gz"
    with pytest.warns(WordcostWarning, match="differs from the published file"):
        server.dataset.get("b.tsv")
    assert server.requests == 0


def test_a_folder_of_files_is_checked_as_one_however_it_is_packed(server, tmp_path):
    resource = Resource(
        "all.tar.gz", f"http://127.0.0.1:{server.server_port}", digest(CONTENT, CONTENT), (), ("x", "y")
    )
    dataset = Dataset("trees", "the toy trees", "trees", "Free for tests.", "A test.", (resource,))
    server.fault = "changed"
    with pytest.raises(UnavailableError, match="wrong checksum"):
        dataset.get("all.tar.gz")
    server.fault = None
    assert [(name.name, data) for name, data in read_members(dataset.get("all.tar.gz"), ("",))] == [
        ("x", CONTENT),
        ("y", CONTENT),
    ]
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as archive:
        archive.writestr("a/y", CONTENT)
        archive.writestr("b/x", CONTENT)
    assert resource.checksum(tmp_path / "other.zip") == resource.sha256
