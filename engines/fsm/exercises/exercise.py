"""An exercise, and its spelling in a link."""

import base64
import json
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from engines.errors import InputError
from engines.fsm.model.compare import shortest_difference, ways_in
from engines.fsm.model.kinds import Symbols
from engines.fsm.model.machine import Machine
from engines.fsm.model.minimise import fewest_states
from engines.fsm.model.sketch import Sketch, name_in, parse_sketch
from engines.fsm.model.traces import Trace, Traces
from engines.wording import quoted

MOST_STATES, MOST_INPUTS, MOST_EXAMPLES = 16, 12, 20
LONGEST_TITLE, LONGEST_BRIEF = 80, 600
LONGEST_QUESTION = 60  # symbols
_MOST_BYTES = 200_000  # of a link's exercise, unpacked


@dataclass(frozen=True)
class Exercise:
    """`examples` are the inputs whose answers the student is given."""

    title: str
    brief: str
    target: Machine
    inputs: Symbols
    examples: tuple[Symbols, ...]

    def __post_init__(self) -> None:
        self.target.kind.require_drawing()
        if not self.title.strip():
            raise InputError("Give the exercise a title.")
        if len(self.title) > LONGEST_TITLE or len(self.brief) > LONGEST_BRIEF:
            raise InputError(f"A title can have {LONGEST_TITLE} characters, and the task {LONGEST_BRIEF}.")
        if len(self.target.states) > MOST_STATES or not 0 < len(self.inputs) <= MOST_INPUTS:
            raise InputError(f"A target can have up to {MOST_STATES} states, and from 1 to {MOST_INPUTS} inputs.")
        _check_answers_everything(self.target, self.inputs)
        if not any(self.examples) or len(self.examples) > MOST_EXAMPLES:
            raise InputError(f"Give from 1 to {MOST_EXAMPLES} example inputs, one to a line.")
        for example in self.examples:
            self.check_question(example)

    def check_question(self, question: Symbols) -> None:
        """Refuse an input that the target may not be asked."""
        if unknown := sorted(set(question) - set(self.inputs)):
            raise InputError(f"The target does not read {quoted(unknown[:3])}. Its inputs are {quoted(self.inputs)}.")
        if len(question) > LONGEST_QUESTION:
            raise InputError(f"An input can have up to {LONGEST_QUESTION} symbols.")
        if not question and not self.target.kind.outputs_on_states:
            raise InputError("Give at least one input symbol.")

    def answered(self, questions: Iterable[Symbols]) -> Traces:
        """The examples and these further inputs, each with the target's answer."""
        asked = dict.fromkeys([*self.examples, *questions])
        return Traces(tuple(Trace(given, self.target.answer(given)) for given in asked), kind=self.target.kind)

    def counterexample(self, machine: Machine) -> Symbols | None:
        """A shortest input that a machine gets wrong, or None if it is right."""
        return shortest_difference(machine, self.target)

    @property
    def fewest_states(self) -> int:
        """Of any right machine. An acceptor needs no state from which nothing is accepted."""
        return fewest_states(self.target)

    @property
    def code(self) -> str:
        """For a link. It is packed, not encrypted: that hides the target from a glance only."""
        content = vars(self) | {"target": Sketch(self.target).content()}
        return base64.urlsafe_b64encode(zlib.compress(json.dumps(content).encode(), 9)).decode().rstrip("=")


def _check_answers_everything(target: Machine, inputs: Symbols) -> None:
    """An acceptor always does, since a missing transition rejects."""
    if unknown := sorted(set(target.inputs) - set(inputs)):
        raise InputError(f"The target reads {quoted(unknown[:3])}, which is not among the inputs.")
    if target.kind.accepts:
        if set(target.accepting).isdisjoint(ways_in(target)):
            raise InputError("The target accepts nothing yet. Draw a way to a state that accepts.")
        return
    for state in ways_in(target):
        if target.kind.outputs_on_states and target.output_of[state] is None:
            raise InputError(f"The target's state {state} has no output yet.")
        for symbol in inputs:
            edge = target.table.get((state, symbol))
            if edge is None or (not target.kind.outputs_on_states and edge.output is None):
                raise InputError(f"The target is not finished: say what state {state} does on {symbol!r}.")


def from_content(content: Mapping[str, Any]) -> Exercise:
    """From the fields that `code` packs, which are also those of a shipped exercise's file."""
    return Exercise(
        title=name_in(content["title"], LONGEST_TITLE),
        brief=name_in(content["brief"], LONGEST_BRIEF),
        target=parse_sketch(json.dumps(content["target"])).machine,
        inputs=tuple(dict.fromkeys(map(name_in, content["inputs"]))),
        examples=tuple(tuple(map(name_in, example)) for example in content["examples"]),
    )


def from_code(code: str) -> Exercise:
    """Any text at all may be given: it comes from links."""
    try:
        unpacker = zlib.decompressobj()
        packed = base64.urlsafe_b64decode(code.strip() + "==")
        content = unpacker.decompress(packed, _MOST_BYTES)
        if not unpacker.eof:
            raise ValueError("cut short, or too large")
        return from_content(json.loads(content))
    except (zlib.error, ValueError, LookupError, TypeError, RecursionError) as error:
        raise InputError("This link's exercise cannot be read. Ask for the link again, and copy all of it.") from error
