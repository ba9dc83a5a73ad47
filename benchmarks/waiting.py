"""How long each feature keeps its user waiting, as a command, in Python and on its page. The worst come first.

A command or a script runs in a new process, on a terminal. Its longest silence is the longest time in which it printed
nothing. A page's is the longest in which nothing on it changed or moved. Compiled code is kept, so a first run on
a machine is slower. Nothing else that one job has cached helps the next.
"""

import argparse
import os
import pty
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import pairwise, product
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from playwright.sync_api import Error as PageError

from benchmarks.support.common import heading, row
from benchmarks.support.driving import Server, chromium, new_context, server, settle
from benchmarks.support.waiting_inputs import FILES, Inputs
from benchmarks.support.waiting_jobs import JOBS, Job
from engines.runtime.cache import cache_folder

WAYS, SIZES = ("command", "python", "page"), ("small", "large")
_PATIENCE = 120_000  # milliseconds
_COMPILED = ("numba", "executables", "jax")  # folders of the cache

_NOTE_CHANGES = """() => {
    window.changes = [performance.now()];
    const note = () => changes.push(performance.now());
    new MutationObserver(note).observe(document.body, {subtree: true, childList: true, characterData: true});
    setInterval(() => document.getAnimations().some(each => each.playState === "running") && note(), 100);
}"""


class Wait(NamedTuple):
    """In seconds."""

    result: float
    silence: float
    processor: float  # of a page, only the server's

    @classmethod
    def of(cls, signs_of_life: list[float], processor: float) -> "Wait":
        """The first sign is the start, and the last is the result."""
        silence = max(later - earlier for earlier, later in pairwise(signs_of_life))
        return cls(signs_of_life[-1] - signs_of_life[0], silence, processor)


class Failed(Exception):
    """A job did not come to its result."""


def use_as_cache(folder: Path) -> None:
    """It shares only the compiled code with the user's own cache."""
    for name in _COMPILED:
        (folder / name).symlink_to(cache_folder(name))
    os.environ["STATELAB_CACHE"] = str(folder)


def prepare(inputs: Inputs, names: Iterable[str]) -> None:
    """Make these files, and remove whatever earlier work has written or cached."""
    for name in names:
        inputs.path(name)
    for earlier in (*inputs.folder.glob("out*"), *Path(os.environ["STATELAB_CACHE"]).iterdir()):
        if earlier.is_file():
            earlier.unlink()
        elif earlier.name not in _COMPILED:
            shutil.rmtree(earlier)


def on_a_terminal(words: list[str], inputs: Inputs) -> Wait:
    """Run Python with these arguments, beside the files that they name."""
    prepare(inputs, FILES.keys() & set(re.findall(r"\w+\.\w+", " ".join(words))))
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "PYTHONPATH": str(Path.cwd())}
    times, printed, before = [time.perf_counter()], b"", os.times()
    command = [sys.executable, *words]
    with subprocess.Popen(command, stdout=terminal, stderr=terminal, cwd=inputs.folder, env=environment) as process:
        os.close(terminal)
        with suppress(OSError):  # which is how Linux says that a terminal has closed
            while printed_now := os.read(screen, 1 << 16):
                times.append(time.perf_counter())
                printed += printed_now
    os.close(screen)
    if process.returncode:
        raise Failed(printed[-500:].decode(errors="replace"))
    return Wait.of([*times, time.perf_counter()], sum(os.times()[2:4]) - sum(before[2:4]))


def as_command(job: Job, inputs: Inputs) -> Wait:
    return on_a_terminal(["-m", "statelab", *job.command.split()], inputs)


def in_python(job: Job, inputs: Inputs) -> Wait:
    return on_a_terminal(["-c", f"import statelab; statelab.{job.python}"], inputs)


def on_its_page(site: Server, browser: Any, job: Job, inputs: Inputs) -> Wait:
    """The clock starts once the page is open, and any run that the job needs has ended."""
    assert job.page

    def processor() -> float:
        return sum(psutil.Process(site.pid).cpu_times()[:4])

    prepare(inputs, job.page.files)
    with new_context(browser) as context:
        context.set_default_timeout(_PATIENCE)
        page = context.new_page()
        page.goto(f"{site.url}/{job.page.address}")
        settle(page)
        for step in job.page.before:
            step(page, inputs)
        before = processor()
        page.evaluate(_NOTE_CHANGES)
        for step in job.page.timed:
            step(page, inputs)
        changes = page.evaluate("[...changes, performance.now()]")
        return Wait.of([milliseconds / 1000 for milliseconds in changes], processor() - before)


@contextmanager
def timer(way: str) -> Iterator[Callable[[Job, Inputs], Wait]]:
    with ExitStack() as running:
        if way == "page":
            yield partial(on_its_page, running.enter_context(server()), running.enter_context(chromium()))
        else:
            yield as_command if way == "command" else in_python


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=JOBS, default=list(JOBS), metavar="FEATURE", help=", ".join(JOBS))
    parser.add_argument("--way", nargs="+", choices=WAYS, default=WAYS)
    parser.add_argument("--size", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()

    waits, failures = [], []
    with tempfile.TemporaryDirectory() as folder:
        for name in ("cache", *SIZES):
            Path(folder, name).mkdir()
        use_as_cache(Path(folder, "cache"))
        inputs = {size: Inputs(Path(folder, size), size == "large", given.seed) for size in SIZES}
        for way in given.way:
            with timer(way) as timed:
                for size, name in product(given.size, (name for name in given.only if getattr(JOBS[name], way))):
                    try:
                        wait = timed(JOBS[name], inputs[size])
                    except (Failed, PageError, TimeoutError) as problem:
                        failures.append(outcome := f"{name}, {way}, {size}: failed. {problem}")
                    else:
                        waits.append((wait, name, way, size))
                        outcome = f"{name}, {way}, {size}: {wait.result:.1f} s, {wait.processor:.1f} s of processor"
                    print(outcome, file=sys.stderr, flush=True)

    heading("Feature", "Way", "Input", "Seconds", "Longest silence", "Processor seconds")
    for wait, *what in sorted(waits, reverse=True):
        row(*what, *(f"{seconds:.1f}" for seconds in wait))
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main()
