"""Locality against surprisal at the embedded verb of relative clauses, on items of Grodner & Gibson's (2005) form."""

import tempfile
from pathlib import Path

import pandas as pd
import plotnine as p9
from scipy import stats

import wordcost
from wordcost.files.export import write_csv
from wordcost.report.style.theme import BLUE, GREY, save, theme

OUT = Path(__file__).parents[2] / "reports" / "memory"
GPT2 = {
    "kind": "language-model",
    "model": "openai-community/gpt2",
    "revision": "607a30d783dfa663caf39e06633721c8d4cfcd7e",
}
# Written for this analysis, by a model: the head noun, the embedded verb and noun, the goal, and the main verb.
ITEMS = """
baker introduced farmer to mayor smiled
nurse brought patient to surgeon waited
pilot recommended mechanic to owner retired
lawyer referred banker to judge apologized
teacher described student to principal frowned
sailor led merchant to captain laughed
painter presented poet to duchess blushed
clerk reported driver to manager resigned
singer mentioned drummer to producer left
guard escorted visitor to director coughed
coach sent goalkeeper to doctor returned
tailor directed customer to cashier sighed
waiter compared cook to host grinned
tenant denounced plumber to landlord moved
scout guided tourist to ranger rested
author praised translator to publisher traveled
"""
# Each word's slot, tag, head and relation. The parses are given, since a parser often mistakes these clauses.
END = "{3} ADP 9 case|the DET 9 det|{4} NOUN @ obl|{5} VERB 0 root"
FRAMES = {
    "subject relative": "who PRON 4 nsubj|{1} VERB 2 acl:relcl|the DET 6 det|{2} NOUN 4 obj|" + END.replace("@", "4"),
    "object relative": "who PRON 6 obj|the DET 5 det|{2} NOUN 6 nsubj|{1} VERB 2 acl:relcl|" + END.replace("@", "6"),
}
ROLES = ["head noun", "embedded verb", "embedded noun", "preposition", "goal", "main verb"]
MEASURES = {"locality_integration": "Integration cost (referents)", "gpt2_surprisal": "GPT-2 surprisal (bits)"}


def scored(folder):
    rows, lines = [], []
    for number, item in enumerate(ITEMS.strip().split("\n")):
        for clause, frame in FRAMES.items():
            roles = dict(zip(item.split(), ROLES, strict=True))
            tokens = f"The DET 2 det|{{0}} NOUN 10 nsubj|{frame}".format(*item.split()).split("|")
            for position, (word, tag, head, relation) in enumerate(map(str.split, tokens), 1):
                rows.append((f"{number} {clause}", position, word, number, clause, roles.get(word)))
                lines.append("\t".join([str(position), word, "_", tag, "_", "_", head, relation, "_", "_"]))
            lines.append("")
    (parses := Path(folder) / "items.conllu").write_text("\n".join(lines), "utf-8")
    words = pd.DataFrame(rows, columns=["text_id", "position", "word", "number", "clause", "role"])
    return wordcost.score(words, {"gpt2": GPT2, "locality": {"kind": "locality", "annotation": parses}}, lexical=False)


def differences(table):
    """Object less subject relatives, paired by item."""
    for measure, label in MEASURES.items():
        for role in ("embedded noun", "embedded verb", "preposition", "main verb"):
            wide = table[table["role"] == role].pivot(index="number", columns="clause", values=measure)
            change = wide["object relative"] - wide["subject relative"]
            margin = stats.t.ppf(0.975, len(change) - 1) * change.sem()
            yield label, role, change.mean(), change.mean() - margin, change.mean() + margin


def main():
    with tempfile.TemporaryDirectory() as folder:
        table = pd.DataFrame(differences(scored(folder)), columns=["measure", "word", "difference", "lower", "upper"])
    write_csv(table.round(2), OUT / "relatives.csv")
    table["word"] = pd.Categorical(table["word"], table["word"].unique()[::-1])
    plot = (
        p9.ggplot(table, p9.aes("word", "difference", ymin="lower", ymax="upper"))
        + p9.geom_hline(yintercept=0, color=GREY, linetype="dashed")
        + p9.geom_pointrange(color=BLUE)
        + p9.coord_flip()
        + p9.facet_wrap("measure")
        + p9.labs(x="", y="Object less subject relative, with a 95% interval over items")
        + theme(2.4)
    )
    save(plot, OUT / "relatives", ["png"])
    at_verb = table[table["word"] == "embedded verb"]
    lines = [
        f"- {row.measure}: {row.difference:+.2f} ({row.lower:.2f} to {row.upper:.2f})." for row in at_verb.itertuples()
    ]
    (OUT / "relatives.md").write_text(
        "# Locality and surprisal in relative clauses\n\n"
        "Grodner & Gibson's readers took longer at the embedded verb of an object relative than at that of a subject\n"
        "relative ([report](../grodner-gibson/report.html)). On 16 model-written items of their form, such as\n"
        "*The baker who the farmer introduced to the mayor smiled*, the two measures give these differences there,\n"
        "with 95% intervals:\n\n" + "\n".join(lines) + "\n\n![The differences at four words](relatives.png)\n\n"
        "Integration cost is the same for every item, so it has no interval. These are predictions for other\n"
        "sentences than those that were read, and no test of either theory. The [table](relatives.csv) has them all.\n",
        "utf-8",
    )


if __name__ == "__main__":
    main()
