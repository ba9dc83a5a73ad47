"""`statelab fsm ...`"""

from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer

from engines.errors import InputError
from engines.files.upload import Upload
from engines.fsm.config import FsmConfig
from engines.fsm.dot import read_dot
from engines.fsm.sample import SampleConfig, sample
from engines.fsm.scoring import mismatches
from engines.fsm.trace_files import TraceOptions, as_json_lines, spelled
from engines.wording import counted
from statelab import storage
from statelab.cli.common import Json, Resume, Threads, note, print_json, print_table, say, train, with_flags
from statelab.exports import MACHINE_FORMATS, export_machine
from statelab.sources import from_disk

app = typer.Typer(help="Learn Mealy machines from traces.", no_args_is_help=True)

_SUFFIXES = ", ".join(f".{suffix}" for suffix in (*MACHINE_FORMATS, "statelab"))


@app.command()
@with_flags(settings=FsmConfig, options=TraceOptions)
def learn(
    settings: dict[str, Any],
    options: dict[str, Any],
    traces: Annotated[list[str] | None, typer.Argument(help="Trace files, or task:0 to task:9.")] = None,
    examples: Annotated[
        str | None,
        typer.Option(help="Typed examples, with or without files: lines of input and output in turn."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help=f"Write the machine, as one of {_SUFFIXES}.")] = None,
    resume: Resume = None,
    threads: Threads = 0,
    as_json: Json = False,
) -> None:
    """Find a small machine that turns each input into its output."""
    from engines.fsm.inquiry import inquire

    suffix = out.suffix[1:].lower() if out else ""
    if out:
        storage.check_writable(out, *(traces or ()))
        if suffix not in (*MACHINE_FORMATS, "statelab"):
            raise InputError(f"--out cannot tell a format from {out.name}. End the name in one of {_SUFFIXES}.")
    result, data = train(
        "fsm",
        lambda: from_disk("fsm", traces or (), options | {"examples": examples}, note),
        settings,
        resume,
        out if suffix == "statelab" else None,
        threads,
    )
    snapshot, machine = result.snapshot, result.snapshot.machine
    if out and suffix != "statelab":
        storage.write(out, export_machine(machine, suffix))
    question, verdict = inquire(snapshot, data)
    histogram = snapshot.tally.named_histogram()
    if as_json:
        print_json(
            {
                "machine": machine.to_json(),
                "states": len(machine.states),
                "errors": snapshot.errors,
                "histogram": histogram,
                "machines": [
                    {"machine": found.machine.to_json(), "count": found.runs} for found in snapshot.tally.smallest
                ],
                "question": question.input if question else None,
                "verdict": verdict,
                "suspects": [row._asdict() for row in mismatches(machine, data)],
                "validation_accuracy": snapshot.validation_accuracy,
                "train_seconds": snapshot.seconds,
            }
        )
        return
    say(
        f"{counted(len(machine.states), 'state')}, starting in {machine.start}; {snapshot.errors} of "
        f"{data.symbols} symbols wrong.\n"
    )
    print_table(("From", "Input", "Output", "To"), machine.transitions)
    say("\nRestarts by states used: " + ", ".join(f"{size}: {runs}" for size, runs in histogram.items()))
    if snapshot.errors:
        say("\nWhere the machine and the traces disagree (the first 20; --json lists all):")
        print_table(("Trace", "Position", "Input", "Recorded", "Machine"), islice(mismatches(machine, data), 20))
    say(verdict, *([f"Most worth labelling next: {spelled(question.input)}"] if question else []))


@app.command("sample")
@with_flags(settings=SampleConfig)
def sample_walks(
    settings: dict[str, Any],
    machine: Annotated[Path, typer.Argument(help="A DOT file with input/output edges.")],
    out: Annotated[Path, typer.Option(help="The JSON Lines file to write.")],
    as_json: Json = False,
) -> None:
    """Write random walks over a machine."""
    storage.check_writable(out, machine)
    walks = sample(read_dot(Upload.from_path(machine)), SampleConfig.from_settings(settings))
    storage.write(out, as_json_lines(walks).encode())
    if as_json:
        print_json({"traces": len(walks), "symbols": walks.symbols, "out": str(out)})
    else:
        say(f"Wrote {len(walks):,} walks to {out}.")
