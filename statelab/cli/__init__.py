"""The `statelab` command. Start with `training.py`, which makes each learner's command."""

import signal
import sys
from typing import NoReturn

import typer

from engines.errors import InputError
from statelab.cli import batches, corpus, fsm, tsetlin
from statelab.cli.dashboard import dashboard
from statelab.cli.figures import figure
from statelab.cli.help import Commands
from statelab.cli.predictions import answer_inputs
from statelab.cli.training import command_for
from statelab.cli.tuning import tune_command
from statelab.learners import LEARNERS

# A group's help, and the commands that it has besides those of learners.
_GROUPS = {
    "fsm": ("Learn, compare and convert state machines.", fsm.app),
    "tm": ("Train Tsetlin Machines on text, tables and pictures.", tsetlin.app),
    "corpus": ("Look at a corpus before training on it.", corpus.app),
}


def _application() -> typer.Typer:
    app = Commands(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(invoke_without_command=True)(dashboard)
    groups = {"": app}
    for name, (help, commands) in _GROUPS.items():
        groups[name] = Commands(help=help, no_args_is_help=True)
        groups[name].add_typer(commands)
        app.add_typer(groups[name], name=name)
    for command in dict.fromkeys(learner.command for learner in LEARNERS.values()):
        learners = [learner for learner in LEARNERS.values() if learner.command == command]
        group, _, name = command.rpartition(" ")
        groups[group].command(name, help=learners[0].help)(command_for(learners))
    groups["fsm"].command("predict")(answer_inputs)
    app.add_typer(batches.app)
    app.command()(tune_command())
    app.command()(figure)
    return app


def _terminate(number: int, _: object) -> NoReturn:
    """Unwind as Ctrl-C does, so that the run so far is saved and no half-written file is left."""
    sys.exit(128 + number)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):  # Windows gives a redirected one a code page, which lacks most letters
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    before = signal.signal(signal.SIGTERM, _terminate)
    try:
        _application()(prog_name="statelab")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        signal.signal(signal.SIGTERM, before)
