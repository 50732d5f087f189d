"""Word-by-word surprisal and entropy reduction for relative clauses and a garden path, after Hale (2001, 2003)."""

from pathlib import Path

import pandas as pd
import plotnine as p9

import wordcost
from wordcost.files.export import write_csv
from wordcost.report.style.theme import BLUE, save, theme

HERE = Path(__file__).parent
OUT = HERE.parent.parent / "reports" / HERE.name
SENTENCES = {
    "relative-clauses": {
        "subject relative": "the baker who thanked the miller left",
        "object relative": "the baker who the miller thanked left",
    },
    "garden-path": {
        "reduced relative": "the horse raced past the barn fell",
        "full relative": "the horse that was raced past the barn fell",
        "unambiguous participle": "the horse driven past the barn fell",
    },
}
MEASURES = {"pcfg_surprisal": "Surprisal", "pcfg_entropy_reduction": "Entropy reduction", "pcfg_entropy": "Entropy"}


def profile(name):
    section = {"kind": "pcfg", "grammar": HERE / f"{name}.pcfg"}
    scored = wordcost.score(wordcost.split_words(SENTENCES[name]), {"pcfg": section}, lexical=False)
    return scored[["text_id", "position", "word", *MEASURES]]


def figure(table):
    rows = table.melt(["text_id", "position", "word"], var_name="measure", value_name="bits")
    rows = rows.assign(
        measure=pd.Categorical(rows["measure"].map(MEASURES), MEASURES.values()),
        sentence=pd.Categorical(rows["text_id"], table["text_id"].unique()),
        place=[f"{position:02} {word}" for position, word in zip(rows["position"], rows["word"], strict=True)],
    )
    return (
        p9.ggplot(rows, p9.aes("place", "bits", group="sentence"))
        + p9.geom_line(colour=BLUE)
        + p9.geom_point(colour=BLUE)
        + p9.facet_grid("measure", "sentence", scales="free", space="free_x")
        + p9.scale_x_discrete(labels=lambda places: [place[3:] for place in places])
        + p9.expand_limits(y=0)
        + p9.labs(x="", y="Bits", caption="A small grammar with invented probabilities")
        + theme(4.2)
        + p9.theme(axis_text_x=p9.element_text(rotation=45, ha="right"))
    )


if __name__ == "__main__":
    for name in SENTENCES:
        table = profile(name)
        write_csv(table.round(4), OUT / f"{name}.csv")
        save(figure(table), OUT / name, ["png"])
