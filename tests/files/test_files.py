"""Tables as people save them."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordcost import InputError
from wordcost.core.storage import writing
from wordcost.files.disk import read_bytes
from wordcost.files.export import write_csv
from wordcost.files.source import read_source

WORDS = ["NA", "None", "007", "été", "true", "said,", '"Hi', 'you"', "a;b"]
TIMES = [201.5, 1300.25, np.nan, 4.0, -5.5, 6.0, 7.0, 8.0, 9.0]
CLEAN = pd.DataFrame({"word": WORDS, "rt": TIMES})
CSV = CLEAN.to_csv(index=False, lineterminator="\n")


def binary(method, **options):
    stream = io.BytesIO()
    getattr(CLEAN, method)(stream, index=False, **options)
    return stream.getvalue()


SAVED = {
    "clean": CSV.encode(),
    "bom": CSV.encode("utf-8-sig"),
    "utf-16": CLEAN.to_csv(index=False, sep="\t").encode("utf-16"),
    "crlf": CSV.replace("\n", "\r\n").encode(),
    "cr": CSV.replace("\n", "\r").encode(),
    "decomposed": CSV.replace("é", "e\u0301").encode(),
    "french excel": CLEAN.to_csv(index=False, sep=";", decimal=",").encode(),
    "tabs unquoted": CLEAN.to_csv(index=False, sep="\t", quoting=csv.QUOTE_NONE, quotechar="`").encode(),
    "all quoted": CLEAN.to_csv(index=False, sep="\t", quoting=csv.QUOTE_ALL, na_rep="NA").encode(),
    "titles": ("Reading times, March\n\nword\n" + CSV).encode(),
    "empty rows": CSV.replace("\n", "\n,\n\n").encode(),
    "headers": CSV.replace("word,rt", " Word , RT").encode(),
    "trailing": CSV.replace("\n", ",\n").encode(),
    "row numbers": CLEAN.set_axis(range(1, 10)).to_csv(index_label=False).encode(),
    "gzip": gzip.compress(CSV.encode()),
    "xlsx": binary("to_excel", startrow=2),
    "parquet": binary("to_parquet"),
}


def source(tmp_path, content, **options):
    path = tmp_path / "table"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_source(path, ["word", "rt"], **options)


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_table(tmp_path, way):
    table = source(tmp_path, SAVED[way])
    assert table.text("word").tolist() == WORDS
    np.testing.assert_array_equal(table.numbers("rt"), TIMES)


def test_a_declared_encoding_is_used_and_an_undeclared_one_is_not_guessed(tmp_path):
    assert source(tmp_path, CSV.encode("cp1252"), encoding="cp1252").text("word").tolist() == WORDS
    with pytest.raises(InputError, match="line 5: The file is not UTF-8"):
        source(tmp_path, CSV.encode("cp1252"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("word,rt\n", "no rows"),
        ("word,rt,rt\na,1,2\n", "line 1: Two columns"),
        ("word,rt\na,1\n\nsaid,,2\n", "line 4: This row has 3 cells"),
        ("word,rt\na,1\nb", "line 3: This row has 1 cells"),
        ('word,rt\n"Hi,1\nthere,2\n', "line 2: A quotation mark"),
        ('word,rt\n"Hi,1\nthere",2\n', "line 2: A quotation mark"),
        ("word,rt\na,1\nb,2O5\n", "line 3: The value '2O5'"),
        ("word,rt\na,1\nb,inf\n", "line 3: The value 'inf'"),
        ("word;rt\na;1,234\nb;200\n", "line 2: .* thousands separator"),
        ("word;rt\na;1.234\nb;200\n", "line 2: .* thousands separator"),
        ("word\trt\na\t1.250\nb\t200\nc\t210\n", "line 2: .* thousands separator"),
        ("word;rt\na;1.5\nb;2,5\n", "line 3: The value '2,5'"),
        ("word,time\na,1\n", "no column 'rt'"),
        (gzip.compress(CSV.encode())[:-9], "damaged"),
        (SAVED["xlsx"][:500], "not a readable Excel"),
        (SAVED["parquet"][:100], "Parquet"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_table_is_refused_with_its_line(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        source(tmp_path, content).numbers("rt")


@pytest.mark.parametrize(
    ("cells", "decimal", "expected"),
    [
        (["1,234", "200"], ",", [1.234, 200]),
        (["1,234", "200"], ".", [1234, 200]),
        (["1.234,5", "1.200"], None, [1234.5, 1200]),
        (["1,234.5", "1,200"], None, [1234.5, 1200]),
        (["1\u202f234", "−2"], None, [1234, -2]),
        (["1,5E-3", "."], None, [0.0015, np.nan]),
    ],
)
def test_spellings_of_numbers(tmp_path, cells, decimal, expected):
    content = "word\trt\n" + "".join(f"w\t{cell}\n" for cell in cells)
    np.testing.assert_array_equal(source(tmp_path, content, decimal=decimal).numbers("rt"), expected)


@pytest.mark.parametrize("cell", ["0.5-", "(0.5)", "50%", "250 ms"])
def test_numbers_with_a_mark_never_become_categories(tmp_path, cell):
    with pytest.raises(InputError, match=r"line 2: .* is not a number"):
        source(tmp_path, f"word,rt\na,{cell}\nb,{cell.replace('5', '7')}\nc,3\n").typed("RT")


def test_quotation_marks_that_belong_to_words_stay(tmp_path):
    assert source(tmp_path, 'word\trt\na\t1\n"so"\t2\nb\t3\n').text("word").tolist() == ["a", '"so"', "b"]
    assert source(tmp_path, 'word\trt\n"Hi\t1\nyou"\t2\nb\t3\n').text("word").tolist() == ['"Hi', 'you"', "b"]


def test_a_workbook_with_two_candidate_sheets_needs_a_name(tmp_path):
    stream = io.BytesIO()
    with pd.ExcelWriter(stream) as book:
        CLEAN.to_excel(book, sheet_name="raw", index=False)
        CLEAN.head(2).to_excel(book, sheet_name="kept", index=False)
    assert len(source(tmp_path, stream.getvalue(), sheet="kept").cells) == 2
    with pytest.raises(InputError, match="raw, kept"):
        source(tmp_path, stream.getvalue())


def test_a_compressed_file_beyond_the_limit_is_refused(tmp_path):
    (tmp_path / "big").write_bytes(gzip.compress(b"0" * 3 * 2**20))
    with pytest.raises(InputError, match="limit of 1 MB"):
        read_bytes(tmp_path / "big", limit=2**20)


@given(st.lists(st.text("ab\"',; 1.", min_size=1).map(str.strip).filter(bool), min_size=1), st.sampled_from(",;"))
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, words, delimiter):
    content = pd.DataFrame({"word": words, "rt": 1}).to_csv(index=False, sep=delimiter)
    assert source(tmp_path_factory.mktemp("csv"), content).text("word").tolist() == words


@given(
    st.lists(st.sampled_from(["word", "rt", ",", ";", "\t", "\n", "\r", '"', "1", ".", " ", "\0", "é"]), max_size=40)
)
def test_no_text_crashes_the_reader(tmp_path_factory, pieces):
    try:
        table = source(tmp_path_factory.mktemp("fuzz"), "".join(pieces))
        assert len(table.typed("rt")) == len(table.cells) > 0
    except InputError as error:
        assert error.remedy  # noqa: PT017


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(["a", "1", ",", ",", "\n", '"', '"b"', '""', " ", "\xa0"]), max_size=14),
    st.sampled_from(",\t"),
)
def test_the_quick_way_through_a_file_changes_nothing(tmp_path_factory, pieces, delimiter):
    def outcome():
        try:
            return source(folder, ("word,rt\nw,1\n" + "".join(pieces)).replace(",", delimiter)).cells.to_dict()
        except InputError as error:
            return str(error)

    folder = tmp_path_factory.mktemp("quick")
    quick = outcome()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("wordcost.files.source.split_evenly", lambda *_: None)
        assert quick == outcome()


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def fail():
        with writing(tmp_path / "out") as scratch:
            scratch.write_text("half", "utf-8")
            raise KeyboardInterrupt

    (tmp_path / "out").write_text("old", "utf-8")
    with pytest.raises(KeyboardInterrupt):
        fail()
    assert [path.read_text("utf-8") for path in tmp_path.iterdir()] == ["old"]


def test_text_is_not_a_formula_in_a_spreadsheet(tmp_path):
    write_csv(pd.DataFrame({"=w": pd.Categorical(["=1+1", "@a"]), "n": [-1, 2]}), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8-sig") == "'=w,n\n'=1+1,-1\n'@a,2\n"
