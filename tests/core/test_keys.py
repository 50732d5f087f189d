"""Rows are found by their whole key, whatever its types."""

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from wordcost.core.keys import locate

KEY = ["participant", "text_id", "position"]
NAMES = st.sampled_from(["1", "01", "1.0", "NA", "a", ""])
ROWS = st.tuples(NAMES, NAMES, st.integers(-1, 2))
TYPES = st.tuples(*[st.sampled_from(["str", "category", "object"])] * 2, st.sampled_from(["int64", "Int64", "float"]))


def as_table(rows, types):
    table = pd.DataFrame(rows, columns=KEY, index=range(len(rows), 0, -1))
    return table.astype(dict(zip(KEY, types, strict=True)))


@given(st.lists(ROWS, unique=True), st.lists(ROWS), TYPES, TYPES, st.randoms())
def test_locate_is_a_look_up_in_a_dictionary(known, others, known_types, wanted_types, random):
    wanted = random.sample(known + others, len(known + others))
    places = {row: place for place, row in enumerate(known)}
    found = locate(as_table(wanted, wanted_types), as_table(known, known_types), KEY)
    assert found.tolist() == [places.get(row, -1) for row in wanted]
