from playwright.sync_api import expect

from benchmarks.support.driving import catch_up, finish, panel, wait_until
from tests.browser.actions import navigate, press, serious_faults, tab


def test_state_merging_is_stepped_through_and_set_beside_descent(visit):
    page = visit("playground?data=builtin:tomita-4&recipe=merging&paused_at=0&names=A=fresh")
    wait_until(page, "paused")
    expect(panel(page, "evidence")).to_contain_text("Start with a tree of 842 states")
    press(page, "Step")
    expect(panel(page, "evidence")).to_contain_text("the ringed state")
    expect(panel(page, "merging").locator(".lab-ringed")).to_have_count(1)
    catch_up(page)
    assert serious_faults(page) == []
    press(page, "Step back")
    expect(panel(page, "merging").locator(".lab-ringed")).to_have_count(0)

    finish(page)
    expect(panel(page, "evidence")).to_contain_text("5 merges turned 842 states into 4")
    expect(panel(page, "merging").locator("g.node").first).to_have_text("fresh")
    tab(page, "Descent or merging")
    page.get_by_text("Run gradient descent on the same examples").click()
    expect(page.locator("[data-panel=contender-True]")).to_contain_text("Gradient descent")


def test_restarts_on_noisy_data_lead_on_to_the_playground(visit):
    finish(page := visit("experiments?data=builtin:tomita-4&label_noise=0.05&restarts=2&steps=50"))
    expect(panel(page, "histogram")).to_contain_text("The closest machine")
    press(page, "Learn it in the playground, which allows for mistakes")
    page.wait_for_url("**/playground?*label_noise=0.05*")
    assert "recipe=auto" in page.url


def test_the_teachers_guess_is_compared_with_its_target(visit):
    finish(page := visit("teacher?target=builtin:tomita-1&tests=10"))
    navigate(page, "Compare and reopen")
    page.get_by_text("Two machines", exact=True).click()
    expect(page.get_by_role("combobox", name="Second machine")).to_have_value("Ask a teacher: the target")
    expect(panel(page, "verdict")).to_contain_text("Equivalent")
