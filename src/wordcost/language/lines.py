"""The lines of a model's text file, read a piece at a time, since published ones are larger than memory."""

import codecs
import gzip
import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import webencodings

from wordcost.core.errors import InputError
from wordcost.core.storage import missing_file
from wordcost.files.archive import DAMAGE

_PIECE = 2**20
_MAX_LINE = 2**22
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
ENCODING_REMEDY = "Save it as UTF-8, or give its encoding."


def is_undecodable(line: str) -> bool:
    """Whether a line from `read_lines` had bytes that are not of its encoding."""
    return not line.isascii() and bool(_ESCAPED_BYTE.search(line))


def encoding_of(path: Path, given: str | None) -> str | None:
    """The given encoding, unless the file is UTF-8: a text and its model come from different programs.

    The first piece that is not plain ASCII decides, since published models have a few damaged words.
    """
    if not given:
        return None
    try:
        "".encode(given)
    except LookupError:
        return given  # Reading will name it.
    for piece in _bytes(path):
        if b"\0" in piece or b"\x1b$" in piece:  # UTF-16, UTF-32 and ISO 2022 can be made of ASCII's bytes.
            return given
        if not piece.isascii():
            text = piece.decode("utf-8", "surrogateescape")
            n_beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
            return None if len(_ESCAPED_BYTE.findall(text)) < n_beyond_ascii / 2 else given
    return None


def read_lines(path: Path, encoding: str | None, remedy: str) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, with its number. `remedy` is for a file that is not text at all."""
    number, rest = 0, ""
    for piece in _text(path, encoding):
        if "\0" in piece or len(rest) > _MAX_LINE:
            raise InputError("The file is binary, or has no line ends.", remedy=remedy, path=path)
        *lines, rest = (rest + piece).split("\n")
        for line in lines:
            number += 1
            if line := line.strip(" \t\ufeff\x1a"):
                yield number, unicodedata.normalize("NFC", line)


def _text(path: Path, encoding: str | None) -> Iterator[str]:
    name, newlines = encoding or "UTF-8", io.IncrementalNewlineDecoder(None, translate=True)
    try:
        "".encode(name)  # Python also has codecs that are not for text, such as hex.
        codec = webencodings.Encoding(name, codecs.lookup(name))
        yield from map(newlines.decode, webencodings.iter_decode(_bytes(path), codec, "surrogateescape")[0])
    except LookupError:
        raise InputError(f"{encoding!r} is not an encoding.", remedy=ENCODING_REMEDY, path=path) from None
    except UnicodeError:
        raise InputError(f"The file is not {name} text.", remedy=ENCODING_REMEDY, path=path) from None
    yield "\n"


def _bytes(path: Path) -> Iterator[bytes]:
    """Decompressed, if the file is gzip or a zip archive of one file, as fastText's are."""
    try:
        with ExitStack() as stack:
            file = stack.enter_context(path.open("rb"))
            read: Callable[[int], bytes] = file.read
            start = file.peek(4)
            if start.startswith(b"\x1f\x8b"):
                read = stack.enter_context(gzip.open(file)).read
            elif start.startswith(b"PK\x03\x04"):
                archive = stack.enter_context(zipfile.ZipFile(file))
                read = stack.enter_context(archive.open(_only_member(archive, path))).read
            while piece := read(_PIECE):
                yield piece
    except FileNotFoundError:
        raise missing_file(path) from None
    except DAMAGE as error:
        if isinstance(error, OSError) and error.errno:
            cause = f"It cannot be read ({error.strerror})."
            raise InputError(cause, remedy="Name a file that you can open.", path=path) from None
        raise InputError(f"The compressed file is damaged ({error}).", remedy="Copy it again.", path=path) from None


def _only_member(archive: zipfile.ZipFile, path: Path) -> str:
    names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")]
    if len(names) != 1:
        raise InputError(f"The archive holds {len(names)} files.", remedy="Unpack it, and name one.", path=path)
    return names[0]
