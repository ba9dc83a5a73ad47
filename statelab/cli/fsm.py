"""`statelab fsm ...`, apart from the learner's own command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from engines.fsm.asking.rounds import QueryConfig, learn_by_asking
from engines.fsm.asking.teacher import teacher_of
from engines.fsm.compare import difference
from engines.fsm.sample import SampleConfig, sample
from engines.fsm.symbols import spelled
from engines.fsm.trace_files import as_json_lines
from engines.fsm.traces import MEALY
from engines.wording import counted
from statelab.cli.common import Json, follow, print_json, print_table, say, with_flags
from statelab.cli.training import Threads
from statelab.exports import export_machine, transition_rows
from statelab.machines import HELP, files_among, format_of, machine_output, open_machine
from statelab.storage import FileKind, Output

app = typer.Typer()

Named = Annotated[str, typer.Argument(help=HELP)]

_WALKS = FileKind("a file of walks", rb'\{"input": \[["\]]', ("jsonl", "ndjson"))
_OUT_HELP = "Write the machine, in the format that the suffix names."


@app.command("sample")
@with_flags(settings=SampleConfig)
def sample_walks(
    settings: dict[str, Any],
    machine: Named,
    out: Annotated[Path, typer.Option(help="The JSON Lines file to write.")],
    as_json: Json = False,
) -> None:
    """Write random walks over a Mealy machine, or labelled strings from any other."""
    output = Output(out, _WALKS, files_among(machine))
    drawn = sample(open_machine(machine), SampleConfig.from_settings(settings))
    output.write(as_json_lines(drawn).encode())
    if as_json:
        print_json({"traces": len(drawn), "symbols": drawn.symbols, "out": str(out)})
    else:
        say(f"Wrote {counted(len(drawn), 'walk' if drawn.kind == MEALY else 'labelled string')} to {out}.")


@app.command("query")
@with_flags(settings=QueryConfig)
def query(
    settings: dict[str, Any],
    target: Named,
    out: Annotated[Path | None, typer.Option(help=_OUT_HELP)] = None,
    threads: Threads = 0,
    as_json: Json = False,
) -> None:
    """Learn a hidden machine by asking what it gives for chosen inputs."""
    hidden, config = open_machine(target), QueryConfig.from_settings(settings)
    output = machine_output(out, hidden.kind, files_among(target)) if out else None
    last = follow(lambda _: learn_by_asking(teacher_of(hidden), config, threads))
    if output:
        output.write(export_machine(last.machine, format_of(output.path)))
    found = difference(last.machine, hidden)
    if as_json:
        costs = {"questions": last.questions, "symbols": last.symbols, "rounds": last.step}
        checks = {"passed": last.passed, "exact": found.equivalent}
        print_json({"machine": last.machine.to_json(), "states": len(last.machine.states), **costs, **checks})
        return
    say(last.verdict(hidden), f"\nThe machine starts in {last.machine.start}.")
    header, *rows = transition_rows(last.machine)
    print_table([str(name).capitalize() for name in header], rows)


@app.command("diff")
def diff(first: Named, second: Named, as_json: Json = False) -> None:
    """Say whether two machines are equivalent, or give a shortest input on which they differ."""
    found = difference(open_machine(first), open_machine(second))
    if as_json:
        print_json({"equivalent": found.equivalent, "input": found.input, "answers": found.answers or None})
        return
    say(found.line)
    if found.input:
        print_table(("Machine", "Answer"), zip((first, second), map(spelled, found.answers), strict=True))


@app.command("convert")
def convert(machine: Named, out: Annotated[Path, typer.Option(help=_OUT_HELP)], as_json: Json = False) -> None:
    """Write a machine in another format. A nondeterministic acceptor or a regex gives the minimal acceptor."""
    opened = open_machine(machine)
    machine_output(out, opened.kind, files_among(machine)).write(export_machine(opened, format_of(out)))
    if as_json:
        print_json({"machine": opened.to_json(), "states": len(opened.states), "out": str(out)})
    else:
        say(f"Wrote {counted(len(opened.states), 'state')} to {out}.")
