"""A server on loopback and a Chromium to point at it, for the browser tests, benchmarks and screenshots."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import psutil
from playwright.sync_api import sync_playwright
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

CHROMIUM = os.environ.get("CHROMIUM") or next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
LAPTOP = {"width": 1366, "height": 768}
_PATIENCE = 120  # seconds

_IS_AT_REST = """live => document.querySelector('[data-test-script-state=notRunning]')
    && !(live.status && document.querySelector('.lab-transport')?.isPageBehind(live.status))"""
_LIVE_PANEL = """() => [...document.querySelectorAll('[data-panel]')]
    .find(root => !root.data.panel && root.offsetParent)"""


class Server(NamedTuple):
    url: str
    pid: int


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def server(
    environment: Mapping[str, str] | None = None, checkout: Path | None = None
) -> AbstractContextManager[Server]:
    """It serves the code in `checkout`, or else that in the working directory."""
    port = free_port()
    command = [sys.executable, "-m", "statelab", "--port", str(port), "--no-browser"]
    return listening(command, port, cwd=checkout, env={**os.environ, **(environment or {})}, stdout=subprocess.DEVNULL)


@contextmanager
def listening(command: Sequence[str], port: int, **options: Any) -> Iterator[Server]:
    """Start a command, and wait until it listens on the port. The options are those of `subprocess.Popen`."""
    process = subprocess.Popen(command, **options)
    try:
        while True:
            with socket.socket() as knock:
                if knock.connect_ex(("127.0.0.1", port)) == 0:
                    break
            if process.poll() is not None:
                raise RuntimeError("The server did not start.")
            time.sleep(0.02)
        yield Server(f"http://127.0.0.1:{port}", process.pid)
    finally:
        with suppress(psutil.Error):
            for child in psutil.Process(process.pid).children(recursive=True):  # or they would slow what is timed next
                child.kill()
        process.kill()
        process.wait()


@contextmanager
def chromium() -> Iterator[Any]:
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)


def panel(page: Any, name: str) -> Any:
    return page.locator(f'[data-panel$="-{name}"], [data-panel="{name}"]')


def slider(page: Any, label: str) -> Any:
    return page.get_by_role("slider", name=f"{label} slider")


def along(page: Any, label: str, share: float) -> tuple[float, float]:
    """The place on the page that is a share of the way along a setting's slider."""
    box = slider(page, label).bounding_box()
    return box["x"] + share * box["width"], box["y"] + box["height"] / 2


def wait_until(page: Any, state: str) -> None:
    page.wait_for_selector(f".lab-transport[data-state={state}]", timeout=1000 * _PATIENCE)


class ScriptRuns:
    """Whether the page's script is "asked" to run, "running" or "idle", by the messages on Streamlit's connection.

    The page's markup does not tell a request that the server has yet to hear from no request at all.
    """

    def __init__(self, page: Any) -> None:
        self.state = "idle"
        page.on("websocket", self._listen)

    def _listen(self, connection: Any) -> None:
        if connection.url.endswith("/_stcore/stream"):
            self.state = "idle"
            connection.on("framesent", self._sent)
            connection.on("framereceived", self._received)

    def _sent(self, content: bytes) -> None:
        if BackMsg.FromString(content).HasField("rerun_script"):
            self.state = "asked"

    def _received(self, content: bytes) -> None:
        message = ForwardMsg.FromString(content)
        has_ended = message.HasField("script_finished") and message.script_finished != message.FINISHED_EARLY_FOR_RERUN
        if message.HasField("new_session"):  # which begins every run
            self.state = "running"
        elif has_ended and self.state == "running":
            self.state = "idle"


SCRIPT_RUNS: WeakKeyDictionary[Any, ScriptRuns] = WeakKeyDictionary()


def new_context(browser: Any) -> Any:
    """A browser profile that has never been used. `settle`, `catch_up` and `finish` need a page of one."""
    context = browser.new_context(viewport=LAPTOP)
    context.on("page", lambda page: SCRIPT_RUNS.setdefault(page, ScriptRuns(page)))
    return context


def painted(page: Any) -> None:
    """Wait until the browser has handled the events so far, and shown their effect."""
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done))))")


def until(page: Any, condition: Callable[[], object]) -> None:
    """Wait for something outside the page, looking once for every frame that the page paints."""
    deadline = time.monotonic() + _PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"{condition} did not come true.")
        painted(page)


def script(page: Any, name: str) -> Any:
    """A handle on the exports of a file in `assets/js/`, once the page's script has run to its end."""
    shell = page.wait_for_selector(".lab-shell", state="attached", timeout=1000 * _PATIENCE)
    return shell.evaluate_handle("({data}, name) => import(new URL(name, new URL(data.script, location)))", name)


def settle(page: Any) -> None:
    """Wait until the page's script has ended and is not due again. Until then, widgets and the run before linger."""
    live = script(page, "session/live.js")

    def is_settled() -> bool:
        page.wait_for_function(_IS_AT_REST, arg=live, polling=50, timeout=1000 * _PATIENCE)
        painted(page)
        return page.evaluate(_IS_AT_REST, live) and SCRIPT_RUNS[page].state == "idle"

    until(page, is_settled)


def catch_up(page: Any) -> None:
    """Wait until the page and all its panels show the frame at which the run rests.

    The server sends a panel that is asked for together with all that are out of date. Its first answer may have been
    begun before the run came to rest, so it is asked twice.
    """
    settle(page)
    live, root = script(page, "session/live.js"), page.evaluate_handle(_LIVE_PANEL)
    for _ in range(2 if root.as_element() else 0):
        frames = root.evaluate("(root, live) => (live.askFor(root), root.dataset.frames)", live)
        has_come = "([root, frames]) => root.dataset.frames != frames"
        page.wait_for_function(has_come, arg=[root, frames], timeout=1000 * _PATIENCE)
    live.evaluate("live => live.drawing")


def finish(page: Any) -> None:
    """Run to the end at full speed, and let the page catch up."""
    page.wait_for_selector(".lab-transport[data-state]", timeout=1000 * _PATIENCE)
    settle(page)
    if page.get_by_label("Speed", exact=True).count():
        page.get_by_label("Speed", exact=True).select_option("full")
    if page.locator(".lab-transport[data-state=paused]").count():
        page.locator(".lab-primary").click()
    wait_until(page, "finished")
    catch_up(page)
