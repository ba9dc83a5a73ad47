import threading
import time
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest

from engines import limits
from engines.errors import InputError
from engines.fsm.examples.tasks import TASKS
from engines.stream import Frame, Progress, last
from statelab.learners import LEARNERS
from statelab.runs.history import History, size_of
from statelab.runs.pool import WORKERS, Pool
from statelab.runs.run import LiveRun
from statelab.runs.source import UNEXPECTED
from statelab.web.state import visitor
from tests.support import assert_same


def settle(run):
    while run.due < float("inf"):
        run.work()


def frames(count):
    return (Frame(step=step, fraction=step / count, caption="") for step in range(count + 1))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "settings"),
    [("fsm", {"recipe": "post", "restarts": 1}), ("autoencoder", {"word": "cow"}), ("classifier", {"s": 3})],
)
def test_a_run_that_is_paused_stepped_rewound_and_resumed_equals_an_uninterrupted_one(corpus, name, settings):
    learner, data = LEARNERS[name], TASKS[0].traces if name == "fsm" else corpus
    config = learner.config.from_settings(settings)
    run = LiveRun(lambda _: learner.train(data, config), rate=50)
    while not (run.shown and run.shown.step):
        run.work()
    run.pause()
    paused = run.shown
    run.step(3)
    settle(run)
    assert run.history.frames.index(run.shown) == run.history.frames.index(paused) + 3
    run.seek(0)
    assert run.shown.step == 0
    run.set_speed("full")
    run.play()
    settle(run)
    assert run.finished
    assert_same(run.shown, last(learner.train(data, config)))


@pytest.mark.slow
def test_playing_spends_its_time_where_the_machine_changes(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr("statelab.runs.run.time", SimpleNamespace(monotonic=lambda: clock.now))
    learner, shown_at = LEARNERS["fsm"], {}
    run = LiveRun(lambda _: learner.train(TASKS[0].traces, learner.config(recipe="post", restarts=1)), rate=20)
    while not run.finished:
        clock.now = run.due
        run.work()
        shown_at[run.shown.step] = clock.now
    assert list(shown_at) == list(range(401))
    assert shown_at[60] > 60 / 20
    assert shown_at[400] - shown_at[60] < shown_at[60] / 4


def test_a_frame_that_arrives_after_pause_is_not_shown():
    def stream(_):
        for frame in frames(5):
            if frame.step == 2:
                run.pause()
            yield frame

    run = LiveRun(stream, rate=1000)
    settle(run)
    assert (run.shown.step, run.history.frames[-1].step) == (1, 2)


def test_reset_returns_to_the_first_frame_paused():
    settle(run := LiveRun(lambda _: frames(5), rate=1000))
    run.reset()
    settle(run)
    assert (run.shown.step, run.playing, len(run.history.frames)) == (0, False, 1)


@pytest.mark.parametrize(("error", "shown"), [(InputError("Do this."), "Do this."), (KeyError("secret"), UNEXPECTED)])
def test_errors_become_messages(error, shown):
    def start(_):
        raise error

    settle(run := LiveRun(start, rate=1))
    assert (run.error, run.playing) == (shown, False)


def test_history_keeps_to_its_budget_and_spreads_what_it_keeps():
    @dataclass(frozen=True, eq=False, kw_only=True)
    class Heavy(Frame):
        load: np.ndarray

    history = History(1_000_000)
    for step in range(500):
        history.add(Heavy(step=step, fraction=0, caption="", load=np.zeros(5000)))
    steps = [frame.step for frame in history.frames]
    assert sum(map(size_of, history.frames)) <= 1_000_000
    assert (steps[0], steps[-1]) == (0, 499)
    assert max(np.diff(steps)) <= 3 * 500 / len(steps)


def test_endless_jobs_do_not_starve_a_small_one():
    finished = threading.Event()

    def endless(_):
        while not finished.is_set():
            time.sleep(0.005)
            yield Progress("busy")

    def small(_):
        yield from frames(3)

    def owner(*runs):
        return SimpleNamespace(served=0.0, active_runs=lambda: runs)

    run = LiveRun(small, rate=None)
    owners = [*(owner(LiveRun(endless, None), LiveRun(endless, None)) for _ in range(2 * WORKERS)), owner(run)]
    Pool(lambda: owners).wake()
    deadline = time.monotonic() + 60
    while not run.finished and time.monotonic() < deadline:
        time.sleep(0.01)
    finished.set()
    assert run.finished


def test_a_first_frame_is_made_while_all_workers_are_stuck_in_other_runs_and_later_frames_wait(monkeypatch):
    monkeypatch.setattr("statelab.runs.run._PROMPT", float("inf"))
    released, stuck, pictured = threading.Event(), threading.Semaphore(0), threading.Event()

    def endless(_):
        stuck.release()
        released.wait()
        yield from frames(1)

    def owner(run):
        return SimpleNamespace(served=0.0, active_runs=lambda: [run])

    owners = [owner(LiveRun(endless, None)) for _ in range(WORKERS)]
    pool = Pool(lambda: list(owners))
    pool.wake()
    assert all(stuck.acquire(timeout=60) for _ in range(WORKERS))
    slid, next_slid = LiveRun(lambda _: frames(3), rate=1e9), LiveRun(lambda _: pictured.set() or frames(3), rate=1e9)
    owners += [owner(slid), owner(next_slid)]
    pool.wake()
    has_come = pictured.wait(60)
    steps = [frame.step for frame in slid.history.frames]
    released.set()
    assert has_come
    assert steps == [0]


def test_a_run_that_hurries_is_awaited_until_it_has_trained_a_little(monkeypatch):
    monkeypatch.setattr("statelab.runs.run._PROMPT", float("inf"))
    run = LiveRun(lambda _: frames(9), rate=5)
    run.pause_at(5)
    while run.is_awaited:
        run.work()
    assert run.shown.step == 1


def test_a_first_frame_that_turns_out_to_take_long_loses_its_place():
    run = LiveRun(lambda _: frames(1), rate=5)
    assert run.is_awaited
    run.began -= 60
    assert not run.is_awaited


def test_a_private_server_forgets_by_number_and_never_by_the_clock(monkeypatch):
    monkeypatch.setattr(visitor, "_visitors", {})
    guests = [visitor.admit() for _ in range(visitor.MOST_ABSENT + 1)]
    for days, guest in enumerate(guests, start=1):
        guest.seen -= days * 24 * 3600
    visitor.tidy_up()
    assert visitor.everybody() == guests[:-1]


def test_on_a_shared_server_an_absent_visitors_runs_stop_and_are_later_forgotten(limit_runs):
    limit_runs(limits.PRIVATE.run_bytes, is_shared=True)
    guest = visitor.admit()
    guest.slots["page"] = visitor.Slot(None, LiveRun(lambda _: frames(3), rate=1))
    guest.seen -= 10
    visitor.tidy_up()
    assert visitor.find(guest.token) is guest
    assert guest.active_runs() == []
    guest.seen -= visitor.KEPT_AFTER_LEAVING
    visitor.tidy_up()
    assert visitor.find(guest.token) is None


def test_a_run_goes_to_a_step_and_waits_there():
    run = LiveRun(lambda _: (frame for frame in frames(100) if frame.step % 10 == 0), rate=1)
    for step in (40, 20, 70):
        run.pause_at(step)
        settle(run)
        assert (run.shown.step, run.playing) == (step, False)


def test_a_step_counts_the_same_when_it_comes_before_a_links_first_frame():
    run = LiveRun(lambda _: frames(5), rate=1000)
    run.pause_at(0)
    run.step()
    settle(run)
    assert run.shown.step == 1


def test_a_reopened_ending_plays_from_the_start_if_it_has_its_data():
    *_, ending = frames(5)
    run, frozen = (LiveRun(start, rate=1000, playing=False, first=ending) for start in (lambda _: frames(5), None))
    for each in (run, frozen):
        each.play()
        settle(each)
    assert [frame.step for frame in run.history.frames] == [0, 1, 2, 3, 4, 5]
    assert (frozen.frozen, frozen.shown) == (True, ending)
