"""The forest plots of a synthesis."""

import pandas as pd
import plotnine as p9

from wordcost.report.style.figure import Figure, few_breaks, zero_line
from wordcost.report.style.theme import BLUE, DOUBLE, GREY, NARROW_LABEL, RED, SINGLE, literal, rows
from wordcost.report.style.wording import listed
from wordcost.report.synthesis.prose import pooled_label
from wordcost.report.voice.labels import corpus_label
from wordcost.report.voice.messages import message, say
from wordcost.report.voice.stored import retold
from wordcost.results.synthesis import PooledRow, Synthesis

_MOST_PANELS, _COLUMNS = 15, 3
_OWN, _GENERAL = message("These corpora"), message("Corpora in general")


def forest(synthesis: Synthesis) -> Figure | None:
    """Slopes and differences."""
    return _forest(
        synthesis, synthesis.of_kind("effect", "difference"), say("Effect"), say("Each effect, with any spill-over,")
    )


def forest_of_gains(synthesis: Synthesis) -> Figure | None:
    """Held-out gains."""
    return _forest(synthesis, synthesis.of_kind("gain"), say("Held-out gain"), say("Each model's held-out gain"))


def forest_of_rivals(synthesis: Synthesis) -> Figure | None:
    """One model's lead over another."""
    return _forest(
        synthesis, synthesis.of_kind("lead"), say("Lead in fit"), say("The first model's lead over the second")
    )


def _forest(synthesis: Synthesis, pooled: list[PooledRow], axis: str, subject: str) -> Figure | None:
    pooled = [row for row in pooled if row.common]
    if not pooled:
        return None
    shown = sorted(sorted(pooled, key=lambda row: row.p_value or 1)[:_MOST_PANELS], key=pooled.index)
    drawn, points = {one.corpus for row in shown for one in row.corpora}, []
    corpora = [name for name in synthesis.analyses if name in drawn]
    for panel, row in enumerate(shown):
        lines = [(-corpora.index(one.corpus), "corpus", one) for one in row.corpora]
        for y, kind, one in [*lines, (-len(corpora), _OWN, row.common), (-len(corpora) - 1, _GENERAL, row)]:
            if one and one.lower is not None:
                points.append((f"{panel:02}", y, kind, one.estimate, one.lower, one.upper))
    table = pd.DataFrame(points, columns=["panel", "y", "kind", "estimate", "lower", "upper"])
    titles = {
        f"{i:02}": f"{literal(pooled_label(row), 30, 2)}\n({literal(retold(row.unit), 30)})"
        for i, row in enumerate(shown)
    }
    columns, labels = min(len(shown), _COLUMNS), [*map(corpus_label, corpora), say(_OWN), say(_GENERAL)]
    height = 0.45 + (0.5 + 0.16 * len(labels)) * -(-len(shown) // columns)
    plot = (
        p9.ggplot(table, p9.aes("estimate", "y", color="kind", shape="kind"))
        + zero_line()
        + p9.geom_hline(yintercept=0.5 - len(corpora), color=GREY, size=0.3)
        + p9.geom_segment(p9.aes(x="lower", xend="upper", yend="y"), size=0.6)
        + p9.geom_point(size=1.6)
        + p9.scale_color_manual(values={"corpus": "#222222", _OWN: BLUE, _GENERAL: RED}, guide=None)
        + p9.scale_shape_manual(values={"corpus": "o", _OWN: "D", _GENERAL: "D"}, guide=None)
        + p9.facet_wrap("panel", scales="free_x", ncol=columns, labeller=titles.get)
        + [few_breaks(4), p9.labs(x=axis), *rows(labels)]
        + p9.theme(
            figure_size=(DOUBLE if columns > 1 or max(map(len, labels)) > NARROW_LABEL else SINGLE, height),
            panel_spacing_x=0.025,
        )
    )
    sentences = [
        say(
            "{subject} in each corpus, with 95% intervals. Blue is the average of these corpora. Red allows for how "
            "much corpora differ, and is the estimate for others like them.",
            subject=subject,
        )
    ]
    if len(shown) < len(pooled):
        sentences.append(say("Of {all}, the {n} with the smallest p are shown.", all=len(pooled), n=len(shown)))
    if others := listed(corpus_label(name) for name in synthesis.analyses if name not in drawn):
        sentences.append(
            say(
                "The estimates of {corpora} are in the table alone, since they are pooled with no others.",
                corpora=others,
            )
        )
    return Figure(plot, " ".join(sentences))
