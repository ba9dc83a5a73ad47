"""Records the runs that the home page replays, and films the README's GIF."""

import io
import json
from collections.abc import Callable, Sequence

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


def film_playground() -> None:
    images = []
    with driving.server() as server, driving.chromium() as browser:
        page = driving.new_context(browser).new_page()
        page.goto(f"{server.url}/playground")
        finish(page)
        for step in _STEPS:
            page.get_by_label("Rewind").fill(str(step))
            page.get_by_label("Rewind").blur()
            page.wait_for_selector(f'.lab-transport[data-step="{step}"]')
            driving.catch_up(page)
            images.append(Image.open(io.BytesIO(page.screenshot())))
    delays = [_DELAY] * (len(images) - 1) + [_LAST_DELAY]
    images[0].save(SITE / "docs" / "playground.gif", save_all=True, append_images=images[1:], duration=delays, loop=0)


if __name__ == "__main__":
    record_both()
    film_playground()
