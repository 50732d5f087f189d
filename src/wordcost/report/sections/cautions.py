"""What a reader must know before relying on an analysis."""

from collections.abc import Iterator

from wordcost.report.sections.answer import winner
from wordcost.report.style.wording import ALPHA, Fields, counted, decimals, every_fit, listed, named

_CORRELATED = 0.8
_FEW_PARTICIPANTS = 12


def cautions(analysis: Fields) -> list[str]:
    """The warnings of its run, and whatever in its numbers speaks against its verdict."""
    return [*_fits(analysis), *_checks(analysis), *_data(analysis), *analysis["notes"]]


def _fits(analysis: Fields) -> Iterator[str]:
    fits = [fit for _, fit in every_fit(analysis)]
    if failed := dict.fromkeys(named(fit["name"]) for fit in fits if not fit["converged"]):
        yield f"A fit of {listed(failed)} did not converge, so its numbers may be wrong."
    if singular := dict.fromkeys(named(fit["name"]) for fit in fits if fit["singular"]):
        yield f"A fit of {listed(singular)} is singular: the data do not support all of its random effects."
    if simplified := [fit for fit in fits if fit["simplifications"]]:
        which = (
            ""
            if simplified[0] is fits[0]
            else f" in the test of {listed(dict.fromkeys(named(fit['test']) for fit in simplified))}"
        )
        yield f"Random effects that the data did not support were removed{which}. The methods list each step."


def _checks(analysis: Fields) -> Iterator[str]:
    won = {(test["model"], test["against"]) for test in analysis["tests"] if winner(test) == test["model"]}
    unconfirmed = [
        row for row in analysis["held_out"] if (row["model"], row["against"]) in won and row["p_holm"] >= ALPHA
    ]
    if doubted := [row for row in unconfirmed if row["p_value"] > row["smallest_p"]]:
        pairs = listed(f"{named(row['model'])} over {named(row['against'])}" for row in doubted)
        yield f"Held-out data do not confirm the advantage of {pairs}."
    if len(doubted) < len(unconfirmed):
        yield "There are too few held-out units for their test to confirm anything. Use a smaller held_out_unit."
    if bent := [
        row["predictor"] for row in analysis["linearity"] if row["p_holm"] is not None and row["p_holm"] < ALPHA
    ]:
        yield f"A curve fits better than a line for {listed(bent)}, so one slope is only a summary."


def _data(analysis: Fields) -> Iterator[str]:
    tested = {effect["predictor"] for effect in analysis["effects"]}
    close = [
        f"{row['other']} and {row['one']} (r = {decimals(row['r'], 2)})"
        for row in analysis["correlations"]
        if abs(row["r"]) > _CORRELATED and tested & {row["one"], row["other"]}
    ]
    if close:
        yield f"Some predictors are hard to tell apart: {'; '.join(close)}."
    if analysis["n_rows"] < analysis["n_rows_read"] / 2:
        largest = max(analysis["ledger"], key=lambda line: line["rows"])
        yield (
            f"Only {analysis['n_rows'] / analysis['n_rows_read']:.1%} of the rows were used. "
            f"The largest exclusion is “{largest['reason']}”, with {counted(largest['rows'], 'row')}."
        )
    if analysis["n_participants"] < _FEW_PARTICIPANTS:
        yield f"With only {counted(analysis['n_participants'], 'participant')}, p-values may be too small."


def corpus_cautions(corpus: Fields, analyses: list[Fields]) -> list[str]:
    """The warnings given while a corpus was read, scored and planned, and the tested columns that may look ahead."""
    tested = {effect["predictor"] for one in analyses if one["corpus"] == corpus["name"] for effect in one["effects"]}
    ahead = [column["name"] for column in corpus["columns"] if column["name"] in tested and not column["incremental"]]
    looking = [f"Not declared to use only text already read: {listed(ahead)}."] if ahead else []
    return [*corpus["notes"], *looking]
