"""Why has the entropy of wordings, out of context, opposite signs in different corpora?

This is exploratory. Each word's mean time is regressed on its entropy and the previous word's, whose slopes are summed.
"""

from pathlib import Path

import numpy as np
import statsmodels.formula.api as smf

import wordcost
from wordcost.core.text import bare, fold
from wordcost.paraphrase.resources.grammar import load_grammar

HERE = Path(__file__).parent
CORPORA = {"natural-stories": "reading_time", "ucl-self-paced": "reading_time", "ucl-eyetracking": "first_pass"}
BASELINE = (
    "time ~ length * log_frequency + prev_length * prev_log_frequency + sentence_position + v_known + prev_v_known"
)
MODELS = {
    "all words": ("v_entropy + prev_v_entropy", "v_entropy + prev_v_entropy"),
    "with word class controlled": (
        "function + prev_function + v_entropy + prev_v_entropy",
        "v_entropy + prev_v_entropy",
    ),
    "function words": (
        "function + prev_function + closed + prev_closed + opened + prev_opened",
        "closed + prev_closed",
    ),
    "content words": ("function + prev_function + closed + prev_closed + opened + prev_opened", "opened + prev_opened"),
}


def word_means(name, measure):
    corpus = wordcost.load_corpus(name)
    variation = {"kind": "paraphrase", "counts": HERE / "counts.tsv", "in_context": False}
    words = wordcost.score(corpus.words, {"v": variation})
    words["form"] = words["word"].map(bare).map(fold)
    words["function"] = words["form"].map(lambda word: float(bool(load_grammar("en").closed_tag(word))))
    words = words.assign(
        closed=words["v_entropy"] * words["function"], opened=words["v_entropy"] * (1 - words["function"])
    )
    lagged = ["length", "log_frequency", "v_known", "v_entropy", "function", "closed", "opened"]
    words = words.join(words.groupby(["text_id", "sentence"])[lagged].shift().add_prefix("prev_"))
    times = corpus.readings[corpus.readings[measure].between(100, 3000)]
    means = times.groupby(["text_id", "position"])[measure].mean().rename("time").reset_index()
    return words[words["word"].str.isalpha()].merge(means).dropna(subset=[*lagged, *(f"prev_{one}" for one in lagged)])


def effect(rows, terms, summed):
    """Standard errors are clustered by word type."""
    fit = smf.ols(f"{BASELINE} + {terms}", rows).fit(
        cov_type="cluster", cov_kwds={"groups": rows["form"].factorize()[0]}
    )
    test = fit.t_test(f"{summed} = 0")
    return "{:.1f} [{:.1f}, {:.1f}]".format(*np.ravel(test.effect), *np.ravel(test.conf_int()))


tables = [word_means(*one) for one in CORPORA.items()]
lines = [
    "# The entropy of wordings out of context, by class of word\n",
    "Exploratory slopes of word means in ms per bit, with spill-over and 95% intervals. Surprisal is left out.\n",
    f"| | {' | '.join(CORPORA)} |\n| --- | --- | --- | --- |",
    *(f"| {name} | {' | '.join(effect(rows, *model) for rows in tables)} |" for name, model in MODELS.items()),
]
(HERE.parents[1] / "reports/lexical-variation/signs.md").write_text("\n".join(lines) + "\n", "utf-8")
