"""Reading wordnets, thesauri and lists of derivations."""

import io
import re
import tarfile
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wordcost.core.errors import InputError
from wordcost.core.text import fold
from wordcost.files.archive import DAMAGE, read_members
from wordcost.files.disk import decode

_TAGS = {"n": "N", "v": "V", "a": "A", "s": "A", "j": "A", "aj": "A", "r": "R", "av": "R"}
_THESAURUS_TAGS = {"Nom": "N", "Verbe": "V", "Adjectif": "A", "Adverbe": "R"}
_NEAR = {"@", "@i", "&", "$", "^", "\\", "*", ">", "+", "="}
# WordNet keeps the nouns of a domain together: animals, artefacts, the body, food, plants and substances.
_DOMAIN_STARTS = [1313093, 2665985, 4615866, 5216365, 5611302, 7555863, 7938773, 11529603]
_DOMAIN_STARTS += [13240514, 14580597, 15113229]
_DOMAINS = "-at-b-f-v-s-"


@dataclass
class Groups:
    """A word is related to the members of every group that it heads. Only a thesaurus is one-way."""

    heads: tuple[list[str], list[str]] = field(default_factory=lambda: ([], []))
    members: tuple[list[str], list[str]] = field(default_factory=lambda: ([], []))

    def add(self, group: str, heads: Sequence[str], members: Sequence[str]) -> None:
        """Add words to a group."""
        for (words, groups), new in ((self.heads, heads), (self.members, members)):
            words += new
            groups += [group] * len(new)


@dataclass
class Entries:
    """What has been read. `Lexicon` says what each part means; `senses` gives the domain of each sense of a word."""

    synonyms: Groups = field(default_factory=Groups)
    families: Groups = field(default_factory=Groups)
    near: Groups = field(default_factory=Groups)
    loose: Groups = field(default_factory=Groups)
    opposites: Groups = field(default_factory=Groups)
    defining: Groups = field(default_factory=Groups)
    tags: dict[str, str] = field(default_factory=dict)
    senses: dict[str, str] = field(default_factory=dict)

    def sense(self, words: Sequence[str], offset: int, tag: str) -> None:
        """Note that these words have the sense at this place in WordNet 3.0."""
        self.tag(words, tag)
        domain = _DOMAINS[bisect(_DOMAIN_STARTS, offset)] if tag == "N" else "-"
        for word in words:
            self.senses[word] = self.senses.get(word, "") + domain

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


def _wordnet(entries: Entries, line: str, _: list[str]) -> None:
    fields, _bar, gloss = line.partition(" | ")
    offset, _file, kind, size, *rest = fields.split()
    end = 2 * int(size, 16)
    words = [fold(word.partition("(")[0].replace("_", " ")) for word in rest[:end:2]]
    synset, pointers = offset + _TAGS[kind], rest[end + 1 : end + 1 + 4 * int(rest[end])]
    entries.synonyms.add(synset, words, words)
    entries.near.add(synset, (), words)
    entries.opposites.add(synset, (), words)
    entries.defining.add(synset, words, words + re.findall("[a-z]{3,}", gloss.partition('"')[0]))
    entries.sense(words, int(offset), _TAGS[kind])
    for k in range(0, len(pointers), 4):
        if pointers[k] in _NEAR:
            entries.near.add(target := pointers[k + 1] + _TAGS[pointers[k + 2]], words, ())
            if kind == "s" and pointers[k] == "&":
                entries.opposites.add(target, (), words)
        elif pointers[k] == "!":
            entries.opposites.add(pointers[k + 1] + _TAGS[pointers[k + 2]], words, ())


def _wolf(entries: Entries, line: str, _: list[str]) -> None:
    synset, kind, word, *_rest = line.split("\t")
    if kind.endswith("lemma"):
        entries.synonyms.add(synset, words := [_french(word)], words)
        entries.sense(words, int(synset[:-2]), _TAGS[synset[-1]])


def _thesaurus(entries: Entries, line: str, head: list[str]) -> None:
    """MyThes: `word|n`, and then n lines of a part of speech and synonyms. `head` holds the word between lines."""
    first, *rest = line.split("|")
    if len(rest) == 1 and rest[0].isdigit():
        head[0] = _french(first)
        entries.synonyms.add(head[0], head, ())
    elif rest and head[0]:
        entries.synonyms.add(head[0], (), list(map(_french, rest)))
        for name in first.strip("()").split():
            entries.tag(head, _THESAURUS_TAGS.get(name, ""))
    elif first.upper() != "UTF-8":
        raise ValueError(line)


def _catvar(entries: Entries, line: str, _: list[str]) -> None:
    members = [fold(member.partition("%")[0]).rsplit("_", 1) for member in line.split("#")]
    for word, kind in members:
        entries.tag([word], _TAGS[kind])
    if len(members) > 1:
        entries.families.add(line, words := [word for word, _kind in members], words)


def _morphynet(entries: Entries, line: str, _: list[str]) -> None:
    """A family is a word with those made from it by suffixes. A prefix can reverse the meaning."""
    base, derived, base_tag, derived_tag, _affix, kind = fold(line).split("\t")
    entries.tag([base], _TAGS.get(base_tag, ""))
    entries.tag([derived], _TAGS.get(derived_tag, ""))
    if kind == "suffix":
        entries.families.add(base, (base, derived), (base, derived))


def _ppdb(entries: Entries, line: str, _: list[str]) -> None:
    one, other = map(str.strip, fold(line).split("\t")[:2])
    entries.loose.add(one, (other,), (one,))


def _french(entry: str) -> str:
    return re.sub(r"'(?=\w)", "' ", fold(entry))


FORMATS: dict[str, tuple[tuple[str, ...], Callable[[Entries, str, list[str]], None]]] = {
    "wordnet": (("data.noun", "data.verb", "data.adj", "data.adv"), _wordnet),
    "catvar": ((".signed",), _catvar),
    "ppdb": ((".uniquepairs",), _ppdb),
    "wolf": ((".tab",), _wolf),
    "thesaurus": ((".dat",), _thesaurus),
    "morphynet": ((".tsv",), _morphynet),
}
