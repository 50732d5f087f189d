"""A synthesis in sentences: its findings, its cautions and its methods."""

from collections.abc import Iterator

from wordcost.report.sections.cautions import Caution, from_notes
from wordcost.report.style.prose import Sentence
from wordcost.report.style.wording import bracketed, is_significant, listed, named, number, p_clause, pair, percent
from wordcost.report.voice.labels import (
    capital,
    cell_label,
    corpus_label,
    label_of,
    level_label,
    model_label,
    stored_measure_label,
)
from wordcost.report.voice.messages import message, say
from wordcost.report.voice.stored import retold
from wordcost.report.voice.terms import term_label
from wordcost.results.fits import BASELINE
from wordcost.results.record import Interval
from wordcost.results.synthesis import PooledRow, Synthesis

_FEW = 5
_ALPHA_OF_SPREAD = 0.05


def with_interval(row: Interval) -> str:
    """An estimate and its limits within a sentence."""
    return f"{number(row.estimate)} {bracketed(number(row.lower), number(row.upper))}"


def pooled_label(row: PooledRow) -> str:
    """What a row estimates. A stored label names the model only where another has the same predictor."""
    if row.quantity == "effect":
        label, model = label_of(row.term or ""), named(row.model)
        return (
            say("{label} in {model}", label=label, model=model) if row.label.endswith(f" in “{row.model}”") else label
        )
    if row.quantity == "difference":
        factors, colon, sides = (row.term or "").rpartition(": ")
        return pair(term_label(factors), cell_label(sides, {})) if colon else cell_label(sides, {})
    if row.quantity == "gain" and row.against == BASELINE:
        return model_label(row.model)
    return say("{model} over {against}", model=model_label(row.model), against=model_label(row.against or ""))


def findings(synthesis: Synthesis) -> Iterator[str]:
    """Each effect and gain, and the rivals that can be told apart."""
    pooled = [row for row in synthesis.rows if row.common]
    for row in [row for row in pooled if row.quantity != "lead"]:
        subject = (
            message("the held-out gain of {label}") if row.quantity == "gain" else message("the effect of {label}")
        )
        yield " ".join([_size(say(subject, label=pooled_label(row)), row), *_moderated(row)])
    leads = [row for row in pooled if row.quantity == "lead" and row.p_holm is not None]
    for row in filter(is_significant, leads):
        better, worse = (row.model, row.against) if (row.estimate or 0) > 0 else (row.against, row.model)
        models, test = (
            {"better": named(str(better)), "worse": named(str(worse))},
            p_clause(row.p_holm or 0, corrected=True),
        )
        yield say("Over the corpora, {better} fits better than {worse} ({test}).", test=test, **models)
    if level := [row for row in leads if not is_significant(row)]:
        some = say("{k} of the {n} pairs of rival models", k=len(level), n=len(leads))
        which = listed([named(level[0].model), named(str(level[0].against))]) if len(level) == 1 else some
        yield say("Over the corpora, {models} cannot be told apart.", models=which)


def _size(subject: str, row: PooledRow) -> str:
    assert row.common
    unit = retold(row.unit)
    fields = {"n": len(row.corpora), "subject": subject, "own": f"{with_interval(row.common)} {unit}"}
    if row.p_holm is None:
        return say("In these {n} corpora, which share texts, {subject} is {own}.", **fields)
    differ = (row.q_p_value or 0) < _ALPHA_OF_SPREAD
    spread = " " + say("The corpora differ (I² = {share}).", share=percent((row.i2 or 0) / 100, 0)) if differ else ""
    fields |= {"size": with_interval(row), "unit": unit, "test": p_clause(row.p_holm, corrected=True)}
    if is_significant(row):
        return say("Over {n} corpora, {subject} is {size} {unit} ({test}).", **fields) + spread
    text = say(
        "{subject} averages {own} in these {n} corpora, weighted by precision. For corpora in general it {verdict} "
        "({size}, {test}).",
        verdict=say("does not survive the correction")
        if (row.lower or 0) * (row.upper or 0) > 0
        else say("is not reliable"),
        **fields,
    )
    return capital(text) + spread


def _moderated(row: PooledRow) -> Iterator[str]:
    for one in filter(is_significant, row.moderators):
        levels = (
            say("{size} for {level}", size=number(at.estimate), level=level_label(at.value, one.moderator))
            for at in one.levels
        )
        how = say("by {size} for each unit", size=number(one.slope.estimate)) if one.slope else listed(levels)
        test = p_clause(one.p_holm or 0, corrected=True)
        yield say("It depends on {moderator}: {how} ({test}).", moderator=label_of(one.moderator), how=how, test=test)


def _together(group: list[str]) -> str:
    return listed(map(corpus_label, group))


def cautions(synthesis: Synthesis) -> Iterator[Caution]:
    """What a reader must know before relying on it."""
    for group in synthesis.shared:
        yield Caution(say("{corpora} share texts or readers, and count as one estimate.", corpora=_together(group)))
    if len(measures := dict.fromkeys(map(stored_measure_label, synthesis.measures.values()))) > 1:
        differ = say("The corpora's measures differ ({measures}).", measures=listed(measures))
        yield Caution(differ, say("Only estimates in one unit are pooled."))
    if 1 < (n := max(row.n_independent for row in synthesis.rows)) < _FEW:
        yield Caution(
            say(
                "With {n} independent estimates, little is known of how corpora differ, so the intervals for corpora "
                "in general are wide.",
                n=n,
            )
        )
    yield from from_notes(synthesis.notes, None)


def methods(syntheses: list[Synthesis]) -> Iterator[Sentence]:
    """How estimates were pooled."""
    if syntheses:
        text = say(
            "Estimates were pooled over corpora in random-effects models fitted by REML, with Knapp and Hartung's "
            "intervals, whose standard errors were never let fall below the plain ones, and with Holm's correction "
            "over the pooled estimates of each kind"
        )
        yield Sentence(text, "viechtbauer2005", "knapp2003")
    for group in dict.fromkeys(_together(group) for one in syntheses for group in one.shared):
        yield Sentence(
            say(
                "The estimates of {corpora} were first averaged into one, as if their errors were the same",
                corpora=group,
            )
        )
    if names := dict.fromkeys(
        label_of(one.moderator) for own in syntheses for row in own.rows for one in row.moderators
    ):
        yield Sentence(
            say("Each moderator ({labels}) was tested by itself, in a meta-regression", labels=listed(names))
        )
