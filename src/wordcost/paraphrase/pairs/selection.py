"""Choosing sentence pairs from the four types of corpus, as Bouamor, Max & Vilnat did."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import combinations
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from wordcost.core.errors import InputError, suggest
from wordcost.core.text import bare, plain_spaces
from wordcost.files.disk import read_text
from wordcost.files.source import read_source
from wordcost.paraphrase.pairs.gold import MAX_PAIR_BYTES
from wordcost.paraphrase.pairs.subtitles import align_tracks, read_subtitles
from wordcost.paraphrase.pairs.tokens import check_language, folded, tokenise

CORPUS_TYPES = ("text", "speech", "scene", "event")
MIN_DISTANCE = 0.1
MAX_COMPARISONS = 2_000_000
_SPEECH_DISTANCE = 0.8
Groups = dict[str, list[tuple[str, datetime | None]]]


@dataclass(frozen=True)
class Chosen:
    """Two sentences as they were written. `distance` is their edit distance in words, over the longer's length."""

    pair_id: str
    source: str
    target: str
    distance: float


def read_groups(paths: Sequence[Path], corpus_type: str, language: str, encoding: str | None = None) -> Groups:
    """Sentences that say the same thing, each with its date if it is a headline."""
    check_language(language)
    if corpus_type not in CORPUS_TYPES:
        raise InputError(f"Unknown type of corpus {corpus_type!r}.", remedy=suggest(corpus_type, CORPUS_TYPES))
    if corpus_type == "speech":
        if len(paths) != 2:
            raise InputError("Speech is two subtitle files of the same film.", remedy="Name two.")
        aligned = align_tracks(*(read_subtitles(path, language, encoding) for path in paths))
        return {str(number): [(text, None) for text in both] for number, both in enumerate(aligned, 1)}
    if len(paths) == 1:
        return _table_groups(paths[0], corpus_type == "event", encoding)
    if corpus_type == "event":
        raise InputError("Headlines are one table of group, date and text.", remedy="Name one file.")
    files = [read_text(path, encoding=encoding, limit=MAX_PAIR_BYTES).removesuffix("\n").split("\n") for path in paths]
    longest = max(len("\n".join(lines).rstrip().split("\n")) for lines in files)
    files = [lines[:longest] for lines in files]
    for path, lines in zip(paths, files, strict=True):
        if {"group", "text"} <= {cell.strip(' "').lower() for cell in re.split("[\t,;]", lines[0])}:
            raise InputError(
                "Tables of group and text cannot be matched line by line.", remedy="Join them into one.", path=path
            )
        if len(lines) != len(files[0]):
            cause = f"It has {len(lines):,} lines, and {paths[0].name} has {len(files[0]):,}."
            raise InputError(cause, remedy="Line n of every file must say the same thing.", path=path)
    return {str(number): [(text, None) for text in row] for number, row in enumerate(zip(*files, strict=True), 1)}


def _table_groups(path: Path, dated: bool, encoding: str | None) -> Groups:
    source = read_source(path, ("group", "text", "date"), encoding=encoding)
    dates: list[datetime | None] = [None] * len(source.cells)
    for row, (line, written) in enumerate(source.labels("date").items() if dated else ()):
        try:
            date = datetime.fromisoformat(written)
        except ValueError:
            raise source.error(f"{written[:40]!r} is not an ISO date.", "Write it as 2012-06-04.", line) from None
        dates[row] = date.replace(tzinfo=date.tzinfo or UTC)
    groups: Groups = {}
    for group, text, when in zip(source.labels("group"), source.text("text"), dates, strict=True):
        groups.setdefault(group, []).append((text, when))
    return groups


def choose_pairs(
    groups: Groups,
    corpus_type: str,
    language: str,
    *,
    min_distance: float = MIN_DISTANCE,
    max_distance: float | None = None,
) -> list[Chosen]:
    """Every group's closest pair, then every group's second closest, and so on. Within a round, the closest first."""
    if sum(len(group) * (len(group) - 1) // 2 for group in groups.values()) > MAX_COMPARISONS:
        raise InputError(f"The groups hold over {MAX_COMPARISONS:,} possible pairs.", remedy="Make them smaller.")
    if max_distance is None:
        max_distance = _SPEECH_DISTANCE if corpus_type == "speech" else 1.0
    ranked: list[tuple[int, float, Chosen]] = []
    for name, group in groups.items():
        texts = [(plain_spaces(text), date) for text, date in group]
        words = {text: tuple(filter(bare, folded(tokenise(text, language)))) for text, _ in texts}
        eligible: dict[frozenset[tuple[str, ...]], tuple[float, str, str]] = {}
        for (one, date), (other, other_date) in combinations(texts, 2):
            if words[one] and words[other] and not (date and other_date and abs(date - other_date) > timedelta(days=1)):
                distance = Levenshtein.normalized_distance(words[one], words[other])
                if min_distance <= distance <= max_distance:
                    eligible.setdefault(frozenset((words[one], words[other])), (distance, one, other))
        for rank, (distance, one, other) in enumerate(sorted(eligible.values(), key=lambda found: found[0]), 1):
            ranked.append((rank, distance, Chosen(f"{name}-{rank}", one, other, distance)))
    if not ranked:
        cause = f"No pair of sentences in a group has an edit distance from {min_distance:g} to {max_distance:g}."
        raise InputError(cause, remedy="Check that the files belong together, or widen the limits.")
    return [chosen for _, _, chosen in sorted(ranked, key=lambda found: found[:2])]
