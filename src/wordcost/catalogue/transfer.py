"""Fetching an address into a file, through refusals and broken connections."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import requests
from requests.adapters import HTTPAdapter
from urllib3.exceptions import MaxRetryError
from urllib3.response import BaseHTTPResponse
from urllib3.util import Retry

from wordcost.core.errors import UnavailableError
from wordcost.core.progress import track
from wordcost.files.disk import MAX_BYTES

RETRIES = 5
# Seconds. The pause doubles with each failure, unless the server says how long to wait.
BACKOFF, LONGEST_WAIT, TIMEOUT = 1.0, 120, 60
_MEGABYTE = 2**20


class _Retry(Retry):
    def get_retry_after(self, response: BaseHTTPResponse) -> float | None:
        asked = super().get_retry_after(response)
        return asked and min(asked, LONGEST_WAIT)


class Transfer(requests.Session):
    """Downloads over one connection. `remedy` ends the message of any that fails."""

    def __init__(self, remedy: str) -> None:
        super().__init__()
        self.remedy = remedy
        # No connection at all most often means no network, which waiting does not mend.
        self.retry = _Retry(
            RETRIES,
            connect=2,
            backoff_factor=BACKOFF,
            status_forcelist=(408, 429, 500, 502, 503, 504),
            raise_on_status=False,
        )
        for scheme in ("http://", "https://"):
            self.mount(scheme, HTTPAdapter(max_retries=self.retry))
        # A range counts the bytes as they are sent, so they must be sent as they are stored.
        self.headers["Accept-Encoding"] = "identity"

    def fetch(self, url: str, target: Path) -> Path:
        """Download to `target`, unless it is there. What arrives of a broken transfer is kept, if it can be resumed."""
        part, retry = target.with_suffix(".part"), self.retry
        while not target.exists():
            before = _size(part)
            try:
                self._continue(url, part)
                part.replace(target)
            except requests.HTTPError as error:
                status = getattr(error.response, "status_code", "an error")
                cause = f"{url} is not available (the server says {status})."
                raise UnavailableError(cause, remedy=self.remedy) from None
            except _CutOffError:
                try:
                    retry = (self.retry if _size(part) > before else retry).increment()
                except MaxRetryError:
                    cause = f"The download of {url} was cut off {RETRIES + 1} times."
                    raise UnavailableError(cause, remedy=self.remedy) from None
                retry.sleep()
            except requests.RequestException as error:
                cause = f"The download of {url} failed ({type(error).__name__})."
                raise UnavailableError(cause, remedy=self.remedy) from None
        return target

    def _continue(self, url: str, part: Path) -> None:
        start = _size(part)
        with self.get(
            url, headers={"Range": f"bytes={start}-"} if start else {}, stream=True, timeout=TIMEOUT
        ) as reply:
            resumed = reply.status_code == 206 and reply.headers.get("Content-Range", "").startswith(f"bytes {start}-")
            if start and reply.status_code in (206, 416) and not resumed:
                part.unlink()
                self._continue(url, part)
                return
            reply.raise_for_status()
            length = reply.headers.get("Content-Length", "")
            megabytes = math.ceil(int(length) / _MEGABYTE) if length.isdigit() else None
            try:
                with part.open("ab" if resumed else "wb") as file:
                    for _ in track(_copy(reply, file), f"{url.rpartition('/')[2][:40]} (MB)", megabytes):
                        if max(file.tell(), (megabytes or 0) * _MEGABYTE) > MAX_BYTES:
                            cause = f"{url} is over the limit of {MAX_BYTES // _MEGABYTE:,} MB."
                            raise UnavailableError(cause, remedy="Check the address.")
            except requests.RequestException:
                if not resumed and (start or reply.headers.get("Accept-Ranges") != "bytes"):
                    part.unlink()
                raise _CutOffError from None


class _CutOffError(Exception):
    """A reply began and did not end."""


def _copy(reply: requests.Response, file: BinaryIO) -> Iterator[None]:
    """Write the reply's body, and yield at the start of each megabyte."""
    written = 0
    for chunk in reply.iter_content(2**13):
        if written == 0 or written // _MEGABYTE < (written + len(chunk)) // _MEGABYTE:
            yield
        written += file.write(chunk)


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
