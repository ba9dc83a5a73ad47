"""Cutting text into symbols: characters, words, or items between commas."""

import unicodedata
from bisect import bisect
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from engines import limits
from engines.errors import InputError
from engines.files.cells import CellValue, Null, as_list_if_written_so
from engines.files.questions import PossibleAnswer, Question
from engines.fsm.model.kinds import MEALY, TRANSDUCER, MachineKind, Symbols, UnequalLengths
from engines.fsm.model.traces import Place, Trace, check_pair

Cutter = Callable[[str], Symbols]

EMPTY_STRING = ("", "ε", "ϵ", "λ", '""')  # the ways to write it
EMPTY_LIST = "[]"  # the empty string where strings are written as lists; elsewhere two brackets
UNKNOWN = "?"  # an output in text
REWRITING = PossibleAnswer(
    "kind", TRANSDUCER.name, "Learn to rewrite: an output may be longer or shorter than its input"
)

_SAMPLE_CHARACTERS = 400_000
_PAIRS_COMPARED = 1000


class WrittenPair(NamedTuple):
    """An input and its output as a file holds them: each is text that is still to be cut, or a list of symbols."""

    input: CellValue
    output: CellValue
    place: Place
    where: str  # the place, to start a message with


def joined(parts: Sequence[str]) -> str:
    """The one symbol that several columns form, such as `0+1`. It is unknown if any part is."""
    return Null() if Null in map(type, parts) else "+".join(parts)


# Each cutter stops one symbol past the limit, so that a huge line costs little to refuse.
def characters(text: str) -> Symbols:
    """Each character is a symbol, spaces included."""
    return tuple(text[: limits.TRACE_LENGTH + 1])


def words(text: str) -> Symbols:
    """Spaces part the symbols."""
    return tuple(text.split(maxsplit=limits.TRACE_LENGTH))


def between_commas(text: str, mark: str = ",") -> Symbols:
    """Commas, or another mark, part the symbols."""
    return tuple(word.strip() for word in text.split(mark, limits.TRACE_LENGTH))


def typed_cell(cell: CellValue) -> CellValue:
    """What a person means by typed text: no spaces at its ends, accents joined to their letters, `["a"]` a list."""
    if not isinstance(cell, str):
        return cell
    written = as_list_if_written_so(cell.strip())
    return unicodedata.normalize("NFC", written) if isinstance(written, str) else written


def cut_all(pairs: Sequence[WrittenPair], symbols: str) -> Iterator[Trace]:
    """Each pair cut into symbols, all in the same way. Inputs and outputs may still differ in length."""
    cut_input, cut_output = _choose_cutters(pairs, symbols)
    for pair in pairs:
        given = cut_input(pair.input) if isinstance(pair.input, str) else pair.input
        expected = cut_output(pair.output) if isinstance(pair.output, str) else pair.output
        yield Trace(given, expected)


def to_traces(pairs: Sequence[WrittenPair], symbols: str) -> list[Trace]:
    """Cut and check the pairs. `symbols` is "character", "word" or "auto".

    An output is unknown where a list has null, or where text has `?` although no input does.
    """
    try:
        traces = checked(pairs, cut_all(pairs, symbols))
    except UnequalLengths as problem:
        raise Question(f"{problem} {_on_lengths(pairs[:_PAIRS_COMPARED], symbols)}", [REWRITING]) from problem
    is_a_symbol = any(UNKNOWN in trace.input for trace in traces)
    marks = (None if is_a_symbol or isinstance(pair.output, tuple) else UNKNOWN for pair in pairs)
    return [
        Trace(given, tuple(None if isinstance(output, Null) or output == mark else output for output in expected))
        for mark, (given, expected) in zip(marks, traces, strict=True)
    ]


def _on_lengths(pairs: Sequence[WrittenPair], symbols: str) -> str:
    """Whether an output of another length is more likely a slip, or the point of the examples."""
    gaps = [abs(len(given) - len(expected)) for given, expected in cut_all(pairs, symbols)]
    misfits = len(gaps) - gaps.count(0)
    if 5 * misfits <= len(gaps) or (misfits == 1 and max(gaps) == 1):
        return "This may be a slip. Or is the length meant to change?"
    return "The lengths differ in other examples too: are they meant to?" if misfits > 1 else "Or is that meant?"


def checked(pairs: Sequence[WrittenPair], cut: Iterable[Trace], kind: MachineKind = MEALY) -> list[Trace]:
    """The traces that were cut from these pairs. The first that is too long, or does not suit `kind`, is refused."""
    traces, total = [], 0
    for pair, trace in zip(pairs, cut, strict=True):
        if len(trace.input) > limits.TRACE_LENGTH:
            raise InputError(f"{pair.where} is over the limit of {limits.TRACE_LENGTH:,} symbols for one trace.")
        if Null in map(type, trace.input):
            raise InputError(f"{pair.where} has null among its inputs. Only an output can be unknown.")
        check_pair(trace.input, trace.output, pair.where, kind)
        total += max(map(len, trace)) if kind.rewrites else len(trace.input)
        check_symbol_count(str(pair.place.file), total)
        traces.append(trace)
    return traces


def check_symbol_count(name: str, count: int) -> None:
    """Refuse traces as soon as they are known to hold too many symbols."""
    if count > limits.TRACE_SYMBOLS:
        raise InputError(f"{name} is over the limit of {limits.TRACE_SYMBOLS:,} symbols. Use fewer traces.")


def _choose_cutters(pairs: Sequence[WrittenPair], symbols: str) -> tuple[Cutter, Cutter]:
    """For inputs and for outputs: the first way under which most inputs are as long as their outputs."""
    if symbols != "auto":
        return (words, words) if symbols == "word" else (characters, characters)
    sample = telling_sample(
        [pair[:2] for pair in pairs if isinstance(pair.input, str) and isinstance(pair.output, str)]
    )
    cells = [cell for pair in sample for cell in pair]

    ways: list[tuple[Cutter, Cutter]] = []
    if any("," in cell for cell in cells) and all(all(between_commas(cell)) for cell in cells):
        ways.append((between_commas, between_commas))
    has_words = any(len(words(cell)) > 1 for cell in cells)
    if has_words and not _is_prose_mapped_by_letter(sample):
        ways.append((words, words))
    ways.append((characters, characters))
    if has_words:
        ways += [(words, characters), (characters, words)]

    return max(ways, key=lambda way: sum(len(way[0](given)) == len(way[1](expected)) for given, expected in sample))


def telling_sample(texts: Sequence[Any]) -> list[Any]:
    """Enough strings, or pairs of them, to tell how all are cut. Those that hold a separator come first."""
    ordered = sorted(texts, key=lambda text: not any(mark in "".join(text) for mark in " ,;|\t"))
    return ordered[: bisect(list(accumulate(len("".join(text)) for text in ordered)), _SAMPLE_CHARACTERS) + 1]


def _is_prose_mapped_by_letter(texts: Sequence[tuple[str, str]]) -> bool:
    """As in "hi there" → "Hi There": words of several lengths, whose letters only change case. A space is a symbol."""
    word_lengths = {len(word) for given, _ in texts for word in words(given)}
    return len(word_lengths) > 1 and all(given.lower() == expected.lower() for given, expected in texts)


def parse_symbols(text: str, alphabet: Collection[str]) -> Symbols:
    """One typed sequence, cut the way that finds most of its symbols in `alphabet`."""
    written = as_list_if_written_so(text.strip())
    if isinstance(written, tuple):
        return written
    is_empty = written in EMPTY_STRING or (written == EMPTY_LIST and not {"[", "]"} & set(alphabet))
    if is_empty and written not in alphabet:
        return ()
    ways = [characters(written)] if all(len(symbol) == 1 for symbol in alphabet) else []
    if ways and all(map(alphabet.__contains__, ways[0])):
        return ways[0]  # no other way can find more
    ways += [words(written), *(between_commas(written, mark) for mark in ",;|" if mark in written)]
    return max(ways, key=lambda way: sum(map(alphabet.__contains__, way)) / len(way))


def spelled(symbols: Sequence[str | None]) -> str:
    """Symbols as a person reads them, with ∅ where an output is undefined."""
    shown = ["∅" if symbol is None else symbol for symbol in symbols]
    gap = "" if all(len(symbol) == 1 for symbol in shown) else " "
    return gap.join(shown)


def spelled_input(symbols: Sequence[str | None]) -> str:
    """The same, with ε for the empty string."""
    return spelled(symbols) or "ε"
