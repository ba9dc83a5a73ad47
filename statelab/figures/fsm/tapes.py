"""What a hard machine answers: tapes, and pass or fail."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise

from engines.fsm.analysis.scoring import held_out_indices
from engines.fsm.analysis.verdict import Verdict
from engines.fsm.examples.corrections import Correction
from engines.fsm.model.compare import in_words
from engines.fsm.model.kinds import Answer, Symbols
from engines.fsm.model.machine import Machine
from engines.fsm.model.symbols import spelled, spelled_input
from engines.fsm.model.traces import Trace, Traces
from engines.fsm.snapshot import FsmSnapshot
from engines.wording import counted
from statelab.figures.film import MOST_FRAMES, Still
from statelab.figures.fsm.alignment import pieces
from statelab.figures.fsm.diagrams.of_machines import is_busy
from statelab.figures.fsm.machines import hard, path_taken
from statelab.figures.panel import Html, Panel, marked_if, notice, table, tag, text_panel

_MOST_ROWS = 200
_MOST_TAPES = 6
_TAPE_LETTERS = 64  # that fit across a GIF
_PRODUCED = "“Produced” is the machine's answer; a wrong one is struck out."
_REWRITTEN = "Under each symbol is what the machine wrote on reading it; a dot is nothing."
_UNDEFINED = "∅ means that it has no answer there."
_PRODUCED_SO_FAR = "“Produced” is the answer of the states kept so far."
_NOT_YET = "∅ means that the example has left the kept states, for the rest of the tree."


def _row(name: str, cells: Iterable[Html]) -> Html:
    return tag("tr", tag("th", name, scope="row"), list(islice(cells, _MOST_ROWS)))


def _tape(*rows: Html) -> Html:
    return tag("div.lab-scroll", tag("table.lab-tape", rows), tabindex=0)


def _cells(symbols: Sequence[str | None], at: int | None = None) -> Iterator[Html]:
    return (tag(marked_if(t == at, "td", "lab-here"), spelled([symbol])) for t, symbol in enumerate(symbols))


def pick_button(text: str, pick: object, element: str = "button", hint: str | None = None) -> Html:
    """A click sends `pick` to the page."""
    return tag(element, text, title=hint, aria_label=hint, data_pick=json.dumps(pick))


def _output(symbol: str | None, example: int, position: int, change_to: str | None) -> object:
    """A click sends the page a correction, if there is an output to change to."""
    if change_to is None:
        return spelled([symbol])
    words = f"Example {example + 1}, output {position + 1}: change to {change_to}"
    return pick_button(spelled([symbol]), Correction(example, position, change_to), "button.lab-correct", words)


def _produced(machine: Machine, given: Symbols, is_part: bool) -> Answer:
    """As far as a tape shows it. A machine that `is_part` of a tree does not reject a string that leads out of it."""
    if not machine.kind.answers_whole:
        return machine.answer(given[:_MOST_ROWS])
    return (None,) if is_part and len(machine.walk(given)) < len(given) else machine.answer(given)


def _on_no_answer(machine: Machine, traces: Traces, shown: Iterable[int], is_part: bool) -> str:
    """What ∅ means, if the tapes of these examples have one."""
    if any(None in _produced(machine, traces.pairs[index].input, is_part) for index in shown):
        return _NOT_YET if is_part else _UNDEFINED
    return ""


def _output_rows(machine: Machine, traces: Traces, index: int, is_part: bool) -> tuple[list[Html], list[Html]]:
    """The cells of an example's wanted outputs, and of those produced.

    A click on a wanted output changes it to the next in the alphabet, and one on a wrong output takes it as right.
    """
    given, expected = traces.pairs[index]
    has_label = traces.kind.outputs_on_states
    following: dict[str | None, str] = dict(pairwise((*traces.outputs, traces.outputs[0])))
    wanted, produced = [], []
    for t, symbol in enumerate(_produced(machine, given, is_part)):
        timestep = len(given) + 1 if has_label else t + 1
        is_wrong = expected[t] not in (symbol, None) and not (is_part and symbol is None)
        to_next = _output(expected[t], index, t, following.get(expected[t], traces.outputs[0]))
        to_this = _output(symbol, index, t, symbol if is_wrong else None)
        wanted.append(tag("td", to_next, data_timestep=timestep))
        produced.append(tag(marked_if(is_wrong, "td", "lab-wrong"), to_this, data_timestep=timestep))
    return wanted, produced


def _piece(written: Symbols | None) -> str:
    return "∅" if written is None else spelled(written) or "·"


def _rewriting_tape(machine: Machine, traces: Traces, index: int) -> Html:
    """Nobody says which input the wanted symbols belong to, so they share a cell.

    What is produced is struck out from where it goes wrong, and a click on that takes the whole of it as right.
    """
    given, expected = traces.pairs[index]
    written, answer = pieces(machine, given), machine.answer(given)
    read = [tag("td", symbol, data_timestep=t) for t, symbol in enumerate(given, start=1)]
    read.append(tag("td.lab-end", "end", data_timestep=len(given) + 1))
    change_to = None if None in answer else spelled_input(answer)
    produced, length, is_wrong = [], 0, False
    for t, piece in enumerate(written, start=1):
        due = expected[length:] if t == len(written) else expected[length : length + len(piece or ())]
        is_wrong, length = is_wrong or piece != due, length + len(piece or ())
        cell: object = _piece(piece)
        if is_wrong and change_to:
            hint = f"Example {index + 1}: change the output to {change_to}"
            cell = pick_button(_piece(piece), Correction(index, 0, change_to), "button.lab-correct", hint)
        produced.append(tag(marked_if(is_wrong, "td", "lab-wrong"), cell, data_timestep=t))
    wanted = tag("td.lab-whole", spelled_input(expected), colspan=min(len(written), _MOST_ROWS))
    return _tape(_row("input", read), _row("produced", produced), _row("wanted", [wanted]))


def _example_tape(machine: Machine, traces: Traces, index: int, is_part: bool) -> Html:
    """A label stands in a column of its own, after the string."""
    if traces.kind.rewrites:
        return _rewriting_tape(machine, traces, index)
    given = traces.pairs[index].input
    read = [tag("td", spelled([symbol]), data_timestep=t) for t, symbol in enumerate(given[:_MOST_ROWS], start=1)]
    wanted, produced = _output_rows(machine, traces, index, is_part)
    if traces.kind.outputs_on_states:
        read = read[: _MOST_ROWS - 1]
        blanks = [tag("td", data_timestep=t) for t in range(1, len(read) + 1)]
        read.append(tag("td.lab-end", "end" if len(read) == len(given) else "… end", data_timestep=len(given) + 1))
        wanted, produced = blanks + wanted, blanks + produced
    return _tape(_row("input", read), _row("wanted", wanted), _row("produced", produced))


def _name(traces: Traces, index: int, held_out: Collection[int]) -> str:
    known_as = str(traces.place(index)) or f"example {index + 1}"
    return f"{known_as} (held out)" if index in held_out else known_as


def examples(
    machine: Machine, traces: Traces, first: Iterable[int] = (), held_out: Collection[int] = (), is_part: bool = False
) -> Panel:
    """Wanted against produced for a few examples, those numbered in `first` before the others."""
    shown = list(dict.fromkeys([*first, *range(min(len(traces), _MOST_TAPES))]))[:_MOST_TAPES]
    has_labels = traces.kind.outputs_on_states

    def tape(index: int) -> list[Html]:
        heading = tag("p.lab-small", _name(traces, index, held_out)) if len(traces) > 1 else Html()
        return [heading, _example_tape(machine, traces, index, is_part)]

    def labelled_row(index: int) -> list[object]:
        cells = chain(*_output_rows(machine, traces, index, is_part))
        return [spelled_input(traces.pairs[index].input[:_MOST_ROWS]), *cells]

    more, on_no_answer = len(traces) - len(shown), _on_no_answer(machine, traces, shown, is_part)
    return text_panel(
        table(("String", "Label", "Machine"), map(labelled_row, shown)) if has_labels else map(tape, shown),
        tag("p", f"and {counted(more, 'more example')}") if more else None,
        tag("p.lab-small", on_no_answer) if on_no_answer else None,
    )


def followed(snapshot: FsmSnapshot, traces: Traces, index: int) -> Panel:
    """The one example that the other figures follow, with buttons that lead to its neighbours."""
    title, note, buttons = "The example", "", []
    if len(traces) > 1:
        title = f"Example {index + 1:,} of {len(traces):,}"
        is_held_out = index in held_out_indices(traces, snapshot.config.validation)
        note = ", ".join(filter(None, (str(traces.place(index)), "held out of training" if is_held_out else "")))
        buttons = [
            pick_button(sign, {"example": (index + move) % len(traces) + 1}, hint=hint)
            for sign, move, hint in (("‹", -1, "Previous example"), ("›", 1, "Next example"))
        ]
    machine, is_part = snapshot.machine, snapshot.is_mid_merging
    hint = _on_no_answer(machine, traces, [index], is_part) or "Point at a column."
    words = _REWRITTEN if machine.kind.rewrites else f"{_PRODUCED_SO_FAR if is_part else _PRODUCED} {hint}"
    panel = text_panel(
        tag("div.lab-head", tag("span.lab-title", title), tag("span.lab-note", note), buttons),
        _example_tape(machine, traces, index, is_part),
        tag("p.lab-what-to-see", words),
    )
    return panel | {"path": path_taken(snapshot, traces.pairs[index].input[:_MOST_ROWS])}


def outputs(snapshot: FsmSnapshot, traces: Traces, verdict: Verdict | None) -> Panel:
    """A run's `examples`: once there is a verdict, those with suspects first."""
    suspected = [suspect.mismatch.trace - 1 for suspect in verdict.suspects] if verdict else []
    held_out = held_out_indices(traces, snapshot.config.validation)
    return examples(snapshot.machine, traces, suspected, held_out, snapshot.is_mid_merging)


def _written_so_far(machine: Machine, given: Symbols, position: int) -> list[str]:
    """For each of the symbols that have been read. A transducer also writes at the end, once all have been."""
    if not machine.kind.rewrites:
        return [spelled([output]) for _, output in machine.steps(given[:position])]
    return list(map(_piece, pieces(machine, given)[: position + 1 if position == len(given) else position]))


def _rewriting_trial(machine: Machine, given: Symbols, position: int) -> Panel:
    """The whole answer is said at once, wherever the tape stands."""
    taken, answer = machine.walk(given), machine.answer(given)
    if len(taken) < len(given):
        state = taken[-1].target if taken else machine.start
        words = notice(f"Undefined: state {state} has no arrow for {given[len(taken)]!r}.", "warning")
    elif given:
        new = [symbol for symbol in given if symbol not in machine.inputs]
        on_new = f" No example has {new[0]!r}, so it takes the arrows marked “other”." if new else ""
        words = tag("p", tag("code", spelled(given)), " becomes ", tag("code", spelled_input(answer)), f".{on_new}")
    else:
        words = tag("p", f"At the start, in state {machine.start}.")
    written = _written_so_far(machine, given, position) if given else []
    read = [*_cells(given, position - 1), tag("td.lab-end", "end")]
    produced = _cells([*written, *[""] * (len(read) - len(written))], position - 1)
    return text_panel(_tape(_row("input", read), _row("produced", produced)), words)


def trial(machine: Machine, given: Symbols, position: int) -> Panel:
    """The tape after `position` symbols."""
    if machine.kind.rewrites:
        return _rewriting_trial(machine, given, position)
    taken = machine.walk(given[:position])
    state = taken[-1].target if taken else machine.start
    if len(taken) < position:
        result = "the string is rejected" if machine.kind.accepts else "there is no answer from here on"
        words = notice(f"Undefined: no example took {given[len(taken)]!r} in state {state}, so {result}.", "warning")
    elif machine.kind.outputs_on_states:
        result = machine.kind.does(in_words(given[:position]), spelled([machine.answer_of[state]]))
        words = tag("p", f"In state {state}: {result}.")
    elif taken:
        source, symbol, output, _ = taken[-1]
        words = tag("p", f"State {source} read {symbol!r}, wrote {spelled([output])!r} and went to {state}.")
    else:
        words = tag("p", f"At the start, in state {state}.")
    after_each = [output for _, output in machine.steps(given[:position])]
    produced = _cells([*after_each, *[""] * (len(given) - position)], position - 1)
    return text_panel(_tape(_row("input", _cells(given, position - 1)), _row("produced", produced)), words)


def trial_diagram(machine: Machine, given: Symbols, position: int) -> Panel:
    taken = machine.walk(given[:position])
    state = taken[-1].target if taken else machine.start
    moved = taken[-1:] if len(taken) == position else []
    focus = (moved[0].source if moved else state) if is_busy(machine) else None
    return hard(machine, focus, [state, *moved], "Current state and edge")


def _tape_lines(machine: Machine, given: Symbols, position: int) -> list[str]:
    """The tape as text, with the symbol just read in brackets. A long one moves along."""
    written = _written_so_far(machine, given, position)
    width = max(map(len, (*given, *written)), default=1)
    cells = max(_TAPE_LETTERS // (width + 2), 1)
    first = max(position - cells, 0)

    def row(symbols: Sequence[str]) -> str:
        shown = list(enumerate(symbols, start=1))[first : first + cells]
        return "".join(f"[{symbol:{width}}]" if t == position else f" {symbol:{width}} " for t, symbol in shown)

    return [f"in  {row(given)}", f"out {row(written)}"]


def trial_film(machine: Machine, given: Symbols) -> Iterator[Still]:
    """From the start, and after each symbol."""
    positions = range(min(len(given) + 1, MOST_FRAMES))
    return (Still(trial_diagram(machine, given, at), _tape_lines(machine, given, at)) for at in positions)


def held_out(machine: Machine, traces: Traces) -> Panel:
    def row(trace: Trace, answer: Answer) -> list[object]:
        both = zip(traces.kind.units(trace.output), traces.kind.units(answer), strict=True)
        passes = all(expected in (produced, None) for expected, produced in both)
        verdict = "✓ pass" if passes else "✗ fail: undefined" if None in answer else "✗ fail"
        return [spelled_input(trace.input), spelled_input(trace.output), spelled_input(answer), verdict]

    rows = [row(trace, machine.answer(trace.input)) for trace in traces.pairs]
    passed = sum(cells[-1] == "✓ pass" for cells in rows)
    return text_panel(
        tag("p.lab-title", f"{passed} of {len(rows)} pass"),
        table(("Input", "Expected", "Produced", "Result"), rows[:_MOST_ROWS]),
    )
