"""State merging, step by step: its picture, and the evidence for each move in words."""

from engines.fsm.model.kinds import MachineKind
from engines.fsm.model.machine import state_name
from engines.fsm.model.merge_step import Clash, MergeStep, MergeTrial, NextMove
from engines.fsm.model.symbols import spelled_input
from engines.fsm.snapshot import FsmSnapshot
from engines.wording import counted, shortened
from statelab.figures.fsm import machines
from statelab.figures.fsm.merge_tree import tree
from statelab.figures.palette import state_colour
from statelab.figures.panel import Html, Panel, explained, tag, text_panel

_LONGEST_SYMBOL, _LONGEST_INPUT = 16, 40
_THE_RULE = (
    "Two states merge if no example tells them apart, and the merge on which most examples agree goes first. "
    "A state that can merge with none is kept."
)


def progress(now: FsmSnapshot, focus: str | None = None) -> Panel:
    """The tree as it stands, and at the end the machine that is left of it."""
    if now.merging and now.merging.part.nodes:
        return tree(now.merging, now.machine.kind)
    return explained(
        machines.hard(now.machine, focus, title="The machine that is left"), machines.how_to_read(now.machine)
    )


def _kept(number: int) -> Html:
    return tag("span.lab-state", state_name(number), style=f"background:{state_colour(number)}")


def _symbol(symbol: str) -> Html:
    return tag("code", shortened(symbol, _LONGEST_SYMBOL))


def _agree(count: int, kind: MachineKind) -> str:
    if not count:
        return f"no {kind.output_noun} speaks for or against it"
    return f"{counted(count, kind.output_noun)} {'agrees' if count == 1 else 'agree'}"


def _clash(clash: Clash, kind: MachineKind) -> list[object]:
    written = spelled_input(clash.input)
    is_cut = clash.length > len(clash.input) or len(written) > _LONGEST_INPUT
    given = tag("code", f"…{written[-_LONGEST_INPUT:]}" if is_cut else written) if clash.input else "the empty string"
    if kind.accepts:
        return [given, " would be both accepted and rejected"]
    verb = " would be labelled both " if kind.outputs_on_states else " would end by writing both "
    return [given, verb, _symbol(clash.outputs[0]), " and ", _symbol(clash.outputs[1])]


def _trial(trial: MergeTrial, move: NextMove, kind: MachineKind) -> Html:
    if trial.clash:
        return tag("li", "Into ", _kept(trial.number), tag("strong", " ✗ Refused: "), _clash(trial.clash, kind), ".")
    is_tied = trial.agreeing == move.trials[0].agreeing
    word = "✓ Chosen" if trial.number == move.number else "As good, but tried later" if is_tied else "Weaker"
    return tag("li", "Into ", _kept(trial.number), tag("strong", f" {word}: "), _agree(trial.agreeing, kind), ".")


def _the_rest(move: NextMove, kept: int, kind: MachineKind) -> list[Html]:
    """What is not listed: the trials with other kept states, and the merges of other states."""
    lines = []
    if unlisted := kept - len(move.trials):
        refused = kept - max(move.possible, len(move.trials))
        how = "refused" if refused == unlisted else f"{refused} refused, the rest no better"
        lines.append(tag("li", f"Into {counted(unlisted, 'more kept state')}: {how}."))
    if move.elsewhere is not None:
        lines.append(tag("li", f"No other state has a better merge: in the next best, {_agree(move.elsewhere, kind)}."))
    return lines


def _on_a_move(move: NextMove, kept: int, kind: MachineKind) -> list[Html]:
    which = ["It is where ", _kept(move.source), " goes on ", _symbol(move.input), ". "]
    if move.is_merge:
        title = ["Merge the ringed state into ", _kept(move.number)]
        why = "What follows it is folded in too, and no example is contradicted."
    else:
        title = ["Keep the ringed state, as ", _kept(move.number)]
        why = "The examples tell it apart from every state kept so far."
    trials = [_trial(trial, move, kind) for trial in move.trials]
    return [tag("p.lab-title", title), tag("p", which, why), tag("ul", trials, _the_rest(move, kept, kind))]


def _on_the_tree(step: MergeStep) -> list[Html]:
    return [
        tag("p.lab-title", f"Start with a tree of {counted(step.states, 'state')}"),
        tag("p", "Every beginning of an example has a state of its own. That fits the examples, and knows no more."),
        tag("p", _THE_RULE),
    ]


def _on_the_end(step: MergeStep) -> list[Html]:
    merges = counted(step.moves - (step.states - 1), "merge")
    return [
        tag("p.lab-title", f"{merges} turned {counted(step.first_states, 'state')} into {step.states:,}"),
        tag("p", f"It began as a tree with a state for every beginning of an example. {_THE_RULE}"),
        tag("p", "Play shows each step again with its evidence, and Back and Step go one at a time."),
    ]


def evidence(now: FsmSnapshot) -> Panel:
    """What is about to happen, and why."""
    step = now.merging
    if step is None:
        return text_panel(tag("p", _THE_RULE), tag("p", "This saved run holds its result only. Reset shows the steps."))
    if step.move:
        words = _on_a_move(step.move, len(now.machine.states), now.machine.kind)
    else:
        words = _on_the_end(step) if now.done else _on_the_tree(step)
    thinned = f"This run is large, so {step.moves_shown} of its {step.moves:,} steps are shown."
    return text_panel(
        tag("div.lab-evidence", words, tag("p.lab-small", thinned) if step.moves_shown < step.moves else None)
    )
