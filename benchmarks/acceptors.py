"""Acceptors beside AALpy's state merging: the Tomita grammars with and without noise, and StaMinA problems."""

import multiprocessing
import resource
import time
import warnings
from itertools import product
from statistics import harmonic_mean
from typing import Any

from aalpy.learning_algs import run_EDSM, run_RPNI

from benchmarks.support.common import arguments, heading, row
from engines.files.upload import Upload
from engines.fsm.analysis.scoring import split
from engines.fsm.config import FsmConfig
from engines.fsm.examples.sample import SampleConfig, sample
from engines.fsm.examples.targets import TARGETS
from engines.fsm.learn import train
from engines.fsm.model.compare import shortest_difference
from engines.fsm.model.kinds import ACCEPT, ACCEPTOR, REJECT
from engines.fsm.model.machine import Machine, Transition
from engines.fsm.model.traces import Trace, Traces
from engines.fsm.trace_files import read_trace_files
from engines.stream import last

PEER_SECONDS = 600  # of processor time


def score(machine: Machine, traces: Traces) -> float:
    """The harmonic mean of the two classes' recall."""
    right = [[machine.answer(s) == label for s, label in traces.pairs if label == (c,)] for c in (ACCEPT, REJECT)]
    return harmonic_mean([sum(results) / len(results) for results in right])


def _peer(learn: Any, traces: Traces, results: Any) -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (PEER_SECONDS, PEER_SECONDS))
    warnings.filterwarnings("ignore", "Automaton (is not input-complete|has unknown outputs)")
    model = learn([(string, label == (ACCEPT,)) for string, label in traces.pairs], "dfa", print_info=False)
    states = sorted(model.states, key=lambda state: state is not model.initial_state)
    edges = (Transition(s.state_id, x, None, target.state_id) for s in states for x, target in s.transitions.items())
    labels = tuple(ACCEPT if state.is_accepting else REJECT for state in states)
    results.append(Machine(tuple(s.state_id for s in states), tuple(edges), kind=ACCEPTOR, state_outputs=labels))


def peer(learn: Any, training: Traces, unseen: Traces) -> str:
    """In a process of its own, which is ended if it takes too long."""
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager:
        results = manager.list()
        process = context.Process(target=_peer, args=(learn, training, results))
        process.start()
        process.join()
        return f"{len(results[0].states)}, {score(results[0], unseen):.2f}" if results else "Unfinished"


def ours(training: Traces) -> tuple[Machine, str]:
    started = time.process_time()
    return last(train(training, FsmConfig())).machine, f"{time.process_time() - started:.0f}"


def tomita() -> None:
    heading("Grammar (states)", "Labels flipped", "EDSM", "Statelab", "Equivalent", "Seconds")
    every_string = [string for length in range(15) for string in product("01", repeat=length)]
    for number, noise in product(range(1, 8), (0, 0.05)):
        truth = TARGETS[f"tomita-{number}"].machine
        training = sample(truth, SampleConfig(traces=400, length=12, noise=noise))
        seen = dict(training.pairs)
        unseen = Traces(tuple(Trace(s, truth.answer(s)) for s in every_string if s not in seen), kind=ACCEPTOR)
        machine, seconds = ours(training)
        row(
            f"Tomita {number} ({len(truth.states)})",
            f"{noise:.0%}",
            peer(run_EDSM, training, unseen),
            f"{len(machine.states)}, {score(machine, unseen):.2f}",
            "yes" if shortest_difference(machine, truth) is None else "no",
            seconds,
        )


def main() -> None:
    data = arguments(__doc__).parse_args().data
    tomita()
    heading("Problem", "Distinct strings", "Statelab", "Seconds", "EDSM", "RPNI")
    for path in sorted(data.glob("stamina/*.txt"), key=lambda path: int(path.stem)):
        distinct = Traces(tuple(dict.fromkeys(read_trace_files([Upload.from_path(path)]).traces.pairs)), kind=ACCEPTOR)
        training, unseen = split(distinct, 0.2)
        assert unseen
        machine, seconds = ours(training)
        found = f"{len(machine.states)}, {score(machine, unseen):.2f}"
        peers = (peer(learn, training, unseen) for learn in (run_EDSM, run_RPNI))
        row(f"StaMinA {path.stem}", f"{len(distinct):,}", found, seconds, *peers)
    print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
