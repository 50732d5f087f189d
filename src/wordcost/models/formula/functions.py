"""The functions that a formula may call, and the evaluation of one variable on a table."""

import inspect
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from formulaic.transforms import poly

from wordcost.core.errors import ModelError, suggest
from wordcost.models.formula.expression import COMPARISONS, Node

# What a function learnt from the rows that a model was fitted to, so that new rows are coded alike.
State = dict[str, Any]
MAX_DEGREES = 50


@dataclass(frozen=True)
class Factor:
    """Categories, with the level that is the reference and the contrasts to code them by."""

    values: pd.Series
    reference: str | None = None
    coding: str = "treatment"


Value = np.ndarray | Factor | float | str


def level_name(value: object) -> str:
    """A level as text: 3.0 is "3", and True is R's "TRUE"."""
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def numeric(value: Value) -> np.ndarray:
    """A value as numbers. True and false count as 1 and 0."""
    if isinstance(value, Factor) and pd.api.types.is_bool_dtype(value.values):
        return value.values.to_numpy(dtype=float)
    if isinstance(value, Factor | str):
        raise ModelError("it holds text where numbers are needed.", remedy="Use a column of numbers.")
    return np.asarray(value, dtype=float)


def _column(x: Value) -> np.ndarray:
    values = numeric(x)
    if values.ndim != 1 or not np.isfinite(values).all():
        raise ModelError("it needs one column of finite numbers.", remedy="Check its first argument.")
    return values


def _whole(value: Value, least: int) -> int:
    if not isinstance(value, int | float) or value % 1 or not least <= value <= MAX_DEGREES:
        raise ModelError(f"it needs a whole number from {least} to {MAX_DEGREES}.", remedy="Write ns(x, 3).")
    return int(value)


def _scale(state: State, x: Value, center: Value = 1.0, scale: Value = 1.0) -> Value:
    if not all(isinstance(flag, float) and flag in (0, 1) for flag in (center, scale)):
        raise ModelError("center and scale are TRUE or FALSE.", remedy="For other values use I((x - 3) / 2).")
    values = _column(x)
    values = values - state.setdefault("mean", values.mean() if center else 0.0)
    spread = np.sqrt(values @ values / max(len(values) - 1, 1)) if scale else 1.0
    return values / state.setdefault("sd", spread or 1.0)


def _poly(state: State, x: Value, degree: Value = 1.0, raw: Value = 0.0) -> Value:
    values, order = _column(x), _whole(degree, 1)
    if not state and len(np.unique(values)) <= order:
        raise ModelError("the column has too few distinct values.", remedy="Lower the degree.")
    return np.asarray(poly(values, degree=order, raw=bool(_whole(raw, 0)), _state=state))


def _spline(state: State, x: np.ndarray, n_inner: int, degree: int) -> Any:
    from scipy.interpolate import BSpline

    if not state:
        inner = np.quantile(x, np.linspace(0, 1, n_inner + 2)[1:-1])
        if x.min() == x.max() or ((inner == x.min()) | (inner == x.max())).any():
            raise ModelError("the column has too few distinct values.", remedy="Lower the spline's df.")
        state["knots"] = np.r_[[x.min()] * (degree + 1), inner, [x.max()] * (degree + 1)]
    return BSpline(state["knots"], np.eye(n_inner + degree + 1)[:, 1:], degree)


def _bs(state: State, x: Value, df: Value = 3.0, degree: Value = 3.0) -> Value:
    order = _whole(degree, 1)
    return _spline(state, _column(x), _whole(df, order) - order, order)(_column(x))


def _ns(state: State, x: Value, df: Value = 1.0) -> Value:
    """R's natural cubic spline: knots at quantiles, and straight beyond the data."""
    values = _column(x)
    spline = _spline(state, values, _whole(df, 1) - 1, 3)
    ends = state["knots"][[0, -1]]
    inside = np.clip(values, *ends)
    straight_at_ends = np.linalg.qr(spline(ends, nu=2).T, mode="complete")[0][:, 2:]
    return (spline(inside) + (values - inside)[:, None] * spline(inside, nu=1)) @ straight_at_ends


def _factor(state: State, x: Value) -> Factor:
    return x if isinstance(x, Factor) else Factor(pd.Series(_column(x)))


def _relevel(state: State, x: Value, ref: Value) -> Value:
    return replace(_factor(state, x), reference=level_name(ref))


def _contrasts(state: State, x: Value, contr: Value = "treatment") -> Value:
    coding = str(contr).removeprefix("contr.")
    if coding not in (known := ("treatment", "sum", "helmert", "sdif")):
        raise ModelError(f"{contr!r} is not a coding.", remedy=suggest(coding, known))
    return replace(_factor(state, x), coding=coding)


def _elementwise(function: Callable[[np.ndarray], np.ndarray]) -> Callable[..., Value]:
    return lambda state, x: function(numeric(x))


FACTOR_MAKERS: dict[str, Callable[..., Value]] = {
    "factor": _factor,
    "as.factor": _factor,
    "relevel": _relevel,
    "C": _contrasts,
}
FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{name: _elementwise(getattr(np, name)) for name in ("log", "log2", "log10", "log1p", "exp", "sqrt", "abs")},
    "I": lambda state, x: x,
    "scale": _scale,
    "center": lambda state, x: _scale(state, x, 1.0, 0.0),
    "poly": _poly,
    "bs": _bs,
    "ns": _ns,
    **FACTOR_MAKERS,
}
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = dict(
    zip(
        ("+", "-", "*", "/", "^", *COMPARISONS),
        (
            getattr(operator, name)
            for name in ["add", "sub", "mul", "truediv", "pow", "eq", "ne", "lt", "le", "gt", "ge"]
        ),
        strict=True,
    )
)


def check_variable(node: Node) -> None:
    """Refuse, before any data is read, whatever is not on the list."""
    if not any(node.columns()):
        raise ModelError(f"{node} uses no column.", remedy="Name a column, without quotation marks.")
    _check(node)


def _check(node: Node) -> None:
    if node.kind == "operator" and node.value not in _OPERATORS:
        raise ModelError(f"{node.value} is out of place in {node}.")
    if node.kind == "call":
        if node.value not in FUNCTIONS:
            raise ModelError(f"{node.value}() is not allowed.", remedy=suggest(node.value, FUNCTIONS))
        keywords = {child.value: None for child in node.children if child.kind == "keyword"}
        signature = inspect.signature(FUNCTIONS[node.value])
        try:
            signature.bind({}, *[None] * (len(node.children) - len(keywords)), **keywords)
        except TypeError:
            takes = ", ".join(list(signature.parameters)[1:])
            raise ModelError(f"{node} has wrong arguments.", remedy=f"{node.value}() takes: {takes}.") from None
    for child in node.children:
        _check(child)


def evaluate(node: Node, table: pd.DataFrame, states: dict[str, State]) -> Value:
    """A variable's values. Functions fill `states` on first use and follow it afterwards."""
    if node.kind == "name":
        column = table[node.value]
        is_number = pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)
        return column.to_numpy(dtype=float) if is_number else Factor(column)
    if node.kind == "number":
        return float({"TRUE": "1", "FALSE": "0"}.get(node.value, node.value))
    if node.kind in ("text", "symbol"):
        return node.value
    values = [evaluate(child, table, states) for child in node.children]
    if node.kind == "call":
        pairs = list(zip(node.children, values, strict=True))
        plain = [value for child, value in pairs if child.kind != "keyword"]
        named = {child.value: value for child, value in pairs if child.kind == "keyword"}
        return FUNCTIONS[node.value](states.setdefault(str(node), {}), *plain, **named)
    if node.kind == "operator":
        return _operate(node.value, *values)
    return -numeric(values[0]) if node.kind == "sign" and node.value == "-" else values[0]


def _operate(mark: str, left: Value, right: Value) -> Value:
    if mark in ("==", "!=") and isinstance(left, Factor) and isinstance(right, str):
        return Factor(_OPERATORS[mark](left.values.map(level_name).astype("str"), right))
    a, b = numeric(left), numeric(right)
    if max(a.ndim, b.ndim) > 1:
        raise ModelError("arithmetic needs single columns.", remedy="Take the spline out of I().")
    result = _OPERATORS[mark](a, b)
    return Factor(pd.Series(result)) if mark in COMPARISONS and np.ndim(result) else result
