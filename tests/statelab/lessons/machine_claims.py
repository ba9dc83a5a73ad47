"""The runs of the lessons on state machines, and what their words claim."""

from engines.fsm.examples.answers import signed_lines
from engines.fsm.examples.targets import TARGETS
from engines.fsm.model.compare import shortest_difference
from engines.stream import last
from statelab.data.traces import POST_TASKS, TRACES, TypedExamples
from statelab.learners import FSM
from tests.support import drop_every


def ending(page, settings):
    values = {name: value for name, value in settings.items() if name in FSM.config.settings()}
    kind = settings["data"]
    if kind.startswith("builtin:"):
        spec = TRACES.parse([kind], {"label_noise": settings.get("label_noise", 0)})
    elif kind == "strings":
        spec = TypedExamples(signed_lines(settings["accepted"], settings["rejected"]))
    else:
        spec = TypedExamples(settings["examples"]) if "examples" in settings else POST_TASKS[kind]
    is_post = values.get("recipe", "post" if kind in POST_TASKS else "auto") == "post"
    defaults = {"recipe": "post", "restarts": 1} if is_post else {}
    return last(FSM.train(spec.load(), FSM.config.from_settings(defaults | values)))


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
}
