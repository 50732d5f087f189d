"""How a study fits: on an engine that never fits the same numbers twice."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from wordcost.core.cache import Arrays, remember
from wordcost.core.fingerprints import code_fingerprint
from wordcost.core.storage import digest
from wordcost.models.engines import engine_module, load_engine
from wordcost.models.engines.problem import Estimate, Problem
from wordcost.models.fit.fitting import Fitter
from wordcost.study.plan.plan import Plan


@dataclass(frozen=True)
class CachedEngine:
    """`time_limit` is the most seconds that one fit may take."""

    engine: str
    time_limit: float | None = None

    def __call__(self, problem: Problem) -> Estimate:
        """The engine's estimate."""
        # A linear model's response is a standardised residual, in which rounding error should not count.
        y = problem.y.round(9) + 0.0 if problem.family.is_linear else problem.y
        arrays = [y, problem.X, problem.D, problem.offset, problem.weights]
        arrays += [array for b in (*problem.blocks, *problem.smooths) for array in (b.Z, b.codes, b.penalties)]
        settings = (
            self.engine,
            problem.family.name,
            problem.reml,
            problem.inference,
            [b.group for b in problem.blocks],
        )
        code = code_fingerprint(engine_module(self.engine))
        key = digest(
            code, repr(settings), *(b"" if array is None else np.ascontiguousarray(array).data for array in arrays)
        )
        limited = replace(problem, time_limit=self.time_limit)
        return _unpack(remember("fits", key, lambda: _pack(load_engine(self.engine)(limited))))


def fitter_for(plan: Plan, engine: str | None = None) -> Fitter:
    """By maximum likelihood, on the study's engine or another."""
    engine = engine or plan.options.engine
    return Fitter(engine, CachedEngine(engine, plan.options.time_limit), plan.family, df=plan.options.df)


def _pack(estimate: Estimate) -> Arrays:
    arrays: Arrays = {}
    for name, value in vars(estimate).items():
        arrays |= (
            {f"{name}.{i}": one for i, one in enumerate(value)}
            if isinstance(value, list)
            else {name: np.asarray(value)}
        )
    return arrays


def _unpack(arrays: Arrays) -> Estimate:
    def value(name: str) -> Any:
        if name not in arrays:
            return [array for key, array in arrays.items() if key.startswith(f"{name}.")]
        return arrays[name] if arrays[name].ndim else arrays[name].item()

    return Estimate(**{field.name: value(field.name) for field in fields(Estimate)})
