"""All of a study's cautions, each once, with the analyses that it is about."""

from wordcost.report.sections.cautions import Caution, Gravity, cautions, corpus_cautions, from_notes
from wordcost.report.style.places import gathered
from wordcost.report.style.wording import pair
from wordcost.report.synthesis import prose as pooled
from wordcost.report.voice.labels import capital, corpus_label
from wordcost.report.voice.messages import say
from wordcost.results.study import StudyRecord


def study_cautions(results: StudyRecord) -> list[Caution]:
    """The gravest first; and among equals, those that are true of the whole study."""
    corpora = {corpus.name: corpus for corpus in results.corpora}
    places = gathered([(one, cautions(one) + corpus_cautions(corpora[one.corpus], one)) for one in results.analyses])
    failures = [
        Caution(
            say("Part of {corpus} could not be analysed.", corpus=corpus_label(one.corpus)),
            f"({one.id}) {one.error}",
            Gravity.DOUBT,
        )
        for one in results.failures
    ]
    together = [caution for synthesis in results.syntheses for caution in pooled.cautions(synthesis)]
    found = [*(one for one, place in places.items() if not place), *together]
    found += [one._replace(statement=pair(capital(place), one.statement)) for one, place in places.items() if place]
    for corpus in [corpus for corpus in results.corpora if not results.analyses_of(corpus)]:
        own = from_notes(corpus.notes, None)
        found += [one._replace(statement=pair(corpus_label(corpus.name), one.statement)) for one in own]
    return sorted(dict.fromkeys([*failures, *found]), key=lambda caution: caution.gravity)
