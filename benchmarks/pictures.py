"""Records the runs that the home page replays, and takes the manual's pictures."""

import io
import json
from collections.abc import Callable, Sequence
from typing import Any

from PIL import Image

from benchmarks.support import driving
from benchmarks.support.driving import finish
from engines.stream import snapshots
from statelab.data.corpora import REVIEWS
from statelab.data.traces import PostTask
from statelab.figures.film import F, spread
from statelab.figures.fsm import machines, tapes
from statelab.figures.panel import Panel, encode, explained
from statelab.figures.tsetlin import words
from statelab.learners import AUTOENCODER, FSM
from statelab.paths import RECORDINGS, SITE

PICTURES = SITE / "docs" / "pictures"
_MAIN_AREA, _FILM_SIZE = (316, 60, 1366, 710), (840, 520)  # pixels
_FRAMES = 30
_STEPS = (*range(0, 60, 3), 70, 90, 120, 200, 400)  # the machine takes shape early on
_DELAY, _LAST_DELAY = 250, 3000  # milliseconds
_ON_GUESSES = (
    "It reads film reviews, and learns rules that guess from the other words whether “horror” is there. "
    "The longer a word's bar, the more the rules rely on it."
)


def record(name: str, frames: Sequence[F], draw: Callable[[F], list[Panel]]) -> None:
    """Each different panel is kept once, and a frame names its panels by number."""
    numbers: dict[str, int] = {}
    moments = [
        {"caption": frame.caption, "panels": [numbers.setdefault(encode(each), len(numbers)) for each in draw(frame)]}
        for frame in frames
    ]
    recording = {"frames": moments, "panels": [json.loads(panel) for panel in numbers]}
    (RECORDINGS / f"{name}.json").write_text(json.dumps(recording, separators=(",", ":")), encoding="utf-8")


def record_both() -> None:
    traces = PostTask(0).load()
    run = snapshots(FSM.train(traces, FSM.config(recipe="post", restarts=1)))
    frames = [frame for frame in run if frame.step in _STEPS]
    record("machine", frames, lambda now: [tapes.followed(now, traces, 0), machines.leading(now, traces.pairs[0], {})])
    rounds = list(snapshots(AUTOENCODER.train(REVIEWS.load(), AUTOENCODER.config())))
    record("word", spread(rounds[1:], _FRAMES), lambda now: [explained(words.context(now), _ON_GUESSES)])


def _screenshot(page: Any) -> Image.Image:
    driving.catch_up(page)
    page.mouse.move(0, 0)
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def _save(page: Any, name: str) -> None:
    _screenshot(page).quantize(dither=Image.Dither.NONE).save(PICTURES / f"{name}.png", optimize=True)


def _rewind(page: Any, step: int) -> None:
    """To the nearest step that the run has kept."""
    page.get_by_label("Rewind").fill(str(step))
    page.get_by_label("Rewind").blur()
    page.wait_for_timeout(_DELAY)


def _film(page: Any, name: str, steps: Sequence[int]) -> None:
    """A finished run from its start, without the sidebar and the menu."""
    images = []
    for step in steps:
        _rewind(page, step)
        images.append(_screenshot(page).crop(_MAIN_AREA).resize(_FILM_SIZE, Image.Resampling.LANCZOS))
    delays = [_DELAY] * (len(images) - 1) + [_LAST_DELAY]
    images[0].save(PICTURES / f"{name}.gif", save_all=True, append_images=images[1:], duration=delays, loop=0)


def take_pictures(page: Any, url: str) -> None:
    page.goto(f"{url}/playground")
    finish(page)
    _save(page, "playground")
    _film(page, "playground", _STEPS)
    _rewind(page, 12)
    tab = page.get_by_role("tab", name="Why descent works")
    tab.click()
    tab.evaluate("tab => tab.scrollIntoView()")
    _save(page, "descent")

    page.goto(f"{url}/classifier")
    finish(page)
    _save(page, "classifier")
    last = int(page.get_by_label("Rewind").get_attribute("max"))
    _film(page, "classifier", [round(last * (frame / 12) ** 2) for frame in range(13)])

    page.goto(f"{url}/microscope?view=automaton&paused_at=25")
    driving.wait_until(page, "paused")
    _save(page, "microscope")

    page.goto(f"{url}/playground?data=upload")
    uploader = page.get_by_test_id("stSidebar").locator("input[type=file]").first
    uploader.set_input_files(SITE / "examples" / "login_log.csv")
    finish(page)
    _save(page, "log")


if __name__ == "__main__":
    record_both()
    with driving.server() as server, driving.chromium() as browser:
        take_pictures(driving.new_context(browser).new_page(), server.url)
