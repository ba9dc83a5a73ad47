"""What a visitor does."""

from urllib.parse import quote_plus

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from benchmarks.support.driving import painted, panel, settle
from statelab.web.state.session import PAGES

TRANSPORT = ".lab-transport"


def _wait_for_movement_to_end(page):
    """Hidden transitions stay listed, and a spinner never ends."""
    is_moving = "(each) => each.playState === 'running' && each.effect.getComputedTiming().endTime < Infinity"
    page.wait_for_function(f"!document.getAnimations().some({is_moving})")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def rerunning(page, action):
    """Do something that changes the page's address, and wait until it has."""
    page.wait_for_function("location.search")
    before = page.evaluate("location.href")
    action()
    page.wait_for_function("before => location.search && location.href !== before", arg=before)
    settle(page)


def _type(page, label, text):
    settle(page)
    field = page.get_by_label(label, exact=True).locator("visible=true")
    if not field.count():
        unfold(page)
    field.fill(str(text))
    field.press("Control+Enter" if field.evaluate("node => node.tagName") == "TEXTAREA" else "Enter")


def enter(page, label, text):
    rerunning(page, lambda: _type(page, label, text))


def enter_privately(page, label, text):
    """Text that is typed beside an upload, and so stays out of the address."""
    _type(page, label, text)
    settle(page)
    assert quote_plus(text, safe=":,") not in page.url


def choose(page, label, option):
    settle(page)
    box = page.get_by_role("combobox", name=label, exact=True)
    if not box.count():
        unfold(page)
    box.scroll_into_view_if_needed()
    painted(page)  # scrolling closes an open list
    box.click()
    wanted = page.get_by_role("option", name=option, exact=True)
    expect(page.get_by_role("option").first).to_be_attached()
    if not wanted.count():  # a long list draws only the options near the top
        box.fill(option)
    wanted.click()


def drop(page, name, content, within=None):
    """On the first uploader of the sidebar, or of the part of the page that is given."""
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    (within or page.get_by_test_id("stSidebar")).locator("input[type=file]").first.set_input_files(file)


def navigate(page, title):
    [group] = [group for group, pages in PAGES.items() if title in pages.values()]
    page.get_by_role("banner").get_by_text(group, exact=True).locator("visible=true").click()
    page.get_by_role("menuitem", name=title).click()
    expect(page.get_by_role("heading", name=title, exact=True)).to_be_visible()


def unfold(page):
    """Open the sidebar's folds: More settings, and What is drawn."""
    settle(page)
    for label in ("More settings", "What is drawn"):
        closed = page.get_by_test_id("stSidebar").locator("details:not([open]) > summary", has_text=label)
        while count := closed.count():
            closed.first.click()
            expect(closed).to_have_count(count - 1)
    settle(page)
    _wait_for_movement_to_end(page)


def from_menu(page, name, item):
    """Choose an item of a figure's menu."""
    menu = panel(page, name).locator(".lab-menu")
    if menu.get_attribute("open") is None:
        menu.locator("summary").click()
    menu.get_by_role("button", name=item).click()


def download_figure(page, name, format_="SVG", size=None):
    """The file that a figure's download form gives."""
    from_menu(page, name, "Download")
    form = page.get_by_role("dialog", name="Download this figure")
    form.get_by_label("Format").select_option(label=format_)
    if size:
        form.get_by_label("Size", exact=True).select_option(size)
    with page.expect_download() as download:
        form.get_by_role("button", name="Download").click()
    return download.value


def pin(page):
    press(page, "Keep")
    press(page, "Pin for comparison")
    expect(page.get_by_text("Pinned.")).to_be_visible()
    page.keyboard.press("Escape")


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def step_of(page):
    return int(page.locator(TRANSPORT).get_attribute("data-step"))


def plotted(page, name, script):
    """Evaluate a script on `plot`, the data and layout that a panel shows."""
    return panel(page, name).evaluate(f"({{panel: plot}}) => {script}")


def place_in_plot(page, name, x, y):
    """Where on the page a canvas plot has the point (x, y)."""
    canvas = panel(page, name).locator("canvas")
    canvas.scroll_into_view_if_needed()
    script = "({view: {axes}}, [x, y]) => [axes.xaxis.pixel(x), axes.yaxis.pixel(y)]"
    (across, down), box = panel(page, name).evaluate(script, [x, y]), canvas.bounding_box()
    return box["x"] + across, box["y"] + down


def state(page, name):
    return page.get_by_role("button", name=f"State {name}", exact=True)


def edge(page, source, symbol):
    """The editor's label for what the state numbered `source` does on `symbol`."""
    return page.locator(f'.lab-label[data-from="{source}"][data-input="{symbol}"]')


def serious_faults(page):
    """What axe-core finds in Statelab's own components. Streamlit fades them while the page's script runs."""
    settle(page)
    _wait_for_movement_to_end(page)
    violations = Axe().run(page, context=".lab").response["violations"]
    return [
        (fault["id"], fault["nodes"][0]["html"]) for fault in violations if fault["impact"] in ("serious", "critical")
    ]
