"""The part of the methods that describes the corpora, the measures and the rows that were used."""

from collections.abc import Iterator, Sequence

from wordcost.catalogue.definitions import cited_as
from wordcost.core.measures import KNOWN_MEASURES
from wordcost.gaze.conventions import PRESETS, Conventions
from wordcost.report.methods.phrases import OVER_WORDS
from wordcost.report.methods.settings import with_settings
from wordcost.report.style.notes import reasons_in_words
from wordcost.report.style.places import place_of
from wordcost.report.style.prose import Paragraph, Sentence, said_once
from wordcost.report.style.wording import listed, setting, whole
from wordcost.report.voice.labels import capital, corpus_label, language_label, measure_label
from wordcost.report.voice.messages import message, say, say_n
from wordcost.report.voice.stored import retold
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.corpus import CorpusRecord
from wordcost.results.study import StudyRecord

_MEASURES = {
    "first_fixation": message("the duration of the first fixation on a region during its first pass"),
    "single_fixation": message("the duration of a region's fixation, where its first pass had only one"),
    "first_pass": message("the sum of the fixations on a region from first entering it to first leaving it"),
    "right_bounded": message("the sum of the fixations on a region before the eyes first moved past it"),
    "go_past": message(
        "the sum of all fixations from first entering a region to first moving past it, regressions included"
    ),
    "total": message("the sum of all fixations on a region"),
    "rereading": message("the sum of the fixations on a region outside its first pass"),
    "reading_time": message("the time that a participant spent on a word or a region before moving on"),
    "skipped": message("whether a region had no first pass"),
    "regression_out": message("whether a region's first pass ended in a move to earlier text"),
    "regression_in": message("whether a region was entered from later text"),
    "n_fixations": message("the count of all fixations on a region"),
}
_REGIONS = {
    "word": message("single words"),
    "sentence": message("whole sentences"),
    "window": message("windows around a word, counted in {unit}"),
    "leftward": message("words that were extended to the left where they were skipped"),
    "spillover": message("the words that followed a target word"),
    "span": message("stretches of text that were marked beforehand"),
    "position": message("defined by the positions of their words"),
}
_TRANSFORMS = {
    "log": message("{measure} was log-transformed"),
    "reciprocal": message("{measure} was transformed to −1000 divided by its value"),
}
_CORRECTIONS = {
    "none": message(
        "From each time we took that predicted by a line over word length, fitted to each participant's words within "
        "the bounds, fillers included"
    ),
    "log": message(
        "From each log time we took the log of the time predicted by a line over word length, fitted to each "
        "participant's log times within the bounds, fillers included"
    ),
}


def corpora(results: StudyRecord) -> Paragraph:
    """Each source with its citation, and the size of each corpus."""
    by_source: dict[Sentence, list[CorpusRecord]] = {}
    for corpus in results.corpora:
        by_source.setdefault(_source(corpus), []).append(corpus)
    return [
        sentence
        for source, own in by_source.items()
        for sentence in (source, *(_size(corpus, named=len(own) > 1) for corpus in own))
    ]


def _source(corpus: CorpusRecord) -> Sentence:
    if cited := cited_as(corpus.reader or ""):
        return Sentence(say("We analysed {source}", source=retold(cited[0])), *cited[1])
    citation = f" ({corpus.citation.rstrip('.')})" if corpus.citation else ""
    return Sentence(say("We analysed the corpus “{label}”", label=corpus_label(corpus.name)) + citation)


def _size(corpus: CorpusRecord, *, named: bool) -> Sentence:
    n = corpus.n_participants
    if corpus.simulated:
        readers = (
            say_n("{n} simulated participant", "{n} simulated participants", n)
            if n
            else say("means over simulated participants")
        )
    else:
        readers = say_n("{n} participant", "{n} participants", n) if n else say("means over participants")
    return Sentence(
        say(
            "{data} comprised {readers} and {texts} in {languages}, with {words} in all",
            data=say("The data of {label}", label=corpus_label(corpus.name)) if named else say("The data"),
            readers=readers,
            texts=say_n("{n} text", "{n} texts", corpus.n_texts),
            languages=listed(map(language_label, corpus.languages)),
            words=say_n("{n} word", "{n} words", corpus.n_words),
        )
    )


def measures(results: StudyRecord) -> Paragraph:
    """What each measure is, and how the measures and the regions were made."""
    by_name, analyses = {corpus.name: corpus for corpus in results.corpora}, results.analyses
    defined = [
        Sentence(
            capital(
                say(
                    "{label} was defined as {definition}",
                    label=measure_label(one),
                    definition=say(_MEASURES[one.measure]),
                )
            )
        )
        for one in analyses
        if one.measure in _MEASURES and one.measure_label == KNOWN_MEASURES[one.measure].label
    ]
    made = said_once(
        [
            (one, [*_fixations(by_name[one.corpus]), *_regions(by_name[one.corpus], one), *_response(one)])
            for one in analyses
        ]
    )
    return [*dict.fromkeys(defined), *made]


def _fixations(corpus: CorpusRecord) -> Iterator[Sentence]:
    if not corpus.fixations:
        return
    given = corpus.fixations
    rules = Conventions.model_construct(None, **PRESETS.get(given["conventions"], {}) | given)
    yield Sentence(say("The measures were computed from the fixations"))
    cleaning = [
        rules.assign_lines
        and say("Fixations were assigned to lines automatically, and those on no line were discarded"),
        rules.drop_blinks and say("Fixations next to a blink were discarded"),
        rules.merge_below
        and say(
            "A fixation shorter than {ms} ms was merged with a longer neighbour on the same word or, where characters "
            "were known, within {n} of them",
            ms=setting(rules.merge_below),
            n=rules.merge_within,
        ),
        rules.drop_below and say("Fixations shorter than {ms} ms were discarded", ms=setting(rules.drop_below)),
        rules.drop_above and say("Fixations longer than {ms} ms were discarded", ms=setting(float(rules.drop_above))),
    ]
    yield from (Sentence(step) for step in cleaning if step)
    # Earlier results do not say whether a preset's late first pass was asked for.
    if "late_first_pass" in given or not rules.late_first_pass:
        late = say("A word had a first pass even if it was first fixated after later text")
        yield Sentence(
            late if rules.late_first_pass else say("A word had no first pass if later text was fixated before it")
        )
    yield Sentence(
        say(
            "A fixation off the text {ends}, and {counts}",
            ends=say("ended a pass") if rules.off_text_ends_pass else say("did not end a pass"),
            counts=say("counted towards go-past time")
            if rules.off_text_in_go_past
            else say("did not count towards go-past time"),
        )
    )


def _regions(corpus: CorpusRecord, analysis: AnalysisRecord) -> Iterator[Sentence]:
    for name, regions in corpus.regions.items():
        if regions.kind in _REGIONS and (analysis.region_set + "-").startswith(f"{name}-"):
            kind = say(_REGIONS[regions.kind], unit=retold(regions.settings.get("unit", "words or characters")))
            yield Sentence(say("The regions were {kind}", kind=kind) + with_settings(regions.settings))


def _response(analysis: AnalysisRecord) -> Iterator[Sentence]:
    measure = say("the response ({measure})", measure=measure_label(analysis))
    if analysis.measure_combine:
        yield Sentence(
            capital(say("{measure} came from {rule}", measure=measure, rule=say(OVER_WORDS[analysis.measure_combine])))
        )
    if analysis.transform in _TRANSFORMS:
        yield Sentence(capital(say(_TRANSFORMS[analysis.transform], measure=measure)))
    if analysis.residual_times:
        yield Sentence(say(_CORRECTIONS[analysis.transform]))


def rows(analysis: AnalysisRecord, every: Sequence[AnalysisRecord]) -> Sentence:
    """How many observations there were, why some were excluded, and how many were left."""
    place, measure = place_of(analysis, every), measure_label(analysis)
    left = say("{n} word means", n=whole(analysis.n_rows))
    if analysis.n_participants:
        left = say_n(
            "{rows} from {n} participant",
            "{rows} from {n} participants",
            analysis.n_participants,
            rows=whole(analysis.n_rows),
        )
        left += (
            say(", which were averaged into {n} word means", n=whole(analysis.models[0].n_rows))
            if analysis.word_means
            else ""
        )
    kept = say("We used all {left}", left=left)
    if n := analysis.n_rows_read - analysis.n_rows:
        kept = say(
            "We excluded {n}, each counted under the first reason that applied ({reasons}), leaving {left}",
            n=whole(n),
            reasons=reasons_in_words(((line.reason, line.rows) for line in analysis.ledger), analysis),
            left=left,
        )
    if len(every) == 1:
        return Sentence(f"{say('There were {n} observations.', n=whole(analysis.n_rows_read))} {kept}")
    place = place if measure in place else f"{place} ({measure})" if place[-1] != ")" else f"{place[:-1]}, {measure})"
    return Sentence(
        f"{say('For {place}, there were {n} observations.', place=place, n=whole(analysis.n_rows_read))} {kept}"
    )
