"""The three engines. Each is a module with `estimate(problem)`, imported when it is first used."""

import importlib
import shutil
import sys
from collections.abc import Callable
from typing import Literal, get_args

from wordcost.core.errors import ModelError, UnavailableError, require_extra, suggest
from wordcost.models.engines.problem import Estimate, Problem

Engine = Literal["native", "statsmodels", "pymer4"]
Estimator = Callable[[Problem], Estimate]
_MODULES = dict(zip(get_args(Engine), ("native", "with_statsmodels", "with_lme4"), strict=True))


def check_engine(engine: str) -> None:
    """Stop unless the engine exists and is installed. Imports nothing."""
    if engine not in _MODULES:
        raise ModelError(f"Unknown engine {engine!r}.", remedy=suggest(engine, _MODULES))
    if engine == "pymer4":
        advice = "It needs Python 3.12 or later, and R with lme4 and lmerTest: see docs/models.md."
        require_extra("r", "The pymer4 engine", "pymer4", "rpy2", advice=advice)
        if not shutil.which("R") and sys.platform != "win32":
            raise UnavailableError("The pymer4 engine cannot find R on the PATH.", remedy=advice)


def engine_module(engine: str) -> str:
    """The name of the engine's module."""
    check_engine(engine)
    return f"{__name__}.{_MODULES[engine]}"


def load_engine(engine: str) -> Estimator:
    """The function that fits on this engine."""
    return importlib.import_module(engine_module(engine)).estimate
