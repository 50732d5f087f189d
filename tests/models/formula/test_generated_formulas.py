"""Generated formulas give R's model matrix, or are refused."""

import random

import numpy as np
import pytest
from helpers import crossed, quiet

from wordcost import ModelError
from wordcost.models.formula.design import Coder
from wordcost.models.formula.terms import parse_formula

N_FORMULAS = 600
CALLS = [
    "bs({x})",
    "bs({x}, degree = {n})",
    "bs({x}, df = 4, degree = {n})",
    "bs({x}, 5)",
    "ns({x}, {n})",
    "ns(df = {n}, {x})",
    "poly({x}, {n})",
    "poly({x}, degree = {n}, raw = TRUE)",
    "poly({x}, {n}, raw = {setting})",
    "scale({x})",
    "scale({x}, {setting})",
    "scale({x}, {setting}, {setting})",
    "scale({x}, scale = {setting})",
    "scale({x}, scale = {n}, center = {setting})",
    "relevel(f, {n})",
    "relevel(g, ref = {n})",
    'relevel(g, ref = "2")',
    'relevel(factor(kind), "{n}")',
    "relevel(factor(kind), ref = {n})",
    "relevel(relevel(f, {n}), {n})",
    "relevel(C({f}, {coding}), {n})",
    "factor(C({f}, {coding}))",
    "factor(relevel({f}, {n}))",
    "as.factor(C({f}, {coding}))",
    "C({f}, {coding})",
    "C(relevel({f}, {n}), {coding})",
    "C(factor(kind), contr.{coding})",
    "factor(kind)",
    "I({x} > 2.50)",
    "I(-{x}^2/{n})",
    "I({x} - 1)",
    "log({x} + 1e1)",
]


def variable(draw):
    if draw.random() < 0.7:
        return draw.choice(["x", "z", "f", "g", "flag"])
    choices = {
        "x": ["x", "z"],
        "f": ["f", "g"],
        "n": ["1", "2", "3"],
        "setting": ["TRUE", "FALSE", "1", "2", "0.5"],
        "coding": ["sum", "helmert", "treatment"],
    }
    call = draw.choice(CALLS)
    for name, values in choices.items():
        while f"{{{name}}}" in call:
            call = call.replace(f"{{{name}}}", draw.choice(values), 1)
    return call


def right_side(draw, depth):
    if not depth or draw.random() < 0.15:
        return variable(draw)
    one, other = right_side(draw, depth - 1), right_side(draw, depth - 1)
    form = draw.choice(
        [
            *["{} + {}"] * 4,
            *["{} - {}", "{}:{}", "{} * {}", "{}/{}", "{} %in% {}"],
            *["({} + {})^2", "({} + {})^3", "{0} * {1} - {0}", "{0} * {1} - {0}:{1}", "-{} + {}"],
            *["0 + {}", "{} - 1", "-1 + {}", "{} + 0", "1 + {}", "{} - 0", "{} - ({} - 1)"],
        ]
    )
    return (form if draw.random() < 0.5 else f"({form})").format(one, other)


@quiet
@pytest.mark.r
def test_generated_formulas_give_the_model_matrix_of_r():
    import rpy2.robjects as ro

    table = crossed(n_participants=4)
    table = table.assign(g=(table["item"] % 3 + 2).map({2: "2", 3: "low", 4: "top"}), flag=table["hit"] == 1)
    columns = {name: ro.FloatVector(table[name]) for name in ("x", "z", "kind", "y")}
    for name, levels in {"f": ["a", "b", "C"], "g": ["2", "low", "top"]}.items():
        columns[name] = ro.r["factor"](ro.StrVector(table[name]), levels=ro.StrVector(levels))
    frame = ro.DataFrame(columns | {"flag": ro.BoolVector(table["flag"])})
    in_r = ro.r("""library(splines)
        function(text, frame) tryCatch(suppressWarnings({
            X <- model.matrix(as.formula(text), frame)
            list(as.character(colnames(X)), as.numeric(X))
        }), error = function(error) list())""")
    draw, n_compared, different = random.Random(0), 0, []
    for number in range(N_FORMULAS):
        formula = f"y ~ {right_side(draw, 1 + number % 3)}"
        try:
            design = Coder(parse_formula(formula)).design(table)
        except ModelError:
            continue
        n_compared += 1
        if not len(theirs := in_r(formula, frame)):
            different.append(f"R refuses {formula}")
        elif design.names != list(theirs[0]):
            different.append(f"{formula} has {design.names}, and in R {list(theirs[0])}")
        elif not np.allclose(design.X.T.ravel(), list(theirs[1]), rtol=1e-8, atol=1e-9):
            different.append(f"{formula} has other values")
    assert not different, "\n".join(sorted(different, key=len))
    assert n_compared > 0.8 * N_FORMULAS
