"""The functions that a formula may call, and the evaluation of one variable on a table."""

import inspect
import operator
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from formulaic.transforms import basis_spline, poly
from formulaic.transforms import scale as standardise

from wordcost.core.errors import ModelError, suggest
from wordcost.models.formula.contrasts import CODINGS, Factor, level_name, ordered_levels
from wordcost.models.formula.expression import COMPARISONS, Node
from wordcost.models.formula.smooths import Basis, Curves

# What a function learnt from the rows that a model was fitted to, so that new rows are coded alike.
State = dict[str, Any]
MAX_DEGREES = 50


Value = np.ndarray | Factor | Curves | bool | float | str | tuple[Any, ...]


def numeric(value: Value) -> np.ndarray:
    """A value as numbers. True and false count as 1 and 0."""
    if isinstance(value, Factor) and pd.api.types.is_bool_dtype(value.values):
        return value.values.to_numpy(dtype=float)
    if isinstance(value, Curves | tuple):
        raise ModelError("a smooth or a list stands where numbers are needed.", remedy="Add a smooth by itself.")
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


def _smooth(state: State, x: Value, *, k: Value = 10.0, bs: Value = "tp", by: Value | None = None) -> Value:
    if isinstance(x, np.ndarray) and x.ndim == 2:
        return _summed(state, x, k, bs, by)
    return _curves(state, [x], k, "tp" if isinstance(bs, str) and bs == "fs" else bs, by)


def _summed(state: State, x: np.ndarray, k: Value, bs: Value, by: Value | None) -> Curves:
    """mgcv's linear functional term: the sum, over a row, of one curve at each `x` times its `by`."""
    weights = np.ones(x.shape) if by is None else numeric(by)
    if weights.shape != x.shape:
        raise ModelError(
            "its by needs as many columns as it has.", remedy="Give delay_0, delay_1, ... and x_0, x_1, ..."
        )
    if not state:  # Where every row's weights have the same sum, the curve's level is the intercept's.
        _curves(state, [x.ravel()], k, bs, weights.sum(axis=1).round(12).repeat(x.shape[1]))
    columns = sum(state["basis"]([_column(at)]) * weight[:, None] for at, weight in zip(x.T, weights.T, strict=True))
    return Curves(state["basis"], np.asarray(columns), [""], np.ones((len(x), 1)))


def _tensor(
    state: State,
    x: Value,
    z: Value,
    w: Value | None = None,
    *,
    k: Value = 5.0,
    bs: Value = "cr",
    by: Value | None = None,
) -> Value:
    return _curves(state, [x, z] if w is None else [x, z, w], k, bs, by)


def _curves(state: State, variables: list[Value], k: Value, bs: Value, by: Value | None) -> Curves:
    """As in mgcv, a smooth is centred unless it is multiplied by a number."""
    columns = list(map(_column, variables))
    if not state:
        sizes, kinds = (list(one) if isinstance(one, tuple) else [one] * len(columns) for one in (k, bs))
        if not len(sizes) == len(kinds) == len(columns):
            raise ModelError("k and bs need one value for each column.", remedy="Write te(x, z, k = c(5, 5)).")
        if any(not isinstance(kind, str) or kind not in ("cr", "tp") for kind in kinds):
            raise ModelError("wordcost lacks this basis.", remedy='Use bs = "tp", "cr", "re" or "fs".')
        is_scaled = by is not None and not isinstance(by, Factor) and np.ptp(_column(by)) > 0
        state["basis"] = Basis.of(
            columns, [_whole(size, 3) for size in sizes], list(map(str, kinds)), centre=not is_scaled
        )
    basis = state["basis"]
    if not isinstance(by, Factor):
        return Curves(basis, basis(columns), [""], (np.ones(len(columns[0])) if by is None else _column(by))[:, None])
    codes, seen = pd.factorize(by.values)
    if "levels" not in state:
        state["levels"] = ordered_levels("its by", by, seen, declared=True)
    shares = np.array([[level_name(value) == level for level in state["levels"]] for value in seen.tolist()])
    if not shares.any(axis=1).all():
        raise ModelError("its by has a level that the fit never saw.", remedy="Predict only for the fitted levels.")
    return Curves(basis, basis(columns), state["levels"], 1.0 * shares[codes])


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
SMOOTHS: dict[str, Callable[..., Value]] = {"s": _smooth, "te": _tensor}
# What a formula may call, but only in one place.
_PLACES = {
    "offset": "Add it by itself: + offset(log(n)).",
    "cbind": "It can only be the response: cbind(n_yes, n_no) ~ x.",
    "c": "It can only be a smooth's setting, as in k = c(5, 5).",
    **dict.fromkeys(SMOOTHS, "Add a smooth by itself; for an interaction, write te(x, z) or s(x, by = group)."),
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
    **SMOOTHS,
    "offset": lambda state, x: _column(x),
    "cbind": lambda state, yes, no: np.column_stack([_column(yes), _column(no)]),
    "c": lambda state, *values: values,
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


def check_variable(node: Node, may_be: Collection[str] = ()) -> None:
    """Refuse, before any data is read, whatever is not on the list. `may_be` names the calls whose place this is."""
    if not any(node.columns()):
        raise ModelError(f"{node} uses no column.", remedy="Name a column, without quotation marks.")
    _check(node, may_be)


def _check(node: Node, may_be: Collection[str]) -> None:
    if node.is_call(*_PLACES) and node.value not in may_be:
        raise ModelError(f"{node} is out of place.", remedy=_PLACES[node.value])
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
            remedy = f"{node.value}() takes: {takes}.{' For several columns, use te().' if node.value == 's' else ''}"
            raise ModelError(f"{node} has wrong arguments.", remedy=remedy) from None
    for child in node.children:
        is_setting = node.is_call(*SMOOTHS) and child.kind == "keyword" and child.value in ("k", "bs")
        _check(child.children[0], ["c"]) if is_setting else _check(child, ())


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
    if node.kind == "matrix":
        return np.column_stack(list(map(numeric, values)))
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
