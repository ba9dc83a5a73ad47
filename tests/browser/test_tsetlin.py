from playwright.sync_api import expect

from benchmarks.support.driving import finish, panel
from tests.browser.actions import (
    drop,
    enter_privately,
    press,
    tab,
)
from tests.support import as_csv


def test_train_on_an_upload_and_explain_a_typed_sentence(visit, corpus):
    page = visit("classifier?data=upload")
    drop(page, "topics.csv", as_csv(corpus).encode())
    finish(page)
    expect(panel(page, "verdict")).to_contain_text("It worked")
    for name in ("verdict", "explanation", "accuracy", "space"):
        expect(panel(page, name)).to_be_in_viewport(ratio=1)
    document = panel(page, "explanation").locator(".lab-document")
    first = document.inner_text()
    assert corpus.labels[corpus.texts.index(first)] == page.locator(".lab-truth").inner_text()
    press(page, "Another document")
    expect(document).not_to_have_text(first)
    enter_privately(page, "Document", "My cow sleeps in the barn.")
    expect(page.locator(".lab-decision")).to_have_text("farm")
    expect(panel(page, "explanation").locator("mark")).to_have_text(["cow", "barn"])
    panel(page, "reasons").scroll_into_view_if_needed()
    expect(panel(page, "reasons").get_by_role("cell", name="barn", exact=True)).to_be_visible()
    rows = [row.split("\t") for row in page.locator(".lab-votes tbody tr").all_inner_texts()]
    assert all(int(pro) + int(con) == int(total) for _, pro, con, total in rows)
    assert max(rows, key=lambda row: int(row[3]))[0] == "✓ farm"
    tab(page, "Rules")
    expect(panel(page, "rules")).to_contain_text("NOT")
    panel(page, "rules").locator(".lab-rest").first.click()
    expect(panel(page, "rule")).to_contain_text("in full")
    tab(page, "Why literals sink")
    expect(panel(page, "drift")).to_contain_text("memorised")
