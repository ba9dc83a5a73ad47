"""The kinds of machine. Each says where its outputs stand, how it answers, and how it is labelled and spoken of.

A new kind is a subclass of one of these and an entry in `KINDS`. No other code asks which kind it has.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from engines.errors import InputError
from engines.wording import shortened

Symbols = tuple[str, ...]
Answer = tuple[str | None, ...]  # None where an output is unknown
Spell = Callable[[Answer], str]

ACCEPT, REJECT = "accept", "reject"


class StateLabel(NamedTuple):
    name: str
    output: str | None = None  # written under the name
    is_double: bool = False  # its circle


class MachineKind(str):
    """A kind equals its name, as a member of a `StrEnum` does. The name is how files and links spell it."""

    outputs_on_states: bool  # otherwise they stand on the transitions
    accepts = False  # whether its outputs are ACCEPT and REJECT
    labels_states = False  # whether its outputs are words of the user's, which are written in the states

    called: str  # in the middle of a sentence
    in_menu: str
    unit: str  # what it gets right or wrong
    example_noun: str
    output_noun: str
    question = ("what should ", " give?")  # around an input
    how_to_type: str  # an example

    jflap_type: str  # empty if JFLAP has no such machine
    in_python: str  # the function that answers, in an exported script

    @property
    def name(self) -> str:
        return str(self)

    def answer(self, symbols: Sequence[str], written: Sequence[str | None], last: str | None) -> Answer:
        """The answer to an input, from the outputs `written` on the transitions taken and that of the `last` state.

        At an undefined transition `written` ends early, and `last` is None.
        """
        raise NotImplementedError

    def check_example(self, given: Symbols, expected: Answer, place: str) -> None:
        """Refuse an example that no such machine can produce. `place` says where it was found."""
        raise NotImplementedError

    def typed(self, given: Symbols, expected: Answer, spell: Spell) -> str:
        """An example as a person types it."""
        raise NotImplementedError

    def alphabet(self, outputs: Iterable[str | None]) -> Symbols:
        """The outputs that a machine can give, if these have been seen."""
        return tuple(sorted({output for output in outputs if output is not None}))

    def state_label(self, name: str, output: str | None) -> StateLabel:
        """`output` is None if it is unknown."""
        return StateLabel(name)

    def edge_label(self, inputs: str, output: str) -> str:
        """For one or more inputs, already listed, that share an output."""
        return inputs

    def does(self, subject: str, answer: str) -> str:
        """Such as "01 gives odd"."""
        return f"{subject} gives {answer}"

    def one_output_warning(self, output: str) -> str:
        """Why there is nothing to learn from examples that all have this output, and what to add."""
        return (
            f"The training examples have only one {self.output_noun}, {shortened(output, 40)!r}, "
            f"so always giving it fits. Add examples with another {self.output_noun}."
        )


class Mealy(MachineKind):
    """Each transition writes an output, so the answer has one for each input symbol."""

    outputs_on_states = False
    called = "a Mealy machine"
    in_menu = "An output per symbol (Mealy)"
    unit, example_noun, output_noun = "symbol", "trace", "output"
    jflap_type = "mealy"
    in_python = '''def run(inputs):
    """Return one output per input. Raise ValueError where the machine is undefined."""
    state, outputs = START, []
    for symbol in inputs:
        if (state, symbol) not in TRANSITIONS:
            raise ValueError(f"undefined transition: state {state!r}, input {symbol!r}")
        output, state = TRANSITIONS[state, symbol]
        outputs.append(output)
    return outputs
'''

    def answer(self, symbols: Sequence[str], written: Sequence[str | None], last: str | None) -> Answer:
        return (*written, *[None] * (len(symbols) - len(written)))

    def check_example(self, given: Symbols, expected: Answer, place: str) -> None:
        if len(given) != len(expected):
            raise InputError(
                f"{place}: the input has {len(given)} symbols but the output has {len(expected)}. "
                "Give exactly one output symbol for each input symbol."
            )
        if not given:
            raise InputError(f"{place} is empty. Give at least one input symbol and its output.")

    def typed(self, given: Symbols, expected: Answer, spell: Spell) -> str:
        return f"{spell(given)}\n{spell(expected)}\n"

    def edge_label(self, inputs: str, output: str) -> str:
        slash = " / " if len(inputs + output) > 3 else "/"
        return f"{inputs}{slash}{output}"


class Moore(MachineKind):
    """Each state has an output, and the answer is that of the state in which the input ends."""

    outputs_on_states = labels_states = True
    called = "a Moore machine"
    in_menu = "An output per state (Moore)"
    unit, example_noun, output_noun = "string", "string", "label"
    how_to_type = "a string, -> and its label"
    jflap_type = "moore"
    in_python = '''def run(inputs):
    """Return the last state's output, or None if unknown. Raise ValueError where the machine is undefined."""
    state = START
    for symbol in inputs:
        if (state, symbol) not in TRANSITIONS:
            raise ValueError(f"undefined transition: state {state!r}, input {symbol!r}")
        state = TRANSITIONS[state, symbol]
    return OUTPUTS[state]
'''

    def answer(self, symbols: Sequence[str], written: Sequence[str | None], last: str | None) -> Answer:
        return (last,)

    def check_example(self, given: Symbols, expected: Answer, place: str) -> None:
        if len(expected) != 1 or (self.accepts and expected[0] not in (ACCEPT, REJECT)):
            raise InputError(f"{place} needs exactly one label.")

    def typed(self, given: Symbols, expected: Answer, spell: Spell) -> str:
        return f"{spell(given) or 'ε'} -> {spell(expected)}"

    def state_label(self, name: str, output: str | None) -> StateLabel:
        return StateLabel(name, "?" if output is None else output)


class Acceptor(Moore):
    """A Moore machine that accepts or rejects. Whatever is undefined or unknown rejects."""

    accepts, labels_states = True, False
    called = "an acceptor"
    in_menu = "Accepts or rejects"
    question = ("is ", " accepted?")
    how_to_type = "+ or -, a space and a string"
    jflap_type = "fa"
    in_python = '''def accepts(inputs):
    """Return whether the string is accepted. One that meets an undefined transition is not."""
    state = START
    for symbol in inputs:
        state = TRANSITIONS.get((state, symbol))
    return state in ACCEPTING
'''

    def answer(self, symbols: Sequence[str], written: Sequence[str | None], last: str | None) -> Answer:
        return (last or REJECT,)

    def typed(self, given: Symbols, expected: Answer, spell: Spell) -> str:
        sign = "+" if expected == (ACCEPT,) else "-"
        return f"{sign} {spell(given) or 'ε'}"

    def alphabet(self, outputs: Iterable[str | None]) -> Symbols:
        return ACCEPT, REJECT

    def state_label(self, name: str, output: str | None) -> StateLabel:
        return StateLabel(f"{name}?" if output is None else name, is_double=output == ACCEPT)

    def does(self, subject: str, answer: str) -> str:
        return f"{subject} is {answer}ed"

    def one_output_warning(self, output: str) -> str:
        other = REJECT if output == ACCEPT else ACCEPT
        return f"No training string is {other}ed, so {output}ing everything fits. Add strings to {other}."


ACCEPTOR, MEALY, MOORE = Acceptor("acceptor"), Mealy("mealy"), Moore("moore")
KINDS: dict[str, MachineKind] = {kind.name: kind for kind in (ACCEPTOR, MEALY, MOORE)}
