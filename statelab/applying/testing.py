"""Scoring a machine of either learner, once it is trained, on a test file that was read before training began."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from engines.errors import InputError
from engines.files.report import Report
from engines.files.upload import Upload
from engines.fsm.model.traces import Traces
from engines.fsm.reading.new_files import read_new_inputs
from engines.fsm.reading.new_inputs import Alphabets, NewInputs
from engines.fsm.reading.trace_columns import TraceOptions
from engines.fsm.snapshot import FsmSnapshot
from engines.sequences import ngrams
from engines.sequences.data import Sequences
from engines.sequences.fitting.pieces import Pieces
from engines.sequences.model import SequenceModel
from engines.sequences.snapshot import SequenceSnapshot
from engines.wording import counted
from statelab.applying.answering import Answering
from statelab.applying.predictions import answer_all
from statelab.applying.surprises import read_as_in_training
from statelab.data.sequences import as_sequences
from statelab.data.spec import DataSpec, config_in, describe
from statelab.learners import FSM, SEQUENCE_LEARNER
from statelab.learners.findings import Findings, PrintedTable
from statelab.learners.learner import SomeLearner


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
        if not any(each.is_answered for each in found.inputs):
            raise InputError(
                f"{upload.name} has no {traces.kind.output_noun}s like those of training, so nothing can be scored. "
                "Write it as the training data is written, or to get the machine's answers, use statelab fsm predict."
            )
        return cls(upload.name, found, report)

    def added_to(self, findings: Findings, snapshot: FsmSnapshot) -> Findings:
        """Its score is `held_out`, and stands under the verdict."""
        job = Answering(snapshot.machine, self.found, self.report.notes.copy())
        score = answer_all(job)
        assert score
        held_out = {key: score.fields[key] for key in ("wrong", "symbols")}
        fields = findings.fields | {"held_out": held_out, "test_accuracy": score.fields["accuracy"]}
        lines = [f"Tested on {self.name}. {score.line}", *(f"Test file, {note}" for note in describe(job.notes))]
        return _under_the_verdict(fields, findings.text, lines)


@dataclass(frozen=True)
class HeldOutSequences:
    name: str
    training: Sequences
    test: Sequences
    report: Report

    @classmethod
    def read(cls, upload: Upload, spec: DataSpec[Sequences], flags: Mapping[str, Any]) -> "HeldOutSequences":
        """With the training data's events, columns and reading `flags`."""
        data, how, report = spec.load(), spec.how_read(), Report()
        written = read_as_in_training(upload, data.symbols, how.named_roles if how else {}, flags, {}, report)
        return cls(upload.name, data, as_sequences(written), report)

    def _baselines(self, model: SequenceModel) -> dict[str, float]:
        """The n-grams of all the training data, on the test sequences."""
        codes = np.array(model.encode(self.test.symbols), np.int32)[self.test.codes]
        test = Sequences(model.symbols, codes, self.test.offsets)
        return dict(ngrams.baselines(Pieces.of(self.training).distinct(), Pieces.of(test).distinct()))

    def added_to(self, findings: Findings, snapshot: SequenceSnapshot) -> Findings:
        """Its scores take the place of those on the sequences that training held out, which move to `validation`."""
        scores, baselines = snapshot.model.score(self.test), self._baselines(snapshot.model)
        tested = {"bits_per_symbol": scores.bits_per_symbol, "baselines": baselines, "held_out": len(self.test)}
        flagged = int(scores.unusual.sum())
        fields = findings.fields | tested | {"flagged": flagged}
        fields["validation"] = {key: findings.fields[key] for key in tested}
        others = ", ".join(f"{name} {bits:.3f}" for name, bits in baselines.items())
        lines = [
            f"Tested on {self.name}: {scores.bits_per_symbol:.3f} bits per event ({others}). "
            f"Of its {counted(len(self.test), 'sequence')}, {flagged:,} would be flagged as unusual.",
            *(f"Test file, {note}" for note in describe(self.report.notes)),
        ]
        return _under_the_verdict(fields, findings.text, lines)


def _under_the_verdict(fields: dict[str, object], text: Sequence[str | PrintedTable], lines: Sequence[str]) -> Findings:
    under = list(text).index(str(fields["verdict"])) + 1
    return Findings(fields, [*text[:under], *lines, *text[under:]])


# The learners whose test file only scores the result, and is no part of the run.
HELD_OUT: dict[SomeLearner, type[HeldOutFile | HeldOutSequences]] = {
    FSM: HeldOutFile,
    SEQUENCE_LEARNER: HeldOutSequences,
}
