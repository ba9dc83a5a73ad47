"""What a trained machine is to answer: inputs, with or without the right answers.

Training has to guess how text is cut into symbols. Here the machine's own symbols decide.
"""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from engines import limits
from engines.errors import InputError
from engines.files.cells import CellValue, Null, most
from engines.files.formats.labelled_lines import yes_and_no
from engines.files.table import Table
from engines.fsm.model.kinds import ACCEPT, REJECT, Answer, MachineKind, Symbols
from engines.fsm.model.symbols import EMPTY_STRING, UNKNOWN, characters, parse_symbols, typed_cell, words


@dataclass(frozen=True)
class Alphabets:
    """The symbols that a machine reads and writes. `symbols` is "character", "word" or "auto"."""

    kind: MachineKind
    inputs: frozenset[str]
    outputs: frozenset[str]
    symbols: str = "auto"

    @cached_property
    def _outputs_or_unknown(self) -> frozenset[str]:
        return self.outputs | {UNKNOWN}

    @cached_property
    def _letters(self) -> frozenset[str]:
        """The inputs that are ASCII letters or digits, if each input is a character."""
        are_characters = self.symbols != "word" and all(len(symbol) == 1 for symbol in self.inputs)
        return frozenset(each for each in self.inputs if are_characters and each.isascii() and each.isalnum())

    def plain_input(self, line: str) -> Symbols:
        """`input_in`, quickly, for a line with nothing in it to interpret. Any other line gives ()."""
        return characters(line) if self._letters.issuperset(line) and line not in EMPTY_STRING else ()

    def _keeps_spaces(self, alphabet: frozenset[str]) -> bool:
        """Whether spaces are symbols even at the ends, as they are to a transducer that knows them."""
        return self.kind.rewrites and " " in alphabet and all(len(symbol) == 1 for symbol in alphabet)

    def cell(self, written: CellValue) -> CellValue:
        """As `typed_cell`, but with its spaces if they count."""
        typed = typed_cell(written)
        is_exact = isinstance(typed, str) and self._keeps_spaces(self.inputs | self.outputs)
        return unicodedata.normalize("NFC", str(written)) if is_exact else typed

    def _cut(self, cell: CellValue, alphabet: frozenset[str]) -> Symbols:
        if not isinstance(cell, str):
            return cell
        if self.symbols == "auto" and self._keeps_spaces(alphabet):
            return () if cell in EMPTY_STRING else characters(cell)
        if self.symbols == "auto":
            return parse_symbols(cell, alphabet)
        return words(cell) if self.symbols == "word" else characters(cell)

    def input_in(self, cell: CellValue) -> Symbols:
        return self._cut(cell, self.inputs)

    def outputs_in(self, cell: CellValue) -> Answer:
        """None stands for an output that is not known."""
        mark = None if UNKNOWN in self.outputs or self.kind.rewrites else UNKNOWN
        cut = self._cut(cell, self._outputs_or_unknown)
        return tuple(None if isinstance(output, Null) or output == mark else output for output in cut)

    def reads(self, text: str) -> bool:
        """Whether the text is an input made of known symbols."""
        return self.inputs.issuperset(self.input_in(typed_cell(text)))

    def writes(self, text: str) -> bool:
        """Whether the text is made of known outputs."""
        return self.outputs.issuperset(filter(None, self.outputs_in(typed_cell(text))))

    def labels_in(self, cells: Sequence[CellValue]) -> list[str | None]:
        """Each cell as a label that the machine could give, or None. Yes and no are an acceptor's two verdicts."""
        written = [cell if isinstance(cell, str) else " ".join(cell) for cell in cells]
        different = set(written) - {""} - ({UNKNOWN} - self.outputs)
        if self.kind.accepts:
            verdicts = yes_and_no(different - {ACCEPT, REJECT}) or ()
            meanings = dict(zip(verdicts, (ACCEPT, REJECT), strict=False)) | {ACCEPT: ACCEPT, REJECT: REJECT}
            return [meanings.get(label.casefold()) for label in written]
        are_its_own = not different.isdisjoint(self.outputs)
        return [label if are_its_own and label in different else None for label in written]

    def could_give(self, texts: Sequence[str]) -> bool:
        """Whether most of these texts, none of them empty, could be the machine's answers."""
        return most(self.labels_in(texts) if self.kind.outputs_on_states else map(self.writes, texts))


class NewInput(NamedTuple):
    """One input, and where it is written."""

    symbols: Symbols
    expected: Answer | None  # None if the file gives no answer that fits it
    rows: Sequence[int]  # of the table: one row, or in a log a row for each symbol

    @property
    def is_answered(self) -> bool:
        """Whether any of its answer is known. A transducer's may be known to be empty."""
        return self.expected is not None and (not self.expected or any(self.expected))


class NewInputs(NamedTuple):
    """A file's rows as they are written, and the inputs that they hold."""

    table: Table
    inputs: list[NewInput]
    is_log: bool = False
    answers_in: str = ""  # where the file has its answers, if it has any: "the column 'output'"


def row_by_row(
    table: Table, alphabets: Alphabets, given: Iterable[CellValue], expected: Sequence[CellValue] | None
) -> list[NewInput]:
    """Each row is one input. `given` and `expected` have a cell for each."""
    answers: Iterable[Answer | None] = [None] * len(table)
    if expected is not None and alphabets.kind.outputs_on_states:
        answers = ((label,) if label else None for label in alphabets.labels_in(expected))
    elif expected is not None:
        answers = map(alphabets.outputs_in, expected)
    shared = {symbol: symbol for symbol in (*alphabets.inputs, *alphabets.outputs)}  # one text for all its uses
    inputs = []
    for row, (cell, answer) in enumerate(zip(given, answers, strict=True)):
        symbols = alphabets.input_in(cell)
        if len(symbols) > limits.TRACE_LENGTH:
            raise InputError(f"{table.where(row)} is over the limit of {limits.TRACE_LENGTH:,} symbols for one input.")
        fits = answer is not None and (alphabets.kind.answers_whole or 0 < len(answer) == len(symbols))
        inputs.append(NewInput(tuple(map(shared.get, symbols, symbols)), answer if fits else None, (row,)))
    return inputs
