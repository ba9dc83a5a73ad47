"""Data sets: uploaded once, shown as they were read, kept through a reload, and seen by no other tab."""

import re
from urllib.parse import unquote_plus

from playwright.sync_api import expect

from benchmarks.support.driving import finish, panel, settle
from tests.browser.actions import choose, drop, enter, navigate, pin, press, tab
from tests.support import as_csv, fruit_csv, topical_corpus

TOPICS = as_csv(topical_corpus(60)).encode()
HELD_BACK = as_csv(topical_corpus(12)).encode()
MOODS = (
    b"note,mood,desk\n"
    + b"what a fine sunny day it is,glad,east\nthe train was late again,cross,east\n" * 6
    + b",glad,west\n"
)


def data_sets(page):
    return page.locator(".lab-set strong")


def line(page):
    return page.locator(".lab-data-line")


def answer(page, title):
    settle(page)
    page.locator(".lab-answer", has_text=title).click()


def give_role(page, role, column):
    settle(page)
    page.get_by_role("combobox", name=f"{role} column").click()
    page.get_by_role("option", name=column, exact=True).click()
    page.keyboard.press("Escape")


def test_two_corpora_and_a_test_file_are_as_they_were_left_and_nobody_else_sees_them(visit):
    page = visit("data")
    drop(page, "topics.csv", TOPICS)
    tab(page, "Test set")
    page.get_by_role("tabpanel").locator("input[type=file]").set_input_files(
        {"name": "held.csv", "mimeType": "text/csv", "buffer": HELD_BACK}
    )
    expect(page.get_by_text("12 documents in 3 classes.")).to_be_visible()
    drop(page, "moods.csv", MOODS)
    expect(page.get_by_text("which column is the label?")).to_be_visible()
    answer(page, "Label column: desk")
    expect(page.get_by_text("Learning 'desk' from 'note'.")).to_be_visible()
    give_role(page, "Label", "mood")
    expect(panel(page, "rows").locator("th")).to_have_text(["Line", "notetext", "moodlabel", "deskunused"])
    tab(page, "Skipped (1)")
    expect(panel(page, "skipped").locator("td")).to_have_text(["moods.csv", "14", "no text"])
    page.get_by_label("Name", exact=True).fill("My moods")
    page.keyboard.press("Enter")
    expect(data_sets(page)).to_have_text(["topics.csv", "My moods"])

    press(page, "Train a classifier")
    moods = (
        "My moods: 12 documents in 2 classes. Learning 'mood' from 'note'. "
        "Left out: 'desk' (neither text nor label); 1 row (no text)."
    )
    expect(line(page)).to_have_text(moods)
    choose(page, "Data set", "topics.csv")
    expect(line(page)).to_contain_text("Learning 'label' from 'text'. Tested on held.csv, 12 documents")
    finish(page)
    choose(page, "Class", "sea")
    tab(page, "Explain a document")
    press(page, "Edit the document above")
    pin(page)
    document = page.get_by_label("Document", exact=True).input_value()
    link = page.url
    assert "corpus_file=topics.csv" in link
    assert not [text for text in ("sea", document, "label", "mood") if text in unquote_plus(link)]

    page.reload()
    expect(line(page)).to_contain_text("Tested on held.csv")
    expect(page.get_by_label("Document", exact=True)).to_have_value(document)
    choose(page, "Data set", "My moods")
    expect(line(page)).to_have_text(moods)
    navigate(page, "Compare and reopen")
    page.reload()
    expect(page.get_by_text("Pin 1: statelab")).to_be_visible()

    other_tab = page.context.new_page()
    other_tab.goto(link)
    with page.expect_popup() as opened:  # like a duplicated tab, it gets a copy of the first one's storage
        page.evaluate("link => open(link)", link)
    for stranger in (visit(link), other_tab, opened.value):
        expect(stranger.get_by_text("This run needs the file topics.csv")).to_be_visible()
        navigate(stranger, "Data")
        expect(stranger.get_by_text("No data sets yet")).to_be_visible()
        stranger.close()

    navigate(page, "Data")
    press(page, "Delete")
    press(page, "Delete this data set")
    expect(data_sets(page)).to_have_text(["topics.csv"])


def test_typed_examples_outlive_a_reload_until_they_are_deleted(visit):
    page = visit("playground?steps=5")
    box = page.get_by_label("Input and output lines", exact=True)
    enter(page, "Input and output lines", "abab\nxyxy")
    choose(page, "Examples", "Upload or pick traces")
    drop(page, "door.txt", b"open shut open\nok ok ok\nshut open\nno ok\n")
    expect(line(page)).to_contain_text("door.txt: 2 traces")
    page.get_by_text("More examples").click()
    box.fill("open\nok")
    box.press("Control+Enter")
    expect(page.get_by_text("6 symbols;")).to_be_visible()
    page.reload()
    expect(box).to_have_value("open\nok")
    assert "examples" not in page.url
    choose(page, "Examples", "My own examples")
    expect(box).to_have_value("abab\nxyxy")

    navigate(page, "Data")
    press(page, "Delete typed examples")
    press(page, "Delete them from every page")
    expect(page.get_by_role("button", name="Delete typed examples")).to_have_count(0)
    press(page, "Learn a machine")
    expect(box).to_have_value("open\nok")


def test_a_file_dropped_on_the_wrong_page_is_one_click_from_the_right_one(visit):
    page = visit("classifier?data=upload")
    drop(page, "log.csv", b"session,input,output\n1,coin,beep\n1,push,tea\n")
    expect(page.get_by_text("log.csv looks like traces")).to_be_visible()
    press(page, "Learn a machine")
    expect(line(page)).to_contain_text("log.csv: 1 trace with 2 inputs and 2 outputs")


def test_a_misread_table_is_mended_on_the_data_page(visit):
    page = visit("data")
    drop(page, "log.csv", b"who,n,what,got\n" + "".join(f"ann,{n},coin,beep\n" for n in range(30)).encode())
    choose(page, "Kind of data", "Read as traces")
    answer(page, "Input column: what")
    expect(page.get_by_text("which column is the output?")).to_be_visible()
    give_role(page, "Output", "got")
    expect(page.locator(".lab-headline")).to_contain_text("traces with")
    give_role(page, "Session", "who")
    expect(page.locator(".lab-headline")).to_contain_text("1 trace with 1 input and 1 output")


def test_a_table_with_two_possible_labels_is_asked_about_and_an_id_becomes_a_number(visit):
    days = [day * 7 % 60 for day in range(60)]
    rows = "".join(
        f"{day},{day % 11}.5,{'yes' if day > 30 else 'no'},{['east', 'west', 'north'][day % 3]}\n" for day in days
    )
    page = visit("patterns?data=upload")
    drop(page, "trips.csv", f"day,load,late,region\n{rows}".encode())
    expect(page.locator(".lab-answer strong")).to_have_text(
        [f"Label column: {name}" for name in ("late", "region", "load")]
    )
    expect(panel(page, "preview").locator("th")).to_contain_text(["day", "load", "late", "region"])
    answer(page, "late")
    expect(line(page)).to_contain_text("Learning 'late' from 'load', 'region'. Left out: 'day' (an id")
    finish(page)

    press(page, "See how it was read")
    expect(page.get_by_role("combobox", name="Its role")).to_be_visible()
    choose(page, "Its role", "Number")
    expect(panel(page, "rows").locator("th")).to_have_text(
        ["Line", "daynumber", "loadnumber", "latelabel", "regioncategory"]
    )
    press(page, "Learn its rules")
    expect(line(page)).to_have_text("trips.csv: 60 rows in 2 classes. Learning 'late' from 'day', 'load', 'region'.")
    finish(page)
    expect(page.get_by_text(re.compile(r"day [>≤] 3")).first).to_be_attached()


def test_a_table_shows_its_test_set(visit):
    page = visit("data")
    drop(page, "fruit.csv", fruit_csv().encode())
    tab(page, "Test set")
    page.get_by_role("tabpanel").locator("input[type=file]").set_input_files(
        {"name": "held.csv", "mimeType": "text/csv", "buffer": b"fruit,skin,weight,length\nplum,purple,9,3\n"}
    )
    expect(panel(page, "test").locator("td")).to_have_text(["2", "plum", "purple", "9", "3"])


def test_each_data_set_is_drawn_on_its_own_axes(visit):
    def axes_after(name, content, summary):
        drop(page, name, content)
        expect(page.locator(".lab-headline")).to_contain_text(summary)
        settle(page)
        is_drawn = "node => String(node.querySelector('.lab-plot').data?.[0].x) === String(node.panel.data[0].x)"
        page.wait_for_function(is_drawn, arg=panel(page, "figure-0").element_handle())
        script = "node => ['xaxis', 'yaxis'].map(name => node.querySelector('.lab-plot').layout[name].range)"
        return panel(page, "figure-0").evaluate(script)

    page = visit("data")
    axes_after("few.csv", HELD_BACK, "12 documents")
    (_, most), _ = axes_after("many.csv", as_csv(topical_corpus(900)).encode(), "900 documents")
    assert most >= 300
    _, (bottom, top) = axes_after("plain.txt", b"The room was very clean\nWe could not sleep at all\n", "2 documents")
    assert bottom < top
