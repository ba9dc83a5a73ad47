"""Traces written in lines: an input with its output under it, or a labelled string on each."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from engines.errors import InputError
from engines.files.cells import first_lines, lines_of, most
from engines.files.formats.labelled_lines import (
    PREFIX,
    LineForm,
    abbadingo,
    form_of,
    signed,
    with_arrow,
    with_label,
    with_signs,
)
from engines.files.questions import PossibleAnswer, Question
from engines.files.report import Report
from engines.fsm.model.symbols import WrittenPair, check_symbol_count, typed_cell
from engines.fsm.model.traces import Place, Trace

COMMENT = re.compile(r"# |```\w*$")
_HOW_TO_WRITE: dict[LineForm, str] = {
    signed: "Start it with + if the string is accepted, or - if it is rejected, and then a space.",
    with_arrow: "Write the string, then ->, then its label.",
    with_label: "Write the string, then its label.",
    abbadingo: "Give a label, a length, and then exactly that many symbols.",
}


class _Line(NamedTuple):
    number: int
    side: str | None  # "input" or "output", if a prefix such as "In:" says so
    content: str


def pairs_in_lines(name: str, text: str, report: Report) -> list[WrittenPair]:
    """Blank lines are free. `# ` starts a comment, and a bare line above an `In:` is a title."""
    pairs: list[WrittenPair] = []
    for pair in each_pair(name, text, report):
        pairs.append(pair)
        check_symbol_count(name, len(pairs))
    return pairs


def each_pair(name: str, text: str, report: Report) -> Iterator[WrittenPair]:
    """The same one by one, for a reader that needs only the first few."""
    waiting: _Line | None = None  # an input whose output comes next
    end = _Line(0, None, "")
    for line, following in pairwise(chain(_filled_lines(text), [end])):
        due = "output" if waiting else "input"
        if not waiting and not line.side and (COMMENT.match(line.content) or following.side == "input"):
            report.skip(name, line.number, "a title or comment")
        elif line.side not in (None, due):
            raise InputError(f"{name}, line {line.number}: an {due} should come here. Put each output under its input.")
        elif waiting:
            given, expected = typed_cell(waiting.content), typed_cell(line.content)
            where = f"{name}, lines {waiting.number} and {line.number}"
            yield WrittenPair(given, expected, Place(name, waiting.number), where)
            waiting = None
        else:
            waiting = line
    if waiting:
        raise InputError(f"{name}, line {waiting.number}: this input has no output. Add the output on the next line.")


def is_in_twos(text: str) -> bool:
    """Whether blank lines part the text into blocks, of which most have two lines."""
    blocks = re.split(r"\n[ \t]*\n", text.strip())
    return len(blocks) > 1 and most(block.strip().count("\n") == 1 for block in blocks)


def check_lines_are_pairs(name: str, text: str, traces: Sequence[Trace]) -> None:
    """Lines of one length and one alphabet may be separate sequences, unless `Out:` or blank lines pair them."""
    inputs, outputs = ({symbol for trace in traces for symbol in trace[side]} for side in range(2))
    are_alike = len({len(trace.input) for trace in traces}) == 1 and 2 * len(inputs & outputs) > len(inputs | outputs)
    if len(traces) > 1 and are_alike and not is_in_twos(text) and not any(map(PREFIX.match, lines_of(text))):
        raise Question(
            f"{name}: is every second line the output of the line above it? If each line is a sequence of its own, "
            "the file lacks the outputs or labels that learning needs.",
            [PossibleAnswer("outputs", "symbols", f"The lines are {len(traces):,} pairs of an input and its output")],
        )


def labelled_form(text: str) -> LineForm | None:
    """How a text labels its strings; None if it holds pairs of lines, or anything else."""
    return form_of([line.strip() for line in first_lines(with_signs(text)) if not COMMENT.match(line)])


def labelled_in_lines(
    name: str, text: str, form: LineForm, report: Report, keep_all: bool = False
) -> list[WrittenPair]:
    """Each line's string, with its label as the output. Blank lines are free, and `# ` starts a comment.

    A string without a label is skipped, unless `keep_all`.
    """
    pairs: list[WrittenPair] = []
    lines = ((number, line.strip()) for number, line in enumerate(lines_of(with_signs(text)), 1) if line.strip())
    counts_are_due = form is abbadingo
    for number, line in lines:
        where, found = f"{name}, line {number}", form(line)
        if COMMENT.match(line):
            report.skip(name, number, "a title or comment")
        elif counts_are_due:
            counts_are_due = False
        elif not found:
            raise InputError(f"{where} is not a labelled string, as the others are. {_HOW_TO_WRITE[form]}")
        elif not (found.label or keep_all):
            report.skip(name, number, "no label")
        else:
            string = tuple(found.string.split()) if form is abbadingo else typed_cell(found.string)
            pairs.append(WrittenPair(string, typed_cell(found.label), Place(name, number), where))
            check_symbol_count(name, len(pairs))
    return pairs


def _filled_lines(text: str) -> Iterator[_Line]:
    for number, line in enumerate(lines_of(text), start=1):
        if prefix := PREFIX.match(line):
            yield _Line(number, prefix.lastgroup, line[prefix.end() :].strip())
        elif line.strip():
            yield _Line(number, None, line.strip())
