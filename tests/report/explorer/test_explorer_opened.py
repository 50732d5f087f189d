"""The explorer in Chromium, under real key presses and a real pointer."""

import pandas as pd
import pytest
from browser import browsing
from helpers import MATERIAL, quiet, readings, small_study

import wordcost
from wordcost.demo.example import run_demo

pytestmark = [quiet, pytest.mark.paper]
AWKWARD = ["<b>", "</script>", "50%", "=1+1", "<!--", "<script>alert(1)</script>", "&amp;", "$&", "#", "x" * 90]
FOCUSED = "document.activeElement.name || document.activeElement.className.split(' ')[0]"
TOO_WIDE = """[...document.querySelectorAll("#explorer, #explorer *")].filter(one => one.tagName != "OPTION" && (
  one.getBoundingClientRect().right > document.documentElement.clientWidth
  || (one.tagName != "SELECT" && one.clientWidth && one.scrollWidth > one.clientWidth + 1)
)).map(one => one.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    with browsing(tmp_path_factory.mktemp("browser")) as tab:
        yield tab


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return run_demo(tmp_path_factory.mktemp("demo")).folder / "report.html"


def tab_to(page, name):
    page.value("location.hash = ''; location.hash = 'explorer'")
    for _ in range(8):
        page.press("Tab")
        if page.value(FOCUSED) == name:
            return
    pytest.fail(f"The Tab key does not reach {name}.")


def chosen(page):
    (word,) = page.texts(".ex-values h3")
    return word


def shades(page):
    return page.value("[...document.querySelectorAll('.ex-word bdi')].map(w => getComputedStyle(w).backgroundColor)")


def test_the_demos_explorer_works_by_keyboard_alone(page, demo):
    page.open(demo)
    texts = [line.split() for line in (MATERIAL / "texts-en.txt").read_text("utf-8").splitlines() if line]
    assert page.texts(".ex-word bdi") == texts[0]
    tab_to(page, "text")
    page.press("ArrowDown")
    assert page.texts(".ex-word bdi") == texts[1]
    before = shades(page)
    page.press("Tab", "ArrowDown")
    assert shades(page) != before
    page.press("Tab", "ArrowRight", "ArrowRight", "ArrowLeft")
    assert chosen(page) == texts[1][1]
    page.press("Home", "ArrowDown")
    assert int(page.value("document.activeElement.dataset.word")) > len(texts[0]) + 3
    page.press("ArrowUp", "ArrowLeft")
    assert chosen(page) == texts[1][0]
    page.press("End", "ArrowRight", "ArrowDown")
    assert chosen(page) == texts[1][-1]
    assert page.texts(".ex-values dd")[0] == "not analysed"
    page.press("p")
    assert sum(float(share.rstrip("%")) for share in page.texts(".ex-candidates dd")) == pytest.approx(100, abs=0.5)
    assert page.texts(".ex-candidate bdi")
    first = page.value("document.activeElement.dataset.word")
    page.press("Tab", "Tab", "Enter")
    assert int(page.value("document.activeElement.dataset.word")) > int(first)
    tab_to(page, "corpus")
    page.press("ArrowDown")
    assert (
        page.texts(".ex-word bdi")
        == wordcost.read_words(MATERIAL / "texts-fr.txt", language="fr").query("text_id == '1'")["word"].tolist()
    )
    assert [text for text in page.texts("#explorer option, #explorer dt") if "_" in text] == []
    assert page.complaints == []


@pytest.mark.parametrize("width", [320, 1280])
def test_nothing_of_the_demos_explorer_is_clipped(page, demo, width):
    page.open(demo, width)
    page.point_at(".ex-pronoun")
    assert page.texts(".ex-candidates dt")
    assert page.value(TOO_WIDE) == []


@pytest.mark.parametrize(("language", "decimal_mark"), [("en", "."), ("fr", ",")])
def test_words_and_names_stay_text_and_each_word_shows_its_own_numbers(
    page, tmp_path, no_figures, language, decimal_mark
):
    words = pd.DataFrame({"text_id": "</script><i>", "word": AWKWARD, "position": range(1, len(AWKWARD) + 1)})
    words["<u>"] = words["position"] ** 2 + 0.5
    table = readings()[["participant", "position", "reading_time"]].drop_duplicates(["participant", "position"])
    table = words.merge(table)
    settings = small_study(tmp_path, table, baseline="(1 | participant)", models={"own": "+ `<u>`"}, spillover=0)
    page.open(wordcost.run(settings | {"report_language": language}).folder / "report.html", 320)
    assert page.texts(".ex-word bdi") == AWKWARD
    assert page.texts("[name=text] option")[0].startswith("</script><i>")
    for number, word in enumerate(AWKWARD):
        page.point_at(f".ex-word[data-word='{number}']")
        time, value, length, _ = page.texts(".ex-values dd")
        assert length.split()[0] == str(len(word))
        assert (chosen(page), page.texts(".ex-chosen dt")) == (word, ["<u>"])
        assert value == f"{(number + 1) ** 2}{decimal_mark}5"
        mean = table.query(f"position == {number + 1}")["reading_time"].mean()
        assert float(time.split()[0].replace(decimal_mark, ".")) == pytest.approx(mean, abs=0.051)
    assert page.texts("#explorer h2") == ["Explore the texts" if language == "en" else "Explorer les textes"]
    assert page.texts("#explorer :is(b, i, u)") == []
    assert (page.value(TOO_WIDE), page.complaints) == ([], [])


def test_an_error_a_request_and_a_clipped_word_would_be_noticed(page, tmp_path):
    text = '<div id="explorer"><p style="width: 2000px">wide</p></div><img src="absent.png"><script>absent()</script>'
    (tmp_path / "broken.html").write_text(f"<!DOCTYPE html>{text}", "utf-8")
    page.open(tmp_path / "broken.html")
    assert page.value(TOO_WIDE)
    assert {"request", "exceptionDetails"} <= {key for complaint in page.complaints for key in complaint}
