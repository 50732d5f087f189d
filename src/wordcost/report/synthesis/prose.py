"""A synthesis in sentences: its findings, its cautions and its methods."""

from collections.abc import Iterator

from wordcost.report.style.prose import Sentence
from wordcost.report.style.wording import capital, counted, is_significant, listed, named, number, p_clause
from wordcost.results.record import Interval
from wordcost.results.synthesis import PooledRow, Synthesis

_FEW = 5
_ALPHA_OF_SPREAD = 0.05


def with_interval(row: Interval) -> str:
    """An estimate and its limits within a sentence."""
    return f"{number(row.estimate)} [{number(row.lower)}, {number(row.upper)}]"


def findings(synthesis: Synthesis) -> Iterator[str]:
    """Each effect and gain, and the rivals that can be told apart."""
    pooled = [row for row in synthesis.rows if row.common]
    for row in [row for row in pooled if row.quantity != "lead"]:
        subject = f"the held-out gain of {row.label}" if row.quantity == "gain" else f"the effect of {row.label}"
        yield " ".join([_size(subject, row), *_moderated(row)])
    leads = [row for row in pooled if row.quantity == "lead" and row.p_holm is not None]
    for row in filter(is_significant, leads):
        better, worse = (row.model, row.against) if (row.estimate or 0) > 0 else (row.against, row.model)
        test = f"corrected {p_clause(row.p_holm or 0)}"
        yield f"Over the corpora, {named(str(better))} fits better than {named(str(worse))} ({test})."
    if level := [row for row in leads if not is_significant(row)]:
        pairs = f"{named(level[0].model)} and {named(str(level[0].against))}"
        which = pairs if len(level) == 1 else f"{len(level)} of the {len(leads)} pairs of rival models"
        yield f"Over the corpora, {which} cannot be told apart."


def _size(subject: str, row: PooledRow) -> str:
    assert row.common
    own = f"{with_interval(row.common)} {row.unit}"
    if row.p_holm is None:
        return f"In these {len(row.corpora)} corpora, which share texts, {subject} is {own}."
    spread = f" The corpora differ (I² = {row.i2:.0f}%)." if (row.q_p_value or 0) < _ALPHA_OF_SPREAD else ""
    test = f"corrected {p_clause(row.p_holm)}"
    if is_significant(row):
        return f"Over {len(row.corpora)} corpora, {subject} is {with_interval(row)} {row.unit} ({test}).{spread}"
    verdict = "does not survive the correction" if (row.lower or 0) * (row.upper or 0) > 0 else "is not reliable"
    return (
        f"{capital(subject)} averages {own} in these {len(row.corpora)} corpora, weighted by precision. For corpora "
        f"in general it {verdict} ({with_interval(row)}, {test}).{spread}"
    )


def _moderated(row: PooledRow) -> Iterator[str]:
    for one in filter(is_significant, row.moderators):
        levels = listed(f"{number(level.estimate)} for {level.value}" for level in one.levels)
        how = f"by {number(one.slope.estimate)} for each unit" if one.slope else levels
        yield f"It depends on {one.moderator}: {how} (corrected {p_clause(one.p_holm or 0)})."


def cautions(synthesis: Synthesis) -> list[str]:
    """What a reader must know before relying on it."""
    found = [f"{listed(group)} share texts or readers, and count as one estimate." for group in synthesis.shared]
    if len(measures := dict.fromkeys(synthesis.measures.values())) > 1:
        found.append(f"The corpora's measures differ ({listed(measures)}). Only estimates in one unit are pooled.")
    if 1 < (n := max(row.n_independent for row in synthesis.rows)) < _FEW:
        found.append(
            f"With {counted(n, 'independent estimate')}, little is known of how corpora differ, so the intervals for "
            "corpora in general are wide."
        )
    return [*found, *synthesis.notes]


def methods(syntheses: list[Synthesis]) -> Iterator[Sentence]:
    """How estimates were pooled."""
    if syntheses:
        yield Sentence(
            "Estimates were pooled over corpora in random-effects models fitted by REML, with Knapp and Hartung's "
            "intervals, whose standard errors were never let fall below the plain ones, and with Holm's correction "
            "over the pooled estimates of each kind",
            "viechtbauer2005",
            "knapp2003",
        )
    for group in dict.fromkeys(listed(group) for one in syntheses for group in one.shared):
        yield Sentence(f"The estimates of {group} were first averaged into one, as if their errors were the same")
    if names := dict.fromkeys(one.moderator for own in syntheses for row in own.rows for one in row.moderators):
        yield Sentence(f"Each moderator ({listed(names)}) was tested by itself, in a meta-regression")
