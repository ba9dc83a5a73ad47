"""What a lecturer leans on: the first screen, GIFs, the Back button, links to a moment, and accessibility."""

from itertools import pairwise

import pytest
from PIL import Image, ImageChops, ImageSequence
from playwright.sync_api import expect

from benchmarks.support.driving import finish, panel, script, wait_until
from tests.browser.actions import TRANSPORT, drop, from_menu, navigate, pin, press, serious_faults, tab
from tests.support import as_csv

# On a busy server, a page's script may end after Back has changed the address and before the page has gone.
WRITE_THE_ADDRESS_LATE = "address => addEventListener('beforeunload', () => address.showAddress('late=1'))"


def saved_gif(page, name):
    """Its frames, and the captions of those that the server sent."""
    with page.expect_download() as download, page.expect_response("**/film/**") as response:
        from_menu(page, name, "as a GIF")
    with Image.open(download.value.path()) as gif:
        assert gif.info["loop"] == 0
        return [frame.convert("RGB") for frame in ImageSequence.Iterator(gif)], response.value.json()["frames"]


def test_home_moves_and_takes_an_example(visit):
    page = visit("")
    for replay in (page.locator(".lab-replay").first, page.locator(".lab-replay").last):
        expect(replay).to_contain_text("A recording")
        expect(replay).not_to_have_attribute("data-frame", replay.get_attribute("data-frame"))
    page.get_by_label("Your own input").fill("abab")
    page.get_by_label("Its output").fill("xyx")
    press(page, "Learn my example")
    expect(page.get_by_text("may be a slip")).to_be_visible()
    page = visit("")
    page.get_by_label("Your own input").fill("abab")
    page.get_by_label("Its output").fill("xyxy")
    press(page, "Learn my example")
    expect(page.get_by_label("Input and output lines", exact=True)).to_have_value("abab\nxyxy")


def test_a_gif_has_the_frames_that_the_run_showed(visit):
    page, shown = visit("playground?paused_at=0&trial=011"), []
    for step in range(4):
        press(page, "Step") if step else wait_until(page, "paused")
        expect(page.locator(TRANSPORT)).to_contain_text(f"step {step} of")
        page.wait_for_function(
            "seen => (svg => svg && !seen.includes(svg))(document.querySelector('[data-panel$=machine]').panel?.svg)",
            arg=shown,
        )
        shown.append(panel(page, "machine").evaluate("root => root.panel.svg"))
    images, sent = saved_gif(page, "machine")
    assert [frame["panel"]["svg"] for frame in sent] == shown
    drawings = [image.crop((0, 40, image.width, image.height - 50)) for image in images]
    assert [bool(ImageChops.difference(*pair).getbbox()) for pair in pairwise(drawings)] == [True] * 3
    assert len(saved_gif(page, "timeline")[0]) == 4

    tab(page, "Try the machine")
    images, sent = saved_gif(page, "trial-diagram")
    assert (len(images), sent[-1]["caption"][0]) == (4, "in   0  1 [1]")


def test_a_link_carries_the_paused_step(visit):
    page = visit("microscope?view=machine")
    wait_until(page, "paused")
    for _ in range(7):
        press(page, "Step")
    page.wait_for_url("**paused_at=7*")
    expect(visit(page.url).locator(TRANSPORT)).to_contain_text("example 2 of 200: vote")


def test_a_sweeps_link_shows_its_results(visit):
    wait_until(page := visit("sweeps?learner=fsm&x_values=0.01&y_values=1&steps=10"), "finished")
    expect(panel(page, "heatmap").locator(".annotation-text")).to_have_count(1)


def test_the_back_button_returns_to_the_lessons_step(visit):
    page = visit("microscope?lesson=4-one-automaton&lesson_step=2")
    page.wait_for_url("**paused_at=0*")  # the run has come to rest, and the page has caught up with it
    press(page, "Next")
    page.wait_for_url("**world=xor*paused_at=0*lesson_step=3*")
    press(page, "Finish")
    expect(page.get_by_role("heading", name="Lessons")).to_be_visible()
    for step, world in ((3, "xor"), (2, "words")):
        script(page, "session/address.js").evaluate(WRITE_THE_ADDRESS_LATE)
        page.go_back()
        expect(page.get_by_text(f"step {step} of 3")).to_be_visible()
        page.wait_for_url(f"**world={world}*")


def test_an_uploaded_corpus_opens_on_a_word_of_its_own(visit, corpus):
    page = visit("words?data=upload&rounds=20")
    drop(page, "topics.csv", as_csv(corpus).encode())
    finish(page)
    assert page.get_by_label("Target word", exact=True).input_value() in corpus.tokens.words
    pin(page)
    navigate(page, "Compare and reopen")
    press(page, "Rename")
    page.get_by_label("Name", exact=True).fill("*mine*")
    press(page, "Save the name")
    expect(page.get_by_role("heading", name="*mine*")).to_be_visible()


@pytest.mark.parametrize(
    ("path", "theme"), [("", "light"), ("playground?paused_at=30", "light"), ("microscope?paused_at=9", "dark")]
)
def test_axe_finds_no_serious_fault_in_our_components(visit, path, theme):
    page = visit(path)
    page.emulate_media(color_scheme=theme)
    expect(page.locator(".lab-svg svg").first).to_be_visible()
    if path:
        wait_until(page, "paused")
    assert serious_faults(page) == []
