"""That pictures can be read, and say what is so."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

from engines.fsm.examples.tasks import TASKS
from engines.fsm.model.machine import Machine, Transition
from engines.stream import Frame, last, snapshots
from engines.tsetlin.config import AutoencoderConfig
from engines.tsetlin.microscope import MicroscopeConfig, moments
from statelab.data.traces import PostTask
from statelab.figures import film
from statelab.figures.experiments import compare, run_names
from statelab.figures.fsm import machines, tapes
from statelab.figures.fsm.diagrams import diagram
from statelab.figures.tsetlin import microscope, state_space
from statelab.learners import AUTOENCODER, FSM
from statelab.learners.learner import Result
from statelab.paths import RECORDINGS, SITE
from tests.support import drop_every, login, machine_of, random_machine


def parts(svg, kind):
    """Where each state or label stands."""
    found = re.findall(rf'translate\((\S+)px,(\S+)px\)"[^>]* data-glide="{kind}-([\d-]+)"', svg)
    return {name: complex(float(x), float(y)) for x, y, name in found}


@pytest.mark.slow
def test_states_stay_put_while_edges_change():
    first, second = (machines.hard(random_machine(18, 9, 5, seed))["svg"] for seed in (0, 1))
    assert len(parts(first, "state")) == 18
    assert parts(first, "state") == parts(second, "state")


def test_eighteen_states_fit_their_panel_at_nearly_full_size():
    svg = machines.hard(random_machine(18, 9, 5, 0))["svg"]
    *_, width, height = map(float, re.search(r'viewBox="([^"]+)"', svg)[1].split())
    assert max(width / diagram.WIDE[0], height / diagram.WIDE[1]) < 1.15


@pytest.mark.parametrize("machine", [login(), drop_every(4), random_machine(8, 2, 2, 0)])
def test_each_label_sits_on_its_own_edge(machine):
    svg, t = machines.hard(machine)["svg"], np.linspace(0, 1, 200)
    labels = parts(svg, "label")
    assert len(labels) == len({(edge.source, edge.target) for edge in machine.transitions})
    assert "hidden" not in svg
    for path, source, target in re.findall(r'd="M([^"]+)"[^>]* data-glide="edge-(\d+)-(\d+)"', svg):
        a, b, c, d = np.array(path.replace("C", " ").split(), float).view(complex)
        curve = (1 - t) ** 3 * a + 3 * t * (1 - t) ** 2 * b + 3 * t**2 * (1 - t) * c + t**3 * d
        assert source == target or np.abs(curve - labels[f"{source}-{target}"]).min() < 3


def test_the_loss_marks_the_stage_that_auto_is_in():
    run = snapshots(FSM.train(TASKS[0].traces, FSM.config(steps=30)))
    marked = [re.search("▸ (\\w+)", machines.curves(now)["layout"]["annotations"][0]["text"])[1] for now in run]
    assert marked[:7] == ["descend"] * 6 + ["repair"]
    assert marked[-1] == "choose"


def test_a_long_runs_film_keeps_its_first_and_last_frame():
    steps = [frame.step for frame in film.spread([Frame(step=step, fraction=0, caption="") for step in range(401)])]
    assert (len(set(steps)), steps[0], steps[-1]) == (film.MOST_FRAMES, 0, 400)


def test_a_tapes_film_marks_each_symbol_in_turn():
    machine = Machine(("A",), (Transition("A", "a", "x", "A"),))
    assert [still.caption for still in tapes.trial_film(machine, ("a", "a"))] == [
        ["in   a  a ", "out "],
        ["in  [a] a ", "out [x]"],
        ["in   a [a]", "out  x [x]"],
    ]


def test_the_home_pages_recording_ends_as_the_run_does_today():
    ending = last(FSM.train(TASKS[0].traces, FSM.config(recipe="post", restarts=1)))
    recording = json.loads((RECORDINGS / "machine.json").read_text(encoding="utf-8"))
    _, machine = (recording["panels"][number] for number in recording["frames"][-1]["panels"])
    assert machine["svg"] == machines.leading(ending, TASKS[0].traces.pairs[0], {})["svg"], "run `make pictures`"


def test_the_readme_opens_with_a_small_gif():
    name = re.search(r"!\[.*\]\((.*)\)", (SITE / "README.md").read_text(encoding="utf-8"))[1]
    content = (SITE / name).read_bytes()
    assert content.startswith(b"GIF89a")
    assert len(content) < 2_000_000


def test_runs_are_named_by_what_sets_them_apart():
    now = last(FSM.train(TASKS[0].traces, FSM.config(recipe="post", restarts=1, steps=1)))
    runs = [
        Result(FSM, PostTask(0), "", replace(now, config=now.config.with_settings(seed=seed), caption=caption))
        for seed, caption in ((1, "end"), (2, "early"), (2, "late"))
    ]
    assert run_names.names(runs) == ["Seed 1", "Seed 2, early", "Seed 2, late"]
    rows = re.findall("<tr><td>([^<]+)", compare.differences(runs, "abc")["html"])
    assert len(set(rows)) == len(rows) > 5


def test_the_microscope_explains_clipped_votes_and_moving_weights():
    run, clipped, moved = list(moments(MicroscopeConfig(examples=60))), 0, 0
    for now in run[2::5]:
        is_clipped = abs(now.weights @ now.update.fired) > now.config.T
        assert ("clipped" in microscope.narration(now)["html"]) == is_clipped
        clipped += is_clipped
    for now in run[3::5]:
        for clause, moves in enumerate(now.weights != now.update.weights):
            assert ("it moves" in microscope.ladders(now, clause)["svg"]) == moves
            moved += moves
    assert clipped and moved


def test_the_microscopes_footer_changes_only_when_its_tokens_move():
    footers = [microscope.score(now)["html"] for now in moments(MicroscopeConfig(examples=60))]
    assert {step % 5 for step in range(1, len(footers)) if footers[step] != footers[step - 1]} == {4}


@pytest.mark.parametrize("typed", ["Cow, HAY,", " cow ;hay. ", '"cow", “hay”', "cow hay"])
def test_words_are_found_despite_small_slips(corpus, typed):
    now = last(AUTOENCODER.train(corpus, AutoencoderConfig(word="Cow,", rounds=1)))
    assert [now.terms[at] for at in state_space.find_terms(now, typed)[0]] == ["cow", "hay"]


def test_a_labels_frame_grows_with_wide_letters():
    def frame(symbol):
        svg = machines.hard(machine_of(1, [symbol], lambda *_: ("x", 0)))["svg"]
        return int(re.search(r'<rect [^>]*width="(\d+)"', svg)[1])

    assert frame("login") < frame("LOGIN") < frame("登录登录登")
