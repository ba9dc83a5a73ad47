import re

from playwright.sync_api import expect

from benchmarks.support.driving import finish, panel
from engines.fsm.examples.targets import TARGETS
from engines.fsm.formats.jflap import to_jflap
from tests.browser.actions import choose, drop, enter, press, tab
from tests.support import jflap


def test_the_learner_asks_its_way_to_an_uploaded_target(visit):
    page = visit("teacher?target=builtin:tomita-1&tests=100")
    drop(page, "thirds.jff", to_jflap(TARGETS["divisible-by-3"].machine).encode())
    page.wait_for_url("**thirds.jff**")
    finish(page)
    expect(panel(page, "verdict")).to_contain_text("Exactly right")
    expect(panel(page, "guess")).to_contain_text("3 states")


def test_a_teacher_corrects_the_guesses_and_the_page_says_why_two_states_differ(visit):
    finish(page := visit("teacher?target=regex&target_regex=colou%3Fr&noise=0.02"))
    expect(panel(page, "verdict")).to_contain_text(re.compile("Exactly right.*counterexamples.*contradicted itself"))
    tab(page, "Why states differ")
    choose(page, "State", "B")
    choose(page, "Differs from", "A")
    expect(panel(page, "apart")).to_contain_text("Why B is not A")


def test_two_machines_are_played_on_the_input_that_parts_them(visit):
    page = visit("compare?view=machines&first=builtin:tomita-4&second=regex&second_regex=[01]*")
    expect(panel(page, "verdict")).to_contain_text("They first differ on 000")
    expect(page.locator(".lab-differs.lab-here")).to_have_text(["reject", "accept"])
    press(page, "← Undo symbol")
    expect(page.locator("td.lab-here")).to_have_text(["0", "C", "accept", "A", "accept"])
    enter(page, "Regex", "(1|01|001)*0?0?")
    expect(panel(page, "verdict")).to_contain_text("Equivalent")


def test_notes_on_a_file_and_on_a_regex_reach_every_page_that_takes_one(visit):
    content, note = jflap((0, "0,1", 1)).data, "mine.jff: A label with commas"
    for path in ("teacher?tests=10", "playground?data=machine&recipe=merging", "playground?data=strings&editing=true"):
        drop(page := visit(path), "mine.jff", content)
        expect(page.get_by_text(note)).to_be_visible()
    for path in ("compare?view=machines&first=regex&first_regex=a%2Bb", "playground?data=regex&regex=a%2Bb"):
        expect(visit(path).get_by_text("Union is | here")).to_be_visible()
