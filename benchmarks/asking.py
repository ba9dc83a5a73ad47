"""Learning real protocol machines by asking, beside AALpy's L* and KV."""

import random
import tempfile
import time
from pathlib import Path
from typing import Any

from aalpy import bisimilar, load_automaton_from_file, run_KV, run_Lstar
from aalpy.oracles import RandomWpMethodEqOracle
from aalpy.SULs import AutomatonSUL

from benchmarks.support.common import arguments, heading, row
from engines.files.upload import Upload
from engines.fsm.asking.rounds import QueryConfig, learn_by_asking
from engines.fsm.asking.teacher import teacher_of
from engines.fsm.formats.dot import to_dot
from engines.fsm.formats.machine_files import read_machine_file
from engines.fsm.model.compare import difference
from engines.stream import last


def peer(learn: Any, path: Path, tests: int, seed: int) -> str:
    """With as many tests of each guess as ours gets, by the random Wp-method."""
    random.seed(seed)
    target = load_automaton_from_file(path, "mealy")
    alphabet, system = target.get_input_alphabet(), AutomatonSUL(target)
    oracle = RandomWpMethodEqOracle(alphabet, system, num_tests=tests)
    before_last_test, find_counterexample = [], oracle.find_cex

    def counting(guess: Any) -> Any:
        before_last_test.append(oracle.sul.num_steps + oracle.num_steps)  # the learner gives the oracle its own cache
        return find_counterexample(guess)

    oracle.find_cex = counting
    model, costs = learn(alphabet, system, oracle, "mealy", print_level=0, return_data=True)
    symbols = costs["steps_learning"] + costs["steps_eq_oracle"]
    return cell(model.size, bool(bisimilar(model, target)), symbols, before_last_test[-1])


def cell(states: int, is_exact: bool, symbols: int, until_last_guess: int) -> str:
    """One learner's result."""
    return f"{states}{'' if is_exact else ', wrong'}; {until_last_guess:,}; {symbols:,}"


def main() -> None:
    """Print a row for each machine: every learner's states, symbols until its last guess, and symbols in all."""
    parser = arguments(__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="*", help="a pattern for the files' names")
    given = parser.parse_args()
    config = QueryConfig(seed=given.seed)
    heading("Machine (states)", "Statelab", "Seconds", "L*", "KV")
    for path in sorted((given.data / "mealy").glob(f"{given.only}.dot")):
        target, started = read_machine_file(Upload.from_path(path)).machine, time.perf_counter()
        found = last(learn_by_asking(teacher_of(target), config))
        seconds = f"{time.perf_counter() - started:.0f}"
        is_exact = difference(found.machine, target).equivalent
        ours = cell(len(found.machine.states), is_exact, found.symbols, found.curve[-1][0])
        with tempfile.TemporaryDirectory() as folder:  # AALpy cannot read every way of writing a label
            (plain := Path(folder) / path.name).write_text(to_dot(target))
            peers = [peer(learn, plain, config.tests_for(target), config.seed) for learn in (run_Lstar, run_KV)]
        row(f"{path.stem} ({len(target.states)})", ours, seconds, *peers)


if __name__ == "__main__":
    main()
