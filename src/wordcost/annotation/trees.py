"""Constituency trees, and their bracketed form."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from wordcost.core.errors import InputError

MAX_DEPTH = 200
_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_ESCAPES |= {"-LAB-": "<", "-RAB-": ">", "\\/": "/", "\\*": "*"}
_ESCAPE = re.compile("|".join(map(re.escape, _ESCAPES)), re.IGNORECASE)
# How OntoNotes ends a sentence of transcribed speech.
SPOKEN_STOPS = {"/.": ".", "/?": "?"}
# The Penn Treebank's files begin with a notice of copyright, each line of which begins so.
_NOTICE = "*x*"


def unescaped(word: str) -> str:
    r"""A word as it was written, without the escapes of the Penn Treebank.

    >>> unescaped(r"1\/2"), unescaped("-LSB-")
    ('1/2', '[')
    """
    return _ESCAPE.sub(lambda match: _ESCAPES[match[0].upper()], word)


@dataclass(frozen=True)
class Tree:
    """A phrase with children, or a tag with a `word`, which is empty if it was never on screen."""

    label: str
    children: tuple["Tree", ...] = ()
    word: str | None = None


@dataclass(frozen=True)
class Token:
    """A leaf. The parts of a compound all have the compound's tag."""

    form: str
    tag: str
    compound: bool


@dataclass(frozen=True)
class Sentence:
    """A tree, and where it stands: the file's name and its number there."""

    name: str
    tree: Tree
    path: Path | None = None
    line: int | None = None


def tokens(tree: Tree, compound: str | None = None) -> Iterator[Token]:
    """The leaves from left to right, with compounds written `MWN`, `N+` or `a_b` split into their parts."""
    tag = re.sub(r"(?<=.)(##.*|-.*)", "", tree.label)
    if tree.word is None:
        inner = tag.removeprefix("MW").removesuffix("+")
        for child in tree.children:
            yield from tokens(child, compound or (inner if inner != tag else None))
    elif tree.label != "-NONE-":
        parts = re.split(r"(?<=[^_])_(?=[^_])", tree.word)
        yield from (Token(part, compound or tag, bool(compound) or len(parts) > 1) for part in parts)


def parse_brackets(text: str, path: Path) -> list[Sentence]:
    """Every tree of a file's text, on one line or several."""
    sentences: list[Sentence] = []
    open_nodes: list[tuple[int, list[str], list[Tree]]] = []

    def error(cause: str, line: int) -> InputError:
        return InputError(cause, remedy="A tree looks like (NP (D le) (N chat)).", path=path, line=line)

    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        if not open_nodes and line.startswith(_NOTICE):
            continue
        for piece in re.findall(r"[()]|[^()\s]+", line):
            if piece == "(":
                open_nodes.append((number, [], []))
                if len(open_nodes) > MAX_DEPTH:
                    raise error(f"Brackets are nested over {MAX_DEPTH} deep.", number)
            elif not open_nodes or (piece != ")" and open_nodes[-1][2]):
                raise error(f"{piece[:40]!r} is outside any tag.", number)
            elif piece != ")":
                open_nodes[-1][1].append(piece)
            else:
                opened, atoms, children = open_nodes.pop()
                if len(atoms) > 1 and children:
                    raise error(f"The word {atoms[1][:40]!r} has a phrase beside it: a bracket is missing.", number)
                word = unescaped(" ".join(atoms[1:]))
                tree = Tree(atoms[0] if atoms else "", tuple(children), None if children else word)
                # MASC has a phrase with no label inside a tree, but indented.
                if open_nodes and (tree.label == "ROOT" or (not tree.label and lines[opened - 1].startswith("("))):
                    raise error("This tree is not closed before the next begins.", open_nodes[0][0])
                if open_nodes:
                    open_nodes[-1][2].append(tree)
                else:
                    sentences.append(Sentence(f"{path.name}:{len(sentences) + 1}", tree, path, opened))
    if open_nodes:
        raise error("This tree is never closed.", open_nodes[0][0])
    return sentences
