"""XML files, for treebanks and for corpora of coreference alike."""

import codecs
import re
from pathlib import Path
from xml.etree import ElementTree

from wordcost.core.errors import InputError
from wordcost.files.disk import decode


def parse_xml(data: bytes, path: Path, encoding: str | None = None) -> ElementTree.Element:
    """The parser never fetches an entity. A byte-order mark outranks the file's own declaration."""
    declared = re.match(rb"\s*<\?xml[^>]*encoding=[\"']([\w-]+)", data.removeprefix(codecs.BOM_UTF8))
    text = decode(data, path, encoding or (declared[1].decode() if declared else None))
    try:
        return ElementTree.fromstring(re.sub(r"\A(\s*)<\?xml[^>]*>", r"\1", text))
    except ElementTree.ParseError as error:
        cause = f"The XML is not well formed ({error})."
        raise InputError(cause, remedy="Mend it, or copy it again.", path=path, line=error.position[0]) from None
