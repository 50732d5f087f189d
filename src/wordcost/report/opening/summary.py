"""A study's question, and its answer in at most three plain sentences. Each says only what a corrected test shows."""

from collections.abc import Sequence
from typing import Literal

from wordcost.report.checks.section import every_section
from wordcost.report.opening.claims import Claim, claims, controls, whole_model
from wordcost.report.opening.experiments import experiment_sentences
from wordcost.report.sections.answer import leader
from wordcost.report.sections.sizes import slope_sentence
from wordcost.report.style.places import in_how_many
from wordcost.report.style.wording import clauses, confidence, is_significant, listed, number, response_unit
from wordcost.report.synthesis.prose import pooled_label
from wordcost.report.voice.labels import capital, label_of, measure_label, unit_of
from wordcost.report.voice.messages import message, say, say_n
from wordcost.report.voice.stored import retold
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.study import DEFAULT_TITLE, StudyRecord

_MOST_SENTENCES, _MOST_WORDS = 3, 130
# A longer list than these is not spelt out, in the question and in the answer.
_MOST_ASKED, _MOST_NAMED = 4, 6


def question(results: StudyRecord) -> str:
    """The study's title, or else what its tests ask."""
    if results.title != DEFAULT_TITLE:
        return results.title
    subjects = list(dict.fromkeys(claim.subject for one in results.analyses for claim in claims(one)))
    measure = _measure(results.analyses)
    if results.designs:
        factors = listed(dict.fromkeys(label_of(name, one) for one in results.designs for name in one.factors), "or")
        return say("Does {measure} depend on {factors}?", measure=measure, factors=factors)
    if 0 < len(subjects) <= _MOST_ASKED:
        return say("Does {subject} help to predict {measure}?", subject=listed(subjects, "or"), measure=measure)
    return (
        say("Which predictors help to predict {measure}?", measure=measure)
        if subjects
        else say("Reading-time analysis")
    )


def plain_answer(results: StudyRecord) -> list[str]:
    """The tests come first; then, while there is room, what the further checks, the pooling and the sizes add."""
    analyses = results.analyses
    every = [claim for analysis in analyses for claim in claims(analysis)]
    fits = [fit for one in analyses for fit in (*one.models, *one.paired_models, *one.reml_models)]
    doubt = [] if all(fit.converged for fit in fits) else [say("Some fits did not converge, so this may be wrong.")]
    room = _MOST_SENTENCES - len(doubt)
    first = list(experiment_sentences(results))[: room - bool(every)]
    first += _tests(every, min(room - len(first), 2))
    checks = [sentence for section in every_section() for sentence in section.summary(analyses)]
    sentences = [*first, *checks, *(_pooled(results) or _size(every)), *_rivals(analyses, every)][:room]
    while len(sentences) > max(len(first), 1) and len(" ".join(sentences).split()) > _MOST_WORDS:
        sentences.pop()
    return [*(sentences or [say("No predictor or condition was tested.")]), *doubt]


def _measure(analyses: Sequence[AnalysisRecord]) -> str:
    if len(labels := set(map(measure_label, analyses))) == 1:
        return say("{measure}", measure=labels.pop())
    are_times = all(one.measure_kind == "duration" and one.measure_unit == "ms" for one in analyses)
    return say("reading times") if are_times else say("the measures studied")


def _tests(every: list[Claim], room: int) -> list[str]:
    """A sentence for each model that others are tested against; if those are too many, one for all; or else a count."""
    by_reference: dict[str, list[Claim]] = {}
    for claim in every:
        by_reference.setdefault(claim.beyond, []).append(claim)
    n_analyses = len({claim.analysis.id for claim in every})
    ways = [[_against(beyond, own, n_analyses) for beyond, own in by_reference.items()]]
    if every and len({(claim.analysis.id, claim.subject) for claim in every}) == len(every):
        ways.append([_against(say("the rest of each model"), every, n_analyses)])
    for sentences in ways:
        if len(sentences) <= room and len(" ".join(sentences).split()) <= _MOST_WORDS:
            return sentences
    return [
        say(
            "A larger model predicts {measure} reliably better than a smaller one in {k} of the {n} tests.",
            measure=_measure([claim.analysis for claim in every]),
            k=sum(claim.is_reliable for claim in every),
            n=len(every),
        )
    ]


def _against(beyond: str, own: list[Claim], n_analyses: int) -> str:
    analyses = list({claim.analysis.id: claim.analysis for claim in own}.values())
    outcomes: dict[str, dict[str, bool]] = {}
    for claim in own:  # Two models of one analysis may have one subject. Then both must pass.
        by_analysis = outcomes.setdefault(claim.subject, {})
        by_analysis[claim.analysis.id] = by_analysis.get(claim.analysis.id, True) and claim.is_reliable
    alike: dict[tuple[int, int], list[str]] = {}
    for subject, passed in sorted(outcomes.items(), key=lambda item: -sum(item[1].values()) / len(item[1])):
        alike.setdefault((sum(passed.values()), len(passed)) if any(passed.values()) else (0, 0), []).append(subject)
    failed, measure, parts = alike.pop((0, 0), []), _measure(analyses), list[str]()
    for (k, n), subjects in alike.items():
        fields = {"subjects": _subjects(subjects, "and", first=not parts), "where": in_how_many(k, n, n_analyses)}
        if parts:
            parts.append(say_n("{subjects} does so{where}", "{subjects} do so{where}", len(subjects), **fields))
        else:
            parts.append(
                say_n(
                    "{subjects} reliably helps to predict {measure}{where}",
                    "{subjects} reliably help to predict {measure}{where}",
                    len(subjects),
                    measure=measure,
                    **fields,
                )
            )
    if failed and parts:
        parts.append(say("there is no reliable evidence for {subjects}", subjects=_subjects(failed, "or", first=False)))
    elif failed:
        subjects = failed if len(failed) <= _MOST_NAMED else [say("any of the {n} predictors", n=len(failed))]
        template = message("there is no reliable evidence that {subjects} helps to predict {measure}")
        parts.append(say(template, subjects=listed(subjects, "or"), measure=measure))
    return say(
        "With {controls} taken into account, {findings}.",
        controls=beyond or controls(analyses),
        findings=clauses(parts),
    )


def _subjects(subjects: list[str], last: Literal["and", "or"], *, first: bool) -> str:
    if len(subjects) <= _MOST_NAMED:
        return listed(subjects, last)
    return say("{n} predictors", n=len(subjects)) if first else say("{n} other predictors", n=len(subjects))


def _pooled(results: StudyRecord) -> list[str]:
    """Only of a synthesis that covers every analysis, since the sentence names no measure."""
    covering = [one for one in results.syntheses if len(one.analyses) == len(results.analyses)]
    rows = [row for one in covering for row in one.of_kind("effect", "difference") if row.p_holm is not None]
    reliable = list(filter(is_significant, rows))
    if len(reliable) == 1:
        return [
            say(
                "Pooled over {n} corpora, the effect of {label} is {size} {unit} ({interval}).",
                n=len(reliable[0].corpora),
                label=pooled_label(reliable[0]),
                size=number(reliable[0].estimate),
                unit=retold(reliable[0].unit),
                interval=confidence(number(reliable[0].lower), number(reliable[0].upper)),
            )
        ]
    if reliable:
        labels = _subjects(list(map(pooled_label, reliable)), "and", first=True)
        return [say("Pooled over the corpora, the effects of {labels} are reliable.", labels=labels)]
    if not rows:
        return []
    return [
        say(
            "These corpora give {n} independent estimates, and pooling them does not show that any effect holds for "
            "corpora in general.",
            n=max(row.n_independent for row in rows),
        )
    ]


def _size(every: list[Claim]) -> list[str]:
    """Only where one predictor is reliable, in every analysis that tests it, and in the same direction."""
    reliable = [claim for claim in every if claim.is_reliable]
    if len({(claim.subject, claim.beyond) for claim in reliable}) != 1 or any(len(one.slopes) != 1 for one in reliable):
        return []
    first, slopes = reliable[0], [claim.slopes[0] for claim in reliable]
    if any(claim.subject == first.subject and not claim.is_reliable for claim in every):
        return []
    if len(slopes) == 1:
        return [slope_sentence(slopes[0], first.analysis, reliable=True, with_sd=False)]
    sizes = sorted(slope.estimate or 0 for slope in slopes)
    if {response_unit(claim.analysis) for claim in reliable} != {"ms"} or sizes[0] * sizes[-1] <= 0:
        return []
    least, most = sorted(map(abs, (sizes[0], sizes[-1])))
    return [
        say(
            "Depending on the analysis, each {unit} of {label} goes with {change} of {least} to {most} ms{spill}.",
            label=first.subject,
            unit=unit_of(slopes[0].predictor, first.analysis),
            change=say("an increase") if sizes[0] > 0 else say("a decrease"),
            least=number(least, 2),
            most=number(most, 2),
            spill=say(", spill-over included") if all(len(slope.terms) > 1 for slope in slopes) else "",
        )
    ]


def _rivals(analyses: Sequence[AnalysisRecord], every: list[Claim]) -> list[str]:
    """This matters where a lone analysis has several reliable predictors, or where no test is of nested models."""
    rivals = [rival for analysis in analyses for rival in analysis.rivals if rival.p_holm is not None]
    n_reliable = len({claim.subject for claim in every if claim.is_reliable})
    if not rivals or (every and (n_reliable < 2 or len(analyses) > 1)):
        return []
    if not any(map(leader, rivals)):
        return [say("No test tells the rival models apart.")]
    if len(rivals) == 1 and (best := leader(rivals[0])):
        models = {"model": whole_model(best), "other": whole_model(rivals[0].other_than(best))}
        return [
            capital(
                say("{model} predicts {measure} reliably better than {other}.", measure=_measure(analyses), **models)
            )
        ]
    k = sum(bool(leader(rival)) for rival in rivals)
    return [say("Rival models can be told apart in {k} of their {n} comparisons.", k=k, n=len(rivals))]
