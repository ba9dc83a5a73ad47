"""What a visitor sees while the server is short of memory."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect

from benchmarks.support import driving
from tests.browser.actions import TRANSPORT, drop, press
from tests.support import as_csv

# The server's memory is full for as long as a file exists, and what visitors keep is soon taken to be idle.
SERVER = """
import pathlib, sys
from statelab.cli import main
from statelab.runs.budget import BUDGET
from statelab.web.state import making_room

full = pathlib.Path(sys.argv.pop())

def measure():
    if not full.exists():
        return 0
    full.with_name("measured").touch()
    return 1e15

BUDGET.measure = measure
making_room.RESULTS_AFTER, making_room.DATA_AFTER = 4, 8
main()
"""


@pytest.fixture
def crowded(tmp_path):
    """The server's address, and the file that fills its memory."""
    port, full = driving.free_port(), tmp_path / "full"
    command = [sys.executable, "-c", SERVER, "--port", str(port), "--no-browser", str(full)]
    with driving.listening(command, port, stdout=subprocess.DEVNULL) as server:
        yield server.url, full


def test_work_waits_for_memory_and_an_idle_tab_is_told_what_it_lost(visit, crowded, corpus):
    url, full = crowded
    page = visit(f"{url}/words?data=upload&rounds=100")
    expect(page.get_by_text("Nothing is uploaded yet")).to_be_visible()
    driving.settle(page)
    full.touch()
    driving.until(page, full.with_name("measured").exists)
    drop(page, "topics.csv", as_csv(corpus).encode())
    expect(page.locator(".lab-banner")).to_contain_text("Waiting for memory: next in the queue")
    full.unlink()
    driving.finish(page)
    expect(page.locator(".lab-banner")).to_be_hidden()

    full.touch()
    expect(page.locator(TRANSPORT)).to_contain_text("Start it again for the same result")
    press(page, "Play")
    expect(page.locator(TRANSPORT)).to_contain_text("Waiting for memory: next in the queue")
    full.unlink()
    driving.finish(page)

    full.touch()
    expect(page.locator(".lab-banner")).to_contain_text("dropped: topics.csv.")
    expect(page.get_by_text("Nothing is uploaded yet")).to_be_visible()
    press(page, "Dismiss")
    expect(page.locator(".lab-banner")).to_be_hidden()
