"""Reading annotated documents from files, folders and archives, whatever their format."""

import re
from collections.abc import Iterable
from pathlib import Path

from wordcost.annotation.ancor import read_ancor
from wordcost.annotation.conll import read_conll
from wordcost.annotation.democrat import read_democrat
from wordcost.annotation.documents import Document
from wordcost.annotation.markup import parse_xml
from wordcost.core.errors import InputError
from wordcost.files.archive import read_members
from wordcost.files.disk import decode, read_bytes

SUFFIXES = (".conllu", ".conll", "_conll", ".conllx", ".xml")
_FORMATS = "Give CoNLL-U, CoNLL-2012, ANCOR's integrated XML, or a folder of DEMOCRAT's TEI with its -urs files."
_ANNOTATED = re.compile(r"\A\s*<[?A-Z]|^#\s*(begin document|newdoc)|^1\t(?:[^\t\n]*\t){5}[0-9_]+\t", re.MULTILINE)
_XML = re.compile(rb"[\xef\xbb\xbf\xff\xfe\0\s]*<")


def is_annotated(path: Path, encoding: str | None = None) -> bool:
    """Whether a path holds annotated documents, and not plain text or a table of words."""
    name = path.name.lower().removesuffix(".gz")
    if path.is_dir() or name.endswith((*SUFFIXES, ".tar", ".tgz", ".zip")):
        return True
    if name.endswith((".csv", ".tsv", ".xlsx", ".xls", ".parquet")):
        return False
    return bool(_ANNOTATED.search(decode(read_bytes(path), path, encoding)[:20_000]))


def read_documents(paths: Iterable[Path], encoding: str | None = None) -> list[Document]:
    """Every document, in the order of the paths and then of the names in each."""
    documents: list[Document] = []
    for path in paths:
        n_before = len(documents)
        members = dict(read_members(path, SUFFIXES))
        for name, data in members.items():
            if not _XML.match(data):
                documents += read_conll(decode(data, name, encoding), name)
            elif "-urs.xml" not in name.name:
                documents.append(_read_xml(name, members, encoding))
        if not any(document.sentences for document in documents[n_before:]):
            raise InputError("There are no annotated documents here.", remedy=_FORMATS, path=path)
    return documents


def _read_xml(path: Path, members: dict[Path, bytes], encoding: str | None) -> Document:
    root = parse_xml(members[path], path, encoding)
    if root.tag == "ANCOR":
        return read_ancor(root, path.name.removesuffix(".gz").removesuffix(".xml"))
    chains = path.with_name(path.name.replace(".xml", "-urs.xml"))
    if root.tag.endswith("TEI") and chains != path and (chains in members or chains.is_file()):
        return read_democrat(root, parse_xml(members.get(chains) or read_bytes(chains), chains, encoding), path)
    raise InputError("This XML is of no known kind.", remedy=_FORMATS, path=path)
