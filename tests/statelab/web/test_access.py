"""Who reaches a server: its addresses, its class code, and its limits however it was started."""

import asyncio
import os
import re
import subprocess
import sys
from contextlib import contextmanager

import pytest
import requests
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from benchmarks.support.driving import free_port, listening
from engines import limits
from engines.errors import InputError
from statelab.paths import SITE
from statelab.web.server import starting
from statelab.web.server.access import CLASS_CODE, PUBLIC_URL, decide
from statelab.web.server.gate import Gate

PUBLIC = "https://lab.example.invalid/statelab/"
CODE = "k7mq-x2hd-9wpt"
ASKS = "Type the code"


@pytest.mark.parametrize(
    ("address", "public_url", "is_shared"),
    [
        *((address, None, False) for address in ("127.0.0.1", "127.0.0.2", "localhost", "::1")),
        *((address, None, True) for address in ("0.0.0.0", "::", "192.0.2.7", "lab.example.invalid")),
        ("127.0.0.1", PUBLIC, True),
    ],
)
@pytest.mark.usefixtures("limit_runs")
def test_the_address_decides_on_the_limit_and_the_code(monkeypatch, capsys, address, public_url, is_shared):
    access = decide(address, public_url)
    monkeypatch.setattr(starting, "this_server", lambda: access)
    monkeypatch.setattr(starting.typer, "launch", lambda _: None)
    starting.begin()
    assert (limits.in_force(), bool(access.code)) == (limits.SHARED if is_shared else limits.PRIVATE, is_shared)
    assert (f"/?class_code={access.code}\n" in capsys.readouterr().out) == is_shared


@pytest.mark.parametrize("headless", [False, True])
@pytest.mark.usefixtures("limit_runs")
def test_the_browser_opens_at_the_link_unless_there_is_to_be_none(monkeypatch, headless):
    opened, option = [], starting.st.get_option
    monkeypatch.setattr(starting, "this_server", lambda: decide("127.0.0.1", PUBLIC, CODE))
    monkeypatch.setattr(starting.st, "get_option", lambda name: headless if name == "server.headless" else option(name))
    monkeypatch.setattr(starting.typer, "launch", opened.append)
    starting.begin()
    assert opened == ([] if headless else [f"{PUBLIC}?class_code={CODE}"])


def test_a_code_is_random_unless_it_is_given_or_declined():
    codes = {decide("0.0.0.0").code for _ in range(100)}
    assert len(codes) == 100
    assert all(decide("0.0.0.0", code=code).code == code for code in codes)
    assert decide("127.0.0.1", code=CODE).code == CODE
    left_open = decide("0.0.0.0", code="none")
    assert (left_open.code, left_open.is_shared) == (None, True)
    assert "anybody" in starting.announcement(left_open)
    with pytest.raises(InputError, match="could be guessed"):
        decide("0.0.0.0", code="cs-101-------------")


@pytest.mark.parametrize("url", ["lab.edu", "ftp://lab.edu", "https://", "http://lab.edu:x", "https://lab.edu/?a=1"])
def test_a_malformed_public_address_is_refused(url):
    with pytest.raises(InputError, match="cannot be the public address"):
        decide("127.0.0.1", url)


def status_of(access, host, arrived_at):
    """What the gate answers a request with, or None if it lets it through."""
    sent = []

    async def send(message):
        sent.append(message)

    scope = {"type": "http", "method": "GET", "query_string": b"", "headers": [(b"host", host.encode())]}
    asyncio.run(Gate(lambda *_: asyncio.sleep(0), access)(scope | {"server": (arrived_at, 8501)}, None, send))
    return sent[0]["status"] if sent else None


@pytest.mark.parametrize(
    ("access", "host", "arrived_at", "status"),
    [
        (decide("127.0.0.1"), "localhost:8501", "127.0.0.1", None),
        (decide("::1"), "[::1]:8501", "::1", None),
        (decide("127.0.0.1"), "other.invalid", "127.0.0.1", 403),
        (decide("127.0.0.1"), "[", "127.0.0.1", 403),
        (decide("127.0.0.1"), "localhost", "192.0.2.7", 403),  # started by something that ignores the settings
        (decide("0.0.0.0", code="none"), "other.invalid", "192.0.2.7", None),
        (decide("0.0.0.0", PUBLIC, "none"), "LAB.example.invalid:443", "192.0.2.7", None),
        (decide("0.0.0.0", PUBLIC, "none"), "other.invalid", "192.0.2.7", 403),
    ],
)
def test_a_server_answers_only_at_its_own_addresses(access, host, arrived_at, status):
    assert status_of(access, host, arrived_at) == status


# `streamlit run`, kept on loopback whatever its address, and with stand-ins for Streamlit's two lookups.
CONFINED = """
import runpy, socket, sys
from streamlit import net_util

def refuse_to_connect(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        print("CONTACT", arguments, flush=True)
        raise OSError("This test allows no contact.")

net_util.get_external_ip = net_util.get_internal_ip = lambda: print("CONTACT by a lookup", flush=True)
socket.socket.bind = lambda self, address, bind=socket.socket.bind: bind(self, ("127.0.0.1", address[1]))
if sys.platform != "win32":  # where asyncio connects to itself
    sys.addaudithook(refuse_to_connect)
runpy.run_module("streamlit", run_name="__main__")
"""


@contextmanager
def streamlit_run(log, *options, environment=None):
    port = free_port()
    command = [sys.executable, "-c", CONFINED, "run", "app.py", f"--server.port={port}", "--server.headless=true"]
    variables = os.environ | (environment or {})
    with (
        log.open("w") as output,
        listening([*command, *options], port, cwd=SITE, env=variables, stdout=output) as server,
    ):
        browser().get(server.url)  # answered once it has started
        yield server


def browser():
    session = requests.Session()
    session.trust_env = False
    return session


def opens(url, session=None, **options):
    """Whether the server accepts a WebSocket from that browser."""
    cookies = {"Cookie": "; ".join(map("=".join, session.cookies.items()))} if session else {}
    try:
        with connect(url.replace("http", "ws"), proxy=None, additional_headers=cookies, **options):
            return True
    except InvalidStatus:
        return False


@pytest.mark.slow
def test_streamlit_run_on_every_interface_asks_for_a_code_and_looks_nothing_up(tmp_path):
    log, student = tmp_path / "log", browser()
    with streamlit_run(log, "--server.address=0.0.0.0") as server:
        assert ASKS in student.get(server.url).text
        code = re.search("Class code: (.*)", log.read_text())[1]
        assert student.get(server.url, params={"class_code": code}).ok
        assert opens(f"{server.url}/_stcore/stream", student, origin=server.url)
        assert not opens(f"{server.url}/_stcore/stream", student, origin="https://other.invalid")
    assert "CONTACT" not in log.read_text()


@pytest.mark.slow
def test_the_stand_in_sees_the_lookup_that_streamlits_own_message_needs(tmp_path):
    with streamlit_run(tmp_path / "log", "--server.address=0.0.0.0", "--logger.hideWelcomeMessage=false"):
        assert "CONTACT by a lookup" in (tmp_path / "log").read_text()


@pytest.mark.slow
def test_a_bad_flag_stops_the_server_with_a_plain_message():
    command = [sys.executable, "-m", "statelab", "--no-browser", f"--port={free_port()}", "--public-url=lab.edu"]
    ended = subprocess.run(command, capture_output=True, text=True, cwd=SITE, timeout=120)
    assert (ended.returncode, "Traceback" in ended.stderr) == (2, False)
    assert "Error: 'lab.edu' cannot be the public address" in ended.stderr


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("server") / "log"


@pytest.fixture(scope="module")
def url(log):
    with streamlit_run(log, environment={PUBLIC_URL: PUBLIC, CLASS_CODE: CODE}) as server:
        yield server.url


@pytest.fixture
def student(url):
    session = browser()
    session.get(f"{url}/?class_code={CODE}")
    return session


def test_the_printed_link_has_the_public_address_and_the_code(url, log):
    assert f"{PUBLIC}?class_code={CODE}\n" in log.read_text()


@pytest.mark.parametrize(
    "request_line",
    [
        "GET /",
        "GET /playground",
        "GET /favicon.png",
        "GET /_stcore/health",
        "GET /_stcore/host-config",
        "GET /_stcore/metrics",
        "PUT /_stcore/upload_file/session/file",
        "GET /media/file.png",
        "GET /lab/1/main.js",
        "GET /lab/film/token/panel",
    ],
)
def test_every_route_needs_the_code(url, student, request_line):
    method, path = request_line.split()
    forged = dict.fromkeys(student.cookies.keys(), "0" * 64)
    for refused in (browser().request(method, url + path), browser().request(method, url + path, cookies=forged)):
        assert (refused.status_code, ASKS in refused.text) == (403, True)
    assert ASKS not in student.request(method, url + path).text


def test_streamlits_stream_needs_the_code_and_our_own_page(url, student, log):
    stream = f"{url}/_stcore/stream"
    assert not opens(stream)
    assert not opens(f"{stream}?class_code=wrong")
    assert opens(stream, student, origin="https://lab.example.invalid")  # from a proxy that rewrites the host
    assert not opens(stream, student, origin="https://other.invalid")
    assert "CONTACT" not in log.read_text()


def test_the_code_does_not_open_another_host(url):
    refused = browser().get(f"{url}/?class_code={CODE}", headers={"Host": "other.invalid"})
    assert (refused.status_code, "--public-url" in refused.text, len(refused.cookies)) == (403, True, 0)


LINK = "/exercises?code=a-b_c&text=x%0Ay+z:1,%26"


@pytest.mark.parametrize("typed", [CODE, " K7MQ X2HD 9WPT ", "k7mqx2hd9wpt"])
@pytest.mark.parametrize("outdated", ["", "&class_code=last-terms-code"])
def test_typing_the_code_leads_to_the_link_that_was_opened(url, typed, outdated):
    student = browser()
    assert ASKS in student.get(url + LINK + outdated).text
    for _ in range(2):  # the second time from a tab that still showed the form
        landed = student.post(url + LINK + outdated, {"class_code": typed})
        assert (landed.status_code, landed.url) == (200, url + LINK)


@pytest.mark.parametrize("typed", ["", CODE[:-1], "none", "ключ<b>", CODE + " " * 2000], ids=range(5))
def test_a_wrong_code_is_asked_for_again(url, typed):
    refused = browser().post(url, {"class_code": typed})
    assert (refused.status_code, "not this class" in refused.text, len(refused.cookies)) == (403, True, 0)


def test_the_cookie_is_kept_from_scripts_and_from_plain_connections(url):
    headers = {"X-Forwarded-Proto": "https"}
    answer = browser().get(f"{url}/?class_code={CODE}", headers=headers, allow_redirects=False)
    assert {"HttpOnly", "Secure", "SameSite=lax"} <= set(answer.headers["Set-Cookie"].split("; "))


@pytest.mark.slow
def test_a_restart_with_the_same_code_keeps_students_admitted():
    student, port, answers = browser(), free_port(), []
    for code, path in ((CODE, f"/?class_code={CODE}"), (CODE, "/"), ("another-terms-code", "/")):
        command = [sys.executable, "-m", "statelab", "--no-browser", f"--port={port}", f"--public-url={PUBLIC}"]
        with listening([*command, f"--class-code={code}"], port, cwd=SITE) as server:
            answers.append(student.get(server.url + path).status_code)
    assert answers == [200, 200, 403]
