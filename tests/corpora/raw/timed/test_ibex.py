"""Ibex's two layouts, with each style of comments, and as people save them again."""

import csv
import io

import pytest
from recorded import ADDRESS, MAIL, expected, experiment, found, ibex, ibex_raw

from wordcost import InputError, WordcostWarning, load_corpus, read_raw

PEOPLE = experiment()
START = f"1600000000,{ADDRESS}"


def resaved(text, **dialect):
    """As a spreadsheet would, with every row padded to one width."""
    rows = [line.split(",") for line in text.splitlines()]
    width = max(map(len, rows))
    csv.writer(stream := io.StringIO(), **dialect).writerows(row + [""] * (width - len(row)) for row in rows)
    return stream.getvalue()


@pytest.mark.parametrize("comments", ["whole", "changes", "groups", "line", "none"])
def test_results_are_read_with_any_comments_and_one_address(saved, comments):
    assert found(read_raw(saved(ibex(PEOPLE, comments)))) == expected(PEOPLE)


def test_raw_results_give_the_same_table(saved):
    assert read_raw(saved(ibex_raw(PEOPLE), "raw")).equals(read_raw(saved(ibex(PEOPLE))))


@pytest.mark.parametrize("comments", ["whole", "groups", "line", "none"])
@pytest.mark.parametrize("dialect", [{}, {"delimiter": ";"}, {"delimiter": "\t"}, {"quoting": csv.QUOTE_ALL}], ids=str)
def test_a_copy_from_a_spreadsheet_is_read(saved, comments, dialect):
    assert found(read_raw(saved(resaved(ibex(PEOPLE, comments), **dialect), encoding="utf-8-sig"))) == expected(PEOPLE)


def test_a_copy_may_have_a_header_and_a_column_before_the_first(saved):
    rows = [f"w1\t{line}" for line in ibex(PEOPLE, "none").replace(",", "\t").splitlines()]
    text = "\n".join(["Worker \t Time \t IP \t Controller \t Item \t Element \t Type \t Group", *rows])
    assert found(read_raw(saved(text))) == expected(PEOPLE)


def test_a_folder_with_both_layouts_has_each_participant_once(saved, tmp_path):
    saved(ibex(PEOPLE), "results")
    saved(ibex_raw(PEOPLE), "raw_results")
    assert found(read_raw(tmp_path)) == expected(PEOPLE)


def test_a_form_answer_over_several_lines_does_not_divide_its_participant(saved):
    lines = ibex(PEOPLE).splitlines()
    at = max(i for i, line in enumerate(lines) if line.startswith(START) and ",Question," in line)
    lines.insert(at + 1, f"{START},Form,2,0,break,NULL,notes,first\n[sic] and\ta tab")
    assert found(read_raw(saved("\n".join(lines)))) == expected(PEOPLE)


def test_a_row_with_a_cell_too_many_is_counted_and_shifts_nothing(saved):
    with pytest.warns(WordcostWarning, match=r"ragged or cut-off row \(1\)"):
        readings = read_raw(saved(ibex(PEOPLE).replace(",2,this.,", ",2,this,5,", 1)))
    assert found(readings) == expected(PEOPLE)[:1] + expected(PEOPLE)[2:]


def test_a_submission_that_is_cut_off_costs_no_other(saved):
    with pytest.warns(WordcostWarning, match="submission that is cut off"):
        readings = read_raw(saved(ibex_raw(PEOPLE)[:-300]))
    assert found(readings) == expected(PEOPLE[:-1])


def dashed(place, label, group, *words):
    rows = (f"{START},DashedSentence,{place},0,{label},{group},{i},{word}" for i, word in enumerate(words, 1))
    return "".join(f"{row},{300 + place},False,{' '.join(words)}\n" for row in rows)


def test_in_a_latin_square_the_group_is_the_item_and_the_type_the_condition(saved):
    text = dashed(1, "short", 1, "A", "cat.") + dashed(4, "long", 2, "An", "ox.") + dashed(9, "f", "NULL", "Hi", "you.")
    trials = read_raw(saved(text), table="trials")
    assert trials[["item", "condition"]].fillna("").to_numpy().tolist() == [["1", "short"], ["2", "long"], ["", ""]]


def test_fillers_with_one_type_are_different_texts(saved):
    text = dashed(1, "filler", "NULL", "A", "cat.") + dashed(2, "filler", "NULL", "A", "cap.")
    assert load_corpus("ibex", path=saved(text), language="en").texts["text"].tolist() == ["A cat.", "A cap."]


def test_a_question_may_be_an_item_of_its_own_and_a_rating_has_no_accuracy(saved):
    text = dashed(1, "a", "NULL", "A", "cat.") + f"{START},Question,2,0,a,NULL,Cat?,No,0,900\n"
    text += dashed(3, "b", "NULL", "An", "ox.") + f"{START},DashedAcceptabilityJudgment,3,0,b,NULL,NULL,7,NULL,900\n"
    trials = read_raw(saved(text), table="trials")
    assert trials[["accuracy", "n_questions"]].fillna(-1).to_numpy().tolist() == [[0, 1], [-1, 1]]


@pytest.mark.parametrize("write", [ibex_raw, ibex, lambda people, maze: ibex(people, "none", maze)])
def test_a_maze_counts_from_0_and_words_after_a_wrong_choice_have_no_verdict(saved, write):
    trial = PEOPLE[0][0]._replace(words=list("abcd"), times=[900, 700, 800, 600], choices=[1, 1, 0, 1], answer=None)
    readings = read_raw(saved(write([[trial]], maze=True)))
    assert readings[["position", "reading_time", "correct"]].fillna(-1).to_numpy().tolist() == [
        [1, 900, 1],
        [2, 700, 1],
        [3, 800, 0],
        [4, -1, -1],
    ]


def test_a_maze_in_which_wrong_choices_are_redone_keeps_both_times(saved):
    rows = ["0,A,x-x-x,0,yes,900,A cat sat,900", "1,cat,of,1,no,700,A cat sat,1600", "2,sat,an,1,yes,650,A cat sat,650"]
    readings = read_raw(saved("".join(f"{START},Maze,1,0,a,1,{row}\n" for row in rows)))
    assert readings[["reading_time", "time_to_correct", "correct"]].to_numpy().tolist()[1:] == [
        [700, 1600, 0],
        [650, 650, 1],
    ]


def test_a_file_of_forms_alone_is_refused_and_not_quoted(saved):
    with pytest.raises(InputError, match=r"results\.txt: Read as ibex, the file has no reading times") as error:
        read_raw(saved(f"{START},Form,1,0,intro,NULL,mail,{MAIL}\n"))
    assert MAIL not in str(error.value)
