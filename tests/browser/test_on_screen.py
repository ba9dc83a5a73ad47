"""What the playground shows is what is kept, and nothing chosen about one data set reaches the next."""

from urllib.parse import parse_qs, urlencode, urlsplit

from playwright.sync_api import expect

import statelab
from benchmarks.support.driving import finish, panel
from engines.fsm.examples.sample import SampleConfig, sample
from engines.fsm.trace_files import as_text
from tests.browser.actions import choose, enter, navigate, pin, place_in_plot, plotted, press, rerunning, tab
from tests.support import login, with_mistakes


def link(page):
    return {name: values[0] for name, values in parse_qs(urlsplit(page.url).query).items()}


def test_the_opened_machine_with_its_names_is_the_one_pinned_saved_and_compared(visit, tmp_path):
    traces, _ = with_mistakes(sample(login(), SampleConfig(traces=40, length=10)), 8, seed=0)
    finish(page := visit("playground?" + urlencode({"examples": as_text(traces), "names": "A=closed", "restarts": 16})))
    tab(page, "Other machines")
    expect(panel(page, "trade-off").locator("canvas")).to_be_visible()
    second = plotted(page, "trade-off", "[plot.data[0].x[1], plot.data[0].y[1]]")
    rerunning(page, lambda: page.mouse.click(*place_in_plot(page, "trade-off", *second)))
    expect(panel(page, "machine")).to_contain_text("2 states")
    pin(page)
    press(page, "Keep")
    with page.expect_download() as download:
        press(page, "Save as .statelab")
    download.value.save_as(saved := tmp_path / "run.statelab")
    assert statelab.load(saved).machine.states == ("closed", "B")

    page.keyboard.press("Escape")
    rerunning(page, lambda: press(page, "Back to the learner's choice"))
    expect(panel(page, "machine")).to_contain_text("3 states")
    navigate(page, "Compare and reopen")
    page.get_by_text("Two machines", exact=True).click()
    expect(panel(page, "first")).to_contain_text("2 states")
    expect(panel(page, "first")).to_contain_text("closed")
    expect(panel(page, "second")).to_contain_text("3 states")


def test_choices_are_put_away_with_their_data_and_come_back_with_it(visit):
    drawing = '{"kind":"acceptor","states":["mine"],"outputs":["accept"]}'
    chosen = {
        "names": "A=ones",
        "held_out": "+ 111",
        "trial": "11",
        "mistakes": "none",
        "example": "3",
        "start": drawing,
    }
    page = visit("playground?" + urlencode({"data": "builtin:tomita-1", "restarts": 8, "steps": 20, **chosen}))
    finish(page)
    rerunning(page, lambda: choose(page, "Examples", "Task 3: Latch on the first 1"))
    finish(page)
    expect(page.get_by_label("State names", exact=True)).to_have_value("")
    assert not chosen.items() & link(page).items()
    rerunning(page, lambda: choose(page, "Examples", "Tomita 1: only 1s"))
    expect(page.get_by_label("State names", exact=True)).to_have_value("A=ones")
    assert chosen.items() <= link(page).items()


def test_editing_a_tasks_example_keeps_the_names(visit):
    finish(page := visit("playground?data=task:0&names=A=even"))
    enter(page, "Input and output lines", "0110101101\n0010001001")
    finish(page)
    expect(panel(page, "machine")).to_contain_text("even")


def test_the_chosen_mistake_stays_with_its_table(visit):
    finish(page := visit("patterns?data=builtin:iris&epochs=2&true=1&predicted=1&example=3"))
    expect(panel(page, "example").locator(".lab-decision")).to_be_attached()
    rerunning(page, lambda: choose(page, "Data", "Points in a plane"))
    finish(page)
    expect(panel(page, "example")).to_contain_text("Click a cell of the confusion matrix")


def test_the_two_boxes_name_their_suspects_and_one_box_alone_is_not_enough(visit):
    finish(page := visit("playground?" + urlencode({"data": "strings", "accepted": "0\n1\n1", "rejected": "00\n\n1"})))
    expect(panel(page, "verdict").locator(".lab-suspect")).to_contain_text("Reject, line 3")
    enter(page, "Reject", " ")
    finish(page)
    expect(panel(page, "verdict")).to_contain_text("No training string is rejected")
    tab(page, "Other machines")
    expect(panel(page, "rivals")).to_contain_text("Add strings to reject")
