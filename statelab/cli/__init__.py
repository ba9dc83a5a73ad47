"""The `statelab` command. Start with `training.py`, which makes each learner's command."""

import signal
import sys
from typing import Annotated, NoReturn

import typer

from engines.errors import InputError
from statelab.cli import batches, classifiers, corpus, fsm, tsetlin
from statelab.cli.common import write_any_text
from statelab.cli.dashboard import serve
from statelab.cli.training import command_for
from statelab.cli.tuning import tune_command
from statelab.learners import LEARNERS

# A group's help, and the commands that it has besides those of learners.
_GROUPS = {
    "fsm": ("Learn, compare and convert state machines.", fsm.app),
    "tm": ("Train Tsetlin Machines on text and tables.", tsetlin.app),
    "corpus": ("Look at a corpus before training on it.", corpus.app),
}


def dashboard(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 8501,
    host: Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 lets a classroom in.")] = "127.0.0.1",
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The address that a class opens, such as a proxy's.")
    ] = None,
    class_code: Annotated[
        str | None,
        typer.Option(metavar="CODE", help="What a shared server asks for: random unless given; 'none' admits all."),
    ] = None,
    server_memory: Annotated[
        str | None,
        typer.Option(metavar="MB", help="Memory for all visitors together: 90% of the machine's by default."),
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")] = False,
) -> None:
    """Watch a state machine and a Tsetlin Machine learn. With no command, start the dashboard."""
    if context.invoked_subcommand is None:
        serve(host, port, not no_browser, public_url, class_code, server_memory)


def _application() -> typer.Typer:
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(invoke_without_command=True)(dashboard)
    groups = {"": app}
    for name, (help, commands) in _GROUPS.items():
        groups[name] = typer.Typer(help=help, no_args_is_help=True)
        groups[name].add_typer(commands)
        app.add_typer(groups[name], name=name)
    groups["tm"].add_typer(classifiers.app)
    for command in dict.fromkeys(learner.command for learner in LEARNERS.values()):
        learners = [learner for learner in LEARNERS.values() if learner.command == command]
        group, _, name = command.rpartition(" ")
        groups[group].command(name, help=learners[0].help)(command_for(learners))
    app.add_typer(batches.app)
    app.command()(tune_command())
    return app


def _terminate(number: int, _: object) -> NoReturn:
    """Unwind as Ctrl-C does, so that the run so far is saved and no half-written file is left."""
    sys.exit(128 + number)


def main() -> None:
    write_any_text()
    before = signal.signal(signal.SIGTERM, _terminate)
    try:
        _application()(prog_name="statelab")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        signal.signal(signal.SIGTERM, before)
