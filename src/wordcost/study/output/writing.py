"""Putting a study's outputs in place: all of them together, or none."""

import json
import logging
import os
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from wordcost.core.errors import InputError
from wordcost.core.storage import digest, digest_file
from wordcost.results.study import FILE_NAME, StudyRecord

log = logging.getLogger("wordcost")
_STAGING = ".wordcost-unfinished-"
_FOLDERS = ("tables", "figures", "methods", "r")
_AT_THE_TOP = ("report.html", "manifest.json")


def check_folder(folder: Path) -> None:
    """Stop now, and not after the slow work, if nothing can be written there."""
    existing = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        cause = "This is not a folder that can be written to."
        raise InputError(cause, remedy="Choose another with --out.", path=existing)


def replace_outputs(folder: Path, record: StudyRecord, write: Callable[[Path], None]) -> dict[str, str]:
    """`write` makes the files in a hidden folder. They and results.json then take the place of the last run's.

    The checksum of each is returned.
    """
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with _locked(folder), _staging(folder) as staging:
            new, old = staging / "new", staging / "old"
            new.mkdir()
            write(new)
            files = sorted(path.relative_to(new).as_posix() for path in new.rglob("*") if path.is_file())
            (new / FILE_NAME).write_text(record.changed(files=files).to_json(), "utf-8")
            checksums = {name: digest_file(new / name) for name in [*files, FILE_NAME]}
            earlier = [
                name
                for name in dict.fromkeys([FILE_NAME, *_earlier_files(folder), *files])
                if (folder / name).is_file()
            ]
            _move_all(
                [
                    *((folder / name, old / name) for name in earlier),
                    *((new / name, folder / name) for name in [*files, FILE_NAME]),
                ],
                folder,
            )
            return checksums
    except OSError as error:
        cause = f"It cannot be written ({error.strerror or error})."
        raise InputError(
            cause, remedy="Choose a place that you can write to, with room to spare.", path=folder
        ) from None


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Two runs into one folder take turns. The lock is kept elsewhere, so that it leaves nothing among the results."""
    lock = FileLock(
        Path(tempfile.gettempdir()) / f"wordcost-{digest(str(Path.home()), str(folder.resolve()))[:20]}.lock"
    )
    try:
        lock.acquire(timeout=0)
    except Timeout:
        log.warning("Another run is writing to %s. This one waits, and will then replace its results.", folder)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    """Not a temporary directory, whose owner-only permissions its files would keep on Windows."""
    for abandoned in folder.glob(f"{_STAGING}*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    staging = folder / f"{_STAGING}{uuid.uuid4().hex[:12]}"
    staging.mkdir()
    try:
        yield staging
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _move_all(moves: list[tuple[Path, Path]], folder: Path) -> None:
    """If one file cannot be moved, as when a spreadsheet holds it open, those before it are moved back."""
    done: list[tuple[Path, Path]] = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)
            done.append((source, target))
    except BaseException as error:
        for before, after in reversed(done):
            after.replace(before)
        if not isinstance(error, OSError):
            raise
        raise InputError(
            f"It cannot be replaced ({error.strerror or error}), so the earlier results are left as they were.",
            remedy="Close it if it is open in another program, and run again: the slow work is cached.",
            path=min(moves[len(done)], key=lambda path: len(path.relative_to(folder).parts)),
        ) from None


def _earlier_files(folder: Path) -> list[str]:
    """What the last run wrote. The list is read from a file, so nothing outside its own folders is trusted."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        names = json.loads((folder / FILE_NAME).read_text("utf-8"))["files"]
        return [name for name in names if name in _AT_THE_TOP or Path(name).parent in map(Path, _FOLDERS)]
    return []
