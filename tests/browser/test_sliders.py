"""Feeling a setting: sliders, the run before as a ghost, and the band of five seeds."""

import re

from playwright.sync_api import expect

from benchmarks.support.driving import along, finish, panel, settle, slider, wait_until
from engines.stream import last
from statelab.data.corpora import REVIEWS
from statelab.learners import AUTOENCODER
from tests.browser.actions import TRANSPORT, choose, enter, navigate, plotted, press, serious_faults

# The colour that the canvas has at a trace's last point, as [red, green, blue, opacity].
PAINTED = """(root, meta) => {
    const trace = root.panel.data.find(trace => trace.meta === meta), {x, y} = root.view.view(trace);
    const at = trace.x.indexOf(Math.max(...trace.x));
    return [...root.view.pen.getImageData(x.pixel(trace.x[at]) - 2, y.pixel(trace.y[at]), 1, 1).data]; }"""


def depth(**settings):
    return last(AUTOENCODER.train(REVIEWS.load(), AUTOENCODER.config(**settings))).summary()["state_original"]


def overlays(page, name, meta):
    return plotted(page, name, f"plot.data.filter(trace => trace.meta === '{meta}')")


def test_results_follow_a_drag_over_the_ghost_of_the_run_before(visit):
    finish(page := visit("words"))
    before, change, box = plotted(page, "depth", "plot.data[0].y"), panel(page, "change"), page.get_by_label
    page.mouse.move(*along(page, "Specificity s", 0.3))
    page.mouse.down()
    for share in (0.2, 0.1, 0):
        page.mouse.move(*along(page, "Specificity s", share), steps=5)
        expect(change).to_contain_text(f"s 5 → {box('Specificity s', exact=True).input_value()}: ")
    expect(change).to_contain_text(f"s 5 → 1: originals' state −{depth(s=5) - depth(s=1):.1f}, ")
    assert "s=5.0" in page.url  # the page's script has not run yet
    run = panel(page, "depth").evaluate("root => root.run")

    page.mouse.up()
    page.wait_for_url("**&s=1.0&*")
    settle(page)
    assert panel(page, "depth").evaluate("root => root.run") == run
    assert overlays(page, "depth", "ghost")[0]["y"] == before
    assert overlays(page, "space", "ghost")[0]["type"] == "heatmap"
    *colour, opacity = panel(page, "depth").evaluate(PAINTED, "ghost")
    assert opacity and max(colour) - min(colour) < 30  # grey
    expect(page.get_by_test_id("stToast")).to_have_count(0)
    press(page, "Keep")
    expect(page.locator("code.language-bash")).to_contain_text("--s 1")
    page.keyboard.press("Escape")
    assert serious_faults(page) == []

    navigate(page, "Compare and reopen")
    expect(page.locator(".lab-differs").last).to_have_text("5")
    expect(page.locator(".lab-small", has_text="statelab tm embed")).to_have_text(
        [re.compile("^Word explorer now: .*--s 1"), re.compile("^Earlier 1: .*horror$")]
    )


def test_five_seeds_draw_a_band_and_tell_luck_from_effect(visit):
    finish(page := visit("words?rounds=500&seed=3"))
    press(page, "Repeat 5 times")
    depths, change = [depth(rounds=500, seed=seed) for seed in range(3, 8)], panel(page, "change")
    expect(change).to_contain_text(f"Five seeds: originals' state {min(depths):,.1f} to {max(depths):,.1f}")
    band = overlays(page, "depth", "band")[0]
    assert [y for x, y in zip(band["x"], band["y"], strict=True) if x == 500] == [
        round(max(depths), 2),
        round(min(depths), 2),
    ]
    enter(page, "Specificity s", 1)
    expect(change).to_contain_text(re.compile("s 5 → 1: .* Five seeds before: .* The effect is more than luck"))
    assert len(overlays(page, "depth", "band")) == 2


def test_a_slider_takes_keys_typing_and_auto_and_refuses_what_is_out_of_range(visit):
    wait_until(page := visit("patterns?paused_at=400"), "paused")
    box, handle = page.get_by_label("Specificity s", exact=True), slider(page, "Specificity s")
    expect(handle).to_have_attribute("aria-valuetext", "auto: 4")
    expect(page.locator(TRANSPORT)).to_contain_text("epoch 2 of")
    handle.press("ArrowRight")
    page.wait_for_url("**&s=4.5&*")
    expect(panel(page, "change")).to_contain_text(re.compile(r"s 4 → 4\.5: accuracy .* at epoch 2 of 100"))
    enter(page, "Specificity s", 333.3)
    box.fill("0.5")
    box.press("Enter")
    expect(page.get_by_text("Specificity s is '0.5', but it must be a number from 1 to 1000")).to_be_visible()
    expect(box).to_have_value("333.3")
    press(page, "Leave Specificity s to the data")
    page.wait_for_url("**&s=auto&*")
    box.fill("7")
    box.press("Enter")
    page.wait_for_url("**&s=7.0&*")
    choose(page, "Preset", "classic")
    expect(box).to_have_value("3.9")
