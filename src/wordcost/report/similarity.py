"""How alike the two sentences of a pair are, corpus by corpus: Figure 1 of Bouamor, Max & Vilnat (2012)."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import plotnine as p9

from wordcost.report.style.theme import BLUE, RED, literal, theme

_NAMES = {"cosine": "Cosine", "bleu": "BLEU", "ter": "TER (lower is closer)", "meteor": "METEOR"}


def similarity_figure(means: Mapping[tuple[str, str], Mapping[str, float]]) -> Any:
    """`means` gives, for each corpus and its language, the four similarities as fractions."""
    rows = [
        (literal(corpus), language, _NAMES[name], 100 * one[name])
        for (corpus, language), one in means.items()
        for name in _NAMES
    ]
    table = pd.DataFrame(rows, columns=["corpus", "language", "measure", "mean"])
    table["corpus"] = pd.Categorical(table["corpus"], table["corpus"].unique()[::-1])
    table["measure"] = pd.Categorical(table["measure"], list(_NAMES.values()))
    return (
        p9.ggplot(table, p9.aes("corpus", "mean", fill="language"))
        + p9.geom_col(width=0.7)
        + p9.geom_text(p9.aes(label="mean"), format_string="{:.0f}", ha="left", nudge_y=2, size=7)
        + p9.scale_fill_manual(values=[BLUE, RED], name=" ")
        + p9.scale_y_continuous(breaks=[0, 50, 100])
        + p9.expand_limits(y=1.18 * table["mean"].max())
        + p9.coord_flip()
        + p9.facet_wrap("measure", nrow=1)
        + p9.labs(x="", y="Mean over sentence pairs (%)")
        + theme(1.1 + 0.2 * len(means))
    )
