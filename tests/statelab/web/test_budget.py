"""The server's memory budget, with a make-believe memory and clock."""

import math
import threading
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from weakref import WeakSet

import pytest

from engines import limits
from engines.errors import InputError
from engines.files.upload import Upload
from engines.limits import MB
from engines.runtime import memo
from engines.runtime.parallel import thread_map
from engines.stream import Frame, Progress, snapshots
from statelab.data.corpora import LABELLED_CORPUS
from statelab.data.sets import DataSet, held
from statelab.experiments.batch import backends
from statelab.runs import process_memory, sizing
from statelab.runs.budget import BUDGET, LAPSE, LONGEST_WAIT, Budget, MemoryClaim
from statelab.runs.run import LiveRun
from statelab.web.state import making_room
from statelab.web.state.slot import Slot
from statelab.web.state.visitor import Visitor

LIMIT = 1000 * MB


class Block:
    def __init__(self, megabytes):
        self.size = megabytes * MB


@dataclass(frozen=True, eq=False, kw_only=True)
class Heavy(Frame):
    block: Block


class Server:
    """Its memory is the blocks that are alive, and each step of training takes a second."""

    def __init__(self):
        self.now, self.peak, self.blocks, self.visitors, self.starts = 0.0, 0, WeakSet(), [], 0

    def held(self):
        return sum(block.size for block in self.blocks)

    def allocate(self, megabytes):
        self.blocks.add(block := Block(megabytes))
        self.peak = max(self.peak, self.held())
        return block

    def train(self, working, frame, steps):
        self.starts += 1
        limits.check_memory((working + frame) * MB, "the size")
        yield Progress("Starting")
        _working = self.allocate(working)
        for step in range(steps + 1):
            self.now += 1
            yield Heavy(step=step, fraction=step / steps, caption="", block=self.allocate(frame))

    def visit(self, working=0, frame=0, steps=3, start=None):
        visitor, run = Visitor(), LiveRun(start or (lambda _: self.train(working, frame, steps)), rate=1e6)
        visitor.slots["page"], visitor.sockets = Slot(None, run), 1
        self.visitors.append(visitor)
        return run

    def turn(self, clicking=False):
        for visitor in self.visitors:
            visitor.touched = self.now if clicking else visitor.touched
            for run in visitor.runs:
                run.work()
        making_room.make_room(BUDGET, self.visitors)
        self.now += 0.5

    def until(self, condition, clicking=False):
        for _ in range(5000):
            if condition():
                return
            self.turn(clicking)
        pytest.fail("it never happened")


@pytest.fixture
def server(monkeypatch):
    server = Server()
    monkeypatch.setattr(time, "monotonic", lambda: server.now)
    monkeypatch.setattr(process_memory, "hand_back", lambda: None)
    monkeypatch.setattr(memo, "forget_unused", lambda seconds: None)
    for name, value in vars(Budget(LIMIT, server.held)).items():
        monkeypatch.setattr(BUDGET, name, value)
    yield server
    for visitor in server.visitors:
        visitor.forget_everything()


@pytest.mark.slow
@pytest.mark.parametrize("clicking", [False, True])
def test_twenty_large_runs_all_finish_in_turn_and_within_the_limit(server, clicking):
    runs, finished = [server.visit(working=300, frame=100) for _ in range(20)], {}
    server.turn()
    assert runs[-1].progress.note == "Waiting for memory: number 19 in the queue"
    server.until(lambda: finished.update({run: 1 for run in runs if run.finished}) or len(finished) == 20, clicking)
    assert list(finished) == runs
    assert server.peak <= LIMIT


def test_a_small_run_need_not_queue_behind_large_ones(server):
    _full = server.allocate(700)
    large, medium, small = (server.visit(working) for working in (400, 200, 50))
    server.until(lambda: small.finished)
    assert (large.shown, medium.shown) == (None, None)


def test_a_paused_run_gives_way_and_later_goes_on_from_where_it_was(server):
    _program = server.allocate(200)
    paused = server.visit(working=340, steps=6)
    server.until(lambda: paused.shown and paused.shown.step == 2)
    paused.pause()
    _more = server.allocate(100)
    other = server.visit(working=340)
    server.turn()
    assert other.shown is None
    server.until(lambda: other.finished)
    assert paused.shown.step == 2
    del _more
    paused.play()
    server.until(lambda: paused.finished)
    assert [frame.step for frame in paused.history.frames] == [2, 3, 4, 5, 6]
    assert server.peak <= LIMIT


def test_long_runs_take_turns_and_all_end(server):
    _program = server.allocate(200)
    long = server.visit(working=390, steps=400)
    server.until(lambda: long.shown)
    short = server.visit(working=390)
    server.until(lambda: short.finished, clicking=True)
    assert not long.finished
    server.until(lambda: long.finished, clicking=True)
    assert server.peak <= LIMIT


def test_a_run_whose_need_grows_waits_and_skips_no_frame(server):
    def growing(_):
        for step in range(4):
            limits.check_memory(step * 100 * MB, "the size")
            yield Frame(step=step, fraction=step / 3, caption="")

    full, run = server.allocate(850), server.visit(start=growing)
    server.until(lambda: server.now > 60, clicking=True)
    assert (run.shown.step, run.error) == (1, None)
    del full
    server.until(lambda: run.finished)
    assert [frame.step for frame in run.history.frames] == [0, 1, 2, 3]


def test_history_goes_first_then_results_and_data_last(server):
    idle = server.visit(frame=100)
    owner = server.visitors[0]
    owner.shelf.add(DataSet("mine", LABELLED_CORPUS, held([Upload("a.txt", b"a")]), LABELLED_CORPUS.options()))
    server.until(lambda: idle.finished)
    server.now += making_room.DATA_AFTER

    def press(megabytes):
        _pressure = server.allocate(megabytes)
        making_room.make_room(BUDGET, server.visitors)
        return len(idle.history.frames), len(owner.shelf)

    assert (press(500), idle.notice) == ((4, 1), "")
    assert press(800) == (1, 1)
    assert "frames before this one are gone" in idle.notice
    assert (press(950), owner.notice) == ((0, 1), "")
    assert "Start it again" in idle.notice
    assert idle.due == math.inf
    assert press(1100) == (0, 0)
    assert owner.notice.endswith("dropped: mine.")


def test_the_data_of_a_busy_visitor_stays_and_the_waiting_run_is_refused_in_the_end(server):
    _full, run = server.allocate(900), server.visit(working=200)
    shelf = server.visitors[0].shelf
    shelf.add(DataSet("mine", LABELLED_CORPUS, held([Upload("a.txt", b"a")]), LABELLED_CORPUS.options()))
    server.until(lambda: run.error)
    assert server.now > LONGEST_WAIT
    assert "Choose smaller settings" in run.error
    assert (len(shelf), BUDGET.first()) == (1, None)


def test_work_that_has_stopped_asking_leaves_the_queue_and_frees_its_claim(server):
    first, second, third = MemoryClaim(), MemoryClaim(), MemoryClaim()
    assert BUDGET.take(first, 600 * MB)
    BUDGET.rest(first, has_frame=False)
    assert not BUDGET.take(second, 600 * MB)
    server.now += 2 * LAPSE
    assert BUDGET.take(third, 600 * MB)


def test_work_in_one_go_waits_for_its_claim_also_from_other_threads(server):
    full, notes = [server.allocate(900)], []

    def wait(note):
        notes.append(note)
        full.clear()

    both = threading.Barrier(2)
    with BUDGET.serving(wait):
        limits.check_reading("a.csv", 20 * MB)
        listeners = thread_map(lambda _: (both.wait(), limits.claimant.get())[1], range(2), threads=2)
    assert notes == ["Waiting for memory: next in the queue"]
    assert all(listeners)
    assert BUDGET.take(MemoryClaim(), LIMIT - 8 * MB)


@pytest.mark.parametrize(("share", "at_once"), [(0.2, 4), (0.4, 2), (0.9, 1)])
def test_the_items_of_a_batch_claim_together_no_more_than_one_run_may(monkeypatch, share, at_once):
    monkeypatch.setattr(backends, "CORES", 4)
    monkeypatch.setattr(backends, "thread_map", lambda work, lanes: [work(lane) for lane in lanes])
    ticks = iter(range(10**6))
    monkeypatch.setattr(time, "monotonic", lambda: next(ticks) / 10)

    def work(_, item):
        limits.claim(share * limits.in_force().run_bytes)
        yield from [Progress("Working")] * 5
        yield item

    claims = []
    with limits.claims_go_to(claims.append):
        found = list(snapshots(backends.on_cores(work, None, deque(enumerate("abcdefgh")), None)))
    assert sorted(found) == list(enumerate("abcdefgh"))
    assert max(claims) == pytest.approx(at_once * share * limits.in_force().run_bytes)


def test_the_limits_in_force_reach_every_thread(limit_runs):
    limit_runs(5 * MB, is_shared=True)
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(limits.in_force).result() == limits.RunLimits(5 * MB, is_shared=True)


@pytest.mark.usefixtures("limit_runs")
def test_a_run_that_could_never_fit_is_refused_at_once(server):
    sizing.keep_to(2048 * MB, limits.PRIVATE)
    run = server.visit(working=1200)
    run.work()
    assert "Lower the size" in run.error


def test_the_budget_is_what_was_asked_for_or_most_of_what_there_is():
    assert sizing.budget_for("2048", 8000 * MB) == 2048 * MB
    assert sizing.budget_for(None, 8000 * MB) == 7200 * MB
    assert sizing.largest_run(sizing.budget_for(None, 8000 * MB, 6000 * MB)) == 6000 * MB
    for asked in ("2GB", "-1", "100", "1e4"):
        with pytest.raises(InputError, match="--server-memory"):
            sizing.budget_for(asked, 8000 * MB)


@pytest.mark.parametrize(
    ("listing", "files"),
    [
        ("0::/", {"memory.max": 1000}),
        ("0::/user/app", {"user/memory.max": 1000, "user/app/memory.max": "max"}),
        ("5:cpu:/\n4:memory:/docker/a1", {"memory/memory.limit_in_bytes": 1000}),
    ],
)
def test_a_containers_limit_is_found(tmp_path, listing, files):
    contents = {"proc/self/cgroup": listing} | {f"sys/fs/cgroup/{name}": value for name, value in files.items()}
    assert process_memory.available(tmp_path) > 1000
    for name, content in contents.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    assert process_memory.available(tmp_path) == 1000


def test_memos_forget_only_what_has_not_been_asked_for(monkeypatch):
    kept, now = memo.Memo(3), time.monotonic()
    monkeypatch.setattr(memo, "_memos", [kept])
    kept.get("old", lambda: 1)
    monkeypatch.setattr(time, "monotonic", lambda: now + 100)
    kept.get("new", lambda: 1)
    memo.forget_unused(60)
    assert (kept.get("old", lambda: 2), kept.get("new", lambda: 2)) == (2, 1)
