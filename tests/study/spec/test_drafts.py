"""`wordcost init` from raw files, and the shipped studies of experiments."""

import re
import tomllib

import pandas as pd
import pytest
from helpers import ROOT, SHARED, quiet
from hypothesis import given
from hypothesis import strategies as st
from latin_square import CELLS, by_term, times

import wordcost
from wordcost.study.draft.guessing import factors_of_conditions, guess_factors, guess_logged_factors, guess_pattern
from wordcost.study.draft.writing import _comment, _toml

pytestmark = quiet
EXPERIMENTS = SHARED / "data" / "experiments"


def linger_files(folder, table):
    folder.mkdir()
    for name, own in table.groupby("participant"):
        lines = [
            f"{name} {'filler' if pd.isna(row.item) else 'gaps'} {row.text_id.split('-')[0]} "
            f"{'-' if pd.isna(row.item) else row.condition} {row.position - 1} {row.word} {row.segment} "
            f"{row.reading_time}\n"
            for row in own.itertuples()
        ]
        (folder / f"{name}.dat").write_text("".join(lines), "utf-8")
    return folder


def test_a_study_written_from_raw_files_finds_their_effect(cli, tmp_path):
    files = linger_files(tmp_path / "raw files", times(at_verb=(60, 0, 60, 0)))
    outcome = cli("init", tmp_path / "study", files)
    assert outcome.status == 0
    assert "English is assumed" in outcome.out
    assert "2 crossed factors" in outcome.out
    analyses = wordcost.run(tmp_path / "study" / "study.toml", report=False).analyses
    terms = [by_term(one.to_dict()["factorial"]["terms"], "p_holm") for one in analyses]
    assert [[term for term, p in own.items() if p < 0.05] for own in terms] == [[], ["second"], []]


def test_logged_columns_are_factors_only_if_they_cross_within_items_and_participants():
    rows = [(person, item, (person + item) % 4) for person in range(4) for item in range(4)]
    trials = pd.DataFrame(rows, columns=["participant", "item", "cell"])
    cell = trials.pop("cell")
    trials = trials.assign(text_id=trials["item"] * 4 + cell, verb=cell // 2, noun=cell.mod(2).map({0: "sg", 1: "pl"}))
    others = {"rota": trials["participant"], "topic": trials["item"] % 2, "accuracy": cell % 2}
    assert guess_logged_factors(trials.assign(**others)) == {"verb": ["0", "1"], "noun": ["pl", "sg"]}
    assert guess_logged_factors(trials.assign(copy=trials["verb"])) == {}
    assert guess_logged_factors(trials.assign(condition=cell)) == {}
    assert guess_logged_factors(trials.drop(columns=["verb", "noun"])) == {}


def test_factors_keep_the_names_that_a_pattern_gives_them(cli, tmp_path):
    cli("sample", "pcibex", "--out", tmp_path)
    path = tmp_path / "results.csv"
    # The design moves from the logged columns into the label.
    labelled = r",\2_\3_\4,\1,\2,NULL,NULL,"
    text = re.sub(r",agreement,(.*),(\d+),(\w*grammatical),(\w+),", labelled, path.read_text("utf-8"))
    path.write_text(text, "utf-8")
    assert cli("init", tmp_path, path, "--pattern", "{item}_{agreement}_{number}").status == 0
    factors = tomllib.loads((tmp_path / "study.toml").read_text("utf-8"))["analysis"]["factors"]
    assert factors == {"agreement": ["grammatical", "ungrammatical"], "number": ["plural", "singular"]}


def test_columns_that_do_not_make_up_the_conditions_are_not_their_factors():
    rows = [(person, item, (person + item) % 8) for person in range(8) for item in range(8)]
    trials = pd.DataFrame(rows, columns=["participant", "item", "condition"])
    cell = trials["condition"]
    trials = trials.assign(text_id=trials["item"] * 8 + cell, verb=cell % 2, noun=cell // 2 % 2)
    assert factors_of_conditions(trials) == {}
    assert list(factors_of_conditions(trials.assign(condition=cell % 4))) == ["verb", "noun"]


def test_a_column_that_is_named_twice_is_never_half_ignored(cli, tmp_path):
    cli("sample", "pcibex", "--out", tmp_path)
    twice = ["--column", "condition=verb", "--column", "condition=attractor"]
    outcome = cli("init", tmp_path / "study", tmp_path / "results.csv", *twice)
    assert outcome.status == 2
    assert "['verb', 'attractor']" in outcome.err


def test_init_overwrites_nothing(cli, tmp_path):
    files = linger_files(tmp_path / "raw", times(n_participants=2))
    (tmp_path / "study.toml").write_text("mine")
    for arguments in ([tmp_path, files], sorted(files.iterdir()), [files / "p0.dat"]):
        assert cli("init", *arguments).status == 2
    assert (tmp_path / "study.toml").read_text() == "mine"


@pytest.mark.parametrize(
    "pattern",
    ["RRC{item}_{condition}", "{condition}-{item}", "exp2_{item}{condition}", "b{item}-{condition}-List{list}"],
)
def test_the_pattern_of_a_latin_square_is_found(pattern):
    rows = [
        (p, pattern.format(item=i + 1, condition="abc"[(p + i) % 3], list=p % 3)) for p in range(6) for i in range(12)
    ]
    fillers = [(p, f"other{i}") for p in range(6) for i in range(20)]
    assert guess_pattern(pd.DataFrame(rows + fillers, columns=["participant", "label"])) == pattern


def test_labels_that_everyone_sees_are_no_versions_of_an_item():
    rows = [(p, f"{kind}_{i}") for p in range(4) for i in range(9) for kind in ("story", "poem")]
    assert guess_pattern(pd.DataFrame(rows, columns=["participant", "label"])) is None


@pytest.mark.parametrize("conditions", [CELLS[:3], ["a", "b", "c", "d"], ["x_a", "x_b"], ["a_b", "c", "d_e", "f"]])
def test_conditions_that_are_not_fully_crossed_are_one_factor(conditions):
    assert guess_factors(conditions) == []


@given(st.text(), st.lists(st.text()))
def test_what_the_files_hold_stays_text_in_the_study(key, values):
    assert tomllib.loads(f"{_comment(key)}\nx = {_toml({key: values})}") == {"x": {key: values}}


@pytest.mark.shared
def test_husains_raw_files_give_lme4s_likelihood(tmp_path):
    path = ROOT / "analyses" / "husain" / "study.toml"
    assert len(path.read_text("utf-8").splitlines()) <= 25
    (analysis,) = wordcost.run(path, out=tmp_path, report=False).analyses
    fit = analysis.fits["baseline"]
    assert (fit.n_rows, fit.singular) == (1320, True)
    assert fit.log_likelihood == pytest.approx(-925.2761, abs=1e-3)


@pytest.mark.shared
def test_husains_untrimmed_means_are_the_published_files(cli, tmp_path):
    outcome = cli("init", tmp_path, EXPERIMENTS / "linger-husain", "--language", "hi", "--key", "experiment=RC1")
    assert outcome.status == 0
    study = tmp_path / "study.toml"
    study.write_text(study.read_text("utf-8").replace('# critical_regions = ["verb"]', 'critical_regions = "RCVerb"'))
    (design,) = wordcost.run(study, report=False).to_dict()["designs"]
    means = [row["mean"] for row in design["means"] if row["region"] == "RCVerb"]
    assert means == pytest.approx([853.4, 1150.103, 852.303, 886.642], abs=1e-3)


@pytest.mark.shared
def test_grodner_and_gibsons_verbs_are_at_different_positions(tmp_path):
    results = wordcost.run(ROOT / "analyses" / "grodner-gibson" / "study.toml", out=tmp_path, report=False)
    means = [row["mean"] for row in results.to_dict()["designs"][0]["means"] if row["region"] == "embedded verb"]
    assert means == pytest.approx([471.4, 369.1], abs=0.05)


@pytest.mark.shared
@pytest.mark.parametrize(("name", "areas"), [("da1-oz", "ozcnt.txt.gz"), ("asc-builder", None)])
def test_passages_and_unrelated_sentences_are_not_analysed_by_position(tmp_path, cli, name, areas):
    folder = SHARED / "data" / "experiments" / name
    outcome = cli("init", tmp_path / "new", folder, *(["--areas", folder / areas] if areas else []))
    assert "all words are analysed together" in outcome.out + outcome.err
    assert 'kind = "word"' in (tmp_path / "new" / "study.toml").read_text("utf-8")
