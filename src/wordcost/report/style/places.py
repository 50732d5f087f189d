"""Where in a study a statement holds, so that what is true of several analyses is said once."""

from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

from wordcost.report.style.wording import listed
from wordcost.report.voice.labels import corpus_label, measure_label, region_label
from wordcost.report.voice.messages import say, say_n
from wordcost.results.analysis import AnalysisRecord

Statement = TypeVar("Statement", bound=Hashable)


def place_of(analysis: AnalysisRecord, every: Sequence[AnalysisRecord]) -> str:
    """As much of its corpus, measure and region as tells it from the others."""
    siblings = [one for one in every if one.corpus == analysis.corpus]
    details = [measure_label(analysis)] if len({one.measure for one in siblings}) > 1 else []
    details += [region_label(analysis.region_set)] if len({one.region_set for one in siblings}) > 1 else []
    if len(siblings) < len(every) or not details:
        return corpus_label(analysis.corpus) + (f" ({', '.join(details)})" if details else "")
    return f"{details[0]} ({details[1]})" if details[1:] else details[0]


def places_of(some: Sequence[AnalysisRecord], every: Sequence[AnalysisRecord]) -> str:
    """Several analyses in one phrase. A corpus stands for all of its own."""
    lacking = {one.corpus for one in every if one.id not in {other.id for other in some}}
    return listed(
        dict.fromkeys(place_of(one, every) if one.corpus in lacking else corpus_label(one.corpus) for one in some)
    )


def gathered(statements: Sequence[tuple[AnalysisRecord, Iterable[Statement]]]) -> dict[Statement, str]:
    """Each statement once, with the analyses of which it is true; or with nothing, if it is true of all."""
    every, holding = [analysis for analysis, _ in statements], dict[Statement, list[AnalysisRecord]]()
    for analysis, own in statements:
        for statement in dict.fromkeys(own):
            holding.setdefault(statement, []).append(analysis)
    return {one: "" if len(some) == len(every) else places_of(some, every) for one, some in holding.items()}


def in_how_many(k: int, n: int, n_analyses: int) -> str:
    """In `k` of the `n` analyses that test something, after a space; or nothing, if a study has only one."""
    if n_analyses == 1:
        return ""
    if k < n:
        return " " + say("in {k} of {n} analyses", k=k, n=n)
    return " " + (
        say("in both analyses") if n == 2 else say_n("in the one analysis that tests it", "in all {n} analyses", n)
    )
