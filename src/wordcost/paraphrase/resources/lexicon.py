"""Relations between words, from wordnets, thesauri and lists of derivations."""

import io
import re
import tarfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from sys import intern

import numpy as np

from wordcost.core.errors import InputError
from wordcost.core.text import fold
from wordcost.files.archive import DAMAGE, read_members
from wordcost.files.disk import decode

Forms = Sequence[str]
_TAGS = {"n": "N", "v": "V", "a": "A", "s": "A", "j": "A", "aj": "A", "r": "R", "av": "R"}
_THESAURUS_TAGS = {"Nom": "N", "Verbe": "V", "Adjectif": "A", "Adverbe": "R"}
_NEAR = {"@", "@i", "&", "$", "^", "\\", "*", ">", "+", "="}


class Relation:
    """A word is related to the members of every group that it heads. Only a thesaurus is one-way."""

    def __init__(self) -> None:
        # Tuples, because half a million lists would slow every garbage collection.
        self._heads: dict[str, tuple[str, ...]] = {}
        self._members: dict[str, tuple[str, ...]] = {}

    def __bool__(self) -> bool:
        return bool(self._heads)

    def __contains__(self, word: str) -> bool:
        return word in self._heads or word in self._members

    def add(self, group: str, heads: Iterable[str], members: Iterable[str]) -> None:
        """Add words to a group."""
        for index, words in ((self._heads, heads), (self._members, members)):
            for word in words:
                if group not in (known := index.get(word, ())):
                    index[word] = (*known, group)

    def between(self, ones: Sequence[Forms], others: Sequence[Forms]) -> np.ndarray:
        """Whether any form of each of `ones` leads to any form of each of `others`."""
        holders: dict[str, list[int]] = {}
        for j, forms in enumerate(others):
            for form in forms:
                for group in self._members.get(form, ()):
                    holders.setdefault(group, []).append(j)
        related = np.zeros((len(ones), len(others)), dtype=bool)
        for i, forms in enumerate(ones):
            for form in forms:
                for group in holders.keys() & self._heads.get(form, ()):
                    related[i, holders[group]] = True
        return related


@dataclass
class Lexicon:
    """`near` is one step away in WordNet, `loose` is PPDB, and `tags` gives a word's open classes."""

    synonyms: Relation = field(default_factory=Relation)
    families: Relation = field(default_factory=Relation)
    near: Relation = field(default_factory=Relation)
    loose: Relation = field(default_factory=Relation)
    tags: dict[str, str] = field(default_factory=dict)

    def tag(self, words: Iterable[str], tag: str) -> None:
        """Note that these words can have this part of speech."""
        for word in words:
            if tag not in (known := self.tags.get(word, "")):
                self.tags[word] = known + tag

    def read(self, name: str, path: Path) -> None:
        """Add a resource, whose name gives its format."""
        suffixes, add_line = FORMATS[name]
        n_lines, head = 0, [""]
        for file, data in _files(path, suffixes):
            for number, line in enumerate(decode(data, file).split("\n"), 1):
                try:
                    if line.strip() and not line.startswith(("#", "  ")):
                        add_line(self, line.rstrip(" "), head)
                        n_lines += 1
                except (ValueError, IndexError, KeyError):
                    remedy = "Name the file as it is published."
                    raise InputError(f"This is not a line of {name}.", remedy=remedy, path=file, line=number) from None
        if not n_lines:
            raise InputError(f"There are no entries of {name} here.", remedy="Check the path.", path=path)


def _files(path: Path, suffixes: tuple[str, ...]) -> Iterator[tuple[Path, bytes]]:
    """The files of a folder, an archive or a Debian package."""
    for file, data in read_members(path, suffixes):
        if not data.startswith(b"!<arch>\n"):
            yield file, data
            continue
        try:
            # Each member of a package has a header of 60 bytes, which starts with its name.
            with tarfile.open(fileobj=io.BytesIO(data[data.index(b"data.tar") + 60 :])) as tar:
                for member in tar:
                    if member.isfile() and member.name.endswith(suffixes):
                        yield file / member.name, tar.extractfile(member).read()  # type: ignore[union-attr]
        except DAMAGE:
            raise InputError("The package cannot be read.", remedy="Copy it again.", path=file) from None


def _wordnet(lexicon: Lexicon, line: str, _: list[str]) -> None:
    offset, _file, kind, size, *rest = line.partition(" | ")[0].split()
    end = 2 * int(size, 16)
    words = [fold(word.partition("(")[0].replace("_", " ")) for word in rest[:end:2]]
    synset, pointers = intern(offset + _TAGS[kind]), rest[end + 1 : end + 1 + 4 * int(rest[end])]
    lexicon.synonyms.add(synset, words, words)
    lexicon.near.add(synset, (), words)
    lexicon.tag(words, _TAGS[kind])
    for k in range(0, len(pointers), 4):
        if pointers[k] in _NEAR:
            lexicon.near.add(intern(pointers[k + 1] + _TAGS[pointers[k + 2]]), words, ())


def _wolf(lexicon: Lexicon, line: str, _: list[str]) -> None:
    synset, kind, word, *_rest = line.split("\t")
    if kind.endswith("lemma"):
        lexicon.synonyms.add(synset, words := [_french(word)], words)
        lexicon.tag(words, _TAGS[synset[-1]])


def _thesaurus(lexicon: Lexicon, line: str, head: list[str]) -> None:
    """MyThes: `word|n`, and then n lines of a part of speech and synonyms. `head` holds the word between lines."""
    first, *rest = line.split("|")
    if len(rest) == 1 and rest[0].isdigit():
        head[0] = _french(first)
        lexicon.synonyms.add(head[0], head, ())
    elif rest and head[0]:
        lexicon.synonyms.add(head[0], (), map(_french, rest))
        for name in first.strip("()").split():
            lexicon.tag(head, _THESAURUS_TAGS.get(name, ""))
    elif first.upper() != "UTF-8":
        raise ValueError(line)


def _catvar(lexicon: Lexicon, line: str, _: list[str]) -> None:
    members = [fold(member.partition("%")[0]).rsplit("_", 1) for member in line.split("#")]
    for word, kind in members:
        lexicon.tag([word], _TAGS[kind])
    if len(members) > 1:
        lexicon.families.add(line, words := [word for word, _kind in members], words)


def _morphynet(lexicon: Lexicon, line: str, _: list[str]) -> None:
    """A family is a word with those made from it by suffixes. A prefix can reverse the meaning."""
    base, derived, base_tag, derived_tag, _affix, kind = fold(line).split("\t")
    lexicon.tag([base], _TAGS.get(base_tag, ""))
    lexicon.tag([derived], _TAGS.get(derived_tag, ""))
    if kind == "suffix":
        lexicon.families.add(base, (base, derived), (base, derived))


def _ppdb(lexicon: Lexicon, line: str, _: list[str]) -> None:
    one, other = map(str.strip, fold(line).split("\t")[:2])
    lexicon.loose.add(intern(one), (other,), (one,))


def _french(entry: str) -> str:
    return re.sub(r"'(?=\w)", "' ", fold(entry))


FORMATS: dict[str, tuple[tuple[str, ...], Callable[[Lexicon, str, list[str]], None]]] = {
    "wordnet": (("data.noun", "data.verb", "data.adj", "data.adv"), _wordnet),
    "catvar": ((".signed",), _catvar),
    "ppdb": ((".uniquepairs",), _ppdb),
    "wolf": ((".tab",), _wolf),
    "thesaurus": ((".dat",), _thesaurus),
    "morphynet": ((".tsv",), _morphynet),
}
