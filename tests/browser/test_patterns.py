import re
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from benchmarks.support.driving import SCRIPT_RUNS, finish, painted, panel, settle, until
from tests.browser.actions import drop, enter, place_in_plot, plotted, press, rerunning, tab
from tests.support import fruit_csv


def regions(page):
    return (
        panel(page, "plane").locator(".lab-region").evaluate_all("paths => paths.map(path => path.getAttribute('d'))")
    )


def class_at(page, x, y):
    """The place among the regions of the one that holds a point, given in shares of the square from its top left."""
    holds = f"paths => paths.findIndex(path => path.isPointInFill(new DOMPoint({400 * x}, {400 * y})))"
    return panel(page, "plane").locator(".lab-region").evaluate_all(holds)


def test_added_points_change_the_regions_and_a_clause_lights_up(visit):
    finish(page := visit("patterns?shape=xor&points=40&noise=0&adding=b"))
    expect(panel(page, "plane")).to_be_in_viewport(ratio=1)
    before, square = regions(page), panel(page, "plane").locator("svg > rect").bounding_box()
    assert class_at(page, 0.95, 0.05) == 0
    for x, y in ((0.94, 0.04), (0.96, 0.06), (0.97, 0.03), (0.93, 0.07)):
        place = square["x"] + x * square["width"], square["y"] + y * square["height"]
        rerunning(page, lambda place=place: page.mouse.click(*place))
        expect(panel(page, "plane")).not_to_have_class(re.compile("lab-stale"))
    finish(page)
    expect(page.locator(".lab-point")).to_have_count(44)
    assert regions(page) != before
    assert class_at(page, 0.95, 0.05) == 1

    number = page.locator(".lab-rectangle.lab-for").first.get_attribute("data-clause")
    page.locator(f'tr[data-clause="{number}"]').hover()
    expect(page.locator(f".lab-rectangle.clause-{number}")).to_have_css("fill-opacity", "0.3")
    expect(page.locator(f".lab-automata.clause-{number}")).to_have_css("opacity", "1")
    expect(page.locator(f".lab-point.clause-{number}").first).to_have_css("stroke-width", re.compile(r"1\.9"))
    expect(page.locator(f".lab-point:not(.clause-{number})").first).to_have_css("stroke-width", re.compile(r"0\.3"))


def test_a_drawn_digit_gets_its_votes(visit):
    finish(page := visit("patterns?data=builtin:digits&epochs=4"))
    expect(panel(page, "pictures").locator("figure")).to_have_count(50)
    pad = page.get_by_label("Drawing pad").bounding_box()
    page.mouse.move(pad["x"] + 80, pad["y"] + 20)
    page.mouse.down()
    page.mouse.move(pad["x"] + 80, pad["y"] + 140, steps=4)
    page.mouse.up()
    expect(panel(page, "explanation")).to_contain_text("Your drawing")
    expect(panel(page, "explanation").locator(".lab-decision")).to_have_text("1")
    press(page, "Another example")
    expect(panel(page, "explanation")).to_contain_text("A picture that it never trained on")


def test_from_a_confusion_cell_to_an_explanation(visit):
    page = visit("classifier?data=builtin:artificial&examples=200")
    enter(page, "Epochs", 2)
    finish(page)
    tab(page, "Mistakes")
    expect(panel(page, "confusion").locator("canvas")).to_be_visible()
    count = plotted(page, "confusion", "plot.data[0].z[0][1]")
    page.mouse.click(*place_in_plot(page, "confusion", 1, 0))
    expect(panel(page, "confusion").locator(".lab-tip")).to_have_text(f"a taken for b: {count}")
    expect(panel(page, "examples")).to_contain_text(f"a, taken for b: {count}")
    expect(page.locator(".lab-choice")).to_have_count(count)
    listed = page.locator(".lab-choice").first.inner_text()
    page.locator(".lab-choice").first.click()
    why = panel(page, "example")
    expect(why.locator(".lab-decision")).to_have_text("b")
    expect(why.locator(".lab-truth")).to_have_text("a")
    expect(why.locator(".lab-document")).to_contain_text(listed)
    expect(why.locator("mark.lab-against").first).to_be_visible()
    tab(page, "Rules")
    with page.expect_download() as download:
        press(page, "All rules (CSV)")
    assert download.value.path().read_text("utf-8-sig").startswith("class,clause,machine,weight,rule\na,")


def test_an_uploaded_table_finds_its_page_and_reads_in_its_own_words(visit):
    page = visit("data")
    drop(page, "fruit.csv", fruit_csv().encode())
    roles = ["Line", "idid", "lengthnumber", "weightnumber", "skincategory", "fruitlabel"]
    expect(panel(page, "rows").locator("th")).to_have_text(roles)
    press(page, "Learn its rules")
    finish(page)
    expect(panel(page, "verdict")).to_contain_text("It worked: it is right on 100.0% of 12 examples")
    expect(panel(page, "explanation")).to_contain_text(re.compile(r"length = \d.*✓"))
    expect(panel(page, "leading")).to_contain_text(re.compile(r"plum.*(length|weight) ≤ \d"))


def test_quick_clicks_all_add_their_points(visit):
    finish(page := visit("patterns?points=40"))
    square = panel(page, "plane").locator("svg > rect").bounding_box()
    for at in range(16):
        page.mouse.click(square["x"] + (at + 2) / 20 * square["width"], square["y"] + square["height"] / 2)
        if at < 8:  # the next click comes while the script answers this one; the last eight come all at once
            painted(page)
            until(page, lambda: SCRIPT_RUNS[page].state != "asked")
    expect(page.locator(".lab-point")).to_have_count(56)
    settle(page)
    added = parse_qs(urlsplit(page.url).query)["added"][0].split()
    assert [round(float(point.split(":")[0]), 1) for point in added] == [(at - 8) / 10 for at in range(16)]
