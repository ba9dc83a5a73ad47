"""A machine that was found without the drawing: the names that it can take over, and what it leaves out."""

from engines.fsm.model.compare import corresponding_states
from engines.fsm.model.machine import Machine, with_spare_states
from engines.fsm.model.sketch import Sketch
from engines.wording import counted, first_few


def named_like(machine: Machine, model: Machine) -> Machine:
    """Each state takes the name of its counterpart in `model`. One that has none gets a letter that is still free."""
    _, numbers = corresponding_states(model, machine)
    heirs = {number: state for state, number in reversed(numbers.items())}  # the first of several
    names = {state: model.states[number] for number, state in heirs.items()}
    letters = with_spare_states(model.states, len(model.states) + len(machine.states))[len(model.states) :]
    unnamed = [state for state in machine.states if state not in names]
    return machine.renamed(names | dict(zip(unnamed, letters, strict=False)))


def left_out(sketch: Sketch, machine: Machine) -> str:
    """Such as "1 state (spare) and 1 lock (odd on '1')". Empty if the machine keeps every name and lock."""
    states = [state for state in sketch.machine.states if state not in machine.states]
    locks = [f"{state} on {symbol!r}" for state, symbol in sketch.locks_broken_by(machine)]

    def listed(items: list[str], noun: str) -> str:
        rest = ", …" if len(items) > 3 else ""
        return f"{counted(len(items), noun)} ({first_few(items)}{rest})" if items else ""

    return " and ".join(filter(None, (listed(states, "state"), listed(locks, "lock"))))
