"""The tables of a synthesis."""

from collections.abc import Callable
from dataclasses import replace
from operator import attrgetter, itemgetter
from types import SimpleNamespace
from typing import Any

from wordcost.report.style.table import Cell, Table, cell, corrected_columns, f_test, interval, make_table, rounded
from wordcost.report.style.wording import clauses, number, pair
from wordcost.report.synthesis.prose import pooled_label, with_interval
from wordcost.report.voice.labels import corpus_label, label_of, level_label
from wordcost.report.voice.messages import Voice, message, say, speaking
from wordcost.report.voice.stored import retold
from wordcost.results.record import Interval
from wordcost.results.synthesis import Moderation, PooledRow, Synthesis

_KINDS = {
    "effect": message("slope"),
    "difference": message("difference"),
    "gain": message("held-out gain"),
    "lead": message("lead"),
}


def synthesis_tables(synthesis: Synthesis) -> dict[str, Table]:
    """Those that have rows, by the end of their files' names."""
    found = {
        "by_corpus": _by_corpus(synthesis),
        "pooled": _pooled(say("Pooled estimates"), synthesis.of_kind("effect", "difference", "gain")),
        "pooled_rivals": _pooled(say("Rival models, over the corpora"), synthesis.of_kind("lead")),
        "moderators": _moderators(synthesis),
    }
    return {name: table for name, table in found.items() if table.rows}


def _named(row_of: Callable[[Any], PooledRow]) -> dict[str, Cell]:
    return {
        say("Estimate of"): lambda line: pair(pooled_label(row_of(line)), say(_KINDS[row_of(line).quantity])),
        say("Unit"): lambda line: retold(row_of(line).unit),
    }


def flat(row: PooledRow) -> SimpleNamespace:
    """A pooled row without its lists."""
    common = {f"common_{name}": getattr(row.common, name, None) for name in ("estimate", "lower", "upper")}
    own = row.model_dump(exclude={"corpora", "moderators", "common"})
    return SimpleNamespace(**own, n_corpora=len(row.corpora), **common)


def _by_corpus(synthesis: Synthesis) -> Table:
    """Its file has the leads too, and `wordcost pool` can read it."""
    lines = [(row, one) for row in synthesis.of_kind("effect", "difference", "gain") for one in row.corpora]
    text = _named(itemgetter(0)) | {say("Corpus"): lambda line: corpus_label(line[1].corpus)}
    numbers = {say("Estimate"): lambda line: number(line[1].estimate), say("95% CI"): lambda line: interval(line[1])}
    note = say("Each estimate is one corpus's own. A slope is summed with its spill-over.")
    about = {"quantity", "model", "term", "against", "unit"}
    records = [
        SimpleNamespace(**row.model_dump(include=about), **dict(one)) for row in synthesis.rows for one in row.corpora
    ]
    return replace(make_table(say("Estimates by corpus"), lines, text, numbers, note), records=records)


def _pooled(title: str, rows: list[PooledRow]) -> Table:
    def of_new_corpus(row: PooledRow) -> str:
        return interval(Interval(estimate=None, lower=row.prediction_lower, upper=row.prediction_upper))

    numbers: dict[str, Cell] = {
        say("Corpora (independent)"): lambda row: f"{len(row.corpora)} ({row.n_independent})",
        say("These corpora"): lambda row: with_interval(row.common),
        say("Corpora in general"): lambda row: None if row.lower is None else with_interval(row),
        **corrected_columns(),
        "τ": lambda row: None if row.tau2 is None else number(row.tau2**0.5),
        "I² (%)": rounded("i2", 0),
        say("A new corpus"): of_new_corpus,
    }
    note = say(
        "“These corpora” is the average by precision, and “corpora in general” the random-effects estimate, which the "
        "p-values are about; each has its 95% CI. τ is the SD of the true values over corpora, and I² the share of the "
        "spread that is not sampling error. A new corpus's true value lies in the last interval 19 times in 20."
    )
    rows = [row for row in rows if row.common]
    return replace(make_table(title, rows, _named(lambda row: row), numbers, note), records=list(map(flat, rows)))


def _moderators(synthesis: Synthesis) -> Table:
    def values(one: Moderation, show: Callable[[str, str], str]) -> str:
        levels = clauses(pair(show(level.value, one.moderator), with_interval(level)) for level in one.levels)
        return pair(say("for each unit"), with_interval(one.slope)) if one.slope else levels

    pairs = [(row, one) for row in synthesis.rows for one in row.moderators]
    lines = [SimpleNamespace(row=row, shown=values(one, level_label), **dict(one)) for row, one in pairs]
    text = _named(attrgetter("row")) | {say("Moderator"): cell("moderator", label_of), say("Estimates"): cell("shown")}
    note = say("Each moderator is tested by itself. A level's estimate is the average of its corpora, by precision.")
    table = make_table(say("Moderators"), lines, text, f_test(lines) | corrected_columns(), note)
    with speaking(Voice()):  # A file for programs is the same in every language.
        records = [
            SimpleNamespace(
                **row.model_dump(include={"label", "quantity", "unit"}),
                **one.model_dump(exclude={"levels", "slope"}),
                values=values(one, lambda level, _: level),
            )
            for row, one in pairs
        ]
    return replace(table, records=records)
