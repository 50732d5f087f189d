"""The matching of materials against SciPy's intervals, and the choice of items against brute force."""

import io
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from helpers import MATERIAL, quiet
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import wordcost
from wordcost.tools.matching_search import best_items, search

pytestmark = quiet
LABELS = ["start", "verb", "end"]


def materials(seed=0, n_items=9, conditions=("a", "b")):
    random = np.random.default_rng(seed)
    known = wordcost.read_words(MATERIAL / "texts-en.txt")["word"]
    words = known[known.str.isalpha()].unique()
    rows = [
        (str(item), condition, "The {} / {} / {} {}.".format(*random.choice(words, 4)), random.normal(5))
        for item, condition in product(range(n_items), conditions)
    ]
    return pd.DataFrame(rows, columns=["item", "condition", "text", "rating"])


def matched(folder, table, predictors=None, **keys):
    table.to_csv(folder / "items.csv", index=False)
    return wordcost.match_items(folder / "items.csv", predictors, **{"region_mark": "/", "labels": LABELS} | keys)


def lengths(table, region):
    return table["text"].map(lambda text: len(text.split("/")[region].replace(" ", "")))


@pytest.mark.parametrize("paired", [True, False])
def test_differences_are_those_of_a_t_test_whatever_the_order_of_rows(tmp_path, paired):
    table = materials().assign(end=lambda own: lengths(own, 2))
    table = table if paired else table.assign(item=table["item"] + table["condition"]).iloc[:-1]
    a, b = (table[table["condition"] == name] for name in "ab")
    shuffled = pd.concat([table[:1], table[1:].sample(frac=1, random_state=0)])
    found = matched(tmp_path, shuffled, columns=["length", "rating"]).differences.set_index(["region", "predictor"])
    for key, name in ((("end", "length"), "end"), (("whole text", "rating"), "rating")):
        test = stats.ttest_rel(b[name], a[name]) if paired else stats.ttest_ind(b[name], a[name], equal_var=False)
        size = (b[name].mean() - a[name].mean()) / np.sqrt((a[name].var() + b[name].var()) / 2)
        assert found.loc[key, ["mean_first", "lower", "upper", "standardised"]].tolist() == pytest.approx(
            [a[name].mean(), *test.confidence_interval(), size]
        )


def test_a_predictor_is_summed_over_each_region(tmp_path):
    wordcost.train_ngram([MATERIAL / "training-en.txt"], tmp_path / "model.arpa", order=2)
    predictors, table = {"ngram": {"kind": "ngram", "model": tmp_path / "model.arpa"}}, materials()
    found = matched(tmp_path, table, predictors, only=["end"]).differences.set_index("predictor")
    texts = table.query("condition == 'b'")["text"].str.replace("/", "").tolist()
    end = wordcost.score(wordcost.split_words(texts), predictors).query("position > 3")
    assert found["mean_second"]["ngram_surprisal"] == pytest.approx(end["ngram_surprisal"].sum() / 9)
    assert found["mean_second"]["log_frequency"] == pytest.approx(end["log_frequency"].mean())


def test_a_table_of_words_gives_the_same_and_its_own_columns_are_averaged(tmp_path):
    table = materials()
    table.assign(text_id=table.index).to_csv(tmp_path / "texts.csv", index=False)
    words = wordcost.read_words(tmp_path / "texts.csv", region_mark="/").assign(place=lambda own: own["position"])
    words = words.sort_values("position", kind="stable", ascending=False)
    found = matched(tmp_path, words, columns=["length", "place"], region_mark=None).differences
    pd.testing.assert_frame_equal(found[:3], matched(tmp_path, table, columns=["length"]).differences)
    assert found["mean_first"][3:].tolist() == [1.5, 3, 4.5]


def test_words_may_be_in_no_region_and_names_stay_as_written(tmp_path):
    rows = [
        (item, condition, position, word, segment)
        for item in ("007", "7")
        for condition, verb in (("NA", "ran"), ("null", "walked"))
        for position, word, segment in ((1, "They", None), (2, verb, "verb"))
    ]
    table = pd.DataFrame(rows, columns=["item", "condition", "position", "word", "segment"])
    matching = matched(tmp_path, table, columns=["length"], region_mark=None, labels=[], choose=2)
    assert matching.differences[["region", "first", "second", "difference"]].to_numpy().tolist() == (
        [["verb", "NA", "null", 3]] * 2
    )
    assert matching.chosen == ["007", "7"]


@pytest.mark.parametrize("seed", range(2))
def test_the_choice_is_the_best_by_brute_force(tmp_path, seed):
    table = materials(seed, conditions="abc")
    values = table[["item", "condition", "rating"]].assign(verb=lengths(table, 1)).set_index(["condition", "item"])

    def mismatch(items):
        means = {name: values.loc[name].loc[list(items)].mean() for name in "abc"}
        spreads = {name: values.loc[name].var() for name in "abc"}
        return sum(
            ((means[x] - means[y]) ** 2 * 2 / (spreads[x] + spreads[y])).sum() for x, y in combinations("abc", 2)
        )

    matching = matched(tmp_path, table, columns=["length", "rating"], only=["verb"], choose=6)
    assert matching.exhaustive
    assert tuple(matching.chosen) == min(combinations(table["item"].unique(), 6), key=mismatch)
    chosen = matching.differences.query("items == 'chosen'")
    assert (chosen["standardised"] ** 2).sum() == pytest.approx(mismatch(matching.chosen))


def test_conditions_with_items_of_their_own_each_keep_so_many(tmp_path):
    ratings = {"p": 1, "q": 2, "r": 9, "s": 20, "t": 30, "u": 8, "v": 3}
    table = pd.DataFrame({"item": list(ratings), "condition": list("aaaabbb"), "text": "x", "rating": ratings.values()})
    assert matched(tmp_path, table, columns=["rating"], labels=[], choose=2).chosen == ["q", "r", "u", "v"]


@settings(max_examples=4)
@given(st.integers(0, 1000), st.integers(1, 2), st.integers(2, 6))
def test_the_search_finds_what_trying_every_choice_does(seed, n_groups, n_columns):
    vectors, groups = np.random.default_rng(seed).normal(0.3, 1, (16, n_columns)), np.arange(16) % n_groups
    best, exhaustive = best_items(vectors, groups, 8 // n_groups)
    assert exhaustive
    assert search(vectors, groups, 8 // n_groups).tolist() == best.tolist()


def test_the_same_words_in_another_order_do_not_differ_by_rounding_error(tmp_path):
    clauses = ["who attacked the senator", "that phoned a tired nurse", "who admired our old mayor"]
    rows = [
        (i, name, " ".join(one.split()[::step]))
        for i, one in enumerate(clauses)
        for name, step in (("a", 1), ("b", -1))
    ]
    table = pd.DataFrame(rows, columns=["item", "condition", "text"])
    found = matched(tmp_path, table, region_mark=None, labels=[]).differences
    assert (found[["difference", "lower", "upper"]] == 0).all(axis=None)


def test_a_difference_that_never_varies_is_shown_and_does_not_spoil_the_choice(tmp_path):
    table = materials().assign(fixed=lambda own: 0.1 + 0.2 * (own["condition"] == "b"))
    matching = matched(tmp_path, table, columns=["fixed", "rating"], choose=4)
    assert matching.differences.loc[0, ["difference", "standardised"]].tolist() == pytest.approx([0.2, np.inf])
    assert matching.chosen == matched(tmp_path, table, columns=["rating"], choose=4).chosen


def test_a_missing_value_takes_its_whole_item_out_of_that_comparison(tmp_path):
    table = materials()
    table.loc[3, "rating"] = np.nan
    with pytest.warns(wordcost.WordcostWarning, match=r"rating of item 1 \(b\)"):
        (row,) = matched(tmp_path, table, columns=["rating"]).differences.itertuples()
    assert (row.n_first, row.mean_first) == (8, pytest.approx(table["rating"][::2].drop(2).mean()))
    with pytest.raises(wordcost.InputError, match="missing"):
        matched(tmp_path, table, columns=["rating"], choose=3)


@pytest.mark.parametrize(
    ("change", "keys", "message"),
    [
        (lambda table: table.drop(index=3), {}, "line 4: Item 1 has the condition 'a' but not 'b'"),
        (lambda table: pd.concat([table, table[:1]]), {}, "line 20"),
        (lambda table: table.replace(table["text"][2], "No / verb."), {"labels": []}, r"Item 1 \(a\) has 2 regions"),
        (lambda table: table.replace(table["rating"][2], "high"), {"columns": ["rating"]}, "line 4"),
        (lambda table: table.replace(table["text"][2], ""), {}, "line 4: .*cannot be empty"),
        (lambda table: table.assign(length=1), {"columns": ["length"]}, "Rename yours"),
        (lambda table: table.assign(condition="a"), {}, "fewer than two conditions"),
        (lambda table: table, {"columns": ["ratin"]}, "Did you mean 'rating'"),
        (lambda table: table, {"only": ["verbs"]}, "Did you mean 'verb'"),
        (lambda table: table, {"labels": ["a", "a", "b"]}, "label of its own"),
        (lambda table: table, {"choose": 10}, "of the 9"),
    ],
)
def test_faulty_materials_are_refused(tmp_path, change, keys, message):
    with pytest.raises(wordcost.InputError, match=message):
        matched(tmp_path, change(materials()), **keys)


def test_the_command_prints_draws_and_writes_the_chosen_rows(cli, tmp_path):
    table = pd.concat([materials(conditions=["plain", "$odd$"]), pd.DataFrame({"text": ["A filler."]})])
    expected = matched(tmp_path, table, choose=9)
    common = ["match", tmp_path / "items.csv", "--region-mark", "/", "--labels", ",".join(LABELS), "--choose", 9]
    outcome = cli(*common, "--out", tmp_path / "chosen.csv", "--figure", tmp_path / "match.svg")
    printed = pd.read_csv(io.StringIO(outcome.out), sep="\t")
    pd.testing.assert_frame_equal(printed, expected.differences, check_dtype=False)
    assert "left out as fillers" in outcome.err
    assert pd.read_csv(tmp_path / "chosen.csv")["text"].tolist() == table["text"][:-1].tolist()
    assert all(text in (tmp_path / "match.svg").read_text("utf-8") for text in ("$odd$ − plain", "length (character)"))
    assert cli(*common, "--out", tmp_path / "items.csv").status == 2
