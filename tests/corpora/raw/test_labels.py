"""Patterns that read a design from labels."""

import time

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordcost.corpora.raw.labels import columns_of, compile_pattern


@pytest.mark.parametrize(
    ("pattern", "label", "columns"),
    [
        ("RRC{item}_{condition}", "rrc14_un_reduced", {"item": "14", "condition": "un_reduced"}),
        ("{condition}{item}", "long12", {"item": "12", "condition": "long"}),
        ("b{item}-{condition=HH|HL}-*", "b3-HL-List1", {"item": "3", "condition": "HL"}),
        ("b{item}-{condition=HH|HL}-*", "b3-filler-List1", {}),
        ("{item}.{a}.{b}+{list}", "3.x.y+2", {"item": "3", "a": "x", "b": "y", "list": "2", "condition": "x_y"}),
        ("E{item}", "preE1", {}),
    ],
)
def test_a_label_gives_its_columns(pattern, label, columns):
    assert columns_of(pd.Series([label]), [pattern]).iloc[0].dropna().to_dict() == columns


def test_the_first_pattern_that_fits_is_used():
    columns = columns_of(pd.Series(["a1", "2-b"]), ["{item}-{condition}", "{condition}{item}"])
    assert columns[["item", "condition"]].to_numpy().tolist() == [["1", "a"], ["2", "b"]]


@given(st.integers(0, 999), st.text("abé-_1", min_size=1), st.sampled_from("_-.:( "))
def test_what_a_label_was_made_of_comes_back(item, condition, mark):
    match = compile_pattern(f"x{{item}}{mark}{{condition}}").match(f"x{item}{mark}{condition}")
    assert match.groupdict() == {"item": str(item), "condition": condition}


@pytest.mark.parametrize("pattern", ["{item", "{item}_{item}", "{position}", "{1}", "(?P<item>.){}"])
def test_a_mistaken_pattern_is_refused(pattern):
    with pytest.raises(ValueError, match=r"braces|another name"):
        compile_pattern(pattern)


def test_no_pattern_takes_long():
    started = time.process_time()
    assert compile_pattern("*a" * 30 + "b").match("a" * 5000) is None
    assert time.process_time() - started < 1
