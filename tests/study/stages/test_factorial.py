"""Factorial designs as whole studies, on simulated readers."""

import numpy as np
import pandas as pd
import pytest
from helpers import quiet
from hypothesis import given
from hypothesis import strategies as st
from latin_square import CELLS, FACTORS, REGIONS, at_verb, by_term, study, times
from scipy import stats

import wordcost
from wordcost.study.stages.condition_means import standard_errors

pytestmark = quiet
BOTH = "distance × clause"


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    table = times(at_verb=(100, 0, 20, 0))
    return table, wordcost.run(study(tmp_path_factory.mktemp("planted"), table) | {"figure_formats": []})


def test_an_effect_is_found_where_it_was_planted_and_nowhere_else(planted):
    terms = [by_term(one.to_dict()["factorial"]["terms"], "p_holm") for one in planted[1].analyses]
    assert [[term for term, p in own.items() if p < 0.05] for own in terms] == [[], ["distance", "clause", BOTH], []]


def test_the_paragraph_tells_missing_times_from_exclusions_and_names_unclear_levels(tmp_path, no_figures):
    table = times(at_verb=(100, 0, 20, 0))
    of_design = table["item"].notna()
    table.loc[table.index[of_design][::4], "reading_time"] = np.nan
    factors = {name: dict(zip("12", levels.values(), strict=True)) for name, levels in FACTORS.items()}
    wordcost.run(study(tmp_path, table, factors=factors, exclude={"where": {"participant": "p0"}}))
    told = (tmp_path / "results" / "methods" / "results.md").read_text("utf-8")
    assert "The analysis had 15 of the 16 participants and 16 items." in told
    assert "25.0% have no reading time. Exclusions removed 6.2% of the rest" in told
    assert "At the verb region, " in told
    assert "for clause 1, distance 1 − distance 2 = " in told


def test_a_term_is_corrected_over_its_own_tests(planted):
    rows = [row for one in planted[1].analyses for row in one.to_dict()["factorial"]["terms"] if row["term"] == BOTH]
    assert [row["p_holm"] for row in rows] == pytest.approx(wordcost.holm([row["p_value"] for row in rows]))


def test_differences_are_those_of_the_cells_means(planted):
    table, results = planted
    a, b, c, d = table.query("segment == 'verb'").groupby("condition")["reading_time"].mean()[CELLS]
    factorial = results.analyses[1].to_dict()["factorial"]
    expected = {"distance": (a + b - c - d) / 2, "clause": (a - b + c - d) / 2, BOTH: a - b - c + d}
    assert by_term(factorial["differences"], "response_estimate") == pytest.approx(expected, abs=1e-6)
    simple = {(row["term"], *row["within"].values()): row["estimate"] for row in factorial["simple_effects"]}
    assert simple == pytest.approx(
        {
            ("distance", "object"): a - c,
            ("distance", "subject"): b - d,
            ("clause", "long"): a - b,
            ("clause", "short"): c - d,
        },
        abs=1e-6,
    )


def test_the_model_is_the_maximal_one_written_by_hand(planted):
    table, results = planted
    rows = table.query("segment == 'verb'").dropna(subset="condition")
    rows = rows.assign(
        d=np.where(rows["condition"].isin(CELLS[:2]), 1, -1), c=np.where(rows["condition"].isin(CELLS[::2]), 1, -1)
    )
    by_hand = wordcost.fit(rows, "reading_time ~ d * c + (d * c | participant) + (d * c | item)", reml=True)
    terms = results.analyses[1].to_dict()["factorial"]["terms"]
    assert [row["p_value"] for row in terms] == pytest.approx(by_hand.fixed["p_value"][1:].tolist(), rel=0.01)


def test_means_and_accuracy_are_those_of_the_rows(planted):
    table, results = planted
    (design,) = results.to_dict()["designs"]
    assert design["regions"] == REGIONS
    means = {(row["condition"].replace(", ", "_"), row["region"]): row["mean"] for row in design["means"]}
    assert means == pytest.approx(table.groupby(["condition", "segment"])["reading_time"].mean().to_dict())
    accuracy = [row["accuracy"] for row in design["conditions"]]
    assert accuracy == pytest.approx(table.groupby("condition")["accuracy"].mean()[CELLS].tolist())


def test_the_report_states_the_coding_and_the_results(planted):
    folder = planted[1].folder
    told = (folder / "methods" / "results.md").read_text("utf-8")
    for part in ("The data are simulated", "long = +1, short = −1", "ms longer for object than for subject"):
        assert part in told
    assert told.count("was reliable") == 3
    assert "simple effects were" in told
    assert "by distance and clause" in (folder / "report.html").read_text("utf-8")
    assert len(pd.read_csv(next(folder.glob("tables/*-means_by_region.csv")))) == 12


def test_a_design_is_stored_whole(planted):
    assert wordcost.Results.load(planted[1].folder).to_dict() == planted[1].to_dict()


@given(st.integers(0, 10**6), st.integers(3, 9), st.integers(2, 5))
def test_standard_errors_are_moreys(seed, n, k):
    cells = np.random.default_rng(seed).normal(size=(n, k)) + np.arange(n)[:, None] * 10 + np.arange(k)
    normalised = cells - cells.mean(axis=1, keepdims=True) + cells.mean()
    expected = normalised.std(axis=0, ddof=1) / np.sqrt(n) * np.sqrt(k / (k - 1))
    assert standard_errors(pd.DataFrame(cells))[0].to_numpy() == pytest.approx(expected)


def test_a_factor_between_participants_has_slopes_only_by_item(tmp_path):
    table = times().assign(age=lambda t: np.where(t["participant"].str[1:].astype(int) < 8, "old", "young"))
    factorial = at_verb(tmp_path, table, factors={"age": True, "clause": FACTORS["clause"]})["factorial"]
    assert factorial["slopes"] == {"participant": ["clause"], "item": ["age", "clause", "age × clause"]}


@pytest.mark.parametrize("transform", ["none", "log"])
def test_residual_times_remove_an_effect_of_length_and_keep_a_real_one(tmp_path, transform):
    table = times(at_verb=(40, 0, 40, 0), for_each_letter=15)
    if transform == "log":  # The effects then add up on that scale.
        table["reading_time"] = 500 * np.exp(table["reading_time"] / 500 - 1)
    plain, residual = (
        at_verb(tmp_path, table, residual_times=key, transform=transform)["factorial"] for key in (False, True)
    )
    assert by_term(plain["terms"], "p_value")["distance"] < 0.001
    assert by_term(residual["terms"], "p_value")["distance"] > 0.05
    assert by_term(residual["differences"], "response_estimate")["clause"] == pytest.approx(40, abs=10)


def test_residual_times_are_those_of_a_line_for_each_participant(tmp_path):
    table = times(for_each_letter=15).assign(letters=lambda t: t["word"].str.len())
    for _, own in table.groupby("participant"):
        line = np.polyval(np.polyfit(own["letters"], own["reading_time"], 1), own["letters"])
        table.loc[own.index, "residual"] = own["reading_time"] - line
    settings = study(tmp_path, table, critical_regions="verb", residual_times=True)
    rows = wordcost.run(settings, report=False).analyses[0].table
    expected = table.query("segment == 'verb'").dropna(subset="condition")["residual"]
    assert sorted(rows["reading_time"]) == pytest.approx(sorted(expected))


def test_each_specification_has_its_own_residual_times(tmp_path):
    table = times(for_each_letter=15).assign(x=lambda t: np.random.default_rng(0).normal(size=len(t)))
    keys = {"factors": {}, "residual_times": True, "baseline": "(1 | participant)", "models": {"x": "+ x"}}
    curve = wordcost.run(study(tmp_path, table, **keys, robustness={"transforms": ["none", "log"]}), report=False)
    alone = [wordcost.run(study(tmp_path, table, **keys, transform=one), report=False) for one in ("none", "log")]
    assert curve.robustness["estimate"].tolist() == pytest.approx(
        [one.analyses[0].effects["estimate"][0] for one in alone], rel=1e-3
    )


def test_a_prior_is_about_a_terms_difference(tmp_path):
    table = times(at_verb=(60, 0, 60, 0))
    priors = {"distance": "normal(0, 50)", "clause": "normal(0, 50)", "clause:distance": "normal(0, 50)"}
    rows = {row["model"]: row for row in at_verb(tmp_path, table, bayes=True, priors=priors)["bayes"]}
    assert rows["clause"]["bayes_factor"] > 100
    assert rows["clause"]["posterior"][0]["mean"] == pytest.approx(60, abs=10)
    for name in ("distance", BOTH):
        (own,) = rows[name]["posterior"]
        at_zero = np.exp(-((own["mean"] / own["sd"]) ** 2) / 2) / own["sd"]
        assert own["prior"] == "normal(0, 50)"
        assert rows[name]["bayes_factor"] == pytest.approx(1 / 50 / at_zero, rel=0.15)


def test_yes_or_no_is_tested_with_the_freedom_of_the_smaller_sample(tmp_path):
    table = times(at_verb=(30, 0, 30, 0), n_participants=20, n_items=12)
    table["skipped"] = (table["reading_time"] > table.groupby("participant")["reading_time"].transform("mean")) * 1
    settings = study(
        tmp_path, table, critical_regions="verb", measures=["skipped"], factors={"clause": FACTORS["clause"]}
    )
    (analysis,) = wordcost.run(settings, report=False).analyses
    (test,), wald = analysis.to_dict()["factorial"]["terms"], analysis.tested_fits["baseline"].terms["statistic"][0]
    assert (test["test"], test["df_denominator"]) == ("F", pytest.approx(11))
    assert test["p_value"] == pytest.approx(stats.f.sf(wald * 11 / 12, 1, 11))


def test_a_factor_of_many_levels_has_pairs_and_no_bayes_factor(tmp_path):
    with pytest.warns(wordcost.WordcostWarning, match="condition has no Bayes factor"):
        stored = at_verb(tmp_path, times(), factors="condition", bayes=True)
    assert (stored["bayes"], len(stored["factorial"]["differences"])) == ([], 6)


def test_regions_by_position_follow_the_condition(tmp_path):
    table = times().drop(columns="segment")
    at = {"moving": dict.fromkeys(CELLS[:2], 1) | {cell: [2, 3] for cell in CELLS[2:]}}
    settings = study(tmp_path, table) | {"regions": {"part": {"kind": "position", "at": at}}}
    (design,) = wordcost.run(settings, report=False).to_dict()["designs"]
    words = table[(table["position"] == 1) == table["condition"].isin(CELLS[:2])]
    sums = words.groupby(["condition", "participant", "item"])["reading_time"].sum()
    assert [row["mean"] for row in design["means"]] == pytest.approx(sums.groupby("condition").mean().tolist())


@pytest.mark.parametrize("is_numbered", [False, True])
def test_positions_are_doubted_where_versions_differ_in_length(tmp_path, is_numbered):
    table = times().drop(columns="segment").query("not (condition == 'short_object' and position == 3)")
    table = table.assign(segment=table["position"]) if is_numbered else table
    with pytest.warns(wordcost.WordcostWarning, match="versions of 16 items differ in length"):
        wordcost.run(study(tmp_path, table, critical_regions=2), report=False)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"factors": {"clause": {"a": CELLS[0], "b": CELLS[1]}}}, "No level lists 2 of the values"),
        ({"participant_slopes": False}, "lacks slopes by participant"),
        ({"held_out": True}, "held_out gives nothing here"),
    ],
)
def test_a_likely_oversight_gets_a_warning(tmp_path, keys, message):
    with pytest.warns(wordcost.WordcostWarning, match=message):
        at_verb(tmp_path, times(), **keys)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"factors": {"clause": {"a": CELLS[0], "b": "long_subjet"}}}, "Did you mean 'long_subject'"),
        ({"factors": {"clause": {"a": CELLS[:2], "b": CELLS[1:]}}}, "twice"),
        ({"factors": FACTORS | {"clause": {"a": CELLS[0], "b": CELLS[1]}}}, "Only one of distance and clause"),
        ({"factors": "conditon"}, "Did you mean 'condition'"),
        ({"factors": "reading_time"}, "levels"),
        ({"critical_regions": "verbs"}, "Did you mean 'verb'"),
        ({"models": {"m": "- clause"}}, "all the terms of the design"),
        ({"power": {"clause": 20}}, "wordcost power"),
        ({"bayes": True, "priors": {"clauses": "normal(0, 9)"}}, "a term 'clauses'"),
    ],
)
def test_a_mistake_in_the_design_is_named(tmp_path, keys, message):
    with pytest.raises(wordcost.WordcostError, match=message):
        wordcost.run(study(tmp_path, times(n_participants=4), **keys), report=False)


def test_a_design_needs_items(tmp_path):
    with pytest.raises(wordcost.WordcostError, match="versions of one item"):
        at_verb(tmp_path, times(n_participants=4).drop(columns="item"))
