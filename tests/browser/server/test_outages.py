"""An open tab comes back from a long cut or a restart with all that it had, and nobody else gets any of it."""

from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.support.driving import finish, panel, script, settle, wait_until
from engines.fsm.exercises.exercise import Exercise
from engines.fsm.formats.from_regex import from_regex
from engines.fsm.model.sketch import parse_sketch
from tests.browser.actions import TRANSPORT, drop, edge, enter, navigate, pin, press, state
from tests.browser.server.outages import Site

DOOR = b"open shut open\nok ok ok\nshut open\nno ok\n"
STORED = """async () => [sessionStorage.length, await indexedDB.databases(), await caches.keys(),
    Object.values(localStorage).join().includes("door")]"""


def banner(page):
    return page.locator(".lab-banner")


def quiet(page):
    """Until the tab has fetched its copy."""
    settle(page)
    page.wait_for_function("copy => !copy.isFetching", arg=script(page, "session/copy.js"))


def expect_back(page):
    expect(page.locator("html.lab-away")).to_have_count(0)


@pytest.fixture(scope="module", params=["a private cut", "a shared cut", "a restart"])
def site(request, browser):
    with Site("none" if request.param == "a shared cut" else None) as running:
        running.restarts = request.param == "a restart"
        yield running


@contextmanager
def outage(site, page):
    """It does not wait for the page to be back: the very next click must work."""
    quiet(page)
    if site.restarts:
        site.stop()
    site.proxy.cut()
    expect(banner(page)).to_contain_text("The connection to the server is lost")
    yield
    if site.restarts:
        site.start()
    else:
        site.outwait(page)
    site.proxy.mend()


def test_an_exercise_keeps_its_drawing_and_its_questions(visit, site):
    exercise = Exercise("Last bit", "", from_regex("(0|1)*1"), ("0", "1"), (("1",),))
    page = visit(f"{site.url}/exercises?code={exercise.code}")
    press(page, "Add a state")
    page.get_by_label("Accepts").check()
    edge(page, 0, "1").drag_to(state(page, "B"))
    page.get_by_label("Ask the target about an input").fill("1110")
    press(page, "Ask")
    expect(panel(page, "answers")).to_contain_text("1110reject✓question 1")

    with outage(site, page):
        edge(page, 0, "0").drag_to(state(page, "A"))  # the editor works without the server
    page.get_by_label("Ask the target about an input").fill("0011")
    press(page, "Ask")
    expect(panel(page, "answers")).to_contain_text("question 2")
    expect(panel(page, "answers")).to_contain_text("1110reject✓question 1")
    expect(banner(page)).to_be_hidden()
    settle(page)
    address = dict(parse_qsl(urlsplit(page.url).query))
    assert address["code"] == exercise.code
    assert len(parse_sketch(address["drawing"]).machine.transitions) == 2
    handed_in = visit(page.url)
    expect(panel(handed_in, "answers")).to_contain_text("question 2")
    expect(state(handed_in, "B")).to_be_visible()


def test_an_upload_keeps_its_drawing_and_what_was_typed_about_it(visit, site):
    page = visit(f"{site.url}/playground?data=upload&steps=5&seed=7")
    drop(page, "door.txt", DOOR)
    finish(page)
    press(page, "Edit")
    press(page, "Edit this result")
    state(page, "A").click()
    page.keyboard.type("ajar\n")
    page.get_by_text("More examples").click()
    box = page.get_by_label("Input and output lines", exact=True)
    box.fill("open\nok")  # and not yet entered

    with outage(site, page):
        pass
    expect_back(page)
    expect(box).to_have_value("open\nok")
    press(page, "▶ Train on")
    finish(page)
    expect(page.locator(".lab-data-line")).to_contain_text("door.txt: 2 traces")
    expect(panel(page, "transitions")).to_contain_text("ajar")
    expect(page.get_by_text("6 symbols;")).to_be_visible()
    assert "seed=7" in page.url
    assert page.evaluate(STORED) == [0, [], [], False]

    stranger = visit(page.url)
    expect(stranger.get_by_text("This run needs the file door.txt")).to_be_visible()
    expect(stranger.get_by_text("ajar")).to_have_count(0)

    navigate(page, "Data")
    with outage(site, page):
        pass
    expect_back(page)
    drop(page, "gate.txt", DOOR)
    expect(page.locator(".lab-set strong")).to_have_text(["door.txt", "gate.txt"])


def test_two_pins_and_the_paused_step_are_kept(visit, site):
    page = visit(f"{site.url}/playground?data=task:1&steps=40&paused_at=12")
    wait_until(page, "paused")
    expect(page.locator(TRANSPORT)).to_have_attribute("data-step", "12")
    quiet(page)
    pin(page)
    press(page, "Step")
    page.wait_for_url("**paused_at=13*")
    press(page, "Keep")
    press(page, "Pin for comparison")
    expect(page.get_by_text("Compare now has 2")).to_be_visible()
    page.keyboard.press("Escape")

    with outage(site, page):
        pass
    expect_back(page)
    expect(page.locator(TRANSPORT)).to_have_attribute("data-step", "13")
    expect(panel(page, "machine")).not_to_contain_class("lab-stale")
    press(page, "Reset")
    expect(page.locator(TRANSPORT)).to_have_attribute("data-step", "0")
    navigate(page, "Compare and reopen")
    for number in (1, 2):
        expect(page.get_by_text(f"Pin {number}: statelab fsm learn task:1")).to_be_visible()
    expect(visit(page.url).get_by_text("Nothing is kept yet")).to_be_visible()


def test_a_new_class_code_is_typed_in_place_and_what_cannot_come_back_is_named(visit):
    with Site("first-code-1234") as site:
        page = visit(f"{site.url}/playground?data=upload&steps=5&class_code=first-code-1234")
        drop(page, "door.txt", DOOR)
        finish(page)
        enter(page, "Seed", 3)
        quiet(page)
        site.stop()
        site.start("second-code-1234")
        expect(banner(page)).to_contain_text("a new class code")
        page.get_by_label("Class code").fill("second-code-1234")
        press(page, "Enter")
        expect(banner(page)).to_contain_text("Your work is back, except for 1 earlier result on Compare")
        expect(page.locator(".lab-data-line")).to_contain_text("door.txt: 2 traces")

        page.goto("about:blank")  # which drops the tab's copy
        site.outwait(page)
        page.goto(f"{site.url}/data")
        expect(banner(page)).to_contain_text("Gone are: 1 data set.")


def test_a_connection_that_dies_in_silence_is_noticed_and_a_change_made_meanwhile_counts(visit):
    with Site("none") as site:
        page = visit(f"{site.url}/playground?data=typed&examples=01%0A10&steps=5")
        finish(page)
        site.proxy.go_silent()
        box = page.get_by_label("Input and output lines", exact=True)
        box.fill("0110\nabba")
        box.press("Control+Enter")
        expect(banner(page)).to_contain_text("The connection to the server is lost")
        site.proxy.cut()
        site.outwait(page)
        site.proxy.mend()
        page.wait_for_url("**examples=0110%0Aabba*")
        expect(box).to_have_value("0110\nabba")


# As if a release of Streamlit had renamed the attribute that assets/js/session/streamlit.js reads.
WITHOUT_THE_ATTRIBUTE = """const {setAttribute} = Element.prototype;
    Element.prototype.setAttribute = function (name, value) {
        if (name !== "data-test-connection-state") setAttribute.call(this, name, value); };"""


def test_work_comes_back_even_if_streamlit_no_longer_tells_of_its_connection(visit):
    with Site() as site:
        site.restarts = True
        page = visit(f"{site.url}/playground?data=upload&steps=5")
        expect(page.get_by_text("Nothing is uploaded yet")).to_be_visible()
        assert script(page, "session/streamlit.js").evaluate("({app}) => Boolean(app)")
        page.add_init_script(WITHOUT_THE_ATTRIBUTE)
        page.reload()
        assert not script(page, "session/streamlit.js").evaluate("({app}) => Boolean(app)")
        drop(page, "door.txt", DOOR)
        finish(page)
        with outage(site, page):
            pass
        expect_back(page)
        enter(page, "Seed", 3)
        finish(page)
        expect(page.locator(".lab-data-line")).to_contain_text("door.txt: 2 traces")
