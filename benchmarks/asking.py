"""Learning real protocol machines by asking, beside AALpy's L#, L* and KV, and from a teacher that makes mistakes."""

import random
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from statistics import geometric_mean
from typing import Any, NamedTuple

from aalpy import MealyMachine
from aalpy.learning_algs import run_KV, run_Lsharp, run_Lstar
from aalpy.oracles import RandomWpMethodEqOracle
from aalpy.SULs import AutomatonSUL

from benchmarks.support.common import arguments, heading, row
from engines.files.upload import Upload
from engines.fsm.asking.conformance import Tests
from engines.fsm.asking.rounds import QueryConfig, learn_by_asking
from engines.fsm.asking.teacher import teacher_of
from engines.fsm.formats.machine_files import read_machine_file
from engines.fsm.model.compare import difference
from engines.fsm.model.kinds import Symbols
from engines.fsm.model.machine import Machine, Transition
from engines.stream import last


class Result(NamedTuple):
    """Of one learner, on one machine, with one seed."""

    is_exact: bool
    symbols: int  # until the last guess, with the tests of the guesses before it
    in_all: int = 0
    seconds: float = 0


def ours(target: Machine, seed: int, noise: float = 0) -> Result:
    """With the defaults, so that the teacher is a black box."""
    started = time.process_time()
    found = last(learn_by_asking(teacher_of(target), QueryConfig(seed=seed, noise=noise)))
    seconds = time.process_time() - started
    return Result(difference(found.machine, target).equivalent, found.curve[-1][0], found.symbols, seconds)


def as_machine(guess: Any) -> Machine:
    """One of AALpy's."""
    states = sorted(guess.states, key=lambda state: state is not guess.initial_state)
    edges = (
        Transition(state.state_id, symbol, state.output_fun[symbol], state.transitions[symbol].state_id)
        for state in states
        for symbol in sorted(state.transitions)
    )
    return Machine(tuple(state.state_id for state in states), tuple(edges))


def failed_test(guess: Machine, system: Any, seed: int) -> Symbols | None:
    """Our tester, for a learner of AALpy's. As for ours, a test that earlier answers settle is free."""
    for test in islice(Tests(guess, seed), QueryConfig().tests_for(guess)):
        for length, (said, guessed) in enumerate(zip(system.query(test), guess.answer(test), strict=True), start=1):
            if said != guessed:
                return test[:length]
    return None


def peer(learn: Any, target: Machine, seed: int, own_tester: bool = False) -> Result:
    """With our tester, or with as many tests by AALpy's random Wp-method."""
    random.seed(seed)
    table = {state: {edge.input: (edge.output, edge.target) for edge in out} for state, out in target.leaving.items()}
    alphabet, system = list(target.inputs), AutomatonSUL(MealyMachine.from_state_setup(table))
    oracle = RandomWpMethodEqOracle(alphabet, system, num_tests=QueryConfig().tests_for(target))
    by_random_wp, results = oracle.find_cex, []

    def find_counterexample(model: Any) -> Any:
        guess, cache = as_machine(model), oracle.sul  # the learner gives the oracle its own cache
        results.append(Result(difference(guess, target).equivalent, cache.num_steps + oracle.num_steps))
        if results[-1].is_exact:
            return None  # its tests are not counted
        return by_random_wp(model) if own_tester else failed_test(guess, cache, seed)

    oracle.find_cex = find_counterexample
    learn(alphabet, system, oracle, "mealy", print_level=0)
    return results[-1]


def cell(results: Sequence[Result]) -> str:
    """The geometric mean of the symbols, and how many of the runs ended wrong."""
    wrong = sum(not each.is_exact for each in results)
    return f"{geometric_mean(each.symbols for each in results):,.0f}" + (f", **{wrong} wrong**" if wrong else "")


def main() -> None:
    """Print a row for each machine: every learner's symbols until its last guess, and what ours took in all."""
    parser = arguments(__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--noise", type=float, default=0.02)
    parser.add_argument("--only", default="*", help="a pattern for the files' names")
    given = parser.parse_args()
    learners: dict[str, Callable[[Machine, int], Result]] = {
        "Statelab": ours,
        "L#": partial(peer, run_Lsharp),
        "L*": partial(peer, run_Lstar),
        "KV": partial(peer, run_KV),
        "L#, own tester": partial(peer, run_Lsharp, own_tester=True),
        f"Statelab, {given.noise:.0%} noise": partial(ours, noise=given.noise),
    }
    paths = (given.data / "mealy").glob(f"{given.only}.dot")
    targets = {path.stem: read_machine_file(Upload.from_path(path)).machine for path in paths}
    so_far: dict[str, list[Result]] = {name: [] for name in learners}

    def print_row(title: str, runs: slice) -> None:
        clean = so_far["Statelab"][runs]
        in_all, seconds = geometric_mean(each.in_all for each in clean), max(each.seconds for each in clean)
        row(title, *(cell(results[runs]) for results in so_far.values()), f"{in_all:,.0f}", f"{seconds:.1f}")

    heading("Machine (states)", *learners, "Statelab in all", "Its seconds, at most")
    for title, target in sorted(targets.items(), key=lambda named: len(named[1].states)):
        for name, learn in learners.items():
            so_far[name] += [learn(target, seed) for seed in range(given.seeds)]
        print_row(f"{title} ({len(target.states)})", slice(-given.seeds, None))
    print_row("All", slice(None))


if __name__ == "__main__":
    main()
