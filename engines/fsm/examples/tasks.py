"""The ten tasks of "Differentiable Finite State Machines" (Google Research, 2022)."""

from typing import NamedTuple

from engines.fsm.model.traces import Trace, Traces


class Task(NamedTuple):
    title: str
    input: str
    output: str

    @property
    def text(self) -> str:
        return f"{self.input}\n{self.output}"

    @property
    def traces(self) -> Traces:
        return Traces((Trace(tuple(self.input), tuple(self.output)),))


TASKS = (
    Task("Drop every second 1", "01010100100111111", "01000100000101010"),
    Task("Drop every third 1", "0101010000111111", "0101000000110110"),
    Task("Keep every third 1", "01010100111111", "00000100001001"),
    Task("Latch on the first 1", "00010000", "00011111"),
    Task("Flip each bit", "01001110", "10110001"),
    Task("Alternate 0 and 1", "00000000", "01010101"),
    Task("Stretch each 1 to 111", "00100001000", "00111001110"),
    Task("Delay by one bit", "0110010011001", "0011001001100"),
    Task("Delay by two bits", "000111010001100100", "000001110100011001"),
    Task("Drop every fourth 1", "01010100100111111", "01010100000111011"),
)
