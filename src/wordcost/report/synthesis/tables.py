"""The tables of a synthesis."""

from types import SimpleNamespace

from wordcost.report.style.table import CORRECTED, Cell, Table, cell, f_test, interval, make_table, rounded
from wordcost.report.style.wording import number
from wordcost.report.synthesis.prose import with_interval
from wordcost.results.synthesis import PooledRow, Synthesis

_KINDS = {"effect": "slope", "difference": "difference", "gain": "held-out gain", "lead": "lead"}
_NAMED = {"Estimate of": lambda row: f"{row.label}: {_KINDS[row.quantity]}", "Unit": cell("unit")}


def synthesis_tables(synthesis: Synthesis) -> dict[str, Table]:
    """Those that have rows, by the end of their files' names."""
    found = {
        "by_corpus": _by_corpus(synthesis),
        "pooled": _pooled("Pooled estimates", synthesis.of_kind("effect", "difference", "gain")),
        "pooled_rivals": _pooled("Rival models, over the corpora", synthesis.of_kind("lead")),
        "moderators": _moderators(synthesis),
    }
    return {name: table for name, table in found.items() if table.rows}


def flat(row: PooledRow) -> SimpleNamespace:
    """A pooled row without its lists."""
    common = {f"common_{name}": getattr(row.common, name, None) for name in ("estimate", "lower", "upper")}
    own = row.model_dump(exclude={"corpora", "moderators", "common"})
    return SimpleNamespace(**own, n_corpora=len(row.corpora), **common)


def _by_corpus(synthesis: Synthesis) -> Table:
    """Its file has a row for each cell, which `wordcost pool` can read."""
    rows = synthesis.of_kind("effect", "difference", "gain")

    def of(corpus: str) -> Cell:
        return lambda row: next((with_interval(one) for one in row.corpora if one.corpus == corpus), None)

    note = "Each corpus's own estimate, with its 95% interval. A slope is summed with its spill-over."
    table = make_table("Estimates by corpus", rows, _NAMED, {}, note)
    about = {"quantity", "model", "term", "against", "unit"}
    return Table(
        table.title,
        [*table.headers, *synthesis.analyses],
        [
            [*cells, *(of(name)(row) or "" for name in synthesis.analyses)]
            for cells, row in zip(table.rows, rows, strict=True)
        ],
        table.n_text,
        note,
        [
            SimpleNamespace(**row.model_dump(include=about), **dict(one))
            for row in synthesis.rows
            for one in row.corpora
        ],
    )


def _pooled(title: str, rows: list[PooledRow]) -> Table:
    def between(prefix: str) -> Cell:
        return lambda row: interval(
            SimpleNamespace(lower=getattr(row, f"{prefix}lower"), upper=getattr(row, f"{prefix}upper"))  # type: ignore[arg-type]
        )

    numbers: dict[str, Cell] = {
        "Corpora (independent)": lambda row: f"{row.n_corpora} ({row.n_independent})",
        "These corpora": cell("common_estimate", number),
        "Its interval": between("common_"),
        "Corpora in general": cell("estimate", number),
        "95% interval": interval,
        **CORRECTED,
        "τ": lambda row: None if row.tau2 is None else number(row.tau2**0.5),
        "I² (%)": rounded("i2", 0),
        "A new corpus": between("prediction_"),
    }
    note = (
        "“These corpora” is the average by precision, and “corpora in general” the random-effects estimate, which the "
        "p-values are about. τ is the SD of the true values over corpora, and I² the share of the spread that is not "
        "sampling error. A new corpus's true value lies in the last interval 19 times in 20."
    )
    return make_table(title, [flat(row) for row in rows if row.common], _NAMED, numbers, note)


def _moderators(synthesis: Synthesis) -> Table:
    rows = [
        SimpleNamespace(
            **row.model_dump(include={"label", "quantity", "unit"}),
            **one.model_dump(exclude={"levels", "slope"}),
            values="; ".join(f"{level.value}: {with_interval(level)}" for level in one.levels)
            or f"for each unit: {with_interval(one.slope or row)}",
        )
        for row in synthesis.rows
        for one in row.moderators
    ]
    text = _NAMED | {"Moderator": cell("moderator"), "Estimates": cell("values")}
    note = "Each moderator is tested by itself. A level's estimate is the average of its corpora, by precision."
    return make_table("Moderators", rows, text, f_test(rows) | CORRECTED, note)
