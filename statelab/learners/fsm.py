"""The learner of state machines."""

from engines.fsm.analysis.verdict import SUSPECT_COLUMNS, judge
from engines.fsm.config import FsmConfig
from engines.fsm.model import codec
from engines.fsm.model.machine import Machine
from engines.fsm.model.symbols import spelled
from engines.fsm.model.traces import Trace, Traces
from engines.fsm.snapshot import Candidate, FsmSnapshot
from engines.stream import Stream
from statelab.data.spec import DataSpec
from statelab.data.traces import TRACES
from statelab.exports import MACHINE_FORMATS, check_format, export_machine
from statelab.figures.fsm import machines, verdicts
from statelab.figures.panel import Panel
from statelab.learners.learner import VALIDATION_SHARE, Findings, Learner, PrintedTable
from statelab.learners.searching import TrialScore

_FEWEST_TO_SPLIT = 5  # traces
_SHOWN_AMONG = 50  # examples, of which the figures show the longest
_MOST_SUSPECTS_LISTED = 20


def _as_json(candidate: Candidate) -> dict[str, object]:
    machine = candidate.machine
    return {"machine": codec.encode(machine), "states": len(machine.states), "errors": candidate.errors}


def _state_outputs(machine: Machine) -> list[str]:
    if machine.kind.accepts:
        return [f"It accepts in: {', '.join(machine.accepting) or 'no state'}."]
    return [f"In {state} it gives {spelled([output])}." for state, output in machine.output_of.items()]


class FsmLearner(Learner[Traces, FsmConfig, FsmSnapshot]):
    name = "fsm"
    title = "State machine"
    version = 3
    command = "fsm learn"
    help = "Find a small machine that gives each input its output, or accepts the right strings."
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

    sweep_axes = {"entropy_weight": "0.001, 0.01, 0.1, 1", "lazy_bias": "0, 1"}
    sweep_settings = {"recipe": "post"}
    searched = ("entropy_weight", "lazy_bias", "learning_rate", "noise")
    search_ranges = {
        "states": (2, 16),
        "entropy_weight": (0.001, 1),
        "lazy_bias": (0.25, 4),
        "learning_rate": (0.03, 1),
        "beta1": (0, 0.95),
        "beta2": (0.3, 0.999),
        "noise": (0.001, 1),
        "restarts": (16, 256),
    }
    never_searched = ("first_restart",)  # a seed by another name

    @property
    def snapshot_type(self) -> type[FsmSnapshot]:
        return FsmSnapshot

    def train(
        self, data: Traces, config: FsmConfig, resume: FsmSnapshot | None = None, threads: int = 0
    ) -> Stream[FsmSnapshot]:
        from engines.fsm.learn import train

        return train(data, config, resume, threads)

    def validation_share(self, spec: DataSpec[Traces]) -> float:
        return VALIDATION_SHARE if len(spec.load()) >= _FEWEST_TO_SPLIT else 0.0

    def search_start(self, data: Traces, config: FsmConfig) -> FsmConfig:
        """A validation share of 0 will do, since a trial then cross-validates."""
        return config

    def trial(self, data: Traces, config: FsmConfig, threads: int) -> Stream[TrialScore]:
        from statelab.learners.fsm_trials import cross_validated, on_held_out_traces

        return (on_held_out_traces if config.validation else cross_validated)(data, config, threads)

    def distribution(self, snapshot: FsmSnapshot) -> dict[str, object]:
        return {"runs": snapshot.tally.named_histogram()}

    def findings(self, snapshot: FsmSnapshot, spec: DataSpec[Traces]) -> Findings:
        machine, histogram = snapshot.machine, snapshot.tally.named_histogram()
        verdict = judge(snapshot, spec.load(), spec.target)
        fields: dict[str, object] = {
            "machine": codec.encode(machine),
            "states": len(machine.states),
            "errors": snapshot.errors,
            "histogram": histogram,
            "machines": [
                {"machine": codec.encode(found.machine), "count": found.runs} for found in snapshot.tally.smallest
            ],
            "question": verdict.question and verdict.question.input,
            "verdict": verdict.line,
            "exact": verdict.difference is None if verdict.has_target else None,
            "proved_smallest": verdict.proved_smallest,
            "better": verdict.better and _as_json(verdict.better),
            "other_reading": verdict.other_reading and _as_json(verdict.other_reading),
            "trade_off": [_as_json(candidate) for candidate in snapshot.candidates],
            "suspects": [suspect.to_json() for suspect in verdict.suspects],
            "held_out": verdict.held_out and verdict.held_out._asdict(),
            "validation_accuracy": snapshot.validation_accuracy,
            "train_seconds": snapshot.seconds,
        }
        records = codec.records(machine)
        text: list[str | PrintedTable] = [verdict.line]
        if verdict.better and snapshot.config.recipe == "post":
            text.append("--recipe auto finds the smallest.")
        if verdict.other_reading:
            text.append(f"--mistakes {'some' if verdict.other_reading.errors > snapshot.errors else 'none'} picks it.")
        if listed := verdict.suspects[:_MOST_SUSPECTS_LISTED]:
            cut = f" (the first {len(listed)}; --json lists all)" * (len(listed) < len(verdict.suspects))
            text += [f"\nSuspects{cut}:", PrintedTable(SUSPECT_COLUMNS, [suspect.row for suspect in listed])]
        text += [
            f"\nThe machine starts in {machine.start}.",
            *_state_outputs(machine),
            PrintedTable(
                [key.capitalize() for key in next(iter(records), ())], [record.values() for record in records]
            ),
            "\nRestarts by states used: " + ", ".join(f"{size}: {runs}" for size, runs in histogram.items()),
        ]
        if sizes := [f"{len(each.machine.states)}: {each.errors:,}" for each in snapshot.candidates]:
            text.append(f"Wrong {machine.kind.unit}s by states: " + ", ".join(sizes))
        return Findings(fields, text)

    def figures(self, snapshot: FsmSnapshot, data: Traces | None) -> dict[str, Panel]:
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
        return [machines.hard(snapshot.machine), machines.curves(snapshot)]

    def machine(self, snapshot: FsmSnapshot) -> Machine:
        return snapshot.machine

    def check_export(self, data: Traces, suffix: str) -> None:
        check_format(data.kind, suffix)

    def export(self, snapshot: FsmSnapshot, suffix: str) -> bytes:
        return export_machine(snapshot.machine, suffix)


FSM = FsmLearner()
