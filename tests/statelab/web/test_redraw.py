from itertools import count
from types import SimpleNamespace

import pytest

from engines.stream import Frame
from statelab.runs.run import LiveRun
from statelab.web.server import redraw
from statelab.web.server.redraw import RedrawSchedule
from statelab.web.state.slot import Slot
from statelab.web.state.visitor import Screen

PANELS = ["main", "beside", "below"]


@pytest.fixture
def watching(monkeypatch):
    """A playing run, and a function that moves it on and returns the step that each panel then shows.

    Each look comes a quarter of a turn after the last.
    """
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now, thread_time=lambda: 0)
    monkeypatch.setattr(redraw, "time", clock)
    monkeypatch.setattr(redraw, "TURN", 4)
    run, schedule, shown, steps = LiveRun(lambda _: iter(()), rate=5), RedrawSchedule(), {}, count()
    screen = Screen(Slot(None, run), {name: lambda frame: {"step": frame.step} for name in [*PANELS, "closed tab"]})
    schedule.look_at(PANELS, in_view=2)

    def look(advance=True):
        clock.now += 1
        if advance:
            run.shown = Frame(step=next(steps), fraction=0, caption="")
        if job := schedule.next_job(screen):
            shown.update(dict.fromkeys(schedule.record(job, job.draw()[0]), job.frame.step))
        return dict(shown)

    return run, look


def test_panels_in_view_show_the_same_frame_and_the_others_take_turns(watching):
    _, look = watching
    seen = [look() for _ in range(10)]
    assert all(shown["main"] == shown["beside"] == step for step, shown in enumerate(seen))
    assert 1 < len({shown["below"] for shown in seen[4:]}) < 5
    assert "closed tab" not in seen[-1]


def test_at_full_speed_only_the_leading_panel_keeps_up_until_the_run_rests(watching):
    run, look = watching
    run.set_speed("full")
    seen = [look() for _ in range(20)]
    assert seen[0] == {"main": 0, "beside": 0}
    assert [shown["main"] for shown in seen] == list(range(20))
    assert all(1 < len({shown[name] for shown in seen[4:]}) < 6 for name in PANELS[1:])
    run.pause()
    assert look(advance=False) == dict.fromkeys(PANELS, 19)


def test_in_a_crowd_a_first_picture_is_whole_and_then_the_panels_take_turns_and_catch_up_at_rest(watching, monkeypatch):
    run, look = watching
    monkeypatch.setattr(redraw.FOREGROUND, "visitors", 100)
    assert [look(), look(), look()] == [{"main": 0, "beside": 0}, {"main": 1, "beside": 0}, {"main": 1, "beside": 2}]
    run.pause()
    assert [look(advance=False) for _ in PANELS][-1] == dict.fromkeys(PANELS, 2)
    run.reset(playing=True)
    assert look() == {"main": 3, "beside": 3, "below": 2}


def test_panels_catch_up_while_a_playing_run_waits_for_its_next_frame(watching):
    run, look = watching
    run.set_speed("full")
    look(), look(), look()
    assert [look(advance=False) for _ in range(8)][-1] == dict.fromkeys(PANELS, 2)
