"""The part of the methods that defines the predictors, and says where their values came from."""

import re
from collections.abc import Iterator

from wordcost.core.columns import Variable
from wordcost.models.formula.terms import parse_formula
from wordcost.report.methods.settings import with_settings
from wordcost.report.style.notes import definition_in_words
from wordcost.report.style.places import gathered
from wordcost.report.style.prose import Paragraph, Sentence, said_once
from wordcost.report.style.wording import listed, quoted, uncapital
from wordcost.report.voice.labels import capital, label_of, units
from wordcost.report.voice.messages import say
from wordcost.report.voice.stored import retold
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.corpus import ColumnRecord, CorpusRecord
from wordcost.results.study import StudyRecord

# A definition that begins like this can follow "was defined as". Any other is quoted after a colon.
_PHRASE = re.compile(r"(The|A|How|Le|La|Les|Un|Une) |L’|[0-9]")


def _used(corpus: CorpusRecord, analysis: AnalysisRecord) -> list[ColumnRecord]:
    read = {Variable.named(name).column for fit in analysis.models for name in parse_formula(fit.formula).predictors}
    return [column for column in corpus.columns if column.name in read]


def _with_corpora(results: StudyRecord) -> list[tuple[CorpusRecord, AnalysisRecord]]:
    return [(corpus, analysis) for corpus in results.corpora for analysis in results.analyses_of(corpus)]


def definitions(results: StudyRecord) -> Paragraph:
    """Each column that a model used, once. Where corpora differ, each definition says where it holds."""
    given = [
        (
            analysis,
            {
                label_of(one.name, analysis): _definition(one, analysis)
                for one in _used(corpus, analysis)
                if one.description
            },
        )
        for corpus, analysis in _with_corpora(results)
    ]
    paragraph = []
    for label in dict.fromkeys(label for _, own in given for label in own):
        for sentence, place in gathered([(one, [own[label]]) for one, own in given if label in own]).items():
            text = (
                say("For {place}, {sentence}", place=place, sentence=sentence.text) if place else capital(sentence.text)
            )
            paragraph.append(Sentence(text, *sentence.keys))
    return paragraph


def _definition(column: ColumnRecord, analysis: AnalysisRecord) -> Sentence:
    label, text = label_of(column.name, analysis), definition_in_words(column.description)
    label = say("{label}, in {units},", label=label, units=units(column.unit)) if column.unit else label
    if _PHRASE.match(text):
        return Sentence(
            say("{label} was defined as {definition}", label=label, definition=uncapital(text)), *column.citations
        )
    return Sentence(
        say("{label} was defined as follows: {definition}", label=label, definition=text), *column.citations
    )


def sources(results: StudyRecord) -> Paragraph:
    """The predictors that a model used, or that stood in for one in a specification."""
    return said_once(
        [(analysis, list(_sources(corpus, analysis, results))) for corpus, analysis in _with_corpora(results)]
    )


def _sources(corpus: CorpusRecord, analysis: AnalysisRecord, results: StudyRecord) -> Iterator[Sentence]:
    used = {column.name for one in results.analyses_of(corpus) for column in _used(corpus, one)}
    standing_in = {row.predictor for curve in results.curves_of(corpus) for row in curve.specifications}
    for name, predictor in corpus.predictors.items():
        labels = listed(label_of(column, analysis) for column in predictor.columns if column in used)
        if (method := predictor.method) and (labels or name in standing_in):
            text = say(
                "The values of {labels} came from {source}",
                labels=labels or quoted(label_of(name)),
                source=retold(method.source),
            )
            revision = say(", at revision {revision}", revision=method.revision[:12]) if method.revision else ""
            yield Sentence(text + with_settings(method.settings) + revision, *method.citations)
