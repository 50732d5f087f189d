"""A probabilistic context-free grammar, and the checks that make it a distribution over finite trees."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from wordcost.core.errors import InputError, warn

MAX_SYMBOLS = 20_000
_ROUNDING, _NEARLY = 1e-6, 0.05
# Beyond this many expected nodes, rounding cannot tell a grammar from one that never ends.
_MAX_EXPECTED_SIZE = 1e9


class Terminal(NamedTuple):
    """A word, or a tag, on the right of a rule."""

    text: str

    def __str__(self) -> str:
        quote = '"' if "'" in self.text and '"' not in self.text else "'"
        return quote + self.text.replace("\\", "\\\\").replace(quote, f"\\{quote}") + quote


class Rule(NamedTuple):
    """`line` is where it stands in its file."""

    left: str
    right: tuple[str | Terminal, ...]
    probability: float
    line: int | None = None

    def __str__(self) -> str:
        return " ".join([self.left, "->", *map(str, self.right)])

    @property
    def word(self) -> str | None:
        """The terminal, if the rule gives one and nothing else."""
        return self.right[0].text if len(self.right) == 1 and isinstance(self.right[0], Terminal) else None


@dataclass(frozen=True, repr=False)
class Grammar:
    """The first rule's left side is the start symbol. A bare file has no `language`.

    If the terminals are tags, `emissions` holds the rules by which tags give words.
    """

    rules: Sequence[Rule]
    emissions: Sequence[Rule] = ()
    language: str | None = None
    fingerprint: str = ""
    sentences: frozenset[str] = field(default_factory=frozenset)


def checked_rules(rules: Sequence[Rule], path: Path | None = None) -> list[Rule]:
    """The rules that can be used, renormalised. Stops unless they make a consistent grammar."""
    by_left: dict[str, list[Rule]] = defaultdict(list)
    seen: dict[object, Rule] = {}
    for rule in rules:
        if (first := seen.setdefault((rule.left, rule.right), rule)) is not rule:
            cause = f"The rule {rule} is also on line {first.line}."
            raise InputError(cause, remedy="Keep one of the two.", path=path, line=rule.line)
        by_left[rule.left].append(rule)
    if len(by_left) > MAX_SYMBOLS:
        raise InputError(f"The grammar has over {MAX_SYMBOLS:,} symbols.", remedy="Annotate it less.", path=path)
    kept = [rule for left in _reachable(by_left, path) for rule in _normalised(by_left[left], path)]
    _check_consistent(kept, path)
    return kept


def _reachable(by_left: dict[str, list[Rule]], path: Path | None) -> list[str]:
    order = [next(iter(by_left))]
    found = set(order)
    for left in order:
        for rule in by_left[left]:
            for child in rule.right:
                if isinstance(child, Terminal) or child in found or not rule.probability:
                    continue
                if child not in by_left:
                    remedy = "Add one, or if it is a word, put it in straight quotes."
                    cause = f"The rule {rule} uses {child}, which has no rule."
                    raise InputError(cause, remedy=remedy, path=path, line=rule.line)
                order.append(child)
                found.add(child)
    if unused := [left for left in by_left if left not in found]:
        warn(
            f"The grammar's start symbol, {order[0]} (the left side of its first rule), never leads to "
            f"{', '.join(unused[:10])}{', ...' if len(unused) > 10 else ''}. Their rules are not used."
        )
    return [left for left in by_left if left in found]


def _normalised(rules: list[Rule], path: Path | None) -> list[Rule]:
    total = math.fsum(rule.probability for rule in rules)
    cause = f"The probabilities of the rules for {rules[0].left} sum to {total:.6g}."
    if abs(total - 1) > _NEARLY + _ROUNDING:
        raise InputError(cause, remedy="Make them sum to 1.", path=path, line=rules[0].line)
    if abs(total - 1) > _ROUNDING:
        warn(f"{cause} They are renormalised.")
    return [Rule(left, right, value / total, line) for left, right, value, line in rules if value]


def _expected_children(rules: Sequence[Rule]) -> tuple[dict[str, int], sparse.csc_array]:
    index = {left: i for i, left in enumerate(dict.fromkeys(rule.left for rule in rules))}
    cells = [
        (index[rule.left], index[child], rule.probability)
        for rule in rules
        for child in rule.right
        if isinstance(child, str)
    ]
    rows, columns, values = np.array(cells).reshape(-1, 3).T
    return index, sparse.csc_array((values, (rows.astype(int), columns.astype(int))), shape=(len(index), len(index)))


def _expected_total(children: sparse.csc_array, own: np.ndarray) -> np.ndarray:
    """For each symbol, the expected sum of `own` over the nodes of its tree."""
    return linalg.splu(sparse.csc_array(sparse.eye_array(len(own)) - children)).solve(own)


def _check_consistent(rules: Sequence[Rule], path: Path | None) -> None:
    """The spectral radius of the expected children is below 1 just if every expected size is positive."""
    index, children = _expected_children(rules)
    _, component = csgraph.connected_components(children, connection="strong")
    recursive = (np.bincount(component)[component] > 1) | (children.diagonal() > 0)
    for number in np.unique(component[recursive]):
        members = np.flatnonzero(component == number)
        try:
            sizes = _expected_total(children[members][:, members], np.ones(len(members)))
        except RuntimeError:
            sizes = np.zeros(1)
        if not 0 < sizes.min() <= sizes.max() < _MAX_EXPECTED_SIZE:
            raise _inconsistent(rules, {left for left, i in index.items() if component[i] == number}, path)


def _inconsistent(rules: Sequence[Rule], cycle: set[str], path: Path | None) -> InputError:
    def growth(rule: Rule) -> tuple[float, float]:
        n = sum(child in cycle for child in rule.right)
        return rule.probability * max(n - 1, 0), rule.probability * n

    worst = max((rule for rule in rules if rule.left in cycle), key=growth)
    return InputError(
        f"The grammar is inconsistent: on average {worst.left} leads to itself at least once more (the spectral "
        "radius of the expected children is not below 1), so its trees have no finite size or entropy. "
        f"The rule that adds most is {worst} [{worst.probability:.6g}].",
        remedy="Move probability from that rule to one that ends the recursion.",
        path=path,
        line=worst.line,
    )


def symbol_entropies(rules: Sequence[Rule]) -> dict[str, float]:
    """The entropy of each symbol's trees, in nats, by Grenander's theorem."""
    index, children = _expected_children(rules)
    chances = np.array([rule.probability for rule in rules])
    one_step = np.bincount([index[rule.left] for rule in rules], -chances * np.log(chances))
    return dict(zip(index, _expected_total(children, one_step).tolist(), strict=True))
