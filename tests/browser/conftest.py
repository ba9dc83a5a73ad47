import os
import re

import pytest
from playwright.sync_api import expect

from benchmarks.support import driving

expect.set_options(timeout=60_000)
# With a function in place of a pattern, each request of the page would wait for this process.
ELSEWHERE = re.compile(r"^(?!\w+://127\.0\.0\.1[:/])")


@pytest.fixture(scope="package")
def browser():
    if driving.CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH, and CHROMIUM is not set")
    with driving.chromium() as running:
        yield running


@pytest.fixture(scope="package")
def server(browser):
    with driving.server() as running:
        yield running


@pytest.fixture
def visit(browser, server):
    """Opens a page as a new visitor. No script may fail, and nothing may be asked of another host."""
    contexts, problems = [], []

    def guard(route):
        problems.append(route.request.url)
        route.abort()

    def open_page(path):
        contexts.append(driving.new_context(browser))
        contexts[-1].route(ELSEWHERE, guard)
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda message: "Content Security Policy" in message.text and problems.append(message.text))
        page.goto(path if path.startswith("http") else f"{server.url}/{path}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []
