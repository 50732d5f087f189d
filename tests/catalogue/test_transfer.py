"""Refusals and broken transfers, and every entry of the catalogue, against a server on localhost."""

import gzip
import hashlib
import io
import re
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest

from wordcost import UnavailableError
from wordcost.catalogue.definitions import Catalogue
from wordcost.catalogue.downloads import Dataset, Resource
from wordcost.core.storage import digest
from wordcost.files.archive import read_members
from wordcost.files.disk import read_bytes

CONTENT = b"".join(b"%d\n" % number for number in range(50_000))


class Handler(BaseHTTPRequestHandler):
    """Each request takes the next of the server's `faults`: a status, `cut`, or None."""

    def do_GET(self):
        server, path = self.server, unquote(self.path)
        fault = server.faults.pop(0) if server.faults else None
        start = int(re.sub(r"\D", "", self.headers.get("Range", "0"))) if server.ranges else 0
        server.asked.append((path, start))
        whole = server.files[path]
        status = fault if isinstance(fault, int) else 416 if start >= len(whole) else 206 if start else 200
        body = whole[start:] if status < 300 else b""
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Retry-After", "0")
        if server.ranges:
            self.send_header("Accept-Ranges", "bytes")
            self.send_header("Content-Range", f"bytes {start}-{len(whole) - 1}/{len(whole)}")
        self.end_headers()
        self.wfile.write(body[: min(2**14, len(body) // 2)] if fault == "cut" else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDCOST_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("wordcost.catalogue.transfer.BACKOFF", 0)
    monkeypatch.setattr(Dataset, "_roots", lambda self: [self._cached("")])
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.faults, server.asked, server.ranges = [], [], True
        server.files = dict.fromkeys(["/a", "/b#1", "/c"], CONTENT)
        server.address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def toy(server, name="a", members=()):
    checksum = digest(*[CONTENT for _ in members]) if members else hashlib.sha256(CONTENT).hexdigest()
    resource = Resource(name, server.address if members else f"{server.address}/{name}", checksum, (), members)
    return Dataset("toy", "the toy corpus", "toy", "Free.", "A test.", (resource,))


@pytest.mark.parametrize("ranges", [True, False])
def test_refusals_and_broken_transfers_are_tried_again(server, tmp_path, ranges):
    server.faults, server.ranges = [429, 503, "cut", 500, "cut"], ranges
    path = toy(server).get("a")
    assert path.read_bytes() == CONTENT
    assert server.asked[-1] == ("/a", 2**15 if ranges else 0)
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [path]


def test_a_transfer_goes_on_for_as_long_as_it_makes_progress(server):
    server.faults = ["cut"] * 10
    assert toy(server).get("a").read_bytes() == CONTENT


@pytest.mark.parametrize(("status", "requests"), [(404, 1), (429, 6)])
def test_a_lasting_refusal_is_named(server, status, requests):
    server.faults = [status] * 20
    with pytest.raises(UnavailableError, match=f"the server says {status}"):
        toy(server).get("a")
    assert len(server.asked) == requests


def test_a_later_run_continues_where_one_failed(server):
    dataset = toy(server, "all.tar.gz", ("a", "b#1", "c"))
    server.faults = [None, "cut", 403]
    with pytest.raises(UnavailableError, match=r"pack the 3 files from http.* named all\.tar\.gz"):
        dataset.get("all.tar.gz")
    server.asked.clear()
    assert [data for _, data in read_members(dataset.get("all.tar.gz"), ("",))] == [CONTENT] * 3
    assert server.asked == [("/b#1", 2**14), ("/c", 0)]


def test_a_part_that_is_longer_than_the_file_is_begun_again(server):
    server.faults, server.files["/a"] = ["cut", 404], b"x" * 50_000
    dataset = toy(server)
    with pytest.raises(UnavailableError):
        dataset.get("a")
    server.faults, server.files["/a"] = [416], CONTENT
    assert dataset.get("a").read_bytes() == CONTENT


def test_two_runs_at_once_download_once(server):
    with ThreadPoolExecutor(2) as pool:
        assert [path.read_bytes() for path in pool.map(toy(server).get, "aa")] == [CONTENT] * 2
    assert len(server.asked) == 1


def test_a_damaged_archive_in_the_cache_is_fetched_again(server):
    dataset = toy(server, "all.tar.gz", ("a", "c"))
    path = dataset.get("all.tar.gz")
    path.write_bytes(path.read_bytes()[:500])
    assert dataset.resources[0].is_published(dataset.get("all.tar.gz"))


def test_a_page_in_place_of_an_archive_is_named(server):
    server.files["/a.zip"] = b"<html>Please log in</html>"
    dataset = replace(toy(server), resources=(Resource("a", f"{server.address}/a.zip", "0" * 64),))
    with pytest.raises(UnavailableError, match="not the zip archive"):
        dataset.get("a")


def test_progress_is_shown_in_a_terminal(server, monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stderr", terminal)
    monkeypatch.setenv("TERM", "xterm")
    toy(server).get("a")
    assert "a (MB)" in terminal.getvalue()


# The mirror has what is inside these, or an older file, and not the published bytes.
NOT_IN_THE_MIRROR = {"wordnet-base_3.0-37_all.deb", "mythes-fr_7.5.0-1_all.deb", "processed_RTs.tsv"}


def published(resources, copies):
    """What each address holds. Zip archives are made again from their members."""
    files, zipped = {}, {}
    for resource in resources:
        address, copy = unquote(urlsplit(resource.url).path), copies[resource.name]
        if resource.members:
            inside = {path.as_posix().removesuffix(".gz"): data for path, data in read_members(copy, ("",))}
            for member in resource.members:
                (files[f"{address}/{member}"],) = [data for name, data in inside.items() if name.endswith(f"/{member}")]
        elif resource.gather:
            zipped[address] = {
                f"x/a2/data/Hansard/Training/{path.name}": data for path, data in read_members(copy, ("",))
            }
        elif resource.is_zipped:
            zipped.setdefault(address, {})[f"folder/{resource.name}"] = read_bytes(copy)
        else:
            files[address] = copy.read_bytes() if address.endswith(".gz") else read_bytes(copy)
    for address, members in zipped.items():
        with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
            for name, data in members.items():
                archive.writestr(name, data)
        files[address] = stream.getvalue()
    return files


@pytest.fixture
def copies(name):
    dataset = Catalogue()[name][0]
    return {one.name: dataset.find(one.name) for one in dataset.resources if one.name not in NOT_IN_THE_MIRROR}


@pytest.mark.shared
@pytest.mark.parametrize("name", [name for name in Catalogue() if name not in ("wordnet", "thesaurus")])
def test_every_entry_downloads(name, copies, server):
    dataset = Catalogue()[name][0]
    resources = [one for one in dataset.resources if one.name in copies]
    server.files, server.faults = published(resources, copies), [429, "cut"]
    local = tuple(replace(one, url=server.address + urlsplit(one.url).path) for one in resources)
    for resource in local:
        assert resource.checksum(replace(dataset, resources=local).get(resource.name)) == resource.sha256


def test_a_file_that_is_published_compressed_is_checked_by_its_content(server):
    server.files["/a.gz"] = gzip.compress(CONTENT)
    assert read_bytes(toy(server, "a.gz").get("a.gz")) == CONTENT
