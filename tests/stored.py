"""What users can ask of the things that they stored, through the calls that the manual shows.

The same functions, run by the code that wrote the fixtures, gave `fixtures/v2-answers.json`.
"""

import itertools
import json
from pathlib import Path

import statelab

FIXTURES = Path(__file__).parent / "fixtures"
NEW_TEXTS = ["The café had warm bread.", "A late train, and no ticket.", "Soup on the platform", "Nothing known"]
NEW_ROWS = [
    {"height": height, "leaves": leaves, "soil": soil}
    for height, leaves, soil in itertools.product([4.5, 21, 60], [3, 14], ["clay", "sand", "chalk"])
]


def _as_json(value):
    return json.loads(json.dumps(value))


def _behaviour(machine):
    """Its answer to every input of up to four symbols."""
    inputs = (word for length in range(5) for word in itertools.product(sorted(machine.inputs), repeat=length))
    return {" ".join(word): " ".join(map(str, _as_tuple(machine.answer(word)))) for word in inputs}


def _as_tuple(answer):
    return answer if isinstance(answer, tuple) else (answer,)


def machine_answers(machine):
    return _as_json({"states": machine.states, "transitions": machine.transitions, "behaviour": _behaviour(machine)})


def learned(run):
    """The part of a run that training decides."""
    if isinstance(run, statelab.MachineRun):
        return machine_answers(run.machine)
    if isinstance(run, statelab.WordRun):
        return _as_json({"context": dict(run.context(8))})
    examples = NEW_ROWS if isinstance(run, statelab.TableRun) else NEW_TEXTS
    return {
        "classes": list(run.classes),
        "labels": run.predict(examples),
        "votes": run.votes(examples).tolist(),
        "probabilities": run.predict_proba(examples).tolist(),
        "rules": [f"{rule['class']} {rule['weight']:+}: {rule['rule']}" for rule in run.rules()],
    }


def run_answers(run):
    return {"command": run.command, "summary": run.summary(), "figures": list(run.figures()), "learned": learned(run)}
