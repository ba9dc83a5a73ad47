"""How to use a downloaded model from a script. Each snippet runs as it stands, beside the files that it names."""

from typing import NamedTuple

from engines.fsm.model.machine import Machine
from statelab.applying.models import can_be_applied, predict_command
from statelab.learners.learner import SomeLearner


class Snippet(NamedTuple):
    purpose: str
    language: str
    code: str


def for_saved_run(learner: SomeLearner, file: str) -> list[Snippet]:
    if not can_be_applied(learner):
        return [Snippet("Open the saved file in Python:", "python", f'import statelab\nrun = statelab.load("{file}")')]
    script = f'import statelab\nfound = statelab.predict("{file}", "new.csv")\nfound.save("answers.csv")'
    if not (command := predict_command(learner)):
        return [Snippet("Use the saved file on new data, in Python:", "python", script)]
    line = f"statelab {command} {file} new.csv --out answers.csv"
    return [Snippet("Use the saved file on new data:", "bash", line), Snippet("Or in Python:", "python", script)]


def for_machine(machine: Machine, stem: str) -> list[Snippet]:
    """For its downloads, whose names start with `stem`."""
    function = "accepts" if machine.kind.accepts else "run"
    example = [edge.input for edge in machine.leaving[machine.start] if edge.input in machine.inputs][:1]
    files = "JSON, DOT or JFLAP" if machine.kind.jflap_type else "JSON or DOT"
    return [
        Snippet(
            f"Use the {files} file on a file with one input on each line:",
            "bash",
            f"statelab fsm predict {stem}.json inputs.txt --out answers.csv",
        ),
        Snippet(
            "Or give the Python file a list of symbols:",
            "python",
            f"from {stem} import {function}\nprint({function}({example!r}))",
        ),
    ]
