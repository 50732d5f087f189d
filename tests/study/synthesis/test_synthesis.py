"""Studies of several corpora, as wholes."""

import tomllib

import numpy as np
import pandas as pd
import pytest
from designs import run, sentences
from helpers import ROOT, quiet

import wordcost

pytestmark = quiet
GAINS = {"Dutch": 0.012635, "English": 0.011477, "Finnish": 0.008799, "German": 0.011549, "Greek": 0.010002}
GAINS |= {"Hebrew": 0.006451, "Italian": 0.030026, "Korean": 0.019563, "Russian": 0.021461, "Spanish": 0.010009}
GAINS |= {"Turkish": 0.013903}


def planted(seed, slope):
    table = sentences(seed, n_participants=6, n_texts=12)
    return table.assign(reading_time=table["reading_time"] + slope * table["x"])


def several(folder, tables, about=None, **analysis):
    corpora = {}
    for name, table in tables.items():
        table.to_csv(path := folder / f"{name}.csv", index=False)
        corpora[name] = {"path": path, "language": "en", "simulated": True, "about": (about or {}).get(name, {})}
    plain = {"baseline": "(1 | participant)", "spillover": 0, "add_intercepts": False, "participant_slopes": False}
    models = {"models": {"x": "+ x", "z": "+ z"}}
    return {"format": 2, "output": folder / "results", "corpora": corpora, "analysis": plain | models | analysis}


def test_it_finds_the_planted_effect_and_the_better_rival_and_nothing_else(tmp_path):
    tables = {f"lab{seed}": planted(seed, 10) for seed in range(6)}
    results = run(several(tmp_path, tables, held_out=True, folds=3))
    pooled = results.synthesis.set_index(["quantity", "model"])
    assert pooled.loc[("effect", "x"), "lower"] < 10 < pooled.loc[("effect", "x"), "upper"]
    found = pooled.query("p_holm < 0.05 and estimate > 0").index.tolist()
    assert found == [("effect", "x"), ("gain", "x"), ("lead", "x")]
    slopes = pd.concat(analysis.effects.query("predictor == 'x'") for analysis in results.analyses)
    assert pooled.loc[("effect", "x"), "lower"] == pytest.approx(wordcost.pool(slopes, floor=True).lower)
    assert "“x” fits better than “z”" in repr(results)
    assert wordcost.Results.load(results.folder).synthesis.equals(results.synthesis)


def test_a_corpus_given_twice_counts_once_whatever_its_texts_are_called(tmp_path):
    tables = {f"lab{seed}": planted(seed, 10) for seed in range(3)}
    once = run(several(tmp_path, tables)).synthesis.iloc[0]
    again = tables["lab0"].assign(text_id="other " + tables["lab0"]["text_id"], word=tables["lab0"]["word"].str.upper())
    results = run(several(tmp_path, tables | {"again": again}))
    twice = results.synthesis.iloc[0]
    assert results.to_dict()["syntheses"][0]["shared"] == [["lab0", "again"]]
    assert (twice["n_corpora"], twice["n_independent"]) == (4, 3)
    assert [twice["lower"], twice["common_lower"]] == pytest.approx([once["lower"], once["common_lower"]])


def test_corpora_that_are_all_said_to_be_shared_give_no_estimate_for_others(tmp_path):
    settings = several(tmp_path, {"a": planted(0, 10), "b": planted(1, 10)}) | {"synthesis": {"shared": [["a", "b"]]}}
    row = run(settings).synthesis.iloc[0]
    assert row["estimate"] is None
    assert row["common_lower"] < 10 < row["common_upper"]
    assert run(settings | {"synthesis": False}).synthesis.empty


def test_a_moderator_is_found_where_it_was_planted(tmp_path):
    tables = {f"lab{seed}": planted(seed, 20 * (seed % 2)) for seed in range(6)}
    about = {f"lab{seed}": {"task": "ab"[seed % 2], "year": 2000 + seed // 2} for seed in range(6)}
    settings = several(tmp_path, tables, about) | {"synthesis": {"moderators": ["task", "year", "language"]}}
    (synthesis,) = run(settings).to_dict()["syntheses"]
    effects = [row for row in synthesis["rows"] if row["quantity"] == "effect"]
    found = [(row["term"], one["moderator"]) for row in effects for one in row["moderators"] if one["p_holm"] < 0.05]
    assert found == [("x", "task")]
    assert [level["estimate"] for level in effects[0]["moderators"][0]["levels"]] == pytest.approx([0, 20], abs=2)
    assert "language cannot always be tested" in synthesis["notes"][0]


def test_a_moderator_that_a_corpus_lacks_is_asked_for(tmp_path):
    settings = several(tmp_path, {"a": planted(0, 0), "b": planted(1, 0)}) | {"synthesis": {"moderators": "task"}}
    with pytest.raises(wordcost.StudyError, match=r"about\.task"):
        run(settings)


def test_estimates_in_different_units_are_never_pooled(tmp_path):
    settings = several(tmp_path, {name: planted(seed, 10) for seed, name in enumerate("abc")})
    settings["corpora"]["c"]["analysis"] = {"transform": "log"}
    rows = run(settings).synthesis.query("quantity == 'effect' and model == 'x'")
    assert dict(zip(rows["unit"], rows["n_corpora"], strict=True)) == {"ms per unit": 2, "log ms per unit": 1}


def test_the_report_opens_with_the_forest_and_its_table_can_be_pooled_again(tmp_path):
    settings = several(tmp_path, {name: planted(seed, 10) for seed, name in enumerate("abc")})
    settings["analysis"]["models"] = {"<b>$x$": "+ x"}
    results = wordcost.run(settings | {"corpus_figures": False, "figure_formats": ["png"]})
    page, stem = (results.folder / "report.html").read_text("utf-8"), "synthesis-word-reading_time"
    assert {path.name for path in (results.folder / "figures").iterdir()} == {"study-answer.png", f"{stem}-forest.png"}
    assert page.index("3 corpora together") < page.index("A: reading time")
    assert "<b>" not in page
    again = wordcost.pool(results.folder / "tables" / f"{stem}-by_corpus.csv", floor=True)
    assert again.upper == pytest.approx(results.synthesis["upper"][0])


@pytest.mark.shared
def test_a_short_study_gives_wilcox_et_als_eleven_gains(tmp_path):
    text = (ROOT / "analyses" / "eleven-languages" / "study.toml").read_text("utf-8")
    results = run(tomllib.loads(text) | {"output": tmp_path})
    gains = {one["corpus"]: one["held_out"][0]["gain"] for one in results.to_dict()["analyses"]}
    assert len(text.splitlines()) <= 30
    assert {name: np.round(gain, 6) for name, gain in gains.items()} == GAINS
    assert results.synthesis["n_independent"].tolist() == [11, 11]
