"""Writing a run's result to a file, and carrying on from one: the same for commands and for Python."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from engines.errors import InputError
from engines.runtime.libraries import library_versions
from engines.stream import Snapshot
from statelab import saved
from statelab.data.spec import DataSpec
from statelab.learners.learner import C, D, Learner, Result, S, SomeLearner
from statelab.replay.document import REPLAY
from statelab.replay.of_run import RunReplay
from statelab.storage import FileKind, Output, format_named


def formats_of(learner: SomeLearner) -> dict[str, FileKind]:
    return {**learner.exports, "html": REPLAY, saved.SUFFIX.removeprefix("."): saved.SAVED_RUN}


def output_for(learner: SomeLearner, path: Path, inputs: tuple[Path, ...]) -> Output:
    """The suffix chooses among a learner's exports, a replay and the saved run. With no exports, it may be left out."""
    formats = formats_of(learner)
    if not learner.exports and path.suffix.lower() != ".html":
        Output(path, saved.SAVED_RUN._replace(suffixes=tuple(formats)), inputs)  # its refusal names both suffixes
        return Output(path, saved.SAVED_RUN, inputs)
    kind = formats[format_named(path, formats)]
    return Output(path, kind, inputs)


def check_output(learner: Learner[D, C, S], data: D, output: Output) -> None:
    """Refuse, before the work starts, a format that does not suit this data."""
    if output.kind not in (saved.SAVED_RUN, REPLAY):
        learner.check_export(data, format_named(output.path, learner.exports))


def write_result(result: Result[Snapshot], output: Output) -> None:
    if output.kind == saved.SAVED_RUN:
        output.write(saved.to_bytes(result))
    else:
        output.write(result.learner.export_result(result, format_named(output.path, result.learner.exports)))


def check_examples(with_examples: bool, output: Output | None) -> None:
    if with_examples and not (output and output.kind == REPLAY):
        raise InputError("Only a replay can be written with examples. Name a file to write that ends in .html.")


def write_run(run: RunReplay, output: Output, note: Callable[[str], None]) -> None:
    """The run as a replay, after a note of what that holds; or its result, if the output is of another kind."""
    if output.kind != REPLAY:
        write_result(run.result, output)
        return
    for line in run.holdings() + run.shortfalls():
        note(line)
    output.write(run.to_bytes())


def resumed(
    earlier: Result[Snapshot],
    spec: DataSpec[D],
    settings: Mapping[str, object],
    load: Callable[[DataSpec[D]], D],
    note: Callable[[str], None],
) -> tuple[DataSpec[D], Any]:
    """The spec and the config with which to carry a run on. Other settings and other data are refused."""
    config = earlier.learner.config.from_settings(earlier.snapshot.config.values())
    if config.with_settings(**settings) != config:
        raise InputError("A resumed run keeps its saved settings. Leave the other settings out, or start afresh.")
    spec = spec.as_read_by(earlier.spec)
    if load(spec).fingerprint != earlier.fingerprint:
        raise InputError(
            f"This is not the data that the saved run learned from. Give it {earlier.spec.label}, unchanged."
        )
    changes = [
        f"{library} {earlier.libraries[library]} (now {version})"
        for library, version in library_versions().items()
        if earlier.libraries.get(library, version) != version
    ]
    if changes and not earlier.snapshot.done:
        note(f"This run began with {', '.join(changes)}, so it may not end exactly as an unbroken one would.")
    return spec, config
