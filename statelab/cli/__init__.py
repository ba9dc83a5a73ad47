"""The `statelab` command."""

import sys
from typing import Annotated

import typer

from engines.errors import InputError
from statelab.cli import batches, corpus, fsm, tsetlin
from statelab.cli.dashboard import serve

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.add_typer(fsm.app, name="fsm")
app.add_typer(tsetlin.app, name="tm")
app.add_typer(corpus.app, name="corpus")
app.add_typer(batches.app)


@app.callback(invoke_without_command=True)
def dashboard(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 8501,
    host: Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 lets a classroom in.")] = "127.0.0.1",
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")] = False,
) -> None:
    """Watch a state machine and a Tsetlin Machine learn. With no command, start the dashboard."""
    if context.invoked_subcommand is None:
        serve(host, port, not no_browser)


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="statelab")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
