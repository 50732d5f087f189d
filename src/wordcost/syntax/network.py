"""A grammar as a transition network: for each symbol, a small automaton over its children.

Rules that begin alike share states, and so do rules that end alike. Each step has its probability given the steps
before, so a path's probability is its rule's, and the ways on from any state sum to 1.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordcost.annotation.cleaning import ROOT
from wordcost.syntax.grammar import Rule, Terminal, symbol_entropies

Choices = list[tuple[int, float]]
_Path = tuple[tuple[int, ...], float]
_State = tuple[float, tuple[tuple[int, float, int], ...]]


@dataclass(frozen=True, repr=False)
class Network:
    """Symbol 0 is the start. Symbol X has states `states[X]` to `states[X + 1]`, and a tag has none.

    Steps are sorted by `source`, and lead to later states. `stop` is each state's probability of ending its phrase.
    A symbol with no name stands for words that a rule gives directly. Entropies are in nats.
    """

    names: list[str]
    entropy: np.ndarray
    lexicon: dict[str, Choices]
    states: np.ndarray
    stop: np.ndarray
    source: np.ndarray
    child: np.ndarray
    target: np.ndarray
    chance: np.ndarray

    @property
    def owner(self) -> np.ndarray:
        """Each state's symbol."""
        return np.repeat(np.arange(len(self.names)), np.diff(self.states))

    @property
    def is_phrase(self) -> np.ndarray:
        """Whether each symbol is a node of a tree: no tag, no ROOT, and none that Markovisation added."""
        return (np.diff(self.states) > 0) & np.array([name != ROOT and name[:1] != "@" for name in self.names])

    @property
    def steps(self) -> np.ndarray:
        """State s has steps `steps[s]` to `steps[s + 1]`."""
        return np.searchsorted(self.source, np.arange(len(self.stop) + 1))


def build_network(rules: Sequence[Rule]) -> Network:
    """The network that gives every tree the probability that checked rules give it."""
    entropies = symbol_entropies(rules)
    names, entropy = list(entropies), list(entropies.values())
    index: dict[str | Terminal, int] = {name: i for i, name in enumerate(names)}
    lexicon: dict[str, Choices] = defaultdict(list)

    def add_tag(words: dict[str, float], tag: int | None) -> int:
        total = math.fsum(words.values())
        if tag is None:
            tag = len(names)
            names.append("")
            entropy.append(-math.fsum(value / total * math.log(value / total) for value in words.values()))
        for word, value in words.items():
            lexicon[word].append((tag, value / total))
        return tag

    paths: dict[int, list[_Path]] = defaultdict(list)
    emitted: dict[int, dict[str, float]] = defaultdict(dict)
    for rule in rules:
        if (word := rule.word) is not None:
            emitted[index[rule.left]][word] = rule.probability
            continue
        for child in rule.right:
            if isinstance(child, Terminal) and child not in index:
                index[child] = add_tag({child.text: 1.0}, None)
        paths[index[rule.left]].append((tuple(index[child] for child in rule.right), rule.probability))
    for symbol, words in emitted.items():
        tag = add_tag(words, None if symbol in paths else symbol)
        if tag != symbol:
            paths[symbol].append(((tag,), math.fsum(words.values())))

    stop: list[float] = []
    states, steps = [0], []
    for symbol in range(len(names)):
        own = _automaton(paths[symbol]) if symbol in paths else []
        last = states[-1] + len(own) - 1
        for ending, onward in reversed(own):
            steps += [(len(stop), child, last - target, chance) for child, chance, target in onward]
            stop.append(ending)
        states.append(len(stop))
    table = np.array(steps).reshape(-1, 4)
    source, children, target = table[:, :3].T.astype(np.int64)
    return Network(
        names, np.array(entropy), dict(lexicon), np.array(states), np.array(stop), source, children, target, table[:, 3]
    )


def _automaton(paths: list[_Path]) -> list[_State]:
    """One symbol's states, each after those that it leads to. States with the same future are one."""
    mass: dict[tuple[int, ...], float] = defaultdict(float)
    for children, probability in paths:
        for length in range(len(children) + 1):
            mass[children[:length]] += probability
    ends = dict(paths)
    numbers: dict[_State, int] = {}
    onward: dict[tuple[int, ...], list[tuple[int, float, int]]] = defaultdict(list)
    for prefix in sorted(mass, key=len, reverse=True):
        state = (ends.get(prefix, 0.0) / mass[prefix], tuple(sorted(onward[prefix])))
        number = numbers.setdefault(state, len(numbers))
        if prefix:
            onward[prefix[:-1]].append((prefix[-1], mass[prefix] / mass[prefix[:-1]], number))
    return list(numbers)
