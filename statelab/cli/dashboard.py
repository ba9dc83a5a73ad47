"""Starting the dashboard's server."""

import runpy
import socket
import sys

from engines import limits
from engines.errors import InputError
from statelab.paths import LOOPBACK, SITE


def serve(host: str, port: int, browser: bool) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --port or --host."
        ) from error
    options = {"server.address": host, "server.port": port, "server.headless": not browser}
    if host not in LOOPBACK:  # a classroom reaches the server by names that it cannot know
        options["server.allowedHosts"] = "*"
        limits.RUN_BYTES = limits.SHARED_RUN_BYTES
    sys.argv = ["streamlit", "run", str(SITE / "app.py"), *(f"--{name}={value}" for name, value in options.items())]
    runpy.run_module("streamlit", run_name="__main__")  # as `python -m streamlit`, in this process and with its limits
