from playwright.sync_api import expect

from benchmarks.support.driving import finish, panel
from tests.browser.actions import drop, press, serious_faults, tab
from tests.statelab.test_pictures import shapes_zip


def test_a_drawn_digit_shows_where_a_clause_matched(visit):
    finish(page := visit("patterns?data=builtin:digit-pictures&epochs=10"))
    pad, explanation = page.get_by_label("Drawing pad").bounding_box(), panel(page, "explanation")
    page.mouse.move(pad["x"] + 80, pad["y"] + 20)
    page.mouse.down()
    page.mouse.move(pad["x"] + 80, pad["y"] + 140, steps=4)
    page.mouse.up()
    expect(explanation).to_contain_text("Your drawing")
    expect(explanation.locator(".lab-decision")).to_have_text("1")
    expect(explanation.locator(".lab-match .lab-window").first).to_be_in_viewport(ratio=0.9)

    found = panel(page, "patches").locator(".lab-fits[title*=' of 1,']").first
    where = explanation.locator(f".clause-{found.get_attribute('data-clause')}")
    expect(where).to_have_css("opacity", "0")
    found.hover()
    expect(where).to_have_css("opacity", "1")
    picture, window = explanation.locator("svg").first.bounding_box(), where.locator(".lab-window").bounding_box()
    assert window["x"] < picture["x"] + picture["width"] / 2 < window["x"] + window["width"] + 1
    assert serious_faults(page) == []


def test_a_zip_of_pictures_finds_its_page_and_labels_new_ones(visit):
    page = visit("patterns?data=upload")
    drop(page, "shapes.zip", shapes_zip(200))
    press(page, "Learn their patches")
    finish(page)
    expect(panel(page, "verdict")).to_contain_text("It worked")
    expect(panel(page, "patches").locator("strong")).to_have_text(["cross", "ring"])
    tab(page, "Use it on new data")
    drop(page, "new.zip", shapes_zip(10, seed=1), within=page.get_by_role("tabpanel", name="Use it on new data"))
    expect(page.locator(".lab-new-result")).to_contain_text("Labelled 10")


def test_a_saved_run_reopens_without_its_pictures(visit, cli, tmp_path):
    (tmp_path / "shapes.zip").write_bytes(shapes_zip(60))
    cli("tm", "train", tmp_path / "shapes.zip", "--epochs", 3, "--out", tmp_path / "run.statelab")
    page = visit("compare")
    drop(page, "run.statelab", (tmp_path / "run.statelab").read_bytes(), within=page)
    expect(panel(page, "patches").locator("figure")).to_have_count(12)
