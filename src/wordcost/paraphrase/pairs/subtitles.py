"""Pairing the sentences of two subtitle tracks by overlap in time, allowing for offset and drift (Tiedemann 2007)."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from wordcost.core.errors import InputError
from wordcost.core.text import bare, fold, number_sentences, plain_spaces, word_spans
from wordcost.files.disk import read_text

_TIME = r"(?:([0-9]{1,3}):)?([0-5]?[0-9]):([0-5]?[0-9])[,.]([0-9]{1,3})"
_TIMING = re.compile(rf"{_TIME} *--> *{_TIME}(?: .*)?")
_REMEDY = "A cue is a number, a line such as 00:01:02,500 --> 00:01:04,000, and its text."
_NO_CUE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?!\S)|Region:")
_LINE_BREAK = re.compile(r"(?i:<br */?>)|\\[Nnh]")
# Ruby glosses, tags, styles, descriptions in square brackets or in capitals in round ones, and musical notes.
_UNSPOKEN = re.compile(r"<rt>[^<>]*|</?[^\s<>][^<>]*>|\{[^{}]*\}|\[[^\[\]]*\]|(?m:^[- ]*\([A-ZÀ-Þ\s,'’-]+\) *$)|[♪♫]")
# A track rolls if this share of its cues add words to repeated lines. Elsewhere a line that repeats was said twice.
_ROLLING, _LEAST_REPEATED, _MOST_LINES = 0.15, 4, 8
_PAUSE, _ANCHORS, _LEAST_OVERLAP = 3.0, 15, 0.3
_SHAPES = ((1, 1), (1, 2), (2, 1), (1, 3), (3, 1))


@dataclass(frozen=True)
class Timed:
    """Text, and the seconds at which it comes and goes."""

    text: str
    start: float
    end: float


def read_subtitles(path: Path, language: str, encoding: str | None = None) -> list[Timed]:
    """The sentences of an SRT or WebVTT file. A cue's time is shared among its words by their length."""
    words: list[Timed] = []
    cues = _cues(read_text(path, encoding=encoding, limit=5 * 2**20), path)
    for cue in _without_repeats(sorted(cues, key=lambda cue: cue.start)):
        rate = (cue.end - cue.start) / max(len(cue.text), 1)
        words += [Timed(cue.text[a:b], cue.start + a * rate, cue.start + b * rate) for a, b in word_spans(cue.text)]
    if not words:
        raise InputError("There are no subtitles here.", remedy=_REMEDY, path=path)
    pauses = np.cumsum([0, *(after.start - word.end > _PAUSE for word, after in pairwise(words))])
    numbers = pauses + number_sentences([word.text for word in words], language)
    return [_joined([words[k] for k in group]) for _, group in groupby(range(len(words)), numbers.__getitem__)]


def _cues(text: str, path: Path) -> Iterator[Timed]:
    """Each cue, with its spoken lines divided by line ends."""
    lines = [line.strip() for line in text.split("\n")]
    for first, stop in _blocks(text.split("\n")):
        timings = [k for k in range(first, stop) if "-->" in lines[k]]
        if _NO_CUE.match(lines[first]):
            # A comment may hold an arrow, and a cue may follow a header with no blank line, or be named NOTE.
            timings = [k for k in timings if _TIMING.fullmatch(plain_spaces(lines[k]))]
            if not timings:
                continue
        elif not timings or timings[0] > first + 1:
            raise InputError("This cue has no times.", remedy=_REMEDY, path=path, line=first + 1)
        # Some files leave out the blank line between cues.
        ends = [k - lines[k - 1].isdigit() for k in timings[1:]]
        for k, end in zip(timings, [*ends, stop], strict=True):
            yield Timed(_spoken(lines[k + 1 : end]), *_times(lines[k], path, k + 1))


def _blocks(lines: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Where each run of lines starts and stops. A line of spaces just after a cue's times is part of its text."""
    filled = [bool(line.strip() or (line and k and "-->" in lines[k - 1])) for k, line in enumerate(lines)]
    for is_filled, group in groupby(range(len(lines)), filled.__getitem__):
        if is_filled:
            numbers = list(group)
            yield numbers[0], numbers[-1] + 1


def _without_repeats(cues: Sequence[Timed]) -> Iterator[Timed]:
    """In rolling captions each cue begins with the last lines of the one before, which are not said again."""
    repeats = [0, *(_n_repeated(before, cue) for before, cue in pairwise(cues))][: len(cues)]
    growing = [n for cue, n in zip(cues, repeats, strict=True) if 0 < n < len(cue.text.split())]
    rolls = len(growing) >= _ROLLING * len(cues) and sum(growing) >= _LEAST_REPEATED
    for cue, n in zip(cues, repeats, strict=True):
        yield Timed(" ".join(cue.text.split()[n if rolls else 0 :]), cue.start, cue.end)


def _n_repeated(before: Timed, cue: Timed) -> int:
    """How many words a cue shows again."""
    if cue.start - before.end > _PAUSE:
        return 0
    lines, words = before.text.split("\n")[-_MOST_LINES:], cue.text.split()
    endings = (" ".join(lines[first:]).split() for first in range(len(lines)))
    return next((len(ending) for ending in endings if words[: len(ending)] == ending), 0)


def _times(line: str, path: Path, number: int) -> tuple[float, float]:
    if not (match := _TIMING.fullmatch(plain_spaces(line))):
        raise InputError(f"{line[:60]!r} is not a pair of times.", remedy=_REMEDY, path=path, line=number)
    start, end = (
        3600 * int(hours or 0) + 60 * int(minutes) + float(f"{seconds}.{fraction}")
        for hours, minutes, seconds, fraction in (match.groups()[:4], match.groups()[4:])
    )
    if end < start:
        raise InputError("This cue ends before it starts.", remedy="Correct its times.", path=path, line=number)
    return start, end


def _spoken(lines: Sequence[str]) -> str:
    """Without styles, descriptions of sounds, and the dashes that mark a change of speaker."""
    text = _UNSPOKEN.sub("", _LINE_BREAK.sub("\n", "\n".join(lines)))
    plain = (plain_spaces(html.unescape(line)).lstrip("-\u2010\u2011–— ") for line in text.split("\n"))
    return "\n".join(filter(None, plain))


def _joined(parts: Sequence[Timed]) -> Timed:
    return Timed(" ".join(part.text for part in parts), parts[0].start, parts[-1].end)


def align_tracks(first: Sequence[Timed], second: Sequence[Timed]) -> list[tuple[str, str]]:
    """Sentences that are on screen together; up to three of one track may answer to one of the other."""
    speed, offset = synchronise(first, second)
    second = [Timed(one.text, speed * one.start + offset, speed * one.end + offset) for one in second]
    pairs, i, j = [], 0, 0
    while i < len(first) and j < len(second):
        options = [(_joined(first[i : i + n]), _joined(second[j : j + m])) for n, m in _SHAPES]
        shares = [float(_overlap(one.start, one.end, other.start, other.end)) for one, other in options]
        best = int(np.argmax(shares))
        together = _overlap(first[i].start, first[i].end, second[j].start, second[j].end) > 0.1
        if together and shares[best] >= _LEAST_OVERLAP:
            pairs.append((options[best][0].text, options[best][1].text))
            i, j = i + _SHAPES[best][0], j + _SHAPES[best][1]
        elif first[i].end < second[j].end:
            i += 1
        else:
            j += 1
    return pairs


def _overlap(start: np.ndarray | float, end: np.ndarray | float, *other: np.ndarray | float) -> np.ndarray:
    """The time that two stretches share, over the time that either covers."""
    shared = np.minimum(end, other[1]) - np.maximum(start, other[0])
    return np.maximum(shared, 0) / (np.maximum(end, other[1]) - np.minimum(start, other[0]) + 1e-9)


def synchronise(first: Sequence[Timed], second: Sequence[Timed]) -> tuple[float, float]:
    """The speed and offset that put the second track on the first's clock.

    Each early anchor is tried alone and with each late one, and the line that gives most overlap is kept.
    """
    ones, others = (np.array([(one.start, one.end) for one in track]).T for track in (first, second))
    ends = [(0, 0), (len(first) - 1, len(second) - 1)]
    anchors = [(first[i].start, second[j].start) for i, j in sorted({*ends, *_shared_words(first, second)})]
    lines = [(1.0, 0.0), *((1.0, time - other) for time, other in anchors[:_ANCHORS])]
    for time, other in anchors[:_ANCHORS]:
        speeds = ((late - time) / (later - other) for late, later in anchors[-_ANCHORS:] if later > other)
        lines += [(speed, time - speed * other) for speed in speeds if 0.75 < speed < 1.33]

    def overlap(line: tuple[float, float]) -> float:
        moved = line[0] * others + line[1]
        nearest = (np.searchsorted(ones[0], moved.mean(axis=0)) - 1).clip(0)
        return round(float(_overlap(*moved, *ones[:, nearest]).sum()), 6)

    return max(lines, key=overlap)


def _shared_words(first: Sequence[Timed], second: Sequence[Timed]) -> list[tuple[int, int]]:
    """Sentences that share a word which each track has only once."""
    places = []
    for track in (first, second):
        words = [(bare(fold(word)), k) for k, one in enumerate(track) for word in one.text.split()]
        counts = Counter(word for word, _ in words)
        places.append({word: k for word, k in words if counts[word] == 1 and len(word) > 3})
    return [(i, places[1][word]) for word, i in places[0].items() if word in places[1]]
