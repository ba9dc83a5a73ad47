import pytest
from playwright.sync_api import expect

from benchmarks.support import driving
from benchmarks.support.driving import finish, panel
from statelab.teaching.lessons import read_lessons
from statelab.web.state.session import TITLES
from tests.browser.actions import choose, enter, press, tab

LESSONS = list(read_lessons()[0].values())


@pytest.mark.parametrize("number", range(len(LESSONS)))
def test_a_lesson_can_be_walked_to_its_end(visit, number):
    page, steps = visit(""), LESSONS[number].steps
    press(page, "Take the lessons")
    page.get_by_role("button", name="Start", exact=True).nth(number).click()
    for at, step in enumerate(steps, start=1):
        expect(page.get_by_text(f"step {at} of {len(steps)}", exact=False).first).to_be_visible()
        expect(page.get_by_role("heading", name=TITLES[step.page])).to_be_visible()
        page.wait_for_function("at => location.search.includes(`lesson_step=${at}`)", arg=at)
        assert page.evaluate("names => names.every(name => location.search.includes(name))", list(step.settings))
        finish(page)
        expect(page.locator(".lab-error:visible, .lab-warning:visible")).to_have_count(0)
        press(page, "Finish" if at == len(steps) else "Next")
    expect(page.get_by_role("heading", name="Lessons")).to_be_visible()


RESULT = "panel => JSON.stringify(panel.panel)"
CHANGES = {
    "playground": ("Input and output lines", "ab&c=#ab\nxy+z%xyx", "tensors"),
    "experiments": ("Restarts", 150, "histogram"),
    "microscope?view=machine": ("Specificity s", 2.5, "clause-0"),
    "words": ("Target word", "music", "context"),
    "classifier": ("Epochs", 2, "explanation"),
    "patterns": ("Points", 60, "plane"),
    "vectors": ("Words", "war army love kiss", "neighbours"),
    "sweeps": ("Epochs", 1, "heatmap"),
}


def test_a_link_gives_the_same_result_in_a_new_browser_on_a_restarted_server(visit, tmp_path):
    found = {}
    for name, (label, value, shown) in CHANGES.items():
        page = visit(name)
        enter(page, label, value)
        enter(page, "Seed", 7)
        finish(page)
        found[page.url.split("/", 3)[3]] = shown, panel(page, shown).evaluate(RESULT)
        page.close()
    with driving.server({"STATELAB_CACHE": str(tmp_path)}) as cold:
        for link, (shown, result) in found.items():
            finish(page := visit(f"{cold.url}/{link}"))
            expect(page.locator(".lab-warning:visible")).to_have_count(0)
            assert result
            assert panel(page, shown).evaluate(RESULT) == result
            page.close()


def test_presentation_mode_hides_controls_and_enlarges_type(visit):
    page = visit("playground?present=1&hide=states,seed&states=3")
    expect(page.get_by_label("Lazy bias", exact=True)).to_be_visible()
    expect(page.get_by_label("States", exact=True)).to_have_count(0)
    tab(page, "Training")
    expect(panel(page, "soft").locator("g.node")).to_have_count(3)
    expect(page.locator("html")).to_have_css("font-size", "20px")


def test_a_links_choice_among_a_runs_findings_is_kept_or_reported(visit):
    finish(page := visit("playground?focus=B"))
    expect(panel(page, "machine").locator("g.edge[class*=edge-0-]")).to_have_count(0)
    choose(page, "Focus on a state", "All states")
    expect(panel(page, "machine").locator("g.edge[class*=edge-0-]")).to_have_count(2)
    finish(page := visit("playground?focus=Q"))
    expect(page.get_by_text("Focus on a state: this run has no 'Q'")).to_be_visible()


@pytest.mark.parametrize(
    ("name", "panels"),
    [("words", ["space", "context"]), ("classifier", ["accuracy", "space"])],
)
def test_the_figures_fit_a_small_laptop(visit, name, panels):
    page = visit(name)
    for shown in panels:
        expect(panel(page, shown).locator("canvas")).to_be_in_viewport(ratio=1)
