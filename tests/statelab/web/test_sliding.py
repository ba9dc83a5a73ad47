"""Sliders' moves, ghosts and five seeds, without a browser."""

import asyncio
import json
from concurrent.futures import Future
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from engines.settings import AUTO, logarithmic
from engines.stream import last
from engines.tsetlin.config import AutoencoderConfig, ClassifierConfig
from statelab.data.corpora import REVIEWS
from statelab.figures.experiments import changes
from statelab.figures.tsetlin import state_space, trends
from statelab.learners import AUTOENCODER
from statelab.learners.learner import Result
from statelab.runs.foreground import FOREGROUND
from statelab.runs.run import LiveRun
from statelab.web.server import channel, dragging
from statelab.web.state.form import Move
from statelab.web.state.slot import Slot
from statelab.web.state.visitor import Screen, Visitor
from statelab.web.ui import comparing
from tests.statelab.figures.test_figures import check
from tests.statelab.web.test_runs import settle
from tests.support import assert_same

CONFIG = AutoencoderConfig(word="cow", rounds=200, window=2)


@pytest.fixture
def visitor(corpus):
    """One who has watched the word explorer's run to its end."""

    def start(config, _):
        return AUTOENCODER.train(corpus, config)

    run, guest = LiveRun(lambda report: start(CONFIG, report), rate=1e6), Visitor()
    slot = Slot(None, run, lambda shown: Result(AUTOENCODER, REVIEWS, "", shown), config=CONFIG, start=start)
    guest.slots["words"] = slot
    guest.screen = Screen(slot, page="words", sliders={name: CONFIG.settings()[name] for name in ("s", "rounds")})
    settle(run)
    return guest


def slide(visitor, name, *values):
    """One drag through these values."""
    first = visitor.form("words").moves[name] + 1
    for number, value in enumerate(values, first):
        visitor.slide(visitor.screen, Move("words", name, value, number, first))
        settle(visitor.screen.run)


def line(visitor):
    return comparing.change_line(visitor.screen.slot, changes.DEPTHS, visitor.screen.run.shown)["html"]


def test_a_drag_keeps_only_the_run_from_before_it_and_ends_as_a_fresh_run_would(visitor, corpus):
    before = visitor.screen.run.shown
    slide(visitor, "s", 4, 3, "2")
    assert_same(visitor.screen.run.shown, last(AUTOENCODER.train(corpus, CONFIG.with_settings(s=2))))
    assert [result.snapshot for result in visitor.earlier] == [before] == [visitor.screen.slot.ghost.snapshot]
    assert visitor.form("words").values == {"s": 2.0}
    slide(visitor, "s", 9)
    assert "s 2 → 9: " in line(visitor)


@pytest.mark.parametrize(
    "move",
    [
        *(Move("words", "s", value, 2, 2) for value in (0.5, "nan", AUTO, None, True, [3], 1e400)),
        Move("words", "rounds", 2.5, 1, 1),
        Move("words", "word", "ship", 1, 1),  # it has no slider
        Move("classifier", "s", 3, 2, 2),
        Move("words", "s", 3, 1, 1),  # overtaken on its way
    ],
    ids=str,
)
def test_a_bad_or_late_move_changes_nothing(visitor, move):
    slide(visitor, "s", 2)
    run = visitor.screen.run
    visitor.slide(visitor.screen, move)
    assert (visitor.screen.run, visitor.form("words").values) == (run, {"s": 2.0})


def test_runs_are_compared_at_the_same_step_or_both_at_their_ends(visitor, corpus):
    def depth(**settings):
        return last(AUTOENCODER.train(corpus, CONFIG.with_settings(**settings))).summary()["state_original"]

    visitor.screen.run.seek(100)
    slide(visitor, "s", 1)
    assert (visitor.screen.run.shown.step, visitor.screen.run.playing) == (100, False)
    assert f"state −{depth(rounds=100) - depth(rounds=100, s=1):.1f}, " in line(visitor)
    assert "at round 100 of 200." in line(visitor)
    visitor.screen.run.play()
    settle(visitor.screen.run)
    slide(visitor, "rounds", 330)
    assert f"Rounds 200 → 330: originals&#x27; state −{depth(s=1) - depth(s=1, rounds=330):.1f}, " in line(visitor)
    assert " at round" not in line(visitor)


def test_a_drag_gives_each_value_its_turn_and_skips_those_between(visitor, monkeypatch):
    monkeypatch.setattr(dragging, "PATIENCE", 1e6)
    drag, slot = dragging.Dragging(visitor), visitor.screen.slot
    for number, s in enumerate((4, 3, 2), start=1):
        drag.hear(Move("words", "s", s, number, 1))
    assert (slot.config.s, drag.turn_is_over) == (4, False)
    settle(slot.run)
    assert drag.turn_is_over
    drag.take_turn()
    assert (slot.config.s, drag.may_draw) == (2, False)


class Browser:
    """The other end of a live connection, which keeps the pictures of one panel."""

    def __init__(self):
        self.outbox, self.pictures = asyncio.Queue(), []

    def say(self, **message):
        self.outbox.put_nowait(json.dumps(message))

    async def iter_text(self):
        while True:
            yield await self.outbox.get()

    async def send_text(self, text):
        self.pictures.append(json.loads(text)["panels"]["main"])
        self.say(drawn=True)


@pytest.mark.parametrize("between_frames", [0, 1e6])
def test_in_a_crowd_each_value_of_a_drag_gets_a_picture_of_training_though_later_pictures_never_come(
    visitor, monkeypatch, between_frames
):
    monkeypatch.setattr(FOREGROUND, "visitors", 100)
    monkeypatch.setattr("statelab.runs.run._PROMPT", float("inf"))
    monkeypatch.setattr(channel, "_painters", SimpleNamespace(submit=lambda _: Future()))
    monkeypatch.setattr(channel, "_DRAWING_SHARE", 1e-12)
    monkeypatch.setattr(channel, "_LONGEST_PAUSE", between_frames)
    visitor.screen.panels = {"main": lambda now: {"s": now.config.s, "has_trained": now.step > 0}}

    async def drag_through(*values):
        browser = Browser()
        connection = channel._Connection(browser, visitor)
        parts = [asyncio.create_task(part()) for part in (connection.listen, connection.show)]
        browser.say(visible=["main"], inView=1)
        for number, s in enumerate(values, start=1):
            browser.say(move=Move("words", "s", s, number, 1)._asdict())
            while len(browser.pictures) < number or not (between_frames or connection.later_picture):
                await asyncio.sleep(0.01)
                run = visitor.screen.run
                if run.is_awaited or len(browser.pictures) == number:  # so it gets ahead only of its own picture
                    run._pull()
                    run._show_next()
        for part in parts:
            part.cancel()
        return browser.pictures

    pictures = asyncio.run(asyncio.wait_for(drag_through(4, 3, 2), 60))
    assert pictures == [{"s": s, "has_trained": True} for s in (4, 3, 2)]


def test_ghosts_and_bands_are_valid_plots_whose_axes_hold_both_runs(visitor):
    slot = visitor.screen.slot
    slide(visitor, "s", 1)
    deep = state_space.state_space(slot.run.shown)["layout"]["yaxis"]["range"][0]
    slot.toggle_repeats([trends.depth_curves])
    settle(slot.repeats)
    slide(visitor, "s", 50)
    space, curves = (
        comparing.overlaid(slot, draw)(slot.run.shown) for draw in (state_space.state_space, trends.depth_curves)
    )
    check(space, curves)
    assert space["layout"]["yaxis"]["range"][0] == deep
    assert [trace.get("meta") for trace in curves["data"]] == ["band", "band", "ghost", "ghost", None, None]


@pytest.mark.parametrize("seeds_before", [1, 5])
def test_luck_is_judged_by_students_t_test(seeds_before):
    random = np.random.default_rng(0)
    for _ in range(100):
        before, after = random.normal(0, 1, seeds_before), random.normal(2, 1, 5)
        summaries = ([{"accuracy": value} for value in values.tolist()] for values in (before, after))
        expected = stats.ttest_ind(before, after).pvalue < 0.05
        assert changes.is_more_than_luck(*summaries, changes.ACCURACY) == expected


def test_a_change_is_named_by_the_values_that_were_used():
    auto, five = ClassifierConfig(), ClassifierConfig(s=5)
    assert changes.settings(auto, five, auto.filled(s=1), five) == "s 1 → 5"
    assert changes.settings(auto, five, five, five) == "s auto → 5"
    assert changes.settings(auto, quick := ClassifierConfig(preset="quick"), auto, quick) == "Preset auto → quick"
    assert changes.effect({"accuracy": 0.858}, {"accuracy": 0.812}, changes.ACCURACY) == "accuracy −4.6 points"


def test_a_sliders_stops_are_round_numbers():
    assert logarithmic(0.008, 0.012) == (0.008, 0.009, 0.01, 0.011, 0.012)
    assert logarithmic(1, 14, whole=True) == (*range(1, 13), 14)
