import re

from playwright.sync_api import expect

from benchmarks.support.driving import finish, panel, settle
from tests.browser.actions import drop, serious_faults, tab


def table_of(target, value):
    rows = [f"{40 + n % 100},{1 + n % 3},{value(40 + n % 100)}" for n in range(200)]
    return "\n".join([f"area,floor,{target}", *rows]).encode()


def test_a_table_with_a_numeric_target_gives_rules_that_add_up(visit):
    page = visit("patterns?data=upload")
    drop(page, "homes.csv", table_of("price", lambda area: 150_000 + 10 * area + 80_000 * (area > 90)))
    finish(page)
    expect(panel(page, "verdict")).to_contain_text(re.compile(r"It worked.* misses “price” by .*random forest"))
    first_rule = panel(page, "leading").locator("li").first
    expect(first_rule).to_have_text(re.compile(r"adds [\d,]+ if area > 90|subtracts [\d,]+ if area ≤ 90"))
    expect(panel(page, "fit").locator("canvas")).to_be_in_viewport()
    expect(page.get_by_text("How many rules it learns at a time.")).to_be_visible()
    assert serious_faults(page) == []

    miss = panel(page, "misses").locator(".lab-choice").first
    predicted = re.search(r"Predicted ([\d,]+),", miss.inner_text())[1]
    miss.click()
    expect(panel(page, "example").locator(".lab-predicted")).to_have_text(f"= {predicted}")
    tab(page, "Use it on new data")
    page.get_by_label("Paste new data").fill("area,floor\n120,2")
    page.get_by_role("button", name="Get the answers").click()
    expect(page.get_by_role("cell", name=re.compile(r"^23\d{4}(\.\d)?$"))).to_be_visible()


def test_ratings_are_classes_and_one_click_makes_them_a_number(visit):
    page = visit("patterns?data=upload")
    drop(page, "ratings.csv", table_of("target", lambda area: area // 25))
    finish(page)
    expect(panel(page, "verdict")).to_contain_text("it is right on")
    page.get_by_text("A number", exact=True).click()
    settle(page)
    finish(page)
    expect(panel(page, "verdict")).to_contain_text("it typically misses “target” by")
    expect(page.get_by_role("radio", name="A number")).to_be_checked()
