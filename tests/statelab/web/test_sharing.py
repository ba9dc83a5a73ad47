"""Identical runs are computed once, and each visitor still has theirs to themselves."""

import math
import weakref
from dataclasses import dataclass

import numpy as np
import pytest

from engines.errors import InputError
from engines.files.upload import Upload
from engines.stream import Frame, Progress, last
from statelab.data.corpora import ArtificialCorpus, CorpusFiles
from statelab.data.sets import held
from statelab.learners import AUTOENCODER
from statelab.runs import source
from statelab.runs.run import LiveRun
from statelab.web.state.visitor import Visitor
from statelab.web.ui import live
from statelab.web.ui.page import Page
from tests.support import as_csv, assert_same

STEPS = 20


@dataclass(frozen=True, eq=False, kw_only=True)
class Heavy(Frame):
    load: np.ndarray


class Lesson:
    """Counts the frames that are computed."""

    def __init__(self):
        self.computed = 0

    def start(self, _):
        for step in range(STEPS + 1):
            yield Progress("Training")
            self.computed += 1
            yield Heavy(step=step, fraction=step / STEPS, caption="", load=np.zeros(10_000, np.uint8))

    def open(self, rate=1e6, playing=False):
        return LiveRun(self.start, rate, playing, key=self)


def settle(*runs):
    for run in runs:
        while run.due < math.inf:
            run.work()


def steps(run):
    return [frame.step for frame in run.history.frames]


def test_a_class_computes_once_and_each_has_their_own_controls():
    lesson = Lesson()
    fast, paused, rewound = runs = [lesson.open() for _ in range(3)]
    fast.play()
    paused.pause_at(5)
    rewound.pause_at(12)
    settle(*runs)
    rewound.seek(3)
    assert [(run.shown.step, steps(run)[-1]) for run in runs] == [(STEPS, STEPS), (5, 5), (3, 12)]
    fast.reset()
    settle(latecomer := lesson.open(playing=True), fast)
    assert (steps(latecomer), steps(fast), paused.shown.step) == (list(range(STEPS + 1)), [0], 5)
    assert lesson.computed == STEPS + 1


def test_the_one_who_began_may_leave_and_the_last_frees_the_frames():
    lesson = Lesson()
    first, second = lesson.open(), lesson.open()
    first.pause_at(8)
    settle(first, second)
    first.close()
    second.play()
    settle(second)
    assert (steps(second), lesson.computed) == (list(range(STEPS + 1)), STEPS + 1)
    frame = weakref.ref(second.shown)
    second.close()
    assert frame() is None


def test_one_who_is_left_far_behind_still_sees_every_frame(monkeypatch):
    monkeypatch.setattr(source, "_WINDOW", 30_000)
    lesson = Lesson()
    settle(slow := lesson.open(), lesson.open(playing=True))
    slow.play()
    settle(slow)
    assert steps(slow) == list(range(STEPS + 1))


def test_a_batch_is_joined_where_it_stands():
    lesson = Lesson()
    settle(first := lesson.open(rate=None, playing=True), second := lesson.open(rate=None, playing=True))
    assert (second.shown, second.finished, lesson.computed) == (first.shown, True, STEPS + 1)


def test_runs_without_a_key_share_nothing():
    lesson = Lesson()
    settle(LiveRun(lesson.start, 1e6), LiveRun(lesson.start, 1e6))
    assert lesson.computed == 2 * (STEPS + 1)


@pytest.mark.parametrize("rate", [None, 1e6])
def test_a_failure_is_not_handed_to_a_later_visitor(rate):
    outcomes = [InputError("The download failed."), None]

    def start(_):
        if error := outcomes.pop(0):
            raise error
        yield Frame(step=0, fraction=1, caption="")

    settle(first := LiveRun(start, rate, key=start), second := LiveRun(start, rate, key=start))
    assert (first.error, second.error, second.finished) == ("The download failed.", None, True)


def test_a_follower_does_not_hold_a_worker_while_another_computes():
    def start(_):
        second.work()  # as another worker would, in the middle of this pull
        yield Frame(step=0, fraction=1, caption="")

    first, second = LiveRun(start, 1e6, key=start), LiveRun(start, 1e6, key=start)
    settle(first, second)
    assert first.shown is second.shown


@pytest.fixture
def open_page(monkeypatch):
    monkeypatch.setattr(live, "mount", lambda *_, **__: None)

    def train(spec, config, prepare=lambda page: None):
        prepare(page := Page(Visitor(), "words"))
        slot = live.train(page, AUTOENCODER, spec, config, rate=1e6).slot
        settle(slot.run)
        return slot

    return train


def test_pages_with_one_link_share_a_run_until_a_slider_moves(open_page):
    name, config = "builtin:artificial:examples=50", AUTOENCODER.config(word="a_1", rounds=50)
    mine, yours = (open_page(ArtificialCorpus().as_named(name), config) for _ in range(2))
    data, ending = ArtificialCorpus().as_named(name).load(), mine.run.shown
    assert yours.run.shown is ending
    assert yours.result().fingerprint == data.fingerprint
    mine.tune(config.with_settings(s=2), drag=1)
    settle(mine.run)
    assert yours.run.shown is ending
    assert_same(mine.run.shown, last(AUTOENCODER.train(data, config.with_settings(s=2))))


@pytest.mark.parametrize("prepare", [lambda page: setattr(page, "about", "a1b2"), lambda page: page.withhold("start")])
def test_nothing_from_an_upload_is_shared(open_page, corpus, prepare):
    spec = CorpusFiles(held([Upload("same.csv", as_csv(corpus).encode())]))
    mine, yours = (open_page(spec, AUTOENCODER.config(word="cow", rounds=50), prepare) for _ in range(2))
    assert mine.run.shown is not yours.run.shown
    assert mine.shared_as is None
