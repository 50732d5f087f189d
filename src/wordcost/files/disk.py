"""Bytes and text on disk, read within a limit."""

import codecs
import gzip
import io
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import webencodings

from wordcost.core.errors import InputError
from wordcost.core.storage import missing_file

MAX_BYTES = 2**31
_ENCODING_REMEDY = "Save it as UTF-8, or give its encoding (Excel on Windows writes cp1252)."


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a failure to read or to decompress this file into an error with a remedy."""
    try:
        yield
    except FileNotFoundError:
        raise missing_file(path) from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"The compressed file is damaged ({error}).", remedy="Copy it again.", path=path) from None
    except OSError as error:
        raise InputError(
            f"It cannot be read ({error.strerror}).", remedy="Name a file that you can open.", path=path
        ) from None


def read_bytes(path: Path, *, limit: int = MAX_BYTES) -> bytes:
    """A file's content, decompressed if it is gzip."""
    with reading(path):
        check_size(path, limit=limit)
        with path.open("rb") as file:
            data = file.read() if path.is_file() else file.read(limit + 1)  # A pipe has no size.
        if data.startswith(b"\x1f\x8b"):
            with gzip.open(io.BytesIO(data)) as stream:
                data = stream.read(limit + 1)
    if len(data) > limit:
        raise too_large(path, limit)
    return data


def check_size(path: Path, *, limit: int = MAX_BYTES) -> None:
    """Stop, without reading it, if a file is over the limit as it is stored."""
    if path.is_file() and path.stat().st_size > limit:
        raise too_large(path, limit)


def too_large(path: Path, limit: int) -> InputError:
    """The error for a file beyond a limit."""
    return InputError(f"The file is over the limit of {limit // 2**20:,} MB.", remedy="Split it.", path=path)


def decode(data: bytes, path: Path, encoding: str | None = None) -> str:
    """Text with composed accents and LF line ends. A byte-order mark outranks `encoding`."""
    if data.startswith(b"PK\x03\x04"):
        cause = "This is a Word document, a workbook or a zip archive, and not plain text."
        raise InputError(cause, remedy="Save it as plain text (.txt, in UTF-8).", path=path)
    text = raw_text(data, path, encoding)
    if "\0" in text:
        raise InputError("The file is binary, or UTF-16 without its mark.", remedy=_ENCODING_REMEDY, path=path)
    return tidy(text)


def raw_text(data: bytes, path: Path, encoding: str | None = None) -> str:
    """The characters as they were saved."""
    name = encoding or "UTF-8"
    try:
        "".encode(name)  # Python also has codecs that are not for text, such as hex.
        return webencodings.decode(data, webencodings.Encoding(name, codecs.lookup(name)), "strict")[0]
    except LookupError:
        raise InputError(f"{encoding!r} is not an encoding.", remedy=_ENCODING_REMEDY, path=path) from None
    except UnicodeDecodeError as error:
        tried = error.encoding.upper() if error.encoding.startswith("utf") else name
        before = error.object[: error.start].decode(tried, "replace")
        line = tidy(before).count("\n") + 1
        raise InputError(f"The file is not {tried} text.", remedy=_ENCODING_REMEDY, path=path, line=line) from None


def tidy(text: str) -> str:
    """Compose accents, and end every line with LF."""
    # Files joined end to end carry a mark in the middle; DOS tools end a file with Ctrl-Z.
    text = text.replace("\ufeff", "").removesuffix("\x1a")
    return unicodedata.normalize("NFC", text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n"))


def read_text(path: Path, *, encoding: str | None = None, limit: int = MAX_BYTES) -> str:
    """A text file's content, whatever its line ends, compression or byte-order mark."""
    return decode(read_bytes(path, limit=limit), path, encoding)
