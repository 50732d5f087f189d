"""Where things are kept: the cache's folder, checksums, and writing a file whole or not at all."""

import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from wordcost.core.errors import InputError, suggest

# A file as a user names it.
Name = str | os.PathLike[str]


def at_home(path: Name) -> Path:
    """With ~ as the home folder. A name such as ~$times.xlsx is no user's, and stays as it is."""
    try:
        return Path(path).expanduser()
    except RuntimeError:
        return Path(path)


def cache_folder() -> Path:
    """Where downloads and the results of slow stages are kept."""
    return at_home(os.environ.get("WORDCOST_CACHE") or platformdirs.user_cache_dir("wordcost"))


def missing_file(path: Path) -> InputError:
    """The error for a path that leads nowhere."""
    neighbours = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
    hint = suggest(path.name, neighbours)
    return InputError("There is no such file.", remedy=hint if hint.endswith("?") else "Check the path.", path=path)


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
