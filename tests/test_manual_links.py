"""Every link within the manual leads to a file, and to a heading if it names one."""

import re
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from tests.manual import PAGES, ROOT

FILES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]


def tokens_of(path):
    return MarkdownIt().enable("table").parse(path.read_text(encoding="utf-8"))


def links_in(path):
    parts = [part for token in tokens_of(path) for part in token.children or ()]
    return [part.attrs.get("href") or part.attrs["src"] for part in parts if part.type in ("link_open", "image")]


def anchors_in(path):
    """As GitHub makes them: lower case, no punctuation, and hyphens for spaces."""
    tokens = tokens_of(path)
    headings = [tokens[place + 1].content for place, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def is_broken(link, page):
    address = urlsplit(link)
    if address.scheme:
        return False
    target = page.parent / unquote(address.path) if address.path else page
    return not target.exists() or bool(address.fragment and unquote(address.fragment) not in anchors_in(target))


@pytest.mark.parametrize("page", FILES, ids=lambda path: path.stem)
def test_links_lead_somewhere(page):
    assert [link for link in links_in(page) if is_broken(link, page)] == []


def test_a_missing_file_picture_or_heading_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# One, `two`\n[a](#one-two) [b](page.md#three) [c](gone.md) ![d](gone.png)", encoding="utf-8")
    assert [link for link in links_in(page) if is_broken(link, page)] == ["page.md#three", "gone.md", "gone.png"]


def test_no_two_pages_share_a_name():
    """Pages are known by their stem, so the examples of one would go untested."""
    assert set(PAGES.values()) == set(FILES) - {ROOT / "CHANGELOG.md"}
