"""Passages whose true lines are known: simulated ones, and those of Carr et al. (2022)."""

import json
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Scene:
    """Errors are in line spacings, and are the largest that a trial may draw. `look_back` is a chance on each line."""

    lines: int = 10
    columns: int = 70
    character: float = 11
    spacing: float = 45
    leftwards: bool = False
    short_lines: float = 0
    noise: float = 0.1
    offset: float = 0.3
    drift: float = 0.3
    slope: float = 0.3
    look_back: float = 0
    skip: float = 0
    share_read: float = 1
    readings: int = 1


SCENES = {
    "ordinary": Scene(),
    "offset up to 1.2 lines": Scene(offset=1.2),
    "drift up to 1.5 lines": Scene(drift=1.5),
    "slope up to 1.5 lines": Scene(slope=1.5),
    "noise of 0.2 lines": Scene(noise=0.2, spacing=24),
    "looks back to earlier lines": Scene(look_back=0.4),
    "short lines and paragraph gaps": Scene(short_lines=0.35),
    "narrow column": Scene(columns=28, lines=14),
    "two long lines": Scene(columns=120, lines=2, look_back=0.4),
    "right to left": Scene(leftwards=True, slope=0.8, look_back=0.2, short_lines=0.15),
    "skipped lines": Scene(skip=0.15),
    "half read": Scene(share_read=0.5),
    "read twice": Scene(readings=2, lines=6),
}


def passage(scene: Scene, rng: np.random.Generator, text_id: str = "1") -> pd.DataFrame:
    """The words' boxes, with their `true_line`."""
    rows, top = [], 100.0
    for line in range(1, scene.lines + 1):
        short = rng.random() < scene.short_lines
        limit, column = rng.uniform(0.1, 0.5) * scene.columns if short else scene.columns - 5, 0
        while column < limit:
            size = int(rng.integers(2, 9))
            left, right = 100 + column * scene.character, 100 + (column + size) * scene.character
            left, right = (2000 - right, 2000 - left) if scene.leftwards else (left, right)
            rows.append((text_id, len(rows) + 1, "x" * size, left, top, right, top + scene.spacing, line))
            column += size + 1
        top += scene.spacing * (2 if short and rng.random() < 0.5 else 1)
    return pd.DataFrame(rows, columns=["text_id", "position", "word", "left", "top", "right", "bottom", "true_line"])


def _scanpath(scene: Scene, areas: pd.DataFrame, rng: np.random.Generator) -> list[int]:
    """The row of each fixated word."""
    line, path = areas["true_line"].to_numpy(), []
    for number in [*range(1, round(scene.lines * scene.share_read) + 1)] * scene.readings:
        rows = np.flatnonzero(line == number)
        if number > 1 and rng.random() < scene.skip:
            continue
        turn = rng.choice(rows) if number > 1 and rng.random() < scene.look_back else None
        if len(rows) > 2 and rng.random() < 0.4:
            path.append(rows[1])  # The return sweep falls short.
        for row in rows:
            path += [row] * rng.choice(3, p=[0.25, 0.6, 0.15] if row > rows[0] else [0, 0.8, 0.2])
            if rng.random() < 0.1:
                path.append(max(rows[0], row - rng.integers(1, 4)))
            if row == turn:
                earlier = np.flatnonzero(line == max(1, number - rng.geometric(0.6)))
                path += earlier[rng.integers(len(earlier)) :][: rng.integers(1, 7)].tolist()
    return path


def reading(scene: Scene, areas: pd.DataFrame, rng: np.random.Generator, participant: str = "1") -> pd.DataFrame:
    """One trial's fixations as a tracker would report them, with their `true_line` and `true_position`."""
    words = areas.iloc[_scanpath(scene, areas, rng)].reset_index(drop=True)
    x = words["left"] + rng.uniform(0.1, 0.9, len(words)) * (words["right"] - words["left"])
    across = np.abs(x - (1900 if scene.leftwards else 100)) / (scene.columns * scene.character)
    offset, drift, slope = rng.uniform(-1, 1, 3) * [scene.offset, scene.drift, scene.slope]
    error = offset + drift * np.linspace(0, 1, len(words)) + slope * across + rng.normal(0, scene.noise, len(words))
    return pd.DataFrame(
        {
            "participant": participant,
            "text_id": words["text_id"],
            "x": x.round(1),
            "y": ((words["top"] + words["bottom"]) / 2 + error * scene.spacing).round(1),
            "duration": rng.lognormal(np.log(210), 0.35, len(words)).round(),
            "true_line": words["true_line"],
            "true_position": words["position"],
        }
    )


def experiment(scene: Scene, n_trials: int, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Fixations and areas, with a new passage in each trial."""
    rng = np.random.default_rng(seed)
    passages = [passage(scene, rng, str(number)) for number in range(1, n_trials + 1)]
    readings = [reading(scene, areas, rng) for areas in passages]
    return pd.concat(readings, ignore_index=True), pd.concat(passages, ignore_index=True)


def carr_areas(folder) -> pd.DataFrame:
    """Their text was in Courier, 16 pixels a character from x = 360, on lines at y = 155 + 64k."""
    rows = [
        (name, word[0], 360 + 16 * word.start(), 123 + 64 * k, 360 + 16 * word.end(), 187 + 64 * k)
        for name, block in json.loads((folder / "passages.json").read_text("utf-8")).items()
        for k, line in enumerate(block["__TextBlock__"]["text"])
        for word in re.finditer(r"\S+", line)
    ]
    areas = pd.DataFrame(rows, columns=["text_id", "word", "left", "top", "right", "bottom"])
    return areas.assign(position=areas.groupby("text_id").cumcount() + 1)
