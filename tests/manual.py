"""The examples of the manual, as they stand in README.md and docs/."""

import ast
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).parent.parent
PAGES = {path.stem: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]}


class Example(NamedTuple):
    """One line for the shell, one statement of Python, or a whole block in any other language."""

    language: str
    text: str

    @property
    def name(self):
        return self.text.splitlines()[0]


def _in_block(language, block):
    if language == "python":
        return [Example("python", ast.get_source_segment(block, statement)) for statement in ast.parse(block).body]
    if language == "sh":
        return [Example("sh", line) for line in block.replace("\\\n", "").splitlines() if line]
    if language == "console":
        return [Example("sh", line.removeprefix("$ ")) for line in block.splitlines() if line.startswith("$ ")]
    return [Example(language, block)]


def examples_in(markdown):
    """Those in fenced blocks, and the `statelab ...` commands within sentences, in the order of the page."""
    found = []
    for token in MarkdownIt().parse(markdown):
        if token.type in ("fence", "code_block"):
            found += _in_block(token.info, token.content)
        for part in token.children or ():
            if part.type == "code_inline" and part.content.startswith("statelab "):
                found.append(Example("sh", part.content))
    return found


def examples_on(page):
    return examples_in(PAGES[page].read_text(encoding="utf-8"))


def table_on(page, heading):
    """The rows of the table that has this heading. Each cell is the list of its pieces of code."""
    lines = PAGES[page].read_text(encoding="utf-8").splitlines()
    first = lines.index(heading) + 2
    rows = lines[first : lines.index("", first)]
    return [[cell.split("`")[1::2] for cell in row.strip("|").split(" | ")] for row in rows]
