"""How long the dashboard makes a visitor wait, measured in Chromium on the same machine as the server."""

import asyncio
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from typing import Any

from benchmarks import driving
from benchmarks.classroom import PAGES
from benchmarks.common import heading, row
from benchmarks.driving import panel
from benchmarks.visitors import visiting

LARGE = "words?vocabulary=40000&clauses=32"  # 80,000 literals
TURNS = 5
MAIN_PICTURE = {"playground": "hard", "words": "space", "classifier": "accuracy"}

# Presses Play or Pause, and gives the milliseconds until the page is in a state.
_PRESS_AND_WAIT = """state => new Promise(done => {
    const started = performance.now(), bar = document.querySelector('.lab-transport');
    new MutationObserver(() => bar.dataset.state === state && done(performance.now() - started))
        .observe(bar, {attributes: true});
    bar.querySelector('.lab-primary').click(); })"""


def timed(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def wait_for_frame(page: Any, name: str, after_run: int = -1) -> None:
    script = (
        "([name, run]) => "
        "{ const p = document.querySelector(`[data-panel$='-${name}']`); return p?.dataset.frames && p.run > run }"
    )
    page.wait_for_function(script, arg=[name, after_run], timeout=120_000, polling=10)


def opened(browser: Any, url: str) -> Any:
    page = browser.new_page(viewport=driving.LAPTOP)
    page.goto(url, wait_until="commit")
    return page


def start_up(browser: Any, name: str, caches: dict[str, str]) -> tuple[float, float, float]:
    """Seconds for a new server to listen; then from opening the page to its controls, and to its first frame."""
    launched = time.perf_counter()
    with driving.server(caches) as server:
        started = time.perf_counter()
        page = opened(browser, f"{server.url}/{name}")
        page.wait_for_selector(".lab-transport[data-state]")
        usable = time.perf_counter() - started
        wait_for_frame(page, MAIN_PICTURE[name])
        first = time.perf_counter() - started
        page.wait_for_timeout(1000)  # lets the last cache be written
        page.close()
    return started - launched, usable, first


def live_view(browser: Any, url: str, name: str) -> tuple[float, float]:
    """Frames a second at full speed, and the seconds from clicking Pause until the page says so."""
    page = opened(browser, url)
    wait_for_frame(page, name)
    page.get_by_label("Speed", exact=True).select_option("full" if "rounds" in url else "normal")
    before = int(panel(page, name).get_attribute("data-frames"))
    seconds = timed(lambda: page.wait_for_timeout(5000))
    rate = (int(panel(page, name).get_attribute("data-frames")) - before) / seconds
    pause = page.evaluate(_PRESS_AND_WAIT, "paused") / 1000
    page.close()
    return rate, pause


def change(browser: Any, url: str, label: str, values: list[str], name: str) -> float:
    """Seconds from committing a new value to the first frame of the new run."""
    page, seconds = opened(browser, url), []
    wait_for_frame(page, name)
    for value in values:
        page.wait_for_timeout(1500)
        run, field = panel(page, name).evaluate("p => p.run"), page.get_by_label(label, exact=True)
        field.fill(value)
        started = time.perf_counter()
        field.blur()
        wait_for_frame(page, name, run)
        seconds.append(time.perf_counter() - started)
    page.close()
    return median(seconds)


async def training_seconds(url: str, link: str, watched: bool) -> float:
    page, _, query = link.partition("?")
    async with visiting(url, page, query) as visitor:
        await visitor.until(lambda: visitor.status.get("step"))
        await visitor.command("reset")
        await visitor.look_at(PAGES[page] if watched else [])
        await visitor.command("speed", "full")
        await asyncio.sleep(0.5)
        started = time.perf_counter()
        await visitor.command("play")
        await visitor.until(lambda: visitor.status["finished"])
        return time.perf_counter() - started


def seconds_in_chromium(browser: Any, url: str) -> float:
    """Timed inside the page, once it has settled, since Playwright's polling would be a cost of its own."""
    page = opened(browser, url)
    wait_for_frame(page, "space")
    page.get_by_label("Reset", exact=True).click()
    page.get_by_label("Speed", exact=True).select_option("full")
    page.wait_for_timeout(2000)
    seconds = page.evaluate(_PRESS_AND_WAIT, "finished") / 1000
    page.close()
    return seconds


def watching_cost(browser: Any, url: str) -> None:
    """The three ways take turns, and each is compared with the unwatched run of its own turn."""
    heading("Full speed", "Unwatched", "Frames sent", "Drawn by Chromium on the same cores")
    for link in (f"{LARGE}&rounds=200000", "classifier?epochs=40"):
        turns = []
        for _ in range(TURNS):
            with ThreadPoolExecutor(1) as aside:  # Playwright has this thread's event loop
                base, sent = (
                    aside.submit(asyncio.run, training_seconds(url, link, on)).result() for on in (False, True)
                )
            turns.append((base, base / sent - 1, base / seconds_in_chromium(browser, f"{url}/{link}") - 1))
        base, *changes = map(median, zip(*turns, strict=True))
        row(f"`{link}`", f"{base:.1f} s", *(f"{change:+.0%} speed" for change in changes))


def responsiveness(browser: Any, url: str) -> None:
    heading("Live view", "Frames a second", "Pause")
    for link, name in (("playground", "timeline"), (f"{LARGE}&rounds=2000000", "space")):
        rate, pause = live_view(browser, f"{url}/{link}", name)
        row(f"`{link}`", f"{rate:.1f}", f"{pause:.2f} s")
    heading("Change", "First new frame")
    for name, label, values in (
        ("playground", "Input and output lines", ["0110\n0011", "01101\n00110", "1100\n0101"]),
        ("playground", "Entropy weight", ["0.1", "0.2", "0.3"]),
        ("words", "Specificity s", ["2", "3", "4"]),
        ("classifier", "Margin T", ["20", "30", "40"]),
    ):
        row(f"{name}: {label}", f"{change(browser, f'{url}/{name}', label, values, MAIN_PICTURE[name]):.2f} s")


def start_ups(browser: Any) -> None:
    heading("Page", "Caches", "Server listens", "Page usable", "First frame")
    for name in MAIN_PICTURE:
        with tempfile.TemporaryDirectory() as folder:
            caches = {"STATELAB_CACHE": folder, "NUMBA_CACHE_DIR": folder}
            row(name, "none", *(f"{s:.1f} s" for s in start_up(browser, name, caches)))
            warm = zip(*(start_up(browser, name, caches) for _ in range(3)), strict=True)
            row(name, "warm", *(f"{median(seconds):.1f} s" for seconds in warm))


def main() -> None:
    with driving.chromium() as browser:
        with driving.server() as server:
            watching_cost(browser, server.url)
            responsiveness(browser, server.url)
        start_ups(browser)


if __name__ == "__main__":
    main()
