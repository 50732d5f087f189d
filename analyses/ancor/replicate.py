"""Seminck's (2016) Figures 5 to 8, redone on the public part of ANCOR Centre."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import wordcost
from wordcost.anaphora.evaluation.scoring import outcomes, summarise
from wordcost.anaphora.mentions.lexicon import load_lexicon
from wordcost.anaphora.resolvers.pairs import INTERCEPT, PAIR_FEATURES, fit_pairs, training_pairs
from wordcost.anaphora.resolvers.reading import Reader
from wordcost.anaphora.resolvers.resolver import Resolver
from wordcost.anaphora.resolvers.training import train
from wordcost.predictors.knowledge.parsed import read_corpora
from wordcost.report.pronouns import context_figure, cost_figure, reliability_figure, save_figure
from wordcost.tools.pronouns import explain_pronoun, pronoun_costs
from wordcost.tools.resolvers import evaluate_anaphora, train_anaphora

REPORT = Path(__file__).parents[2] / "reports" / "ancor"
HER_WEIGHTS = (-6.934, -1.158, -0.203, -1.448, -0.737, 2.235, 2.648, 1.366, -0.031, -0.003, 0.002, 0.001)
HER_SCORES = {"training": (4322, 0.76, 0.84, 0.80), "development": (1389, 0.78, 0.82, 0.80)}
HER_SCORES["test"] = (1245, 0.76, 0.81, 0.78)
# Figure 8 shows text, so it is drawn on an invented text. The report holds no word of the corpus but pronouns.
INVENTED = (
    "Le directeur a appelé le professeur pendant que le concierge cherchait le dossier, et il a souri. "
    "Après les cours, une étudiante est restée sur les marches du bâtiment, et elle a attendu."
)
FOLDS, RESAMPLES = 10, 300


def table(rows):
    header, *body = rows
    return ["| " + " | ".join(map(str, row)) + " |" for row in (header, ["---"] * len(header), *body)]


def figure_5(documents, lexicon):
    by_document = [
        [
            pair
            for stop in Reader(lexicon, 0).stops(document)
            if stop.is_target
            for pair in training_pairs(stop, document.text, "fr")
        ]
        for document in documents
    ]
    pairs = [pair for own in by_document for pair in own]
    samples = np.random.default_rng(0).integers(len(documents), size=(RESAMPLES, len(documents)))
    draws = pd.DataFrame([fit_pairs([pair for i in sample for pair in by_document[i]]) for sample in samples])
    ours, rows = fit_pairs(pairs), [("feature", "hers", "here", "95% interval", "same sign")]
    for name, hers in zip((INTERCEPT, *PAIR_FEATURES), HER_WEIGHTS, strict=True):
        interval = "{:+.3f} to {:+.3f}".format(*draws[name].quantile([0.025, 0.975]))
        rows.append((name, f"{hers:+.3f}", f"{ours[name]:+.3f}", interval, "yes" if hers * ours[name] > 0 else "no"))
    positive = sum(label for _, label in pairs)
    return [
        f"{positive:,} positive and {len(pairs) - positive:,} negative pairs; hers were 4,322 and 10,015.",
        "",
    ], rows


def cells(scores):
    interval = "{:.2f} to {:.2f}".format(*scores["f1_interval"])
    rates = [f"{scores[name]:.2f}" for name in ("precision", "recall")]
    return scores["n_pronouns"], *rates, f"{scores['f1']:.2f} ({interval})", f"{scores['accuracy']:.2f}"


def figure_6(documents, lexicon, pair):
    order = np.random.default_rng(0).permutation(len(documents))
    parts = np.split(order, [int(0.6 * len(order)), int(0.8 * len(order))])
    resolver = Resolver(model=train([documents[i] for i in parts[0]], lexicon, modes=()), lexicon=lexicon)
    rows = [("", "pronouns", "precision", "recall", "F", "accuracy", "hers: pronouns", "precision", "recall", "F")]
    hers = {name: (n, *(f"{rate:.2f}" for rate in rates)) for name, (n, *rates) in HER_SCORES.items()}
    rows.append((f"**{FOLDS} folds**", *cells(pair), *hers["test"]))
    for name, part in zip(HER_SCORES, parts, strict=True):
        scores = summarise([one for i in part for one in outcomes(resolver, documents[i], "pair")])
        rows.append((f"{name} part", *cells(scores), *hers[name]))
    return rows


def draw(pair):
    save_figure(reliability_figure(pair), REPORT / "reliability.png")
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch, "ancor.json")
        counts = {one["name"]: one["n_pronouns"] for one in pair["documents"]}
        shown = max((name for name in counts if counts[name] <= 60), key=counts.get)
        train_anaphora("ancor", model, language="fr", skip=[shown])
        keys = {"language": "fr", "model": model, "incremental": False}
        costs = pronoun_costs("ancor", **keys)
        save_figure(cost_figure(costs[costs["text_id"] == shown]), REPORT / "figure-7.png")
        words = wordcost.split_words(INVENTED, language="fr")
        for name, form in (("hard", "il"), ("easy", "elle")):
            position = int(words.loc[words["word"] == form, "position"].iloc[0])
            explanation = explain_pronoun(words, position, **keys)
            save_figure(context_figure(explanation), REPORT / f"figure-8-{name}.png")
    return shown


if __name__ == "__main__":
    lexicon = load_lexicon("fr")
    documents = read_corpora(["ancor"], "fr")
    pair = evaluate_anaphora("ancor", language="fr", resolver="pair", folds=FOLDS)
    counts, weights = figure_5(documents, lexicon)
    shown = draw(pair)
    lines = [
        "# Seminck (2016) on the public part of ANCOR",
        "",
        "Made by `analyses/ancor/replicate.py`, "
        f"from {len(documents)} recordings with gold mentions and gold features:",
        "about 15% of her pronouns, with a smaller share of interviews. Intervals come from resampling recordings.",
        "",
        "## Figure 5: coefficients",
        "",
        *counts,
        *table(weights),
        "",
        "With features of 0 and 1 her weights never give a probability above 0.34, so she coded them otherwise:",
        "compare signs, not sizes.",
        "",
        "## Figure 6: resolution",
        "",
        *table(figure_6(documents, lexicon, pair)),
        "",
        "She does not define her scores. Here precision is right / (right + wrong), recall is right / (right +",
        "unanswered), and accuracy is right / all. The three parts split the recordings 60/20/20, as she did; a few",
        "long interviews hold half the pronouns, so the cross-validated row is the one to compare.",
        "",
        f"Taking the likeliest mention in place of her rule gives an accuracy of {pair['top_accuracy']:.2f}. "
        "Over all ten",
        f"candidates the pair model's Brier score is {pair['brier']:.3f}; the calibration error of its top choice is",
        f"{pair['calibration_error']:.3f}.",
        "",
        "![Reliability of the pair model](reliability.png)",
        "",
        "## Figure 7: cost along a recording",
        "",
        f"Recording `{shown}`, with models trained on all the others.",
        "",
        "![Cost of each pronoun](figure-7.png)",
        "",
        "## Figure 8: a hard pronoun and an easy one",
        "",
        "The same models on an invented text, parsed by spaCy.",
        "",
        "![A hard pronoun](figure-8-hard.png)",
        "",
        "![An easy pronoun](figure-8-easy.png)",
        "",
    ]
    (REPORT / "replication.md").write_text("\n".join(lines), "utf-8")
