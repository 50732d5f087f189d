"""Rebuild reports/: python analyses/rebuild.py [NAME...]

It needs the extras neural, parse and r, and spaCy's models. ZuCo, CopCo and the UD release of Sequoia are not in
the catalogue: they are read from the folder that WORDCOST_DATA names. A report that fails does not stop the others.
"""

import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
DATA = Path(os.environ.get("WORDCOST_DATA", ".")).resolve()
WORDCOST = ["-m", "wordcost"]
RUN = [*WORDCOST, "run", "study.toml"]
FETCH = [*WORDCOST, "data", "fetch", "wordnet", "catvar", "ppdb", "europarl", "hansards", "tatoeba"]
COUNT = [["pairs.py"], [*WORDCOST, "paraphrase", "acquire", "pairs.tsv", "--counts", "counts.tsv"]]
SEQUOIA = sorted(DATA.glob("treebanks/ud-french-sequoia/*.conllu*"))
STEPS = {
    "ucl": [RUN],
    "natural-stories": [RUN],
    "husain": [RUN],
    "grodner-gibson": [RUN],
    "eleven-languages": [RUN],
    "shape": [RUN],
    "ucl-regions": [["skipping.py"]],
    "copco": [["compare.py", DATA / "reading/copco"]],
    "engines": [["compare.py"]],
    "hale": [["profiles.py"]],
    "syntax": [RUN],
    "ancor": [["replicate.py"]],
    "memory": [[*WORDCOST, "run", "variants.toml"], RUN, ["relatives.py"]],
    "pronouns": [
        ["report.py", DATA / "reading/zuco1-sentiment/words.csv.gz"],
        ["../../benchmarks/anaphora.py", "shipped"],
    ],
    "paraphrase": [["measure.py"], ["report.py"]],
    "lexical-variation": [
        FETCH,
        *([] if (HERE / "lexical-variation/counts.tsv").exists() else COUNT),
        RUN,
        [*WORDCOST, "run", "all-covariates.toml"],
        ["known_words.py", DATA / "reading/natural-stories/parses/stories-aligned.conllx", *SEQUOIA],
    ],
    "flagship": [FETCH, RUN],
}


def rebuild(name):
    print(f"== {name}", file=sys.stderr)
    return all(
        subprocess.run([sys.executable, *step], cwd=HERE / name, stdout=subprocess.DEVNULL).returncode == 0
        for step in STEPS[name]
    )


if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(STEPS):
        sys.exit(f"{__doc__}\nThe names are {', '.join(STEPS)}.")
    if failed := [name for name in sys.argv[1:] or STEPS if not rebuild(name)]:
        sys.exit(f"Not rebuilt: {', '.join(failed)}")
