"""What the replay of a machine of sequences shows."""

from engines.sequences.data import Sequences
from engines.sequences.snapshot import SequenceSnapshot
from statelab.data.spec import DataSpec
from statelab.figures.sequences import fit, flow, steps
from statelab.replay.recording import Part, Rows, across

_LEARNED = "the names of the events, the machine with its chances, and the scores"
_CAVEAT = "A machine of only a few sequences spells them out in its arrows."


def of_sequences(
    last: SequenceSnapshot, spec: DataSpec[Sequences] | None, with_examples: bool
) -> tuple[Rows, str, list[str], str]:
    """The fields of a `Scene`. Without examples, the machine reads a sequence of its own making."""
    events: steps.Events
    if spec and with_examples:
        data = spec.load()
        events, heading, examples = data[steps.first_example(data)], "One of the sequences", ["one sequence"]
    else:
        events, heading, examples = steps.made_up(last.model), "A made-up sequence", []
    parts = [
        Part("verdict", fit.verdict),
        Part("machine", flow.diagram, flow.diagram(last)["height"]),
        Part("tape", lambda now: steps.tape(now.model, events, heading)),
    ]
    return list(map(across, parts)), _LEARNED, examples, _CAVEAT
