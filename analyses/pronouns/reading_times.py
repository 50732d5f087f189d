"""Does the cost of resolving a pronoun add to the baseline, and to GPT-2 surprisal, on pronoun regions?

    python analyses/pronouns/reading_times.py MECO_FILE

MECO_FILE is popEye's table of MECO's Turkish readers of English. The resolver is the one that ships, trained on GUM.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import plotnine as p9
from scipy import stats

import wordcost
from wordcost.report.style.theme import BLUE, GREY, ORANGE, save, theme
from wordcost.tools.pronouns import pronoun_costs

REPORT = Path(__file__).parents[2] / "reports" / "pronouns"
GPT2 = {
    "kind": "language-model",
    "model": "openai-community/gpt2",
    "revision": "607a30d783dfa663caf39e06633721c8d4cfcd7e",
}
KEY = ["text_id", "position"]
COSTS = ["pair_cost", "entropy", "normalised_entropy", "entropy_reduction", "surprisal"]
WITH_NEXT = {"kind": "window", "left": 0, "right": 1, "stop_at": "sentence"}
# For each corpus: a name, the measure, the region, and the bounds on a time in ms.
ANALYSES = {
    "Natural Stories": [
        ("pronoun", "reading_time", {"kind": "word"}, (101, 2999)),
        ("next word", "reading_time", {"kind": "spillover", "stop_at": "sentence"}, (101, 2999)),
    ],
    "MECO": [
        ("pronoun, first pass", "first_pass", {"kind": "word"}, (50, 2000)),
        ("with next word, total", "total", WITH_NEXT, (50, 4000)),
    ],
    "UCL eye tracking": [
        ("leftward, first pass", "first_pass", {"kind": "leftward"}, (50, 2000)),
        ("with next word, go-past", "go_past", WITH_NEXT, (50, 4000)),
    ],
    "UCL self-paced": [("with next word", "reading_time", WITH_NEXT, (101, 4000))],
}
ASSUMED, ALPHA = 5, 0.05  # The effect, in ms for one standard deviation of a cost, for which power is given.


def load(name, meco):
    if name == "MECO":
        return wordcost.load_corpus("popeye", path=meco, language="en")
    names = {"Natural Stories": "natural-stories", "UCL eye tracking": "ucl-eyetracking"}
    return wordcost.load_corpus(names.get(name, "ucl-self-paced"))


def with_gpt2(name, corpus):
    return wordcost.score(corpus.words, {"gpt2": GPT2})


def pronouns_of(name, words):
    """One row for each pronoun, with its costs and the properties of its word and both neighbours."""
    keys = {"annotation": "natural-stories-coreference"} if name == "Natural Stories" else {}
    costs = pronoun_costs(words, **keys).drop_duplicates(KEY)
    table = words[[*KEY, "sentence_position"]].copy()
    for column in ("length", "log_frequency", "gpt2_surprisal"):
        by_text = words.groupby("text_id")[column]
        table = table.assign(
            **{column: words[column], f"prev_{column}": by_text.shift(), f"next_{column}": by_text.shift(-1)}
        )
    table = costs.merge(table, on=KEY, validate="1:1")
    # Forms too rare to estimate share a level.
    common = table["pronoun"].map(table["pronoun"].value_counts()) >= 3
    return table.assign(
        form=table["pronoun"].where(common, "other"), pronoun_id=table["text_id"] + ":" + table["position"].astype(str)
    )


def rows_of(corpus, pronouns, measure, region, bounds):
    """The readings to analyse, and how many left for each reason."""
    rows = wordcost.measures(corpus, regions=region | {"words": sorted(set(pronouns["word"]))})
    rows = rows[["participant", "trial", *KEY, measure]].merge(pronouns, on=KEY, validate="m:1")
    if corpus.trials is not None:
        rows = rows.merge(corpus.trials, "left", ["participant", "text_id", "trial"], validate="m:1")
    leaving = {
        "no candidate, or first or last word": rows[["entropy", "prev_length", "next_length"]].isna().any(axis=1),
        "skipped, or no time": rows[measure].isna(),
        "time out of bounds": ~rows[measure].between(*bounds),
        "poor comprehension": rows["accuracy"] < 0.8 if pronouns["surprisal"].notna().any() else False,
    }
    kept, ledger = pd.Series(True, rows.index), {"read": len(rows)}
    for reason, leaves in leaving.items():
        ledger[reason], kept = int((kept & leaves).sum()), kept & ~np.asarray(leaves)
    return rows[kept].assign(time=rows[measure]), ledger | {"used": int(kept.sum())}


def test(rows, cost, region, with_surprisal):
    """Two models that both have the participants' slope for the cost. Its effect and test come from a REML refit."""
    rows = rows.dropna(subset=cost)
    by_pronoun = rows.drop_duplicates("pronoun_id")[cost]
    rows = rows.assign(cost=(rows[cost] - by_pronoun.mean()) / by_pronoun.std())
    sides = ["prev_", *["next_"] * (region["kind"] in ("window", "spillover"))]
    terms = ["form", "length", "sentence_position", "position", "n_candidates" if cost == "pair_cost" else "n_entities"]
    terms += [f"{side}{column}" for side in sides for column in ("length", "log_frequency")]
    terms += ["presentation_order"] * ("presentation_order" in rows)
    terms += [f"{side}gpt2_surprisal" for side in ("", *sides)] * with_surprisal
    # In an isolated sentence the two positions are one.
    terms = [term for term in terms if term != "position" or (rows["position"] != rows["sentence_position"]).any()]
    baseline = f"time ~ {' + '.join(terms)} + (1 + cost || participant) + (1 | pronoun_id)"
    fits = wordcost.fit_all(rows, {"baseline": baseline, "cost": f"{baseline} + cost"})
    refit = wordcost.fit(rows, fits["cost"].formula, reml=True)
    effect = refit.fixed.set_index("term").loc["cost"]
    ratio = 2 * (fits["cost"].log_likelihood - fits["baseline"].log_likelihood)
    shift, z = ASSUMED / effect["std_error"], stats.norm.isf(ALPHA / 2)
    return fits["cost"], {
        "n_pronouns": len(by_pronoun),
        "n_rows": len(rows),
        **effect[["estimate", "lower", "upper"]],
        "aic_gain": ratio - 2,
        "p_value": effect["p_value"],
        "power": stats.norm.sf(z - shift) + stats.norm.sf(z + shift),
        "detectable": (z + stats.norm.isf(0.2)) * effect["std_error"],
        "converged": all(fit.converged for fit in (*fits.values(), refit)),
    }


def analyse(meco):
    results, counts, ledgers, simulated = [], [], [], None
    for name, analyses in ANALYSES.items():
        corpus = load(name, meco)
        pronouns = pronouns_of(name, with_gpt2(name, corpus))
        gold = pronouns["surprisal"].notna().sum()
        found = [len(pronouns), (pronouns["n_entities"] > 0).sum(), pronouns["antecedent"].notna().sum(), gold or ""]
        counts.append([name, *found])
        for label, measure, region, bounds in analyses:
            rows, ledger = rows_of(corpus, pronouns, measure, region, bounds)
            ledgers.append({"analysis": f"{name}: {label}"} | ledger)
            for cost in COSTS if gold else COSTS[:-1]:
                for over in ("baseline", "GPT-2"):
                    print(name, label, cost, over, file=sys.stderr)
                    fit, result = test(rows, cost, region, over == "GPT-2")
                    results.append({"analysis": f"{name}: {label}", "cost": cost, "over": over} | result)
                    if (name, measure, cost, over) == ("MECO", "first_pass", "entropy", "GPT-2"):
                        simulated = wordcost.power(fit, {"cost": result["detectable"]}, n=100)
    results = pd.DataFrame(results)
    columns = ["corpus", "referring pronouns", "with a candidate", "given an antecedent", "with a gold referent"]
    by_corpus = results.groupby(results["analysis"].str.split(":").str[0])
    results["p_holm"] = by_corpus["p_value"].transform(wordcost.holm)
    return results, pd.DataFrame(counts, columns=columns), pd.DataFrame(ledgers), simulated


def markdown(table):
    rows = [table.columns, ["---"] * table.shape[1], *table.to_numpy()]
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in rows)


def summary(results):
    cells = results.assign(
        effect=[f"{r.estimate:+.1f} ({r.lower:+.1f} to {r.upper:+.1f})" for r in results.itertuples()],
        p=[f"{r.p_value:.2g} ({r.p_holm:.2g})" for r in results.itertuples()],
    )
    first, second = (cells[cells["over"] == over].reset_index(drop=True) for over in ("baseline", "GPT-2"))
    return first[["analysis", "cost"]].assign(
        **{
            "pronouns": first["n_pronouns"],
            "over the baseline": first["effect"],
            "p (Holm)": first["p"],
            "over GPT-2": second["effect"],
            "p (Holm) ": second["p"],
            f"power for {ASSUMED} ms": second["power"].map("{:.2f}".format),
            "detectable (ms)": second["detectable"].map("{:.1f}".format),
        }
    )


def figure(results):
    table = results.assign(
        analysis=pd.Categorical(results["analysis"], results["analysis"].unique()),
        y=-results["cost"].map(COSTS.index) + np.where(results["over"] == "baseline", 0.15, -0.15),
    )
    return (
        p9.ggplot(table, p9.aes("estimate", "y", color="over", shape="over"))
        + p9.geom_vline(xintercept=0, color=GREY, linetype="dashed")
        + p9.geom_segment(p9.aes(x="lower", xend="upper", yend="y"))
        + p9.geom_point(size=2)
        + p9.scale_color_manual(values={"baseline": ORANGE, "GPT-2": BLUE})
        + p9.scale_y_continuous(breaks=-np.arange(len(COSTS)), labels=COSTS)
        + p9.facet_wrap("analysis", ncol=2, scales="free_x")
        + p9.labs(y="", x="Effect of one standard deviation (ms, 95% interval)", color="Added to", shape="Added to")
        + theme(6.5)
    )


def report(meco):
    warnings.simplefilter("ignore", wordcost.WordcostWarning)
    results, counts, ledgers, simulated = analyse(meco)
    REPORT.mkdir(exist_ok=True)
    results.to_csv(REPORT / "tests.csv", index=False, float_format="%.4g")
    save(figure(results), REPORT / "effects", ["png"])
    text = (Path(__file__).parent / "report.md").read_text("utf-8")
    passing = results[results["p_holm"] < ALPHA]
    values = {
        "n_tests": len(results),
        "n_nominal": (results["p_value"] < ALPHA).sum(),
        "n_chance": f"{ALPHA * len(results):.0f}",
        "passing": "; ".join(f"{r.cost} over {r.over} ({r.analysis})" for r in passing.itertuples()) or "none",
        "n_unconverged": (~results["converged"]).sum(),
        "simulated": f"{simulated.power:.2f} ({simulated.lower:.2f} to {simulated.upper:.2f})",
        "results": markdown(summary(results)),
        "counts": markdown(counts),
        "ledgers": markdown(ledgers),
    }
    (REPORT / "pronouns.md").write_text(text.format(**values), "utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    report(sys.argv[1])
