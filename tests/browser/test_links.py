"""Links open the run and the moment that they name, also those that the first release wrote, and its saved runs."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.support.driving import finish, settle
from engines.fsm.formats.dot import to_dot
from tests.browser.actions import TRANSPORT, drop, press, step_of
from tests.support import as_csv, drop_every, topical_corpus

FIXTURES = Path(__file__).parent.parent / "fixtures"
FILES = {
    "third.dot": to_dot(drop_every(3)),
    "door.txt": "open close open\nok ok ok\nclose open\nno ok\n",
    "topics.csv": as_csv(topical_corpus()),
}
POST_LINK, POST = "recipe=post&states=3&steps=20&restarts=1", "--recipe post --states 3 --steps 20 --restarts 1"
WALKS = "statelab fsm sample third.dot --traces 6 --length 8 --noise 0.1 --seed 3 --out walks.jsonl"


def expect_command(page, command):
    finish(page)
    expect(page.locator(".lab-error:visible, .lab-warning:visible")).to_have_count(0)
    press(page, "Keep")
    expect(page.get_by_role("dialog").locator("code").first).to_have_text(command)


@pytest.mark.parametrize(
    ("link", "file", "command"),
    [
        (f"playground?data=task:8&{POST_LINK}", None, f"statelab fsm learn task:8 {POST}"),
        (
            f"playground?data=typed&examples=0101%0A0100&{POST_LINK}",
            None,
            f"statelab fsm learn --examples '0101\n0100' {POST}",
        ),
        (
            f"playground?data=upload&traces_file=door.txt&symbols=word&examples=open%0Aok&{POST_LINK}",
            "door.txt",
            f"statelab fsm learn door.txt --symbols word --examples 'open\nok' {POST}",
        ),
        (
            "playground?data=machine&machine_file=third.dot&walk_traces=6&walk_length=8&walk_noise=0.1&walk_seed=3&"
            + POST_LINK,
            "third.dot",
            f"{WALKS} && statelab fsm learn walks.jsonl {POST}",
        ),
        (
            "classifier?data=builtin:artificial&examples=40&planted=3&preset=quick&epochs=1",
            None,
            "statelab tm train builtin:artificial:examples=40,planted=3 --preset quick --epochs 1",
        ),
        (
            "words?data=upload&corpus_file=topics.csv&text_column=text&word=cow&rounds=20&window=25",
            "topics.csv",
            "statelab tm embed topics.csv --text-column text --word cow --rounds 20",
        ),
    ],
    ids=["task", "typed", "trace files", "walks", "artificial", "corpus files"],
)
def test_a_version_1_link_names_the_same_run(visit, link, file, command):
    page = visit(link)
    if file:
        expect(page.get_by_text(f"This run needs the file {file}")).to_be_visible()
        drop(page, file, FILES[file].encode())
    expect_command(page, command)


def test_a_version_1_run_reopens_and_asks_for_its_file(visit):
    drop(page := visit("compare"), "old.statelab", (FIXTURES / "v1-walks.statelab").read_bytes())
    expect(page.get_by_text("This run needs the file third.dot")).to_be_visible()
    drop(page, "third.dot", FILES["third.dot"].encode())
    expect_command(page, f"{WALKS} && statelab fsm learn walks.jsonl {POST}")


def expect_the_link_to_open_at(step, visit, page):
    expect(page.locator(TRANSPORT)).to_have_attribute("data-step", str(step))
    page.wait_for_url(re.compile(f"paused_at={step}(&|$)"))
    opened = visit(page.url)
    settle(opened)
    expect(opened.locator(TRANSPORT)).not_to_have_attribute("data-state", "playing")
    expect(opened.locator(TRANSPORT)).to_have_attribute("data-step", str(step))


def test_a_link_copied_at_the_first_step_opens_there(visit):
    finish(page := visit("playground?steps=20"))
    press(page, "Reset")
    expect_the_link_to_open_at(0, visit, page)


def test_a_link_copied_at_the_microscopes_last_moment_opens_there(visit):
    finish(page := visit("microscope?examples=3"))
    expect_the_link_to_open_at(step_of(page), visit, page)
