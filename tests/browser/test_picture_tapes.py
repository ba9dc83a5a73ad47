from playwright.sync_api import expect

from benchmarks.support.driving import catch_up, finish, panel
from tests.browser.actions import choose, download_figure, press, serious_faults


def test_pictures_sort_themselves_and_each_learner_keeps_its_own_settings(visit):
    finish(page := visit("playground?data=task:3&recipe=post&restarts=1&steps=20"))
    choose(page, "Examples", "Handwritten digits on a tape")
    choose(page, "Rule", "Ring at every third 8")
    finish(page)
    expect(panel(page, "outcome")).to_contain_text("It worked. Its machine of 3 states is exactly the rule.")
    assert {"data=pictures", "rule=count-to-three", "steps=300"} <= set(page.url.partition("?")[2].split("&"))
    press(page, "Next tape")
    expect(panel(page, "picture-tape")).to_contain_text("Tape 2 of 400")
    catch_up(page)
    assert serious_faults(page) == []
    assert "read as x" in download_figure(page, "sorting").path().read_text(encoding="utf-8")

    finish(page := visit(f"playground?{page.url.partition('?')[2]}"))
    expect(panel(page, "reader").locator("g.node")).to_have_count(3)
    choose(page, "Examples", "Task 0: Drop every second 1")
    finish(page)
    assert {"steps=400", "entropy_weight=0.01"} <= set(page.url.split("&"))


def test_one_digit_twice_is_refused(visit):
    page = visit("playground?data=pictures&other=8")
    expect(page.get_by_role("alert")).to_contain_text("are both 8")
