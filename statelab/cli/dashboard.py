"""`statelab` with no command, which starts the dashboard's server."""

import os
import runpy
import socket
import sys
from typing import Annotated

import typer

from engines.errors import InputError
from statelab.cli.help import SERVING
from statelab.cli.waiting import WATCH
from statelab.data.folder.root import DATA_FOLDER, checked_folder
from statelab.paths import SITE
from statelab.runs.sizing import SERVER_MEMORY
from statelab.web.server.access import CLASS_CODE, PUBLIC_URL


def dashboard(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 8501,
    host: Annotated[
        str, typer.Option(help="The address to listen on; 0.0.0.0 lets a classroom in.", rich_help_panel=SERVING)
    ] = "127.0.0.1",
    public_url: Annotated[
        str | None,
        typer.Option(metavar="URL", help="The address that a class opens, such as a proxy's.", rich_help_panel=SERVING),
    ] = None,
    class_code: Annotated[
        str | None,
        typer.Option(
            metavar="CODE",
            help="What a shared server asks for: random unless given; 'none' admits all.",
            rich_help_panel=SERVING,
        ),
    ] = None,
    server_memory: Annotated[
        str | None,
        typer.Option(
            metavar="MB",
            help="Memory for all visitors together: 90% of the machine's by default.",
            rich_help_panel=SERVING,
        ),
    ] = None,
    data: Annotated[
        str | None,
        typer.Option(
            metavar="DIR", help="A folder whose data sets and indexes every visitor may use.", rich_help_panel=SERVING
        ),
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")] = False,
) -> None:
    """Watch a state machine and a Tsetlin Machine learn. With no command, start the dashboard."""
    if context.invoked_subcommand:
        return
    WATCH.stop()  # a server is rightly silent
    folder = None if data is None else str(checked_folder(data))
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --port or --host."
        ) from error
    from engines.tsetlin.rehearsals import FIRST_CLASSIFIER

    FIRST_CLASSIFIER.begin()  # Streamlit starts on one core, and leaves the others free
    given = {PUBLIC_URL: public_url, CLASS_CODE: class_code, SERVER_MEMORY: server_memory, DATA_FOLDER: folder}
    os.environ.update({name: value for name, value in given.items() if value})
    options = [f"--server.address={host}", f"--server.port={port}"]
    if no_browser:  # otherwise Streamlit goes by whether there is a screen
        options.append("--server.headless=true")
    sys.argv = ["streamlit", "run", str(SITE / "app.py"), *options]
    runpy.run_module("streamlit", run_name="__main__")  # as `python -m streamlit`, in this process
