"""What one corpus of a study may change, and what it must not do to the others."""

import sys

import pandas as pd
import pytest
from designs import only, run, sentences, study, told
from helpers import quiet
from statsmodels.stats.multitest import multipletests

import wordcost
from wordcost import StudyError, WordcostError

pytestmark = quiet
TEXTS = {
    "ja": "猫が 魚を 食べた。 犬は 庭で 遊んでいる。",
    "zh": "小猫 吃了 鱼。 狗 在 院子里。",
    "ko": "고양이가 생선을 먹었다. 개는 마당에서 논다.",
    "et": "Kass sõi kala. Koer mängib aias.",
    "eu": "Katuak jan du. Txakurra lorategian dabil.",
}


def two_corpora(folder, format, other, **analysis):
    table = sentences().assign(reading_time=lambda t: t["reading_time"] + 2 * t["x"])
    settings = study(folder, table, format, **analysis)
    sentences(1).to_csv(folder / "other.csv", index=False)
    settings["corpora"]["other"] = settings["corpora"]["lab"] | {"path": folder / "other.csv"} | other
    return settings


@pytest.mark.parametrize("format", [1, 2])
@pytest.mark.parametrize("language", TEXTS)
def test_a_language_needs_frequencies_only_if_a_formula_reads_them(tmp_path, monkeypatch, language, format):
    for module in ("MeCab", "jieba", "wordfreq.mecab", "wordfreq.chinese"):
        monkeypatch.setitem(sys.modules, module, None)
    words = TEXTS[language].split()
    settings = study(tmp_path, sentences(n_texts=1).assign(word=words * 8), format, baseline="length")
    settings["corpora"]["lab"]["language"] = language
    assert run(settings).analyses[0].table["length"].tolist() == list(map(len, words)) * 8
    settings["analysis"]["baseline"] = "log_frequency"
    with pytest.raises(WordcostError, match='a norms predictor with replaces = "log_frequency"'):
        run(settings)


def test_norms_can_replace_frequency_in_the_default_baseline(tmp_path):
    table = sentences()
    norms = table[["word", "by_type"]].drop_duplicates().rename(columns={"by_type": "zipf"})
    norms.to_csv(tmp_path / "norms.csv", index=False)
    settings = study(tmp_path, table, baseline=None, spillover=1)
    settings["corpora"]["lab"]["language"] = "et"
    own = {"kind": "norms", "path": tmp_path / "norms.csv", "values": "zipf", "replaces": "log_frequency"}
    results = run(settings | {"predictors": {"own": own}})
    rows = results.analyses[0].table
    assert rows["log_frequency"].tolist() == pytest.approx(table.query("position > 1")["by_type"].tolist())
    assert rows["prev1_log_frequency"].tolist() == pytest.approx(table.query("position < 6")["by_type"].tolist())
    assert "speer2022" not in str(results.to_dict())


def test_a_corpus_can_change_a_predictors_kind_or_leave_it_out(tmp_path):
    wordcost.register_predictor(
        "place", lambda words, power: words.assign(z=words["position"] ** power), columns=[wordcost.Column(name="z")]
    )
    table = sentences(1).query("participant == 'p0'")
    table.to_csv(tmp_path / "values.csv", index=False)
    other = {"predictors": {"a": {"kind": "table", "path": tmp_path / "values.csv", "values": "z"}, "b": False}}
    models = {"a": "+ a_z", "b": "+ b_z", "both": "+ a_z + b_z", "over b": "+ a_z + x"}
    settings = two_corpora(tmp_path, 1, other, models=models, against={"over b": "b"})
    predictors = {"a": {"kind": "place", "power": 1}, "b": {"kind": "place", "power": 2}}
    first, second = run(settings | {"predictors": predictors}).analyses
    assert (list(first.fits), list(second.fits)) == (["baseline", *models], ["baseline", "a"])
    assert first.table["a_z"].tolist() == first.table["position"].tolist()
    assert second.table["a_z"][:60].tolist() == pytest.approx(table["z"].tolist())
    with pytest.raises(StudyError, match="Unknown name under predictors 'b'"):
        run(settings | {"predictors": {"a": predictors["a"]}})


@pytest.mark.parametrize(
    ("format", "key", "family"),
    [(1, None, []), (2, None, ["corpus"]), (1, "corpus", ["corpus"]), (2, "study", []), (2, "analysis", ["id"])],
)
def test_holms_family_is_one_corpus_from_format_2_on(tmp_path, format, key, family):
    plain = {"participant_slopes": False, "add_intercepts": False}
    other = {"analysis": {"measures": ["reading_time", "by_type"]}}
    settings = two_corpora(tmp_path, format, other, models={"x": "+ x", "z": "+ z"}, baseline="1", **plain)
    analyses = run(settings | {"holm_family": key}).to_dict()["analyses"]
    tests = pd.DataFrame(
        [test | {"corpus": one["corpus"], "id": one["id"]} for one in analyses for test in one["tests"]]
    )
    assert len(tests) == 6
    for _, own in tests.groupby(family or (lambda _: 0)):
        assert own["p_holm"].tolist() == pytest.approx(multipletests(own["p_value"], method="holm")[1])


def test_a_fit_that_runs_out_of_time_does_not_cost_the_others_their_report(tmp_path, no_figures):
    slow = {"analysis": {"time_limit": 1e-9, "baseline": "by_type + (1 + z | participant)"}}
    results = wordcost.run(two_corpora(tmp_path, 2, slow, models={"x": "+ x"}))
    assert [analysis.id for analysis in results.analyses] == ["lab-word-reading_time"]
    assert "other-word-reading_time could not be analysed. A fit was stopped" in repr(results)
    assert "A fit was stopped" in (results.folder / "report.html").read_text("utf-8")


@pytest.mark.parametrize("format", [1, 2])
def test_two_participants_get_no_more_correlations_than_they_can_bear(tmp_path, format):
    """Ten correlated random effects for two readers took minutes."""
    table = sentences(n_participants=2, n_texts=5, n_words=20)
    options = {"spillover": 2, "participant_slopes": "per_comparison", "time_limit": 30}
    results = run(study(tmp_path, table, format, models={"m": "+ x + z + by_type"}, **options))
    fit = results.analyses[0].tested_fits["m"]
    assert (len(fit.random.query("group == 'participant'")), len(fit.correlations)) == (10, 0)
    assert "too few to estimate the correlations of 10 random effects" in told(results)


def test_a_number_too_long_for_python_is_a_mistake_like_any_other(tmp_path):
    (tmp_path / "study.toml").write_text(f"seed = {'1' * 5000}\n", "utf-8")
    with pytest.raises(StudyError, match="A number has too many digits"):
        only(tmp_path / "study.toml")
