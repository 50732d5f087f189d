"""A complete study in a folder."""

import re
import tomllib
import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from wordcost.core.errors import InputError, WordcostWarning
from wordcost.core.keys import WORD_KEY
from wordcost.core.storage import writing
from wordcost.corpora.words import read_words
from wordcost.demo.readers import PLANTED, simulate_readers
from wordcost.models.fit.model import one_thread
from wordcost.predictors.registry import parse_predictor
from wordcost.predictors.scoring import Scorer
from wordcost.study.pipeline import run
from wordcost.study.results import Results

MATERIAL = Path(__file__).parent / "material"
_READERS = 32


def write_example(folder: Path, *, families: bool = False) -> Path:
    """Write a study file, its material and simulated readings. Returns the study file.

    With `families` it is the demo's study, which replaces an earlier one. Otherwise nothing is overwritten.
    """
    study = (MATERIAL / ("families.toml" if families else "study.toml")).read_text("utf-8")
    names = dict.fromkeys(re.findall(r'"(data/[^"]+)"', study))
    if not families:
        refuse_existing(folder / name for name in ("study.toml", *names))
    for name in names:
        if (source := MATERIAL / Path(name).name).exists():
            write_text(folder / name, source.read_text("utf-8"))
    settings, random = tomllib.loads(study), np.random.default_rng(0)
    for corpus in settings["corpora"].values():
        words = read_words(MATERIAL / f"texts-{corpus['language']}.txt", language=corpus["language"])
        sections = {
            name: keys | corpus.get("predictors", {}).get(name, {}) for name, keys in settings["predictors"].items()
        }
        noise = words[[*WORD_KEY, "word"]].assign(noise=random.normal(size=len(words)).round(3))
        write_text(folder / sections["random"]["path"], noise.to_csv(index=False, lineterminator="\n"))
        # The run itself gives the same warnings, under the corpus that they are about.
        with warnings.catch_warnings(action="ignore", category=WordcostWarning):
            scorer = Scorer(
                words, {name: parse_predictor(name, keys, folder) for name, keys in sections.items()}, cached=True
            )
            readers = simulate_readers(scorer.everything(), _READERS, random)
        write_text(folder / corpus["path"], readers.to_csv(index=False, lineterminator="\n"))
    write_text(folder / "study.toml", study)
    return folder / "study.toml"


def refuse_existing(paths: Iterable[Path]) -> None:
    """Stop before anything of the user's is overwritten."""
    for path in paths:
        if path.exists():
            raise InputError("This file exists, and was left as it is.", remedy="Name a new folder.", path=path)


def write_text(path: Path, text: str) -> None:
    """Write a file whole, or not at all."""
    with writing(path) as scratch:
        scratch.write_text(text, "utf-8")


def run_demo(out: Path) -> Results:
    """Write the example under `out`, and run it."""
    with one_thread():
        return run(write_example(out / "demo-study", families=True), out=out)


def recovery(results: Results) -> pd.DataFrame:
    """Each planted effect beside its estimate in the model that has them all."""
    tables = [
        analysis.tested_fits["with noise"].fixed.assign(
            analysis=analysis.id, planted=lambda table: table["term"].map(PLANTED)
        )
        for analysis in results.analyses
    ]
    return pd.concat(tables).dropna(subset="planted")[["analysis", "term", "planted", "estimate", "lower", "upper"]]
