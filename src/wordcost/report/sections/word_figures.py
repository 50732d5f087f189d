"""Figures of the text itself."""

import unicodedata
from itertools import pairwise

import numpy as np
import pandas as pd
import plotnine as p9
from mizani.breaks import breaks_extended

from wordcost.report.style.figure import Figure
from wordcost.report.style.theme import BLUE, FONT_SIZE, ORANGE, RED, literal, theme
from wordcost.report.style.wording import number
from wordcost.report.voice.labels import label_of, measure_label, with_unit
from wordcost.report.voice.messages import say
from wordcost.report.voice.stored import retold
from wordcost.results.analysis import AnalysisRecord

# How many characters of the monospaced font, and of the axes' font, fit across two columns.
_LINE, _AXIS = 90, 96
_LONGEST_WORD = 24
_STEPS = 5


def text(analysis: AnalysisRecord) -> Figure | None:
    """The corpus's opening words, shaded by the first tested predictor."""
    sample = analysis.sample
    if not sample or not sample.text or not sample.shaded:
        return None
    return shaded_text(analysis, pd.DataFrame(sample.text), sample.shaded[0])


def profile(analysis: AnalysisRecord) -> Figure | None:
    """One sentence, with the first few predictors."""
    sample = analysis.sample
    if not sample or not sample.sentence:
        return None
    return sentence_profile(analysis, pd.DataFrame(sample.sentence), sample.profiled)


def shaded_text(analysis: AnalysisRecord, words: pd.DataFrame, predictor: str) -> Figure:
    """Words set in lines, each on a box whose colour is its value. A gap marks a new text."""
    labels = [literal(word, _LONGEST_WORD, 1) for word in words["word"]]
    boxes, line, start = [], 0, 0
    for label, is_new in zip(labels, words["text_id"].ne(words["text_id"].shift()), strict=True):
        width = sum(1 + (unicodedata.east_asian_width(mark) in "WF") for mark in label.replace("\\$", "$")) + 1
        start += 3 * bool(start and is_new)
        if start + width > _LINE:
            line, start = line + 1, 0
        boxes.append((start + width / 2, -line, width - 0.25))
        start += width
    table = pd.DataFrame(boxes, columns=["x", "y", "width"])
    table = table.assign(word=labels, value=words[predictor].to_numpy(dtype=float))
    # The key is drawn like the words, since plotnine's colour bar keeps its size at one resolution only.
    steps = np.unique(np.linspace(table["value"].min(), table["value"].max(), _STEPS))
    steps, bottom = steps[np.isfinite(steps)], -line - 1.5
    key = pd.DataFrame({"value": steps, "word": [number(step, 2) for step in steps], "y": bottom, "width": 8.75})
    boxes_and_key = pd.concat([table, key.assign(x=_LINE - 9 * (len(steps) - 0.5 - np.arange(len(steps))))])
    title = literal(with_unit(predictor, analysis), 42, 1)
    plot = (
        p9.ggplot(table, p9.aes("x", "y"))
        + p9.geom_tile(p9.aes(fill="value", width="width", height=0.85), data=boxes_and_key)
        + p9.geom_text(
            p9.aes(label="word"), data=boxes_and_key, family="monospace", size=FONT_SIZE, va="baseline", nudge_y=-0.18
        )
        + p9.annotate(
            "text",
            x=_LINE - 9 * len(steps) - 1,
            y=bottom - 0.18,
            label=title,
            ha="right",
            va="baseline",
            size=FONT_SIZE,
        )
        + p9.scale_fill_gradient(low="#FFFBF0", high=ORANGE, na_value="#DDDDDD", guide=None)
        + [p9.scale_x_continuous(breaks=[]), p9.scale_y_continuous(breaks=[])]
        + p9.coord_cartesian(xlim=(0, _LINE), ylim=(bottom - 0.5, 0.5), expand=False)
        + theme(0.3 + 0.21 * (1 - bottom))
        + p9.theme(axis_title=p9.element_blank(), panel_border=p9.element_blank())
    )
    return Figure(
        plot, say("The text, shaded by {label}. A grey word has no value.", label=label_of(predictor, analysis))
    )


def sentence_profile(analysis: AnalysisRecord, words: pd.DataFrame, predictors: list[str]) -> Figure:
    """One panel for the mean of the measure, and one for each predictor, over the words in order."""
    measure = analysis.measure
    unit = say("share") if analysis.measure_kind == "yes_no" else retold(analysis.measure_unit)
    titles = {measure: say("mean {measure} ({unit})", measure=measure_label(analysis), unit=unit)}
    titles |= {name: with_unit(name, analysis) for name in predictors if name != measure}
    parts = [
        pd.DataFrame({"x": range(len(words)), "value": words[name].to_numpy(dtype=float), "panel": name})
        for name in titles
    ]
    table = pd.concat(parts, ignore_index=True)
    table = table.assign(measured=table["panel"] == measure, panel=pd.Categorical(table["panel"], list(titles)))
    labels = [literal(word, _LONGEST_WORD, 1) for word in words["word"]]
    longest = max(map(len, labels))
    upright = any((len(one) + len(other) + 2) / 2 * len(labels) > _AXIS for one, other in pairwise(labels))
    plot = (
        p9.ggplot(table, p9.aes("x", "value", color="measured"))
        + p9.geom_line(size=0.6)
        + p9.geom_point(size=1.4, na_rm=True)
        + p9.facet_wrap("panel", ncol=1, scales="free_y", labeller=lambda name: literal(titles[name], 90, 1))
        + p9.scale_color_manual(values={True: RED, False: BLUE}, guide=None)
        + p9.scale_y_continuous(breaks=breaks_extended(n=4), minor_breaks=[])
        + p9.scale_x_continuous(
            breaks=list(range(len(labels))), labels=labels, minor_breaks=[], limits=(-0.3, len(labels) - 0.7)
        )
        + theme(0.5 + 0.95 * len(titles) + 0.065 * longest * upright)
        + p9.theme(axis_title=p9.element_blank(), axis_text_x=p9.element_text(rotation=90 * upright))
    )
    return Figure(plot, say("One sentence, word by word. A word has no mean if no row that it anchors was analysed."))
