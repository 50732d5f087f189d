"""What a report calls each corpus, column, measure, level, model and language: the study's label, or else a default."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Protocol

from wordcost.core.columns import Variable
from wordcost.core.measures import KNOWN_MEASURES
from wordcost.report.voice import defaults
from wordcost.report.voice.messages import Voice, locale_of, message, say, say_n, speaking, voice
from wordcost.report.voice.stored import retold
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.corpus import CorpusRecord
from wordcost.results.design import Design
from wordcost.results.fits import BASELINE
from wordcost.results.study import StudyRecord

_PLURALS = {
    "bit": message("bits"),
    "character": message("characters"),
    "word": message("words"),
    "token": message("tokens"),
    "referent": message("referents"),
    "head": message("heads"),
    "node": message("nodes"),
    "fragment": message("fragments"),
    "mention": message("mentions"),
    "entity": message("entities"),
    "wording": message("wordings"),
    "point": message("points"),
    "Zipf": message("Zipf units"),
}


class OfCorpus(Protocol):
    """A part of the results that belongs to one corpus."""

    @property
    def corpus(self) -> str: ...


def voice_of(results: StudyRecord) -> Voice:
    """The language and the labels of a study's report."""
    plain = Voice(results.report_language, results.labels)
    with speaking(plain):
        columns = {corpus.name: _column_labels(corpus) for corpus in results.corpora}
        public = {
            corpus.name: defaults.public_label(corpus.reader or "", ", ".join(map(language_label, corpus.languages)))
            for corpus in results.corpora
        }
        coded = {k: v for corpus in results.corpora for k, v in defaults.public_regions(corpus.reader or "").items()}
    given = {(name, label) for own in columns.values() for name, label in own.items()}
    n_labels, n_corpora = Counter(name for name, _ in given), Counter(public.values())
    columns[""] = {name: label if n_labels[name] == 1 else spaced(name) for name, label in given}
    corpora = {name: label for name, label in public.items() if label and n_corpora[label] == 1}
    measures = {one.measure_label: plain.labels[one.measure] for one in results.analyses if one.measure in plain.labels}
    columns = {name: dict(sorted(own.items())) for name, own in columns.items()}
    return Voice(plain.language, coded | results.labels, corpora, columns, measures, lone_regions(results))


def lone_regions(results: StudyRecord) -> dict[str, str]:
    """The region of each analysis that has one to itself, by the name that joins it to its set's."""
    sets = {
        "region",
        *(one.region_set for one in results.designs),
        *(name for one in results.corpora for name in one.regions),
    }
    return {
        analysis.region_set: analysis.region_set.removeprefix(f"{name}-")
        for analysis in results.analyses
        for name in sorted(sets)
        if analysis.region_set.startswith(f"{name}-") and analysis.region_set not in sets
    }


def _column_labels(corpus: CorpusRecord) -> dict[str, str]:
    """Two columns that would have one label, as those of two grammars would, are told apart by their sections."""
    labels, sections = {}, {}
    declared = {column.name: retold(column.label) for column in corpus.columns if column.label}
    for section, predictor in corpus.predictors.items():
        for name in predictor.columns:
            rest = name.removeprefix(f"{section}_")
            labels[name] = declared.get(name) or defaults.column_label(predictor, rest) or spaced(name)
            sections[name] = (section, rest)
    labels = declared | labels
    uses, within = Counter(labels.values()), Counter((labels[name], own[0]) for name, own in sections.items())
    for name, (section, rest) in sections.items():
        if uses[labels[name]] > 1:
            labels[name] += f" ({spaced(rest if within[labels[name], section] > 1 else section)})"
    return labels


def spaced(name: str) -> str:
    """A name with spaces for the underscores between its words."""
    return re.sub(r"(?<=[^\W_])_(?=[^\W_])", " ", name)


def capital(text: str) -> str:
    """A phrase at the start of a sentence."""
    return text[:1].upper() + text[1:]


def columns_of(part: OfCorpus | None) -> Mapping[str, str]:
    """The default labels of the columns that its corpus declares; with no part, those of all corpora."""
    declared = part.labels if isinstance(part, AnalysisRecord) else {}
    return {**declared, **voice().columns.get(part.corpus if part else "", {})}


def label_of(name: str, part: OfCorpus | None = None) -> str:
    """What a column is called.

    >>> label_of("prev1_length"), label_of("age_of_acquisition")
    ('word length of the previous word', 'age of acquisition')
    """
    if label := voice().labels.get(name) or columns_of(part).get(name):
        return label
    if name == "region_id" and getattr(part, "region_set", None) == "word":
        return say("word token")
    if name in defaults.COLUMNS:
        return say(defaults.COLUMNS[name])
    if name in KNOWN_MEASURES:
        return retold(KNOWN_MEASURES[name].label)
    column, lag = Variable.named(name)
    return say("{label} of {word}", label=label_of(column, part), word=neighbour(lag)) if lag else spaced(name)


def neighbour(lag: int) -> str:
    """The word so many before this one, or after it."""
    if lag > 0:
        return say_n("the previous word", "the word {n} back", lag)
    return say_n("the next word", "the word {n} ahead", -lag) if lag else say("the word itself")


def units(unit: str) -> str:
    """A unit in the plural, as on an axis."""
    return say(_PLURALS[unit]) if unit in _PLURALS else retold(unit)


def unit_of(name: str, analysis: AnalysisRecord) -> str:
    """What one more of a column is."""
    return retold(analysis.units.get(name, "unit"))


def with_unit(name: str, analysis: AnalysisRecord) -> str:
    """A column's label and its declared unit."""
    label = label_of(name, analysis)
    return f"{label} ({units(analysis.units[name])})" if name in analysis.units else label


def measure_label(part: AnalysisRecord | Design) -> str:
    """What its measure is called."""
    return voice().labels.get(part.measure) or stored_measure_label(part.measure_label)


def stored_measure_label(label: str) -> str:
    """The same, for a part that kept only the measure's first label. One that was never declared has its name."""
    return voice().measures.get(label) or spaced(retold(label))


def region_label(region_set: str) -> str:
    """What a set of regions is called, or the one region of a set that is analysed apart."""
    if region_set in voice().regions and region_set not in voice().labels:
        return level_label(voice().regions[region_set])
    return label_of(region_set)


def corpus_label(name: str) -> str:
    """What a corpus is called."""
    return voice().labels.get(name) or voice().corpora.get(name) or capital(spaced(name))


def language_label(code: str) -> str:
    """A language's name, or its code if it is not known."""
    names = locale_of(voice().language).languages
    return voice().labels.get(code) or names.get(re.split("[-_]", code)[0].lower(), code)


def model_label(name: str) -> str:
    """What a model is called in a table or a figure. A model's name is the study's own words already."""
    return voice().labels.get(name) or (say("baseline") if name == BASELINE else name)


def level_label(level: str, factor: str = "") -> str:
    """What a factor's level, or a region, is called."""
    labels = voice().labels
    if label := labels.get(f"{factor}.{level}") or labels.get(level):
        return label
    if coded := re.fullmatch(r"(.+) \(coded (\S+)\)", level):
        return say("{level} (coded {value})", level=level_label(coded[1], factor), value=retold(coded[2]))
    return spaced(level)


def cell_label(condition: str, factors: Mapping[str, list[str]]) -> str:
    """A condition or a contrast that was stored as its levels, with commas and signs between them."""
    if condition in voice().labels:
        return voice().labels[condition]
    pieces = re.split(r"(, for |, | − | × |(?<!\S)\((?!coded)|(?<![0-9])\)(?!\S))", condition)
    in_order = list(factors) if len(pieces) == 2 * len(factors) - 1 and set(pieces[1::2]) <= {", "} else []
    for i, level in enumerate(pieces[::2]):
        having = [name for name, levels in factors.items() if level in levels]
        pieces[2 * i] = level_label(level, in_order[i] if in_order else having[0] if len(having) == 1 else "")
    return "".join(say(", for ") if piece == ", for " else piece for piece in pieces)
