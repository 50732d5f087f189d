"""The ASC files that an EyeLink would leave of simulated readers of passages, with a tracker that drifts."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from wordcost.corpora.words import read_words
from wordcost.demo.example import MATERIAL
from wordcost.predictors.registry import score

# In ms for each unit of log frequency, on a word's first fixation.
FREQUENCY = -10.0
_READERS = 16
# In pixels.
_MARGIN, _LETTER, _LINE, _WIDTH = 100, 14, 50, 840


def _laid_out(words: pd.DataFrame) -> pd.DataFrame:
    """A box for each word of one text, with the space before it."""
    boxes, left, top = [], _MARGIN, _MARGIN
    for width in _LETTER * (words["length"].astype(int) + 1):
        if left + width > _MARGIN + _WIDTH:
            left, top = _MARGIN, top + _LINE
        boxes.append((left, top, left + width, top + _LINE))
        left += width
    return words.join(pd.DataFrame(boxes, words.index, ["left", "top", "right", "bottom"]))


def _fixations(words: pd.DataFrame, speed: float, random: np.random.Generator) -> Iterator[tuple[float, float, int]]:
    """The true place and the duration of each. Short words are often skipped, and some words are returned to."""
    rows = list(words.itertuples())
    for before, word in zip([rows[0], *rows], rows, strict=False):
        if word.position > 1 and random.random() < 0.7 / word.length:
            continue
        visits = [(word, speed + FREQUENCY * (word.log_frequency - 5))]
        if random.random() < 0.08 and before.top == word.top and before is not word:
            visits.append((before, 190))
        for target, typical in visits:
            x = target.left + random.uniform(0.25, 0.75) * (target.right - target.left)
            yield x, random.normal(target.top + _LINE / 2, 4), round(random.gamma(30, typical / 30))


def _trial(words: pd.DataFrame, clock: int, speed: float, random: np.random.Generator) -> Iterator[str]:
    """The recorded height sinks from left to right, by up to nearly a line."""
    tilt, text = random.uniform(0.2, 0.9) * _LINE / _WIDTH, words["text_id"].iloc[0]
    yield from (f"MSG\t{clock} TRIALID {text}", f"START\t{clock} \tRIGHT\tEVENTS", f"MSG\t{clock} SYNCTIME")
    for word in words.itertuples():
        box = f"{word.left} {word.top} {word.right} {word.bottom}"
        yield f"MSG\t{clock} !V IAREA RECTANGLE {word.position} {box} {word.word}"
    for x, y, duration in _fixations(words, speed, random):
        start, clock = clock + 30, clock + 30 + duration
        yield f"EFIX R   {start}\t{clock - 1}\t{duration}\t{x:7.1f}\t{y + tilt * (x - _MARGIN):7.1f}\t   1000"
    yield from (f"MSG\t{clock} DISPLAY OFF", f"END\t{clock}")
    yield from (f"MSG\t{clock} !V TRIAL_VAR passage {text}", f"MSG\t{clock} TRIAL_RESULT 0")


def recordings(random: np.random.Generator) -> dict[str, str]:
    """One file for each reader of eight passages."""
    passages = [_laid_out(words) for _, words in score(read_words(MATERIAL / "texts-en.txt")).groupby("text_id")]
    files = {}
    for reader, speed in enumerate(random.normal(230, 25, _READERS), 1):
        lines = ["** CONVERTED FROM simulated.edf"]
        for number, words in enumerate(passages, 1):
            lines += _trial(words, 100_000 * number, speed, random)
        files[f"data/p{reader:02}.asc"] = "\n".join(lines) + "\n"
    return files
