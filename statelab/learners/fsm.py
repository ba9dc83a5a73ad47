"""The learner of state machines."""

from engines.fsm.config import FsmConfig
from engines.fsm.model.machine import Machine
from engines.fsm.model.traces import Trace, Traces
from engines.fsm.snapshot import Candidate, FsmSnapshot
from engines.stream import Stream
from statelab.data.traces import TRACES
from statelab.exports import MACHINE_FORMATS, check_format, export_machine
from statelab.figures.panel import Panel
from statelab.learners.learner import Learner

_SHOWN_AMONG = 50  # examples, of which the figures show the longest


class FsmLearner(Learner[Traces, FsmConfig, FsmSnapshot]):
    name = "fsm"
    title = "State machine"
    version = 4
    command = "fsm learn"
    help = "Find a small machine that gives each input its output, rewrites it, or accepts the right strings."
    page = "playground"

    config = FsmConfig
    data = TRACES
    measures = {
        "smallest_share": "Share of restarts at the fewest states",
        "error_share": "Share of restarts that do not fit",
        "states": "States",
        "errors": "Wrong symbols or strings",
        "validation_accuracy": "Validation accuracy",
    }
    exports = MACHINE_FORMATS

    @property
    def snapshot_type(self) -> type[FsmSnapshot]:
        return FsmSnapshot

    def train(
        self, data: Traces, config: FsmConfig, resume: FsmSnapshot | None = None, threads: int = 0
    ) -> Stream[FsmSnapshot]:
        from engines.fsm.learn import train

        return train(data, config, resume, threads)

    def train_unwatched(
        self, data: Traces, config: FsmConfig, resume: FsmSnapshot | None = None, threads: int = 0
    ) -> Stream[FsmSnapshot]:
        from engines.fsm.learn import train

        return train(data, config, resume, threads, is_watched=False)

    def figures(self, snapshot: FsmSnapshot, data: Traces | None) -> dict[str, Panel]:
        from statelab.figures.fsm import machines, verdicts

        trace = max(data.pairs[:_SHOWN_AMONG], key=lambda pair: len(pair.input)) if data else Trace((), ())
        panels = {
            "machine": machines.hard(snapshot.machine),
            "loss": machines.curves(snapshot),
            "soft_machine": machines.soft(snapshot, trace, {}),
            "timeline": machines.timeline(snapshot, trace, {}),
            "restarts": machines.histogram(snapshot.tally.named_histogram()),
        }
        if snapshot.candidates:
            panels["trade_off"] = verdicts.trade_off(snapshot.candidates, Candidate(snapshot.machine, snapshot.errors))
        return panels

    def portraits(self, snapshot: FsmSnapshot) -> list[Panel]:
        from statelab.figures.fsm import machines

        return [machines.hard(snapshot.machine), machines.curves(snapshot)]

    def machine(self, snapshot: FsmSnapshot) -> Machine:
        return snapshot.machine

    def check_export(self, data: Traces, suffix: str) -> None:
        check_format(data.kind, suffix)

    def export(self, snapshot: FsmSnapshot, suffix: str) -> bytes:
        return export_machine(snapshot.machine, suffix)


FSM = FsmLearner()
