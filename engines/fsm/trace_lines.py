"""Traces written as pairs of lines: an input, and its output under it."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from engines.errors import InputError
from engines.files.delimited import lines_of
from engines.files.kinds import INPUT_PREFIX, OUTPUT_PREFIX
from engines.files.report import Report
from engines.fsm.symbols import WrittenPair, check_symbol_count, typed_cell
from engines.fsm.traces import Place

_PREFIX = re.compile(rf"\s*(?:(?P<input>{INPUT_PREFIX})|(?P<output>{OUTPUT_PREFIX}))\s*:", re.IGNORECASE)
_COMMENT = re.compile(r"# |```\w*$")


class _Line(NamedTuple):
    number: int
    side: str | None  # "input" or "output", if a prefix such as "In:" says so
    content: str


def pairs_in_lines(name: str, text: str, report: Report) -> list[WrittenPair]:
    """Blank lines are free. `# ` starts a comment, and a bare line above an `In:` is a title."""
    pairs: list[WrittenPair] = []
    waiting: _Line | None = None  # an input whose output comes next
    end = _Line(0, None, "")
    for line, following in pairwise(chain(_filled_lines(text), [end])):
        due = "output" if waiting else "input"
        if not waiting and not line.side and (_COMMENT.match(line.content) or following.side == "input"):
            report.skip(name, line.number, "a title or comment")
        elif line.side not in (None, due):
            raise InputError(
                f"{name}, line {line.number}: an {due} should come here. Put each output right under its input."
            )
        elif waiting:
            given, expected = typed_cell(waiting.content), typed_cell(line.content)
            where = f"{name}, lines {waiting.number} and {line.number}"
            pairs.append(WrittenPair(given, expected, Place(name, waiting.number), where))
            check_symbol_count(name, len(pairs))
            waiting = None
        else:
            waiting = line
    if waiting:
        raise InputError(f"{name}, line {waiting.number}: this input has no output. Add the output on the next line.")
    return pairs


def _filled_lines(text: str) -> Iterator[_Line]:
    for number, line in enumerate(lines_of(text), start=1):
        if prefix := _PREFIX.match(line):
            yield _Line(number, prefix.lastgroup, line[prefix.end() :].strip())
        elif line.strip():
            yield _Line(number, None, line.strip())
