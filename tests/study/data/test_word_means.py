"""Corpora of word means, averaging, and the noise ceiling."""

import numpy as np
import pandas as pd
import pytest
from designs import only, run, sentences, study, told
from helpers import quiet

import wordcost

KEYS = ["text_id", "position", "word"]


def planted(n_texts=30):
    table = sentences(n_texts=n_texts)
    return table.assign(reading_time=table["reading_time"] + 10 * table["x"])


def means_of(table):
    return table.groupby(KEYS, sort=False, as_index=False).mean(numeric_only=True)


@quiet
def test_averaging_gives_what_a_table_of_the_means_gives(tmp_path):
    table, keys = planted(), {"baseline": None, "models": {"x": "+ x", "z": "+ z"}, "placebo": 19}
    bounded = {"exclude": {"max_duration": 450}, "robustness": {"models": "x"}}
    results = run(study(tmp_path, table, average=True, **keys, **bounded))
    averaged = results.to_dict()["analyses"][0]
    given = only(study(tmp_path, means_of(table.query("reading_time <= 450")), **keys))
    for key in ("estimate", "std_error"):
        assert [one[key] for one in averaged["effects"]] == pytest.approx([one[key] for one in given["effects"]], 1e-4)
    assert results.robustness["estimate"][0] == pytest.approx(given["effects"][0]["estimate"], 1e-4)
    assert [test["p_holm"] < 0.05 for test in given["tests"]] == [True, False]
    assert [one["p_value"] for one in averaged["placebo"]] == [one["p_value"] for one in given["placebo"]]
    assert (averaged["n_participants"], given["n_participants"]) == (8, 0)
    assert averaged["n_rows"] + averaged["ledger"][0]["rows"] == len(table)
    assert "not of other readers" in told(results)


def test_a_table_with_no_participants_is_read_as_means_with_a_warning_unless_that_is_said(tmp_path):
    means_of(planted()).to_csv(path := tmp_path / "means.csv", index=False)
    with pytest.warns(wordcost.WordcostWarning, match="read as word means"):
        assert wordcost.load_corpus("table", path=path, language="en").word_means
    assert "word means" in repr(wordcost.load_corpus("table", path=path, language="en", word_means=True))
    planted().rename(columns={"participant": "who"}).to_csv(path, index=False)
    with pytest.raises(wordcost.InputError, match="no column 'participant'"):
        wordcost.load_corpus("table", path=path, language="en")
    with pytest.raises(wordcost.InputError, match="average = true"):
        wordcost.load_corpus("table", path=path, language="en", word_means=True, columns={"participant": "who"})


@quiet
def test_an_amplitude_and_a_share_are_analysed_as_they_are(tmp_path, no_figures):
    table = means_of(planted())
    table = table.assign(n400=(400 - table["reading_time"]) / 10, skipped=(table["x"].rank() / len(table)).round(1))
    settings = study(tmp_path, table, measures=["n400", "skipped"], models={"x": "+ x"})
    results = wordcost.run(settings | {"measures": {"n400": {"kind": "amplitude", "unit": "µV"}}})
    n400, skipped = results.to_dict()["analyses"]
    assert n400["effects"][0]["lower"] < -1 < n400["effects"][0]["upper"]
    assert (skipped["family"], skipped["n_rows"]) == ("gaussian", len(table))
    assert "means over simulated participants" in (results.folder / "methods" / "methods.md").read_text("utf-8")


@quiet
@pytest.mark.parametrize("average", [False, True])
def test_the_ceiling_is_the_share_of_the_means_that_is_not_noise(average, tmp_path):
    """Words differ by 10 ms through x and by 10 otherwise, and eight readers' noise of 20 leaves 400 / 8."""
    table = planted(200)
    found = only(
        study(
            tmp_path,
            table.assign(reading_time=table.eval("reading_time + 10 * z")),
            average=average,
            models={"x": "+ x"},
            add_intercepts=False,
            participant_slopes=False,
        )
    )
    assert found["ceiling"]["reliability"] == pytest.approx(200 / 250, abs=0.03)
    assert {row["name"]: row["r2_of_means"] for row in found["comparison"]} == pytest.approx(
        {"baseline": 0, "x": 100 / 250}, abs=0.05
    )


@quiet
def test_readers_who_differ_but_share_nothing_have_no_ceiling_to_reach(tmp_path):
    table = sentences(n_texts=200)
    table = table[np.random.default_rng(0).random(len(table)) < 0.7]
    words = sentences(n_texts=200)[KEYS].drop_duplicates()
    wordcost.register_corpus("gappy", lambda: wordcost.Corpus.from_tables(table, words=words))
    found = only(study(tmp_path, pd.DataFrame()) | {"corpora": {"lab": {"name": "gappy"}}})
    assert found["ceiling"]["reliability"] < 0.1


@quiet
def test_what_needs_participants_is_refused(tmp_path):
    table = planted().assign(group=lambda rows: np.where(rows["participant"] < "p4", "a", "b"))
    with pytest.raises(wordcost.StudyError, match="has no mean"):
        run(study(tmp_path, table, average=True, models={"g": "+ group"}))
    with pytest.raises(wordcost.StudyError, match="only from word means"):
        run(study(tmp_path, table, held_out=True, held_out_unit="row", models={"x": "+ x"}))
