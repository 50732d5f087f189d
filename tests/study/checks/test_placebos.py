"""Placebos are shuffled at the level at which a predictor varies."""

import numpy as np
import pytest
from designs import only, run, sentences, study, told
from helpers import quiet

from wordcost.study.data.shuffling import Placebos

pytestmark = quiet
PLAIN = {"participant_slopes": False, "item_slopes": False, "add_intercepts": False}


@pytest.fixture
def drawn(monkeypatch):
    """Each placebo's values on the analysed rows."""
    tables, draw = [], Placebos.draw

    def recorded(self, random):
        values = draw(self, random)
        tables.append(values.iloc[self.rows].reset_index(drop=True))
        return values

    monkeypatch.setattr(Placebos, "draw", recorded)
    return tables


def story():
    table = sentences().assign(sentence=lambda t: t["text_id"].str[1:].astype(int) + 1, text_id="story")
    return table.assign(position=table["position"] + 6 * (table["sentence"] - 1))


@pytest.mark.parametrize(
    ("name", "unit", "column"),
    [("x", "token", "position"), ("by_type", "word type", "word"), ("by_sentence", "sentence", "sentence")],
)
def test_each_unit_keeps_one_value_and_the_values_are_the_real_ones(tmp_path, drawn, name, unit, column):
    table = story()
    (row,) = only(study(tmp_path, table, baseline="1", models={"m": f"+ {name}"}, placebo=19, **PLAIN))["placebo"]
    assert (row["unit"], row["n_placebos"], len(drawn)) == (unit, 19, 19)
    real, gains = table.groupby(column)[name].first(), []
    for placebo in drawn:
        by_unit = placebo[name].groupby(table[column])
        assert by_unit.nunique().max() == 1
        assert sorted(by_unit.first()) == pytest.approx(sorted(real))
        assert not np.allclose(by_unit.first(), real)
        gains.append(-len(table) * np.log(1 - placebo[name].corr(table["reading_time"]) ** 2) - 2)
    assert row["gains"] == pytest.approx(gains, abs=1e-3)
    assert row["p_value"] == (1 + (np.array(gains) >= row["aic_gain"]).sum()) / 20


def test_a_placebos_lag_is_the_placebo_of_the_word_before(tmp_path, drawn):
    only(study(tmp_path, story(), baseline="1", models={"m": "+ x"}, placebo=19, spillover=1, **PLAIN))
    assert drawn[0]["prev1_x"][1:59].tolist() == drawn[0]["x"][:58].tolist()


def test_a_planted_effect_beats_every_placebo_and_a_null_does_not(tmp_path):
    table = sentences().assign(reading_time=lambda t: t["reading_time"] + 10 * t["x"])
    results = run(study(tmp_path, table, models={"real": "+ x", "null": "+ z"}, placebo=19, **PLAIN))
    real, null = results.analyses[0].to_dict()["placebo"]
    assert real["p_value"] == 1 / 20
    assert null["p_value"] > 0.1
    assert "lacebos" not in told(results)


def test_placebos_expose_a_missing_intercept_by_word_type(tmp_path):
    table = sentences()
    table["reading_time"] += np.random.default_rng(1).normal(0, 30, 15)[table.groupby("word").ngroup()]
    said = told(run(study(tmp_path, table, 1, models={"m": "+ by_type"}, placebo=19)))
    assert "where 5% should: the model may lack a random effect by word type" in said
    assert "Placebos often gain as much as “m” does" in said
