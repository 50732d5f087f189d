"""MoTR's word measures, in which 0 stands for what did not happen."""

import pytest
from recorded import WORKER, experiment, motr

from wordcost import InputError, read_raw

PEOPLE = experiment()


def test_a_skipped_word_has_a_total_and_no_first_pass(saved):
    trial = PEOPLE[0][0]._replace(words=list("abc"), times=[200, 300, 400], choices=[1, 0, 1], answer=None)
    readings = read_raw(saved(motr([trial])))
    measures = ["position", "first_pass", "go_past", "total", "skipped", "regression_out", "accuracy"]
    assert readings[measures].fillna(-1).to_numpy().tolist() == [
        [1, 200, 200, 200, 0, 0, -1],
        [2, -1, -1, 300, 1, -1, -1],
        [3, 400, 500, 400, 0, 1, -1],
    ]


@pytest.mark.parametrize(("names", "shown"), [(["7", "12"], ["7", "12"]), ([WORKER, "12"], ["1", "2"])])
def test_a_reader_is_named_by_the_file_if_that_is_a_serial_number(saved, names, shown):
    paths = [saved(motr(PEOPLE[i]), f"reader_{name}_reading_measures.csv") for i, name in enumerate(names)]
    assert read_raw(paths)["participant"].unique().tolist() == shown


def test_the_order_of_rows_does_not_matter_and_is_not_taken_for_that_of_reading(saved):
    header, *rows = motr(PEOPLE[0]).splitlines()
    first, second = (
        read_raw(saved("\n".join([header, *lines]))).sort_values(["text_id", "position"], ignore_index=True)
        for lines in (rows, rows[1::2] + rows[::2])
    )
    assert first.equals(second)
    assert "presentation_order" not in first


def test_the_item_may_be_named_otherwise(saved):
    path = saved(motr(PEOPLE[0]).replace("item_id", "story"))
    with pytest.raises(InputError, match="No column is known to name the item"):
        read_raw(path)
    assert read_raw(path, columns={"item": "story"})["text_id"].nunique() == 7
