"""Replays, opened from disk with the network off."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import statelab
from benchmarks.support.driving import LAPTOP, catch_up, finish, panel, settle, wait_until
from tests.browser.actions import drop, press, step_of
from tests.manual import examples_on
from tests.replays import last_panels
from tests.support import fruit_csv

DRAWN = "import('replay/playback.js').then(playback => playback.drawing)"
MARKUP = ["</script><b id=made>", "<img id=made src=x>", "<!--<script>"]


@pytest.fixture
def open_file(browser):
    """No script may fail, and nothing but files may be asked for."""
    contexts, problems = [], []

    def open_page(path, **options):
        contexts.append(browser.new_context(**{"viewport": LAPTOP, "offline": True} | options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("request", lambda sent: sent.url.startswith(("file:", "data:")) or problems.append(sent.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []


def saved_from(page, path):
    with page.expect_download() as download:
        press(page, "Save a replay")
    download.value.save_as(path)
    return path


def shown(page, name):
    return panel(page, name).evaluate("root => root.panel")


def play_to_the_end(page):
    page.get_by_label("Speed").select_option("full")
    wait_until(page, "finished")
    page.evaluate(DRAWN)


@pytest.mark.parametrize("address", ["playground", "playground?recipe=merging", "classifier", "patterns", "words"])
def test_a_default_run_is_small_plays_and_ends_as_its_page_does(address, visit, open_file, tmp_path):
    finish(page := visit(address))
    press(page, "Keep")
    path = saved_from(page, tmp_path / "run.html")
    assert path.stat().st_size < 3_000_000
    on_the_page = {name: shown(page, name) for name in last_panels(path)}
    page.close()

    replay = open_file(path)
    expect(replay.locator(".lab-transport")).to_have_attribute("data-step", re.compile("[1-9]"))
    play_to_the_end(replay)
    if address.startswith("playground"):  # the page goes on to ask a question
        assert on_the_page.pop("verdict")["html"].startswith(shown(replay, "verdict")["html"].removesuffix("</div>"))
    assert {name: shown(replay, name) for name in on_the_page} == on_the_page
    assert [fault["id"] for fault in Axe().run(replay).response["violations"]] == []


def test_the_microscope_replays_step_by_step(visit, open_file, tmp_path):
    page = visit("microscope?view=machine&paused_at=7")
    expect(page.locator(".lab-transport")).to_have_attribute("data-step", "7")
    catch_up(page)
    press(page, "Keep")
    replay = open_file(saved_from(page, tmp_path / "run.html"))
    replay.get_by_label("Rewind").fill("7")
    replay.evaluate(DRAWN)
    assert [shown(replay, name) for name in ("narration", "clause-1")] == [
        shown(page, name) for name in ("narration", "clause-1")
    ]


def test_it_steps_rewinds_and_points_in_the_manuals_frame_on_a_dark_phone(open_file, tmp_path):
    statelab.learn_machine("task:0").save(tmp_path / "machine.html")
    [line] = [example.text for example in examples_on("replays") if example.language == "html"]
    (tmp_path / "course.html").write_text(line)
    phone = {"viewport": {"width": 390, "height": 800}, "color_scheme": "dark", "reduced_motion": "reduce"}
    replay = open_file(tmp_path / "course.html", **phone).locator("iframe").element_handle().content_frame()
    wait_until(replay, "finished")
    expect(replay.locator("body")).to_have_css("background-color", "rgb(14, 17, 23)")

    panel(replay, "tape").locator('td[data-timestep="3"]').first.hover()
    expect(panel(replay, "machine").locator(".state-1 ellipse")).to_have_css("stroke", "rgb(213, 94, 0)")
    expect(panel(replay, "machine").locator(".state-0 ellipse")).not_to_have_css("stroke", "rgb(213, 94, 0)")
    assert replay.evaluate("document.documentElement.scrollWidth <= innerWidth")
    expect(replay.locator("button[data-pick]")).to_have_count(0)
    panel(replay, "machine").locator("summary").click()
    assert panel(replay, "machine").get_by_role("button").all_inner_texts() == ["Zoom in", "Zoom out", "Fit"]

    last = step_of(replay)
    press(replay, "Step back")
    assert step_of(replay) == last - 1
    replay.get_by_label("Rewind").fill("1")
    press(replay, "Step")
    assert step_of(replay) == 2
    expect(panel(replay, "machine")).to_contain_text("taking shape")
    press(replay, "Play")
    play_to_the_end(replay)
    expect(panel(replay, "verdict")).to_contain_text("2 states")


@pytest.mark.filterwarnings("ignore:Of your data")
@pytest.mark.parametrize("kind", ["machine", "text", "table"])
def test_markup_in_labels_stays_text(kind, open_file, tmp_path):
    first, second, _ = MARKUP
    if kind == "machine":
        run = statelab.learn_machine([(MARKUP, MARKUP[::-1])] * 2, recipe="post", restarts=1, steps=20)
    elif kind == "text":
        run = statelab.train_classifier([("a fine film", first), ("a dull play", second)] * 10, epochs=3)
    else:
        rows = [{MARKUP[2]: at % 7 + 10.5 * (at % 2), "y": at % 5 + 0.5, "label": MARKUP[at % 2]} for at in range(60)]
        run = statelab.train_classifier(rows, epochs=3, label_column="label")
    run.save(tmp_path / "run.html", with_examples=True)
    play_to_the_end(replay := open_file(tmp_path / "run.html"))
    for label in (first, second):
        expect(replay.locator("#player")).to_contain_text(label)
    expect(replay.locator("#made")).to_have_count(0)


def test_the_page_says_what_an_uploads_replay_holds_before_it_is_saved(visit, tmp_path):
    settle(page := visit("patterns?data=upload&epochs=5"))
    drop(page, "fruit.csv", fruit_csv().encode())
    finish(page)
    press(page, "Keep")
    expect(page.get_by_text(re.compile("column names.*no whole document, row or trace"))).to_be_visible()
    assert "explanation" not in last_panels(saved_from(page, tmp_path / "without.html"))
    page.get_by_text("Include the examples on the first screen").click()
    expect(page.get_by_text("It also holds one row")).to_be_visible()
    settle(page)
    assert last_panels(saved_from(page, tmp_path / "with.html"))["explanation"] == shown(page, "explanation")
