"""Starting the dashboard's server."""

import os
import runpy
import socket
import sys

from engines.errors import InputError
from statelab.paths import SITE
from statelab.runs.sizing import SERVER_MEMORY
from statelab.web.server.access import CLASS_CODE, PUBLIC_URL


def serve(
    host: str, port: int, browser: bool, public_url: str | None, class_code: str | None, memory: str | None
) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --port or --host."
        ) from error
    given = {PUBLIC_URL: public_url, CLASS_CODE: class_code, SERVER_MEMORY: memory}
    os.environ.update({name: value for name, value in given.items() if value})
    options = [f"--server.address={host}", f"--server.port={port}"]
    if not browser:  # otherwise Streamlit goes by whether there is a screen
        options.append("--server.headless=true")
    sys.argv = ["streamlit", "run", str(SITE / "app.py"), *options]
    runpy.run_module("streamlit", run_name="__main__")  # as `python -m streamlit`, in this process
