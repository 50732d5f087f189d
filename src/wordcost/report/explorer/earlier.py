"""Excerpts for results that were stored before there was an explorer, from the few words that those hold."""

from itertools import groupby

from wordcost.results.analysis import Sample
from wordcost.results.corpus import CorpusRecord
from wordcost.results.excerpts import Excerpt, ShownText, pack
from wordcost.results.study import StudyRecord


def from_samples(results: StudyRecord) -> list[Excerpt]:
    """They have no reading times and no candidates."""
    return [
        _excerpt(analysis.sample, corpus)
        for corpus in results.corpora
        for analysis in results.analyses_of(corpus)[:1]
        if analysis.sample and analysis.sample.text
    ]


def _excerpt(sample: Sample, corpus: CorpusRecord) -> Excerpt:
    indicators = {column.name: column.applies for column in corpus.columns if column.applies}
    texts = {
        name: [str(row["word"]) for row in rows] for name, rows in groupby(sample.text, lambda row: row["text_id"])
    }

    def values(name: str) -> list[float | None]:
        stored = [float("nan" if (value := row[name]) is None else value) for row in sample.text]
        applying = [name not in indicators or row.get(indicators[name]) != 0 for row in sample.text]
        return [value if applies else None for value, applies in zip(stored, applying, strict=True)]

    return Excerpt(
        corpus=corpus.name,
        n_texts=corpus.n_texts,
        n_words=corpus.n_words,
        texts=[ShownText.of(str(name), words) for name, words in texts.items()],
        values={name: pack(values(name)) for name in sample.shaded},
    )
