"""Inputs that could give a wrong number, or lose rows, without a word."""

import io

import numpy as np
import pandas as pd
import pytest
from helpers import crossed, ledger, quiet, readings, small_study

import wordcost
from wordcost import InputError, StudyError, WordcostWarning
from wordcost.files.source import read_source
from wordcost.models.inference.power import _resize

pytestmark = [quiet, pytest.mark.usefixtures("no_figures")]
WORDS = wordcost.split_words({"a": "One two three.", "b": "Four five six."})
FIXATIONS = pd.DataFrame({"participant": "p", "text_id": list("aaabbb"), "position": [1, 2, 3] * 2, "duration": 200})


def analysed(folder, table=None, **analysis):
    return wordcost.run(small_study(folder, table, **analysis)).analyses[0]


def source(folder, content, expected=(), **options):
    (folder / "table").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_source(folder / "table", expected, **options)


def test_other_columns_never_multiply_a_column_by_a_thousand(tmp_path):
    assert source(tmp_path, "word\tz\n2,5\t1.234\nle\t2.345\n").numbers("z").tolist() == [1.234, 2.345]
    with pytest.raises(InputError, match="thousands separator"):
        source(tmp_path, "pupil\tz\n2,5\t1.234\n3,1\t2.345\n").numbers("z")
    book = io.BytesIO()
    pd.DataFrame({"z": [1.234, 1.5, "2,5"], "y": 1}).to_excel(book, index=False)
    assert source(tmp_path, book.getvalue(), decimal=",").numbers("z").tolist() == [1.234, 1.5, 2.5]


def test_a_row_of_data_is_not_taken_for_the_header(tmp_path):
    assert len(source(tmp_path, "A_,b,c\n1,x,y\n3,a,b\n4,x,y\n", ["a", "b"]).cells) == 3


def test_a_quoted_word_with_a_comma(tmp_path):
    assert source(tmp_path, 'word\tn\n"Yes,"\t1\nshe\t2\nsaid,\t3\n').text("word").iloc[0] == '"Yes,"'
    with pytest.warns(WordcostWarning, match="taken for a spreadsheet's"):
        assert source(tmp_path, 'word\tn\n"Yes,"\t1\nshe\t2\n').text("word").iloc[0] == "Yes,"


@pytest.mark.parametrize(
    ("screen", "message"), [([1, 1, 1, None, None, None], "no screen"), ([1, 2, 1, 1, 1, 1], "already left")]
)
def test_screens_must_be_complete_and_in_order(screen, message):
    with pytest.raises(InputError, match=message):
        wordcost.Corpus.from_tables(fixations=FIXATIONS, words=WORDS.assign(screen=screen))


@pytest.mark.parametrize("column", ["screen", "presentation_order"])
def test_two_readings_are_not_merged(column):
    with pytest.raises(InputError, match="Duplicate key"):
        wordcost.measures(FIXATIONS.assign(text_id="a", **{column: [1, 1, 1, 2, 2, 2]}))


def test_a_trial_wholly_off_the_text_or_cleaned_away_is_flagged():
    corpus = wordcost.Corpus.from_tables(fixations=FIXATIONS.assign(position=[1, 2, 3, None, None, None]), words=WORDS)
    with pytest.warns(WordcostWarning, match="1 of 2 readings"):
        assert wordcost.measures(corpus, regions="word")["skipped"].tolist() == [0, 0, 0, 1, 1, 1]
    short = FIXATIONS.assign(duration=[200] * 3 + [50] * 3)
    assert wordcost.measures(short, drop_below=80)["skipped"].sum() == 3


def test_the_tables_own_sentences_hold_beside_the_texts():
    table = FIXATIONS.assign(sentence=[1, 2, 2, 1, 1, 1])
    assert wordcost.Corpus.from_tables(table, words=WORDS).words["sentence_position"].tolist() == [1, 1, 2, 1, 2, 3]
    with pytest.raises(InputError, match="sentence column"):
        wordcost.Corpus.from_tables(table[:-1], words=WORDS)


def test_a_region_whose_anchor_has_no_row_is_counted(tmp_path):
    study = small_study(tmp_path, readings().drop(index=0), baseline="length + (1 | participant)", models={})
    (analysis,) = wordcost.run(study | {"regions": {"s": {"kind": "sentence"}}}).analyses
    assert (len(analysis.table), ledger(analysis)) == (8 * 12 - 1, {"no reading_time": 1})


def test_skipping_is_doubted_where_words_have_no_rows(tmp_path):
    table = readings().assign(first_pass=lambda t: t["reading_time"].where(t["position"] % 5 > 0))
    with pytest.warns(WordcostWarning) as caught:
        analysed(tmp_path, table.drop(index=[1, 2]), measures="skipped")
    assert any("2 words have no row" in str(one.message) for one in caught)


def test_a_spans_word_is_checked(tmp_path):
    (tmp_path / "spans.csv").write_text("text_id,first,last,word\na,1,2,two\n", "utf-8")
    with pytest.raises(InputError, match="line 2: The text differs"):
        wordcost.measures(
            wordcost.Corpus.from_tables(FIXATIONS, words=WORDS),
            regions={"kind": "span", "path": tmp_path / "spans.csv"},
        )


def test_bounds_apply_to_a_measure_under_the_users_own_name(tmp_path):
    table = readings().rename(columns={"reading_time": "RT"})
    table.loc[:9, "RT"] = 60_000
    assert ledger(analysed(tmp_path, table, measures="RT", exclude={"max_duration": 2000})) == {
        "longer than 2000 ms": 10
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"exclude": {"where": {"list": "two"}}}, "list is never 'two'"),
        ({"exclude": {"min_accuracy": 0.8}}, "accuracy goes up to 95"),
        ({"baseline": "start + (1 | participant)"}, "'start' is a column of the readings and of the words"),
        ({"baseline": "(1 | prev1_region_id)"}, "no column 'prev1_region_id'"),
    ],
)
def test_a_setting_that_would_do_something_else_is_refused(tmp_path, options, message):
    with pytest.raises(StudyError, match=message):
        analysed(tmp_path, readings().assign(list=2, accuracy=95, start=0.44), **options)


def test_false_may_be_written_as_text(tmp_path):
    table = readings().assign(native=lambda t: t["participant"] != "p0")
    assert list(ledger(analysed(tmp_path, table, exclude={"where": {"native": "false"}})).values()) == [len(table) / 8]


def test_a_blank_cell_does_not_cost_a_predictor_its_lags(tmp_path):
    table = readings().assign(x=lambda t: (t["position"] % 7).mask(t.index == 5))
    assert "prev1_x" in analysed(tmp_path, table, models={"x": "+ x"}).fits["x"].formula


def test_an_interaction_with_a_group_gets_the_slope_of_its_other_part(tmp_path):
    table = readings().assign(group=lambda t: np.where(t["participant"] < "p4", "L1", "NA"))
    analysis = analysed(tmp_path, table, models={"m": "+ length:group"}, spillover=0, participant_slopes=True)
    assert "(1 + length | participant)" in analysis.fits["baseline"].formula
    assert "group is 'NA' on some rows" in analysis.to_dict()["notes"][0]


def test_without_show_text_neither_lemmas_nor_excluded_participants_appear(tmp_path):
    table = readings().replace("p3", "reader_3").assign(lemma=lambda t: t["word"].str.lower())
    wordcost.run(small_study(tmp_path, table, exclude={"where": {"participant": "reader_3"}}) | {"show_text": False})
    assert not any(b"reader_3" in path.read_bytes() for path in (tmp_path / "results").rglob("*.*"))
    with pytest.raises(StudyError, match="With lemma as a fixed effect"):
        wordcost.run(small_study(tmp_path, table, models={"m": "+ lemma"}) | {"show_text": False})


@pytest.mark.parametrize("count", [12, 30])
def test_power_keeps_groups_of_participants_in_proportion(count):
    table = crossed(0, 20).assign(group=lambda t: t["participant"] < 10)
    resized = _resize(table, wordcost.fit(table, "y ~ group + x + (1 | participant)"), "participant", count)
    assert resized.groupby("group")["participant"].nunique().tolist() == [count / 2] * 2


def test_mistakes_in_python_raise_wordcosts_errors():
    fit = wordcost.fit(crossed(), "y ~ x")
    for call in (lambda: wordcost.compare(fit), lambda: wordcost.bootstrap(fit, seed=-1)):
        with pytest.raises(wordcost.ModelError):
            call()
