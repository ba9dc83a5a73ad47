"""What the pages on state merging, restarts, reproductions and the teacher say."""

import html
import io
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from engines.fsm.asking.rounds import QueryConfig, Round
from engines.fsm.config import FsmConfig
from engines.fsm.examples.answers import signed_lines
from engines.fsm.examples.targets import TARGETS
from engines.fsm.model.kinds import MEALY, MOORE
from engines.fsm.model.traces import Trace, Traces
from engines.fsm.snapshot import DOES_NOT_FIT, Candidate, Found, RestartCounts
from engines.stream import snapshots
from statelab.data.traces import TypedExamples
from statelab.experiments.reproduce import Reproduction
from statelab.experiments.reproductions import TITLES, experiment
from statelab.figures.experiments import reproductions
from statelab.figures.fsm import asking, merge_steps, restarts, tapes, verdicts
from statelab.learners import FSM
from statelab.learners.learner import Result
from statelab.runs.run import LiveRun
from statelab.saved.archive import load, to_bytes
from statelab.web.state.slot import Slot
from statelab.web.state.visitor import Visitor
from statelab.web.views.data.machine_picker import Teaching, own_machines, teachers_machines

PARITY = TypedExamples(signed_lines("ε\n0\n00\n11\n101\n110", "1\n01\n10\n111"))
TRUE, OTHER = TARGETS["tomita-4"].machine, TARGETS["tomita-1"].machine


def merged(traces):
    return list(snapshots(FSM.train(traces, FsmConfig(recipe="merging"))))


def words(panel):
    return html.unescape(re.sub(r"<[^>]+>", "", panel["html"]))


def test_each_step_of_merging_says_what_happens_and_why():
    tree, keep, merge, *_, end = (words(merge_steps.evidence(frame)) for frame in merged(PARITY.load()))
    assert "a tree of 10 states" in tree
    assert "Keep the ringed state, as B" in keep
    assert "Into A ✗ Refused: 1 would be both accepted and rejected." in keep
    assert "Merge the ringed state into AIt is where A goes on 0." in merge
    assert "Into A ✓ Chosen: 3 labels agree.Into B ✗ Refused" in merge
    assert "3 merges turned 10 states into 2" in end


def test_in_mid_merging_the_kept_states_are_not_blamed_for_what_the_tree_still_holds():
    traces = PARITY.load()
    tree, *_, later, end = merged(traces)
    assert words(verdicts.so_far(tree, has_data=True)).endswith("without forgetting any. It starts with 10 states.")
    assert words(verdicts.so_far(later, has_data=True)).endswith(f"down from 10 states to {later.merging.states}.")
    longest = max(range(len(traces)), key=lambda index: len(traces.pairs[index].input))
    for panel in (tapes.followed(tree, traces, longest), tapes.outputs(tree, traces, None)):
        assert "lab-wrong" not in panel["html"]
        assert "∅ means that the example has left the kept states" in words(panel)
    assert "∅" not in words(tapes.followed(end, traces, longest))


def test_a_tape_explains_a_missing_answer():
    end = merged(TypedExamples("aa -> xy").load())[-1]
    assert "∅ means that it has no answer" in words(tapes.followed(end, TypedExamples("ab -> xy").load(), 0))


@pytest.mark.parametrize("kind", [MEALY, MOORE])
def test_users_symbols_stay_text_in_every_step_and_a_large_tree_says_that_it_is_cut(kind):
    inputs = [tuple(f"<i>{digit}" for digit in f"{number:o}") for number in range(60, 140)]
    answers = [tuple("<b>" if "3" in symbol else "&" for symbol in given) for given in inputs]
    pairs = (
        Trace(given, answer[:1] if kind == MOORE else answer) for given, answer in zip(inputs, answers, strict=True)
    )
    frames = merged(Traces(tuple(pairs), kind=kind))[:-1]
    assert "marks what is left out" in merge_steps.progress(frames[0])["note"]
    for frame in frames:
        tags = {part.tag.split("}")[1] for part in ElementTree.fromstring(merge_steps.progress(frame)["svg"]).iter()}
        assert not tags & {"i", "b"}
        assert not re.search("<[ib]>", merge_steps.evidence(frame)["html"])


def test_a_step_of_merging_is_saved_and_opened_with_its_evidence():
    frame = merged(PARITY.load())[2]
    opened = load(io.BytesIO(to_bytes(Result(FSM, PARITY, "", frame))), "run.statelab").snapshot
    assert opened.merging == frame.merging
    assert "result only" in words(merge_steps.evidence(replace(opened, merging=None)))


def test_restarts_that_all_make_mistakes_show_the_closest_machine():
    end = merged(PARITY.load())[-1].showing(Candidate(TRUE, 19))
    now = replace(end, tally=RestartCounts().adding([DOES_NOT_FIT] * 50, []))
    assert restarts.outcomes(now)["title"] == "The closest machine"
    assert words(restarts.finding(now, TRUE)).startswith("✓ The best of 50 restarts found the true rule")
    for target in (None, OTHER):
        said = words(restarts.finding(now, target))
        assert said.startswith("✗ None of 50 restarts fits every example. The closest machine has 4 states and gets 19")


def test_restarts_that_fit_are_counted():
    end = merged(PARITY.load())[-1]
    now = replace(end, tally=RestartCounts().adding([2, 3, 3, DOES_NOT_FIT], [Found(end.machine, 1, 0)]))
    assert re.match(r"✓ 3 of 4 restarts .* 2 states, reached by 1 \(25% of all\)", words(restarts.finding(now, None)))
    assert words(restarts.finding(now, end.machine)).startswith("✓")
    assert re.match("✗ .* none of that size is the true rule", words(restarts.finding(now, OTHER)))


@pytest.mark.parametrize("name", TITLES)
def test_an_experiment_names_its_source_once(name):
    chosen = experiment(name, full=False)
    header, rows = Reproduction(chosen, range(1)).table([None] * len(chosen.cases))
    assert len(re.findall("Google Research|Kadhim", words(reproductions.source(chosen)))) == 1
    assert not re.search(r"the (post|paper)", f"{TITLES[name]} {chosen.differences} {header} {rows}".lower())


def a_round(machine, fraction=1.0, surprises=0):
    counts = {"tested": 10, "surprises": surprises, "questions": 20, "symbols": 50}
    return Round(step=3, fraction=fraction, caption="", machine=machine, exchanges=(), curve=(), **counts)


@pytest.mark.parametrize(
    ("now", "lead", "advice"),
    [
        (a_round(TRUE), "✓ Exactly right.", "20 different questions"),
        (a_round(OTHER), "✗ Not right.", "raise Tests to pass"),
        (a_round(OTHER, surprises=2), "✗ Not right.", "gave up: allow more rounds or states"),
        (a_round(OTHER, fraction=0.5, surprises=2), "Still asking.", "failed test 10"),
    ],
)
def test_the_teachers_page_says_first_whether_it_worked(now, lead, advice):
    said = words(asking.banner(now, TRUE))
    assert said.startswith(lead)
    assert advice in said


def test_the_teachers_guess_and_target_can_be_compared_but_not_taught():
    visitor = Visitor()
    visitor.slots["teacher"] = Slot(Teaching(TRUE, QueryConfig()), LiveRun(None, 1, first=a_round(OTHER)))
    assert [offer.read().machine for offer in teachers_machines(visitor).values()] == [OTHER, TRUE]
    assert own_machines(visitor) == {}
