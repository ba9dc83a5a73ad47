"""The defaults on data as people bring it: files with a few mistakes, and one example followed by questions."""

import random
from collections.abc import Callable
from itertools import product

from benchmarks.support.common import arguments, heading, row
from engines.files.upload import Upload
from engines.fsm.analysis.verdict import judge
from engines.fsm.config import FsmConfig
from engines.fsm.examples.sample import SampleConfig, sample
from engines.fsm.examples.tasks import TASKS
from engines.fsm.formats.machine_files import read_machine_file
from engines.fsm.learn import train
from engines.fsm.model.compare import shortest_difference
from engines.fsm.model.machine import Machine, Transition
from engines.fsm.model.traces import Trace, Traces
from engines.fsm.snapshot import FsmSnapshot
from engines.stream import last

FILES = 30
SHAPES = ((200, 10, 3), (100, 20, 5), (15, 10, 2))  # traces, symbols in each, wrong symbols in all
MOST_QUESTIONS = 8


def learn(traces: Traces) -> FsmSnapshot:
    return last(train(traces, FsmConfig()))


def minimal_machine(size: int, chance: random.Random) -> Machine:
    """A random machine with two or three inputs and outputs, whose states are all reached and all differ."""
    states, inputs, outputs = "ABCDE"[:size], "012"[: chance.randint(2, 3)], "012"[: chance.randint(2, 3)]
    words = list(product(inputs, repeat=size))
    while True:
        edges = tuple(Transition(s, x, chance.choice(outputs), chance.choice(states)) for s in states for x in inputs)
        machine = Machine(tuple(states), edges)
        reached = {edge.source for word in words for edge in machine.walk(word)}
        behaviours = {tuple(map(Machine((state,), edges).answer, words)) for state in reached}
        if len(behaviours) == size:
            return machine


def with_mistakes(traces: Traces, count: int, chance: random.Random) -> Traces:
    outputs = [list(pair.output) for pair in traces.pairs]
    for trace, at in chance.sample(list(product(range(len(outputs)), range(len(outputs[0])))), count):
        outputs[trace][at] = chance.choice([other for other in traces.outputs if other != outputs[trace][at]])
    return Traces(tuple(Trace(pair.input, tuple(output)) for pair, output in zip(traces.pairs, outputs, strict=True)))


def mistakes(name: str, draw: Callable[[random.Random], Machine]) -> None:
    for walks, length, wrong in SHAPES:
        unsuspected = clean_right = still_right = warned = 0
        for seed in range(FILES):
            chance = random.Random(f"{name} {walks} {seed}")
            truth = draw(chance)
            traces = sample(truth, SampleConfig(traces=walks, length=length, seed=seed))
            clean, spoiled = learn(traces), learn(with_mistakes(traces, wrong, chance))
            unsuspected += not clean.errors
            if len(clean.machine.states) == len(truth.states):
                clean_right += 1
                right = len(spoiled.machine.states) == len(truth.states)
                still_right += right
                warned += not right and spoiled.other_reading is not None
        missed = f"{warned} of {clean_right - still_right}"
        row(
            name, f"{walks} × {length}, {wrong}", f"{still_right} of {clean_right}", missed, f"{unsuspected} of {FILES}"
        )


def questions_needed(truth: Machine, first: tuple[str, ...]) -> int | str:
    """How many answers it takes to reach the machine, or how the questions fail."""
    traces = Traces((Trace(first, tuple(edge.output for edge in truth.walk(first))),))
    for asked in range(MOST_QUESTIONS + 1):
        verdict = judge(learn(traces), traces)
        if shortest_difference(verdict.machine, truth) is None:
            return asked
        if verdict.question is None:
            return "nothing to ask"
        given = verdict.question.input
        traces += Traces((Trace(given, tuple(edge.output for edge in truth.walk(given))),))
    return "not reached"


def questions() -> None:
    heading("Target", "Questions until it is reached")
    for size in range(2, 6):
        chance = random.Random(size)
        targets = [minimal_machine(size, chance) for _ in range(5)]
        needed = [questions_needed(truth, tuple(chance.choices(truth.inputs, k=12))) for truth in targets]
        row(f"Five random machines of {size} states", ", ".join(map(str, needed)))
    ones = [Transition(str(count), "1", "10"[count == 3], str((count + 1) % 4)) for count in range(4)]
    zeros = [Transition(str(count), "0", "0", str(count)) for count in range(4)]
    row("Task 9", questions_needed(Machine(tuple("0123"), (*ones, *zeros)), tuple(TASKS[9].input)))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--machine", help="a DOT file to draw files from as well")
    given = parser.parse_args()
    questions()
    heading("Machine", "Traces × symbols, wrong", "True size", "Misses called close", "Clean files with no suspect")
    if given.machine:
        machine = read_machine_file(Upload.from_path(given.machine)).machine
        mistakes("Given", lambda _: machine)
    mistakes("Random", lambda chance: minimal_machine(chance.randint(3, 5), chance))


if __name__ == "__main__":
    main()
