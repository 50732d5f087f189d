"""Tables of simulated self-paced reading times."""

import numpy as np
import pandas as pd

from wordcost.core.keys import WORD_KEY
from wordcost.core.text import bare, fold
from wordcost.corpora.words import read_words
from wordcost.demo.example import MATERIAL
from wordcost.predictors.registry import score

# In ms for each unit.
LENGTH, FREQUENCY, FAMILIARITY, PRONOUN_ENTROPY = 3.0, -8.0, -6.0, 30.0
_READERS = 24
_MEAN, _PARTICIPANT_SD, _WORD_SD, _RESIDUAL_SD = 340, 40, 8, 30


def _readings(words: pd.DataFrame, effects: dict[str, float], random: np.random.Generator) -> pd.DataFrame:
    """Each reader has a speed and slopes of their own, and each word a difficulty that no predictor explains."""
    centred = (words[list(effects)] - words[list(effects)].mean()).to_numpy()
    sizes = np.array(list(effects.values()))
    slopes = random.normal(sizes, abs(sizes) / 3, (_READERS, len(sizes)))
    means = random.normal(_MEAN, _PARTICIPANT_SD, (_READERS, 1)) + random.normal(0, _WORD_SD, len(words))
    times = random.normal(means + slopes @ centred.T, _RESIDUAL_SD).round().astype(int)
    return pd.concat(
        words[[*WORD_KEY, "word"]].assign(participant=f"s{number}", reading_time=own)
        for number, own in enumerate(times, 1)
    )[["participant", *WORD_KEY, "word", "reading_time"]]


def _csv(table: pd.DataFrame) -> str:
    return table.to_csv(index=False, lineterminator="\n")


def self_paced(random: np.random.Generator) -> dict[str, str]:
    """English stories, under a laboratory's own headers. Rare words are slower."""
    words = score(read_words(MATERIAL / "texts-en.txt"))
    readings = _readings(words, {"length": LENGTH, "log_frequency": FREQUENCY}, random)
    headers = {"participant": "subject", "text_id": "story", "position": "word_number", "reading_time": "RT"}
    return {"times.csv": _csv(readings.rename(columns=headers))}


def pronouns(random: np.random.Generator) -> dict[str, str]:
    """French stories. A pronoun is slower the more its referent is in doubt. It needs spaCy."""
    source = MATERIAL / "texts-fr.txt"
    words = score(read_words(source, language="fr"), {"cost": {"kind": "anaphora"}}).fillna({"cost_entropy": 0})
    effects = {"length": LENGTH, "log_frequency": FREQUENCY, "cost_entropy": PRONOUN_ENTROPY}
    return {"stories.txt": source.read_text("utf-8"), "times.csv": _csv(_readings(words, effects, random))}


def afrikaans(random: np.random.Generator) -> dict[str, str]:
    """Afrikaans stories, with invented norms: short words are commoner, and common words more familiar."""
    words = read_words(MATERIAL / "texts-af.txt", language="af")
    words = words.assign(form=words["word"].map(lambda word: bare(fold(word)).lower()), length=words["word"].str.len())
    forms = pd.Series(sorted(set(words["form"])))
    zipf = random.normal(6.5 - 0.35 * forms.str.len(), 0.7).clip(1, 7.5).round(2)
    familiarity = random.normal(2.5 + 0.4 * zipf, 1.2).clip(1, 7).round(1)
    norms = pd.DataFrame({"form": forms, "zipf": zipf, "familiarity": familiarity})
    effects = {"length": LENGTH, "zipf": FREQUENCY, "familiarity": FAMILIARITY}
    readings = _readings(words.merge(norms, on="form", how="left", validate="many_to_one"), effects, random)
    return {"times.csv": _csv(readings), "norms.csv": _csv(norms.rename(columns={"form": "woord"}))}
