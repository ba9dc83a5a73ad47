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
# The milliseconds until the controls work, and until the main picture is drawn and the run is past its step 0.
_NOTE_START_UP = """window.startUp = new Promise(done => {
    let usable;
    new MutationObserver(() => {
        const bar = document.querySelector('.lab-transport[data-state]');
        if (bar) usable ??= performance.now();
        if (bar?.dataset.step > 0 && document.querySelector('[data-panel$=-%s][data-frames]'))
            done([usable, performance.now()]);
    }).observe(document, {subtree: true, attributeFilter: ['data-step', 'data-frames']}); })"""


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
    """Seconds for a new server to listen; then from opening the page to its controls, and to training on show."""
    page = browser.new_page(viewport=driving.LAPTOP)
    page.add_init_script(_NOTE_START_UP % MAIN_PICTURE[name])
    launched = time.perf_counter()
    with driving.server(caches) as server:
        listening = time.perf_counter() - launched
        page.goto(f"{server.url}/{name}", wait_until="commit")
        usable, training = page.evaluate("startUp")
        page.wait_for_timeout(1000)  # lets the last cache be written
        page.close()
    return listening, usable / 1000, training / 1000


def live_view(browser: Any, url: str, name: str, speed: str) -> tuple[float, float]:
    """Frames a second, and the seconds from clicking Pause until the page says so."""
    page = opened(browser, url)
    wait_for_frame(page, name)
    page.get_by_label("Speed", exact=True).select_option(speed)
    before = int(panel(page, name).get_attribute("data-frames"))
    seconds = timed(lambda: page.wait_for_timeout(4000))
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
    heading("Live view", "Speed", "Frames a second", "Pause")
    for link, name, speed in (
        ("playground", "timeline", "normal"),
        ("classifier", "space", "normal"),
        (f"{LARGE}&rounds=100000", "space", "normal"),
        (f"{LARGE}&rounds=2000000", "space", "full"),
    ):
        rate, pause = live_view(browser, f"{url}/{link}", name, speed)
        row(f"`{link}`", speed, f"{rate:.1f}", f"{pause:.2f} s")
    heading("Change", "First new frame")
    for name, label, values in (
        ("playground", "Input and output lines", [f"0110{'1' * n}\n0011{'0' * n}" for n in range(TURNS)]),
        ("playground", "Entropy weight", [f"0.{n + 1}" for n in range(TURNS)]),
        ("words", "Specificity s", [f"{n + 6}" for n in range(TURNS)]),
        ("classifier", "Margin T", [f"{n + 2}0" for n in range(TURNS)]),
    ):
        row(f"{name}: {label}", f"{change(browser, f'{url}/{name}', label, values, MAIN_PICTURE[name]):.2f} s")


def start_ups(browser: Any) -> None:
    heading("Page", "Caches", "Server listens", "Page usable", "Training on show")
    for name in MAIN_PICTURE:
        with tempfile.TemporaryDirectory() as folder:
            caches = {"STATELAB_CACHE": folder, "NUMBA_CACHE_DIR": folder}
            row(name, "none", *(f"{s:.1f} s" for s in start_up(browser, name, caches)))
            warm = zip(*(start_up(browser, name, caches) for _ in range(TURNS)), strict=True)
            row(name, "warm", *(f"{median(seconds):.1f} s" for seconds in warm))


def main() -> None:
    with driving.chromium() as browser:
        with driving.server() as server:
            watching_cost(browser, server.url)
            responsiveness(browser, server.url)
        start_ups(browser)


if __name__ == "__main__":
    main()
