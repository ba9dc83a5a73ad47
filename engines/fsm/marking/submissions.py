"""What a student wrote or drew, as a machine that can be compared."""

from typing import NamedTuple

from engines.errors import InputError
from engines.fsm.formats.drawing import Drawing, first_choice, to_machine
from engines.fsm.formats.machine_files import read_as_written
from engines.fsm.model.machine import Machine

DETERMINISTIC, NONDETERMINISTIC, REGEX = "deterministic", "nondeterministic", "regex"
IT = "It"  # what the readers' messages call the file, since its row has its name


class Submission(NamedTuple):
    """`states` counts those that were drawn. A regex draws none, so it counts those of its smallest acceptor."""

    machine: Machine
    form: str
    states: int
    notes: tuple[str, ...] = ()

    def noting(self, *notes: str) -> "Submission":
        return self._replace(notes=(*self.notes, *notes))


def of_regex(acceptor: Machine) -> Submission:
    return Submission(acceptor, REGEX, len(acceptor.states))


def of_drawing(drawing: Drawing) -> Submission:
    """A nondeterministic acceptor is judged by the strings that it accepts."""
    machine, drawn = to_machine(IT, drawing), len(drawing.states) - drawing.implied
    if first_choice(drawing):
        return Submission(machine, NONDETERMINISTIC, drawn, (f"Nondeterministic: {_choice_by_name(drawing)}.",))
    return Submission(machine, DETERMINISTIC, drawn)


def _choice_by_name(drawing: Drawing) -> str:
    """With the names that the drawing shows."""

    def shown(state: str) -> str:
        return drawing.names.get(state, state)

    edges = [edge._replace(source=shown(edge.source), target=shown(edge.target)) for edge in drawing.edges]
    return first_choice(drawing._replace(starts=set(map(shown, drawing.starts)), edges=edges))


def of_machine_file(text: str) -> Submission:
    """DOT, JFLAP or Statelab's JSON."""
    notes: list[str] = []
    try:
        written = read_as_written(IT, text, notes.append)
        submission = of_drawing(written) if isinstance(written, Drawing) else of_regex(written)
    except InputError as problem:
        raise InputError(str(problem).replace(f"{IT}: ", "In it, ", 1)) from problem
    return submission.noting(*notes)
