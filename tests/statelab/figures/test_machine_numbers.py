"""The numbers in a state machine's panels, against the equations written out as loops."""

import re
from dataclasses import replace

import numpy as np
import pytest

from engines.fsm.config import FsmConfig
from engines.fsm.model.soft import SoftMachine
from engines.fsm.model.traces import Trace, Traces
from engines.fsm.snapshot import DOES_NOT_FIT, Candidate, FsmSnapshot, RestartCounts
from statelab.figures.fsm import gradient, machines, tapes, verdicts
from statelab.learners import FSM
from tests.panels import bars, by_name, close, of_class, tables, text, ticks, traces, tree
from tests.support import drop_every

INPUTS = OUTPUTS = ("0", "1")
TRACE = Trace(tuple("110111"), tuple("110011"))
EDGES = {  # of `drop_every(3)`: (state, input) → (output, next state)
    **{(state, "0"): ("0", state) for state in "012"},
    **{("0", "1"): ("1", "1"), ("1", "1"): ("1", "2"), ("2", "1"): ("0", "0")},
}


@pytest.fixture
def now():
    """Every probability differs from the others, so that no mix-up can hide."""
    random = np.random.default_rng(0)
    return FsmSnapshot(
        step=60,
        fraction=0.5,
        caption="",
        seconds=0,
        config=FsmConfig(recipe="post", steps=120),
        inputs=INPUTS,
        outputs=OUTPUTS,
        soft=SoftMachine.from_logits(*(1.5 * random.normal(size=shape) for shape in ((2, 3, 3), (2, 3, 2), 3))),
        machine=replace(drop_every(3), counts=(2, 3, 5, 7, 11, 13)),
        errors=4,
        curves=random.uniform(0.1, 2, (60, 2)),
        tally=RestartCounts(((DOES_NOT_FIT, 5), (3, 20), (4, 7))),
        candidates=tuple(Candidate(drop_every(size), errors) for size, errors in ((1, 16), (2, 9), (3, 4))),
    )


def chances(soft):
    """(timestep, row) → probability, along TRACE."""
    found, s = {}, list(soft.s0)
    for t, x in enumerate(map(int, TRACE.input), start=1):
        found[t, f"reads {x}"] = 1
        found |= {(t, f"state {i}"): s[i] for i in range(3)}
        found |= {(t, f"writes {y}"): sum(s[i] * soft.R[x, i, y] for i in range(3)) for y in range(2)}
        s = [sum(s[i] * soft.T[x, i, j] for i in range(3)) for j in range(3)]
    return found | {(len(TRACE.input) + 1, f"state {i}"): s[i] for i in range(3)}


def test_the_timelines_circles_have_the_area_of_their_probability(now):
    panel = machines.timeline(now, TRACE, {})
    (circles, rings), row = traces(panel), ticks(panel, "yaxis")
    sizes = np.array(circles["marker"]["size"])
    places = [(t, row[y]) for t, y in zip(circles["x"], circles["y"], strict=True)]
    expected = {place: p for place, p in chances(now.soft).items() if p > 0.005}
    assert dict(zip(places, (sizes / sizes.max()) ** 2, strict=True)) == pytest.approx(expected, abs=1e-6)
    assert circles["text"] == [f"{name}: {expected[t, name]:.2f}" for t, name in places]
    assert (rings["x"], [row[y] for y in rings["y"]]) == ([1, 2, 3, 4, 5, 6], [f"writes {y}" for y in TRACE.output])


def test_the_loss_is_drawn_as_it_was_or_under_auto_as_a_mean_of_the_last_steps(now):
    drawn = by_name(machines.curves(now))
    assert drawn["error"]["x"] == drawn["entropy"]["x"] == list(range(60))
    assert close([drawn["error"]["y"], drawn["entropy"]["y"]], now.curves.T)
    assert (drawn["error"].get("yaxis"), drawn["entropy"]["yaxis"]) == (None, "y2")
    smoothed = by_name(machines.curves(replace(now, config=FsmConfig())))["error"]["y"]
    weights = np.sin(np.pi * np.arange(1, 41) / 41) ** 2
    recent = [now.curves[t::-1, 0][:40] for t in range(60)]
    assert close(smoothed, [np.average(values, weights=weights[: len(values)]) for values in recent])


def test_the_tensors_table(now):
    soft = now.soft
    expected = [
        [str(x), str(i), *(f"{p:.2f}" for p in (*soft.T[x, i], *soft.R[x, i], soft.s0[i]))]
        for x in range(2)
        for i in range(3)
    ]
    assert tables(machines.tensors(now, {})) == [expected]


def labels(panel):
    """(source, target) → the words on that arrow."""
    glides = ((element.get("data-glide", ""), element) for element in tree(panel).iter())
    return {tuple(name.split("-")[1:]): text(element) for name, element in glides if name.startswith("label-")}


def test_the_diagram_and_the_table_have_each_transition_with_its_count(now):
    times = dict(zip(sorted(EDGES), now.machine.counts, strict=True))
    rows = [[*cell, *EDGES[cell], str(times[cell])] for cell in sorted(EDGES)]
    assert tables(machines.transitions(now.machine)) == [rows]
    assert labels(machines.hard(now.machine)) == {(a, b): f"{x}/{y} ×{count}" for a, x, y, b, count in rows}


def test_a_soft_arrow_has_the_probability_of_its_likeliest_input(now):
    panel, T = machines.soft(now, TRACE, {}), now.soft.T
    arrows = of_class(panel, "edge")
    assert len(arrows) >= 7
    for arrow in arrows:
        i, j = map(int, re.search(r"edge-(\d)-(\d)", arrow.get("class")).groups())
        p = max(T[0, i, j], T[1, i, j])
        assert text(arrow) == f"probability {p:.2f}"
        assert close(arrow.find("path").get("stroke-width"), 0.3 + 3.5 * p, within=0.051)
    assert labels(panel)
    for (i, j), words in labels(panel).items():
        assert set(re.findall(r"(\d)(?=,| ?/)", words)) == {str(x) for x in range(2) if T[x, int(i), int(j)] > 0.5}


def test_the_restarts_and_the_trade_off(now):
    panels = FSM.figures(now, Traces((TRACE,)))
    assert bars(panels["restarts"]) == [("3", 20), ("4", 7), ("error", 5)]
    (points,) = traces(panels["trade_off"])
    assert (points["x"], points["y"], points["customdata"]) == ([1, 2, 3], [4, 3, 2], [1, 2, 3])
    assert points["marker"]["size"] == [8, 8, 13]
    assert ticks(panels["trade_off"], "yaxis") == {0: "0", 2: "4", 4: "16"}
    so_far = text(verdicts.so_far(now, True))
    assert so_far == "Still learning. The machine so far has 3 states, and gets 4 symbols wrong."


def test_the_tapes_show_what_the_machine_answers(now):
    mistaken = Trace(tuple("1111"), tuple("1111"))
    panel = tapes.outputs(now, Traces((mistaken,)), None)
    assert tables(panel) == [[["input", *"1111"], ["wanted", *"1111"], ["produced", *"1101"]]]
    assert [text(cell) for cell in of_class(panel, "lab-wrong")] == ["0"]
    assert tables(tapes.trial(now.machine, mistaken.input, 3)) == [[["input", *"1111"], ["produced", *"110", ""]]]
    panel = tapes.held_out(now.machine, Traces((TRACE, mistaken, TRACE)))
    assert text(panel).startswith("2 of 3 pass")
    assert tables(panel)[0][:2] == [["110111", "110011", "110011", "✓ pass"], ["1111", "1111", "1101", "✗ fail"]]


def test_a_state_that_the_example_never_reaches_gets_no_row(now):
    finished = replace(now.showing(Candidate(drop_every(3), 0)), fraction=1)
    panel = machines.timeline(finished, Trace(tuple("010"), tuple("010")), {})
    assert [name for name in ticks(panel, "yaxis").values() if "state" in name] == ["state 0", "state 1"]
    assert panel["path"] == [0, 0, 1, 1]


def test_the_table_of_pushes_has_the_slopes_of_the_error(now):
    def slope(x, i, j):
        """Of the squared error by one logit of T, from a small change to it."""

        def error(change):
            logits = np.log(now.soft.T)
            logits[x, i, j] += change
            found = chances(SoftMachine.from_logits(logits, np.log(now.soft.R), np.log(now.soft.s0)))
            wanted = enumerate(TRACE.output, start=1)
            return sum((found[t, f"writes {y}"] - (y == right)) ** 2 for t, right in wanted for y in OUTPUTS)

        return (error(1e-5) - error(-1e-5)) / 2e-5

    (rows,) = tables(gradient.table(now, Traces((TRACE,)), 0, {}))
    shown = {row[0]: row[1:3] for row in rows if "go to" in row[0]}
    steepest = sorted(np.ndindex(2, 3, 3), key=lambda cell: -abs(slope(*cell)))[:6]
    assert shown == {
        f"in {i} on {x}, go to {j}": [
            f"{now.soft.T[x, i, j]:.0%}",
            f"{'▼' if slope(x, i, j) > 0 else '▲'} {abs(slope(x, i, j)):.2g}",
        ]
        for x, i, j in steepest
    }
    assert set(labels(gradient.arrows(now, Traces((TRACE,)), 0, {}))) == {(str(i), str(j)) for _, i, j in steepest}
