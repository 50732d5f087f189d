"""One corpus as the explorer's script reads it: an excerpt with labels in place of names."""

import textwrap

from wordcost.report.voice.labels import capital, corpus_label, label_of, level_label, measure_label, spaced, units
from wordcost.report.voice.messages import local, say, say_n
from wordcost.results.corpus import CorpusRecord
from wordcost.results.excerpts import Excerpt, RegionMeans, ShownText
from wordcost.results.study import StudyRecord

_OPENING = 40


def corpus_content(excerpt: Excerpt, corpus: CorpusRecord, results: StudyRecord) -> dict[str, object]:
    """The keys are those that explorer.js reads."""
    analyses = results.analyses_of(corpus)
    declared = {column.name: column.unit for column in corpus.columns}
    labels = {analysis.measure: measure_label(analysis) for analysis in analyses}
    has_several_sets = len({means.region_set for means in excerpt.means}) > 1
    resolvers = list(dict.fromkeys(pronoun.predictor for pronoun in excerpt.pronouns))
    return {
        "label": corpus_label(corpus.name),
        "simulated": corpus.simulated,
        "left_out": _left_out(excerpt),
        "texts": [{"label": _text_label(text), "words": text.words} for text in excerpt.texts],
        "predictors": [
            {"label": capital(label_of(name, analyses[0])), "unit": units(declared.get(name, "")), "values": values}
            for name, values in excerpt.values.items()
        ],
        "measures": [
            _measure(means, labels.get(means.measure) or label_of(means.measure), name_the_set=has_several_sets)
            for means in excerpt.means
        ],
        "pronouns": [pronoun.model_dump() for pronoun in excerpt.pronouns],
        "resolvers": {
            name: say("What “{pronoun}” may refer to", pronoun="#") + (f" ({spaced(name)})" if resolvers[1:] else "")
            for name in resolvers
        },
    }


def _text_label(text: ShownText) -> str:
    name = f"{text.text_id} ({level_label(text.condition)})" if text.condition else text.text_id
    opening = textwrap.shorten(text.words[: 2 * _OPENING], _OPENING, placeholder="…")
    return say("{text}: {opening}", text=name, opening=opening)


def _measure(means: RegionMeans, label: str, *, name_the_set: bool) -> dict[str, object]:
    label = f"{label} ({label_of(means.region_set)})" if name_the_set else label
    unit = "" if means.measure_unit == "units" else units(means.measure_unit)
    named = f"{label} ({unit})" if unit else label
    if means.last:
        note = say("The number under a region’s first word is its mean for {measure}, after exclusions.", measure=named)
    else:
        note = say("The number under a word is its mean for {measure}, after exclusions.", measure=named)
    return means.model_dump(include={"first", "last", "mean", "n"}) | {
        "label": capital(label),
        "unit": unit,
        "labels": list(map(level_label, means.labels)),
        "note": note,
    }


def _left_out(excerpt: Excerpt) -> str:
    n_shown, sentences = sum(text.words.count("\t") + 1 for text in excerpt.texts), []
    if n_shown < excerpt.n_words:
        counts = {"shown": n_shown, "words": excerpt.n_words, "some": len(excerpt.texts), "texts": excerpt.n_texts}
        sentences.append(
            say(
                "To keep this page small, it shows the first {shown} of {words} words, from {some} of {texts} texts.",
                **{key: local(f"{n:,}") for key, n in counts.items()},
            )
        )
    if excerpt.columns_left_out:
        sentences.append(
            say_n(
                "{n} predictor that no model uses is left out.",
                "{n} predictors that no model uses are left out.",
                excerpt.columns_left_out,
            )
        )
    return " ".join(sentences)
