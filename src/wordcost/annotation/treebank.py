"""Treebank files: Penn-style brackets and the French Treebank's XML, alone, in a folder or in an archive."""

import unicodedata
from pathlib import Path
from xml.etree import ElementTree

from wordcost.annotation.markup import parse_xml
from wordcost.annotation.trees import MAX_DEPTH, Sentence, Tree, parse_brackets
from wordcost.core.errors import InputError
from wordcost.files.archive import read_members
from wordcost.files.disk import decode

SUFFIXES = (".xml", ".mrg", ".mrg.txt", ".mrg_strict", ".ptb", ".penn", ".tree", ".trees", ".parse")


def read_treebank(path: Path, encoding: str | None = None) -> list[Sentence]:
    """The sentences of one file, or of every treebank file in a folder or archive."""
    sentences = []
    for file, data in read_members(path, SUFFIXES):
        is_xml = data.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<")
        sentences += _read_xml(data, file) if is_xml else parse_brackets(decode(data, file, encoding), file)
    if not sentences:
        remedy = f"Give XML with SENT elements, or bracketed trees, in files that end in {', '.join(SUFFIXES)}."
        raise InputError("There are no trees here.", remedy=remedy, path=path)
    return sentences


def _read_xml(data: bytes, path: Path) -> list[Sentence]:
    sentences = []
    for number, element in enumerate(parse_xml(data, path).iter("SENT"), 1):
        name = f"{path.name}:{element.get('nb', number)}"
        sentences.append(Sentence(name, _tree(element, path, name, 0), path))
    return sentences


def _tree(element: ElementTree.Element, path: Path, name: str, depth: int) -> Tree:
    """A `w` that contains others is a compound, whatever its attributes say."""
    text = " ".join("".join([element.text or "", *(child.tail or "" for child in element)]).split())
    is_word = element.tag == "w" and not len(element)
    if depth > MAX_DEPTH or (text and not is_word):
        cause = (
            f"Sentence {name} has text outside a word ({text[:40]!r})."
            if text
            else f"Sentence {name} is nested too deeply."
        )
        raise InputError(cause, remedy="Every word must be in a w element of its own.", path=path)
    tag = element.get("cat") or element.get("catint") or "X"
    if is_word:
        return Tree(tag, word=unicodedata.normalize("NFC", text))
    label = f"MW{tag}" if element.tag == "w" else "-".join(filter(None, [element.tag, element.get("fct")]))
    return Tree(label, tuple(_tree(child, path, name, depth + 1) for child in element))
