"""The figures of one analysis."""

from dataclasses import dataclass
from textwrap import fill
from typing import Any

import pandas as pd
import plotnine as p9

from wordcost.report.wording import decimals, flags, response_unit

# Okabe and Ito's blue and vermilion, which readers with any kind of colour vision can tell apart.
_BLUE, _RED, _GREY = "#0072B2", "#D55E00", "#777777"
_WIDTH = 6.8


@dataclass(frozen=True)
class Figure:
    """A plot, the end of its file's name, and its caption."""

    name: str
    plot: Any
    caption: str


def figures(analysis: dict[str, Any], units: dict[str, str]) -> list[Figure]:
    """Every figure that this analysis has the numbers for. `units` gives each predictor's unit."""
    made = (_aic(analysis), _coefficients(analysis), _partial_effects(analysis, units))
    label = p9.labs(caption="Simulated data") if analysis["simulated"] else None
    return [Figure(one.name, one.plot + label, one.caption) for one in made if one]


def _theme(height: float) -> Any:
    return p9.theme_bw(base_size=10) + p9.theme(
        figure_size=(_WIDTH, min(height, 24)),
        panel_grid_minor=p9.element_blank(),
        strip_background=p9.element_rect(fill="#f2f2f2"),
        plot_caption=p9.element_text(color=_RED),
        legend_position="none",
    )


def _top_down(labels: list[str]) -> pd.Categorical:
    wrapped = [fill(label.replace(":", " × "), 40) for label in labels]
    return pd.Categorical(wrapped, categories=list(dict.fromkeys(wrapped))[::-1])


def _flagged(row: dict[str, Any]) -> str:
    return f"{row['name']} ({flags(row)})" if flags(row) else row["name"]


def _aic(analysis: dict[str, Any]) -> Figure | None:
    rows = sorted(analysis["comparison"], key=lambda row: row["delta_aic"])
    if len(rows) < 2:
        return None
    table = pd.DataFrame(
        {"model": _top_down([_flagged(row) for row in rows]), "delta": [row["delta_aic"] for row in rows]}
    )
    reach = max(table["delta"].max(), 1)
    plot = (
        p9.ggplot(table.assign(label=table["delta"].map(decimals)), p9.aes("delta", "model"))
        + p9.geom_segment(p9.aes(x=0, xend="delta", yend="model"), color=_BLUE)
        + p9.geom_point(color=_BLUE, size=3)
        + p9.geom_text(p9.aes(label="label"), ha="left", nudge_x=reach * 0.02, size=9)
        + p9.expand_limits(x=reach * 1.12)
        + p9.labs(x="ΔAIC from the best model", y="")
        + _theme(0.9 + 0.33 * len(rows))
    )
    return Figure("aic", plot, "Lower is better. Models within about 2 of each other are equally well supported.")


def _coefficients(analysis: dict[str, Any]) -> Figure | None:
    model = next(model for model in analysis["models"] if model["name"] == analysis["chosen"])
    rows = [row for row in model["fixed"] if row["per_sd"] and row["lower"] is not None]
    if not rows:
        return None
    table, baseline = pd.DataFrame(rows), {row["term"] for row in analysis["models"][0]["fixed"]}
    sd = table["per_sd"] / table["estimate"]
    table = table.assign(lower=table["lower"] * sd, upper=table["upper"] * sd, tested=~table["term"].isin(baseline))
    plot = (
        p9.ggplot(table.assign(term=_top_down(table["term"].tolist())), p9.aes("per_sd", "term", color="tested"))
        + p9.geom_vline(xintercept=0, color=_GREY, linetype="dashed")
        + p9.geom_segment(p9.aes(x="lower", xend="upper", yend="term"), size=0.8)
        + p9.geom_point(size=2.2)
        + p9.scale_color_manual(values={False: _GREY, True: _BLUE})
        + p9.labs(x=f"Effect of one standard deviation ({response_unit(analysis)})", y="")
        + _theme(1 + 0.27 * len(rows))
    )
    caption = (
        f"Coefficients of {_flagged(model)}, the model with the lowest AIC, with 95% intervals; tested terms are blue. "
        "The coefficient of a term that is also in an interaction holds where the other term is 0."
    )
    return Figure("coefficients", plot, caption)


def _partial_effects(analysis: dict[str, Any], units: dict[str, str]) -> Figure | None:
    if not analysis["partial_effects"]:
        return None
    table = pd.DataFrame(analysis["partial_effects"])
    table["panel"] = [fill(f"{name} ({units[name]})" if units.get(name) else name, 32) for name in table["predictor"]]
    n_panels = table["panel"].nunique()
    plot = (
        p9.ggplot(table, p9.aes("x"))
        + p9.geom_line(p9.aes(y="fitted"), color=_BLUE, size=0.8)
        + p9.geom_point(p9.aes(y="observed"), size=1.8)
        + p9.facet_wrap("panel", scales="free_x", ncol=min(n_panels, 2))
        + p9.labs(x="Value on the word itself", y=f"{analysis['measure']} ({response_unit(analysis)})")
        + _theme(0.7 + 2.2 * -(-n_panels // 2))
    )
    used = [model for model in analysis["models"] if model["name"] in set(table["model"])]
    caption = (
        "Points are means of equally filled bins, with the other fixed effects taken out. "
        f"Lines are the slopes in {', '.join(map(_flagged, used))}."
    )
    return Figure("partial_effects", plot, caption)
