from playwright.sync_api import expect

from benchmarks.support.driving import finish
from tests.browser.actions import drop, enter, navigate, pin


def test_runs_of_other_data_and_from_a_file_have_names_of_their_own(visit):
    page = visit("playground")
    for examples in ("0101\n0011", "0101\n1010"):
        enter(page, "Input and output lines", examples)
        finish(page)
        pin(page)
    navigate(page, "Compare and reopen")
    headings = page.get_by_test_id("stMain").get_by_role("heading", level=2)
    expect(headings).to_have_text(["Examples 0101 / 0011", "Examples 0101 / 1010"])

    with page.expect_download() as download:
        page.get_by_role("button", name="Save as .statelab").first.click()
    drop(page, "monday.statelab", download.value.path().read_bytes())
    finish(page)
    pin(page)
    navigate(page, "Compare and reopen")
    expect(headings).to_have_text(
        ["Examples 0101 / 0011, trained here", "Examples 0101 / 1010", "Examples 0101 / 0011, from monday.statelab"]
    )


def test_it_opens_on_runs_of_one_learner(visit):
    finish(page := visit("playground"))
    enter(page, "Input and output lines", "0101\n0011")
    finish(page)
    navigate(page, "Word explorer")
    finish(page)
    navigate(page, "Compare and reopen")
    expect(page.get_by_test_id("stMain").get_by_role("heading", level=2)).to_have_count(2)
    expect(page.get_by_text("statelab fsm learn")).to_have_count(2)
