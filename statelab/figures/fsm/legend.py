"""How to read a machine's diagram, for someone who has never seen one."""

from engines.fsm.model.kinds import MachineKind


def how_to_read(kind: MachineKind) -> str:
    states = "Each circle is a state: what the machine remembers."
    if kind.accepts:
        return f"{states} It follows an arrow for each symbol, and accepts a string that ends in a double circle."
    if kind.outputs_on_states:
        return f"{states} It follows an arrow for each symbol, and answers with the label of the last circle."
    return f"{states} An arrow marked 1/0 reads 1 and writes 0."
