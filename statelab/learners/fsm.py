"""The learner of Mealy machines."""

from typing import TYPE_CHECKING

from engines.fsm.config import FsmConfig
from engines.fsm.scoring import mismatches
from engines.fsm.trace_files import spelled
from engines.fsm.traces import Trace, Traces
from engines.stream import Stream
from engines.wording import counted
from statelab.data.spec import DataSpec
from statelab.data.traces import TRACES
from statelab.exports import MACHINE_FORMATS, export_machine
from statelab.figures import machines
from statelab.figures.panel import Panel
from statelab.learners.learner import VALIDATION_SHARE, Findings, Learner, Table

if TYPE_CHECKING:
    from engines.fsm.snapshot import FsmSnapshot

_FEWEST_TO_SPLIT = 5  # traces
_MOST_SUSPECTS_LISTED = 20


class FsmLearner(Learner[Traces, FsmConfig, "FsmSnapshot"]):
    name = "fsm"
    title = "State machine"
    version = 1
    command = "fsm learn"
    help = "Find a small machine that turns each input into its output."
    page = "playground"

    config = FsmConfig
    data = TRACES
    measures = {
        "smallest_share": "Share of restarts at the fewest states",
        "error_share": "Share of restarts that do not fit",
        "states": "States",
        "errors": "Wrong symbols",
        "validation_accuracy": "Validation accuracy",
    }
    exports = MACHINE_FORMATS

    sweep_axes = {"entropy_weight": "0.001, 0.01, 0.1, 1", "lazy_bias": "0, 1"}
    sweep_settings = {"recipe": "post"}

    @property
    def snapshot_type(self) -> "type[FsmSnapshot]":
        from engines.fsm.snapshot import FsmSnapshot

        return FsmSnapshot

    def train(
        self, data: Traces, config: FsmConfig, resume: "FsmSnapshot | None" = None, threads: int = 0
    ) -> "Stream[FsmSnapshot]":
        from engines.fsm.learn import train

        return train(data, config, resume, threads)

    def validation_share(self, spec: DataSpec[Traces]) -> float:
        return VALIDATION_SHARE if len(spec.load()) >= _FEWEST_TO_SPLIT else 0.0

    def distribution(self, snapshot: "FsmSnapshot") -> dict[str, object]:
        return {"runs": snapshot.tally.named_histogram()}

    def findings(self, snapshot: "FsmSnapshot", data: Traces) -> Findings:
        from engines.fsm.inquiry import inquire

        machine, histogram = snapshot.machine, snapshot.tally.named_histogram()
        question, verdict = inquire(snapshot, data)
        suspects = list(mismatches(machine, data))
        fields: dict[str, object] = {
            "machine": machine.to_json(),
            "states": len(machine.states),
            "errors": snapshot.errors,
            "histogram": histogram,
            "machines": [
                {"machine": found.machine.to_json(), "count": found.runs} for found in snapshot.tally.smallest
            ],
            "question": question.input if question else None,
            "verdict": verdict,
            "suspects": [row._asdict() for row in suspects],
            "validation_accuracy": snapshot.validation_accuracy,
            "train_seconds": snapshot.seconds,
        }
        text: list[str | Table] = [
            f"{counted(len(machine.states), 'state')}, starting in {machine.start}; "
            f"{snapshot.errors} of {data.symbols} symbols wrong.\n",
            Table(("From", "Input", "Output", "To"), machine.transitions),
            "\nRestarts by states used: " + ", ".join(f"{size}: {runs}" for size, runs in histogram.items()),
        ]
        if snapshot.errors:
            text += [
                f"\nWhere the machine and the traces disagree (the first {_MOST_SUSPECTS_LISTED}; --json lists all):",
                Table(("Trace", "Position", "Input", "Recorded", "Machine"), suspects[:_MOST_SUSPECTS_LISTED]),
            ]
        text.append(verdict)
        if question:
            text.append(f"Most worth labelling next: {spelled(question.input)}")
        return Findings(fields, text)

    def figures(self, snapshot: "FsmSnapshot", data: Traces | None) -> dict[str, Panel]:
        trace = data.pairs[0] if data else Trace((), ())
        return {
            "machine": machines.hard(snapshot.machine),
            "loss": machines.curves(snapshot),
            "soft_machine": machines.soft(snapshot, trace, {}),
            "timeline": machines.timeline(snapshot, trace, {}),
            "restarts": machines.histogram(snapshot.tally.named_histogram()),
        }

    def portraits(self, snapshot: "FsmSnapshot") -> list[Panel]:
        return [machines.hard(snapshot.machine), machines.curves(snapshot)]

    def export(self, snapshot: "FsmSnapshot", suffix: str) -> bytes:
        return export_machine(snapshot.machine, suffix)


FSM = FsmLearner()
