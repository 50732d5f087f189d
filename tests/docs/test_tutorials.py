"""Each tutorial, followed step by step, with the numbers that its prose gives.

WORDCOST_REMAKE_PICTURES=1 also draws the figures, and stores the tutorials' pictures and the notebook's outputs.
"""

import io
import json
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from browser import browsing
from following import REMAKING, TUTORIALS, Reader
from helpers import ROOT, ledger, quiet

from wordcost.demo.samples import eyelink, pcibex, tables

pytestmark = quiet
NOTEBOOK = TUTORIALS / "power.ipynb"


@pytest.fixture
def reader(tmp_path, monkeypatch, cli, request):
    monkeypatch.chdir(tmp_path)
    if not REMAKING and not request.node.get_closest_marker("paper"):
        request.getfixturevalue("no_figures")
    return Reader(cli)


def table(name):
    return pd.read_csv(name, sep="," if name.endswith(".csv") else "\t")


def effect_of(reader, planted):
    """The one tested effect, which must be significant and have the planted one in its interval."""
    [effect] = reader.results.analyses[0].effects.itertuples()
    assert effect.lower < planted < effect.upper
    assert effect.p_value < 0.05
    return effect


def shows_first_rows(reader, name):
    for row in Path(name).read_text("utf-8").splitlines()[:3]:
        reader.says(f"| {row.replace(',', ' | ')} |")


def test_a_first_study_and_its_report(reader):
    reader.follow("first-study")
    shows_first_rows(reader, "times.csv")
    reader.says(f"{table('times.csv')['subject'].nunique()} **simulated** readers")
    reader.says(f"{-tables.FREQUENCY:.0f} ms faster")
    effect = effect_of(reader, tables.FREQUENCY)
    [analysis] = reader.follow("reading-the-report").results.to_dict()["analyses"]
    reader.says(f"Reading is {-effect.estimate:.2f} ms faster")
    reader.says(f"from {-effect.upper:.2f} to {-effect.lower:.2f} ms")
    reader.says(f"{analysis['n_rows']:,} of {analysis['n_rows_read']:,} rows")
    [lag] = [row for row in analysis["reml_models"][0]["fixed"] if row["term"] == "prev1_log_frequency"]
    reader.says(f"has p = {lag['p_value']:.3f} there".replace("0.", "."))
    assert "Be careful" not in reader.report()
    assert [name for name in re.findall("`(results/.+?)`", reader.source()) if not Path(name).exists()] == []
    assert Path("figure-1.pdf").stat().st_size > 1000


@pytest.mark.paper
def test_the_report_has_the_headings_that_are_named_and_the_paper_compiles(reader):
    # Some headings are there only when the figures are drawn.
    report = reader.follow("first-study").follow("reading-the-report").report()
    assert [name for name in re.findall("“(.+?)”", reader.source()) if name not in report] == []
    subprocess.run(["pdflatex", "-halt-on-error", "paper"], check=True, capture_output=True)
    assert "sentence" in subprocess.check_output(["pdftotext", "paper.pdf", "-"], text=True)


@pytest.mark.paper
@pytest.mark.parametrize(
    "tutorial",
    ["first-study", "pcibex", "eyelink", "own-norms", pytest.param("french-pronouns", marks=pytest.mark.parse)],
)
def test_a_tutorials_explorer_works_by_keyboard(tutorial, reader, tmp_path, no_figures):
    """The two other tutorials that write a report set `show_text = false`."""
    with browsing(tmp_path) as page:
        page.open((reader.follow(tutorial).folder / "report.html").resolve())
        page.value("location.hash = 'explorer'")
        for _ in range(8):
            if not page.value("document.activeElement.matches('.ex-word')"):
                page.press("Tab")
        page.press("Home", "ArrowRight")
        assert page.texts(".ex-values h3") == page.texts(".ex-word bdi")[1:2] != []
        assert page.complaints == []


@pytest.mark.shared
@pytest.mark.neural
@pytest.mark.hub
def test_a_public_corpus(reader, cli):
    [analysis] = reader.follow("public-corpus").results.analyses
    [effect] = analysis.effects.itertuples()
    assert effect.lower > 0
    assert effect.terms == ["gpt2_surprisal", "prev1_gpt2_surprisal"]
    reader.says(f"a bit costs about {effect.estimate:.1f} ms")
    reader.says(f"the {analysis.to_dict()['n_participants']} readers")
    assert not list(Path("results").rglob("*.parquet"))
    scored = pd.read_csv(io.StringIO(cli("score", "sentences.txt", "--lm", "openai-community/gpt2").out), sep="\t")
    misled, warned = scored.query("word == 'was'").groupby("text_id")["lm_surprisal"].last()
    assert misled > warned + 2
    reader.says(f"costs {misled:.0f} bits there, and only {warned:.0f} bits in the second")


def test_the_readmes_study_is_that_tutorials():
    short, whole = (
        tomllib.loads(re.search(r"(?s)```toml\n(.*?)```", page.read_text("utf-8"))[1])
        for page in (ROOT / "README.md", TUTORIALS / "public-corpus.md")
    )
    assert whole["analysis"].pop("measures") == ["first_pass"]
    assert short == {key: whole[key] for key in ("format", "corpora", "predictors", "analysis")}


def test_a_factorial_experiment(reader):
    [analysis] = [one.to_dict() for one in reader.follow("pcibex").results.analyses]
    trials = table("trials.tsv").dropna(subset="item")
    assert trials.groupby(["verb", "attractor"])["item"].nunique().tolist() == [16] * 4
    assert trials["participant"].nunique() - analysis["n_participants"] == 5
    reader.says(f"Five participants fell below 80%, which leaves {analysis['n_participants']}")
    for cost in analysis["factorial"]["simple_effects"][:2]:
        attractor = cost["within"]["attractor"]
        slowing = pcibex.SLOWING["ungrammatical", attractor]
        assert cost["lower"] < np.log(slowing) < cost["upper"]
        reader.says(f"{slowing - 1:.0%} after a {attractor}")
        reader.says(f"about {cost['response_estimate']:.0f} ms after a {attractor}")
    reader.says(f"significant (p = {analysis['factorial']['terms'][-1]['p_holm']:.3f})".replace("0.", "."))
    assert "singular" in reader.printed
    assert {path.suffix for path in Path("agreement/results/methods").glob("results.*")} == {".md", ".docx", ".tex"}


def test_passages_from_an_eye_tracker(reader):
    reader.follow("eyelink")
    trials = table("trials.tsv")
    assert trials["problem"].isna().all()
    assert {"n_areas", "passage", "onset", "offset"} <= set(trials)
    reader.says(f"The {trials['participant'].nunique()} readers")
    reader.says(f"Without it, {table('uncorrected.tsv')['skipped'].mean():.0%} of the words")
    corrected = table("corrected.tsv")
    reader.says(f"With it, {corrected['skipped'].mean():.0%} were")
    # Each word that was read has a first fixation of its own, so a wrong line would show as a second one or a gap.
    assert (corrected["first_pass"] == corrected["first_fixation"])[corrected["skipped"] == 0].all()
    reader.says(f"an effect of {-effect_of(reader, eyelink.FREQUENCY).estimate:.1f} ms")
    reader.says(f"the true {-eyelink.FREQUENCY:.0f} ms")


@pytest.mark.shared
def test_several_corpora(reader):
    [synthesis] = reader.follow("several-corpora").results.to_dict()["syntheses"]
    [pooled] = synthesis["rows"]
    assert [one["lower"] > 0 for one in pooled["corpora"]] == [True] * 6
    for question, one in (("these six", pooled["common"]), ("corpora like these", pooled)):
        reader.says(f"{question}? | {one['estimate']:.1f}, from {one['lower']:.1f} to {one['upper']:.1f} |")
    reader.says(f"from {pooled['prediction_lower']:.1f} to {pooled['prediction_upper']:.1f} ms")


@pytest.mark.parse
def test_french_pronouns(reader):
    reader.follow("french-pronouns")
    costs = table("costs.tsv").set_index(["text_id", "position"])
    reader.says(f"each of the {len(costs)} pronouns")
    chosen = costs.loc[[(2, 28), (2, 31)]]
    assert chosen[["pronoun", "antecedent"]].to_numpy().tolist() == [["elle", "Ma tante"], ["lui", "Ma tante"]]
    assert chosen["probability"].iloc[0] > 0.9
    effect_of(reader, tables.PRONOUN_ENTROPY)
    reader.says(f"the true {tables.PRONOUN_ENTROPY:.0f} ms")


def test_another_language_with_its_own_norms(reader):
    reader.follow("own-norms")
    shows_first_rows(reader, "norms.csv")
    reader.says(f"about {-effect_of(reader, tables.FAMILIARITY).estimate:.0f} ms for each point")
    assert sum(ledger(reader.results.analyses[0]).values()) == 0
    # The texts have the word "na", which is no missing value.
    assert "word_form" not in reader.printed


def code_cells(path):
    return [cell for cell in json.loads(path.read_text("utf-8"))["cells"] if cell["cell_type"] == "code"]


@pytest.mark.site
def test_the_notebook_runs_in_jupyter_without_a_warning(tmp_path):
    path = NOTEBOOK if REMAKING else Path(shutil.copy(NOTEBOOK, tmp_path))
    subprocess.run([sys.executable, "-m", "jupyter", "execute", "--inplace", path], check=True)
    table, figure = (output for cell in code_cells(path) for output in cell["outputs"])
    assert table["data"]["text/plain"] == code_cells(NOTEBOOK)[-2]["outputs"][-1]["data"]["text/plain"]
    assert "image/png" in figure["data"]


def test_the_notebook_on_power():
    cells, names = code_cells(NOTEBOOK), {}
    for cell in cells:
        exec("".join(cell["source"]), names)
    power = names["curve"].pivot(index="participants", columns="term", values="power")
    assert power.loc[20, "clause"] < 0.8 < power.loc[60, "clause"]
    assert power.loc[60, "clause:distance"] < 0.8 < power.loc[100, "clause:distance"]
    assert (names["curve"].query("term == 'distance'")["lower"] < 0.05).all()
    shown, figure = (cell["outputs"][-1]["data"] for cell in cells[-2:])
    assert "".join(shown["text/plain"]) == repr(power)
    assert "image/png" in figure


def test_every_picture_is_shown_and_small():
    pages = "".join(path.read_text("utf-8") for path in TUTORIALS.glob("*.md"))
    sizes = {path.name: path.stat().st_size for path in (TUTORIALS / "pictures").iterdir()}
    assert [name for name, size in sizes.items() if f"(pictures/{name})" not in pages or size > 100_000] == []


def test_a_sample_overwrites_nothing(cli, tmp_path):
    (tmp_path / "norms.csv").write_text("mine")
    assert cli("sample", "afrikaans", "--out", tmp_path).status == 2
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("norms.csv", "mine")]
    assert "pcibex" in cli("sample", "pcibx", "--out", tmp_path).err
