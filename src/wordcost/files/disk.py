"""Bytes and text on disk: bounded reading, checksums and atomic writing."""

import codecs
import gzip
import hashlib
import os
import unicodedata
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from wordcost.core.errors import InputError, suggest

MAX_BYTES = 2**31


def cache_folder() -> Path:
    """Where downloads and the results of slow stages are kept."""
    return Path(os.environ.get("WORDCOST_CACHE") or platformdirs.user_cache_dir("wordcost")).expanduser()


def read_bytes(path: Path, *, limit: int = MAX_BYTES) -> bytes:
    """A file's content, decompressed if it is gzip."""
    try:
        too_large = path.stat().st_size > limit
        data = b"" if too_large else path.read_bytes()
        if data.startswith(b"\x1f\x8b"):
            with gzip.open(path) as stream:
                data = stream.read(limit + 1)
    except FileNotFoundError:
        raise missing_file(path) from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"The compressed file is damaged ({error}).", remedy="Copy it again.", path=path) from None
    except OSError as error:
        raise InputError(
            f"It cannot be read ({error.strerror}).", remedy="Name a file that you can open.", path=path
        ) from None
    if too_large or len(data) > limit:
        raise InputError(f"The file is over the limit of {limit // 2**20:,} MB.", remedy="Split it.", path=path)
    return data


def missing_file(path: Path) -> InputError:
    """The error for a path that leads nowhere."""
    neighbours = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
    hint = suggest(path.name, neighbours)
    return InputError("There is no such file.", remedy=hint if hint.endswith("?") else "Check the path.", path=path)


def decode(data: bytes, path: Path, encoding: str | None = None) -> str:
    """Text with composed accents and LF line ends. A byte-order mark outranks `encoding`."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif data.startswith(codecs.BOM_UTF8):
        encoding = "utf-8-sig"
    remedy = "Save it as UTF-8, or give its encoding (Excel on Windows writes cp1252)."
    try:
        text = data.decode(encoding or "utf-8")
    except LookupError:
        raise InputError(f"{encoding!r} is not an encoding.", remedy=remedy, path=path) from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"The file is not {encoding or 'UTF-8'} text.", remedy=remedy, path=path, line=line) from None
    if "\0" in text:
        raise InputError("The file is binary, or UTF-16 without its mark.", remedy=remedy, path=path)
    # Files joined end to end carry a mark in the middle; DOS tools end a file with Ctrl-Z.
    text = text.replace("\ufeff", "").removesuffix("\x1a")
    return unicodedata.normalize("NFC", text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n"))


def read_text(path: Path, *, encoding: str | None = None, limit: int = MAX_BYTES) -> str:
    """A text file's content, whatever its line ends, compression or byte-order mark."""
    return decode(read_bytes(path, limit=limit), path, encoding)


def digest(*parts: bytes | str | memoryview) -> str:
    """The SHA-256 of several parts, which tells where one ends and the next begins."""
    total = hashlib.sha256()
    for part in parts:
        total.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return total.hexdigest()


def digest_file(path: Path) -> str:
    """The SHA-256 of a file as it is stored."""
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except FileNotFoundError:
        raise missing_file(path) from None


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block finishes."""
    scratch = path.with_name(f".{uuid.uuid4().hex[:12]}-{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        scratch.replace(path)
    except OSError as error:
        raise InputError(
            f"It cannot be written ({error.strerror or error}).",
            remedy="Choose a place that you can write to, with room to spare.",
            path=path,
        ) from None
    finally:
        with suppress(OSError):
            scratch.unlink()
