"""Training a learner from Python, and opening a saved run."""

import os
import warnings
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from engines.errors import InputError
from engines.fsm.analysis.verdict import only_output
from engines.fsm.trace_files import TraceOptions, as_text, options_for
from engines.stream import snapshots
from statelab import saved
from statelab.api.inputs import Given, learner_and_spec, upload_of
from statelab.api.keywords import given_for, with_keywords
from statelab.api.picture_tapes import PictureRun
from statelab.api.pictures import ConvolutionRun
from statelab.api.runs import ClassifierRun, MachineRun, RegressorRun, Run, TableRun, WordRun
from statelab.api.sequences import SequenceRun, as_records
from statelab.applying.testing import HeldOutFile, HeldOutSequences
from statelab.data.spec import DataSpec
from statelab.data.traces import TypedExamples
from statelab.learners import AUTOENCODER, CLASSIFIER, CONVOLUTION, FSM, PATTERNS, PICTURES, REGRESSOR, SEQUENCE_LEARNER
from statelab.learners.commands import flags_of
from statelab.learners.learner import C, D, Learner, Result, S, SomeLearner
from statelab.machines import with_start_read
from statelab.results import resumed
from statelab.runs.history import History

Resume: TypeAlias = Run[Any] | str | os.PathLike[str] | None

_RUN_TYPES: dict[SomeLearner, type[Run[Any]]] = {
    FSM: MachineRun,
    SEQUENCE_LEARNER: SequenceRun,
    CLASSIFIER: ClassifierRun,
    PATTERNS: TableRun,
    REGRESSOR: RegressorRun,
    CONVOLUTION: ConvolutionRun,
    AUTOENCODER: WordRun,
    PICTURES: PictureRun,
}
_MOST_TYPED = 2000  # symbols that a saved run and its command carry along


def load(path: str | os.PathLike[str]) -> Any:
    """Open the `.statelab` file at `path`, from `run.save`, a command's --out or the dashboard.

    The run is of the kind that was saved: a `MachineRun`, a `ClassifierRun`, a `TableRun` and so on.

    >>> statelab.learn_machine("task:0").save("run.statelab")
    >>> statelab.load("run.statelab").machine.states
    ('A', 'B')
    """
    result = saved.load_path(Path(path))
    return _RUN_TYPES.get(result.learner, Run)(result, result.spec, [result.snapshot])


def _train(
    learner: Learner[D, C, S], spec: DataSpec[D], keywords: Mapping[str, object], resume: Resume, threads: int
) -> Any:
    """The run, of the learner's own type."""
    history = History[S]()
    settings, _ = with_start_read(given_for(learner.config, keywords))
    if resume is None:
        config, first = learner.config.from_settings(settings), None
    else:
        earlier = (resume if isinstance(resume, Run) else load(resume)).result
        if earlier.learner is not learner:
            raise InputError(f"The run to resume is a {earlier.learner.title.lower()}. Give a {learner.title.lower()}.")
        warn = partial(warnings.warn, stacklevel=5)  # the user's line, above a call and its `with_keywords`
        spec, config = resumed(earlier, spec, settings, DataSpec.load, warn)
        first = earlier.snapshot
        history.add(first)
    data = spec.load()
    stream = snapshots(learner.train(data, config, first, threads))
    for snapshot in stream:
        history.add(snapshot)
        if snapshot.done:
            break
    result = Result(learner, spec, data.fingerprint, history.frames[-1])
    return _RUN_TYPES[learner](result, spec, history.frames, () if result.snapshot.is_last else stream)


@with_keywords(FSM.config, FSM.data.flags)
def learn_machine(
    data: Given, *, test: "Given | None" = None, resume: Resume = None, threads: int = 0, **settings: object
) -> MachineRun:
    """Find a small machine that turns each input into its output, or gives each string its label.

    >>> run = statelab.learn_machine([("0101101110010111", "0001001010000101")])
    >>> run.machine.answer("1111")
    ('0', '1', '0', '1')
    >>> run.save("machine.svg")  # help(run) has the rest

    Args:
        data: (input, output) pairs, each a list of symbols or a string such as "0110" or "coin push"; a mapping of
            inputs to outputs or of strings to labels, such as {"11": True, "1": False}; a data frame; a file, or a
            list of Paths; "task:0" to "task:9"; or a built-in target such as "builtin:tomita-4".
        test: Pairs, a data frame or a file to score the machine on. `findings()` gives the score as "held_out".
    """
    _, spec = learner_and_spec(FSM, data, ("input", "output"), settings)
    if isinstance(data, list | tuple | Mapping) and not spec.paths and spec.load().symbols <= _MOST_TYPED:
        spec = TypedExamples(as_text(spec.load()), options_for(spec.load().kind))
    if (output := only_output(spec.load())) is not None:
        warnings.warn(spec.load().kind.one_output_warning(output), stacklevel=3)  # above `with_keywords`
    flags = given_for(TraceOptions, settings)
    held_out = None if test is None else HeldOutFile.read(upload_of(test, ("input", "output")), spec, flags)
    run = _train(FSM, spec, settings, resume, threads)
    run.held_out = held_out
    return run


@with_keywords(PICTURES.config, PICTURES.data.flags)
def learn_from_pictures(rule: str = "drop-second", *, resume: Resume = None, **settings: object) -> PictureRun:
    """Learn to read handwritten digits and to follow a rule at once, from the outputs alone.

    >>> statelab.learn_from_pictures("parity").machine.states  # help(statelab.PictureRun) has the rest
    ('A', 'B')

    Args:
        rule: "drop-second", "parity" or "count-to-three". For other rules and pictures, use `statelab.layer`.
    """
    spec = PICTURES.data.parse((), given_for(PICTURES.data.flags, settings | {"rule": rule}))
    return _train(PICTURES, spec, settings, resume, threads=0)


@with_keywords(SEQUENCE_LEARNER.config, SEQUENCE_LEARNER.data.flags)
def model_sequences(
    data: Given, *, test: "Given | None" = None, resume: Resume = None, threads: int = 0, **settings: object
) -> SequenceRun:
    """Learn what is usual in sequences that have no outputs, such as the sessions of a log.

    >>> run = statelab.model_sequences([["open", "read", "close"], ["open", "close"]] * 20)
    >>> round(run.next_after(["open"])["read"], 1)  # help(run) has the rest
    0.5

    Args:
        data: Sequences, each a list of events or a text such as "hello" or "open close"; a mapping of names to those;
            a data frame with a row for each event; a file, or a list of Paths; or a set such as "builtin:orders".
        test: Sequences to score the machine on, in the same forms. `findings()` then gives their "bits_per_symbol".
    """
    _, spec = learner_and_spec(SEQUENCE_LEARNER, as_records(data), ("sequence",), settings)
    held_out = (
        None if test is None else HeldOutSequences.read(upload_of(as_records(test), ("sequence",)), spec, spec.flags)
    )
    run = _train(SEQUENCE_LEARNER, spec, settings, resume, threads)
    run.held_out = held_out
    return run


@with_keywords(CLASSIFIER.config, flags_of(CLASSIFIER))
def train_classifier(
    data: Given, *, test: "Given | None" = None, resume: Resume = None, threads: int = 0, **settings: object
) -> ClassifierRun | TableRun | RegressorRun | ConvolutionRun:
    """Train a Tsetlin Machine to sort documents, pictures, or the rows of a table of measurements, into classes.

    Like `tm train`, it trains a regressor on a table whose target holds amounts: see `train_regressor`.

    >>> run = statelab.train_classifier([("a fine film", "pos"), ("a dull film", "neg")] * 10, epochs=20)
    >>> run.predict(["Dull and slow."])  # help(run) has the rest
    ['neg']

    Args:
        data: (text, label) pairs; a mapping of texts to labels; a data frame; a file, or a list of Paths; or a
            built-in set such as "builtin:reviews" or "builtin:iris". Pictures may be a pair of an array and labels.
        test: The examples to score on, in the same forms. Without them, a fifth of the data is held out.
    """
    learner, spec = learner_and_spec(CLASSIFIER, data, ("text", "label"), settings, test)
    learner.config.from_settings(given_for(CLASSIFIER.config, settings))  # refuses those that a regressor lacks
    return _train(learner, spec, settings, resume, threads)


@with_keywords(REGRESSOR.config, flags_of(REGRESSOR))
def train_regressor(
    data: Given, *, test: "Given | None" = None, resume: Resume = None, threads: int = 0, **settings: object
) -> RegressorRun:
    """Train a Tsetlin Machine to predict a number from the rows of a table.

    >>> run = statelab.train_regressor([(area, 100 if area <= 90 else 300) for area in range(50, 150)])
    >>> run.predict([60, 120]).round(-1).tolist()  # help(run) has the rest
    [100.0, 300.0]

    Args:
        data: (x, y) pairs; rows as mappings; a data frame; a file, or a list of Paths; or "builtin:houses" or
            "builtin:curve". Unless a name or `label_column` says otherwise, the last column is the target.
        test: The rows to score on, in the same forms. Without them, a fifth of the data is held out.
    """
    _, spec = learner_and_spec(REGRESSOR, data, ("x", "y"), settings, test)
    return _train(REGRESSOR, spec, settings, resume, threads)


@with_keywords(AUTOENCODER.config, AUTOENCODER.data.flags)
def embed_word(data: Given, word: str, *, resume: Resume = None, threads: int = 0, **settings: object) -> WordRun:
    """Learn the company that one word keeps, with a Tsetlin autoencoder.

    >>> run = statelab.embed_word(["Cows eat hay.", "Cows like hay.", "Ships sail.", "Ships float."], "cows", window=1)
    >>> [word for word, evidence in run.context(1)]  # help(run) has the rest
    ['hay']

    Args:
        data: A list of texts; a data frame; a file, or a list of Paths; or a built-in corpus such as
            "builtin:reviews".
        word: The target word.
    """
    _, spec = learner_and_spec(AUTOENCODER, data, ("text",), settings)
    return _train(AUTOENCODER, spec, settings | {"word": word}, resume, threads)
