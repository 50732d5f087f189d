"""The files of one format among those that a user names, and their text."""

import re
from collections.abc import Sequence
from pathlib import Path

from wordcost.core.errors import InputError, warn
from wordcost.files.disk import read_text
from wordcost.files.recognition import raw_format


def stem(path: Path) -> str:
    """A file's name without its ending, gzipped or not.

    >>> stem(Path("data/07.dat.gz"))
    '07'
    """
    return Path(path.name.removesuffix(".gz")).stem


def _suffix(path: Path) -> str:
    return Path(path.name.removesuffix(".gz")).suffix.lower()


def natural_order(path: Path) -> list[str]:
    """A key that sorts 2 before 10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", str(path))]


def find_files(paths: Sequence[Path], name: str, suffixes: Sequence[str]) -> list[Path]:
    """The files that are named, and in each folder those of the format `name`, with 2 before 10. Each comes once."""
    files = [file for path in paths for file in (_in_folder(path, name, suffixes) if path.is_dir() else [path])]
    # A file may lie beside its own gzipped copy.
    once: dict[Path, Path] = {}
    for file in files:
        once.setdefault(file.resolve().with_name(file.resolve().name.removesuffix(".gz")), file)
    return list(once.values())


def _in_folder(folder: Path, name: str, suffixes: Sequence[str]) -> list[Path]:
    """Folders within it are looked at only if it has no such file of its own, since they may hold pilots or copies."""
    for places in ("*", "*/*", "*/*/*"):
        visible = [
            path
            for path in sorted(folder.glob(places), key=natural_order)
            if path.is_file() and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        ]
        if files := [path for path in visible if _suffix(path) in suffixes or raw_format(path) == name]:
            endings = set(map(_suffix, files)) - {""}
            if others := [path.name for path in visible if _suffix(path) in endings and path not in files]:
                warn(
                    f"{len(others):,} files in {folder.name} are not in the format {name}, and are not read.",
                    quoting=f"Among them: {', '.join(others[:5])}.",
                )
            return files
    other = raw_format(folder)
    remedy = f"Its files have the format {other}." if other else "Name the folder that holds them, or each file."
    raise InputError(f"There is no file of the format {name} here.", remedy=remedy, path=folder)


def read_raw_text(path: Path, encoding: str | None) -> str:
    """A raw file's text."""
    return read_text(path, encoding=encoding)
