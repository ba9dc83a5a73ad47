import json

import pytest
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from benchmarks.support.driving import finish, panel
from tests.browser.actions import choose, drop, enter, enter_privately, navigate, press, tab
from tests.support import topical_corpus

# The .invalid domain never resolves, and the `visit` fixture stops and reports any request for it.
MARKUP = ["![a](//x.invalid/a)", "<img src=//x.invalid>", "$x$", "**b** :smile:"]


def assert_inert(page):
    expect(page.locator('img[src*="invalid"], a[href*="invalid"], .katex')).to_have_count(0)


def test_markup_in_symbols_is_shown_literally(visit):
    page = visit("playground")
    enter(page, "Input and output lines", f"{json.dumps(MARKUP)}\n{json.dumps(MARKUP[::-1])}")
    finish(page)
    for name in ("machine", "timeline", "tape", "tensors"):
        for text in MARKUP:
            expect(panel(page, name)).to_contain_text(text[:18])  # an axis cuts a long name short
    enter(page, "Input and output lines", f"{json.dumps(MARKUP)}\n{json.dumps(MARKUP[:1])}")
    expect(page.get_by_text("the input has 4 symbols but the output has 1")).to_be_visible()
    assert_inert(page)


def test_markup_in_words_labels_and_file_names_is_shown_literally(visit):
    corpus, name = topical_corpus(60), "![a](x.invalid) <b>$x$.jsonl"
    labels = dict(zip(corpus.balance, MARKUP, strict=False))
    rows = (
        json.dumps({"text": f"{MARKUP[0]} {text}", "label": labels[label]})
        for text, label in zip(corpus.texts, corpus.labels, strict=True)
    )
    page = visit("classifier?data=upload")
    drop(page, name, "\n".join(rows).encode())
    finish(page)
    expect(page.get_by_text(f"{name}: 60 documents")).to_be_visible()
    tab(page, "Explain a document")
    enter_privately(page, "Document", f"{MARKUP[0]} $x$ cow")
    for text in labels.values():
        expect(panel(page, "explanation")).to_contain_text(text)
    tab(page, "Mistakes")
    for text in labels.values():
        expect(panel(page, "confusion")).to_contain_text(text)
    choose(page, "Class", "$x$")
    press(page, "Keep")
    expect(page.get_by_text(f"statelab tm train '{name}'")).to_be_visible()
    press(page, "Pin for comparison")
    expect(page.get_by_text("Pinned.")).to_be_visible()
    assert_inert(page)
    page.keyboard.press("Escape")
    navigate(page, "Compare and reopen")
    expect(page.locator(".lab-tall")).to_contain_text(name)
    assert_inert(page)
    navigate(page, "Data")
    expect(page.locator(".lab-set")).to_contain_text(name)
    for text in labels.values():
        expect(panel(page, "rows")).to_contain_text(text)
        expect(panel(page, "figure-0")).to_contain_text(text)
    assert_inert(page)

    page = visit("words?word=" + MARKUP[0])
    expect(page.get_by_role("alert")).to_contain_text(MARKUP[0])
    assert_inert(page)


def test_a_link_cannot_make_the_server_read_a_path(visit, corpus_file):
    page = visit(f"classifier?data=upload&corpus_file={corpus_file}")
    expect(page.get_by_text(f"This run needs the file {corpus_file}")).to_be_visible()
    page = visit(f"words?data={corpus_file}")
    expect(page.get_by_text("The link was not followed in full")).to_be_visible()


def test_a_link_cannot_ask_for_more_memory_than_the_limit(visit):
    expect(visit("classifier?clauses=100000&features=1000000").get_by_role("alert")).to_contain_text(
        "Lower the clauses"
    )


def test_the_live_connection_needs_a_visitors_token(server):
    address = server.url.replace("http", "ws") + "/lab/live/guess"
    with connect(address, proxy=None) as socket, pytest.raises(ConnectionClosed, match="4404"):
        socket.recv()


def test_a_brief_disconnect_loses_nothing(visit):
    page = visit("")
    page.add_init_script("""window.sockets = [];
        WebSocket = class extends WebSocket { constructor(...given) { super(...given); sockets.push(this); } };""")
    page.goto(page.url.rstrip("/") + "/playground")
    finish(page)
    page.evaluate("sockets.splice(0).forEach(socket => socket.close())")
    page.wait_for_function("sockets.filter(socket => socket.readyState === 1).length === 2")
    press(page, "Step back")
    expect(page.locator(".lab-transport")).to_contain_text("step 399 of 400")
