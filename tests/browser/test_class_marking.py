import csv
import json
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import expect

from benchmarks.support.driving import panel, settle, wait_until
from tests.browser.actions import choose, enter, press, serious_faults, state
from tests.class_work import sixty, zipped


def test_a_zip_is_marked_a_row_is_played_and_no_name_enters_the_link(visit, cli, tmp_path):
    page = visit("exercises?mode=mark")
    expect(panel(page, "verdict")).to_contain_text("2 of 5 answers right, 2 wrong")
    files = {name: work.content for name, work in sixty().items()} | {"=<b>Zed/answer.txt": "(1|01|001)*"}
    (archive := tmp_path / "Students.zip").write_bytes(zipped(files))
    page.locator("input[type=file]").last.set_input_files(archive)
    expect(panel(page, "verdict")).to_contain_text("of 61 answers right")
    choose(page, "Target: the right answer", "A regex")
    enter(page, "Regex", "(1|01|001)*0?0?")

    page.get_by_role("button", name="=<b>Zed/answer.txt").click()
    expect(page.get_by_text("=<b>Zed/answer.txt first goes wrong on 0: it gives reject, not accept.")).to_be_visible()
    expect(panel(page, "tapes").locator(".lab-differs")).to_have_text(["accept", "reject"])
    expect(panel(page, "tapes")).to_contain_text("the answer gives")
    expect(panel(page, "tapes").locator(".lab-here").first).to_have_text("0")
    wait_until(page, "finished")
    press(page, "Step back")
    expect(panel(page, "tapes").locator(".lab-here").first).to_have_text("start")
    settle(page)
    assert "Zed" not in page.url
    assert "Student" not in page.url
    assert serious_faults(page) == []

    with page.expect_download() as download:
        press(page, "Marks (CSV)")
    cli("fsm", "mark", "builtin:tomita-4", archive, "--out", tmp_path / "marks.csv")
    downloaded = Path(download.value.path()).read_text("utf-8-sig")
    assert downloaded == (tmp_path / "marks.csv").read_text("utf-8-sig")
    assert "'=<b>Zed/answer.txt" in [row[0] for row in csv.reader(downloaded.splitlines())]


def test_minimise_keeps_a_locked_transition_says_what_it_did_and_is_undone(visit):
    ring = [[source, "0", "0", target] for source, target in ("AB", "BC", "CA")]
    start = json.dumps({"kind": "mealy", "states": ["A", "B", "C"], "edges": ring, "locked": [["A", "0"]]})
    page = visit(f"playground?data=task:0&editing=true&start={quote(start)}")
    page.get_by_role("button", name="Minimise").click()
    expect(page.locator(".lab-hint")).to_have_text(
        "From 3 states to 2. Merged states that answer alike: C into A. Without the locks, 1 state would do."
    )
    expect(state(page, "C")).to_have_count(0)
    expect(page.locator(".lab-locked")).to_have_count(1)
    press(page, "Undo")
    expect(state(page, "C")).to_have_count(1)


def test_a_student_is_not_offered_minimise(visit):
    page = visit("exercises")
    expect(page.get_by_role("button", name="Check my machine")).to_be_visible()
    expect(page.get_by_role("button", name="Minimise")).to_have_count(0)
