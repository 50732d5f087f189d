"""Exact prefix probabilities and entropies, token by token."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from wordcost.core.errors import InputError
from wordcost.syntax import chart
from wordcost.syntax.closures import compile_tables
from wordcost.syntax.grammar import Rule
from wordcost.syntax.network import Choices, build_network

# Spans times states and arcs. Python gets through this many in a second or two.
_WORTH_COMPILING = 2_000_000


@dataclass(frozen=True)
class Prefixes:
    """A value for each token, in bits; NaN from the first token that cannot be parsed.

    `entropy` starts with that of the empty prefix, so it has one more. `ending` is the probability that the sentence
    ends just before the token, from the second on. `tags` are the likeliest when each token was read.
    """

    surprisal: np.ndarray
    syntactic: np.ndarray
    entropy: np.ndarray
    ending: np.ndarray
    tags: list[int]


class PrefixParser:
    """For any consistent grammar: left recursion, unit cycles and empty rules included. There is no beam."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self.network = build_network(rules)
        self._tables = compile_tables(self.network)
        self._work = 0

    def parse(self, tokens: Sequence[Choices], *, commit: bool = False) -> Prefixes:
        """Each token comes as the tags that can emit it. With `commit`, its likeliest tag so far is the terminal."""
        values = self._chart(tokens, commit, np.zeros(0, dtype=bool))
        # Rounding leaves specks on either side of an exact zero.
        surprisal, syntactic, entropy = np.maximum(values[:, : chart.ENDING].T / math.log(2), 0)
        start = self.network.entropy[0] / math.log(2)
        chosen = [int(tag) for tag in values[:, chart.TAG] if not math.isnan(tag)]
        return Prefixes(surprisal, syntactic, np.r_[start, entropy], values[:, chart.ENDING], chosen)

    def expected_counts(self, tokens: Sequence[Choices], *, commit: bool = False) -> np.ndarray:
        """Each token's top-down, bottom-up and left-corner count, averaged over all trees that begin as far as it."""
        return self._chart([*tokens, []], commit, self.network.is_phrase)[:-1, chart.TOP_DOWN :]

    def _filler(self, n_tokens: int) -> Callable[..., np.ndarray]:
        """Compiling takes seconds, once on each computer. Python is quicker for a few pages and a toy grammar."""
        self._work += n_tokens**2 * (len(self._tables.owner) + len(self._tables.arc_child))
        is_slight = self._work < _WORTH_COMPILING and not chart.fill_chart.signatures
        return chart.fill_chart.py_func if is_slight else chart.fill_chart

    def _chart(self, tokens: Sequence[Choices], commit: bool, counted: np.ndarray) -> np.ndarray:
        bounds = np.cumsum([0, *map(len, tokens)], dtype=np.int64)
        tags = np.array([tag for token in tokens for tag, _ in token], dtype=np.int64)
        chances = np.array([chance for token in tokens for _, chance in token], dtype=float)
        values = self._filler(len(tokens))(self._tables, bounds, tags, chances, commit, counted)
        if len(values) < len(tokens):
            cause = f"A sentence of {len(tokens)} tokens is too long for this grammar: its chart passes 1.4 GB."
            raise InputError(cause, remedy="Split the sentence, or use a smaller grammar.")
        return values
