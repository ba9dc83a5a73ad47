"""A shared server on loopback, and its memory as Linux counts it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.support import driving
from statelab.runs.sizing import SERVER_MEMORY
from statelab.web.server.access import CLASS_CODE, NO_CODE, PUBLIC_URL


class Hall(NamedTuple):
    url: str
    pid: int

    def _megabytes(self, name: str) -> int:
        status = Path(f"/proc/{self.pid}/status").read_text(encoding="ascii")
        return int(re.findall(rf"{name}:\s*(\d+) kB", status)[0]) // 1024

    def resident_mb(self) -> int:
        return self._megabytes("VmRSS")

    def peak_mb(self) -> int:
        """The kernel's own record, which misses no moment."""
        return self._megabytes("VmHWM")


@contextmanager
def shared_server(budget_mb: int) -> Iterator[Hall]:
    """Having a public address makes it shared, though it listens only on loopback."""
    settings = {PUBLIC_URL: "http://localhost/", CLASS_CODE: NO_CODE, SERVER_MEMORY: str(budget_mb)}
    with driving.server(settings) as server:
        yield Hall(*server)
