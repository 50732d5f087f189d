"""Damaged input, as fuzzing makes it, gets one message and no traceback."""

import io
import lzma
import random
import tarfile
import zipfile
from contextlib import suppress

import pytest

from wordcost import InputError
from wordcost.annotation.formats import read_documents
from wordcost.catalogue.definitions import read_definition
from wordcost.files.archive import read_members
from wordcost.files.source import read_source
from wordcost.language.lines import read_lines
from wordcost.paraphrase.pairs.gold import read_gold
from wordcost.paraphrase.resources.lexicon_files import Entries


def zipped(method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        archive.writestr("é.txt", "It rained.\n" * 3)
    return data.getvalue()


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
@pytest.mark.parametrize("read", [lambda path: read_members(path, (".txt",)), lambda path: read_lines(path, None, "")])
def test_any_byte_of_a_zip_archive_may_be_damaged(tmp_path, method, read):
    whole = zipped(method)
    for place in range(len(whole)):
        (tmp_path / "a.zip").write_bytes(whole[:place] + b"\xff" + whole[place + 1 :])
        with suppress(InputError):
            list(read(tmp_path / "a.zip"))


def test_a_zip_archive_that_lost_its_middle_is_named(tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped()[:10] + zipped()[42:])
    with pytest.raises(InputError, match="archive cannot be read"):
        list(read_members(tmp_path / "a.zip", (".txt",)))


def test_a_package_that_is_damaged_far_inside_is_named(tmp_path):
    with tarfile.open(fileobj=(tar := io.BytesIO()), mode="w") as archive:
        (member := tarfile.TarInfo("data.noun")).size = 300_000
        archive.addfile(member, io.BytesIO(random.Random(0).randbytes(150_000).hex().encode()))
    packed = lzma.compress(tar.getvalue(), preset=0)
    (tmp_path / "a.deb").write_bytes(b"!<arch>\n" + b"data.tar.xz".ljust(60) + packed[:-9000] + b"\xff" * 9000)
    with pytest.raises(InputError, match="package cannot be read"):
        Entries().read("wordnet", tmp_path / "a.deb")


def test_a_cell_in_the_far_corner_of_a_sheet_costs_no_memory(tmp_path):
    import openpyxl

    book = openpyxl.Workbook()
    for row in (["word", "time"], ["It", 200], [], ["fell", 250]):
        book.active.append(row)
    book.active["XFD200000"] = " "
    book.save(tmp_path / "t.xlsx")
    assert read_source(tmp_path / "t.xlsx").numbers("time").to_dict() == {2: 200, 4: 250}


@pytest.mark.parametrize("text", ["a = " + "[" * 5000, "a = " + "1" * 5000], ids=["deep", "long"])
def test_a_definition_beyond_the_limits_of_python_is_named(tmp_path, text):
    (tmp_path / "d.toml").write_text(text, "utf-8")
    with pytest.raises(InputError, match="not TOML"):
        read_definition(tmp_path / "d.toml")


def test_a_part_with_an_endless_number_is_only_a_name(tmp_path):
    (tmp_path / "d.conll").write_text(f"#begin document (a); part {'1' * 5000}\na 0 0 He PRP (1)\n", "utf-8")
    assert len(read_documents([tmp_path / "d.conll"])) == 1


@pytest.mark.parametrize("text", ["<sentence", '<sentence id="1"\n>', "<sentences></sentences>"])
def test_chunk_alignments_without_a_whole_tag_are_named(tmp_path, text):
    (tmp_path / "gold.wa").write_text(text, "utf-8")
    with pytest.raises(InputError, match="line 1: There is no whole sentence tag"):
        read_gold(tmp_path / "gold.wa")
