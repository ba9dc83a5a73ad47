"""Who goes first in a crowd."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from statelab.runs import foreground
from statelab.runs.foreground import Foreground

FOR_EVER = 60.0


def among(visitors, patience, monkeypatch):
    monkeypatch.setattr(foreground, "_PATIENCE", patience)
    server = Foreground()
    server.visitors = visitors
    return server


def script(server, has_run):
    with server.in_turn():
        has_run.set()


def test_in_a_crowd_a_script_waits_for_the_one_ahead_however_that_ends(monkeypatch):
    server, has_run = among(100, FOR_EVER, monkeypatch), threading.Event()
    with ThreadPoolExecutor(1) as aside, suppress(KeyError), server.in_turn():
        aside.submit(script, server, has_run)
        assert not has_run.wait(0.05)
        raise KeyError
    assert has_run.is_set()


@pytest.mark.parametrize(("visitors", "patience"), [(3, FOR_EVER), (100, 0.01)], ids=["a few", "a slow script"])
def test_a_script_goes_on_beside_the_one_ahead(monkeypatch, visitors, patience):
    server, has_run = among(visitors, patience, monkeypatch), threading.Event()
    with ThreadPoolExecutor(1) as aside, server.in_turn():
        aside.submit(script, server, has_run)
        assert has_run.wait(FOR_EVER / 2)


def test_while_answers_never_cease_one_piece_of_background_work_goes_ahead_and_the_next_waits(monkeypatch):
    server = among(100, FOR_EVER, monkeypatch)
    server._went_ahead = -FOR_EVER
    with ThreadPoolExecutor(1) as first, ThreadPoolExecutor(1) as second, server.answering():
        first.submit(server.give_way).result(FOR_EVER / 2)
        waiting = second.submit(server.give_way)
        with pytest.raises(TimeoutError):
            waiting.result(0.05)
    assert waiting.done()
