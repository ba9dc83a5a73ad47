"""A shared server fills a tab, an expander or a popover when it is opened."""

import pytest
from playwright.sync_api import expect

from benchmarks.support.driving import finish, panel, settle
from benchmarks.support.hall import shared_server
from tests.browser.actions import choose, enter, navigate, press, rerunning, tab


@pytest.fixture(scope="module")
def server(browser):
    with shared_server(budget_mb=3072) as running:
        yield running


def test_settings_count_while_they_are_folded_away_and_keep_their_values(visit):
    finish(page := visit("patterns?data=builtin:iris&epochs=2&seed=7"))
    seed, fold = page.get_by_label("Seed", exact=True), page.get_by_text("More settings", exact=True)
    expect(seed).to_have_count(0)
    assert "seed=7" in page.url
    enter(page, "Seed", 8)
    fold.click()
    expect(seed).to_have_count(0)
    settle(page)
    assert "seed=8" in page.url
    fold.click()
    expect(seed).to_have_value("8")


def test_a_tab_and_a_popover_are_filled_when_they_are_opened(visit):
    finish(page := visit("patterns?data=builtin:iris&epochs=2"))
    expect(panel(page, "classes")).to_have_count(0)
    tab(page, "Scores")
    expect(panel(page, "classes")).to_contain_text("setosa")
    press(page, "Keep")
    press(page, "Pin for comparison")
    expect(page.get_by_text("Compare now has 1")).to_be_visible()


def test_the_open_tab_stays_open_when_other_tabs_go_but_not_on_another_page(visit):
    finish(page := visit("playground?data=task:0"))
    tab(page, "Take it away")
    expect(page.get_by_role("tab", name="Training")).to_be_visible()
    rerunning(page, lambda: choose(page, "Recipe", "State merging, the classic rival"))
    finish(page)
    expect(page.get_by_role("tab", name="Training")).to_have_count(0)
    expect(page.get_by_role("tab", selected=True)).to_have_text("Take it away", timeout=5000)
    navigate(page, "Sequences")
    finish(page)
    expect(page.get_by_role("tab", name="Take it away")).to_have_attribute("aria-selected", "false", timeout=5000)
