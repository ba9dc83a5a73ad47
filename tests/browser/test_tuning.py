import re

from playwright.sync_api import expect

from benchmarks.support.driving import finish, panel
from tests.browser.actions import TRANSPORT, drop, enter, navigate, pin, press
from tests.support import as_csv


def test_sweep_open_a_cell_pin_two_runs_download_one_and_reopen_it(visit, corpus, tmp_path):
    page = visit("sweeps?data=upload&x_values=1,3&y_values=10,50")
    drop(page, "topics.csv", as_csv(corpus).encode())
    finish(page)
    expect(panel(page, "verdict")).to_contain_text("Best on validation data")
    expect(panel(page, "multiples").locator(".scatterlayer .trace")).to_have_count(8)
    cell = panel(page, "heatmap").locator(".annotation-text").last
    cell.scroll_into_view_if_needed()
    box = cell.bounding_box()
    page.mouse.move(box["x"], box["y"])
    expect(panel(page, "heatmap").locator(".hovertext")).to_be_attached()  # Plotly clicks what it hovers over
    page.mouse.click(box["x"] + 1, box["y"] + 1)

    expect(page.get_by_role("heading", name="Classifier")).to_be_visible()
    expect(page.get_by_label("Margin T", exact=True)).to_have_value("50")
    finish(page)
    pin(page)
    enter(page, "Margin T", 7)
    finish(page)
    accuracy = panel(page, "accuracy").locator(".lab-title").inner_text()
    pin(page)
    navigate(page, "Compare and reopen")
    expect(page.locator(".lab-differs")).to_have_text(["50", "7"])
    with page.expect_download() as download:
        page.get_by_role("button", name="Save as .statelab").nth(1).click()

    other = visit("compare")
    expect(other.get_by_text("Nothing is kept yet")).to_be_visible()
    drop(other, "broken.statelab", download.value.path().read_bytes()[:-50])
    expect(other.get_by_role("alert")).to_contain_text("damaged")
    drop(other, "run.statelab", download.value.path().read_bytes())
    expect(other.get_by_text("This run needs the file topics.csv")).to_be_visible()
    expect(panel(other, "accuracy").locator(".lab-title")).to_have_text(accuracy)
    expect(other.get_by_label("Margin T", exact=True)).to_have_value("7")


def test_run_a_search_and_open_its_best_trial(visit):
    page = visit("sweeps?learner=patterns&data=builtin:points&noise=0.3&epochs=10&method=search&trials=12")
    finish(page)
    press(page, "Ranges")
    enter(page, "Range of Margin T", "5 to 40")
    page.keyboard.press("Escape")
    finish(page)
    expect(panel(page, "history").locator(".scatterlayer .point")).to_have_count(13)  # and the star
    expect(panel(page, "importance").locator(".barlayer .point")).to_have_count(4)
    verdict = panel(page, "verdict").inner_text()
    margin, score, test_accuracy = re.search(r"T = (\d+).*?with ([\d.]+%).*it scores ([\d.]+%)", verdict).groups()
    assert 5 <= int(margin) <= 40
    press(page, "Open the best trial")

    expect(page.get_by_role("heading", name="Patterns")).to_be_visible()
    finish(page)
    assert f"&T={margin}&" in page.url
    expect(panel(page, "verdict")).to_contain_text(test_accuracy)
    expect(origin := page.get_by_text("of the search")).to_contain_text(f"It scored {score} on the validation data")
    enter(page, "Margin T", 77)
    expect(origin).to_have_count(0)


def test_a_sweep_of_the_autoencoder_takes_a_word_of_the_upload(visit, corpus):
    page = visit("sweeps?learner=autoencoder&data=upload&x_values=1,3&y=none&rounds=100")
    drop(page, "topics.csv", as_csv(corpus).encode())
    finish(page)
    expect(panel(page, "verdict")).to_contain_text("Best on validation data")
    word = page.get_by_label("Target word", exact=True).input_value()
    assert word in corpus.tokens.words
    assert "word=" not in page.url


def test_a_batch_can_be_cancelled_and_resumed(visit):
    page = visit("experiments?restarts=20000")
    page.wait_for_function(f"document.querySelector('{TRANSPORT}')?.dataset.step > 0")
    press(page, "Cancel")
    expect(page.get_by_role("button", name="Open in the playground").first).to_be_visible()
    press(page, "Resume")
    expect(page.locator(TRANSPORT)).to_contain_text("20,000 of 20,000 restarts")


def test_reproduce_checks_claims_and_downloads_nothing_unasked(visit):
    finish(page := visit("reproduce?name=robustness"))
    expect(panel(page, "comparison")).to_contain_text("✓ Holds")
    expect(visit("reproduce?name=table-3&size=full").get_by_role("button", name="Download IMDb")).to_be_visible()


def test_reproduce_takes_another_target_word(visit):
    expect((page := visit("reproduce?name=figure-4&seeds=1&word=zzz")).get_by_text("cannot teach")).to_be_visible()
    enter(page, "Target word", "horror")
    finish(page)
    expect(panel(page, "picture")).to_contain_text("“horror”")
