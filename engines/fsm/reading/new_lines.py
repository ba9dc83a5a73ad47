"""New inputs in lines of text: one to a line, each above its output, or each with its label."""

from collections.abc import Callable, Sequence

from engines.errors import InputError
from engines.files.cells import FIRST_LINES, cell_text, first_lines, lines_of, most
from engines.files.formats.labelled_lines import PREFIX
from engines.files.report import Report
from engines.files.table import Table
from engines.fsm.model.kinds import Answer, Symbols
from engines.fsm.model.symbols import WrittenPair, typed_cell
from engines.fsm.reading.new_inputs import Alphabets, NewInputs, row_by_row
from engines.fsm.reading.trace_lines import is_in_twos, labelled_form, labelled_in_lines, pairs_in_lines

Answering = Callable[[Symbols], Answer]


def one_to_a_line(name: str, text: str, alphabets: Alphabets) -> NewInputs:
    """A blank line is the empty input."""
    lines = list(lines_of(text))
    table = Table.of_texts(name, {"input": lines}, range(1, len(lines) + 1))
    given = (typed_cell(line[prefix.end() :] if (prefix := PREFIX.match(line)) else line) for line in lines)
    return NewInputs(table, row_by_row(table, alphabets, given, None))


def with_answers(
    name: str, text: str, alphabets: Alphabets, outputs: str, answer: Answering | None, report: Report
) -> NewInputs | None:
    """Labelled strings or pairs of lines; None if the text is neither. `outputs` is as in `TraceOptions`.

    Without a machine to `answer`, lines that could be pairs are pairs.
    """
    lines = first_lines(text)
    is_marked = any(prefix and prefix.lastgroup == "output" for prefix in map(PREFIX.match, lines))
    if is_marked or outputs != "auto":
        form = labelled_form(text) if outputs == "labels" else None
    else:
        form = None if most(map(alphabets.reads, lines)) else labelled_form(text)
    if form:
        pairs = labelled_in_lines(name, text, form, report, keep_all=True)
        return _of_pairs(name, pairs, alphabets, "label", "each line's label")
    if is_marked or outputs != "auto" or _are_pairs(name, text, alphabets, answer, report):
        return _of_pairs(name, pairs_in_lines(name, text, report), alphabets, "output", "every second line")
    return None


def _of_pairs(name: str, pairs: Sequence[WrittenPair], alphabets: Alphabets, side: str, where: str) -> NewInputs:
    given, expected = [pair.input for pair in pairs], [pair.output for pair in pairs]
    cells = {"input": list(map(cell_text, given)), side: list(map(cell_text, expected))}
    table = Table.of_texts(name, cells, [pair.place.row or 0 for pair in pairs])
    return NewInputs(table, row_by_row(table, alphabets, given, expected), answers_in=where)


def _are_pairs(name: str, text: str, alphabets: Alphabets, answer: Answering | None, report: Report) -> bool:
    """Whether every second line is the output of the line above it.

    Where it could also be an input, blank lines must pair the two, or the machine must mostly give it.
    """
    if alphabets.kind.outputs_on_states:
        return False
    try:
        pairs = pairs_in_lines(name, text, Report())
    except InputError:  # the last line is left over
        return False
    cut = [(alphabets.input_in(pair.input), alphabets.outputs_in(pair.output)) for pair in pairs[:FIRST_LINES]]
    seconds = [cell_text(pair.output) for pair in pairs[:FIRST_LINES]]
    are_as_long = most(len(given) == len(expected) for given, expected in cut)
    if not (are_as_long and alphabets.could_give(seconds)):
        return False
    if answer is None or not all(map(alphabets.reads, seconds)) or is_in_twos(text):
        return True
    if most(answer(given) == expected for given, expected in cut):
        report.note("read as an input above its output, since the machine mostly agrees", len(pairs))
        return True
    if all(len(given) == len(expected) for given, expected in cut):
        report.note("read as an input each; if every second is an output, start it with Out:", 2 * len(pairs))
    return False
