from playwright.sync_api import expect

from benchmarks.support.driving import finish, panel
from tests.browser.actions import (
    drop,
    enter_privately,
    tab,
)
from tests.support import as_csv


def test_train_on_an_upload_and_explain_a_typed_sentence(visit, corpus):
    page = visit("classifier?data=upload")
    drop(page, "topics.csv", as_csv(corpus).encode())
    finish(page)
    tab(page, "Explain a document")
    enter_privately(page, "Document", "My cow sleeps in the barn.")
    expect(page.locator(".lab-decision")).to_have_text("farm")
    expect(panel(page, "explanation").locator("mark")).to_have_text(["cow", "barn"])
    rows = [row.split("\t") for row in page.locator(".lab-votes tbody tr").all_inner_texts()]
    assert all(int(pro) + int(con) == int(total) for _, pro, con, total in rows)
    assert max(rows, key=lambda row: int(row[3]))[0] == "✓ farm"
    tab(page, "Rules")
    expect(panel(page, "rules")).to_contain_text("NOT")
    tab(page, "Why literals sink")
    expect(panel(page, "drift")).to_contain_text("memorised")
