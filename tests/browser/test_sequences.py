"""A log with no outputs becomes a machine, which finds the fault in another log."""

import csv
import io

from playwright.sync_api import expect

from benchmarks.support.driving import finish, panel, settle
from engines.sequences.examples import ORDERS, drawn
from tests.browser.actions import drop, enter_privately, press, serious_faults, tab

FAULT = ("order", "card declined", "pack", "ship", "deliver")


def as_log(sessions):
    """The sessions are interleaved."""
    rows = sorted(
        (step, f"case-{at}", event) for at, events in enumerate(sessions) for step, event in enumerate(events)
    )
    return "".join(f"{case},{event}\n" for _, case, event in [(0, "session", "activity"), *rows]).encode()


def test_a_log_goes_from_the_playground_to_its_learner_and_a_planted_fault_comes_first(visit):
    settle(page := visit("playground?data=upload"))
    drop(page, "monday.csv", as_log(drawn(ORDERS, 300)))
    press(page, "Learn what is usual")
    expect(page.get_by_role("heading", name="Sequences", exact=True)).to_be_visible()
    finish(page)
    expect(panel(page, "verdict")).to_contain_text("It worked")
    expect(panel(page, "machine")).to_contain_text("buy on credit")

    normal = drawn(ORDERS, 40, seed=7)
    drop(page, "tuesday.csv", as_log([*normal[:17], FAULT, *normal[17:]]), within=page.get_by_role("tabpanel"))
    expect(page.get_by_text("of the 41 sequences in tuesday.csv")).to_be_visible()
    first = panel(page, "odd").locator("tbody tr").first
    expect(first.locator("th")).to_have_text("case-17")
    expect(first.locator("mark")).to_have_text("pack")
    expect(first).to_contain_text("unusual")
    expect(first.locator("td").last).to_contain_text("pay (")
    press(page, "case-17")
    expect(panel(page, "odd-why")).to_contain_text("State and surprise at each step")
    assert serious_faults(page) == []

    with page.expect_download() as download:
        press(page, "Download the ranking (CSV)")
    rows = list(csv.DictReader(io.StringIO(download.value.path().read_text(encoding="utf-8-sig"))))
    assert (len(rows), rows[0]["sequence"], rows[0]["position"], rows[0]["unusual"]) == (41, "case-17", "3", "yes")

    tab(page, "What comes next")
    enter_privately(page, "Type the start of a sequence", "order buy on credit")
    expect(panel(page, "samples").locator("li").first).to_contain_text("orderbuy on creditpack")
