"""How long the dashboard makes a visitor wait, measured in Chromium on the same machine as the server.

With --release, a checkout of an earlier version is measured beside this one, and the ratios are printed.
"""

import argparse
import asyncio
import itertools
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from benchmarks import classroom
from benchmarks.classroom import PAGES
from benchmarks.support import driving
from benchmarks.support.common import heading, row
from benchmarks.support.driving import along, slider
from benchmarks.support.visitors import visiting

LARGE = "words?vocabulary=40000&clauses=32"  # 80,000 literals
TURNS = 5
READING = 5  # seconds on the home page
_seeds = itertools.count()
MAIN_PICTURE = classroom.MAIN_PICTURE | {"patterns": "plane", "microscope": "clause-0"}
LINKS = {"microscope": "microscope?seed=0"}  # without a setting, it opens on a single automaton
SETTING = {"playground": "Entropy weight", "classifier": "Margin T"}  # and s on the other pages
TYPED = {"Entropy weight": (0.1, 0.2, 0.3, 0.4, 0.5), "Margin T": (20, 30, 40, 50, 60), "Specificity s": range(6, 11)}

# Presses Play or Pause, and gives the milliseconds until the page is in a state.
_PRESS_AND_WAIT = """state => new Promise(done => {
    const started = performance.now(), bar = document.querySelector('.lab-transport');
    new MutationObserver(() => bar.dataset.state === state && done(performance.now() - started))
        .observe(bar, {attributes: true});
    bar.querySelector('.lab-primary').click(); })"""
# The milliseconds until the controls work, and until the run is past its step 0 and the main picture has changed.
# The first that it draws may be of step 0, so only another one is sure to show training.
_NOTE_START_UP = """window.startUp = new Promise(done => {
    let usable, first;
    new MutationObserver((_, observer) => {
        const bar = document.querySelector('.lab-transport[data-state]');
        if (bar) usable ??= performance.now();
        const picture = JSON.stringify(document.querySelector('[data-panel$=-%s][data-frames]')?.panel);
        first ??= picture;
        if (bar?.dataset.step > 0 && picture && picture !== first) {
            observer.disconnect();
            done([usable, performance.now()]);
        }
    }).observe(document, {subtree: true, attributeFilter: ['data-step', 'data-frames']}); })"""
# The milliseconds from the next press of a key or of the mouse until the panel has painted a frame of a new run.
_NOTE_CHANGE = """panel => { window.change = new Promise(done => {
    const run = panel.run;
    let pressed;
    for (const kind of ['keydown', 'pointerdown'])
        addEventListener(kind, event => pressed ??= event.timeStamp, {once: true, capture: true});
    new MutationObserver(() => panel.run > run &&
        requestAnimationFrame(() => setTimeout(() => done(performance.now() - pressed)))
    ).observe(panel, {attributeFilter: ['data-frames']}); }) }"""
# Presses Play. For three seconds or to the run's end, counts the repaints at which the panel holds something new.
_COUNT_FRAMES = """panel => new Promise(done => {
    const bar = document.querySelector('.lab-transport'), started = performance.now();
    let frames = 0, shown = panel.panel;
    new MutationObserver(() => requestAnimationFrame(() => { frames += shown !== panel.panel; shown = panel.panel; }))
        .observe(panel, {attributeFilter: ['data-frames']});
    const stop = () => done(1000 * frames / (performance.now() - started));
    new MutationObserver(() => bar.dataset.state === 'finished' && stop()).observe(bar, {attributes: true});
    setTimeout(stop, 3000);
    bar.querySelector('.lab-primary').click(); })"""


class Version(NamedTuple):
    name: str
    checkout: Path

    def has(self, link: str) -> bool:
        return (self.checkout / "pages" / f"{link.partition('?')[0]}.py").exists()


class Bench(NamedTuple):
    browser: Any
    versions: Sequence[Version]  # this one comes last
    pages: Sequence[str]

    def wants(self, link: str) -> bool:
        return link.partition("?")[0] in self.pages

    @contextmanager
    def servers(self) -> Iterator[dict[Version, str]]:
        with ExitStack() as stack:
            yield {each: stack.enter_context(driving.server(checkout=each.checkout)).url for each in self.versions}

    @contextmanager
    def training(self, url: str) -> Iterator[Any]:
        """A page whose run has got past its step 0, so that all is compiled."""
        page = self.browser.new_page(viewport=driving.LAPTOP)
        page.goto(url, wait_until="commit")
        page.wait_for_selector("[data-panel][data-frames]", timeout=120_000)
        if page.locator(".lab-transport[data-state=paused]").count():
            page.locator(".lab-primary").click()
        page.wait_for_function("document.querySelector('.lab-transport').dataset.step > 0", timeout=120_000)
        yield page
        page.close()

    def heading(self, *names: str) -> None:
        heading(*names, *(version.name for version in self.versions), *["Ratio"] * (len(self.versions) > 1))

    def row(self, names: Sequence[str], found: Mapping[Version, float], style: str) -> None:
        """Each version's figure, and this one's over the release's."""
        figures = [style.format(found[version]) if version in found else "no such page" for version in self.versions]
        ratios = [f"{found[self.versions[-1]] / found[old]:.2f}" if old in found else "" for old in self.versions[:-1]]
        row(*names, *figures, *ratios)


def rewind(page: Any, speed: str) -> None:
    page.get_by_label("Reset", exact=True).click()
    page.get_by_label("Speed", exact=True).select_option(speed)
    page.wait_for_timeout(1000)  # lets the page's script catch up


def seconds_to_follow(page: Any, name: str, label: str, turn: int) -> float:
    """While a run plays, move the setting's slider; or, where there is none, enter a number in its box."""
    page.get_by_label("Reset", exact=True).click()
    page.get_by_label("Play", exact=True).click()
    has_slider, box = slider(page, label).count(), page.get_by_label(label, exact=True)
    if has_slider:
        page.mouse.move(*along(page, label, 0.15 + 0.1 * turn))
    else:
        box.fill(str(TYPED[label][turn]))
    page.wait_for_timeout(1000)
    driving.panel(page, MAIN_PICTURE[name]).evaluate(_NOTE_CHANGE)
    page.mouse.down() if has_slider else page.keyboard.press("Enter")
    seconds = page.evaluate("change") / 1000
    page.mouse.up()
    page.wait_for_timeout(500)
    return seconds


def changes(bench: Bench) -> None:
    bench.heading("A setting changed, to the first new frame")
    with bench.servers() as servers:
        for name in bench.pages:
            label, found = SETTING.get(name, "Specificity s"), {}
            for version in filter(lambda version: version.has(name), servers):
                with bench.training(f"{servers[version]}/{LINKS.get(name, name)}") as page:
                    found[version] = median(seconds_to_follow(page, name, label, turn) for turn in range(TURNS))
            bench.row([f"{name}: {label}"], found, "{:.3f} s")


def frames(bench: Bench) -> None:
    bench.heading("Frames a second", "Speed")
    views = (
        ("playground", "timeline", "normal"),
        ("words", "space", "normal"),
        ("classifier", "space", "normal"),
        ("patterns", "plane", "normal"),
        (f"{LARGE}&rounds=100000", "space", "normal"),
        (f"{LARGE}&rounds=2000000", "space", "full"),
    )
    with bench.servers() as servers:
        for link, name, speed in (view for view in views if bench.wants(view[0])):
            found = {}
            for version in filter(lambda version: version.has(link), servers):
                with bench.training(f"{servers[version]}/{link}") as page:
                    rewind(page, speed)
                    found[version] = driving.panel(page, name).evaluate(_COUNT_FRAMES)
                    page.get_by_label("Reset", exact=True).click()  # or it would train on for a while
            bench.row([f"`{link}`", speed], found, "{:.1f}")


def unseen(link: str) -> str:
    """With a seed of its own, since the server would not compute an earlier visitor's run again."""
    return f"{link}&seed={next(_seeds)}"


async def training_seconds(url: str, link: str, watched: bool) -> float:
    page, _, query = unseen(link).partition("?")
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


def watching_costs(bench: Bench, url: str, link: str) -> tuple[float, float, float]:
    """The seconds unwatched; and the change of speed with frames sent, and with Chromium drawing them."""
    with ThreadPoolExecutor(1) as aside:  # Playwright has this thread's event loop
        base, sent = (aside.submit(asyncio.run, training_seconds(url, link, on)).result() for on in (False, True))
    with bench.training(f"{url}/{unseen(link)}") as page:
        rewind(page, "full")
        drawn = page.evaluate(_PRESS_AND_WAIT, "finished") / 1000
    return base, base / sent - 1, base / drawn - 1


def watching(bench: Bench, turns: int = 3) -> None:
    """The versions and the three ways take turns, and each is compared with the unwatched run of its own turn."""
    heading("Full speed", "Version", "Unwatched", "Frames sent", "Drawn by Chromium on the same cores")
    with bench.servers() as servers:
        for link in filter(bench.wants, (f"{LARGE}&rounds=200000", "classifier?epochs=40")):
            found = [[watching_costs(bench, url, link) for url in servers.values()] for _ in range(turns)]
            for version, own in zip(servers, zip(*found, strict=True), strict=True):
                base, *costs = map(median, zip(*own, strict=True))
                row(f"`{link}`", version.name, f"{base:.1f} s", *(f"{cost:+.0%} speed" for cost in costs))


def start_up(
    bench: Bench, version: Version, name: str, caches: str, from_home: bool = False
) -> tuple[float, float, float]:
    """Seconds for a new server to listen; then from opening the page to its controls, and to training on show."""
    page = bench.browser.new_page(viewport=driving.LAPTOP)
    page.add_init_script(_NOTE_START_UP % MAIN_PICTURE[name])
    launched = time.perf_counter()
    with driving.server({"STATELAB_CACHE": caches, "NUMBA_CACHE_DIR": caches}, version.checkout) as server:
        listening = time.perf_counter() - launched
        if from_home:
            page.goto(server.url, wait_until="commit")
            page.get_by_role("heading").first.wait_for()
            page.wait_for_timeout(1000 * READING)
        page.goto(f"{server.url}/{name}", wait_until="commit")
        usable, training = page.evaluate("startUp")
        page.wait_for_timeout(1000)  # lets the last cache be written
        page.close()
    return listening, usable / 1000, training / 1000


def first_waits(bench: Bench, version: Version, name: str) -> dict[str, float]:
    """Seconds to training on show with empty caches, by where the clock starts. A server compiles before it listens."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as caches:  # a rehearsal may yet write there
        listening, _, at_once = start_up(bench, version, name, f"{caches}/at-once")
        *_, later = start_up(bench, version, name, f"{caches}/later", from_home=True)
    return {
        "opening the page": at_once,
        "launching the server": listening + at_once,
        f"opening the page after {READING} s on the home page": later,
    }


def first_run(bench: Bench, turns: int = 3) -> None:
    """The versions take turns."""
    bench.heading("The very first run, to training on show", "From")
    for name in filter(bench.wants, PAGES):
        found = defaultdict[str, defaultdict[Version, list[float]]](lambda: defaultdict(list))
        for version in [*bench.versions] * turns:
            for start, seconds in first_waits(bench, version, name).items():
                found[start][version].append(seconds)
        for start, waits in found.items():
            bench.row([name, start], {version: median(seconds) for version, seconds in waits.items()}, "{:.1f} s")


def warm_starts(bench: Bench) -> None:
    heading("With warm caches", "Version", "Server listens", "Page usable", "Training on show")
    for name in filter(bench.wants, PAGES):
        for version in bench.versions:
            with tempfile.TemporaryDirectory() as caches:
                _, *warm = (start_up(bench, version, name, caches) for _ in range(1 + TURNS))
            row(name, version.name, *(f"{median(seconds):.1f} s" for seconds in zip(*warm, strict=True)))


PARTS: dict[str, Callable[[Bench], None]] = {
    "changes": changes,
    "frames": frames,
    "watching": watching,
    "first-run": first_run,
    "warm-starts": warm_starts,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", type=Path, help="a checkout to compare with")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--pages", nargs="+", choices=MAIN_PICTURE, default=list(MAIN_PICTURE))
    given = parser.parse_args()
    release = [Version("Release", given.release)] if given.release else []
    with driving.chromium() as browser:
        bench = Bench(browser, [*release, Version("Now", Path(__file__).parent.parent)], given.pages)
        for part in given.parts:
            PARTS[part](bench)


if __name__ == "__main__":
    main()
