"""Finding a public corpus's files: in a folder, in the local mirror, in the cache, or by a checked download."""

import hashlib
import io
import logging
import os
import re
import tarfile
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from wordcost.core.errors import InputError, UnavailableError, warn
from wordcost.core.storage import cache_folder, digest, writing
from wordcost.files.archive import read_members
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
        return digest(
            *(content for _, content in sorted((name.name, data) for name, data in read_members(path, ("",))))
        )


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
        """The file, if it is already on this computer. Given a folder, look nowhere else."""
        resource = self.resource(name)
        for root in [folder] if folder else self._roots():
            for spelling in (resource.name, *(other for other, _ in resource.others)):
                for pattern in (spelling, f"{spelling}.gz", f"*/{spelling}", f"*/{spelling}.gz"):
                    if found := sorted(root.glob(pattern)):
                        return found[0]
        return None

    def get(self, name: str, folder: Path | None = None) -> Path:
        """The file, downloaded if need be. A local copy that is not the published one gets a warning."""
        resource, path = self.resource(name), self.find(name, folder)
        if path is None and folder:
            raise InputError(f"There is no {name} here.", remedy="Name the corpus's own folder.", path=folder)
        if path is not None and resource.checksum(path) in (
            resource.sha256,
            *(sha for _, sha in resource.others),
        ):
            return path
        if path is not None and path != self._cached(name):
            warn(f"{path.name} differs from the published file of {self.title}; it is read as it is.")
            return path
        self._download(resource)
        return self._cached(name)

    def _cached(self, name: str) -> Path:
        return cache_folder() / "data" / self.folder / name

    def _roots(self) -> list[Path]:
        mirror = os.environ.get("WORDCOST_DATA")
        if mirror and not Path(mirror).expanduser().is_dir():
            raise InputError(f"WORDCOST_DATA is {mirror!r}, which is not a folder.", remedy="Correct it, or unset it.")
        return [*([Path(mirror).expanduser() / self.folder] if mirror else []), self._cached("")]

    def _download(self, resource: Resource) -> None:
        import pooch
        import requests

        log.warning("Downloading %s.\nLicence: %s\nPlease cite: %s", self.title, self.licence, self.citation)
        pooch.get_logger().setLevel("WARNING")
        remedy = f"Try again, or put {resource.name} in {self.folder} under a folder that WORDCOST_DATA names."
        with tempfile.TemporaryDirectory() as scratch:

            def fetch(url: str) -> Path:
                return Path(
                    pooch.retrieve(url, None, digest(url), scratch, downloader=pooch.HTTPDownloader(timeout=60))
                )

            try:
                if resource.members:
                    files = {resource: _pack({name: fetch(f"{resource.url}/{name}") for name in resource.members})}
                elif resource.url.endswith(".zip"):
                    files = self._unpack(fetch(resource.url), resource)
                else:
                    files = {resource: fetch(resource.url).read_bytes()}
            except requests.HTTPError as error:
                status = getattr(error.response, "status_code", "an error")
                raise UnavailableError(
                    f"{resource.url} is not available (the server says {status}).", remedy=remedy
                ) from None
            except (requests.RequestException, zipfile.BadZipFile, KeyError) as error:
                cause = f"The download of {resource.url} failed or was cut off ({type(error).__name__})."
                raise UnavailableError(cause, remedy=remedy) from None
            for one, content in files.items():
                (unchecked := Path(scratch, "unchecked")).write_bytes(content)
                if one.checksum(unchecked) != one.sha256:
                    cause = f"{one.name} from {one.url} has the wrong checksum, so nothing was kept."
                    raise UnavailableError(cause, remedy=remedy)
        for one, content in files.items():
            with writing(self._cached(one.name)) as path:
                path.write_bytes(content)

    def _unpack(self, archive: Path, resource: Resource) -> dict[Resource, bytes]:
        with zipfile.ZipFile(archive) as opened:
            if resource.gather:
                return {resource: _gather(opened, resource.gather)}
            members = {Path(name).name: name for name in opened.namelist()}
            return {one: opened.read(members[one.name]) for one in self.resources if one.url == resource.url}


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
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name, path in files.items():
            archive.add(path, name)
    return packed.getvalue()


def content_digest(path: Path) -> str:
    """The SHA-256 of a file's content, whether or not it has been compressed since."""
    return hashlib.sha256(read_bytes(path)).hexdigest()
