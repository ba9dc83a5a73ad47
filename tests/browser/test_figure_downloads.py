"""A figure's menu downloads it for a paper, as it is on show."""

from playwright.sync_api import expect

from benchmarks.support.driving import panel, wait_until
from tests.browser.actions import download_figure, from_menu, serious_faults, tab
from tests.statelab.paper.reading import on_paper


def test_a_live_and_a_still_figure_download_in_black_on_white(visit):
    page = visit("teacher")
    page.emulate_media(color_scheme="dark")
    tab(page, "Reveal the target")
    download = download_figure(page, "target", "PDF", "page")
    printed = on_paper(download.path().read_bytes())
    assert (download.suggested_filename[-4:], round(printed.width), printed.bitmaps) == (".pdf", 175, 0)

    page = visit("playground?paused_at=3")
    wait_until(page, "paused")
    shown = panel(page, "machine").locator(".lab-svg text:visible").all_text_contents()
    svg = download_figure(page, "machine").path().read_text(encoding="utf-8")
    assert all(f">{words}<" in svg for words in shown)
    assert "taking shape" in svg
    assert "currentColor" not in svg

    from_menu(page, "machine", "Download")
    form = page.get_by_role("dialog", name="Download this figure")
    form.get_by_label("Size", exact=True).select_option("typed")
    for width, outcome in [("3", "Nothing was downloaded. The width"), ("40", "Downloaded. At this size")]:
        form.get_by_label("Width in mm").fill(width)
        form.get_by_role("button", name="Download").click()
        expect(form.get_by_role("status")).to_contain_text(outcome)
    assert serious_faults(page) == []
