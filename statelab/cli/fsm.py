"""`statelab fsm ...`, apart from the learner's own command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from engines.errors import InputError
from engines.fsm.asking.rounds import Guessed, QueryConfig, Round, learn_by_asking
from engines.fsm.asking.teacher import Teacher, teacher_of
from engines.fsm.examples.sample import SampleConfig, sample
from engines.fsm.model import codec
from engines.fsm.model.compare import difference
from engines.fsm.model.machine import Machine
from engines.fsm.model.minimise import minimise
from engines.fsm.model.symbols import spelled_input
from engines.fsm.trace_files import as_json_lines
from engines.stream import Report, Stream
from engines.wording import counted
from statelab.cli.common import JsonFlag, follow, note, progress_bar, show, with_flags
from statelab.cli.help import RUNNING, Commands
from statelab.exports import export_machine
from statelab.figures.fsm.diagrams.rows import transition_rows
from statelab.learners.findings import PrintedTable
from statelab.machines import HELP, files_among, format_of, machine_output, open_machine
from statelab.storage import FileKind, Output
from statelab.teaching.marking import MARKS_FILE, MarkingConfig, mark_class
from statelab.teaching.named_work import open_answers, open_solution, paths_among

app = Commands()

MachineName = Annotated[str, typer.Argument(help=HELP)]

_WALKS = FileKind("a file of walks", rb'\{"input": \[["\]]', ("jsonl", "ndjson"))
_OUT_HELP = "Write the machine, in the format that the suffix names, such as .dot, .json or .svg."
_THREADS_HELP = "It has no effect here, since each question depends on the answers before it."
_MINIMISE_HELP = "Merge the states that answer alike, and remove those that no input reaches."
_ANSWERS_HELP = "Files, folders or zips of answers: JFLAP, DOT, JSON, a regex in a text file, or exercise links."


@app.command("sample")
@with_flags(settings=SampleConfig)
def sample_walks(
    settings: dict[str, Any],
    machine: MachineName,
    out: Annotated[Path, typer.Option(help="The JSON Lines file to write: .jsonl or .ndjson.")],
    as_json: JsonFlag = False,
) -> None:
    """Write random walks over a Mealy machine, pairs from a transducer, or labelled strings from any other."""
    output = Output(out, _WALKS, files_among(machine))
    drawn = sample(open_machine(machine, note), SampleConfig.from_settings(settings))
    output.write(as_json_lines(drawn).encode())
    noun = "labelled string" if drawn.kind.outputs_on_states else "pair" if drawn.kind.rewrites else "walk"
    fields = {"traces": len(drawn), "symbols": drawn.symbols, "out": str(out)}
    show(as_json, fields, f"Wrote {counted(len(drawn), noun)} to {out}.")


@app.command("query")
@with_flags(settings=QueryConfig)
def query(
    settings: dict[str, Any],
    target: MachineName,
    out: Annotated[Path | None, typer.Option(help=_OUT_HELP)] = None,
    threads: Annotated[int, typer.Option(help=_THREADS_HELP, rich_help_panel=RUNNING)] = 0,
    as_json: JsonFlag = False,
) -> None:
    """Learn a hidden machine by asking what it gives for chosen inputs."""
    hidden, config = open_machine(target, note), QueryConfig.from_settings(settings)
    output = machine_output(out, hidden.kind, files_among(target)) if out else None
    teacher = teacher_of(hidden)
    latest: Guessed | Round | None = None

    def rounds(_: Report) -> Stream[Round]:
        nonlocal latest
        for item in learn_by_asking(teacher, config):
            latest = item if isinstance(item, Guessed | Round) else latest
            yield item

    try:
        last = follow(rounds)
    except (KeyboardInterrupt, SystemExit):
        if latest:
            _show_guess(latest, teacher, config, hidden, as_json)
            _save_interrupted(latest, output)
        raise
    if output:
        _write_or_keep(last.machine, output)
    _show_guess(last, teacher, config, hidden, as_json)


def _write_or_keep(machine: Machine, output: Output) -> None:
    """If the format proves unable to hold the machine, it is saved as JSON, which holds any."""
    try:
        output.write(export_machine(machine, format_of(output.path)))
    except InputError as problem:
        path = output.beside("unexported", ".json")
        machine_output(path, machine.kind).write(export_machine(machine, "json"))
        raise InputError(f"{problem} The machine is saved in {path}, which statelab fsm convert reads.") from problem


def _show_guess(guess: Guessed | Round, teacher: Teacher, config: QueryConfig, hidden: Machine, as_json: bool) -> None:
    machine, found = guess.machine, difference(guess.machine, hidden)
    costs = {"questions": len(teacher.answers), "symbols": teacher.symbols, "rounds": guess.step}
    asked = {"teacher": config.teacher, "noise": config.noise}
    checks = {"passed": isinstance(guess, Round) and guess.passed, "exact": found.equivalent}
    fields = {"machine": codec.encode(machine), "states": len(machine.states), **costs, **checks, **asked}
    header, *rows = transition_rows(machine)
    table = PrintedTable([str(name).capitalize() for name in header], rows)
    show(as_json, fields, guess.verdict(hidden), f"\nThe machine starts in {machine.start}.", table)


def _save_interrupted(guess: Guessed | Round, output: Output | None) -> None:
    """It takes the name in --out if that is free, and otherwise goes beside what is there."""
    if not output:
        note(f"Interrupted at guess {guess.step}.")
        return
    path = output.beside("interrupted", output.path.suffix) if output.path.exists() else output.path
    _write_or_keep(guess.machine, Output(path, output.kind))
    note(f"Interrupted at guess {guess.step}. The guess so far is saved in {path}.")


@app.command("diff")
def diff(first: MachineName, second: MachineName, as_json: JsonFlag = False) -> None:
    """Say whether two machines are equivalent, or give a shortest input on which they differ."""
    found = difference(open_machine(first, note), open_machine(second, note))
    text: list[str | PrintedTable] = [found.line]
    if found.input:
        text.append(
            PrintedTable(("Machine", "Answer"), zip((first, second), map(spelled_input, found.answers), strict=True))
        )
    show(as_json, {"equivalent": found.equivalent, "input": found.input, "answers": found.answers or None}, *text)


@app.command("convert")
def convert(
    machine: MachineName,
    out: Annotated[Path, typer.Option(help=_OUT_HELP)],
    smallest: Annotated[bool, typer.Option("--minimise", help=_MINIMISE_HELP)] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write a machine in another format. A nondeterministic acceptor or a regex gives the minimal acceptor."""
    opened, done = open_machine(machine, note), []
    output = machine_output(out, opened.kind, files_among(machine))
    if smallest:
        minimised = minimise(opened)
        opened, done = minimised.machine, [minimised.line]
    output.write(export_machine(opened, format_of(out)))
    fields = {"machine": codec.encode(opened), "states": len(opened.states), "out": str(out)}
    show(as_json, fields, *done, f"Wrote {counted(len(opened.states), 'state')} to {out}.")


@app.command("mark")
@with_flags(settings=MarkingConfig)
def mark(
    settings: dict[str, Any],
    target: Annotated[str, typer.Argument(help=f"{HELP} Or an exercise, as exercise:parity or as its link.")],
    answers: Annotated[list[str], typer.Argument(help=_ANSWERS_HELP)],
    out: Annotated[Path | None, typer.Option(help="Write the marks to this .csv file.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Mark a class's answers against a target: right or not, a shortest counterexample, and how many states."""
    config = MarkingConfig.from_settings(settings)
    output = Output(out, MARKS_FILE, paths_among([target, *answers])) if out else None
    solution = open_solution(target, config.plus, note)
    with progress_bar() as report:
        sheet = mark_class(solution, open_answers(answers), config, report)
    if output:
        output.write(sheet.csv())
    header = ("Answer", "Result", "Counterexample", "Expected", "Given", "States")
    table = PrintedTable(header, ([each.name, each.result, *each.played, each.size] for each in sheet.marks))
    remarks = [f"{each.name}: {each.remarks}" for each in sheet.marks if each.remarks]
    fields = {"marks": sheet.records(), **sheet.counts, "out": str(out) if out else None}
    written = [f"Wrote the marks to {out}."] if out else []
    show(as_json, fields, table, "", *remarks, *([""] if remarks else []), sheet.line, sheet.on_fewest, *written)
