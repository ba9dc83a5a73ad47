"""The kinds of machine. Each says where its outputs stand, how it answers, and how it is labelled and spoken of.

A new kind is a subclass of one of these and an entry in `KINDS`. No other code asks which kind it has.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from engines.errors import InputError
from engines.fsm.model import templates
from engines.wording import shortened

Symbols = tuple[str, ...]
Answer = tuple[str | None, ...]  # None where an output is unknown
Spell = Callable[[Answer], str]

ACCEPT, REJECT = "accept", "reject"
LONGEST_REWRITTEN = 1000  # symbols on either side of a transducer's example


class UnequalLengths(InputError):
    """An output that is not as long as its input, where it has to be."""


class StateLabel(NamedTuple):
    name: str
    output: str | None = None  # written under the name
    is_double: bool = False  # its circle


class MachineKind(str):
    """A kind equals its name, as a member of a `StrEnum` does. The name is how files and links spell it."""

    outputs_on_states: bool  # otherwise they stand on the transitions
    accepts = False  # whether its outputs are ACCEPT and REJECT
    labels_states = False  # whether its outputs are words of the user's, which are written in the states
    rewrites = False  # whether its outputs are templates, of any length, and each state has one for the input's end

    called: str  # in the middle of a sentence
    in_menu: str
    unit: str  # what it gets right or wrong
    example_noun: str
    output_noun: str
    question = ("what should ", " give?")  # around an input
    how_to_type: str  # an example

    # Each is empty unless the kind cannot go there: into the editor, to a teacher, or through state merging.
    why_not_drawn = why_not_asked = why_not_merged = ""

    jflap_type: str  # empty if JFLAP has no such machine
    in_python: str  # the function that answers, in an exported script

    @property
    def name(self) -> str:
        return str(self)

    @property
    def has_state_outputs(self) -> bool:
        """Whether the state in which an input ends has a say in the answer."""
        return self.outputs_on_states or self.rewrites

    @property
    def answers_whole(self) -> bool:
        """Whether an answer is right or wrong as a whole, and not symbol by symbol."""
        return self.has_state_outputs

    def units(self, answer: Answer) -> Answer:
        """An answer as the parts that are each right or wrong."""
        return answer

    def symbols_in(self, output: str | None) -> Answer:
        """The symbols that the output of a transition or a state names."""
        return (output,)

    def shown(self, output: str | None) -> str | None:
        """The output of a transition or a state, for a diagram or a table."""
        return output

    def require_drawing(self) -> None:
        """Refuse the editor, and so exercises and training on from a machine, unless they suit this kind."""
        if self.why_not_drawn:
            raise InputError(self.why_not_drawn)

    def require_asking(self) -> None:
        """Refuse learning by asking, unless it suits this kind."""
        if self.why_not_asked:
            raise InputError(self.why_not_asked)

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
            raise UnequalLengths(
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


class Transducer(Mealy):
    """A transition writes nothing, a copy of its input, or a short string, and the end of the input may write more.

    Its outputs are spelled as `templates.py` says. A state may have a default, a transition for `templates.OTHER`.
    """

    rewrites = True
    called = "a transducer"
    in_menu = "Outputs of any length (transducer)"
    unit = example_noun = "pair"
    how_to_type = "an input, -> and its output"
    why_not_drawn = (
        "A transducer cannot be drawn in the editor or trained on from, because there each arrow writes exactly "
        "one symbol. To change one, add examples, or edit its JSON or DOT file."
    )
    why_not_asked = (
        "A transducer cannot be learned by asking, because its answers do not show which input wrote which "
        "output. Learn it from examples: the Playground and statelab fsm sample draw them from a machine."
    )
    why_not_merged = (
        "State merging needs to know which input wrote which output, and rewritten strings do not say. "
        "Choose another recipe."
    )
    jflap_type = ""
    in_python = '''def run(inputs):
    """Return the list of output symbols. Raise ValueError where the machine is undefined."""
    state, outputs = START, []
    for symbol in inputs:
        found = TRANSITIONS.get((state, symbol)) or TRANSITIONS.get((state, OTHER))
        if found is None:
            raise ValueError(f"undefined transition: state {state!r}, input {symbol!r}")
        written, state = found
        outputs += [symbol if each is COPY else each for each in written]
    return outputs + list(ENDINGS[state])
'''

    def answer(self, symbols: Sequence[str], written: Sequence[str | None], last: str | None) -> Answer:
        """It closes with None if the machine was undefined on the way."""
        pieces = (templates.filled(output or "", symbol) for symbol, output in zip(symbols, written, strict=False))
        return (*(each for piece in pieces for each in piece), *((None,) if last is None else templates.filled(last)))

    def units(self, answer: Answer) -> Answer:
        known = [symbol for symbol in answer if symbol is not None]
        if len(known) < len(answer):
            return (None,)
        if all(len(symbol) == 1 for symbol in known):
            return ("".join(known) or templates.NOTHING,)
        return (" ".join(known) if len(known) > 1 else f"[{known[0]}]",)  # one word is not its letters

    def symbols_in(self, output: str | None) -> Answer:
        return templates.parse(output or "")

    def shown(self, output: str | None) -> str | None:
        return None if output is None else templates.in_short(output)

    def check_example(self, given: Symbols, expected: Answer, place: str) -> None:
        if None in expected:
            raise InputError(f"{place} has an unknown output symbol. A rewritten string must be whole: leave it out.")
        if max(len(given), len(expected)) > LONGEST_REWRITTEN:
            raise InputError(f"{place} is over the limit of {LONGEST_REWRITTEN:,} symbols for rewriting. Shorten it.")
        if templates.OTHER in given:
            raise InputError(f"{place} has the symbol {templates.OTHER!r}, which names a state's default. Rename it.")

    def typed(self, given: Symbols, expected: Answer, spell: Spell) -> str:
        return f"{spell(given) or 'ε'} -> {spell(expected) or 'ε'}"

    def state_label(self, name: str, output: str | None) -> StateLabel:
        return StateLabel(name, f"+{self.shown(output)}" if self.symbols_in(output) else None)

    def edge_label(self, inputs: str, output: str) -> str:
        return f"{inputs} / {output}"


ACCEPTOR, MEALY, MOORE, TRANSDUCER = Acceptor("acceptor"), Mealy("mealy"), Moore("moore"), Transducer("transducer")
KINDS: dict[str, MachineKind] = {kind.name: kind for kind in (ACCEPTOR, MEALY, MOORE, TRANSDUCER)}
