"""Do the three engines give the same likelihoods and estimates on the UCL eye-tracking corpus?

Needs the extra "r". Writes reports/engines/agreement.md, and fails if any two fits differ.
"""

import sys
import warnings
from pathlib import Path

import wordcost

REPORT = Path(__file__).parents[2] / "reports" / "engines" / "agreement.md"
FIXED = "length + log_frequency + position"
CROSSED = "(1 | participant) + (1 | text_id:position)"
# statsmodels holds crossed factors in one dense matrix, so it gets them on the first 20 sentences.
MODELS = [
    (205, f"first_pass ~ {FIXED}", {}),
    (205, f"first_pass ~ {FIXED} + (1 + length | participant)", {}),
    (205, f"first_pass ~ {FIXED} + (1 + length | participant)", {"reml": True}),
    (205, f"log(first_pass) ~ {FIXED} + (1 | text_id/position)", {}),
    (20, f"first_pass ~ {FIXED} + {CROSSED}", {}),
    (205, f"first_pass ~ {FIXED} + (1 + length | participant) + (1 | text_id:position)", {}),
    (20, f"skipped ~ length + log_frequency + {CROSSED}", {"family": "binomial"}),
]


def main():
    warnings.simplefilter("ignore", wordcost.WordcostWarning)
    corpus = wordcost.load_corpus("ucl-eyetracking")
    table = corpus.readings.merge(wordcost.score(corpus.words), on=["text_id", "position"])
    lines, agreed = ["# Three engines on the UCL corpus", "", "Made by `analyses/engines/compare.py`."], True
    for n_texts, formula, options in MODELS:
        rows = table[table["text_id"].isin(corpus.texts["text_id"][:n_texts])]
        native = wordcost.fit(rows, formula, **options)
        lines += ["", f"`{formula}`, {native.n_rows:,} rows{', REML' * native.reml}", ""]
        lines += [
            "| engine | log-likelihood | largest difference of an estimate from native (SE) | state |",
            "| --- " * 4 + "|",
        ]
        for engine in ("native", "statsmodels", "pymer4"):
            try:
                fit = native if engine == "native" else wordcost.fit(rows, formula, engine=engine, **options)
            except wordcost.ModelError as refusal:
                agreed &= engine == "statsmodels"
                lines.append(f"| {engine} | | | refused: {refusal.cause} |")
                continue
            apart = ((fit.fixed["estimate"] - native.fixed["estimate"]).abs() / native.fixed["std_error"]).max()
            agreed &= apart < 0.01 and abs(fit.log_likelihood - native.log_likelihood) < 0.001
            state = ("converged" if fit.converged else "did not converge") + ", singular" * fit.singular
            lines.append(f"| {engine} | {fit.log_likelihood:.4f} | {apart:.5f} | {state} |")
    REPORT.parent.mkdir(exist_ok=True)
    REPORT.write_text("\n".join(lines) + "\n", "utf-8")
    sys.exit(0 if agreed else f"The engines disagree: see {REPORT}.")


if __name__ == "__main__":
    main()
