"""The batch runner, on items that take no time, and the five seeds that run on it."""

import threading

import pytest

from engines.errors import InputError
from engines.stream import Frame, Progress, last, snapshots
from statelab.experiments.batch.backends import on_cores, one_by_one
from statelab.experiments.batch.runner import run_batch
from statelab.experiments.repeats import repeat
from statelab.learners import PATTERNS

BACKENDS = pytest.mark.parametrize("backend", [one_by_one, on_cores])


def share(total, parts):
    yield Progress("Dividing")
    if parts < 0:
        raise InputError("Give a positive number.")
    yield total // parts


def frame(now):
    return Frame(step=now.done, fraction=now.fraction, caption=f"{now.in_words('shares')}, {now.reused} reused")


def shares(backend, parts, kept, **more):
    more = {"item": parts.__getitem__, **more}
    return run_batch(backend, share, 60, keys=range(len(parts)), keep=kept.__setitem__, frame=frame, **more)


@BACKENDS
def test_finished_items_are_not_run_again(backend):
    kept = {1: "from before"}
    frames = list(snapshots(shares(backend, [2, 0, 5], kept, finished=kept)))
    assert kept == {0: 30, 1: "from before", 2: 12}
    assert [each.caption for each in frames] == [f"{done} of 3 shares, 1 reused" for done in (1, 2, 3)]
    assert [each.done for each in frames] == [False, False, True]


def test_a_finished_batch_starts_no_back_end():
    assert last(shares(None, [2], {}, finished={0})).done


@BACKENDS
def test_a_failure_becomes_a_message_and_only_a_surprise_is_logged(backend, caplog):
    kept = {}
    assert last(shares(backend, [-1, 0, 4], kept, failed=lambda parts, message: message)).done
    surprise = "The run failed with ZeroDivisionError. The log has the details."
    assert kept == {0: "Give a positive number.", 1: surprise, 2: 15}
    assert [record.exc_info[0] for record in caplog.records] == [ZeroDivisionError]


@BACKENDS
def test_a_failure_ends_a_batch_that_needs_every_item(backend):
    with pytest.raises(InputError, match="positive"):
        last(shares(backend, [4, -1], {}))


@BACKENDS
def test_an_item_can_wait_for_earlier_outcomes(backend):
    kept = {}
    last(shares(backend, range(4), kept, item=lambda key: kept.get(key - 1) if key else 7))
    assert kept == {0: 8, 1: 7, 2: 8, 3: 7}


def test_five_seeds_yield_at_every_step_of_training_and_stop_at_once():
    data, steps = PATTERNS.data.parse(["builtin:iris"], {}).load(), []

    def start(config, report):
        for item in PATTERNS.train(data, config):
            steps.append((config.seed, threading.get_ident()))
            yield item

    for pulls, item in enumerate(repeat(start, PATTERNS.config(epochs=2, seed=7), (), print)):
        assert len(steps) == pulls
        final = item
    assert list(dict.fromkeys(steps)) == [(seed, threading.get_ident()) for seed in range(7, 12)]
    alone = last(PATTERNS.train(data, PATTERNS.config(epochs=2, seed=9)))
    assert (final.done, final.ended[2].summary["state_original"]) == (True, alone.summary()["state_original"])
