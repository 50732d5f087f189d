"""Simulated readers, whose times follow a known model."""

import numpy as np
import pandas as pd

from wordcost.core.keys import WORD_KEY

# In ms for each unit. `random_noise` is given to the models, and never to the readers.
PLANTED = {
    "length": 5.0,
    "log_frequency": -8.0,
    "ngram_surprisal": 3.0,
    "prev1_ngram_surprisal": 1.5,
    "syntax_entropy_reduction": 0.5,
    "semantic_additive": 60.0,
    "pronoun_entropy": 20.0,
    "discourse_surprisal": 10.0,
    "variation_reworded": 20.0,
    "random_noise": 0.0,
}
_SLOPE_SD = {"ngram_surprisal": 1.0, "prev1_ngram_surprisal": 0.8}
_MEAN, _PARTICIPANT_SD, _WORD_SD, _RESIDUAL_SD = 260, 30, 12, 45


def simulate_readers(words: pd.DataFrame, n_readers: int, random: np.random.Generator) -> pd.DataFrame:
    """First-pass times for scored words. Short words are skipped more often, and then have no time."""
    words = words.assign(prev1_ngram_surprisal=words.groupby("text_id")["ngram_surprisal"].shift())
    effects = [name for name, size in PLANTED.items() if size and name in words]
    centred = (words[effects] - words[effects].mean()).fillna(0).to_numpy()
    slopes = random.normal(
        [PLANTED[name] for name in effects],
        [_SLOPE_SD.get(name, 0) for name in effects],
        (n_readers, len(effects)),
    )
    times = (
        _MEAN
        + slopes @ centred.T
        + random.normal(0, _PARTICIPANT_SD, (n_readers, 1))
        + random.normal(0, _WORD_SD, len(words))
    )
    times = np.maximum(random.normal(times, _RESIDUAL_SD), 20).round()
    times[random.random(times.shape) < 0.6 / words["length"].to_numpy()] = np.nan
    readings = [
        words[[*WORD_KEY, "word"]].assign(participant=f"simulated{number:02}", first_pass=own)
        for number, own in enumerate(times, 1)
    ]
    return pd.concat(readings, ignore_index=True).astype({"first_pass": "Int64"})
