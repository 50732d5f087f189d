"""R's own files as tables."""

import pandas as pd
import pytest
import rdata
from helpers import SHARED

import wordcost
from wordcost.files.source import read_source

TABLE = pd.DataFrame(
    {
        "word": pd.array(["été", "NA", None, "007"], dtype="string[python]"),
        "rt": [301.5, None, 0.1 + 0.2, 1e-7],
        "n": pd.array([1, 2, None, 4], dtype="Int32"),
        "late": pd.array([True, False, None, True], dtype="boolean"),
        "size": pd.Categorical(["small", "big", "small", None], pd.Index(["small", "big"], dtype=object)),
    }
)
TABLE.columns = TABLE.columns.astype(object)


@pytest.mark.parametrize("compression", ["gzip", "bzip2", "xz", None])
def test_every_kind_of_column_and_of_compression(compression, tmp_path):
    rdata.write_rds(tmp_path / "table.rds", TABLE, compression=compression)
    source = read_source(tmp_path / "table.rds")
    assert source.text("word").tolist() == ["été", "NA", "", "007"]
    assert source.numbers("rt").dropna().tolist() == TABLE["rt"].dropna().tolist()
    assert source.numbers("n").isna().tolist() == source.typed("late").isna().tolist() == [False, False, True, False]
    assert source.typed("size").cat.categories.tolist() == ["small", "big"]


def test_one_of_several_frames_is_asked_for(tmp_path):
    rdata.write_rda(path := tmp_path / "all.rda", {"first": TABLE, "second": TABLE[["rt"]], "note": "text"})
    with pytest.raises(wordcost.InputError, match=r"holds 2 data frames(.|\n)*first"):
        read_source(path)
    assert list(read_source(path, sheet="second").cells) == ["rt"]


def test_a_damaged_file_or_one_with_no_frame_gets_a_message(tmp_path):
    rdata.write_rds(path := tmp_path / "table.rds", TABLE, compression=None)
    path.write_bytes(path.read_bytes()[:90])
    with pytest.raises(wordcost.InputError, match="not an R data file"):
        read_source(path)
    rdata.write_rds(path, "text")
    with pytest.raises(wordcost.InputError, match="no data frame"):
        read_source(path)


@pytest.mark.shared
def test_a_file_that_r_wrote_on_windows_asks_for_its_encoding():
    path = SHARED / "data" / "reading" / "ucl" / "data_frank2013_stimuli.rda"
    with pytest.raises(wordcost.InputError, match="Give its encoding"):
        read_source(path)
    assert len(read_source(path, encoding="cp1252").cells) == 4957
