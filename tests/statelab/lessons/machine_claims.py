"""The runs of the lessons on state machines, and what their words claim."""

from functools import partial, reduce
from weakref import WeakKeyDictionary

from engines.fsm.examples.answers import signed_lines
from engines.fsm.examples.targets import TARGETS
from engines.fsm.model.compare import shortest_difference
from engines.fsm.model.machine import state_name
from engines.stream import last, snapshots
from statelab.data.traces import POST_TASKS, TRACES, TypedExamples
from statelab.figures.fsm.alignment import pieces
from statelab.learners import FSM
from tests.support import drop_every

PAUSED = WeakKeyDictionary()


def ending(page, settings):
    """The run's last frame. If the lesson pauses it, `PAUSED` has the frame at which it does."""
    values = {name: value for name, value in settings.items() if name in FSM.config.settings()}
    kind = settings["data"]
    if kind.startswith("builtin:"):
        spec = TRACES.parse([kind], {name: settings[name] for name in ("label_noise", "count") if name in settings})
    elif kind == "strings":
        spec = TypedExamples(signed_lines(settings["accepted"], settings["rejected"]))
    else:
        spec = TypedExamples(settings["examples"]) if "examples" in settings else POST_TASKS[kind]
    is_post = values.get("recipe", "post" if kind in POST_TASKS else "auto") == "post"
    defaults = {"recipe": "post", "restarts": 1} if is_post else {}
    run = partial(FSM.train, spec.load(), FSM.config.from_settings(defaults | values))
    end = last(run())
    if "paused_at" in settings:
        PAUSED[end] = next(frame for frame in snapshots(run()) if frame.step >= settings["paused_at"])
    return end


def label_in_the_tree(now, text):
    """Where the string ends in the tree at the pause, or None if it leads nowhere."""
    nodes, branches, _ = PAUSED[now].merging.part
    targets = {(edge.source, edge.input): edge.target for edge in branches}
    state = reduce(lambda state, symbol: targets.get((state, symbol)), text, 0)
    return next((node.label or "unlabelled" for node in nodes if node.state == state), None)


def next_move(now):
    """At the pause, as in "A 0 merges A" or "A 1 becomes B"."""
    move = PAUSED[now].merging.move
    verb = "merges" if move.is_merge else "becomes"
    return f"{state_name(move.source)} {move.input} {verb} {state_name(move.number)}"


def best_trial(now):
    return PAUSED[now].merging.move.trials[0]


def goes(now, text):
    """The states that the machine passes through."""
    return "".join(edge.target for edge in now.machine.walk(text))


def rules_found(now):
    return [shortest_difference(found.machine, drop_every(4)) is None for found in now.tally.smallest]


# Words of a step's notice → whether they hold at the end of its run, and of the run with the suggested change.
WORDS = {
    "A has seen an even number of 1s, and B an odd number": lambda now: goes(now, "010110") == "ABBABB",
    "write 1 and go to B": lambda now: now.machine.table["A", "1"][2:] == ("1", "B"),
    "the soft machine is still a blur": lambda now, _: now.soft.T.max() < 0.9,
    "find the two-state machine": lambda *both: [len(now.machine.states) for now in both] == [2, 2],
    "found two states": lambda *both: [len(now.machine.states) for now in both] == [2, 2],
    "The others **overfit**": lambda now: rules_found(now).count(True) == 1,
    "one four-state machine remains": lambda _, then: rules_found(then) == [True],
    "Three accepting states count the 0s in a row": lambda now: (
        {now.machine.start, *goes(now, "00")} == set(now.machine.accepting) and len(now.machine.accepting) == 3
    ),
    "a trap that never accepts again": lambda now: len(set(goes(now, "000101")[2:])) == 1,
    "one for each step towards 01": lambda _, then: len(set(goes(then, "101"))) == 3,
    "still finds the four states": lambda now, _: shortest_difference(now.machine, TARGETS["tomita-4"][1]) is None,
    "The tree has ten states": lambda now: PAUSED[now].merging.states == len(PAUSED[now].merging.part.nodes) == 10,
    "11 ends on a ✓": lambda now: label_in_the_tree(now, "11") == "accept",
    "011 leads nowhere": lambda now: label_in_the_tree(now, "011") is None,
    "A accepts and the state after 1 rejects": lambda now: (
        [label_in_the_tree(now, text) for text in ("", "1")] == ["accept", "reject"]
    ),
    "so that state is kept, as B": lambda now: next_move(now) == "A 1 becomes B",
    "Three labels agree that the state after 0 is A": lambda now: (
        (next_move(now), best_trial(now).agreeing) == ("A 0 merges A", 3)
    ),
    "Two more merges leave two states, which accept 011": lambda now: (
        now.merging.moves - PAUSED[now].step == 2 and now.machine.accepts("011")
    ),
    "The clash is on 110, so the state is kept as C": lambda now, _: (
        (next_move(now), best_trial(now).number, best_trial(now).clash.input) == ("B 1 becomes C", 0, tuple("110"))
    ),
    "a state for each letter that came last": lambda now: len({now.machine.start, *goes(now, "ab")}) == 3,
    "Three states count the 1s in a row": lambda now: (
        shortest_difference(now.machine, TARGETS["bit-stuffing"].machine) is None
    ),
    "The y writes nothing, and the end writes ies": lambda now: (
        pieces(now.machine, tuple("factory"))[-2:] == [(), tuple("ies")]
    ),
    "café becomes cafés": lambda now: now.machine.answer("café") == tuple("cafés"),
    "three states and the wrong rule": lambda now, then: then.machine.accepts("110") and not now.machine.accepts("110"),
}
