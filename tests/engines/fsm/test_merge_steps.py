"""The steps that state merging shows, against a slow one that merges sets of prefixes."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from engines.fsm.analysis.scoring import mismatches
from engines.fsm.config import FsmConfig
from engines.fsm.discrete.merge_replay import MOST_BRANCHES
from engines.fsm.discrete.state_merging import merge_states
from engines.fsm.discrete.tape import encode
from engines.fsm.learn import train
from engines.fsm.model.kinds import ACCEPT, ACCEPTOR, MEALY, MOORE, REJECT
from engines.fsm.model.machine import state_name
from engines.fsm.model.traces import Trace, Traces
from engines.fsm.recipes.merging import MOST_MOVES_SHOWN
from engines.stream import Returning, snapshots

MERGING = FsmConfig(recipe="merging")
END = "$"  # the made-up input whose output is a string's label


def examples(kind, seed, count=9, longest=5):
    """Random outputs, which depend on the input so far alone, so that no two examples contradict each other."""
    chance = random.Random(seed)
    outputs = (ACCEPT, REJECT) if kind.accepts else ("x", "x", "y", "z")

    def output(given):
        return random.Random(f"{seed} {given}").choice(outputs)

    def answer(given):
        ends = [len(given)] if kind.outputs_on_states else range(1, len(given) + 1)
        return tuple(output(given[:end]) for end in ends)

    inputs = [tuple(chance.choices("ab", k=chance.randint(1, longest))) for _ in range(count)]
    return Traces(tuple(Trace(given, answer(given)) for given in inputs), kind=kind)


def frames_of(traces, config=MERGING, resume=None):
    return list(snapshots(train(traces, config, resume)))


class SlowMerging:
    """`block` sends each beginning of an input to the one that stands for its state."""

    def __init__(self, traces):
        self.block = {given[:end]: given[:end] for given, _ in traces.pairs for end in range(len(given) + 1)}
        self.facts = set()  # a beginning, the next input, and its output
        for given, expected in traces.pairs:
            if traces.kind.outputs_on_states:
                self.facts.add((given, END, expected[0]))
            else:
                self.facts |= {(given[:at], given[at], output) for at, output in enumerate(expected)}

    def targets(self, block):
        return {(block[prefix[:-1]], prefix[-1]): block[prefix] for prefix in block if prefix}

    def outputs(self, block):
        return {(block[prefix], symbol, output) for prefix, symbol, output in self.facts}

    def merged(self, blue, red):
        """Join the two, and then whatever one state leads to on one input."""
        block, pairs = self.block, [(blue, red)]
        while pairs:
            gone, kept = pairs[0]
            block = {prefix: kept if state == gone else state for prefix, state in block.items()}
            one = self.targets(block)
            pairs = [(block[p], one[block[p[:-1]], p[-1]]) for p in block if p]
            pairs = [(gone, kept) for gone, kept in pairs if gone != kept]
        return block

    def agreeing(self, blue, red):
        """How many outputs the merge makes one, or None if two differ."""
        outputs = self.outputs(self.merged(blue, red))
        has_clash = max(Counter(fact[:2] for fact in outputs).values()) > 1
        return None if has_clash else len(self.outputs(self.block)) - len(outputs)

    def outputs_after(self, block, given):
        state, targets = block[()], self.targets(block)
        for symbol in given[:-1]:
            state = targets[state, symbol]
        return {output for *cell, output in self.outputs(block) if cell == [state, given[-1]]}


@pytest.mark.parametrize("kind", [MEALY, MOORE, ACCEPTOR])
@pytest.mark.parametrize("seed", range(6))
def test_each_step_has_the_evidence_that_merging_sets_of_prefixes_finds(kind, seed):
    traces = examples(kind, seed)
    first, *frames, final = frames_of(traces)
    slow, kept = SlowMerging(traces), {0: ()}
    assert first.merging.states == len(slow.block)
    for frame in frames:
        frame.check()
        move, targets = frame.merging.move, slow.targets(slow.block)
        reds = {number: slow.block[prefix] for number, prefix in kept.items()}
        blues = {target for (state, _), target in targets.items() if state in reds.values()} - set(reds.values())
        scores = {blue: {number: slow.agreeing(blue, red) for number, red in reds.items()} for blue in blues}
        best = {blue: max(-1 if score is None else score for score in row.values()) for blue, row in scores.items()}
        blue = targets[reds[move.source], move.input]

        assert frame.merging.states == len(set(slow.block.values()))
        assert set(frame.machine.states) == set(map(state_name, kept))
        assert frame.errors == len(list(mismatches(frame.machine, traces)))
        assert move.possible == sum(score is not None for score in scores[blue].values())
        for number, agreeing, clash in move.trials:
            assert scores[blue][number] == (None if clash else agreeing)
            if clash:
                given = (*clash.input, END) if kind.outputs_on_states else clash.input
                assert len(set(clash.outputs) & slow.outputs_after(slow.merged(blue, reds[number]), given)) == 2
        assert move.is_merge == (min(best.values()) >= 0)
        if move.is_merge:
            assert move.trials[0][:2] == (move.number, max(best.values()))
            assert move.elsewhere == max((best[other] for other in blues - {blue}), default=None)
            slow.block = slow.merged(blue, reds[move.number])
        else:
            kept[move.number] = blue
    names = {slow.block[prefix]: state_name(number) for number, prefix in kept.items()}
    transitions = {(names[state], symbol, names[to]) for (state, symbol), to in slow.targets(slow.block).items()}
    assert {(edge.source, edge.input, edge.target) for edge in final.machine.transitions} == transitions


@pytest.mark.parametrize("kind", [MEALY, MOORE, ACCEPTOR])
def test_the_recipe_ends_with_the_machine_that_auto_gets_from_merging(kind):
    traces = examples(kind, seed=1, count=40, longest=8)
    list(plain := Returning(merge_states(encode(traces), MERGING.states)))
    assert frames_of(traces)[-1].machine == plain.value.machine(traces)


def test_a_small_tree_is_shown_whole():
    traces = Traces((Trace(("a", "b"), ("x", "y")), Trace(("b",), ("y",))))
    nodes, branches, returns = frames_of(traces)[0].merging.part
    assert sorted(branches) == [(0, "a", "x", 1), (0, "b", "y", 3), (1, "b", "y", 2)]
    assert (len(nodes), any(node.goes_on for node in nodes), returns) == (4, False, ())


def test_a_resumed_run_goes_on_with_the_same_steps():
    traces = examples(ACCEPTOR, seed=2)
    frames = frames_of(traces)
    for at in (0, 3, len(frames) - 2):
        resumed = frames_of(traces, resume=frames[at])
        assert [(f.step, f.merging, f.machine) for f in resumed] == [
            (f.step, f.merging, f.machine) for f in frames[at + 1 :]
        ]


def test_a_long_run_shows_some_of_its_moves_and_a_part_of_its_tree():
    frames = frames_of(examples(MEALY, seed=0, count=300, longest=14))
    whole = frames[0].merging
    assert len(frames) - 2 == whole.moves_shown <= MOST_MOVES_SHOWN < whole.moves
    for frame in frames:
        frame.check()
        assert len(frame.merging.part.branches) <= MOST_BRANCHES


def test_only_the_finished_machine_is_scored_and_an_unwatched_run_makes_only_that():
    traces, config = examples(MEALY, seed=0, count=30), MERGING.with_settings(validation=0.3)
    *steps, end = frames_of(traces, config)
    assert {step.validation_accuracy for step in steps} == {None}
    (only,) = snapshots(train(traces, config, is_watched=False))
    assert (only.machine, only.merging, only.summary()) == (end.machine, end.merging, end.summary())
    assert end.validation_accuracy is not None


def test_a_step_stays_long_enough_to_be_read_and_a_long_run_takes_no_longer_for_that():
    def screen_times(traces):
        return [frame.screen_time(frame) for frame in frames_of(traces)[1:-1]]

    assert min(screen_times(examples(MEALY, seed=0, count=3, longest=2))) == 28
    assert sum(screen_times(examples(MEALY, seed=0, count=300, longest=14))) == pytest.approx(240)


def test_a_step_whose_branches_form_a_ring_is_refused():
    frame = frames_of(examples(MEALY, seed=0))[0]
    part = frame.merging.part
    ring = (*part.branches, part.branches[0]._replace(source=part.branches[0].target, target=0))
    with pytest.raises(ValueError, match="no tree"):
        replace(frame, merging=frame.merging._replace(part=part._replace(branches=ring))).check()
