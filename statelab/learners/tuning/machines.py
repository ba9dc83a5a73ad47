"""Tuning the state machine learner: its settings are scored on outputs that it has not seen."""

import itertools
import statistics

from engines.errors import InputError
from engines.fsm.analysis.scoring import mismatches
from engines.fsm.config import FsmConfig
from engines.fsm.model.traces import Trace, Traces
from engines.fsm.snapshot import REPAIR, FsmSnapshot
from engines.stream import Progress, Stream
from statelab.data.spec import DataSpec
from statelab.learners.fsm import FSM
from statelab.learners.tuning.usual import VALIDATION_SHARE, TrialScore, Tuning

_FOLDS = 5
_FEWEST_TO_SPLIT = 5  # traces


class MachineTuning(Tuning[Traces, FsmConfig]):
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
    changed_only = {4: lambda traces, config: bool(config.start)}

    def validation_share(self, spec: DataSpec[Traces]) -> float:
        return VALIDATION_SHARE if len(spec.load()) >= _FEWEST_TO_SPLIT else 0.0

    def search_start(self, data: Traces, config: FsmConfig) -> FsmConfig:
        """A validation share of 0 will do, since a trial then cross-validates."""
        return config

    def trial(self, data: Traces, config: FsmConfig, threads: int) -> Stream[TrialScore]:
        return (on_held_out_traces if config.validation else cross_validated)(data, config, threads)

    def distribution(self, snapshot: FsmSnapshot) -> dict[str, object]:
        return {"runs": snapshot.tally.named_histogram()}


def simplicity(snapshot: FsmSnapshot) -> float:
    """1 / (states + 1 − the share of restarts that got there): fewer states first, then finding them more often."""
    return 1 / (len(snapshot.machine.states) + 1 - (snapshot.summary()["smallest_share"] or 0))


def on_held_out_traces(traces: Traces, config: FsmConfig, threads: int) -> Stream[TrialScore]:
    """A checkpoint is a moment when restarts have ended. A machine in mid-descent says little about the result."""
    for item in FSM.train_unwatched(traces, config, threads=threads):
        if isinstance(item, FsmSnapshot) and (item.done or item.tally.runs or item.stages[-1:] == (REPAIR,)):
            assert item.validation_accuracy is not None
            yield TrialScore(item.validation_accuracy, item.done, simplicity(item))
        else:
            yield Progress("Training")


def fold(traces: Traces, number: int, folds: int) -> tuple[Traces, Traces]:
    """The traces with one in `folds` of their known outputs hidden, and the same with only those outputs.

    Fold 1 of 2 splits the outputs 0110 into 0?1? and ?1?0. A rewritten string is hidden whole.
    """
    if traces.kind.rewrites:
        kept = tuple(pair for at, pair in enumerate(traces.pairs) if at % folds != number)
        return Traces(kept, kind=traces.kind), Traces(traces.pairs[number::folds], kind=traces.kind)
    count = itertools.count()
    shown, hidden = [], []
    for given, outputs in traces.pairs:
        marked = [(output, output is not None and next(count) % folds == number) for output in outputs]
        shown.append(Trace(given, tuple(None if hide else output for output, hide in marked)))
        hidden.append(Trace(given, tuple(output if hide else None for output, hide in marked)))

    def answered(pairs: list[Trace]) -> Traces:
        return Traces(tuple(pair for pair in pairs if set(pair.output) != {None}), kind=traces.kind)

    return answered(shown), answered(hidden)


def cross_validated(traces: Traces, config: FsmConfig, threads: int) -> Stream[TrialScore]:
    """For examples too few to spare one: each output is predicted once, by a machine that was not shown it.

    There is no checkpoint, since a fold or two are too few outputs to stop a trial on.
    """
    if traces.answered < 2:
        raise InputError("A single output leaves nothing to check a machine on. Give more, or longer, examples.")
    folds, right, simplicities = min(_FOLDS, traces.answered), 0, []
    for number in range(folds):
        shown, hidden = fold(traces, number, folds)
        for item in FSM.train_unwatched(shown, config, threads=threads):
            yield Progress("Training")
            if isinstance(item, FsmSnapshot):
                snapshot = item
        right += hidden.answered - len(list(mismatches(snapshot.machine, hidden)))
        simplicities.append(simplicity(snapshot))
    yield TrialScore(right / traces.answered, True, statistics.fmean(simplicities))
