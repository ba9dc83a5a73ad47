"""A server on loopback and a Chromium to point at it, for the browser tests, benchmarks and screenshots."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from playwright.sync_api import sync_playwright

CHROMIUM = os.environ.get("CHROMIUM") or next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
LAPTOP = {"width": 1366, "height": 768}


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
        process.kill()
        process.wait()


@contextmanager
def chromium() -> Iterator[Any]:
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)


def panel(page: Any, name: str) -> Any:
    return page.locator(f'[data-panel$="-{name}"]')


def slider(page: Any, label: str) -> Any:
    return page.get_by_role("slider", name=f"{label} slider")


def along(page: Any, label: str, share: float) -> tuple[float, float]:
    """The place on the page that is a share of the way along a setting's slider."""
    box = slider(page, label).bounding_box()
    return box["x"] + share * box["width"], box["y"] + box["height"] / 2


def wait_until(page: Any, state: str) -> None:
    page.wait_for_selector(f".lab-transport[data-state={state}]", timeout=120_000)


def settle(page: Any) -> None:
    """Wait until the page's script has ended. Until then, widgets and the run from before it linger."""
    page.wait_for_timeout(300)
    page.wait_for_selector('[data-test-script-state="notRunning"]', timeout=120_000)


def finish(page: Any) -> None:
    """Run to the end at full speed, and let the page catch up."""
    page.wait_for_selector(".lab-transport[data-state]", timeout=120_000)
    settle(page)
    if page.get_by_label("Speed", exact=True).count():
        page.get_by_label("Speed", exact=True).select_option("full")
    if page.locator(".lab-transport[data-state=paused]").count():
        page.locator(".lab-primary").click()
    wait_until(page, "finished")
    page.wait_for_timeout(900)
