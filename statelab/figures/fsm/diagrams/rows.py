"""What a diagram shows, as the rows of a table."""

from engines.fsm.model.machine import Machine
from statelab.figures.fsm.diagrams.diagram import Diagram

END = "(end)"  # in place of an input


def transition_rows(machine: Machine) -> list[list[object]]:
    """A header, and a row for each transition.

    Where states have the outputs, a row's is that of the state it leads to, and the first row is the start.
    A transducer's endings are rows that lead nowhere.
    """
    machine = machine.folded
    rows: list[list[object]] = [["from", "input", "output", "to", "count"]]
    if machine.kind.outputs_on_states:
        rows.append(["", "", machine.answer_of[machine.start], machine.start, ""])
    for edge in machine.transitions:
        output = edge.output if machine.kind.rewrites else machine.step(edge.source, edge.input)[1]
        rows.append([edge.source, edge.input, output, edge.target, machine.times_taken.get(edge)])
    if machine.kind.rewrites:
        rows += [[state, END, output, "", ""] for state, output in machine.output_of.items()]
    return rows if machine.counts else [row[:-1] for row in rows]


def arrow_rows(diagram: Diagram) -> list[list[object]]:
    """A header, and a row for each arrow. The `detail` is what pointing at it says, such as its probability."""
    names = {circle.number: circle.lines[0] for circle in diagram.circles}
    rows: list[list[object]] = [["from", "to", "label", "width", "detail"]]
    for arrow in diagram.arrows:
        rows.append(
            [names[arrow.source], names[arrow.target], "; ".join(arrow.lines), round(arrow.width, 2), arrow.hint]
        )
    return rows
