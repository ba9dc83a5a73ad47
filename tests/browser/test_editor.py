from playwright.sync_api import expect

from benchmarks.support.driving import finish, panel, settle
from tests.browser.actions import drop, edge, press, serious_faults, state


def test_a_wrong_machine_is_drawn_and_trained_on_around_a_lock(visit):
    page = visit("playground?data=task:0")
    press(page, "Edit")
    press(page, "Draw a new machine")
    press(page, "Add a state")
    for old, new in (("A", "even"), ("B", "<odd>")):
        state(page, old).click()
        page.keyboard.type(f"{new}\n")
    edge(page, 1, "1").drag_to(state(page, "<odd>"))
    edge(page, 0, "0").drag_to(state(page, "<odd>"))
    edge(page, 0, "1").drag_to(state(page, "<odd>"))
    edge(page, 0, "1").click()
    page.get_by_label("Lock 1").check()
    expect(edge(page, 0, "1")).to_have_text("1/1")
    expect(panel(page, "verdict")).to_contain_text("✗ 16 of 17 symbols wrong. Not drawn yet: 1 transition.")
    assert serious_faults(page) == []

    press(page, "▶ Train on")
    finish(page)
    expect(panel(page, "verdict")).to_contain_text("2 states gets all 17 symbols right, and no smaller one does")
    rows = panel(page, "transitions").locator("tbody tr")
    expect(rows).to_contain_text(["even00even", "even11<odd>", "<odd>00<odd>", "<odd>10even"])

    again = visit(page.url + "&editing=true")
    expect(again.locator(".lab-locked")).to_have_text("1/1")
    expect(edge(again, 1, "1")).to_have_text("1/0")


def test_keys_edit_and_undo_tapes_correct_and_a_file_stays_out_of_the_link(visit):
    page = visit("playground?data=strings&accepted=1&rejected=0&editing=true")
    state(page, "A").press("Enter")
    for key in ("Tab", "Space", "Tab", "Tab", "ArrowDown"):
        page.keyboard.press(key)
    expect(panel(page, "verdict")).to_contain_text("✓ 0 of 2 strings wrong.")
    page.keyboard.press("Control+z")
    expect(panel(page, "verdict")).to_contain_text("✗ 1 of 2 strings wrong.")

    page.get_by_label("Example 1, output 1: change to reject").first.click()
    expect(page.get_by_role("textbox", name="Reject")).to_have_value("1\n0")

    drop(page, "mine.dot", b'digraph { __start0 -> secret; secret [shape=doublecircle]; secret -> secret [label="1"] }')
    state(page, "secret").dblclick()
    expect(panel(page, "verdict")).to_contain_text("✓ 0 of 2 strings wrong. Not drawn yet: 1 transition.")
    assert "secret" not in page.url


def test_nothing_covers_the_editor_when_it_opens(visit):
    finish(page := visit("playground?steps=20"))
    press(page, "Edit")
    press(page, "Edit this result")
    expect(state(page, "A")).to_be_attached()
    settle(page)
    expect(page.get_by_role("dialog")).to_have_count(0)  # Share now stands where Edit was open


def test_on_a_phone_labels_are_large_enough_for_a_finger_to_drag(visit):
    page = visit("exercises")
    page.set_viewport_size({"width": 390, "height": 844})
    for _ in range(4):
        press(page, "Add a state")
    settle(page)
    page.locator(".lab-desk > svg").scroll_into_view_if_needed()
    boxes = [label.bounding_box() for label in page.locator(".lab-label").all()]
    assert len(boxes) == 10
    assert min(min(box["width"], box["height"]) for box in boxes) >= 30

    def middle(part):
        box = part.bounding_box()
        return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}

    start, end = middle(edge(page, 0, "1")), middle(state(page, "B"))
    finger = page.context.new_cdp_session(page)
    finger.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    for kind, points in (("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])):
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(edge(page, 0, "1")).to_have_text("1")
