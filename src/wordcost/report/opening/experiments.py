"""The plain answer of a factorial experiment."""

from collections.abc import Iterator

from wordcost.report.sections.design_prose import direction
from wordcost.report.style.places import in_how_many, place_of
from wordcost.report.style.wording import clauses, is_significant, listed
from wordcost.report.voice.labels import label_of, measure_label, region_label
from wordcost.report.voice.messages import say, say_n
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.design import TermTest
from wordcost.results.study import StudyRecord

_MOST_PLACES, _MOST_SIZES = 3, 2


def experiment_sentences(results: StudyRecord) -> Iterator[str]:
    """Which terms are reliable and where, and then the direction of the first reliable main effects."""
    analyses = [analysis for analysis in results.analyses if analysis.factorial]
    tests: dict[str, list[tuple[AnalysisRecord, TermTest]]] = {}
    for analysis in analyses:
        for test in analysis.factorial.terms if analysis.factorial else ():
            if test.p_holm is not None:
                tests.setdefault(_effect(test, analysis), []).append((analysis, test))
    passed = {effect: [one for one, test in own if is_significant(test)] for effect, own in tests.items()}
    by_place: dict[str, list[str]] = {}
    for effect, some in passed.items():
        if some:
            by_place.setdefault(_where(some, len(tests[effect]), analyses), []).append(effect)
    parts = [
        say_n(
            "{effects} is reliable{where}",
            "{effects} are reliable{where}",
            len(effects),
            effects=listed(effects),
            where=where,
        )
        for where, effects in by_place.items()
    ]
    if failed := [effect for effect, some in passed.items() if not some]:
        parts.append(say("there is no reliable evidence for {subjects}", subjects=listed(failed, "or")))
    if not parts:
        return
    sentence = clauses(parts)
    if len(analyses) == 1:
        fields = {"measure": measure_label(analyses[0]), "region": region_label(analyses[0].region_set)}
        yield say("For {measure} at “{region}”, {findings}.", findings=sentence, **fields)
    else:
        yield say("Over the {n} analyses, {findings}.", n=len(analyses), findings=sentence)
    yield from list(_directions([one for own in tests.values() for one in own], analyses))[:_MOST_SIZES]


def _effect(test: TermTest, analysis: AnalysisRecord) -> str:
    labels = listed(label_of(name, analysis) for name in test.factors)
    return say_n("the effect of {labels}", "the interaction of {labels}", len(test.factors), labels=labels)


def _where(some: list[AnalysisRecord], n: int, analyses: list[AnalysisRecord]) -> str:
    if len(some) < len(analyses) and len(some) <= _MOST_PLACES:
        return " " + say("for {places}", places=listed(place_of(one, analyses) for one in some))
    return in_how_many(len(some), n, len(analyses))


def _directions(tests: list[tuple[AnalysisRecord, TermTest]], analyses: list[AnalysisRecord]) -> Iterator[str]:
    told = set()
    for analysis, test in tests:
        assert analysis.factorial
        own = [row for row in analysis.factorial.differences if row.term == test.term]
        is_plain = len(test.factors) == len(own) == 1 and own[0].response_estimate is not None
        if is_plain and is_significant(test) and test.term not in told:
            told.add(test.term)
            others = listed(label_of(name, analysis) for name in analysis.factorial.factors if name != test.term)
            yield say(
                "By the model's estimate{averaged}, {measure} is {difference}{where}.",
                measure=measure_label(analysis),
                difference=direction(own[0], analysis),
                averaged=say(", averaged over {factors}", factors=others) if others else "",
                where=f" ({place_of(analysis, analyses)})" if len(analyses) > 1 else "",
            )
