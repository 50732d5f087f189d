"""What is kept in reports/: its size, its first screens, and that each report is still its study's.

`python analyses/rebuild.py --stored` mends a page that is behind its results, and without `--stored` a changed study.
"""

import base64
import hashlib
import re
import runpy
import tomllib
from xml.etree import ElementTree

import lxml.html
import pandas as pd
import pytest
from helpers import ROOT, quiet

import wordcost
from wordcost.report.opening.cautions import study_cautions
from wordcost.report.opening.summary import plain_answer
from wordcost.report.voice.labels import label_of, voice_of
from wordcost.report.voice.messages import speaking

REPORTS, ANALYSES = ROOT / "reports", ROOT / "analyses"
PAGES = sorted(REPORTS.rglob("report.html"))
# No word of prose looks like gpt2_surprisal or RCVerb, except the published name of one of spaCy's models.
CODE = re.compile(r"(?<!spaCy's )\b\w+_\w+|\b[A-Z]{2,}[a-z]{2,}\b")


@pytest.fixture(scope="module", params=PAGES, ids=lambda path: path.parent.name)
def results(request):
    return wordcost.Results.load(request.param.parent)


def page_of(results):
    """Its cells are left unclosed, as HTML allows, so only its prose is parsed."""
    text = (results.folder / "report.html").read_text("utf-8")
    return lxml.html.fromstring(re.sub(r"(?s)<(table|code|style|script)\b.*?</\1>", "", text))


def script(name):
    return runpy.run_path(str(ANALYSES / name))


def test_all_the_reports_take_under_10_mb():
    assert sum(path.stat().st_size for path in REPORTS.rglob("*") if path.is_file()) < 10_000_000


def test_one_command_rebuilds_each_report():
    steps = script("rebuild.py")["STEPS"]
    assert set(steps) == {path.name for path in REPORTS.iterdir() if path.is_dir()}
    named = [(name, part) for name in steps for step in steps[name] for part in step if isinstance(part, str)]
    assert all((ANALYSES / name / part).is_file() for name, part in named if part.endswith((".py", ".toml")))


def test_no_link_within_a_report_is_broken():
    for path in REPORTS.rglob("*.md"):
        for link in re.findall(r"\]\((?!http)([^)#]+)", path.read_text("utf-8")):
            assert (path.parent / link).exists(), (path, link)


def test_the_stored_results_are_those_of_the_study_file_as_it_stands(results):
    record = results._record
    path = ANALYSES / results.folder.relative_to(REPORTS).parts[0] / record.study.name
    text = path.read_text("utf-8")
    study, before_labels = tomllib.loads(text), text.partition("\n[labels]\n")[0]
    assert record.study.sha256 in {hashlib.sha256(one.encode()).hexdigest() for one in (text, before_labels)}
    assert tomllib.loads(before_labels) == {key: value for key, value in study.items() if key != "labels"}
    assert (record.labels, record.failures) == (study.get("labels", {}), [])
    assert (path.parent / study["output"]).resolve() == results.folder.resolve()


def test_the_page_gives_the_answer_of_the_stored_results(results):
    with speaking(voice_of(results._record)):
        assert page_of(results).xpath("//p[@class='answer']/text()") == plain_answer(results._record)


def test_at_most_200_words_come_before_the_first_figure_and_none_is_a_column_name(results):
    record, page = results._record, page_of(results)
    assert page.xpath("//header/figure")
    opening = " ".join(page.xpath("(//figure)[1]/preceding::text()[ancestor::body]"))
    assert len(opening.split()) <= 200
    names = {column.name for corpus in record.corpora for column in corpus.columns}
    names |= {name for one in record.analyses for fit in one.models for name in fit.specification.variables}
    with speaking(voice_of(record)):  # A column called `length` does not forbid the label "word length".
        assert [word for word in re.findall(r"\w+", opening) if word in names and word not in label_of(word)] == []
    assert CODE.findall(opening) == []


def test_no_name_is_in_the_prose_or_in_a_figure(results):
    page = page_of(results)
    texts = page.xpath("//body//text()[not(ancestor::p[@class='reference'])]")
    for source in page.xpath("//img/@src"):
        svg = ElementTree.fromstring(base64.b64decode(source.partition(",")[2]))
        texts += ["".join(label.itertext()) for label in svg.iterfind(".//{*}text")]
    assert CODE.findall(" ".join(texts)) == []


def test_effects_that_go_both_ways_are_warned_of_on_the_first_screen():
    def warned(name):
        cautions = study_cautions(wordcost.Results.load(REPORTS / name)._record)
        return ["positive in some analyses and negative in others" in one.statement for one in cautions]

    assert warned("memory")[0]
    assert not any(warned("ucl"))


def test_hales_profiles_are_what_their_script_computes():
    profiles = script("hale/profiles.py")
    for name in profiles["SENTENCES"]:
        stored = pd.read_csv(REPORTS / "hale" / f"{name}.csv")
        pd.testing.assert_frame_equal(stored, profiles["profile"](name), check_dtype=False, atol=1e-4)


def test_the_report_on_pronouns_fills_its_template_with_each_test_of_its_study():
    template, report = (
        path.read_text("utf-8") for path in (ANALYSES / "pronouns/report.md", REPORTS / "pronouns/pronouns.md")
    )
    filled = re.fullmatch(re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.+?)", re.escape(template)), report, re.DOTALL)
    study = tomllib.loads((ANALYSES / "pronouns/study.toml").read_text("utf-8"))
    tests = [tuple(line.split(" | ")[:3:2]) for line in filled["results"].splitlines()[2:]]
    assert tests == [(f"| {corpus}", model) for corpus in study["corpora"] for model in study["analysis"]["models"]]


@quiet
@pytest.mark.shared
def test_the_report_on_engines_has_each_model_of_its_script_and_the_first_fits_alike():
    models, report = script("engines/compare.py")["MODELS"], (REPORTS / "engines/agreement.md").read_text("utf-8")
    assert re.findall("^`(.+)`, ", report, re.MULTILINE) == [formula for _, formula, _ in models]
    corpus = wordcost.load_corpus("ucl-eyetracking")
    fit = wordcost.fit(corpus.readings.merge(wordcost.score(corpus.words), on=["text_id", "position"]), models[0][1])
    assert float(re.search(r"\| native \| (\S+)", report)[1]) == pytest.approx(fit.log_likelihood, abs=0.001)


@pytest.mark.shared
def test_the_report_on_ancor_has_the_weights_that_its_script_fits(monkeypatch):
    replication = script("ancor/replicate.py")
    monkeypatch.setitem(replication["figure_5"].__globals__, "RESAMPLES", 1)
    documents, lexicon = replication["read_corpora"](["ancor"], "fr"), replication["load_lexicon"]("fr")
    counts, weights = replication["figure_5"](documents, lexicon)
    report = (REPORTS / "ancor/replication.md").read_text("utf-8")
    assert [line for line in [*counts, *(" | ".join(row[:3]) for row in weights)] if line not in report] == []
