"""The outputs in the programs that they are meant for: Chromium, LaTeX, LibreOffice and R."""

import base64
import io
import re
import subprocess

import numpy as np
import pytest
from awkward import NAMES, WORDS, awkward_study
from browser import browsing
from helpers import ROOT, quiet, readings, small_study
from PIL import Image

import wordcost
from wordcost.report.formats import latex
from wordcost.report.formats.image import compact
from wordcost.report.style import references

pytestmark = quiet
# Puts each figure's SVG in the place of its image, so that the browser can say where every label is.
MEASURE = """(() => {
  const faults = [], labels = [], images = [...document.images];
  const cut = (a, b) => a.left < b.left - 1 || a.right > b.right + 1 || a.top < b.top - 1 || a.bottom > b.bottom + 1;
  const shared = (a, b, from, to) => Math.min(a[to], b[to]) - Math.max(a[from], b[from]);
  document.querySelectorAll("details").forEach(one => one.open = true);
  for (const image of images) {
    if (!image.naturalWidth) faults.push("not shown: " + image.alt);
    const bytes = Uint8Array.from(atob(image.src.split(",")[1]), mark => mark.charCodeAt(0));
    const svg = new DOMParser().parseFromString(new TextDecoder().decode(bytes), "image/svg+xml").documentElement;
    const holder = document.createElement("div");
    holder.attachShadow({mode: "open"}).append(svg);
    image.replaceWith(holder);
    const boxes = [...svg.querySelectorAll("text")].map(text => [text.textContent, text.getBoundingClientRect()]);
    boxes.forEach(([text, box], i) => {
      labels.push(text);
      if (cut(box, svg.getBoundingClientRect())) faults.push("clipped: " + text);
      // A line's box has about two pixels of blank above and below its letters.
      for (const [other, near] of boxes.slice(i + 1))
        if (shared(box, near, "left", "right") > 1 && shared(box, near, "top", "bottom") > 2.5)
          faults.push(`overlap: ${text} and ${other}`);
    });
  }
  for (const one of [document.documentElement, ...document.querySelectorAll(".scroll, td")])
    if (one.scrollWidth > one.clientWidth + 1) faults.push("too wide: " + one.textContent.slice(0, 60));
  const menu = document.querySelector("#explorer [name=predictor]");
  const shown = () => [...document.querySelectorAll(".ex-word bdi")];
  const shades = [...menu?.options ?? []].map(option => {
    option.selected = true;
    menu.dispatchEvent(new Event("change"));
    return shown().map(one => getComputedStyle(one).backgroundColor).join();
  });
  const texts = document.querySelector("#explorer [name=text]");
  const words = [...texts?.options ?? []].flatMap(option => {
    option.selected = true;
    texts.dispatchEvent(new Event("change"));
    return shown().map(one => one.textContent);
  });
  return {faults, labels, words, images: images.length, shades: new Set(shades).size, choices: shades.length};
})()"""
# On a phone a table scrolls within its own frame. Nothing else may pass the edge, or be cut off.
PAST_THE_EDGE = """(() => {
  document.querySelectorAll("details").forEach(one => one.open = true);
  const edge = document.documentElement.clientWidth;
  return [...document.querySelectorAll("html, body *:not(.scroll *, option)")].filter(one =>
    one.getBoundingClientRect().right > edge + 1
    || (!one.matches(".scroll, select") && one.clientWidth && one.scrollWidth > one.clientWidth + 1)
  ).map(one => one.outerHTML.slice(0, 80));
})()"""
SHIPPED = sorted((ROOT / "reports").rglob("report.html"))


def command(*arguments, folder):
    done = subprocess.run(arguments, cwd=folder, capture_output=True, timeout=300, encoding="utf-8", errors="replace")
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    with browsing(tmp_path_factory.mktemp("browser")) as tab:
        yield tab


def measured(page, path):
    page.open(path, 1100, 900)
    found = page.value(MEASURE)
    assert page.complaints == []
    return found


def text_of(pdf):
    return command("pdftotext", "-layout", pdf.name, "-", folder=pdf.parent).stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return wordcost.run(awkward_study(tmp_path_factory.mktemp("awkward"), n_long=5, held_out=True, folds=2)).folder


@pytest.mark.paper
def test_the_page_needs_no_network_and_no_label_is_clipped_or_overlaps(folder, page):
    found = measured(page, folder / "report.html")
    assert (found["faults"], found["images"]) == ([], 13)
    assert set(WORDS) <= set(found["labels"]) & set(found["words"])
    assert found["shades"] == found["choices"] > 11
    assert len(list((folder / "figures").iterdir())) == 3 * 13
    assert all(name in text_of(next(folder.glob("figures/*-aic.pdf"))) for name in NAMES)


@pytest.mark.paper
def test_the_check_of_labels_can_fail(page, tmp_path):
    texts = '<text x="5" y="20">first</text><text x="9" y="22">second</text><text x="90" y="40">outside</text>'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="100" height="50">{texts}</svg>'
    (tmp_path / "page.html").write_text(showing(svg) + '<p style="width: 400px">wide</p>', "utf-8")
    assert measured(page, tmp_path / "page.html")["faults"] == ["overlap: first and second", "clipped: outside"]
    page.open(tmp_path / "page.html", 360)
    assert page.value(PAST_THE_EDGE)


def showing(svg):
    return f'<!DOCTYPE html><img src="data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}">'


@pytest.mark.paper
@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.parent.name)
def test_nothing_of_a_shipped_report_is_clipped_on_a_laptop_or_a_phone(page, path):
    assert measured(page, path)["faults"] == []
    page.open(path, 360, 740)
    assert page.value(PAST_THE_EDGE) == []


@pytest.mark.paper
def test_the_pages_compact_figures_look_like_their_files(folder, page, tmp_path):
    def pixels(svg):
        (tmp_path / "page.html").write_text(showing(svg), "utf-8")
        page.open(tmp_path / "page.html", 700, 700)
        picture = base64.b64decode(page.send("Page.captureScreenshot")["data"])
        return np.asarray(Image.open(io.BytesIO(picture)).convert("L"), dtype=float)

    for path in folder.glob("figures/*.svg"):
        whole = path.read_text("utf-8")
        assert len(compact(whole)) < 0.6 * len(whole)
        assert (abs(pixels(compact(whole)) - pixels(whole)) > 40).mean() < 0.001, path.name


@pytest.mark.paper
def test_the_latex_compiles_within_its_margins_and_keeps_names(folder):
    def compiled(name, place):
        return command("pdflatex", "-halt-on-error", "-no-shell-escape", name, folder=folder / place).stdout

    assert not re.search("Overfull|too large", compiled("tables", "tables"))
    compiled("methods", "methods")
    assert "Warning" not in command("bibtex", "methods", folder=folder / "methods").stdout
    compiled("methods", "methods")
    assert not re.search("Overfull|undefined", compiled("methods", "methods"))
    for name in ("tables", "methods"):
        text = text_of(folder / name / f"{name}.pdf")
        assert [name for name in NAMES if name not in text] == []
    assert "Holm, 1979" in " ".join(text.split())


@pytest.mark.paper
def test_every_reference_compiles(tmp_path):
    keys = tuple(references._entries())
    (tmp_path / "references.bib").write_text(references.bibtex(keys), "utf-8")
    (tmp_path / "all.tex").write_text(latex.article({"All": [latex.cite(keys)]}), "utf-8")
    command("pdflatex", "-halt-on-error", "all", folder=tmp_path)
    assert "Warning" not in command("bibtex", "all", folder=tmp_path).stdout
    command("pdflatex", "-halt-on-error", "all", folder=tmp_path)
    assert (tmp_path / "all.bbl").read_text("utf-8").count(r"\bibitem") == len(keys)


@pytest.mark.paper
def test_the_word_files_open_and_keep_names(folder, tmp_path):
    files = [folder / name / f"{name}.docx" for name in ("tables", "methods")]
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command("soffice", profile, "--headless", "--convert-to", "pdf", *files, folder=tmp_path)
    for name in ("tables", "methods"):
        assert [word for word in NAMES if word not in text_of(tmp_path / f"{name}.pdf")] == []


def refitted(results):
    """Each model's log-likelihood in wordcost, and as the script prints R's."""
    for analysis in results.to_dict()["analyses"]:
        printed = command("Rscript", f"r/{analysis['id']}.R", folder=results.folder).stdout.splitlines()[1:-1]
        own = [fit["log_likelihood"] for fit in analysis["models"] + analysis["paired_models"]]
        yield own, [float(line.split()[-2]) for line in printed]


@pytest.mark.r
def test_the_r_script_gives_the_same_likelihoods_whatever_the_names(tmp_path, no_figures):
    ((own, in_r),) = refitted(
        wordcost.run(awkward_study(tmp_path, participant_slopes="per_comparison", spillover=0, robustness=False))
    )
    assert len(own) == 19
    assert in_r == pytest.approx(own, abs=0.01)


@pytest.mark.r
def test_the_r_script_knows_every_function_and_runs_nothing_of_a_users(tmp_path, no_figures):
    attack = '\\"); file.create("ran"); ("é'
    table = readings().rename(columns={"reading_time": "first_pass"})
    table = table.assign(
        **{"if": table["position"] % 3, "kind": np.array(["NA", "b", attack])[table["position"] // 2 % 3]}
    )
    table.loc[np.random.default_rng(0).random(len(table)) < 1 / table["word"].str.len(), "first_pass"] = 0
    models = {
        attack: f"+ I(kind == '{attack}') + center(length):scale(position, TRUE, FALSE)",
        "curves": "+ ns(length, 2) + bs(position, 4, degree = 2) + poly(log_frequency, 2, 1)",
        "factors": "+ C(kind, sdif) * relevel(`if`, 2) + (0 + length | participant)",
        "plain": "length + C(`if`, contr.sum)",
    }
    options = {
        "measures": ["first_pass", "skipped"],
        "transform": "log",
        "spillover": 0,
        "baseline": "length + (1 | participant)",
    }
    for own, in_r in refitted(wordcost.run(small_study(tmp_path, table, models=models, **options))):
        assert in_r == pytest.approx(own, abs=0.01)
    assert not list(tmp_path.rglob("ran"))
