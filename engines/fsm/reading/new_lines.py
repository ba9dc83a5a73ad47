"""New inputs in lines of text: one to a line, each above its output, or each with its label."""

from collections.abc import Sequence
from itertools import islice

from engines.errors import InputError
from engines.files.cells import FIRST_LINES, CellValue, cell_text, first_lines, lines_of, most
from engines.files.formats.labelled_lines import PREFIX
from engines.files.options import NO_COLUMN
from engines.files.questions import PossibleAnswer, Question
from engines.files.report import Report
from engines.files.table import Table
from engines.fsm.model.symbols import WrittenPair
from engines.fsm.reading.new_inputs import Alphabets, NewInputs, row_by_row
from engines.fsm.reading.rewrites import has_arrows, parting_of, rewrites_in_lines
from engines.fsm.reading.trace_lines import each_pair, is_in_twos, labelled_form, labelled_in_lines, pairs_in_lines


def one_to_a_line(name: str, text: str, alphabets: Alphabets) -> NewInputs:
    """A blank line is the empty input."""
    lines = list(lines_of(text))
    table = Table.of_texts(name, {"input": lines}, range(1, len(lines) + 1))

    def cell(line: str) -> CellValue:
        return alphabets.cell(line[prefix.end() :] if (prefix := PREFIX.match(line)) else line)

    given = (alphabets.plain_input(line) or cell(line) for line in lines)
    return NewInputs(table, row_by_row(table, alphabets, given, None))


def with_answers(
    name: str, text: str, alphabets: Alphabets, outputs: str, is_test: bool, report: Report
) -> NewInputs | None:
    """Labelled strings or pairs of lines; None if the text is neither. `outputs` is as in `TraceOptions`.

    A test must have answers, so there lines that could be pairs are pairs.
    """
    lines = first_lines(text)
    is_marked = any(prefix and prefix.lastgroup == "output" for prefix in map(PREFIX.match, lines))
    if alphabets.kind.rewrites and _are_rewritten(text, alphabets, is_test or is_marked or outputs != "auto"):
        return _of_pairs(name, rewrites_in_lines(name, text, report), alphabets, "output", "each pair")
    if alphabets.kind.rewrites:
        return None
    if is_marked or outputs != "auto":
        form = labelled_form(text) if outputs == "labels" else None
    else:
        form = None if most(map(alphabets.reads, lines)) else labelled_form(text)
    if form:
        pairs = labelled_in_lines(name, text, form, report, keep_all=True)
        return _of_pairs(name, pairs, alphabets, "label", "each line's label")
    if is_marked or outputs != "auto" or _are_pairs(name, text, alphabets, is_test, report):
        return _of_pairs(name, pairs_in_lines(name, text, report), alphabets, "output", "every second line")
    return None


def _are_rewritten(text: str, alphabets: Alphabets, is_said: bool) -> bool:
    """Whether the lines hold outputs too. Lengths say nothing here, so it takes a mark that the machine cannot read."""
    if is_said or has_arrows(text):
        return True
    return not most(map(alphabets.reads, first_lines(text))) and parting_of(text, at_spaces=False) is not None


def _of_pairs(name: str, pairs: Sequence[WrittenPair], alphabets: Alphabets, side: str, where: str) -> NewInputs:
    given, expected = [pair.input for pair in pairs], [pair.output for pair in pairs]
    cells = {"input": list(map(cell_text, given)), side: list(map(cell_text, expected))}
    table = Table.of_texts(name, cells, [pair.place.row or 0 for pair in pairs])
    return NewInputs(table, row_by_row(table, alphabets, given, expected), answers_in=where)


def _are_pairs(name: str, text: str, alphabets: Alphabets, is_test: bool, report: Report) -> bool:
    """Whether every second line is the output of the line above it.

    Only the file and the alphabets decide. A machine that chose the reading would choose what it is scored on.
    """
    if alphabets.kind.outputs_on_states:
        return False
    try:
        pairs = list(islice(each_pair(name, text, Report()), FIRST_LINES))
    except InputError:  # the last line is left over
        return False
    seconds = [cell_text(pair.output) for pair in pairs]
    lengths = [len(alphabets.input_in(pair.input)) for pair in pairs]
    are_as_long = [len(alphabets.outputs_in(pair.output)) == each for pair, each in zip(pairs, lengths, strict=True)]
    if not (most(are_as_long) and alphabets.could_give(seconds)):
        return False
    has_sure_output = any(alphabets.writes(line) and not alphabets.reads(line) for line in seconds)
    if is_test or has_sure_output or is_in_twos(text):
        return True

    # Each line could be an input, so only the lengths are left to go by.
    filled = sum(bool(line.strip()) for line in lines_of(text))
    if filled % 2:
        return False
    if len(set(lengths)) == 1 or not all(are_as_long):
        report.note("read as an input each; if every second is an output, start it with Out:", filled)
        return False
    if lengths in (sorted(lengths), sorted(lengths, reverse=True)):  # a list in order of length matches in twos too
        raise Question(
            f"Is every second line of {name} the output of the line above it?",
            [
                PossibleAnswer("output_column", NO_COLUMN, f"No: the lines are {filled:,} inputs"),
                PossibleAnswer("outputs", "symbols", f"Yes: they are {filled // 2:,} inputs, each above its output"),
            ],
        )
    report.note("read as inputs above their outputs; if all are inputs, start each with In:", filled)
    return True
