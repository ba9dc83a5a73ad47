from playwright.sync_api import expect

from benchmarks.driving import finish, panel, wait_until
from engines.fsm.dot import to_dot
from engines.fsm.tasks import TASKS
from tests.browser.actions import TRANSPORT, choose, drop, enter, navigate, press, rerunning, step_of, tab
from tests.support import drop_every, random_machine


def nodes(page, name="hard"):
    return panel(page, name).locator("g.node:not(.start)")


def test_type_play_pause_rewind_and_find_two_states(visit):
    page = visit("playground?data=task:4")
    enter(page, "Input and output lines", TASKS[0].text)
    page.wait_for_function(f"document.querySelector('{TRANSPORT}').dataset.step > 3")
    press(page, "Pause")
    wait_until(page, "paused")
    paused = step_of(page)
    press(page, "Step")
    expect(page.locator(TRANSPORT)).to_have_attribute("data-step", str(paused + 1))
    finish(page)
    expect(nodes(page)).to_have_count(2)
    expect(panel(page, "outputs")).to_contain_text("Every symbol is right")
    for name in ("soft", "hard", "timeline"):
        expect(panel(page, name)).to_be_in_viewport(ratio=1)

    page.get_by_label("Rewind").fill("0")
    expect(page.locator(TRANSPORT)).to_contain_text("step 0 of 400")
    expect(panel(page, "outputs").locator(".lab-wrong").first).to_be_visible()
    page.get_by_label("Rewind").fill("400")
    expect(nodes(page)).to_have_count(2)

    navigate(page, "Tuning", "Compare and reopen")
    navigate(page, "State machines", "Playground")
    expect(page.locator(TRANSPORT)).to_contain_text("step 400 of 400")


def test_bad_input_is_explained_and_stays_typed(visit):
    page = visit("playground?states=999&colour=red")
    expect(page.get_by_text("States is '999'")).to_be_visible()
    expect(page.get_by_text("The link sets 'colour'")).to_be_visible()
    enter(page, "Input and output lines", "0101\n010")
    expect(page.get_by_role("alert")).to_contain_text("lines 1 and 2: the input has 4 symbols but the output has 3")
    expect(page.get_by_label("Input and output lines", exact=True)).to_have_value("0101\n010")
    expect(panel(page, "hard")).to_have_count(0)


def test_pointing_at_a_timestep_lights_its_state_and_edge(visit):
    finish(page := visit("playground"))
    panel(page, "timeline").locator(".point").first.hover(force=True)
    for part in ("g.state-0 ellipse", "g.edge-0-0 path"):
        expect(panel(page, "hard").locator(part)).to_have_css("stroke-width", "4px")
    expect(panel(page, "hard").locator("g.state-1 ellipse")).to_have_css("stroke-width", "1px")


def test_trying_naming_and_exporting(visit):
    finish(page := visit("playground?data=task:3"))
    enter(page, "State names", "A=waiting")
    tab(page, "Try the machine")
    enter(page, "New input", "011")
    rerunning(page, lambda: press(page, "End ⇥"))
    expect(panel(page, "trial")).to_contain_text("Undefined: no example took '1' in state B")
    rerunning(page, lambda: press(page, "← Undo symbol"))
    expect(panel(page, "trial")).to_contain_text("State waiting read '1', wrote '1' and went to B")
    expect(panel(page, "trial-diagram").locator(".lit")).to_have_count(2)
    enter(page, "Held-out pairs", "010\n011\n11\n11")
    expect(panel(page, "held-out")).to_contain_text("1 of 2 pass")
    tab(page, "Take it away")
    with page.expect_download() as download:
        press(page, "Python")
    assert "START = 'waiting'" in download.value.path().read_text()


def test_answering_questions_settles_task_9(visit):
    finish(page := visit("playground?data=task:9&recipe=auto"))
    tab(page, "Ask the next question")
    asked = tuple(page.locator(".lab-question").inner_text())
    page.get_by_label("The right output").fill("".join(drop_every(4).answer(asked)))
    rerunning(page, lambda: press(page, "Add it and train again"))
    finish(page)
    expect(panel(page, "question")).to_contain_text("Nothing is left to ask")


def test_noisy_walks_over_an_uploaded_machine(visit):
    page = visit("playground?data=machine&walk_noise=0.03")
    drop(page, "m.dot", to_dot(random_machine(5, 3, 4, seed=1)).encode())
    finish(page)
    expect(nodes(page)).to_have_count(5)
    expect(panel(page, "suspects")).to_contain_text("Symbols believed to be wrong")
    choose(page, "Focus on a state", "B")
    expect(panel(page, "hard").locator("g.edge[class*=edge-0-]")).to_have_count(0)


def test_a_gallery_machine_opens_in_the_playground(visit):
    finish(page := visit("experiments?restarts=300"))
    edges = panel(page, "1").locator("g.edge")
    expect(edges.first).to_be_visible()
    drawn = edges.evaluate_all("edges => edges.map(edge => edge.classList + edge.textContent.trim())")
    page.get_by_role("button", name="Open in the playground").nth(1).click()
    expect(page.get_by_role("heading", name="Playground")).to_be_visible()
    finish(page)
    assert (
        panel(page, "hard")
        .locator("g.edge")
        .evaluate_all("edges => edges.map(edge => edge.classList + edge.textContent.trim())")
        == drawn
    )
