"""Finding a public corpus's files: in a folder, in the local mirror, in the cache, or by a checked download."""

import hashlib
import io
import logging
import os
import re
import shutil
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from wordcost.core.errors import InputError, UnavailableError, warn
from wordcost.core.progress import track
from wordcost.core.storage import at_home, cache_folder, digest, writing
from wordcost.files.archive import DAMAGE, read_members
from wordcost.files.disk import read_bytes

log = logging.getLogger("wordcost")


@dataclass(frozen=True)
class Resource:
    """One file. If `url` is a zip archive the file is a member of it. `others` are copies known by other names.

    With `members`, `url` is a folder, whose files of those names are kept together in one archive. With `gather`,
    `url` is a zip archive, of whose files those are kept together whose paths match that regular expression.
    """

    name: str
    url: str
    sha256: str
    others: tuple[tuple[str, str], ...] = ()
    members: tuple[str, ...] = ()
    gather: str = ""

    def checksum(self, path: Path) -> str:
        """What `sha256` should equal. That of an archive of members does not depend on how it was packed."""
        if not self.members:
            return content_digest(path)
        if path.is_dir():
            return digest(*map(read_bytes, self.loose_members(path)))
        return digest(
            *(content for _, content in sorted((name.name, data) for name, data in read_members(path, ("",))))
        )

    def loose_members(self, folder: Path) -> list[Path]:
        """Those of its members that lie in a folder, gzipped or not, in order of name."""
        places = [[folder / name, folder / f"{name}.gz"] for name in sorted(self.members)]
        return [path for pair in places if (path := next(filter(Path.is_file, pair), None))]

    @property
    def is_zipped(self) -> bool:
        """Whether it is inside what the address gives."""
        return self.url.endswith(".zip") and not self.name.endswith(".zip")

    def is_published(self, path: Path) -> bool:
        """Whether a file is this one, or one of the known copies."""
        return self.checksum(path) in (self.sha256, *(sha256 for _, sha256 in self.others))


@dataclass(frozen=True)
class Dataset:
    """A public corpus. `folder` is its place in the mirror and in the cache."""

    name: str
    title: str
    folder: str
    licence: str
    citation: str
    resources: tuple[Resource, ...]

    def resource(self, name: str) -> Resource:
        """One of its files."""
        return next(resource for resource in self.resources if resource.name == name)

    def find(self, name: str, folder: Path | None = None) -> Path | None:
        """The file or the folder of its members, if already on this computer. Given `folder`, look nowhere else."""
        resource = self.resource(name)
        for root in [folder] if folder else self._roots():
            for spelling in (resource.name, *(other for other, _ in resource.others)):
                for pattern in (spelling, f"{spelling}.gz", f"*/{spelling}", f"*/{spelling}.gz"):
                    if found := sorted(root.glob(pattern)):
                        return found[0]
            if resource.members and len(resource.loose_members(root)) == len(resource.members):
                return root
        return None

    def get(self, name: str, folder: Path | None = None) -> Path:
        """The file, downloaded if need be. A local copy that is not the published one gets a warning."""
        resource, path = self.resource(name), self.find(name, folder)
        if path is None and folder:
            raise InputError(f"There is no {name} here.", remedy="Name the corpus's own folder.", path=folder)
        if path is not None and path != self._cached(name):
            if not resource.is_published(path):
                warn(f"{path.name} differs from the published file of {self.title}; it is read as it is.")
            return path
        if path is not None and _is_intact(resource, path):
            return path
        self._download(resource)
        return self._cached(name)

    def _cached(self, name: str) -> Path:
        return cache_folder() / "data" / self.folder / name

    def _roots(self) -> list[Path]:
        mirror = os.environ.get("WORDCOST_DATA")
        if mirror and not at_home(mirror).is_dir():
            raise InputError(f"WORDCOST_DATA is {mirror!r}, which is not a folder.", remedy="Correct it, or unset it.")
        return [*([at_home(mirror) / self.folder] if mirror else []), self._cached("")]

    def _download(self, resource: Resource) -> None:
        from wordcost.catalogue.transfer import Transfer

        log.warning("Downloading %s.\nLicence: %s\nPlease cite: %s", self.title, self.licence, self.citation)
        remedy = self._remedy(resource)
        with _unfinished(resource) as scratch, Transfer(remedy) as transfer:
            if _is_intact(resource, self._cached(resource.name)):  # Another run fetched it while this one waited.
                return
            urls = {name: f"{resource.url}/{quote(name)}" for name in resource.members} or {"": resource.url}
            names = track(urls, resource.name) if resource.members else urls
            fetched = {name: transfer.fetch(urls[name], scratch / digest(urls[name])[:32]) for name in names}
            try:
                self._keep(resource, fetched, scratch)
            except OSError:
                raise  # The cache's folder is at fault.
            except (*DAMAGE, KeyError):
                cause = f"{resource.url} is not the zip archive that holds {resource.name}, so nothing was kept."
                raise UnavailableError(cause, remedy=remedy) from None
            finally:
                shutil.rmtree(scratch, ignore_errors=True)

    def _keep(self, resource: Resource, fetched: dict[str, Path], scratch: Path) -> None:
        """Put what was downloaded in the cache, if all of it has the right checksums."""
        if resource.members:
            files = {resource: _pack(fetched)}
        elif resource.is_zipped:
            files = self._unpack(fetched[""], resource)
        else:
            files = {resource: fetched[""].read_bytes()}
        for one, content in files.items():
            (unchecked := scratch / "unchecked").write_bytes(content)
            if not _is_intact(one, unchecked):
                cause = f"{one.name} from {one.url} has the wrong checksum, so nothing was kept."
                raise UnavailableError(cause, remedy=self._remedy(one))
        for one, content in files.items():
            with writing(self._cached(one.name)) as path:
                path.write_bytes(content)

    def _remedy(self, resource: Resource) -> str:
        if resource.members:
            count = len(resource.members)
            what = f"pack the {count} files from {resource.url} in an archive named {resource.name}, and put that"
        elif resource.gather:
            what = f"pack the zip archive's files that match {resource.gather} as {resource.name}, and put that"
        elif resource.is_zipped:
            what = f"take {resource.name} out of the zip archive, and put it"
        else:
            what = f"put {resource.name}"
        return (
            f"Try again, which continues from here; or {what} in {self.folder} under a folder that WORDCOST_DATA names."
        )

    def _unpack(self, archive: Path, resource: Resource) -> dict[Resource, bytes]:
        with zipfile.ZipFile(archive) as opened:
            if resource.gather:
                return {resource: _gather(opened, resource.gather)}
            members = {Path(name).name: name for name in opened.namelist()}
            return {one: opened.read(members[one.name]) for one in self.resources if one.url == resource.url}


def _is_intact(resource: Resource, path: Path) -> bool:
    try:
        return resource.is_published(path)
    except InputError:  # It is absent, or a damaged archive.
        return False


@contextmanager
def _unfinished(resource: Resource) -> Iterator[Path]:
    """A folder for one download at a time, which outlasts a failure if anything arrived."""
    from filelock import FileLock

    folder = cache_folder() / "downloads" / digest(resource.url, *resource.members)[:16]
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            folder.mkdir(exist_ok=True)
            try:
                yield folder
            finally:
                with suppress(OSError):
                    folder.rmdir()
    except OSError as error:
        cause = f"The download cannot be saved ({error.strerror or error})."
        raise InputError(cause, remedy="Name a folder with room in WORDCOST_CACHE.", path=folder.parent) from None
    finally:
        with suppress(OSError):
            folder.with_suffix(".lock").unlink()


def _gather(zipped: zipfile.ZipFile, pattern: str) -> bytes:
    """A tar archive, packed so that the same files always give the same checksum."""
    packed = io.BytesIO()
    with tarfile.open(None, "w", packed, format=tarfile.USTAR_FORMAT) as tar:
        for name in sorted(filter(re.compile(pattern).search, zipped.namelist())):
            member = tarfile.TarInfo(PurePosixPath(name).name)
            member.size = zipped.getinfo(name).file_size
            tar.addfile(member, zipped.open(name))
    return packed.getvalue()


def _pack(files: dict[str, Path]) -> bytes:
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz", compresslevel=6) as archive:
        for name, path in files.items():
            archive.add(path, name)
    return packed.getvalue()


def content_digest(path: Path) -> str:
    """The SHA-256 of a file's content, whether or not it has been compressed since; or of a folder's files."""
    if path.is_dir():
        return digest(*(content for _, content in read_members(path, ("",))))
    return hashlib.sha256(read_bytes(path)).hexdigest()
