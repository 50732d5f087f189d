"""Rebuild reports/: python analyses/rebuild.py [--stored] [NAME...]

With --stored nothing is fitted: the studies' reports are written again from their stored results, with the
labels that their study files now give. Either way a report is then trimmed to what is worth keeping in a repository.

It needs the extras neural, parse and r, and spaCy's models. ZuCo, CopCo and the UD release of Sequoia are not in
the catalogue: they are read from the folder that WORDCOST_DATA names. A report that fails does not stop the others.
"""

import gzip
import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from PIL import Image

from wordcost.files.disk import read_text
from wordcost.study.output.loading import stored_in

HERE = Path(__file__).resolve().parent
REPORTS = HERE.parent / "reports"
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
    "paraphrase": [["measure.py"], ["contrasts.py"], ["context.py", "measure"], ["report.py"]],
    "lexical-variation": [
        FETCH,
        *([] if (HERE / "lexical-variation/counts.tsv").exists() else COUNT),
        RUN,
        ["signs.py"],
        ["known_words.py", DATA / "reading/natural-stories/parses/stories-aligned.conllx", *SEQUOIA],
    ],
    "flagship": [FETCH, RUN],
}


def studies(name):
    """The folders of a report that `wordcost run` wrote."""
    return [path.parent for path in sorted((REPORTS / name).rglob("manifest.json"))]


def relabel(name):
    """Labels change no number, so stored results can take new ones."""
    for folder in studies(name):
        results = json.loads(read_text(stored_in(folder)))
        study = tomllib.loads((HERE / name / results["study"]["name"]).read_text("utf-8"))
        (folder / "results.json").write_text(json.dumps(results | {"labels": study.get("labels", {})}), "utf-8")


def trim(name):
    """Drop what `wordcost report` can write again and no page shows, and compress the rest."""
    pages = "".join(page.read_text("utf-8") for page in (HERE.parent / "README.md", *HERE.parent.glob("docs/**/*.md")))
    for folder in studies(name):
        if (results := folder / "results.json").exists():
            results.with_suffix(".json.gz").write_bytes(gzip.compress(results.read_bytes(), mtime=0))
            results.unlink()
        shutil.rmtree(folder / "tables", ignore_errors=True)
        for figure in folder.glob("figures/*"):
            if figure.relative_to(HERE.parent).as_posix() not in pages:
                figure.unlink()
    for picture in (REPORTS / name).rglob("*.png"):
        with Image.open(picture) as image:
            if image.mode != "P":
                image.convert("RGB").quantize(128).save(picture, optimize=True, dpi=image.info.get("dpi", (300, 300)))


def rebuild(name, stored):
    print(f"== {name}", file=sys.stderr)
    if stored:
        relabel(name)
    steps = [[*WORDCOST, "report", folder] for folder in studies(name)] if stored else STEPS[name]
    is_rebuilt = all(
        subprocess.run([sys.executable, *step], cwd=HERE / name, stdout=subprocess.DEVNULL).returncode == 0
        for step in steps
    )
    trim(name)
    return is_rebuilt


if __name__ == "__main__":
    names = [argument for argument in sys.argv[1:] if argument != "--stored"]
    if not set(names) <= set(STEPS):
        sys.exit(f"{__doc__}\nThe names are {', '.join(STEPS)}.")
    if failed := [name for name in names or STEPS if not rebuild(name, "--stored" in sys.argv)]:
        sys.exit(f"Not rebuilt: {', '.join(failed)}")
