"""Tables as R, Excel and Parquet's writers leave them."""

import csv
import datetime
import subprocess
import sys
import time
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as parquet
import pytest

from wordcost import InputError, WordcostWarning
from wordcost.files.archive import read_members
from wordcost.files.disk import MAX_BYTES, read_text
from wordcost.files.source import read_source

WORDS = ['"Well,"', "she", 'said"', "a\\b", "NA"]
TIMES = [201.5, np.nan, 300, 4, 5]


def table(folder, text, expected=("word", "rt")):
    (folder / "t.txt").write_text(text, "utf-8")
    return read_source(folder / "t.txt", expected)


def write_table(sep, row_names, quote, dec):
    """What R's write.table gives. `quote` is how it writes a quotation mark within a cell, or None for no quoting."""

    def quoted(text):
        return '"' + text.replace('"', quote) + '"' if quote else text

    rows = [[quoted("word"), quoted("rt")]]
    for name, word, rt in zip(row_names or WORDS, WORDS, TIMES, strict=True):
        cells = [quoted(word), f"{rt:g}".replace("nan", "NA").replace(".", dec)]
        rows.append([quoted(name), *cells] if row_names else cells)
    return "".join(sep.join(row) + "\n" for row in rows)


@pytest.mark.parametrize("row_names", [None, ["1", "2", "2.1", "7", "9"], list("abcde")])
@pytest.mark.parametrize("quote", ['\\"', '""'])
@pytest.mark.parametrize(("sep", "dec"), [(" ", "."), (" ", ","), ("\t", "."), (",", "."), (";", ",")])
def test_write_table_with_quotes(tmp_path, sep, dec, quote, row_names):
    source = table(tmp_path, write_table(sep, row_names, quote, dec))
    assert source.text("word").tolist() == WORDS
    np.testing.assert_array_equal(source.numbers("rt"), TIMES)


@pytest.mark.parametrize("row_names", [None, list("12345")])
@pytest.mark.parametrize("sep", " \t")
@pytest.mark.parametrize("expected", [(), ("word", "rt")])
def test_write_table_without_quotes(tmp_path, sep, row_names, expected):
    source = table(tmp_path, write_table(sep, row_names, None, "."), expected)
    assert source.cells.to_dict("list") == {"word": WORDS, "rt": ["201.5", "NA", "300", "4", "5"]}


def test_columns_may_be_lined_up_with_spaces_but_not_left_empty(tmp_path):
    assert table(tmp_path, " word   rt\n    a  200\nsaid,   31\n").cells.to_numpy().tolist()[1] == ["said,", "31"]
    with pytest.raises(InputError, match="line 3: This row has 2 cells"):
        table(tmp_path, "word n rt\na 1 200\nb  310\n")


def test_spaces_in_titles_and_sentences_separate_nothing(tmp_path):
    assert table(tmp_path, "word rt of March\nword,rt\na b,1\n").text("word").tolist() == ["a b"]
    assert table(tmp_path, "target word\nice cream\n", ["target_word"]).cells.shape == (1, 1)


def test_a_backslash_may_end_a_cell(tmp_path):
    assert table(tmp_path, '"word","rt"\n"a\\",1\n').text("word").tolist() == ["a\\"]


def test_only_rs_unquoted_na_is_missing_among_names(tmp_path):
    assert table(tmp_path, '"word","rt"\n"a",1\nNA,2\n').identifiers("word").isna().tolist() == [False, True]
    assert table(tmp_path, '"word","rt"\n"a",1\n"NA",2\n').identifiers("word").tolist() == ["a", "NA"]
    assert table(tmp_path, "word,rt\na,1\nNA,2\n").identifiers("word").tolist() == ["a", "NA"]


@pytest.mark.parametrize(
    ("method", "cells", "expected"),
    [
        ("identifiers", "7 7.0 8.0 007 nan <NA>", ["7", "7", "8", "007", None, None]),
        ("identifiers", "1 1.0 1.1", ["1", "1.0", "1.1"]),
        ("levels", "2 4 None NA", ["2", "4", "None", None]),
        ("levels", "0 1 -", ["0", "1", "-"]),
        ("levels", "TRUE FALSE none", ["TRUE", "FALSE", "none"]),
        ("levels", "1.1 1.10 2", ["1.1", "1.10", "2"]),
        ("levels", "10 2 2.0 NA", [10, 2, 2, None]),
        ("extra", "2 4 None NA", ["2", "4", "None", None]),
        ("extra", "0 1 None", [0, 1, None]),
        ("extra", "1 2 3 4 5 6 7 -", [1, 2, 3, 4, 5, 6, 7, None]),
        ("typed", "2 4 None", [2, 4, None]),
        ("flags", "TRUE F faux 0.5 - None", [1, 0, 0, 0.5, None, None]),
    ],
)
def test_levels_and_missing_values(tmp_path, method, cells, expected):
    values = getattr(table(tmp_path, "word\trt\n" + "".join(f"w\t{cell}\n" for cell in cells.split())), method)("rt")
    assert [None if pd.isna(value) else value for value in values] == expected


@pytest.mark.parametrize("method", ["typed", "extra", "levels", "identifiers"])
def test_parquet_keeps_the_order_of_categories_and_its_nan_is_missing(tmp_path, method):
    load = pa.array(pd.Categorical(["10", "None", "2", None], ["None", "unused", "2", "10"], ordered=True))
    columns = {"load": load, "subject": pa.array([1.0, np.nan, 2.0, 2.0], from_pandas=False)}
    parquet.write_table(pa.table(columns), tmp_path / "t.parquet", row_group_size=2)
    read = getattr(read_source(tmp_path / "t.parquet"), method)
    assert (read("load").cat.categories.tolist(), read("load").cat.codes.tolist()) == (
        ["None", "2", "10"],
        [2, 0, 1, -1],
    )
    assert read("subject").isna().tolist() == [False, True, False, False]


def workbook(folder, cells, number_format="General"):
    book = openpyxl.Workbook()
    for row in [["Title"], [], ["n", "x"], *enumerate(cells)]:
        book.active.append(row)
    book.active.cell(book.active.max_row, 2).number_format = number_format
    book.save(folder / "t.xlsx")
    return read_source(folder / "t.xlsx", ["n", "x"])


@pytest.mark.parametrize(
    ("cell", "number_format"),
    [(False, "General"), (0.25, "0%"), (1, "0%"), (5, "$#,##0"), (datetime.date(2024, 1, 2), "d-mmm"), ("#NAME?", "@")],
)
def test_a_word_that_excel_retyped_is_refused(tmp_path, cell, number_format):
    with pytest.raises(InputError, match=r"line 6: .* what Excel made .* as Text"):
        workbook(tmp_path, ["about", 1984, cell], number_format).labels("x")


def test_a_decimal_number_among_words_is_doubted_and_a_whole_column_of_truths_is_not(tmp_path):
    with pytest.warns(WordcostWarning, match="line 5, so 3.10"):
        workbook(tmp_path, ["about", 2.5]).labels("x")
    assert workbook(tmp_path, [True, False]).labels("x").tolist() == ["True", "False"]


def test_only_a_workbooks_text_can_be_an_ambiguous_number(tmp_path):
    assert workbook(tmp_path, [250, 310, 301.375, "2,5"]).numbers("x").tolist() == [250, 310, 301.375, 2.5]
    with pytest.raises(InputError, match=r"line 7: .*thousands separator"):
        workbook(tmp_path, [250, 310, 301.5, "1.250"]).numbers("x")


@pytest.mark.parametrize(
    ("member", "kind"), [("word/document.xml", "Word document"), ("content.xml", "OpenDocument"), ("t.csv", "zip")]
)
def test_another_kind_of_archive_is_named(tmp_path, member, kind):
    with zipfile.ZipFile(tmp_path / "t", "w") as archive:
        archive.writestr(member, "")
    with pytest.raises(InputError, match=f"This is an? {kind}"):
        read_source(tmp_path / "t")


@pytest.mark.parametrize("part", ["word,rt\na,1\nb,2\n", '"word" "rt"\n"1" "a" 1\n"2" "b" 2\n'])
def test_files_may_be_joined_with_their_headers(tmp_path, part):
    with pytest.warns(WordcostWarning, match="header comes again on line 4"):
        assert table(tmp_path, part * 2).numbers("rt").to_dict() == {2: 1, 3: 2, 5: 1, 6: 2}


def test_files_joined_with_their_columns_in_another_order_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"line 3: .*another order"):
        table(tmp_path, "word,rt\n1,1\nrt,word\n2,2\n")


def test_a_long_cell_is_read_and_the_processs_limit_is_left_alone(tmp_path):
    before = csv.field_size_limit()
    assert len(table(tmp_path, f'word,rt\n"{"a," * before}",1\n').text("word")[2]) == 2 * before
    assert csv.field_size_limit() == before
    code = "import csv; n = csv.field_size_limit(); import wordcost.files.source; assert csv.field_size_limit() == n"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("read", [read_source, read_text, lambda path: next(read_members(path.parent, (".txt",)))])
def test_a_file_beyond_the_limit_is_refused_at_once(tmp_path, read):
    (tmp_path / "a.txt").touch()
    with (tmp_path / "big.txt").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    start = time.process_time()
    with pytest.raises(InputError, match="limit of 2,048 MB"):
        read(tmp_path / "big.txt")
    assert time.process_time() - start < 2
    (tmp_path / "big.txt").unlink()
