"""Using a page's model on new data gives what the commands give, also once the training data is gone."""

import csv
import io

import pytest
from playwright.sync_api import expect

from benchmarks.support.driving import finish, settle
from tests.browser.actions import drop, press, serious_faults, tab
from tests.support import as_csv, fruit_csv, strings_up_to, topical_corpus

MARKUP = "<img src=x> **wave** ship"
FRUIT = "skin,weight,length,code\n" + "yellow,121,18,00101\nred,150,8.5,=1+1\n\npurple,-1,3,\n" * 4
# Page → its settings, the command, the training file, and new data.
JOBS = {
    "classifier": (
        "epochs=5",
        "tm",
        as_csv(topical_corpus(60)),
        "code,text\n" + "".join(f"0{at},{text}\n" for at, text in enumerate([MARKUP, *topical_corpus(15, 1).texts])),
    ),
    "patterns": ("epochs=5", "tm", fruit_csv(), FRUIT),
    "playground": (
        "recipe=merging",
        "fsm",
        "string,accepted\n" + "".join(f"{each},{each.count('1') % 2 == 0}\n" for each in strings_up_to(4, "01")),
        "code,string\n" + "".join(f"0{at},{at:07b}\n" for at in range(16)),
    ),
}


def downloaded(page, button):
    settle(page)
    with page.expect_download() as download:
        press(page, button)
    return download.value.path().read_bytes()


def answers_to(page, content):
    tab(page, "Use it on new data")
    drop(page, "new.csv", content.encode(), within=page.get_by_role("tabpanel"))
    expect(page.get_by_text("16 rows of new.csv.")).to_be_visible()
    return downloaded(page, "Download all rows (CSV)")


def shown(page, column):
    return page.locator(f".lab-new-rows tbody td:nth-child({column})")


@pytest.mark.parametrize("name", JOBS)
def test_the_download_is_what_the_command_writes_and_again_without_the_training_data(visit, cli, tmp_path, name):
    settings, group, training, new = JOBS[name]
    page = visit(f"{name}?data=upload&{settings}")
    drop(page, "train.csv", training.encode())
    finish(page)
    answers = answers_to(page, new)
    assert "new.csv" not in page.url

    press(page, "Keep")
    expect(page.get_by_text(f"statelab {group} predict run.statelab new.csv")).to_be_visible()
    (saved := tmp_path / "run.statelab").write_bytes(downloaded(page, "Save as .statelab"))
    (tmp_path / "new.csv").write_text(new)
    found = cli(group, "predict", saved, tmp_path / "new.csv", "--out", tmp_path / "out.csv", "--json")
    assert answers == (tmp_path / "out.csv").read_bytes()
    rows = csv.DictReader(io.StringIO(answers.decode("utf-8-sig")))
    labels = [row.get("predicted_label", row.get("predicted_output")) or None for row in rows]
    assert labels == found.get("labels", found.get("outputs"))
    assert len(set(labels)) > 1

    page.close()
    other = visit("compare")
    drop(other, "run.statelab", saved.read_bytes())
    assert answers_to(other, new) == answers

    other.get_by_title("Sort by this column").first.click()
    expect(shown(other, 3)).to_have_text(sorted(filter(None, labels))[:10])
    press(other, "Later rows ›")
    expect(other.get_by_text("11 to 16 of 16")).to_be_visible()
    label = shown(other, 3).first.inner_text()
    shown(other, 1).first.get_by_role("button").click()
    expect(other.locator("[data-panel$=why-0]")).to_contain_text(label)
    assert serious_faults(other) == []


def test_pasted_text_stays_text_and_stays_out_of_the_link(visit):
    page = visit("classifier?data=builtin:artificial&epochs=1")
    finish(page)
    address = page.url
    tab(page, "Use it on new data")
    page.get_by_label("Paste new data").fill(f"{MARKUP}\nmore words")
    press(page, "Get the answers")
    expect(shown(page, 5)).to_have_text([MARKUP, "more words"])
    expect(page.get_by_text("Or drop a file")).to_be_visible()
    assert page.url == address
    press(page, "Forget this data")
    expect(shown(page, 5)).to_have_count(0)
    expect(page.get_by_label("Paste new data")).to_have_value("")


def test_rows_without_labels_among_the_training_data_are_offered_to_the_model(visit):
    page = visit("patterns?data=upload&epochs=5")
    drop(page, "fruit.csv", fruit_csv().encode())
    finish(page)
    drop(
        page,
        "new.csv",
        (
            "length,weight,skin\n" + "".join(f"18.{at},121.{at},yellow\n8.{at},150.{at},red\n" for at in range(12))
        ).encode(),
    )
    expect(page.get_by_text("it has no column 'fruit'")).to_be_visible()
    press(page, "Get the answers from that model")
    expect(shown(page, 3)).to_have_text(["banana", "apple"] * 5)
    press(page, "Back to that model")
    expect(page.locator(".lab-data-line")).to_contain_text("Learning 'fruit'")


def test_a_file_without_labels_says_how_to_get_a_model(visit):
    page = visit("classifier?data=upload")
    drop(page, "new.txt", "\n".join(topical_corpus(9).texts).encode())
    expect(page.get_by_text("you need a model first")).to_be_visible()
