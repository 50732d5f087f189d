"""A complete study in a folder."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from wordcost.corpora.words import read_words
from wordcost.demo.readers import PLANTED, simulate_readers
from wordcost.errors import InputError, WordcostWarning
from wordcost.files import writing
from wordcost.predictors.registry import score
from wordcost.study.pipeline import Results, run
from wordcost.tables import WORD_KEY

MATERIAL = Path(__file__).parent / "material"
_READERS = 32


def write_example(folder: Path, *, overwrite: bool) -> Path:
    """Write the study file, training texts and simulated readings. Returns the study file."""
    files = {"study.toml": (MATERIAL / "study.toml").read_text("utf-8")}
    random = np.random.default_rng(0)
    for language in ("en", "fr"):
        training = MATERIAL / f"training-{language}.txt"
        # The run itself gives the same warnings, under the corpus that they are about.
        with warnings.catch_warnings(action="ignore", category=WordcostWarning):
            words = score(
                read_words(MATERIAL / f"texts-{language}.txt", language=language),
                {"ngram": {"kind": "ngram", "train": training}},
            )
        noise = words[[*WORD_KEY, "word"]].assign(noise=random.normal(size=len(words)).round(3))
        files[f"data/{training.name}"] = training.read_text("utf-8")
        files[f"data/simulated-noise-{language}.csv"] = noise.to_csv(index=False, lineterminator="\n")
        files[f"data/simulated-readers-{language}.csv"] = simulate_readers(words, _READERS, random).to_csv(
            index=False, lineterminator="\n"
        )
    for name in files:
        if not overwrite and (folder / name).exists():
            raise InputError(
                "This file exists, and was left as it is.", remedy="Name a new folder.", path=folder / name
            )
    for name, text in files.items():
        with writing(folder / name) as scratch:
            scratch.write_text(text, "utf-8")
    return folder / "study.toml"


def run_demo(out: Path) -> Results:
    """Write the example under `out`, and run it."""
    return run(write_example(out / "demo-study", overwrite=True), out=out)


def recovery(results: Results) -> pd.DataFrame:
    """Each planted effect beside its estimate in the model that has them all."""
    tables = [
        analysis.fits["both"].fixed.assign(analysis=analysis.id, planted=lambda table: table["term"].map(PLANTED))
        for analysis in results.analyses
    ]
    return pd.concat(tables).dropna(subset="planted")[["analysis", "term", "planted", "estimate", "lower", "upper"]]
