"""The text of the study, with all that was guessed said aloud."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from wordcost.core.errors import InputError, muted
from wordcost.core.storage import writing
from wordcost.corpora.corpus import Corpus
from wordcost.corpora.raw.base import RawReader
from wordcost.corpora.raw.labels import fits
from wordcost.corpora.raw.reading import raw_reader
from wordcost.models.formula.contrasts import alphabetical, level_name
from wordcost.study.data.factors import MOST_LEVELS
from wordcost.study.draft.guessing import (
    factors_of_conditions,
    guess_factors,
    guess_logged_factors,
    guess_pattern,
    n_varied,
)
from wordcost.study.plan.design import marked_regions, words_with_design

_SHOWN = 8
# A longer text is a passage.
_MOST_POSITIONS = 40
_ORDINALS = ("first", "second", "third", "fourth")
_NO_DESIGN = (
    f"No design with items and 2 to {MOST_LEVELS} conditions was found, so the study tests nothing yet. See the trials "
    "with `wordcost read FILES --table trials`. If their labels give the design, start again with a pattern, as in "
    "--pattern 'exp{item}_{condition}'. If other columns do, name each, as in --column item=NAME, "
    "--column condition=NAME or --column label=NAME."
)


def write_draft(
    folder: Path, files: Sequence[Path], format: str | None, options: dict[str, Any]
) -> tuple[Path, list[str]]:
    """Write `study.toml` for raw files, which are read with these keys. Returns it, and what to check in it."""
    study = folder / "study.toml"
    if study.exists() or folder.is_file():
        path = study if study.exists() else folder
        raise InputError("This file exists, and was left as it is.", remedy="First name a new folder.", path=path)
    reader = raw_reader(files, format, options)
    guessed, doubts = _guess_keys(reader, options)
    with muted():  # The run gives them.
        corpus = raw_reader(files, reader.format_name, options | guessed).load()
    keys = {"format": reader.format_name, "path": files[0] if len(files) == 1 else list(files), "language": "en"}
    design = list(_design(corpus, doubts))
    if not design:
        doubts.append(_NO_DESIGN)
    lines = [
        "format = 2",
        'title = "My experiment"',
        "",
        "[corpora.experiment]",
        *(f"{key} = {_toml(value, folder)}" for key, value in (keys | options | guessed).items()),
        "",
        *_analysis(corpus, is_factorial=bool(design), has_words=corpus.has_words),
        *design,
    ]
    with writing(study) as scratch:
        scratch.write_text("\n".join([*lines, ""]), "utf-8", "replace")
    return study, doubts


def _guess_keys(reader: RawReader, options: Mapping[str, Any]) -> tuple[dict[str, str], list[str]]:
    with muted():
        trials = reader.tables().trials
    trials = trials.assign(label=trials.get("label", trials["text_id"]).astype("str"))
    trials = trials[~fits(trials["label"], [*reader.fillers, *reader.practice])]
    guessed, doubts = {}, [] if "language" in options else ["language: English is assumed."]
    if "experiment" in trials and "experiment" not in options:
        sizes = {name: n_varied(own) for name, own in trials.groupby("experiment", sort=False)}
        if varied := sorted((name for name in sizes if sizes[name]), key=lambda name: -sizes[name]):
            guessed["experiment"] = varied[0]
        if len(varied) > 1:
            doubts.append(f"experiment: {varied[0]} is analysed. The files also hold {', '.join(varied[1:_SHOWN])}.")
    if not reader.pattern and not guessed and not n_varied(trials) and (pattern := guess_pattern(trials)):
        guessed["pattern"] = pattern
        doubts.append(f"pattern: labels are read as {pattern}, and those that do not fit count as fillers.")
    return guessed, doubts


def _conditions(corpus: Corpus) -> list[str]:
    assert corpus.trials is not None
    names = corpus.trials.reindex(columns=["item", "condition"]).dropna()["condition"].astype("str").unique().tolist()
    return sorted(names, key=alphabetical) if 2 <= len(names) <= MOST_LEVELS else []


def _analysis(corpus: Corpus, *, is_factorial: bool, has_words: bool) -> Iterator[str]:
    is_timed = corpus.readings is not None and "reading_time" in corpus.readings
    yield "[analysis]"
    yield f"measures = {_toml(['reading_time'] if is_timed else ['first_pass', 'go_past', 'total'])}"
    yield 'transform = "log"  # or "none" for milliseconds'
    if is_factorial:
        yield "# Name the regions of your hypothesis. Without this, all are tested, and corrected for their number."
        yield '# critical_regions = ["verb"]'
    elif not has_words:
        yield 'baseline = "(1 | participant) + (1 | region_id)"'
    yield "\n# Nothing is trimmed until you choose to."
    yield "[analysis.exclude]"
    if corpus.participants is not None and "participant_accuracy" in corpus.participants:
        yield "# min_participant_accuracy = 0.8"
    yield from ("# min_duration = 100", "# max_duration = 3000")


def _design(corpus: Corpus, doubts: list[str]) -> Iterator[str]:
    assert corpus.trials is not None
    words, conditions, logged = words_with_design(corpus), _conditions(corpus), guess_logged_factors(corpus.trials)
    if not logged and not conditions:
        return
    yield "\n# The first level of each factor is coded +1."
    yield "[analysis.factors]"
    if not logged:
        yield from _factors(corpus.trials, conditions, doubts)
        yield from _regions(words, dict.fromkeys(conditions, 3), doubts)
        return
    yield from (f"{_key(name)} = {_toml(levels)}" for name, levels in logged.items())
    doubts.append(f"factors: they are read from the logged columns {', '.join(logged)}.")
    versions = corpus.trials.dropna(subset="item").drop_duplicates("text_id").set_index("text_id")
    cells = versions[list(logged)].map(level_name).agg(", ".join, axis=1)
    yield from _regions(words.assign(condition=words["text_id"].map(cells)), 3, doubts)


def _factors(trials: pd.DataFrame, conditions: list[str], doubts: list[str]) -> Iterator[str]:
    if named := factors_of_conditions(trials):
        yield from (f"{_key(name)} = {_toml(levels)}" for name, levels in named.items())
        doubts.append(f"factors: they are read from the columns {', '.join(named)}.")
        return
    if factors := guess_factors(conditions):
        yield from (f"{name} = {_toml(levels)}" for name, levels in zip(_ORDINALS, factors, strict=False))
        doubts.append(f"factors: the conditions are read as {len(factors)} crossed factors. Give each its name.")
    else:
        yield f"condition = {_toml(conditions)}"
    if not factors and len(conditions) > 3:
        a, b, c, d, *_ = conditions
        yield "# If the conditions cross two factors, replace that line with one for each, as in:"
        yield f"# distance = {_toml({'long': [a, c], 'short': [b, d]})}"
        yield f"# clause = {_toml({'subject': [a, b], 'object': [c, d]})}"
        doubts.append(f"factors: the {len(conditions)} conditions are one factor. If they cross several, name those.")


def _regions(words: pd.DataFrame, example: int | dict[str, int], doubts: list[str]) -> Iterator[str]:
    if labels := marked_regions(words):
        yield _comment(f"\nThe regions are those of the files: {', '.join(labels[:40])}.")
        return
    versions = words.dropna(subset=list(words.columns.intersection(["condition"])))
    lengths, is_varied = versions.groupby("text_id").size(), n_varied(versions) > 0
    if not is_varied:
        doubts.append("factors: no item has several conditions, so they are compared between different texts.")
    if lengths.max() > _MOST_POSITIONS or (not is_varied and lengths.nunique() > 1):
        doubts.append("regions: positions do not line up between these texts, so all words are analysed together.")
        yield "\n# One analysis of all words. To test chosen places instead, see Regions in docs/experiments.md."
        yield from ("[regions.words]", 'kind = "word"')
        return
    doubts.append("regions: each position is a region. If conditions shift the words, say where each region is.")
    yield "\n# Each position is a region, until you name regions by their first and last positions here."
    yield from _examples(words)
    yield from ("[regions.region]", 'kind = "position"', "# at.subject = [1, 2]")
    yield f"# at.verb = {_toml(example)}"


def _examples(words: pd.DataFrame) -> Iterator[str]:
    """The versions of one item, with their words numbered."""
    if not {"item", "condition"} <= set(words) or (versions := words.dropna(subset=["item", "condition"])).empty:
        return
    own = versions[versions["item"] == versions.groupby("item")["condition"].nunique().idxmax()]
    for condition, text in own.drop_duplicates(["condition", "position"]).groupby("condition"):
        numbered = (" ".join(map(str, row)) for row in text.filter(["position", "word"]).head(30).to_numpy())
        yield _comment(f"  {condition}: {'  '.join(numbered)}")


def _comment(text: str) -> str:
    """Whatever the files hold stays within the comment."""
    return "\n" * text.startswith("\n") + "# " + re.sub(r"[\x00-\x1f\x7f]", " ", text.lstrip("\n"))


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _toml(name)


def _toml(value: Any, folder: Path = Path()) -> str:
    """A value on one line. Paths are relative to the study's folder, where they can be."""
    if isinstance(value, Mapping):
        return f"{{ {', '.join(f'{_toml(key)} = {_toml(own, folder)}' for key, own in value.items())} }}"
    if isinstance(value, list):
        return f"[{', '.join(_toml(own, folder) for own in value)}]"
    if isinstance(value, Path):
        path, start = value.resolve(), folder.resolve()
        value = Path(os.path.relpath(path, start) if path.anchor == start.anchor else path).as_posix()
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
