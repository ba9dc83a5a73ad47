import functools
import itertools
import json
import re
from urllib.parse import urlencode

from playwright.sync_api import expect

from benchmarks.support.driving import finish, panel, wait_until
from engines.fsm.analysis.scoring import mismatches, split
from engines.fsm.examples.sample import SampleConfig, sample
from engines.fsm.examples.tasks import TASKS
from engines.fsm.formats.dot import to_dot
from engines.fsm.trace_files import as_text
from tests.browser.actions import (
    TRANSPORT,
    choose,
    drop,
    enter,
    navigate,
    place_in_plot,
    plotted,
    press,
    rerunning,
    serious_faults,
    step_of,
    tab,
)
from tests.support import drop_every, login, random_machine, with_mistakes


def nodes(page, name="machine"):
    return panel(page, name).locator("g.node:not(.start)")


def test_type_play_pause_rewind_and_find_two_states(visit):
    page = visit("playground?data=task:4")
    enter(page, "Input and output lines", TASKS[0].text)
    rerunning(page, lambda: choose(page, "Recipe", "Plain gradient descent"))
    page.wait_for_function(f"document.querySelector('{TRANSPORT}').dataset.step > 3")
    press(page, "Pause")
    wait_until(page, "paused")
    paused = step_of(page)
    press(page, "Step")
    expect(page.locator(TRANSPORT)).to_have_attribute("data-step", str(paused + 1))
    finish(page)
    expect(nodes(page)).to_have_count(2)
    expect(panel(page, "verdict")).to_contain_text("✓ It worked. A machine with 2 states gets all 17 symbols right")
    for name in ("verdict", "tape", "machine", "timeline"):
        expect(panel(page, name)).to_be_in_viewport(ratio=1)

    page.get_by_label("Rewind").fill("0")
    expect(page.locator(TRANSPORT)).to_contain_text("step 0 of 400")
    expect(panel(page, "tape").locator(".lab-wrong").first).to_be_visible()
    expect(nodes(page)).to_have_count(8)
    page.get_by_label("Rewind").fill("400")
    expect(nodes(page)).to_have_count(2)

    navigate(page, "Compare and reopen")
    navigate(page, "Playground")
    expect(page.locator(TRANSPORT)).to_contain_text("step 400 of 400")


def test_bad_input_is_explained_and_stays_typed(visit):
    page = visit("playground?states=999&colour=red")
    expect(page.get_by_text("States is '999'")).to_be_visible()
    expect(page.get_by_text("The link sets 'colour'")).to_be_visible()
    enter(page, "Input and output lines", "0101\n010")
    expect(page.get_by_text("lines 1 and 2: the input has 4 symbols but the output has 3")).to_be_visible()
    expect(page.get_by_text("This may be a slip")).to_be_visible()
    expect(page.get_by_label("Input and output lines", exact=True)).to_have_value("0101\n010")
    expect(panel(page, "machine")).to_have_count(0)


def test_pointing_anywhere_in_a_timesteps_column_lights_it_in_all_three_figures(visit):
    finish(page := visit("playground"))

    def expect_lit(timestep, state, following):
        for name in ("tape", "timeline"):
            column = panel(page, name).locator("[data-timestep]")
            expect(column.nth(timestep - 1)).to_have_css("--lit", "1")
            expect(column.nth(timestep)).not_to_have_css("--lit", "1")
        for part in (f"g.state-{state} ellipse", f"g.edge-{state}-{following} path"):
            expect(panel(page, "machine").locator(part)).to_have_css("stroke-width", "4px")
        expect(panel(page, "machine").locator(f"g.state-{1 - state} ellipse")).to_have_css("stroke-width", "1px")

    page.mouse.move(*place_in_plot(page, "timeline", 4.4, 1.5))  # where there is no dot
    expect_lit(4, 1, 0)
    panel(page, "tape").locator("[data-timestep='2']").last.hover()
    expect_lit(2, 0, 1)


def test_the_gradients_tab_steps_through_the_run(visit):
    finish(page := visit("playground?steps=20"))
    tab(page, "Why descent works")
    expect(panel(page, "pushes")).to_contain_text("Go to the first step")
    press(page, "⇤ First step")
    expect(panel(page, "pushes")).to_contain_text("The error pushes")
    press(page, "Later ›")
    expect(page.locator(TRANSPORT)).to_have_attribute("data-step", "1")
    expect(panel(page, "pushed-arrows").locator("g.edge").first).to_be_attached()
    assert serious_faults(page) == []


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


def answer(page, text):
    page.get_by_label("The right output").fill(text)
    press(page, "Answer")


def test_answers_settle_task_9_and_survive_a_look_at_other_examples(visit):
    finish(page := visit("playground?data=task:9&recipe=auto"))
    expect(panel(page, "verdict")).to_contain_text("Other machines this small fit as well")
    right = "".join(drop_every(4).answer(tuple(page.locator(".lab-question").inner_text())))
    answer(page, right.replace("0", "O"))
    expect(page.get_by_role("alert")).to_contain_text("Your answer has 'O'")
    expect(page.get_by_role("button", name="It has a new output: add it")).to_be_visible()
    rerunning(page, lambda: answer(page, right))
    finish(page)
    expect(panel(page, "verdict")).to_contain_text("✓ It worked. A machine with 4 states")

    box = page.get_by_label("Input and output lines", exact=True)
    mine = box.input_value()
    assert mine.startswith(TASKS[9].text) and mine.endswith(right)
    for other in ("Task 3: Latch on the first 1", "Sample a machine's file"):
        rerunning(page, lambda: choose(page, "Examples", other))  # noqa: B023
        rerunning(page, lambda: choose(page, "Examples", "My own examples"))
        expect(box).to_have_value(mine)
    rerunning(page, lambda: choose(page, "Examples", "Task 3: Latch on the first 1"))
    enter(page, "Input and output lines", "01\n10")
    rerunning(page, lambda: choose(page, "Examples", "Task 3: Latch on the first 1"))
    enter(page, "Input and output lines", "11\n00")
    page.goto(page.url.partition("?")[0] + "?data=typed")
    press(page, "My earlier examples")
    expect(page.get_by_role("dialog").locator("code")).to_have_text(["11\n00", "01\n10", mine])
    rerunning(page, page.get_by_role("button", name="Bring these back").last.click)
    expect(box).to_have_value(mine)


def test_confirming_its_guesses_leads_to_a_word_that_one_may_stop(visit):
    finish(page := visit("playground?data=task:2&recipe=auto"))
    for words in ("It guessed your last answer.", "It guessed your last 2 answers.", "You can stop here."):
        rerunning(page, lambda: press(page, "Answer"))
        finish(page)
        expect(panel(page, "verdict")).to_contain_text(words)
    enter(page, "Input and output lines", TASKS[1].text)
    finish(page)
    expect(panel(page, "verdict")).not_to_contain_text("your last")


def test_typed_examples_get_the_best_recipe_even_after_a_tasks_link(visit):
    page = visit("playground?data=task:0&recipe=post&restarts=1&states=8")
    enter(page, "Input and output lines", "0110101101\n0010001001")
    finish(page)
    expect(page.locator(TRANSPORT)).to_contain_text("best of 128 restarts")
    expect(nodes(page)).to_have_count(2)
    expect(panel(page, "machine")).to_contain_text("×3")


def test_a_smaller_machine_is_one_click_away(visit):
    finish(page := visit("playground?data=task:9&entropy_weight=0"))
    rerunning(page, lambda: press(page, "Open the 4-state machine"))
    expect(nodes(page)).to_have_count(4)
    expect(panel(page, "verdict")).to_contain_text("4 states gets all 17 symbols right, and no smaller one does")


def test_the_verdict_counts_held_out_symbols_apart_and_the_chart_opens_other_machines(visit):
    traces, _ = with_mistakes(sample(login(), SampleConfig(traces=40, length=10)), 8, seed=0)
    finish(page := visit("playground?" + urlencode({"examples": as_text(traces), "validation": 0.2})))
    wrong = [len(list(mismatches(login(), part))) for part in split(traces, 0.2)]
    assert all(wrong)
    verdict = panel(page, "verdict")
    expect(verdict).to_contain_text(f"✓ It worked. A machine with 3 states gets {320 - wrong[0]} of 320 symbols right")
    expect(verdict).to_contain_text(f"Of 80 more, held out of training, it gets {80 - wrong[1]} right")
    rerunning(page, verdict.locator(".lab-suspect").last.click)
    expect(panel(page, "tape").locator(".lab-wrong").first).to_be_attached()
    expect(nodes(page)).to_have_count(3)
    tab(page, "Other machines")
    expect(panel(page, "trade-off").locator("canvas")).to_be_visible()
    second = plotted(page, "trade-off", "[plot.data[0].x[1], plot.data[0].y[1]]")
    rerunning(page, lambda: page.mouse.click(*place_in_plot(page, "trade-off", *second)))
    expect(nodes(page)).to_have_count(2)
    rerunning(page, lambda: press(page, "Back to the learner's choice"))
    expect(nodes(page)).to_have_count(3)


def test_typed_strings_and_one_click_answers_reach_the_intended_acceptor(visit):
    page = visit("playground?data=strings&steps=20&restarts=8")
    enter(page, "Accept", "01\n001")
    enter(page, "Reject", "ε\n0\n10")
    finish(page)
    expect(nodes(page)).to_have_count(2)
    verdict = panel(page, "verdict")
    for _ in range(10):
        expect(verdict).to_contain_text("accepted?")
        if "✓ It worked. A machine with 3 states" in verdict.inner_text():
            break
        asked = re.search(r"is (.*) accepted\?", verdict.inner_text())[1]
        rerunning(page, verdict.get_by_role("button", name="Accepted" if asked.endswith("01") else "Rejected").click)
        finish(page)
    expect(panel(page, "machine").locator("g.node:not(.start) ellipse")).to_have_count(4)  # one double circle
    tab(page, "Take it away")
    with page.expect_download() as download:
        press(page, "JSON")
    learned = json.loads(download.value.path().read_text())
    step = {(edge["from"], edge["input"]): edge["to"] for edge in learned["transitions"]}
    for word in itertools.product("01", repeat=6):
        state = functools.reduce(lambda *cell: step[cell], word, learned["start"])
        assert (state in learned["accepting"]) == (word[-2:] == ("0", "1"))


def test_state_merging_stands_beside_our_result_on_noisy_labels(visit):
    finish(page := visit("playground?data=builtin:tomita-4&label_noise=0.05&merging=true"))
    expect(panel(page, "verdict")).to_contain_text("✓ It worked: this is exactly the true rule.")
    expect(page.get_by_text("The link sets")).to_have_count(0)
    expect(page.get_by_role("tab", name="Descent or merging")).to_have_attribute("aria-selected", "true")
    expect(page.locator("[data-panel=contender-False]")).to_contain_text("exactly the target")
    expect(page.locator("[data-panel=contender-True]")).to_contain_text("0 wrong, not the target")


def test_noisy_walks_over_an_uploaded_machine(visit):
    page = visit("playground?data=machine&walk_noise=0.03")
    drop(page, "m.dot", to_dot(random_machine(5, 3, 4, seed=1)).encode())
    finish(page)
    expect(nodes(page)).to_have_count(5)
    tab(page, "Examples")
    expect(panel(page, "suspects")).to_contain_text("Suspects: where the machine and the data disagree")
    choose(page, "Focus on a state", "B")
    expect(panel(page, "machine").locator("g.edge[class*=edge-0-]")).to_have_count(0)


def test_an_uploads_first_tape_fits_a_small_laptop(visit):
    page = visit("playground?data=upload&recipe=merging")
    drop(page, "login.txt", as_text(sample(login(), SampleConfig(traces=40, length=10))).encode())
    finish(page)
    expect(panel(page, "tape").get_by_role("rowheader", name="produced").first).to_be_in_viewport(ratio=1)


def test_a_gallery_machine_opens_in_the_playground(visit):
    finish(page := visit("experiments?restarts=300"))
    edges = panel(page, "1").locator("g.edge")
    expect(edges.first).to_be_visible()
    drawn = edges.evaluate_all("edges => edges.map(edge => edge.classList + edge.textContent.trim())")
    page.get_by_role("button", name="Open in the playground").nth(1).click()
    expect(page.get_by_role("heading", name="Playground")).to_be_visible()
    finish(page)
    assert (
        panel(page, "machine")
        .locator("g.edge")
        .evaluate_all("edges => edges.map(edge => edge.classList + edge.textContent.trim())")
        == drawn
    )
