"""The `auto` recipe beside AALpy's RPNI and EDSM, on noisy walks over known machines."""

import resource
import time
import warnings
from typing import Any

from aalpy.learning_algs import run_EDSM, run_RPNI

from benchmarks.support.common import arguments, heading, row
from engines.files.upload import Upload
from engines.fsm.analysis.scoring import mismatches
from engines.fsm.config import FsmConfig
from engines.fsm.examples.sample import SampleConfig, sample
from engines.fsm.formats.machine_files import read_machine_file
from engines.fsm.learn import train
from engines.fsm.model.machine import Machine, Transition
from engines.fsm.model.traces import Traces
from engines.stream import last


def score(machine: Machine, traces: Traces) -> float:
    """Per cent of symbols right. An undefined transition counts as wrong and stays in its state."""
    right = 0
    for given, expected in traces.pairs:
        state = machine.start
        for symbol, output in zip(given, expected, strict=True):
            if edge := machine.table.get((state, symbol)):
                right, state = right + (edge.output == output), edge.target
    return 100 * right / traces.symbols


def peer(learn: Any, traces: Traces) -> Machine:
    """AALpy takes each prefix as a sample, and no contradictions: a prefix gets its commonest output."""
    seen: dict[tuple[str, ...], list[str | None]] = {}
    for given, expected in traces.pairs:
        for end, output in enumerate(expected, start=1):
            seen.setdefault(given[:end], []).append(output)
    samples = [(prefix, max(outputs, key=outputs.count)) for prefix, outputs in seen.items()]
    model = learn(samples, "mealy", print_info=False)
    states = sorted(model.states, key=lambda state: state is not model.initial_state)
    edges = [
        Transition(state.state_id, symbol, state.output_fun[symbol], target.state_id)
        for state in states
        for symbol, target in state.transitions.items()
    ]
    return Machine(tuple(state.state_id for state in states), tuple(edges))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    warnings.filterwarnings("ignore", "Automaton is not input-complete")
    heading(
        *("Machine (states)", "Wrong outputs", "Data allows", "RPNI", "EDSM", "Statelab"),
        *("Suspects", "Of those, planted", "Seconds"),
    )
    for path in sorted(given.data.glob("mealy/*.dot")):
        truth = read_machine_file(Upload.from_path(path)).machine
        fresh = sample(truth, SampleConfig(traces=1000, length=30, seed=given.seed + 1_000_000))
        for noise in (0, 0.02, 0.05):
            walks = sample(truth, SampleConfig(traces=300, length=15, noise=noise, seed=given.seed))
            exercised = {edge for walk in walks.pairs for edge in truth.walk(walk.input)}
            started = time.process_time()
            ours = last(train(walks, FsmConfig(seed=given.seed)))
            seconds = time.process_time() - started
            machines = (peer(run_RPNI, walks), peer(run_EDSM, walks), ours.machine)
            suspects = {found[:2] for found in mismatches(ours.machine, walks)}
            planted = {found[:2] for found in mismatches(truth, walks)}
            cells = [
                f"{path.stem} ({len(truth.states)})",
                f"{noise:.0%}",
                f"{score(Machine(truth.states, tuple(exercised)), fresh):.1f}",
                *(f"{len(machine.states)}, {score(machine, fresh):.1f}" for machine in machines),
                str(len(suspects)),
                str(len(suspects & planted)),
                f"{seconds:.0f}",
            ]
            row(*cells)
    print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
