"""What a visitor does."""

from playwright.sync_api import expect

TRANSPORT = ".lab-transport"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def rerunning(page, action):
    """Do something that changes the page's address, and wait until it has."""
    page.wait_for_function("location.search")
    before = page.evaluate("location.href")
    action()
    page.wait_for_function("before => location.search && location.href !== before", arg=before)
    page.wait_for_timeout(400)


def enter(page, label, text):
    field = page.get_by_label(label, exact=True).locator("visible=true")

    def type_it():
        field.fill(str(text))
        field.press("Control+Enter" if field.evaluate("node => node.tagName") == "TEXTAREA" else "Enter")

    rerunning(page, type_it)


def choose(page, label, option):
    box = page.get_by_role("combobox", name=label)
    box.scroll_into_view_if_needed()
    page.wait_for_timeout(300)  # scrolling closes an open list
    box.click()
    page.get_by_role("option", name=option, exact=True).click()


def drop(page, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator("input[type=file]").first.set_input_files(file)


def navigate(page, group, title):
    page.get_by_role("banner").get_by_text(group, exact=True).locator("visible=true").click()
    page.get_by_role("menuitem", name=title).click()
    expect(page.get_by_role("heading", name=title)).to_be_visible()


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def step_of(page):
    return int(page.locator(TRANSPORT).get_attribute("data-step"))
