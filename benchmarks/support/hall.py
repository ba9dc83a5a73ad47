"""A shared server on loopback, and its memory and processor as Linux tells of them."""

import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.support import driving
from engines.runtime.cache import cache_folder
from engines.runtime.parallel import CORES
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


def processor() -> str:
    """Such as "2 cores of AMD EPYC at 2.6 GHz"."""
    lines = Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines()
    facts = {name.strip(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
    speed = f" at {float(facts['cpu MHz']) / 1000:.1f} GHz" if "cpu MHz" in facts else ""
    return f"{CORES} cores of {facts.get('model name', platform.machine())}{speed}"


@contextmanager
def shared_server(budget_mb: int, release: Path | None = None) -> Iterator[Hall]:
    """Having a public address makes it shared, though it listens only on loopback."""
    settings = {PUBLIC_URL: "http://localhost/", CLASS_CODE: NO_CODE, SERVER_MEMORY: str(budget_mb)}
    if release:  # two versions would replace each other's entries
        settings["STATELAB_CACHE"] = str(cache_folder("release"))
    with driving.server(settings, release) as server:
        yield Hall(*server)
