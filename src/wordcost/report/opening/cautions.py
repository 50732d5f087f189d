"""All of a study's cautions, each once, with the analyses that it is about."""

from collections.abc import Iterator

from wordcost.report.opening.claims import claims
from wordcost.report.sections.cautions import Caution, Gravity, cautions, corpus_cautions, from_notes
from wordcost.report.style.places import gathered
from wordcost.report.style.wording import listed, pair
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
    found = [*_opposite_signs(results), *(one for one, place in places.items() if not place), *together]
    found += [one._replace(statement=pair(capital(place), one.statement)) for one, place in places.items() if place]
    for corpus in [corpus for corpus in results.corpora if not results.analyses_of(corpus)]:
        own = from_notes(corpus.notes, None)
        found += [one._replace(statement=pair(corpus_label(corpus.name), one.statement)) for one in own]
    return sorted(dict.fromkeys([*failures, *found]), key=lambda caution: caution.gravity)


def _opposite_signs(results: StudyRecord) -> Iterator[Caution]:
    """The answer counts the analyses in which a predictor helps, whichever way its effect goes. Only times compare."""
    signs: dict[tuple[str, str], set[bool]] = {}
    times = [one for one in results.analyses if one.measure_kind == "duration"]
    for claim in [claim for one in times for claim in claims(one) if claim.is_reliable and len(claim.slopes) == 1]:
        (slope,) = claim.slopes
        if (slope.lower or 0) * (slope.upper or 0) > 0:
            signs.setdefault((claim.subject, claim.beyond), set()).add((slope.lower or 0) > 0)
    if mixed := listed(dict.fromkeys(subject for (subject, _), own in signs.items() if len(own) > 1)):
        text = say("For {labels}, the effect is positive in some analyses and negative in others.", labels=mixed)
        yield Caution(text, gravity=Gravity.DOUBT)
