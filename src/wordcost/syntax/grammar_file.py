"""Grammar files: one rule a line, as in `NP -> DT 'cat' [0.5]`. wordcost's own begin with comment lines."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from wordcost.core.errors import InputError
from wordcost.core.numbers import read_number
from wordcost.files.disk import read_text
from wordcost.files.header import Header, header_lines, read_header_line, write_lines
from wordcost.syntax.grammar import Grammar, Rule, Terminal, checked_rules

FORMAT = 1
MAX_GRAMMAR_BYTES = 200 * 2**20
MAX_CHILDREN = 1000
_TOKENISATION = "treebank"
# To other tools an emission is a comment, so that they see a plain grammar over tags.
_EMISSION = "#> "
_HEAD = re.compile(r"""([^\s'"#]\S*?)\s*(?:--?>|→)""")
_PIECE = re.compile(r"""'((?:[^'\\]|\\.)+)'|"((?:[^"\\]|\\.)+)"|\[([^\[\]]*)\]|(#.*|\|)|([^\s'"\[][^\s\[]*)|\S""")


def write_grammar(grammar: Grammar, path: Path) -> None:
    """Save a grammar, compressed if the name ends in .gz."""
    fields = {
        "format": FORMAT,
        "language": grammar.language,
        "tokenisation": _TOKENISATION,
        "fingerprint": grammar.fingerprint,
        "rules": len(grammar.rules) + len(grammar.emissions),
        "sentences": grammar.sentences,
    }
    rules = (f"{rule} [{rule.probability!r}]" for rule in grammar.rules)
    emissions = (f"{_EMISSION}{rule} [{rule.probability!r}]" for rule in grammar.emissions)
    write_lines([*header_lines(fields), *rules, *emissions], path)


def read_grammar(path: Path) -> Grammar:
    """Load and check wordcost's or a bare grammar file."""
    header: Header = {}
    rules: list[Rule] = []
    emissions: list[Rule] = []
    for number, line in enumerate(map(str.strip, read_text(path, limit=MAX_GRAMMAR_BYTES).split("\n")), 1):
        if line.startswith(_EMISSION) and "format" in header:
            emissions += _rules_on(line.removeprefix(_EMISSION).strip(), path, number)
        elif line.startswith("#"):
            read_header_line(header, line, FORMAT, path, number)
        elif line:
            rules += _rules_on(line, path, number)
    if not rules:
        raise InputError("There are no rules here.", remedy="Make a grammar with wordcost grammar.", path=path)
    if header.get("rules", [n := str(len(rules) + len(emissions))]) != [n]:
        cause = f"The file has {n} rules, and says that it has {header['rules'][0]}."
        raise InputError(cause, remedy="Copy it again; or, if you edited it, delete the line that says so.", path=path)
    rules = checked_rules(rules, path)
    _check_emissions(emissions, rules, path)
    language, fingerprint = header.get("language", [None])[0], "".join(header.get("fingerprint", []))
    return Grammar(rules, emissions, language, fingerprint, frozenset(header.get("sentences", [])))


def _rules_on(line: str, path: Path, number: int) -> Iterator[Rule]:
    """A line's rules: several, if bars separate them."""

    def error(cause: str) -> InputError:
        return InputError(cause, remedy="A rule looks like NP -> DT 'cat' [0.5].", path=path, line=number)

    if not (head := _HEAD.match(line)):
        raise error(f"{line[:60]!r} does not start with one symbol and an arrow.")
    right: list[str | Terminal] | None = []
    for piece in _PIECE.finditer(line, head.end()):
        single, double, written, mark, symbol = piece.groups()
        if mark and mark != "|":
            break
        if mark and right is None:
            right = []
        elif right is None or mark or piece.lastindex is None or len(right) > MAX_CHILDREN:
            raise error(f"{piece[0][:40]!r} is out of place in this rule for {head[1]}.")
        elif written is not None:
            if not 0 <= (probability := read_number(written)) <= 1:
                raise error(f"[{written[:40]}] is not a probability from 0 to 1.")
            yield Rule(head[1], tuple(right), probability, number)
            right = None
        else:
            right.append(symbol or Terminal(re.sub(r"\\(.)", r"\1", single or double)))
    if right is not None:
        raise error(f"This rule for {head[1]} has no probability.")


def _check_emissions(emissions: Sequence[Rule], rules: Sequence[Rule], path: Path) -> None:
    n_rules = Counter(rule.left for rule in rules)
    tags = {rule.left for rule in rules if rule.word is not None and n_rules[rule.left] == 1}
    for rule in emissions:
        if rule.left not in tags or rule.word is None:
            cause = f"{rule} does not give one word to a tag of the grammar."
            raise InputError(cause, remedy="Estimate the grammar again.", path=path, line=rule.line)
