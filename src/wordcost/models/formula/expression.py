"""R's expression syntax as a tree. Nothing is ever handed to Python's or R's evaluator."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from wordcost.core.columns import Variable
from wordcost.core.errors import ModelError

MAX_TOKENS = 2000
_MAX_DEPTH = 40
_MAX_TERMS = 300
_NAME = r"(?:[^\W\d]|\.(?!\d))[\w.]*"
_TOKEN = re.compile(
    rf"""\s*(?:(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)|(?P<name>{_NAME})"""
    r"""|`(?P<quoted>[^`]+)`|(?P<text>"[^"]*"|'[^']*')|(?P<mark>\|\||%in%|\*\*|[<>=!]=|[-+*/:^~|(),=<>]))"""
)
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_BINDING = {"~": 1, "|": 2, "||": 2, **dict.fromkeys(COMPARISONS, 3), "+": 4, "-": 4, "*": 5, "/": 5}
_BINDING |= {"%in%": 6, ":": 7, "^": 9}
_SIGN_BINDING = 8


@dataclass(frozen=True)
class Node:
    """One piece of an expression. A `keyword` is the `df = 3` of a call; a `group` is a pair of brackets.

    A `lag` is its child's column so many words earlier, and is written `prev1_x` or `next1_x`. A `matrix` is
    the columns `x_0`, `x_1`, ... side by side, and is written `x`.
    """

    kind: Literal["name", "lag", "number", "text", "symbol", "call", "keyword", "operator", "sign", "group", "matrix"]
    value: str = ""
    children: tuple["Node", ...] = ()

    @classmethod
    def of(cls, variable: Variable) -> "Node":
        """The node that reads a column, or a lag of it."""
        column = cls("name", variable.column)
        return cls("lag", str(variable.lag), (column,)) if variable.lag else column

    @property
    def variable(self) -> Variable | None:
        """What it reads, if it does nothing else."""
        if self.kind == "lag":
            return Variable(self.children[0].value, int(self.value))
        return Variable(self.value) if self.kind == "name" else None

    def __str__(self) -> str:
        """The expression as R prints it."""
        if self.variable:
            return quote(self.variable.name)
        parts = [str(child) for child in self.children]
        match self.kind:
            case "matrix":
                return quote(self.value)
            case "text":
                return f"'{self.value}'" if '"' in self.value else f'"{self.value}"'
            case "call" | "group":
                return f"{self.value}({', '.join(parts)})"
            case "keyword":
                return f"{self.value} = {parts[0]}"
            case "operator":
                return (self.value if self.value in "/:^" else f" {self.value} ").join(parts)
            case _:
                return self.value + "".join(parts)

    def is_operator(self, *marks: str) -> bool:
        """Whether this joins two expressions with one of the marks."""
        return self.kind == "operator" and self.value in marks

    def is_call(self, *names: str) -> bool:
        """Whether this calls one of these functions."""
        return self.kind == "call" and self.value in names

    @property
    def arguments(self) -> list["Node"]:
        """Those of a call that have no name."""
        return [child for child in self.children if child.kind != "keyword"]

    def keyword(self, name: str) -> "Node | None":
        """A call's argument of that name."""
        return next((c.children[0] for c in self.children if c.kind == "keyword" and c.value == name), None)

    def variables(self) -> Iterator[Variable]:
        """The columns that it reads, each with its lag."""
        if self.variable:
            yield self.variable
        else:
            for child in self.children:
                yield from child.variables()

    def columns(self) -> Iterator[str]:
        """Their names in a table."""
        return (variable.name for variable in self.variables())

    def over(self, other: Callable[[Variable], Variable]) -> "Node":
        """The same expression over other variables."""
        if self.variable:
            return Node.of(other(self.variable))
        return replace(self, children=tuple(child.over(other) for child in self.children))


def quote(column: str) -> str:
    """A column's name as a formula must spell it.

    >>> quote("firstrun.dur"), quote("first pass")
    ('firstrun.dur', '`first pass`')
    """
    return column if re.fullmatch(_NAME, column) else f"`{column}`"


def formula_error(text: str, cause: str, remedy: str = "") -> ModelError:
    """An error that shows the formula."""
    return ModelError(
        f"In the formula {text[:200]!r}: {cause}",
        remedy=remedy or "A formula looks like y ~ x + (1 | group).",
    )


def parse_expression(text: str) -> Node:
    """Read an expression, with R's order of operations."""
    return _Parser(text).whole()


def parse_change(text: str) -> Node:
    """Read what starts with + or -, such as `- a:b + c`, as if it followed a 1."""
    parser = _Parser(text)
    parser.tokens.insert(0, ("number", "1"))
    return parser.whole()


def _as_r_prints(number: str) -> str:
    """One spelling for each number, so that `I(x > 2.50)` and `I(x > 2.5)` are one term.

    >>> [_as_r_prints(number) for number in ("2.50", "1e1", ".001", "0.0001", "100000")]
    ['2.5', '10', '0.001', '1e-04', '1e+05']
    """
    value = float(number)
    if np.isinf(value):
        return number
    return min(np.format_float_positional(value, trim="-"), np.format_float_scientific(value, trim="-"), key=len)


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.at, self.terms = text, 0, 0
        self.tokens: list[tuple[str, str]] = []
        position, end = 0, len(text.rstrip())
        while position < end:
            match = _TOKEN.match(text, position)
            if match is None:
                raise formula_error(
                    text,
                    f"{text[position:].lstrip()[0]!r} is not allowed.",
                    "Put a column name with unusual characters in `back quotes`.",
                )
            if len(self.tokens) == MAX_TOKENS:
                raise formula_error(text, f"it has over {MAX_TOKENS:,} parts.", "Shorten it.")
            kind = str(match.lastgroup)
            self.tokens.append((kind, "^" if match[kind] == "**" and kind == "mark" else match[kind]))
            position = match.end()
        self.tokens += [("end", "")] * 2

    def whole(self) -> Node:
        node = self.expression(0, 0)
        if self.tokens[self.at][0] != "end":
            raise self.unexpected()
        return node

    def unexpected(self) -> ModelError:
        kind, value = self.tokens[self.at]
        return formula_error(self.text, "it ends too early." if kind == "end" else f"{value!r} is out of place.")

    def take(self, mark: str) -> bool:
        found = self.tokens[self.at] == ("mark", mark)
        self.at += found
        return found

    def expression(self, floor: int, depth: int) -> Node:
        self.terms += 1
        if depth > _MAX_DEPTH or self.terms > _MAX_TERMS:
            raise formula_error(self.text, "it is too long or too deeply nested.", "Shorten it.")
        node = self.operand(depth + 1)
        while True:
            kind, mark = self.tokens[self.at]
            if kind != "mark" or _BINDING.get(mark, 0) <= floor:
                return node
            self.at += 1
            node = Node("operator", mark, (node, self.expression(_BINDING[mark] - (mark == "^"), depth + 1)))

    def operand(self, depth: int) -> Node:
        kind, value = self.tokens[self.at]
        if self.take("("):
            return Node("group", "", (self.closed(self.expression(0, depth)),))
        if self.take("-") or self.take("+"):
            return Node("sign", value, (self.expression(_SIGN_BINDING, depth),))
        if kind in ("mark", "end"):
            raise self.unexpected()
        self.at += 1
        if kind == "name" and self.take("("):
            arguments = [self.argument(depth)]
            while self.take(","):
                arguments.append(self.argument(depth))
            if value == "C":  # Its second argument names a coding, not a column.
                arguments[1:] = [Node("symbol", a.value) if a.kind == "name" else a for a in arguments[1:]]
            return self.closed(Node("call", value, tuple(arguments)))
        if kind == "number":
            return Node("number", _as_r_prints(value))
        if kind == "name" and value in ("TRUE", "FALSE"):
            return Node("number", value)
        return Node("text", value[1:-1]) if kind == "text" else Node.of(Variable.named(value))

    def argument(self, depth: int) -> Node:
        kind, value = self.tokens[self.at]
        if kind == "name" and self.tokens[self.at + 1] == ("mark", "="):
            self.at += 2
            return Node("keyword", value, (self.expression(0, depth),))
        return self.expression(0, depth)

    def closed(self, node: Node) -> Node:
        if not self.take(")"):
            raise self.unexpected()
        return node
