"""Thirty visitors train at once on one loopback server, then leave. It stops by itself within ten minutes."""

import asyncio
import json
import time
from typing import Any

import numpy as np
import psutil

from benchmarks import driving
from benchmarks.common import heading, row
from benchmarks.visitors import visiting

VISITORS = 30
# Page → the panels in view. The first is compared with the same seed run alone.
PAGES = {
    "playground": ["timeline", "soft", "hard", "curves", "outputs"],
    "words": ["space", "context", "histogram", "depth"],
    "classifier": ["accuracy", "included", "confusion", "space", "histogram"],
}


async def student(url: str, number: int, waits: dict[str, list[float]] | None) -> str:
    """Train to the end, using the controls throughout if `waits` is there to time them."""
    page = list(PAGES)[number % len(PAGES)]
    async with visiting(url, page, f"seed={number}") as visitor:
        if waits is None:
            await visitor.command("speed", "full")
        else:
            await visitor.look_at(PAGES[page])
            for action in ("pause", "step", "play", "rerun", "pause", "back", "play", "rerun", "pause", "play"):
                await asyncio.sleep(1 + number / VISITORS)
                started = time.perf_counter()
                await (visitor.rerun() if action == "rerun" else visitor.command(action))
                waits["a widget" if action == "rerun" else "play, pause or step"].append(time.perf_counter() - started)
        await visitor.until(lambda: visitor.status["finished"])
        await visitor.look_at([])
        await asyncio.sleep(0 if waits is None else 4)  # lets a frame in flight land
        visitor.panels = {}
        await visitor.look_at(PAGES[page][:1])
        await visitor.until(lambda: visitor.panels)
        assert not visitor.problems, visitor.problems
        return json.dumps(visitor.panels)


async def leaver(url: str, number: int) -> None:
    """Start a run that would take many minutes, and close the tab."""
    async with visiting(url, "words", f"seed={number}&rounds=10000000") as visitor:
        await visitor.command("speed", "full")
        await asyncio.sleep(5)


async def lesson(server: driving.Server) -> None:
    process, peak = psutil.Process(server.pid), 0
    waits: dict[str, list[float]] = {"play, pause or step": [], "a widget": []}
    started = time.perf_counter()
    crowd: Any = asyncio.gather(*(student(server.url, number, waits) for number in range(VISITORS)))
    while not crowd.done():
        peak = max(peak, process.memory_info().rss)
        await asyncio.sleep(0.2)
    together, seconds = crowd.result(), time.perf_counter() - started

    await asyncio.gather(*(leaver(server.url, number) for number in range(VISITORS)))
    left = time.perf_counter()
    while process.cpu_percent(0.5) > 5 and time.perf_counter() - left < 60:
        pass
    idle = time.perf_counter() - left
    alone = [await student(server.url, number, None) for number in range(VISITORS)]

    heading(f"{VISITORS} visitors at once", "Measured")
    row("All finished, with no error, after", f"{seconds:.0f} s")
    row(
        "Results equal to the same seed alone",
        f"{sum(a == b for a, b in zip(together, alone, strict=True))} of {VISITORS}",
    )
    for name, times in waits.items():
        row(f"Answer to {name}: 95th percentile, worst", f"{np.quantile(times, 0.95):.2f} s, {max(times):.2f} s")
    row("Peak memory", f"{peak / 2**30:.1f} GB")
    row("Idle after all leave in mid-run", f"{idle:.1f} s")


def main() -> None:
    with driving.server() as server:
        asyncio.run(asyncio.wait_for(lesson(server), 600))


if __name__ == "__main__":
    main()
