from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from benchmarks.support.driving import panel
from tests.browser.actions import edge, enter, press, serious_faults, state


def test_an_exercise_is_made_then_failed_and_passed_in_another_browser(visit):
    lecturer = visit("exercises?mode=make")
    expect(panel(lecturer, "verdict")).to_contain_text("accepts nothing yet")
    enter(lecturer, "Title", "Last <b>bit</b>")
    enter(lecturer, "Draw the target from a regex", "(0|1)*1")
    expect(lecturer.get_by_text("hides the target from a glance only").first).to_be_visible()
    press(lecturer, "Share")
    link = lecturer.get_by_role("dialog").locator("code").inner_text()
    assert list(parse_qs(urlsplit(link).query)) == ["code"]

    page = visit(link)
    expect(page.get_by_role("combobox", name="Exercise")).to_have_value("Last <b>bit</b>")
    press(page, "Add a state")
    page.get_by_label("Accepts").check()
    for source, symbol, target in ((0, "0", "A"), (0, "1", "B"), (1, "0", "A")):
        edge(page, source, symbol).drag_to(state(page, target))
    press(page, "Check my machine")
    expect(panel(page, "verdict")).to_contain_text("is wrong on 11: the target accepts it, and your machine rej")

    page.get_by_label("Ask the target about an input").fill("1110")
    press(page, "Ask")
    expect(panel(page, "answers")).to_contain_text("1110reject✓question 2")
    edge(page, 1, "1").drag_to(state(page, "B"))
    press(page, "Check my machine")
    expect(panel(page, "verdict")).to_contain_text("Passed, with 2 states and 2 questions.")

    page.get_by_text("Race the learner").click()
    expect(panel(page, "race")).to_contain_text("Fewest states: a tie.")
    assert serious_faults(page) == []
