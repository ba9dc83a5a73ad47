"""The command that every learner gets: `fsm learn`, `tm train` and `tm embed` are all made here."""

import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

from engines.errors import InputError
from engines.files.upload import Upload
from engines.settings import Value
from engines.stream import Snapshot, Stream
from statelab import saved
from statelab.cli.common import JsonFlag, follow, frames, load, note, open_saved, show, with_flags
from statelab.cli.help import RUNNING
from statelab.data.spec import DataSpec
from statelab.learners.commands import TESTED_APART, flags_of, for_data
from statelab.learners.findings import comparison, findings_of
from statelab.learners.learner import C, D, Learner, Result, S, SomeLearner
from statelab.machines import with_start_read
from statelab.replay.document import REPLAY
from statelab.replay.of_run import RunReplay
from statelab.results import check_examples, check_output, formats_of, output_for, resumed, write_result, write_run
from statelab.runs.history import History
from statelab.storage import Output

Threads = Annotated[
    int,
    typer.Option(
        min=0, max=1024, help="Threads to use; 0 is one per core. Results do not depend on it.", rich_help_panel=RUNNING
    ),
]
Resume = Annotated[
    Path | None,
    typer.Option(help="Continue a saved run, on the same data and with its settings.", rich_help_panel=RUNNING),
]
ExamplesFlag = Annotated[
    bool,
    typer.Option(
        "--with-examples",
        help="Let a replay, from --out FILE.html, show examples from your files.",
        rich_help_panel=RUNNING,
    ),
]


def _fresh_config(learner: Learner[D, C, S], settings: Mapping[str, Value]) -> C:
    for name, complaint in learner.required.items():
        if name not in settings:
            raise InputError(complaint)
    return learner.config.from_settings(settings)


def _load(spec: DataSpec[D]) -> D:
    try:
        return load(spec)
    except InputError:
        from statelab.data.sequences import pointing_to_sequences

        with pointing_to_sequences(spec):
            raise


def _held_out(learner: SomeLearner, test: Path, spec: DataSpec[Any], options: Mapping[str, Any]) -> Any:
    from statelab.applying.testing import HELD_OUT

    return HELD_OUT[learner].read(Upload.from_path(test), spec, options)


def _save_interrupted(result: Result[Snapshot], output: Output, resume: Path | None) -> None:
    """It goes beside whatever is there, unless that is the unfinished run which this one carried on."""
    path = output.path
    is_free = not path.exists() or (resume is not None and resume.exists() and path.samefile(resume))
    if not (is_free and output.kind == saved.SAVED_RUN):
        path = output.beside("interrupted", saved.SUFFIX)
    write_result(result, Output(path, saved.SAVED_RUN))
    note(
        f"Interrupted at {result.snapshot.caption}. The run so far is saved in {path}. "
        f"To continue it, add: --resume {shlex.quote(str(path))}"
    )


def _write_or_keep(run: RunReplay, output: Output) -> None:
    """Some exports can be refused only once they are tried, as a regex that is too long is. The run is then saved."""
    try:
        write_run(run, output, note)
    except InputError as problem:
        if output.kind == saved.SAVED_RUN:
            raise
        path = output.beside("unexported", saved.SUFFIX)
        write_result(run.result, Output(path, saved.SAVED_RUN))
        raise InputError(
            f"{problem} The run is saved in {path}. "
            f"To write it without training again, change --out and add: --resume {shlex.quote(str(path))}"
        ) from problem


def _compared(result: Snapshot, rest: Stream[Any], tell: Callable[[Snapshot], None], as_json: bool) -> Snapshot:
    """Tell of a result that awaits its baselines, and fit them. Text does not wait for them. JSON, one object, does."""
    if not as_json:
        tell(result)
        sys.stdout.flush()
    if sys.stderr.isatty():
        note("The machine is finished. Now fitting a standard method, for comparison; Ctrl-C skips that.")
    try:
        result = follow(lambda _: rest)
    finally:
        if as_json:
            tell(result)
    return result


def command_for(learners: Sequence[SomeLearner]) -> Callable[..., None]:
    """The command that these learners share, which is that of the first."""
    learner, data_help = learners[0], " ".join(dict.fromkeys(each.data.help for each in learners))
    suffixes = ", ".join(f".{suffix}" for suffix in formats_of(learner))

    @with_flags(settings=learner.config, options=flags_of(learner))
    def command(
        settings: dict[str, Any],
        options: dict[str, Any],
        data: Annotated[list[str] | None, typer.Argument(help=data_help)] = None,
        out: Annotated[Path | None, typer.Option(help=f"Write the result. The name ends in: {suffixes}.")] = None,
        with_examples: ExamplesFlag = False,
        resume: Resume = None,
        threads: Threads = 0,
        as_json: JsonFlag = False,
    ) -> None:
        test = Path(options.pop("test")) if learner.name in TESTED_APART and options.get("test") else None
        chosen, spec = for_data(learner, data or (), options, settings=settings)
        given, start_files = with_start_read(settings, note)
        output = output_for(chosen, out, (*spec.paths, *start_files, *filter(None, [test]))) if out else None
        check_examples(with_examples, output)
        earlier = open_saved(resume, chosen) if resume else None
        if earlier:
            spec, config = resumed(earlier, spec, given, load, note)
            loaded = spec.load()
        else:
            config, loaded = _fresh_config(chosen, given), _load(spec)
        if output:
            check_output(chosen, loaded, output)
        held_out = _held_out(learner, test, spec, options) if test else None

        latest, has_moved_on = earlier.snapshot if earlier else None, False
        history = History[Snapshot]() if output and output.kind == REPLAY else None
        if history and latest:
            history.add(latest)
        without_frames = chosen.train_unwatched if output else chosen.train_unkept
        train = chosen.train if history else without_frames
        del earlier  # so that its snapshot is freed when the next one comes
        stream = train(loaded, config, latest, threads)
        try:
            with closing(frames(lambda _: stream)) as snapshots:
                for snapshot in snapshots:
                    latest, has_moved_on = snapshot, True
                    if history:
                        history.add(snapshot)
                    if snapshot.done:
                        break
        except (KeyboardInterrupt, SystemExit):
            if output and latest and has_moved_on:
                _save_interrupted(Result(chosen, spec, loaded.fingerprint, latest), output, resume)
            raise
        assert latest

        def write(final: Snapshot) -> None:
            if output:
                result = Result(chosen, spec, loaded.fingerprint, final)
                _write_or_keep(RunReplay(result, spec, history.frames if history else (), with_examples), output)

        def tell(final: Any) -> None:
            found = findings_of(chosen, final, spec)
            fields, text = held_out.added_to(found, final) if held_out else found
            show(as_json, fields, *text)

        write(latest)
        if latest.is_last or not has_moved_on:
            tell(latest)
            return
        compared = _compared(latest, stream, tell, as_json)
        if history:
            history.add(compared)
        if output and output.kind in (saved.SAVED_RUN, REPLAY):
            write(compared)
        if not as_json:
            print(*comparison(chosen, compared), sep="\n")

    return command
