"""Run study.toml, and sum up its tests: python analyses/pronouns/report.py ZUCO_FILE

ZUCO_FILE has ZuCo's word measures for task 1, with the columns that study.toml names.
"""

import sys
import tomllib
from pathlib import Path

import pandas as pd
import plotnine as p9
from scipy import stats

import wordcost
from wordcost.report.style.theme import BLUE, GREY, save, theme

HERE = Path(__file__).parent
REPORT = HERE.parents[1] / "reports" / "pronouns"
ALPHA, POWER = 0.05, 0.8


def run(zuco):
    study = tomllib.loads((HERE / "study.toml").read_text("utf-8"))
    study["corpora"]["zuco"]["path"] = Path(zuco).resolve()
    return wordcost.run(study, out=HERE / study["output"])


def tests_of(analysis):
    """Effects are for one SD of the cost. The smallest that could be shown passes Holm's strictest level."""
    stored = analysis.to_dict()
    for effect, test, bayes in zip(stored["effects"], stored["tests"], stored["bayes"], strict=True):
        reach = stats.t.isf(ALPHA / 2 / len(stored["tests"]), effect["df"]) + stats.t.ppf(POWER, effect["df"])
        yield {
            "corpus": stored["corpus"],
            "pronouns": analysis.table["region_id"].nunique(),
            "cost": effect["model"],
            **{name: effect[name] * effect["sd"] for name in ("estimate", "lower", "upper")},
            "p": test["p_holm"],
            "bayes_factor": bayes["bayes_factor"],
            "smallest": reach * effect["std_error"] * effect["sd"],
        }


def markdown(tests):
    lines = [
        "| corpus | pronouns | cost | ms for one SD (95% interval) | corrected p | BF10 | smallest effect (ms) |",
        "| --- | --- | --- | --- | --- | --- | --- |",
    ]
    lines += [
        f"| {row.corpus} | {row.pronouns} | {row.cost} | {row.estimate:+.1f} ({row.lower:+.1f} to {row.upper:+.1f}) | "
        f"{row.p:.2g} | {row.bayes_factor:.2g} | {row.smallest:.1f} |"
        for row in tests.itertuples()
    ]
    return "\n".join(lines)


def pooled(results):
    lines = ["| cost | unit | these corpora | corpora in general | corrected p | I² |", "|" + " --- |" * 6]
    lines += [
        f"| {row.model} | {row.unit} | {row.common_estimate:+.2f} "
        f"({row.common_lower:+.2f} to {row.common_upper:+.2f}) | "
        f"{row.estimate:+.2f} ({row.lower:+.2f} to {row.upper:+.2f}) | {row.p_holm:.2g} | {row.i2:.0f}% |"
        for row in results.synthesis.query("id == 'synthesis' and quantity == 'effect'").itertuples()
    ]
    return "\n".join(lines)


def figure(tests):
    return (
        p9.ggplot(tests, p9.aes("estimate", "corpus"))
        + p9.geom_vline(xintercept=0, color=GREY, linetype="dashed")
        + p9.geom_segment(p9.aes(x="lower", xend="upper", yend="corpus"), color=BLUE)
        + p9.geom_point(size=2, color=BLUE)
        + p9.facet_wrap("cost")
        + p9.labs(y="", x="Effect of one standard deviation (ms, 95% interval)")
        + theme(2.2)
    )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    results = run(sys.argv[1])
    tests = pd.DataFrame(row for analysis in results.analyses for row in tests_of(analysis))
    save(figure(tests), REPORT / "effects", ["png"])
    reliable = "; ".join(f"{row.cost} in {row.corpus}" for row in tests[tests["p"] < ALPHA].itertuples())
    counts = {"n_for": (tests["bayes_factor"] > 3).sum(), "n_against": (tests["bayes_factor"] < 1 / 3).sum()}
    text = (HERE / "report.md").read_text("utf-8")
    told = text.format(
        n_tests=len(tests), reliable=reliable or "none", results=markdown(tests), pooled=pooled(results), **counts
    )
    (REPORT / "pronouns.md").write_text(told, "utf-8")
