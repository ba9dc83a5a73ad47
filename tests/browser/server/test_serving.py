"""A class behind nginx, set up as docs/reference/serving.md says."""

import os
import re
import shutil
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from benchmarks.support import driving
from benchmarks.support.driving import finish, panel
from statelab.paths import SITE
from statelab.web.server.access import CLASS_CODE, PUBLIC_URL
from tests.browser.actions import TRANSPORT, drop, from_menu, navigate, press
from tests.support import as_csv

HOST = "lab.localhost"  # Chromium finds it on loopback without asking anybody, and Statelab takes it for any name
CODE = "k7mq-x2hd-9wpt"
PREFIXES = {"a whole host": "/", "a stripped prefix": "/user/ada/proxy/8501/"}
NGINX = """
daemon off; master_process off; pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path f; uwsgi_temp_path u; scgi_temp_path s;
    server {{ listen 127.0.0.1:{port}; {documented} }}
}}
"""


@pytest.fixture(scope="module")
def shared_server(browser):
    with driving.server({PUBLIC_URL: f"http://{HOST}/", CLASS_CODE: CODE}) as running:
        yield running


@pytest.fixture(scope="module", params=PREFIXES)
def home(request, shared_server, tmp_path_factory):
    """The home page's address at the proxy."""
    if shutil.which("nginx") is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not on PATH")
    prefix, port, folder = PREFIXES[request.param], driving.free_port(), tmp_path_factory.mktemp("nginx")
    documented = re.search("```nginx(.*?)```", (SITE / "docs/reference/serving.md").read_text("utf-8"), re.DOTALL)[1]
    documented = documented.replace("/statelab/", prefix).replace("http://127.0.0.1:8501", shared_server.url)
    (folder / "nginx.conf").write_text(NGINX.format(port=port, documented=documented))
    with driving.listening(["nginx", "-p", str(folder), "-c", "nginx.conf", "-e", "stderr"], port):
        yield f"http://{HOST}:{port}{prefix}"


@pytest.fixture
def new_page(browser):
    """A tab in a browser that has never been here, and that reaches no other host."""
    contexts = []

    def open_tab():
        contexts.append(driving.new_context(browser))
        contexts[-1].route(lambda url: urlsplit(url).hostname != HOST, lambda route: route.abort())
        contexts[-1].set_default_timeout(60_000)
        return contexts[-1].new_page()

    yield open_tab
    for context in contexts:
        context.close()


def type_code(page, code):
    page.get_by_label("Class code").fill(code)
    press(page, "Enter")


def test_the_printed_link_leads_to_a_live_run_a_film_an_upload_and_a_download(new_page, home, corpus):
    page = new_page()
    page.goto(f"{home}?class_code={CODE}")
    expect(page.locator(".lab-replay").first).to_contain_text("A recording")
    assert page.url == home
    assert [cookie["path"] for cookie in page.context.cookies() if "class" in cookie["name"]] == [
        urlsplit(home).path.rstrip("/") or "/"
    ]

    page.goto(f"{home}playground?paused_at=0")
    driving.wait_until(page, "paused")
    press(page, "Step")
    expect(page.locator(TRANSPORT)).to_contain_text("step 1 of")
    with page.expect_download() as film:
        from_menu(page, "machine", "as a GIF")
    assert film.value.path().read_bytes().startswith(b"GIF")

    navigate(page, "Compare and reopen")
    assert page.url.startswith(f"{home}compare")
    page.goto(f"{home}classifier?data=upload&epochs=1")
    drop(page, "topics.csv", as_csv(corpus).encode())
    finish(page)
    expect(panel(page, "explanation")).to_contain_text(corpus.labels[0])
    press(page, "Keep")
    with page.expect_download() as saved:
        press(page, "Save as .statelab")
    assert saved.value.path().read_bytes().startswith(b"PK")


def test_a_student_types_the_code_and_lands_on_a_long_link(new_page, home):
    page, examples = new_page(), f"{'01' * 5000}\n{'ab' * 5000}"
    page.goto(f"{home}playground?paused_at=0&data=typed&examples={examples.replace(chr(10), '%0A')}")
    type_code(page, "k7mq-x2hd-0000")
    expect(page.get_by_role("alert")).to_contain_text("not this class's code")
    assert Axe().run(page).response["violations"] == []
    type_code(page, CODE.upper())
    expect(page.get_by_label("Input and output lines", exact=True)).to_have_value(examples)
    assert "class_code" not in page.url


OPENS = """address => new Promise(done => Object.assign(new WebSocket(address), {
    onopen: () => done(true), onerror: () => done(false)}))"""


def test_without_the_code_even_a_visitors_own_connections_are_refused(new_page, home):
    student, stranger, sockets = new_page(), new_page(), []
    student.on("websocket", lambda socket: sockets.append(socket.url))
    student.goto(f"{home}microscope?class_code={CODE}")
    driving.wait_until(student, "paused")
    assert {address.split("/")[-2] for address in sockets} == {"_stcore", "live"}

    assert stranger.goto(student.url).status == 403
    expect(stranger.get_by_label("Class code")).to_be_visible()
    for address in sockets.copy():  # each try adds to the list
        assert (student.evaluate(OPENS, address), stranger.evaluate(OPENS, address)) == (True, False)
