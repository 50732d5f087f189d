"""What a report says, and that users' text stays text in every file."""

import gzip
import hashlib
import html
import json
import re
import zipfile
from xml.etree import ElementTree

import docx
import numpy as np
import pandas as pd
import pytest
from awkward import NAMES, WORDS, awkward_study
from helpers import MATERIAL, ROOT, quiet, readings, small_study
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import wordcost
from wordcost import StudyError
from wordcost.corpora.registry import CATALOGUE
from wordcost.predictors.registry import KINDS, parse_predictor
from wordcost.report.formats import latex, markdown
from wordcost.report.sections import answer
from wordcost.report.sections.cautions import cautions
from wordcost.report.style import references
from wordcost.report.style.theme import render
from wordcost.report.style.wording import printable

pytestmark = [quiet, pytest.mark.usefixtures("no_figures")]
RANDOM = "(1 | participant) + (1 | region_id)"
ID = "my_lab-word-reading_time"
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("wordcost.report.document.write_figures", lambda *_: {})
        return wordcost.run(awkward_study(tmp_path_factory.mktemp("awkward")))


def said(folder, table=None, **analysis):
    result = wordcost.run(small_study(folder, table, **{"baseline": RANDOM, "spillover": 0} | analysis)).analyses[0]
    return result, answer.verdict(result._record), answer.findings(result._record)


def test_the_report_opens_with_the_winner_its_margin_and_its_effect(tmp_path):
    analysis, verdict, (long, late) = said(tmp_path, models={"late": "+ position", "long": "+ length"})
    aic, effect = {name: fit.aic for name, fit in analysis.fits.items()}, analysis.fits["long"].contrast({"length": 1})
    assert verdict == (
        f"“long” fits best: its AIC is {aic['baseline'] - aic['long']:.1f} below that of the baseline. "
        "A paired test confirms its lead over “late”."
    )
    assert f"Each character of word length goes with an increase in reading time of {effect['estimate']:.2f} ms" in long
    assert late.startswith("There is no reliable difference between “late” and the baseline")
    assert "The effect of position in the text cannot be told from zero" in late
    page = html.unescape((tmp_path / "results/report.html").read_text("utf-8"))
    opening = "word length reliably helps to predict reading time; there is no reliable evidence for position in the"
    assert page.index(opening) < page.index("has no slope by participant") < page.index(long) < page.index("<table")
    assert verdict in page


def test_a_null_result_names_no_winner(tmp_path):
    assert said(tmp_path, models={"late": "+ position"})[1] == "No model fits reliably better than the baseline."


def test_a_lower_aic_that_its_test_does_not_confirm_is_no_win(awkward):
    def verdict(p, gap):
        ranking = [("b", 0), ("a", gap), ("baseline", 50)]
        tests = [("a", "baseline", 1e-9), ("b", "a", p)]
        record = awkward.analyses[0]._record
        row, test = record.comparison[0], record.tests[0]
        return answer.verdict(
            record.changed(
                comparison=[row.changed(name=name, aic=delta, delta_aic=delta) for name, delta in ranking],
                tests=[test.changed(model=one, larger=one, against=other, p_holm=p) for one, other, p in tests],
                paired_models=[],
                rivals=[],
            )
        )

    assert verdict(0.01, 9) == "“b” fits best: its AIC is 9.0 below that of “a” and 50.0 below the baseline's."
    assert verdict(0.06, 9).endswith("but is not reliably better than “a”.")
    assert verdict(0.04, 1.9).startswith("“b” and “a” fit about equally well")
    assert "With only 8 participants" in " ".join(map(str, cautions(awkward.analyses[0]._record)))


def test_a_ranking_without_slopes_is_not_passed_off_as_a_test(tmp_path):
    models, slopes = {"late": "+ position", "long": "+ length"}, {"participant_slopes": "per_comparison"}
    analysis, verdict, _ = said(tmp_path, models={"long": "+ length"}, **slopes)
    assert verdict.endswith(f"than the baseline (AIC lower by {analysis.to_dict()['tests'][0]['aic_gain']:.1f}).")
    assert "that ranking is not a test" in said(tmp_path, models=models | {"both": "+ length + position"}, **slopes)[1]


def test_a_slope_that_only_one_model_has_is_shared_or_warned_of(tmp_path):
    models = {"long": "+ length + (0 + length | participant)"}
    assert said(tmp_path, models=models, participant_slopes="per_comparison")[0].to_dict()["tests"][0]["df"] == 1
    with pytest.warns(wordcost.WordcostWarning, match="differs from its reference in random effects"):
        said(tmp_path, models=models)


def test_too_few_held_out_units_are_not_called_a_failure(tmp_path):
    told = " ".join(map(str, cautions(said(tmp_path, models={"long": "+ length"}, held_out=True)[0]._record)))
    assert "too few held-out units" in told
    assert "do not confirm" not in told


def test_an_alternative_exclusion_adds_to_the_studys_own_and_is_in_the_methods(tmp_path):
    alternatives = {"usual": {}, "strict": {"where": {"position": 3}, "max_duration": 380}}
    study = small_study(tmp_path, exclude={"where": {"participant": "p3"}}, robustness={"exclude": alternatives})
    usual, strict = wordcost.run(study).to_dict()["robustness"][0]["specifications"]
    assert strict["n_rows"] < usual["n_rows"]
    assert "a greatest duration of 380 ms" in (tmp_path / "results/methods/methods.md").read_text("utf-8")


def test_without_show_text_warnings_and_exclusions_quote_no_word(tmp_path):
    (tmp_path / "g.pcfg").write_text("S -> 'the' [1]", "utf-8")
    study = small_study(tmp_path, readings().assign(lemma=lambda t: t["word"]), exclude={"where": {"lemma": "baker"}})
    with pytest.warns(wordcost.WordcostWarning, match="'ferry'"):
        wordcost.run(
            study | {"show_text": False, "predictors": {"g": {"kind": "pcfg", "grammar": tmp_path / "g.pcfg"}}}
        )
    stored = (tmp_path / "results/results.json").read_text("utf-8")
    assert "no value from the grammar" in stored
    assert not re.search("ferry|baker", stored)


def test_effects_are_told_in_their_direction_and_on_the_scale_of_the_measure(tmp_path):
    table = readings().assign(short=lambda t: -t["word"].str.len())
    analysis, _, (sentence,) = said(tmp_path, table, models={"short": "+ short"}, transform="log")
    share, typical = -np.expm1(analysis.effects["estimate"][0]), np.exp(np.log(table["reading_time"]).mean())
    # The ms lie between two times whose geometric mean is the typical one.
    slower = typical / np.sqrt(1 - share)
    assert (
        f"a decrease in reading time of {100 * share:.2f}% (about {share * slower:.1f} ms in {typical:.0f})" in sentence
    )
    _, verdict, (sentence,) = said(tmp_path, baseline=f"length + {RANDOM}", models={"less": "- length"})
    assert (verdict[:22], sentence[:35]) == ("The baseline fits best", "“less” fits worse than the baseline")


def test_the_figures_numbers_are_those_of_direct_calculations(tmp_path):
    analysis = said(tmp_path, baseline="log_frequency + (1 | participant)", models={"long": "+ length"}, spillover=1)[0]
    fields, rows, fit = analysis.to_dict(), analysis.table, analysis.fits["long"]
    assert fields["correlations"][0]["r"] == pytest.approx(rows["length"].corr(rows["log_frequency"]))
    assert [row["estimate"] for row in fields["spillover"]] == pytest.approx(fit.fixed["estimate"][2:].tolist())
    own = rows[rows["participant"] == "p3"]
    rest = own["reading_time"] - fit.fixed["estimate"][1] * own["log_frequency"]
    expected = wordcost.fit(own.assign(y=rest), "y ~ length + prev1_length").contrast({"length": 1, "prev1_length": 1})
    found = next(row for row in fields["participant_effects"] if row["participant"] == "p3")
    assert found["estimate"] == pytest.approx(expected["estimate"])
    assert found["std_error"] == pytest.approx(expected["std_error"], rel=0.02)
    last, slope = fields["partial_effects"][-1], fit.contrast({"length": 1})
    assert last["upper"] - last["lower"] == pytest.approx(
        (last["x"] - rows["length"].mean()) * (slope["upper"] - slope["lower"])
    )
    profile = analysis.plot_sentence(["length"], text_id="2").data.query("panel == 'reading_time'")["value"]
    assert profile[2] == pytest.approx(readings().query("text_id == '2' and position == 3")["reading_time"].mean())


def test_names_stay_text_in_the_page_the_tables_and_the_methods(awkward):
    folder = awkward.folder
    for page in ((folder / "report.html").read_text("utf-8"), awkward._repr_html_(), awkward.analyses[0]._repr_html_()):
        own = ['<script type="application/json">', "<script>"] if 'id="explorer"' in page else []
        assert re.findall("<[biu]>|<script[^>]*>", page) == own
        assert all(f'<td class="text">{html.escape(name)}' in page for name in NAMES)
    assert "`&lt;b&gt;`" in awkward.analyses[0].fits["<b>"]._repr_html_()
    ranking = ["baseline", *NAMES]
    csv = pd.read_csv(folder / f"tables/{ID}-comparison.csv")["name"].tolist()
    assert csv == [name.replace("=", "'=") for name in ranking]
    assert [row.cells[0].text for row in docx.Document(folder / "tables/tables.docx").tables[0].rows][1:] == ranking
    rendered = ElementTree.fromstring(
        f"<div>{MARKDOWN.render((folder / f'tables/{ID}-comparison.md').read_text('utf-8'))}</div>"
    )
    assert [row[0].text for row in rendered.iter("tr")][1:] == ranking
    assert " ".join(WORDS) in docx.Document(folder / "methods/methods.docx").paragraphs[2].text
    for path in folder.glob("tables/*.csv"):
        cells = pd.read_csv(path, dtype=str, keep_default_na=False).stack()
        assert not cells.str.startswith(("=", "@", "+")).any(), path


@given(st.text(st.sampled_from("ab \\`*_{}[]()<>#|$~^&@!-%\"'\n\x07é"), max_size=12))
def test_any_text_is_inert_in_markdown_and_latex(text):
    (_, inline, _) = MARKDOWN.parse(f"a{markdown.escape(text)}a")
    assert [(token.type, token.content) for token in inline.children] == [("text", f"a{printable(text)}a")]
    rest = re.sub(r"\\(text[a-z]+\{\}|[#$%&_])|\{[][*]?\}|\{\\ttfamily\\char34\}", "", latex.escape(text))
    assert not re.search(r"[][\\{}#$%&_~^<>|\n]", rest)


def test_figures_are_ggplots_that_keep_names_as_text_when_restyled(awkward):
    import plotnine as p9

    analysis = awkward.analyses[0]
    assert all(isinstance(plot, p9.ggplot) for plot in awkward.figures.values())
    assert {*(f"{ID}-{name}" for name in analysis.figures), "my_lab-robustness-1-curve", "study-answer"} == set(
        awkward.figures
    )
    files = render(analysis.figures["aic"] + p9.theme_minimal(), ["svg", "pdf", "png"])
    assert (files["pdf"][:4], files["png"][1:4]) == (b"%PDF", b"PNG")
    assert set(NAMES) <= set(ElementTree.fromstring(files["svg"]).itertext())
    assert len(analysis.plot_text("$x$", text_id="<i>").data) == 24
    for arguments, message in (
        ({"predictor": "lenght"}, "Did you mean 'length'"),
        ({"predictor": "length", "text_id": "t5"}, "no text 't5'"),
    ):
        with pytest.raises(StudyError, match=message):
            analysis.plot_text(**arguments)


def test_the_methods_and_the_manifest_tell_what_ran(tmp_path):
    (tmp_path / "train.txt").write_text("The ferry left. The harbour was grey.", "utf-8")
    study = small_study(tmp_path, models={"seen": "+ n_surprisal"}, exclude={"min_duration": 230}) | {"seed": 7}
    ngram = {"kind": "ngram", "train": tmp_path / "train.txt", "order": 2}
    (analysis,) = wordcost.run(study | {"predictors": {"n": ngram, "unused": ngram}}).analyses
    text = MARKDOWN.render((tmp_path / "results/methods/methods.md").read_text("utf-8"))
    for part in (
        "8 simulated participants",
        f"shorter than 230 ms: {(readings()['reading_time'] < 230).sum()}",
        f"leaving {len(analysis.table):,} from",
        "an order of 2 (Chen &amp; Goodman, 1998)",
        "The baseline had fixed effects of word length. The baseline had random intercepts by participant and word "
        "token",
        "added n-gram surprisal (n) (on the word itself and the previous word)",
        f"pandas {pd.__version__}",
    ):
        assert part in text
    assert not re.search("unused|wordfreq lists|held-out", text)
    keys = re.findall(r"@\w+\{(\w+),", (tmp_path / "results/methods/references.bib").read_text("utf-8"))
    assert keys == ["bates2015", "chen1998", "holm1979", "kuznetsova2017"]
    written = (tmp_path / "results/manifest.json").read_text("utf-8")
    manifest = json.loads(written)
    (corpus,) = manifest["corpora"]
    checksums = [corpus["files"][0]["sha256"], corpus["predictors"]["n"]["files"][0]["sha256"]]
    assert checksums == [
        hashlib.sha256((tmp_path / name).read_bytes()).hexdigest() for name in ("times.csv", "train.txt")
    ]
    assert (manifest["seed"], tmp_path.name in written) == (7, False)


def test_every_kind_of_predictor_is_described_and_every_key_has_an_entry():
    assert all(KINDS[kind].method_phrase for kind in KINDS.built_in)
    package = ROOT / "src/wordcost"
    patterns = ("predictors/**/*.py", "report/*/*.py", "catalogue/**/*.toml")
    files = [path for pattern in patterns for path in package.glob(pattern)]
    source = "".join(path.read_text("utf-8") for path in files)
    assert set(re.findall(r'"([a-z]+[0-9]{4}|ivchenko)"', source)) - set(CATALOGUE) == set(references._entries())
    grammar = {"treebank": ["masc", MATERIAL / "trees-en.mrg"]}
    cited = parse_predictor("g", grammar | {"kind": "pcfg"}).describe_method(["entropy_reduction"], {}).citations
    assert sorted(cited) == ["hale2001", "hale2006", "ide2010", "stolcke1995"]
    text = {"train": MATERIAL / "texts-en.txt"}
    mixture = parse_predictor("m", {"kind": "integrated", "syntax": grammar, "ngram": text, "semantic": text})
    assert mixture.describe_method([], {}).citations == [
        "mitchell2010",
        "chen1998",
        "hale2001",
        "stolcke1995",
        "ide2010",
    ]


def test_without_show_text_no_output_holds_a_word_or_a_participant(tmp_path):
    def content(path):
        if path.suffix == ".docx":
            with zipfile.ZipFile(path) as archive:
                return archive.read("word/document.xml")
        return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()

    def leaks():
        return {p.suffix for p in (tmp_path / "results").rglob("*.*") if re.search(b"ferry|reader_3", content(p))}

    study = small_study(tmp_path, readings().replace("p3", "reader_3"), exclude={"where": {"word_form": "harbour"}})
    study["corpora"]["lab"]["path"] = (tmp_path / "times.csv").rename(tmp_path / "reader_3.csv")
    study["analysis"] |= {"models": {"often": "+ log_frequency"}, "robustness": {"transforms": ["none", "log"]}}
    assert {"text", "profile"} <= set(wordcost.run(study).analyses[0].figures)
    assert leaks() == {".csv", ".parquet", ".gz", ".html", ".json"}
    hidden = wordcost.run(study | {"show_text": False, "table_formats": ["md", "docx"]})
    assert leaks() == set()
    assert not {"text", "profile"} & set(hidden.analyses[0].figures)
    assert {path.suffix for path in (tmp_path / "results/tables").iterdir()} == {".md", ".docx"}


def test_an_effect_for_one_sd_takes_the_sd_where_the_predictor_applies(tmp_path):
    section = {"kind": "semantic", "train": MATERIAL / "texts-en.txt", "dimensions": 10}
    study = small_study(tmp_path, models={"far": "+ s_additive"}, spillover=0) | {"predictors": {"s": section}}
    analysis = wordcost.run(study).analyses[0]
    effect, sd = analysis.effects.iloc[0], analysis.table.query("s_content == 1")["s_additive"].std()
    assert effect["per_sd"] == pytest.approx(effect["estimate"] * sd)
