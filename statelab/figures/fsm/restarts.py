"""What many restarts of descent found, in a sentence and a picture."""

from engines.fsm.model.compare import shortest_difference
from engines.fsm.model.machine import Machine
from engines.fsm.model.symbols import spelled_input
from engines.fsm.model.traces import Traces
from engines.fsm.snapshot import DOES_NOT_FIT, FsmSnapshot
from engines.wording import counted, shortened
from statelab.figures.fsm import machines
from statelab.figures.fsm.verdicts import marked
from statelab.figures.panel import Panel, axis, explained, message, plot, tag, text_panel

_LONGEST_EXAMPLE = 40
_SHOWN_AMONG = 5


def example(traces: Traces) -> Panel:
    """The longest of the first few."""
    given, expected = max(traces.pairs[:_SHOWN_AMONG], key=lambda pair: len(pair.input))
    read, answer = (shortened(text, _LONGEST_EXAMPLE) for text in map(spelled_input, (given, expected)))
    lead = "The example" if len(traces) == 1 else f"One of the {len(traces):,} examples"
    return text_panel(tag("p.lab-example", f"{lead}: ", tag("code", read), " should give ", tag("code", answer)))


def _none_fits(now: FsmSnapshot, target: Machine | None, restarts: str) -> tuple[str, str]:
    """A mark and its words. On data with mistakes, the true machine does not fit either."""
    size, wrong = counted(len(now.machine.states), "state"), counted(now.errors, now.machine.kind.unit)
    if target and shortest_difference(now.machine, target) is None:
        return "✓", (
            f"The best of {restarts} found the true rule, with {size}. "
            f"None fits every example, because the data is wrong on {wrong}."
        )
    return "✗", (
        f"None of {restarts} fits every example. The closest machine has {size} and gets {wrong} wrong. "
        "The data may hold mistakes, or the rule may need more states or more steps."
    )


def finding(now: FsmSnapshot, target: Machine | None) -> Panel:
    """Whether the restarts fit the examples, and how often with the fewest states."""
    tally = now.tally
    restarts = counted(tally.runs, "restart") + ("" if now.done else " so far")
    if not tally.smallest:
        mark, words = _none_fits(now, target, restarts)
        return marked(mark, words) if now.done else message(words)
    fewest, found = counted(len(now.machine.states), "state"), sum(each.runs for each in tally.smallest)
    fitting = sum(runs for size, runs in tally.histogram if size != DOES_NOT_FIT)
    words = (
        f"{fitting:,} of {restarts} found a machine that makes no mistake on the examples. "
        f"The smallest size is {fewest}, reached by {found:,} ({found / tally.runs:.0%} of all)."
    )
    if not now.done:
        return message(words)
    if target and all(shortest_difference(each.machine, target) is not None for each in tally.smallest):
        return marked("✗", f"{words} But none of that size is the true rule.")
    return marked("✓", words)


def outcomes(now: FsmSnapshot) -> Panel:
    """The restarts by their machines' sizes. If none fits, that would be one bar, so it is the closest machine."""
    if not now.tally.smallest:
        figure = machines.hard(now.machine, title="The closest machine")
        return explained(figure, machines.how_to_read(now.machine))
    runs = now.tally.named_histogram()
    sizes = [counted(int(size), "state") if size.isdigit() else size for size in runs]
    bars = machines.histogram(runs)["data"]
    figure = plot("How large a machine each restart found", bars, axis("", sizes), axis("restarts"))
    unfit = " The bar marked “error” counts the machines that make mistakes." if "error" in runs else ""
    return explained(figure, f"A state is one thing that a machine can remember, so further left is simpler.{unfit}")
