"""CoNLL-U, with coreference as `Entity=` (GUM, CorefUD), and CoNLL-2012's brackets (DEMOCRAT, LitBank, OntoNotes)."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from wordcost.annotation.dependencies import universal
from wordcost.annotation.documents import Document, Draft, Mention, Token
from wordcost.annotation.trees import SPOKEN_STOPS, unescaped
from wordcost.core.errors import InputError

_NEW_DOCUMENT = re.compile(
    r"#\s*(?:newdoc(?:\s+id\s*=\s*(.*))?|begin document\s*\(?(.*?)\)?(?:;\s*part\s+([0-9]{1,9}))?)$"
)
_TOKEN_ID = re.compile(r"[0-9]{1,9}(?:([-.])([0-9]{1,9}))?")
_ENTITY = re.compile(r"(?:^|\|)Entity=([^|]*)")
_BRACKET = re.compile(r"\(([^()|]+)(\))?|([^()|]+)\)|\|")
_PART = re.compile(r"\[([0-9]+)/[0-9]+\]$")
_FIELDS = re.compile(r"#\s*global\.Entity\s*=\s*(\S+)")
# What a header may call the field that names a mention's chain.
_CHAIN_FIELDS = ("eid", "grp")
_SPOKEN = SPOKEN_STOPS | {"/-": "--"}
_LAYOUT = "CoNLL-U has ten columns divided by tabs; CoNLL-2012 has the word fourth and coreference last."


def read_conll(text: str, path: Path) -> Iterator[Document]:
    """Every document of a file. Of an `Entity`, only the chain is kept: its other fields give the answer away."""
    reader, field = _Reader(path, path.name.split(".")[0]), None
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            reader.end_sentence()
        elif not line.startswith("#"):
            reader.row(line, number, field)
        elif declared := _FIELDS.match(line):
            field = _chain_field(declared[1], path, number)
        elif new := _NEW_DOCUMENT.match(line.strip()):
            yield from reader.finish()
            part = f":{int(new[3])}" if new[3] and int(new[3]) else ""
            reader = _Reader(path, (new[1] or new[2] or f"{path.name.split('.')[0]}:{number}") + part)
    yield from reader.finish()


def _chain_field(fields: str, path: Path, number: int) -> int:
    """Which field of an `Entity` is the chain, from here to the next such header."""
    names = fields.lower().split("-")
    for name in _CHAIN_FIELDS:
        if name in names:
            return names.index(name)
    cause = f"None of these fields ({fields[:60]}) names a mention's chain."
    raise InputError(cause, remedy="Call that one eid or GRP.", path=path, line=number)


class _Reader:
    def __init__(self, path: Path, name: str) -> None:
        self.path, self.draft = path, Draft(name)
        self.open: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self.lines: list[int] = []
        self.space = True
        self.contraction = (0, "", 0, 0)  # Its last token, its form, and its offsets.

    def error(self, cause: str, remedy: str, line: int) -> InputError:
        return InputError(cause, remedy=remedy, path=self.path, line=line)

    def row(self, line: str, number: int, field: int | None) -> None:
        cells = [cell.strip() for cell in line.split("\t")] if "\t" in line else line.split()
        # A CoNLL-2012 line starts with a name and two numbers, and so may a numeral's line in CoNLL-U.
        numbered = _TOKEN_ID.fullmatch(cells[0])
        counted = len(cells) >= 5 and cells[1].isdecimal() and cells[2].isdecimal()
        if counted and not (numbered and len(line.rstrip().split("\t")) in (10, 15)):
            form = _SPOKEN.get(cells[3]) or unescaped(cells[3])
            self.draft.tokens.append(Token(form, *self.draft.write(form)))
            self.brackets(cells[-1], number, 0)
            return
        while len(cells) > 10 and not cells[-1]:
            cells.pop()
        if not numbered or len(cells) < 10 or not cells[1]:
            raise self.error("This line is not a token.", _LAYOUT, number)
        if numbered[1] == ".":
            self.brackets(_entity(cells[9]), number, field, empty=True)
            return
        form, is_range = cells[1], numbered[1] == "-"
        if not is_range and int(cells[0]) != len(self.lines) + 1:
            cause = f"Token {cells[0]} stands where token {len(self.lines) + 1} should."
            raise self.error(cause, "Number each sentence from 1, with an empty line after it.", number)
        last, whole, start, end = self.contraction
        if is_range or int(cells[0]) > last:
            start, end = self.draft.write(form, self.space if len(cells) == 10 else None)
            self.space = "SpaceAfter=No" not in cells[9]
        elif whole.startswith(form) and (len(whole) == len(form)) == (int(cells[0]) == last):
            self.contraction = (last, whole[len(form) :], start + len(form), end)
            end = start + len(form)
        if is_range:
            self.contraction = (int(numbered[2]), form, start, end)
            return
        if cells[6] != "_" and not (cells[6].isdecimal() and len(cells[6]) < 9):
            raise self.error(f"The head {cells[6][:20]!r} is not a token's number.", _LAYOUT, number)
        lemma, tag, features, relation = ("" if cells[i] == "_" else cells[i] for i in (2, 3, 5, 7))
        head = -1 if cells[6] == "_" else int(cells[6]) - 1
        self.draft.tokens.append(Token(form, start, end, lemma, tag or cells[4].strip("_"), features, head, relation))
        self.lines.append(number)
        if len(cells) == 10:
            self.brackets(_entity(cells[9]), number, field)
        else:
            self.brackets(cells[-1], number, 0)

    def brackets(self, cell: str, number: int, field: int | None, empty: bool = False) -> None:
        """A bracket on an empty node opens at the next token and closes at the last."""
        if cell in ("", "_", "-", "*"):
            return
        if _BRACKET.sub("", cell):
            raise self.error(f"{cell[:40]!r} is not coreference.", "Write (3 and 3) around a mention, or (3).", number)
        end = len(self.draft.tokens)
        for opening, closes, closing in _BRACKET.findall(cell):
            chain = self.chain(opening or closing, field, number, opens=bool(opening))
            if opening:
                self.open[chain].append((end if empty else end - 1, number))
            if closes or closing:
                if not self.open[chain]:
                    cause = f"The mention of entity {chain[:40]} that closes here was never opened."
                    raise self.error(cause, "Add its opening bracket.", number)
                start, part = self.open[chain].pop()[0], _PART.search(chain)
                # A discontinuous mention stands where its first part does.
                if start < end and (not part or part[1] == "1"):
                    self.draft.mentions.append(Mention(start, end, _PART.sub("", chain)))

    def chain(self, bracket: str, field: int | None, number: int, *, opens: bool) -> str:
        """A closing bracket holds the chain alone, or repeats the opening one."""
        values = bracket.split("-")
        if field is None:
            # With no header, the chain comes first unless that is a bare word before a number, as in person-1.
            field = int(len(values) > 1 and values[0].isalpha() and values[1].isdecimal())
        if not opens and len(values) == 1:
            return bracket
        if field >= len(values) or not values[field]:
            cause = f"The mention {bracket[:40]!r} names no chain in field {field + 1}, where global.Entity puts it."
            raise self.error(cause, "Correct the mention or that header.", number)
        return values[field]

    def end_sentence(self) -> None:
        if self.lines:
            tokens = self.draft.tokens[-len(self.lines) :]
            self.check_tree(tokens)
            self.draft.tokens[-len(self.lines) :] = universal(tokens)
        self.lines, self.contraction = [], (0, "", 0, 0)
        self.draft.end_sentence()

    def check_tree(self, tokens: list[Token]) -> None:
        visited = [-1] * len(tokens)
        for first in range(len(tokens)):
            i = first
            while i >= 0 and visited[i] < 0:
                visited[i], head = first, tokens[i].head
                if head >= len(tokens) or (head >= 0 and visited[head] == first):
                    cause = "This token's head is outside its sentence, or leads back to it."
                    raise self.error(cause, "Correct the seventh column.", self.lines[i])
                i = head

    def finish(self) -> Iterator[Document]:
        self.end_sentence()
        if unclosed := [(line, chain) for chain, starts in self.open.items() for _, line in starts]:
            line, chain = min(unclosed)
            cause = f"The mention of entity {chain[:40]} that opens here is never closed."
            raise self.error(cause, "Add its closing bracket.", line)
        if self.draft.tokens:
            yield self.draft.finish()


def _entity(cell: str) -> str:
    found = _ENTITY.search(cell) if "Entity=" in cell else None
    return found[1] if found else ""
