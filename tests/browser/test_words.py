import re
from itertools import combinations

import numpy as np
from playwright.sync_api import expect

from benchmarks.support.driving import catch_up, finish, panel, wait_until
from tests.browser.actions import (
    TRANSPORT,
    choose,
    download_figure,
    drop,
    enter_privately,
    navigate,
    plotted,
    press,
    rerunning,
    serious_faults,
)
from tests.support import as_csv

RANGES = "({view: {axes}}) => [axes.xaxis.range, axes.yaxis.range]"


def placed_names(page, name):
    """The words that a canvas plot has written inside its frame, which must not overlap."""
    labels = panel(page, name).evaluate("({view}) => view.labels")
    for one, other in combinations((label["box"] for label in labels), 2):
        across = min(one["right"], other["right"]) - max(one["left"], other["left"])
        assert across <= 0 or min(one["bottom"], other["bottom"]) <= max(one["top"], other["top"])
    return [re.sub("</?b>", "", label["text"]) for label in labels]


def test_the_state_space_names_the_clauses_words_even_on_a_phone(visit):
    finish(page := visit("words?find=gore,zebrra"))
    expect(panel(page, "space")).to_contain_text("do not include 'zebrra'")
    first = panel(page, "clause").locator(".lab-original").first.inner_text()
    assert serious_faults(page) == []
    for width in (1366, 390):
        page.set_viewport_size({"width": width, "height": 768})
        catch_up(page)
        assert {"remembered ↑", "forgotten ↓", "gore", "NOT gore", first} <= set(placed_names(page, "space"))


def test_one_automaton_is_rewarded_and_punished_and_then_settles(visit):
    wait_until(page := visit("microscope"), "paused")
    for name, rung in (("Reward", 2), ("Punish", 3), ("Punish", 4), ("Reward", 5)):
        press(page, name)
        expect(panel(page, "automaton").locator("[data-rung]")).to_have_attribute("data-rung", str(rung))
    finish(page)
    expect(panel(page, "turn")).to_contain_text("It worked. It settled on remembering")
    page.get_by_text("One clause").click()
    expect(panel(page, "review")).to_contain_text("Ready to learn.")
    finish(page)
    expect(panel(page, "review")).to_contain_text("It reads “good AND NOT bad”")


def test_upload_train_a_word_and_see_the_distribution_change(visit, corpus):
    page = visit("words")
    choose(page, "Corpus", "Upload or pick a corpus")
    drop(page, "topics.csv", as_csv(corpus).encode())
    expect(page.get_by_text("topics.csv: 300 documents")).to_be_visible()
    words = page.get_by_label("Target word", exact=True)
    expect(words.first).to_have_value("plough")
    expect(words).to_have_count(1)  # the box of the corpus before lingers until the script ends
    enter_privately(page, "Target word", "ship")
    press(page, "Reset")
    expect(page.locator(TRANSPORT)).to_contain_text("round 0 of")
    catch_up(page)
    assert plotted(page, "space", "new Set(plot.data.at(-1).y).size") == 1
    finish(page)
    assert plotted(page, "space", "new Set(plot.data.at(-1).y).size") > 10
    expect(panel(page, "context")).to_contain_text("anchor")
    expect(panel(page, "result")).to_contain_text("It worked.")
    expect(panel(page, "result").locator("q strong")).to_have_text("ship")

    navigate(page, "Classifier")
    choose(page, "Corpus", "Upload or pick a corpus")
    expect(page.get_by_text("topics.csv: 300 documents in 3 classes")).to_be_visible()


def test_a_chart_keeps_its_element_and_zoom_while_training(visit):
    page = visit("words?rounds=20000")
    plot = panel(page, "space").locator("canvas")
    expect(panel(page, "space")).to_be_in_viewport(ratio=1)
    expect(panel(page, "space")).to_have_attribute("data-frames", re.compile(r"[3-9]|\d\d"))
    box = plot.bounding_box()
    plot.evaluate("plot => plot.marked = true")
    page.mouse.move(box["x"] + 55, box["y"] + 15)
    page.mouse.down()
    page.mouse.move(box["x"] + 300, box["y"] + 200, steps=4)
    page.mouse.up()
    zoomed = panel(page, "space").evaluate(RANGES)
    assert zoomed[0][1] < 5000
    finish(page)
    assert plot.evaluate("plot => plot.marked")
    assert panel(page, "space").evaluate(RANGES) == zoomed
    names, saved = placed_names(page, "space"), download_figure(page, "space").path().read_text()
    assert len(names) > 2 and f">{names[0]}<" in saved
    assert "is NOT there" not in saved  # that half lies outside the zoom
    with download_figure(page, "space", "Every literal's state (NumPy)").path().open("rb") as file:
        assert "horror" in np.load(file)["features"]
    saved = download_figure(page, "depth").path().read_text()
    assert saved.startswith("<svg")
    assert ">negated<" in saved


def test_the_microscope_steps_both_ways_and_takes_an_example(visit):
    wait_until(page := visit("microscope?world=words"), "paused")
    for name, phase in (("Step", "fire"), ("Step", "vote"), ("Step back", "fire")):
        press(page, name)
        expect(page.locator(".lab-phases .lab-here")).to_have_text(phase)
    page.get_by_text("Give it an example").click()
    page.get_by_text("Hand it the next example").locator("xpath=ancestor::*[@data-testid='stForm']").get_by_text(
        "plot"
    ).click()
    rerunning(page, lambda: press(page, "Hand it over"))
    expect(page.locator(".lab-sentence")).to_contain_text("The example holds plot, and its label is yes")


def test_word_vectors(visit):
    finish(page := visit("vectors?words=horror+gore+comedy+funny+music+song&rounds=1000"))
    expect(panel(page, "neighbours").locator(".ytick").first).to_have_text("gore")
    assert set(placed_names(page, "map")) == {"horror", "gore", "comedy", "funny", "music", "song"}
    with page.expect_download() as download:
        press(page, "Download the vectors")
    assert download.value.path().read_text().startswith("6 10000\nhorror ")


def test_one_word_has_a_vector_too(visit):
    finish(page := visit("vectors?words=horror&rounds=1000"))
    expect(panel(page, "neighbours")).to_contain_text("One word has no neighbours")
    expect(panel(page, "shared").locator(".ytick").first).to_have_text("horror")
