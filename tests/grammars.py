"""Random grammars, and two slow ways to the parser's values that share nothing with it."""

import itertools
import math

import numpy as np

from wordcost.core.errors import InputError
from wordcost.syntax.grammar import Rule, Terminal, checked_rules
from wordcost.syntax.parser import PrefixParser

WORDS = "abc"


def random_rules(seed, *, finite=False):
    """With empty rules, unit rules, left recursion, and words beside phrases. T and U are tags."""
    random = np.random.default_rng(seed)
    while True:
        rules = []
        for i, left in enumerate("SAB"):
            symbols = [*("SAB"[i + 1 :] if finite else "SAB"), "T", "U", *([] if finite else map(Terminal, "ab"))]
            rights = [("SAB"[i + 1 : i + 2] or "T", "U")]
            for length in random.choice([0, 1, 1, 2, 2, 3 - finite], 2 if finite else 4):
                rights.append(tuple(symbols[k] for k in random.integers(len(symbols), size=length)))
            rights = list(dict.fromkeys(rights))
            rules += map(Rule, itertools.repeat(left), rights, random.dirichlet(np.ones(len(rights))).tolist())
        for tag, words in (("T", "ab"), ("U", "bc")):
            rules += [
                Rule(tag, (Terminal(w),), p) for w, p in zip(words, random.dirichlet([2, 2]).tolist(), strict=True)
            ]
        try:
            checked = checked_rules(rules)
        except InputError:
            continue
        if PrefixParser(checked).network.entropy.max() < 40:
            return checked


def by_intersection(rules, prefix):
    """log2 P and the entropy of a prefix, from the grammar crossed with an automaton for "this, then anything".

    Probabilities are raised to the power 1 + ih, so that the imaginary part carries the derivative.
    """
    n, h = len(prefix), 1e-30
    weights = {rule.left: np.zeros((n + 1, n + 1), complex) for rule in rules}
    for word in WORDS:
        weights[Terminal(word)] = np.diag([float(w == word) for w in prefix], 1).astype(complex)
        weights[Terminal(word)][n, n] = 1
    for _ in range(20_000):
        new = {rule.left: 0 for rule in rules}
        for rule in rules:
            product = np.eye(n + 1) * rule.probability ** (1 + 1j * h)
            for child in rule.right:
                product = product @ weights[child]
            new[rule.left] = new[rule.left] + product
        settled = all((abs(new[left] - weights[left]) <= 1e-13 * abs(new[left])).all() for left in new)
        weights |= new
        if settled:
            break
    total = weights[rules[0].left][0, n]
    if not total.real:
        return math.nan, math.nan
    return math.log2(total.real), (math.log(total.real) - total.imag / h / total.real) / math.log(2)


def all_trees(rules, symbol):
    """Every tree of a finite grammar: its probability, its (tag, word, emission) leaves, and its brackets."""
    for rule in rules:
        if rule.left == symbol and rule.word:
            yield rule.probability, [(symbol, rule.word, rule.probability)], f"({symbol} {rule.word})"
        elif rule.left == symbol:
            for parts in itertools.product(*(list(all_trees(rules, child)) for child in rule.right)):
                chance = rule.probability * math.prod(part[0] for part in parts)
                brackets = f"({' '.join([symbol, *(part[2] for part in parts)])})"
                yield chance, [leaf for part in parts for leaf in part[1]], brackets
