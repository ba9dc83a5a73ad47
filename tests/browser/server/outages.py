"""A server behind a loopback proxy, whose connections can be cut, and which can be restarted."""

import os
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

from benchmarks.support import driving

EXPIRY = 1  # seconds for which Streamlit keeps a session, in place of two minutes
# A visitor is kept for a little longer. The server removes the file that it is given whenever all are absent.
SERVER = f"""
import pathlib, sys
from statelab.cli import main
from statelab.web.server import housekeeping
from statelab.web.state import visitor

sign = pathlib.Path(sys.argv.pop())

def tidy_up(as_usual=visitor.tidy_up):
    are_all_absent = all(each.is_absent for each in visitor.everybody())
    has_garbage = as_usual()
    if are_all_absent:
        sign.unlink(missing_ok=True)
    return has_garbage

visitor.KEPT_AFTER_LEAVING, visitor.tidy_up, housekeeping._ROUNDS_TO_TIDY = {1.5 * EXPIRY}, tidy_up, 1
main()
"""


class Proxy:
    def __init__(self, target):
        self.target, self.is_cut, self.is_silent, self.open = target, False, False, []
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        self.is_cut = True
        while self.open:
            _hang_up(self.open.pop())

    def go_silent(self):
        """Nothing passes, and neither end is told."""
        self.is_silent = True

    def mend(self):
        self.cut()
        self.is_cut = self.is_silent = False

    def close(self):
        self.cut()
        _hang_up(self.listener)

    def _accept(self):
        with suppress(OSError):
            while True:
                self._join(self.listener.accept()[0])

    def _join(self, browser):
        server = socket.socket()
        self.open += [browser, server]
        if self.is_cut or server.connect_ex(("127.0.0.1", self.target)):
            _hang_up(browser, server)
            return
        for ends in ((browser, server), (server, browser)):
            threading.Thread(target=self._pass_on, args=ends, daemon=True).start()

    def _pass_on(self, source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                if not self.is_silent:
                    sink.sendall(data)
        _hang_up(source, sink)


def _hang_up(*ends):
    for end in ends:
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
        end.close()


class Site(ExitStack):
    """With a class `code`, or "none", the server is a shared one."""

    def __init__(self, code=None):
        super().__init__()
        self.port, self.running = driving.free_port(), self.enter_context(ExitStack())
        self.sign = Path(self.enter_context(tempfile.TemporaryDirectory())) / "waiting"
        self.proxy = Proxy(self.port)
        self.callback(self.proxy.close)
        self.url = f"http://127.0.0.1:{self.proxy.port}"
        self.start(code)

    def start(self, code=None):
        command = [sys.executable, "-c", SERVER, "--port", str(self.port), "--no-browser"]
        command += ["--public-url", self.url, "--class-code", code] if code else []
        command.append(str(self.sign))
        environment = os.environ | {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": str(EXPIRY)}
        self.running.enter_context(driving.listening(command, self.port, env=environment, stdout=subprocess.DEVNULL))

    def outwait(self, page):
        """Until the server has given up on every tab that it has lost."""
        self.sign.touch()
        driving.until(page, lambda: not self.sign.exists())

    def stop(self):
        self.running.close()
