"""Many files as one input: a folder, a tar or zip archive, or a single file. Nothing is unpacked to disk."""

import gzip
import io
import lzma
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from wordcost.core.errors import InputError
from wordcost.files.disk import MAX_BYTES, check_size, read_bytes

# What zipfile, tarfile and their decompressors raise for damaged bytes. An offset or a name can be damaged too.
DAMAGE = (
    *(tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error),
    *(EOFError, OSError, OverflowError, RuntimeError, ValueError),
)


def read_members(path: Path, suffixes: tuple[str, ...]) -> Iterator[tuple[Path, bytes]]:
    """Each file's name for messages, and its content, in order of name.

    In a folder or an archive, only files that end in one of `suffixes` count. A single file always does.
    """
    if path.is_dir():
        inside = [file for file in sorted(path.rglob("*")) if _wanted(file.relative_to(path).as_posix(), suffixes)]
        files = list(filter(Path.is_file, inside))
        for file in files:
            check_size(file)
        yield from ((file, read_bytes(file)) for file in files)
        return
    data = read_bytes(path)
    if data[257:262] != b"ustar" and not data.startswith(b"PK\x03\x04"):
        yield path, data
        return
    room = MAX_BYTES
    try:
        for name, stream in _entries(data, suffixes):
            content = (gzip.GzipFile(fileobj=stream) if name.endswith(".gz") else stream).read(room + 1)
            room -= len(content)
            if room < 0:
                cause = f"Unpacked, the archive is over the limit of {MAX_BYTES // 2**20:,} MB."
                raise InputError(cause, remedy="Split it.", path=path)
            yield path / name.lstrip("/"), content
    except DAMAGE as error:
        raise InputError(f"The archive cannot be read ({error}).", remedy="Copy it again.", path=path) from None


def _entries(data: bytes, suffixes: tuple[str, ...]) -> Iterator[tuple[str, io.BufferedIOBase]]:
    if data.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(data)) as zipped:
            for name in sorted(zipped.namelist()):
                if _wanted(name, suffixes):
                    yield name, zipped.open(name)  # type: ignore[misc]
        return
    with tarfile.open(fileobj=io.BytesIO(data)) as tar:
        for member in sorted(tar, key=lambda member: member.name):
            if member.isfile() and _wanted(member.name, suffixes):
                yield member.name, tar.extractfile(member)  # type: ignore[misc]


def _wanted(name: str, suffixes: tuple[str, ...]) -> bool:
    """Hidden files include the twins that macOS adds to archives."""
    hidden = any(part.startswith((".", "__MACOSX")) for part in PurePosixPath(name).parts)
    return not hidden and name.lower().removesuffix(".gz").endswith(suffixes)
