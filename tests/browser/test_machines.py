from playwright.sync_api import expect

from benchmarks.driving import finish, panel
from engines.fsm.exchange.jflap import to_jflap
from engines.fsm.targets import TARGETS
from tests.browser.actions import drop, enter, press


def test_the_learner_asks_its_way_to_an_uploaded_target(visit):
    page = visit("teacher?target=builtin:tomita-1&tests=100")
    drop(page, "thirds.jff", to_jflap(TARGETS["divisible-by-3"].machine).encode())
    page.wait_for_url("**thirds.jff**")
    finish(page)
    expect(panel(page, "verdict")).to_contain_text("Exactly right")
    expect(panel(page, "guess")).to_contain_text("3 states")


def test_two_machines_are_played_on_the_input_that_parts_them(visit):
    page = visit("compare?view=machines&first=builtin:tomita-4&second=regex&second_regex=[01]*")
    expect(panel(page, "verdict")).to_contain_text("They first differ on 000")
    expect(page.locator(".lab-differs.lab-here")).to_have_text(["reject", "accept"])
    press(page, "← Undo symbol")
    expect(page.locator("td.lab-here")).to_have_text(["0", "C", "accept", "A", "accept"])
    enter(page, "Regex", "(1|01|001)*0?0?")
    expect(panel(page, "verdict")).to_contain_text("Equivalent")
