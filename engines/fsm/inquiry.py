"""What the examples leave open about a learned machine, and what they settle."""

from typing import NamedTuple

from engines.fsm.learn import split
from engines.fsm.question import Question, next_question
from engines.fsm.search import prefix_tree, smallest_machines
from engines.fsm.snapshot import FsmSnapshot
from engines.fsm.tape import encode
from engines.fsm.traces import Traces

_MOST_RIVALS = 64


class Inquiry(NamedTuple):
    question: Question | None
    verdict: str


def inquire(snapshot: FsmSnapshot, traces: Traces) -> Inquiry:
    """The rivals are the smallest machines that training found, and any that exhaustive search adds."""
    traces, _ = split(traces, snapshot.config.validation)
    size = len(snapshot.machine.states)
    searched = smallest_machines(prefix_tree(encode(traces)), min(size, 16))
    found = [snapshot.machine, *(item.machine for item in snapshot.tally.smallest)]
    rivals = list(dict.fromkeys([*found, *(table.machine(traces) for table in searched.tables)]))[:_MOST_RIVALS]
    question = next_question(rivals, traces)
    if question and question.undefined:
        verdict = "No example takes the last step of this path, so the machine is undefined there."
    elif question:
        verdict = f"{len(rivals)} machines compete to explain the examples, and they disagree on this input."
    else:
        if snapshot.errors:
            scope = f"The machine gets {snapshot.errors:,} symbols wrong, and no rival of its size was found."
        elif searched.complete and searched.tables:
            scope = (
                f"An exhaustive search shows that no machine with fewer than {searched.at_least} states fits, "
                f"and that all with {searched.at_least} behave like this one."
            )
        else:
            scope = "No restart found a rival of this size, but the search was not exhaustive: one may exist."
        verdict = (
            f"Nothing is left to ask: every transition is defined. {scope} That does not show that this is the "
            "rule you have in mind. A machine with more states can fit the same examples and differ elsewhere, "
            "and symbols that no example uses remain unknown."
        )
    return Inquiry(question, verdict)
