"""What a further check is. Each module beside this one defines one, and needs listing nowhere."""

import json
from collections.abc import Callable, Sequence
from functools import cache
from typing import ClassVar, TypeVar

from pydantic import Field, TypeAdapter

from wordcost.core.cache import remember_bytes
from wordcost.core.errors import muted, noting, warn
from wordcost.core.fingerprints import code_fingerprint, table_digest
from wordcost.core.options import Options
from wordcost.core.registry import subclasses_in
from wordcost.core.storage import digest
from wordcost.models.engines import engine_module
from wordcost.models.fit.result import Fit
from wordcost.models.inference.simulation import MAX_SIMULATIONS
from wordcost.report.checks.section import Section
from wordcost.results.record import Record
from wordcost.study.data.join import Join
from wordcost.study.plan.plan import Plan
from wordcost.study.stages.fitted import FittedAnalysis

R = TypeVar("R", bound=Record)


class Check(Options):
    """Its fields are keys of `[analysis]`. `section` says what its rows are, and how the report shows them."""

    section: ClassVar[Section]  # type: ignore[type-arg]

    def is_wanted(self) -> bool:
        """Whether the study asks for it."""
        raise NotImplementedError

    def has_work(self, plan: Plan) -> bool:
        """Whether the study has anything for it to check."""
        return True

    def prepare(self, plan: Plan) -> None:
        """Stop, before any slow work, if its keys do not suit the models."""

    def check_corpus(self, join: Join) -> None:
        """Stop, before any slow work, if its keys do not suit the corpus's columns."""

    def engines(self) -> list[str]:
        """Those that it fits on, beyond the study's own."""
        return []

    def run(self, analysis: FittedAnalysis, n_tests: int) -> Sequence[Record]:
        """Its rows for one analysis, whose tests are corrected as part of a family of `n_tests`."""
        raise NotImplementedError

    def remembered(self, row: type[R], fit: Fit, settings: object, compute: Callable[[], list[R]]) -> list[R]:
        """Rows that take many fits of one model, from the cache if all that they depend on is the same.

        Their warnings are given either way.
        """
        further = (fit.weights, fit.dispersion_formula, fit.df_method)
        about = (self.model_dump(), settings, fit.formula, fit.engine, fit.family, fit.reml, *further)
        data = table_digest(fit._fitted.rows[fit._fitted.formula.columns])
        key = digest(code_fingerprint(type(self).__module__, engine_module(fit.engine)), repr(about), data)
        rows = TypeAdapter(list[row])  # type: ignore[valid-type]

        def with_warnings() -> dict[str, bytes]:
            with muted(), noting() as notes:
                return {"rows": rows.dump_json(compute()), "warnings": json.dumps(notes).encode()}

        stored = remember_bytes("fits", key, with_warnings)
        for note in json.loads(stored["warnings"]):
            warn(note)
        return rows.validate_json(stored["rows"])


class Simulating(Check):
    """A check that refits to simulated responses."""

    simulations: int = Field(200, ge=2, le=MAX_SIMULATIONS)


@cache
def every_check() -> list[type[Check]]:
    """In the order of their sections."""
    return sorted(
        (kind for kind in subclasses_in(__package__, Check) if "section" in vars(kind)),
        key=lambda kind: kind.section.place,
    )
