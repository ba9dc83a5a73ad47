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
from statelab.figures.fsm import machines
from statelab.figures.panel import Panel, encode
from statelab.figures.tsetlin import words
from statelab.learners import AUTOENCODER, FSM
from statelab.paths import RECORDINGS, SITE

_FRAMES = 30
_STEPS = (*range(0, 60, 3), 70, 90, 120, 200, 400)  # the machine takes shape early on
_DELAY, _LAST_DELAY = 250, 3000  # milliseconds


def record(name: str, frames: Sequence[F], draw: Callable[[F], list[Panel]]) -> None:
    recording = [
        {"caption": frame.caption, "panels": [json.loads(encode(panel)) for panel in draw(frame)]} for frame in frames
    ]
    (RECORDINGS / f"{name}.json").write_text(json.dumps(recording, separators=(",", ":")), encoding="utf-8")


def record_both() -> None:
    traces = PostTask(0).load()
    run = snapshots(FSM.train(traces, FSM.config(recipe="post", restarts=1)))
    frames = [frame for frame in run if frame.step in _STEPS]
    record("machine", frames, lambda now: [machines.soft(now, traces.pairs[0], {}), machines.hard(now.machine)])
    rounds = list(snapshots(AUTOENCODER.train(REVIEWS.load(), AUTOENCODER.config())))
    record("word", spread(rounds[1:], _FRAMES), lambda now: [words.context(now)])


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
