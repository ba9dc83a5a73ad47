"""Work on the largest machines is cheap by construction, or states its memory, or is refused."""

import json
import random
import tracemalloc
from itertools import product

import pytest

import statelab
from engines import limits
from engines.errors import InputError
from engines.fsm.analysis.verdict import judge
from engines.fsm.asking.teacher import teacher_of
from engines.fsm.config import FsmConfig
from engines.fsm.examples.sample import SampleConfig, sample
from engines.fsm.formats.dot import to_dot
from engines.fsm.formats.from_regex import from_regex
from engines.fsm.learn import train
from engines.fsm.model import compare
from engines.fsm.model.machine import Machine, Transition
from engines.stream import Frame, last
from statelab.exports import export_machine
from statelab.figures import film
from statelab.figures.fsm import machines
from statelab.web.server.downloads.films import as_json
from tests.support import drop_every, machine_of, random_machine, read_machine, upload


def claimed_and_used(work):
    claims = [0]
    tracemalloc.start()
    try:
        with limits.claims_go_to(claims.append):
            work()
        return max(claims), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def counter(states):
    return machine_of(states, "a", lambda state, _: ("x", (state + 1) % states))


@pytest.mark.parametrize(
    ("first", "second", "matched"),
    [(from_regex("(a{60})*"), from_regex("(a{61})*"), 61), (counter(60), counter(61), 60)],
    ids=["different", "equivalent"],
)
def test_comparing_takes_steps_in_proportion_to_the_states_and_not_to_their_pairs(monkeypatch, first, second, matched):
    steps, edge = [], Machine.edge
    monkeypatch.setattr(Machine, "edge", lambda *place: steps.append(1) or edge(*place))
    assert len(compare.corresponding_states(first, second)[0]) == matched
    assert 0 < len(steps) <= 4 * len(first.inputs) * (len(first.states) + len(second.states))


def test_skipping_pairs_loses_no_shortest_difference():
    chance = random.Random(0)
    inputs = [string for length in range(9) for string in product("ab", repeat=length)]

    def nearly_silent(states):
        cells = {
            cell: ("xy"[chance.random() < 0.15], chance.randrange(states)) for cell in product(range(states), "ab")
        }
        return machine_of(states, "ab", lambda *cell: cells[cell])

    for _ in range(150):
        first, second = nearly_silent(4), nearly_silent(5)
        expected = next((string for string in inputs if first.answer(string) != second.answer(string)), None)
        assert compare.shortest_difference(first, second) == expected


@pytest.mark.parametrize("suffix", ["dot", "json", "csv", "py", "jff", "tex"])
@pytest.mark.parametrize("name", ["s", "字<" * 40])
def test_an_export_claims_what_it_takes(suffix, name):
    machine = random_machine(60, 20, 5, seed=0).renamed({str(state): f"{name}{state}" for state in range(60)})
    claimed, used = claimed_and_used(lambda: export_machine(machine, suffix))
    assert used <= claimed


@pytest.mark.slow
def test_sampling_judging_asking_and_reading_claim_what_they_take():
    traces = sample(drop_every(2), SampleConfig(traces=500, length=30, noise=0.4))
    snapshot = last(train(traces, FsmConfig(recipe="post", states=2, restarts=1, steps=2)))
    judge(snapshot, traces)  # which loads the kernels
    teacher, file = teacher_of(drop_every(3)), upload("m.dot", to_dot(random_machine(100, 10, 5, seed=0)))
    read_machine(file)
    for work in (
        lambda: judge(snapshot, traces),
        lambda: sample(drop_every(2), SampleConfig(traces=2000)),
        lambda: sample(from_regex("(a{60})*"), SampleConfig(traces=20, length=500)),
        lambda: [teacher.ask((*start, *"01" * 50)) for start in product("01", repeat=10)],
        lambda: read_machine(file),
    ):
        claimed, used = claimed_and_used(work)
        assert used <= claimed


def test_a_picture_of_thousands_of_transitions_is_refused_and_a_notebook_gets_a_part():
    machine = random_machine(300, 17, 2, seed=0)
    with pytest.raises(InputError, match="A picture can have 5,000 transitions, and this machine has 5,100"):
        export_machine(machine, "svg")
    assert statelab.load_machine(machine)._repr_svg_().count('class="node') == 40


def test_a_very_long_symbol_is_shortened_in_a_picture():
    assert "xx…" in export_machine(Machine(("A",), (Transition("A", "x" * 20_000, "y", "A"),)), "svg").decode()


def test_a_dense_diagram_keeps_to_the_first_states_and_says_so():
    panel = machines.hard(machine_of(30, list(map(str, range(30))), lambda _, symbol: ("x", symbol)))
    assert panel["note"].startswith("30 states, the first 20 drawn")
    assert panel["svg"].count('class="node') == 20


def test_a_gifs_frames_are_drawn_one_at_a_time_as_they_are_sent():
    drawn = []
    frames = [Frame(step=step, fraction=0, caption=f"step {step}") for step in range(20)]
    pieces = as_json(film.of_run(frames, lambda now: drawn.append(now) or {"kind": "svg"}))
    opening = next(pieces) + next(pieces)
    assert len(drawn) == 1
    sent = json.loads(opening + "".join(pieces))
    assert (len(sent["frames"]), sent["frames"][-1]["caption"], sent["delay"]) == (20, ["step 19"], 400)
