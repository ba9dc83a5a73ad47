"""Cutting text into events: characters, words, or the items between some mark."""

import re
from collections.abc import Collection, Sequence

from engines.files.cells import CellValue, looks_categorical, most, tidy
from engines.files.questions import PossibleAnswer, Question
from engines.fsm.model.symbols import EMPTY_LIST, EMPTY_STRING, typed_cell
from engines.sequences.reading.options import MARKS, Events
from engines.settings import AUTO
from engines.wording import quoted, shortened

CHARACTER, WORD = "character", "word"
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 2000, 2000  # and of each line
_BRACKETED = re.compile(r"\[[^][]*\]")  # a list without quotes: [E5,E22]


def cut(text: str, way: str) -> list[str]:
    """`way` is a choice of the option `symbols`. Empty items, such as a spreadsheet pads its rows with, are dropped."""
    if way == CHARACTER:
        return list(text)
    if way == WORD:
        return text.split()
    if way == "comma" and _BRACKETED.fullmatch(text):
        text = text[1:-1]
    items = (item.strip() for item in MARKS[way].split(text))
    return [_unquoted(item) for item in items if item]


def _unquoted(item: str) -> str:
    return item[1:-1] if len(item) > 2 and item[0] == item[-1] == '"' else item


def _holds_a_gap(text: str, way: str) -> bool:
    return len(text.split()) > 1 if way == WORD else bool(MARKS[way].search(text))


def likely_ways(texts: Sequence[str]) -> list[str]:
    """The one way to cut these texts; or the two that are plausible, the likelier first.

    A mark parts events if most texts have it, and what stands between repeats. If neither is so, it is a character
    like any other, as the space in a few of a list of names is.
    """
    holding = {way: sum(_holds_a_gap(text, way) for text in texts) for way in (*MARKS, WORD)}
    common = [way for way, count in holding.items() if 2 * count > len(texts)]
    plausible = common or [way for way, count in holding.items() if count]

    def repeats(way: str) -> bool:
        items = [item for text in texts for item in cut(text, way)]
        return looks_categorical(items) or all(len(item) == 1 or item.isdecimal() for item in items)

    repeating = next(filter(repeats, plausible), None)
    if common:
        return [repeating] if repeating else [common[0], CHARACTER]
    return [repeating, CHARACTER] if repeating else [CHARACTER]


def way_to_know(texts: Sequence[str], known: Collection[str]) -> str:
    """The way that gives most texts of only `known` events, and then the largest share of known events."""

    def fit(way: str) -> tuple[int, float]:
        are_known = [[event in known for event in cut(text, way)] for text in texts]
        return sum(map(all, are_known)), sum(map(sum, are_known)) / max(sum(map(len, are_known)), 1)

    has_spaces = any(" " in event for event in known)
    ways = [*MARKS, WORD] if has_spaces else [WORD, *MARKS]
    if all(len(event) == 1 for event in known):
        ways.insert(len(ways) if most(_holds_a_gap(text, WORD) for text in texts) and not has_spaces else 0, CHARACTER)
    return max(ways, key=fit)


def choose_way(name: str, texts: Sequence[str], known: Collection[str] | None, may_ask: bool = True) -> str:
    """From texts all over the file. With `known` events nothing is in doubt."""
    sample = [text[:_SAMPLE_CHARACTERS] for text in texts[:: len(texts) // _SAMPLE_LINES + 1]]
    if known is not None:
        return way_to_know(sample, known)
    ways = likely_ways(sample)
    if len(ways) == 1 or not may_ask:
        return ways[0]
    example = next(text for text in sample if _holds_a_gap(text, ways[0]))
    starts = {way: quoted(shortened(event, 24) for event in cut(example, way)[:5]) for way in ways}
    answers = [PossibleAnswer("symbols", way, f"A sequence then starts {start}") for way, start in starts.items()]
    raise Question(f"{name}: what is one event in {shortened(example, 60)!r}?", answers)


def cut_cells(
    name: str, cells: Sequence[CellValue], symbols: str, known: Collection[str] | None, may_ask: bool = True
) -> tuple[list[Events], str]:
    """Each cell's events, and the way in which the texts among them were cut. `ε` and `[]` have no events."""
    empty = {*EMPTY_STRING, EMPTY_LIST}.difference(known or ())
    written = [() if cell in empty else cell for cell in map(typed_cell, cells)]
    texts = [cell for cell in written if isinstance(cell, str)]
    way = choose_way(name, texts, known, may_ask) if symbols == AUTO and texts else symbols
    sequences = [cut(cell, way) if isinstance(cell, str) else list(filter(None, cell)) for cell in written]
    if way == CHARACTER and len(texts) == len(written):
        return list(sequences), way
    spelling = {event: tidy(event) or event for event in set().union(*sequences)}  # and one object for each event
    return [[spelling[event] for event in events] for events in sequences], way


def in_words(way: str) -> str:
    """Completes "a sequence on each line, ..."."""
    if way == AUTO:
        return "as a list of events"
    return f"each {way} an event" if way in (CHARACTER, WORD) else f"cut into events at each {way}"


def cut_start(text: str, known: Collection[str]) -> list[str]:
    """What someone types for a machine that knows these events. Events of several words need no commas between them."""
    [events], way = cut_cells("", [text], AUTO, frozenset(known))
    if way == CHARACTER or set(events) <= set(known):
        return list(events)
    longest_first = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
    return re.findall(rf"(?<![^\s,])(?:{longest_first}|[^\s,]+)(?![^\s,])", tidy(text)) if known else list(events)
