"""Fetching a file into the cache: checked against its SHA-256, and kept whole or not at all."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from engines.errors import InputError
from engines.runtime.cache import cache_folder
from engines.runtime.drafts import drafting
from engines.stream import Progress, Report

PATIENCE = 20.0  # seconds without a byte
_CHUNK_BYTES = 1 << 18


class Download(NamedTuple):
    title: str  # of the data that it is part of
    name: str  # in the cache
    url: str
    sha256: str

    @property
    def path(self) -> Path:
        return cache_folder("downloads") / self.name

    @property
    def is_cached(self) -> bool:
        """Whether there is a copy that this user may read. `fetch` finds out whether it is intact."""
        return os.access(self.path, os.R_OK)


def _chunks(download: Download, report: Report) -> Iterator[bytes]:
    import requests

    failed = f"{download.title} could not be downloaded"
    try:
        response = requests.get(download.url, stream=True, timeout=PATIENCE)
    except requests.Timeout as error:
        raise InputError(f"{failed}: its server did not answer. Try again, or upload a copy.") from error
    except requests.RequestException as error:
        raise InputError(f"{failed}: this computer seems to be offline. Connect, or upload a copy.") from error
    with response:
        if not response.ok:
            raise InputError(f"{failed}: its server gave error {response.status_code}. Try later, or upload a copy.")
        received, total = 0, int(response.headers.get("Content-Length", 0))
        try:
            for chunk in response.iter_content(_CHUNK_BYTES):
                received += len(chunk)
                report(Progress(f"Downloading {download.title}", min(received / total, 1) if total else None))
                yield chunk
        except requests.RequestException as error:
            raise InputError(f"{failed}: the transfer stopped part of the way. Try again.") from error


def _is_intact(download: Download) -> bool:
    try:
        with download.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == download.sha256
    except OSError:
        return False


def fetch(download: Download, report: Report) -> Path:
    """Where the file is. It is downloaded only if the cache has no intact copy."""
    if _is_intact(download):
        return download.path
    digest = hashlib.sha256()
    try:
        with drafting(download.path) as file:
            for chunk in _chunks(download, report):
                digest.update(chunk)
                file.write(chunk)
            if digest.hexdigest() != download.sha256:
                raise InputError(
                    f"The download of {download.title} did not match its checksum and was discarded. Try again."
                )
    except OSError as error:
        raise InputError(
            f"{download.title} cannot be kept in {download.path.parent}: {error.strerror}. "
            "Make room there, or name another folder in STATELAB_CACHE."
        ) from error
    return download.path
