"""A lecture hall on one shared loopback server: half follow a lesson's link, and half have settings of their own.

All watch, and use a control every few seconds while they train. A slider is answered by its picture.
With --release, a checkout of an earlier version gets the same lecture first, and the ratios are printed.
"""

import argparse
import asyncio
import json
import random
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

from benchmarks.support.common import heading, row
from benchmarks.support.hall import Hall, processor, shared_server
from benchmarks.support.visitors import Visitor, visiting

BUDGET_MB = 3072
ARRIVING = 20  # seconds over which they open the link
BETWEEN_CONTROLS = (3, 9)  # seconds
# Page → the panels in view.
PAGES = {
    "playground": ["verdict", "tape", "timeline", "machine"],
    "words": ["result", "space", "clause", "context"],
    "classifier": ["verdict", "explanation", "accuracy", "space"],
}
MAIN_PICTURE = {"playground": "timeline", "words": "space", "classifier": "accuracy"}
TRANSPORT, SLIDER, WIDGET = "the transport", "a slider, until its first picture", "a widget"
ANY_CONTROL = "any control"
ACTIONS = ("pause", "step", "play", "widget", "slide away", "slide back", "pause", "back", "widget", "play")

Waits = dict[str, list[float]]  # the seconds, by the kind of control
Panels = dict[str, list[str]]


class Seat(NamedTuple):
    page: str
    query: str
    slider: str
    values: tuple[float, float]  # another one, and the link's
    result: str  # the panel that is compared with a run alone; it shows no earlier run


LESSON = Seat("classifier", "lesson=6-elimination&lesson_step=1", "s", (20, 50), "confusion")


def seat(number: int) -> Seat:
    own = [
        Seat("playground", f"seed={number}&lazy_bias=1", "lazy_bias", (2, 1), "hard"),
        Seat("words", f"seed={number}&s=5", "s", (2, 5), "context"),
        Seat("classifier", f"seed={number}&s=1", "s", (2, 1), "confusion"),
    ]
    return own[number // 2 % len(own)] if number % 2 else LESSON


async def use(visitor: Visitor, at: Seat, action: str, waits: Waits) -> None:
    """As in a browser, the page's script also runs when a slider is let go, and when the run comes to rest."""
    started = time.perf_counter()
    if action.startswith("slide"):
        await visitor.slide(at.slider, at.values[action == "slide back"])
        await visitor.until(lambda: visitor.shows_its_run(MAIN_PICTURE[at.page]))
        waits[SLIDER].append(time.perf_counter() - started)
    elif action != "widget":
        waits[TRANSPORT].append(await visitor.command(action))
    if action != "play":
        started = time.perf_counter()
        await visitor.rerun()
        waits[WIDGET] += [time.perf_counter() - started] * (action == "widget")


async def ending(visitor: Visitor, at: Seat, settling: float = 0) -> str:
    await visitor.until(lambda: visitor.status["finished"])
    await visitor.rerun()
    await visitor.look_at([])
    await visitor.command("pause")  # by its answer, the server has heard that nothing is in view
    await asyncio.sleep(settling)  # lets a frame in flight land
    visitor.panels = {}
    await visitor.look_at([at.result])
    await visitor.until(lambda: f"{at.page}-{at.result}" in visitor.panels)
    assert not visitor.problems, visitor.problems
    return json.dumps(visitor.panels[f"{at.page}-{at.result}"])


async def student(url: str, number: int, waits: Waits, in_view: Panels) -> str:
    at, chance = seat(number), random.Random(number)
    await asyncio.sleep(chance.uniform(0, ARRIVING))
    async with visiting(url, at.page, at.query) as visitor:
        await visitor.look_at(in_view[at.page])
        for action in ACTIONS:
            await asyncio.sleep(chance.uniform(*BETWEEN_CONTROLS))
            await use(visitor, at, action, waits)
        return await ending(visitor, at, settling=4)


async def alone(url: str, at: Seat) -> str:
    async with visiting(url, at.page, at.query) as visitor:
        await visitor.command("speed", "full")
        return await ending(visitor, at)


async def introduce(url: str) -> None:
    """The lecturer shows each page first, with other seeds, so the server has loaded its code."""
    for at in (seat(1001), seat(1003), seat(1005), LESSON._replace(query="preset=quick&s=50&epochs=1&seed=1000")):
        await alone(url, at)


async def leaver(url: str, number: int) -> None:
    """Start a run that would take many minutes, and close the tab."""
    async with visiting(url, "words", f"seed={number}&rounds=10000000") as visitor:
        await visitor.command("speed", "full")
        await asyncio.sleep(5)


async def lecture(hall: Hall, title: str, visitors: int, in_view: Panels) -> tuple[list[str], Waits]:
    """Returns each visitor's result, and how long they waited."""
    await introduce(hall.url)
    waits, started = defaultdict[str, list[float]](list), time.perf_counter()
    together = await asyncio.gather(*(student(hall.url, number, waits, in_view) for number in range(visitors)))

    heading(f"{title}: {visitors} visitors at once", "Measured")
    row("All finished, with no error, after", f"{time.perf_counter() - started:.0f} s")
    waits[ANY_CONTROL] = waits[TRANSPORT] + waits[SLIDER] + waits[WIDGET]
    for name in (ANY_CONTROL, TRANSPORT, SLIDER, WIDGET):
        times = np.array(waits[name])
        figures = f"{np.mean(times <= 1):.1%}, {np.quantile(times, 0.95):.2f} s, {times.max():.2f} s"
        row(f"Answer to {name}: within 1 s, 95th percentile, worst", figures)

    await asyncio.gather(*(leaver(hall.url, number) for number in range(visitors // 3)))
    left, process = time.perf_counter(), psutil.Process(hall.pid)
    while process.cpu_percent(0.5) > 10 and time.perf_counter() - left < 60:
        pass
    row("Idle after all leave in mid-run", f"{time.perf_counter() - left:.1f} s")
    row("Peak memory", f"{hall.peak_mb():,} MB")
    return together, waits


async def compare(hall: Hall, together: list[str]) -> None:
    """On a new server, where no run can follow one of the crowd's."""
    seats = [seat(number) for number in range(len(together))]
    results = {at: await alone(hall.url, at) for at in dict.fromkeys(seats)}
    equal = sum(result == results[at] for at, result in zip(seats, together, strict=True))
    row("Results equal to the same run alone", f"{equal} of {len(seats)}")


def panels_of(checkout: Path) -> Panels:
    """Another version has other panels in view, and its own benchmark lists them."""
    asking = "import json, benchmarks.classroom as its; print(json.dumps(its.PAGES))"
    return json.loads(subprocess.check_output([sys.executable, "-c", asking], cwd=checkout))


def measure(visitors: int, release: Path | None = None) -> Waits:
    title, in_view = ("Release", panels_of(release)) if release else ("Now", PAGES)
    with shared_server(BUDGET_MB, release) as hall:
        together, waits = asyncio.run(asyncio.wait_for(lecture(hall, title, visitors, in_view), 400))
    if not release:
        with shared_server(BUDGET_MB) as hall:
            asyncio.run(asyncio.wait_for(compare(hall, together), 200))
    return waits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=100)
    parser.add_argument("--release", type=Path, help="a checkout to compare with")
    given = parser.parse_args()
    print(f"Processor: {processor()}", flush=True)
    before = measure(given.visitors, given.release) if given.release else None
    now = measure(given.visitors)
    if before:
        heading("95th percentile of the answer to", "Release", "Now", "Ratio")
        for name in (ANY_CONTROL, TRANSPORT, SLIDER, WIDGET):
            old, new = (np.quantile(waits[name], 0.95) for waits in (before, now))
            row(name, f"{old:.2f} s", f"{new:.2f} s", f"{new / old:.2f}")


if __name__ == "__main__":
    main()
