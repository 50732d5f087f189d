"""How often do UCL's readers skip a pronoun, and how much of that loss does each kind of region recover?"""

import warnings
from pathlib import Path

import pandas as pd
import plotnine as p9

import wordcost

REPORT = Path(__file__).parents[2] / "reports" / "ucl-regions"
KEY = ["participant", "text_id", "trial", "position"]
REGIONS = {
    "the pronoun": {"kind": "word"},
    "leftward, up to 2 characters": {"kind": "leftward", "characters": 2},
    "leftward, up to 4 characters": {"kind": "leftward", "characters": 4},
    "leftward, up to 8 characters": {"kind": "leftward", "characters": 8},
    "4 characters on each side": {"kind": "window", "unit": "characters", "left": 4, "right": 4},
    "with the word before": {"kind": "window", "left": 1, "right": 0},
    "with the word after": {"kind": "window", "left": 0, "right": 1},
    "a word on each side": {"kind": "window", "left": 1, "right": 1},
    "the word after (spill-over)": {"kind": "spillover"},
}


def recovery():
    """One row for each kind of region, and a sentence on the pronouns themselves."""
    corpus = wordcost.load_corpus("ucl-eyetracking")
    pronouns = wordcost.measures(corpus, regions={"kind": "word", "pronouns": True})
    others = wordcost.measures(corpus).merge(pronouns[KEY], how="left", indicator=True).query("_merge == 'left_only'")
    # The eyes are on a sentence's first word before it appears.
    inner, others = pronouns.query("position > 1"), others.query("position > 1")
    summary = (
        f"After the first word of a sentence there are {len(inner.drop_duplicates(['text_id', 'position']))} "
        f"third-person pronouns, possessives included, read {len(inner):,} times. They are skipped in first pass "
        f"{inner['skipped'].mean():.1%} of the time, and other words {others['skipped'].mean():.1%}. "
        "Pronouns that begin a sentence are left out below; "
        f"they are skipped {pronouns.query('position == 1')['skipped'].mean():.1%} of the time."
    )
    rows = []
    for name, region in REGIONS.items():
        measured = wordcost.measures(corpus, regions=region | {"pronouns": True})
        times = inner[KEY].merge(measured, how="left", on=KEY)["first_pass"].to_numpy()
        has_time = pd.notna(times)
        rows.append((name, has_time.mean(), has_time[inner["skipped"] == 1].mean(), times[has_time].mean()))
    return pd.DataFrame(rows, columns=["region", "with_time", "recovered", "mean"]), summary


def figure(table):
    table = table.assign(
        region=pd.Categorical(table["region"], table["region"][::-1]), percent=100 * table["with_time"]
    )
    return (
        p9.ggplot(table, p9.aes("region", "percent"))
        + p9.geom_col(fill="#0072B2", width=0.65)
        + p9.geom_text(p9.aes(label="percent"), format_string="{:.0f}", ha="left", nudge_y=1, size=9)
        + p9.coord_flip(ylim=(0, 102))
        + p9.labs(x="", y="Readings of a pronoun with a first-pass time (%)")
        + p9.theme_bw(base_size=10)
        + p9.theme(figure_size=(6.8, 3.2), panel_grid_minor=p9.element_blank())
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    table, summary = recovery()
    lines = ["# Skipped pronouns in the UCL corpus", "", "Made by `analyses/ucl-regions/skipping.py`.", "", summary, ""]
    lines += [
        "| region | has a first pass | of the skipped pronouns, recovered | mean first pass (ms) |",
        "| --- " * 4 + "|",
    ]
    lines += [f"| {name} | {share:.1%} | {back:.1%} | {mean:.0f} |" for name, share, back, mean in table.to_numpy()]
    lines += ["", "![Share with a first pass, by region](recovery.png)", ""]
    lines += [
        "A wider region recovers more, and more of its time is spent on other words. A pronoun that ends its sentence"
    ]
    lines += ["has no spill-over region, and counts as having no time there.", ""]
    REPORT.mkdir(exist_ok=True)
    (REPORT / "recovery.md").write_text("\n".join(lines), "utf-8")
    figure(table).save(REPORT / "recovery.png", dpi=150, verbose=False)
