"""A report in words for people: its labels, its phrases for settings, and its French."""

import re
from xml.etree import ElementTree

import catalogued
import pytest
from helpers import quiet, readings, small_study

import wordcost
from wordcost.gaze.registry import KINDS as REGION_KINDS
from wordcost.predictors.registry import KINDS
from wordcost.report.methods import phrases
from wordcost.report.methods.settings import settings_in_words
from wordcost.report.opening.summary import plain_answer
from wordcost.report.sections.figures import make_figure
from wordcost.report.style.prose import Sentence, prose
from wordcost.report.style.theme import render
from wordcost.report.voice.messages import catalogue
from wordcost.study.spec.settings import Exclusions

pytestmark = [quiet, pytest.mark.usefixtures("no_figures")]
ENGLISH = re.compile(r"\b(the|of|and|with|was|were|is|by|for|word|effect|model|rows)\b", re.IGNORECASE)


def texts_of_figures(results, *names):
    figures = results.analyses[0].figures
    files = [ElementTree.fromstring(render(figures[name], ["svg"])["svg"]) for name in names]
    return [" ".join(label.itertext()) for svg in files for label in svg.iterfind(".//{*}text")]


def prose_of(results):
    page = (results.folder / "report.html").read_text("utf-8")
    page = re.sub(r'(?s)<(style|script|code)\b.*?</\1>|<div class="definitions">.*?</table>', "", page)
    return re.sub("<[^>]*>", " ", page.partition('<p class="reference">')[0])


def test_every_message_and_every_stored_warning_has_its_french_and_nothing_else_has():
    french = [entry for entry in catalogue("fr") if entry.id]
    assert {entry.id for entry in french if not entry.context} == set(catalogued.messages())
    assert set(catalogued.warnings()) <= {entry.id for entry in french if entry.context == "note"}


@pytest.mark.parametrize("language", ["en", "fr"])
def test_no_translation_is_empty_or_asks_for_a_field_that_its_message_lacks(language):
    for entry in [entry for entry in catalogue(language) if entry.id]:
        given = {"n"} if entry.pluralizable else set()
        given |= set(re.findall(r"\{(\w+)\}", str(entry.id)))
        for text in entry.string if entry.pluralizable else [entry.string]:
            assert text
            assert set(re.findall(r"\{(\w+)\}", text)) <= given, entry.id


def test_stored_results_can_be_told_in_french_throughout(tmp_path):
    study = small_study(tmp_path, models={"rare": "+ log_frequency"}, exclude={"min_duration": 230}, held_out=True)
    wordcost.run(study, report=False).write_report(report_language="fr")
    results = wordcost.Results.load(tmp_path / "results")
    methods = (results.folder / "methods/methods.md").read_text("utf-8").partition("Références")[0]
    tables = [path.read_text("utf-8") for path in results.folder.glob("tables/*.md")]
    labels = texts_of_figures(results, "partial_effects", "coefficients", "held_out")
    assert ENGLISH.findall(" ".join([prose_of(results), methods, *tables, *labels])) == []
    assert "Temps de lecture (ms)" in labels
    assert re.search(r"\[−?\d+,\d+\s; −?\d+,\d+\]", prose_of(results))


def test_a_studys_labels_replace_every_name(tmp_path):
    table = readings().assign(my_aoa=lambda t: t["word"].str.len() + t["position"] % 3)
    table["w_kind"] = table["position"].mod(2).map({0: "k_even", 1: "k_odd"})
    study = small_study(tmp_path, table, baseline="w_kind + (1 | participant)", models={"m_1": "+ my_aoa"})
    labels = {"my_aoa": "age learnt", "w_kind": "parity", "w_kind.k_odd": "odd places", "m_1": "the fuller one"}
    labels |= {"reading_time": "latency", "lab": "Our pilot", "en": "British English"}
    results = wordcost.run(study | {"labels": labels})
    shown = " ".join([prose_of(results), *texts_of_figures(results, "partial_effects", "coefficients")])
    assert [label for label in labels.values() if label not in shown] == []
    assert re.findall(r"\w+_\w+|my aoa|w kind|k odd|reading time", shown) == []
    assert all(
        row.observed_lower < row.observed < row.observed_upper for row in results._record.analyses[0].partial_effects
    )


def test_a_label_that_names_nothing_is_warned_of(tmp_path):
    with pytest.warns(wordcost.WordcostWarning, match="Nothing in this study is called 'lenght'.*'length'"):
        wordcost.run(small_study(tmp_path) | {"labels": {"lenght": "size"}}, report=False)


def test_a_chain_of_models_is_answered_by_its_predictors(tmp_path):
    models = {"a": "+ length", "b": "+ length + position", "c": "+ length + position + sentence_position"}
    baseline = "(1 | participant) + (1 | region_id)"
    study = small_study(tmp_path, baseline=baseline, models=models, against={"b": "a", "c": "b"}, spillover=0)
    assert plain_answer(wordcost.run(study, report=False)._record)[0] == (
        "With the rest of each model taken into account, word length reliably helps to predict reading time; there is "
        "no reliable evidence for position in the text or position in the sentence."
    )


def test_every_built_in_key_has_words():
    kinds = [*(KINDS[kind] for kind in KINDS.built_in), *REGION_KINDS.values(), Exclusions]
    worded = {
        *phrases.LEFT_OUT,
        *phrases.OF_KEYS,
        *phrases.OF_CONDITIONS,
        *(key for key, _ in phrases.OF_CHOICES),
        "at",
    }
    assert {key for kind in kinds for key in kind.model_fields} - worded == set()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"markov": 0, "parent": False}, "rules that depended on no earlier sister"),
        ({"markov": 2}, "rules that depended on 2 earlier sisters"),
        ({"chains": "gold", "without": ["syntax"]}, "the annotated coreference chains and no features of syntax"),
        ({"punctuation": False, "digits": True}, "no words with digits"),
        ({"where": {"sentence_position": [1, 2]}}, "no rows in which position in the sentence is 1 or 2"),
        ({"replaces": "log_frequency"}, "its values in place of the built-in word frequency"),
    ],
)
def test_settings_are_told_in_words(settings, words):
    assert settings_in_words(settings) == words


def test_the_same_authors_are_cited_once_for_all_their_years():
    cited = prose([Sentence("It is so", "stolcke1995", "hale2006", "hale2001")])
    assert cited == "It is so (Hale, 2001, 2006; Stolcke, 1995)."


def test_one_wild_estimate_does_not_squeeze_the_other_participants(tmp_path):
    analysis = wordcost.run(small_study(tmp_path, readings(n_participants=30)), report=False).analyses[0]
    record = analysis._record
    wild = [*record.participant_effects[:-1], record.participant_effects[-1].changed(estimate=1e4)]
    assert "off the axis" not in make_figure(record, "participants").caption
    assert "One estimate lies far off" in make_figure(record.changed(participant_effects=wild), "participants").caption
