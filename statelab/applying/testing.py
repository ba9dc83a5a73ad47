"""Scoring a machine, once it is trained, on a test file that was read before training began."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from engines.errors import InputError
from engines.files.report import Report
from engines.files.upload import Upload
from engines.fsm.model.machine import Machine
from engines.fsm.model.traces import Traces
from engines.fsm.reading.new_files import read_new_inputs
from engines.fsm.reading.new_inputs import Alphabets, NewInputs
from engines.fsm.reading.trace_columns import TraceOptions
from statelab.applying.answering import Answering
from statelab.applying.predictions import answer_all
from statelab.data.spec import DataSpec, config_in, describe
from statelab.learners.findings import Findings


@dataclass(frozen=True)
class HeldOutFile:
    name: str
    found: NewInputs
    report: Report

    @classmethod
    def read(cls, upload: Upload, spec: DataSpec[Traces], flags: Mapping[str, Any]) -> "HeldOutFile":
        """With the training data's symbols, columns and reading `flags`."""
        traces, how, report = spec.load(), spec.how_read(), Report()
        alphabets = Alphabets(traces.kind, frozenset(traces.inputs), frozenset(traces.outputs))
        options, columns = config_in(flags, TraceOptions), how.named_roles if how else {}
        found = read_new_inputs(upload, alphabets, options, columns, report, is_test=True)
        if not any(each.expected and any(each.expected) for each in found.inputs):
            raise InputError(
                f"{upload.name} has no {traces.kind.output_noun}s like those of training, so nothing can be scored. "
                "Write it as the training data is written, or to get the machine's answers, use statelab fsm predict."
            )
        return cls(upload.name, found, report)

    def added_to(self, findings: Findings, machine: Machine) -> Findings:
        """Its score is `held_out`, and stands under the verdict."""
        job = Answering(machine, self.found, self.report.notes.copy())
        score = answer_all(job)
        assert score
        held_out = {key: score.fields[key] for key in ("wrong", "symbols")}
        fields = findings.fields | {"held_out": held_out, "test_accuracy": score.fields["accuracy"]}
        lines = [f"Tested on {self.name}. {score.line}", *(f"Test file, {note}" for note in describe(job.notes))]
        under = list(findings.text).index(str(fields["verdict"])) + 1
        return Findings(fields, [*findings.text[:under], *lines, *findings.text[under:]])
