"""Data Viewer's area report beside its fixation report."""

import pandas as pd
import pytest

import wordcost
from wordcost import InputError
from wordcost.corpora.registry import parse_reader

WORDS = ["A", "tall", "tree", "fell", "down", "today."]
AREAS = pd.DataFrame({"RECORDING_SESSION_LABEL": "p", "TRIAL_INDEX": 1, "IA_ID": range(1, 7), "IA_LABEL": WORDS})


def read(folder, areas, numbers, labels=None, **options):
    report = pd.DataFrame({"RECORDING_SESSION_LABEL": "p", "TRIAL_INDEX": 1, "CURRENT_FIX_INTEREST_AREA_ID": numbers})
    report = report.assign(
        CURRENT_FIX_DURATION=[200, 250], **{"CURRENT_FIX_INTEREST_AREA_LABEL": labels} if labels else {}
    )
    report.to_csv(folder / "f.tsv", sep="\t", index=False)
    areas.to_csv(folder / "a.tsv", sep="\t", index=False)
    section = {"format": "eyelink", "path": "f.tsv", "areas": "a.tsv", "language": "en"}
    return parse_reader(section | options, folder, ()).load()


@pytest.mark.parametrize(
    ("numbers", "labels", "options", "positions"),
    [
        ([0, 2], None, {}, [1, 3]),
        ([2, 6], None, {}, [2, 6]),
        ([1, 2], ["tall", "tree"], {}, [2, 3]),
        ([2, 3], ["tall", "tree"], {}, [2, 3]),
        ([1, 2], None, {"first_position": 0}, [2, 3]),
        ([1, 2], None, {"first_position": 1}, [1, 2]),
    ],
)
def test_areas_counted_from_zero(tmp_path, numbers, labels, options, positions):
    corpus = read(tmp_path, AREAS.assign(IA_ID=range(6)), numbers, labels, **options)
    assert wordcost.measures(corpus).dropna(subset="total")["position"].tolist() == positions


def test_the_first_areas_number_is_not_guessed(tmp_path):
    with pytest.raises(InputError, match="first_position"):
        read(tmp_path, AREAS.assign(IA_ID=range(6)), [1, 2])


@pytest.mark.parametrize(
    "edges",
    [
        {"IA_TOP": [101, 100, 103, 130, 129, 130]},
        {"IA_TOP": [112, 100, 100, 180, 180, 192], "IA_BOTTOM": [160, 160, 160, 240, 240, 250]},
    ],
)
def test_areas_a_few_pixels_apart_are_on_one_line(tmp_path, edges):
    words = read(tmp_path, AREAS.assign(**edges), [1, 2]).words
    assert (words["line"].tolist(), words["line_position"].tolist()) == ([1, 1, 1, 2, 2, 2], [1, 2, 3, 1, 2, 3])


def test_a_label_corrected_midway_is_a_fault_and_shuffled_trials_stop(tmp_path):
    later = AREAS.assign(RECORDING_SESSION_LABEL="q")
    (fault,) = read(tmp_path, pd.concat([AREAS, later.replace("fell", "felt")]), [1, 2]).faults
    assert (fault.error.line, fault.rows["position"].tolist()) == (11, [4])
    with pytest.raises(InputError, match="shuffled"):
        read(tmp_path, pd.concat([AREAS, later.assign(IA_LABEL=WORDS[::-1])]), [1, 2])
