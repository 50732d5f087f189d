"""The functions that a formula may call, and the evaluation of one variable on a table."""

import inspect
import operator
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from formulaic.transforms import basis_spline, poly
from formulaic.transforms import scale as standardise

from wordcost.core.errors import ModelError, suggest
from wordcost.models.formula.contrasts import CODINGS, Factor, level_name
from wordcost.models.formula.expression import COMPARISONS, Node

# What a function learnt from the rows that a model was fitted to, so that new rows are coded alike.
State = dict[str, Any]
MAX_DEGREES = 50


Value = np.ndarray | Factor | bool | float | str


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


def _scale(state: State, x: Value, center: Value = True, scale: Value = True) -> Value:
    """A constant column stays as it is, so that the fit can name it."""
    if not all(isinstance(setting, bool | float) for setting in (center, scale)):
        raise ModelError("center and scale are TRUE, FALSE or a number.", remedy="For other values use I((x - z) / 2).")
    values = _column(x)
    if not state and scale is True and np.ptp(values) == 0:
        scale = False
    return standardise(values, center=center, scale=scale, _state=state)


def _poly(state: State, x: Value, degree: Value = 1.0, raw: Value = 0.0) -> Value:
    values, order = _column(x), _whole(degree, 1)
    if not state and len(np.unique(values)) <= order:
        raise ModelError("the column has too few distinct values.", remedy="Lower the degree.")
    return np.asarray(poly(values, degree=order, raw=bool(_whole(raw, 0)), _state=state))


def _inner_knots(x: np.ndarray, n: int) -> np.ndarray:
    inner = np.quantile(x, np.linspace(0, 1, n + 2)[1:-1])
    if x.min() == x.max() or ((inner == x.min()) | (inner == x.max())).any():
        raise ModelError("the column has too few distinct values.", remedy="Lower the spline's df.")
    return inner


def _bs(state: State, x: Value, df: Value | None = None, *, degree: Value = 3.0) -> Value:
    values, order = _column(x), _whole(degree, 1)
    knots = None if state else _inner_knots(values, 0 if df is None else _whole(df, order) - order).tolist()
    basis = basis_spline(values, knots=knots, degree=order, extrapolation="extend", _state=state)
    return np.column_stack(list(basis.values()))


def _ns(state: State, x: Value, df: Value = 1.0) -> Value:
    """R's natural cubic spline: knots at quantiles, and straight beyond the data. formulaic's has mgcv's basis."""
    from scipy.interpolate import BSpline

    values = _column(x)
    if not state:
        state["knots"] = np.r_[[values.min()] * 4, _inner_knots(values, _whole(df, 1) - 1), [values.max()] * 4]
    spline = BSpline(state["knots"], np.eye(len(state["knots"]) - 4)[:, 1:], 3)
    ends = state["knots"][[0, -1]]
    inside = np.clip(values, *ends)
    straight_at_ends = np.linalg.qr(spline(ends, nu=2).T, mode="complete")[0][:, 2:]
    return (spline(inside) + (values - inside)[:, None] * spline(inside, nu=1)) @ straight_at_ends


def _factor(state: State, x: Value) -> Factor:
    return x if isinstance(x, Factor) else Factor(pd.Series(_column(x)))


def _recoded(state: State, x: Value) -> Factor:
    """R's `factor` and `relevel` forget their argument's contrasts, which cannot be what was meant."""
    factor = _factor(state, x)
    if factor.coding != "treatment":
        raise ModelError("in R this would undo C().", remedy='Put C() outermost, as in C(relevel(f, "b"), sum).')
    return factor


def _relevel(state: State, x: Value, ref: Value) -> Value:
    """As in R, a number is a place among a factor's levels. For a column of numbers, which R refuses, it is a level."""
    factor = _recoded(state, x)
    if factor.reference is not None:
        raise ModelError("it sets the reference level twice.", remedy="Use relevel() once.")
    is_place = isinstance(x, Factor) and isinstance(ref, float) and ref.is_integer()
    return replace(factor, reference=int(numeric(ref)) if is_place else level_name(ref))


def _contrasts(state: State, x: Value, contr: Value = "treatment") -> Value:
    coding = str(contr).removeprefix("contr.")
    if coding not in CODINGS:
        raise ModelError(f"{contr!r} is not a coding.", remedy=suggest(coding, CODINGS))
    return replace(_factor(state, x), coding=coding)


def _elementwise(function: Callable[[np.ndarray], np.ndarray]) -> Callable[..., Value]:
    return lambda state, x: function(numeric(x))


FACTOR_MAKERS: dict[str, Callable[..., Value]] = {
    "factor": _recoded,
    "as.factor": _factor,
    "relevel": _relevel,
    "C": _contrasts,
}
FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{name: _elementwise(getattr(np, name)) for name in ("log", "log2", "log10", "log1p", "exp", "sqrt", "abs")},
    "I": lambda state, x: x,
    "scale": _scale,
    "center": lambda state, x: _scale(state, x, True, False),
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
        named = [child.value for child in node.children if child.kind == "keyword"]
        if len(keywords := dict.fromkeys(named)) < len(named):
            raise ModelError(f"{node} gives an argument twice.", remedy="Remove one.")
        signature = inspect.signature(FUNCTIONS[node.value])
        try:
            signature.bind({}, *[None] * (len(node.children) - len(keywords)), **keywords)
        except TypeError:
            own = list(signature.parameters.values())[1:]
            takes = ", ".join(one.name + " (only by name)" * (one.kind is one.KEYWORD_ONLY) for one in own)
            raise ModelError(f"{node} has wrong arguments.", remedy=f"{node.value}() takes: {takes}.") from None
    for child in node.children:
        _check(child)


def evaluate(node: Node, table: pd.DataFrame, states: dict[str, State]) -> Value:
    """A variable's values. Functions fill `states` on first use and follow it afterwards."""
    if node.variable:
        column = table[node.variable.name]
        is_number = pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)
        return column.to_numpy(dtype=float) if is_number else Factor(column)
    if node.kind == "number":
        return node.value == "TRUE" if node.value in ("TRUE", "FALSE") else float(node.value)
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
