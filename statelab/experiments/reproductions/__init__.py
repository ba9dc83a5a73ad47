"""The published experiments: which runs each takes, what it measures, and what its source claims.

Start with `parts.py`. `machines.py` has the experiments on state machines, and the other two those on Tsetlin Machines.
"""

from engines.errors import InputError
from statelab.experiments.reproductions.machines import robustness, tasks
from statelab.experiments.reproductions.parts import Experiment
from statelab.experiments.reproductions.state_spaces import WORD, figure
from statelab.experiments.reproductions.tables import accuracy_table, literals_table

TITLES = {
    "tasks": "State machines: ten tasks",
    "robustness": "State machines: robustness grid",
    "figure-4": "Figure 4: epochs, original literals",
    "figure-5": "Figure 5: s, original literals",
    "figure-6": "Figure 6: T, original literals",
    "figure-7": "Figure 7: epochs, originals and negations",
    "figure-8": "Figure 8: s, originals and negations",
    "figure-9": "Figure 9: T, originals and negations",
    "table-1": "Table I: accuracy against s",
    "table-2": "Table II: accuracy against T",
    "table-3": "Table III: literals and accuracy",
}


def experiment(name: str, full: bool, word: str | None = None) -> Experiment:
    """One of `TITLES`, at the published size or at one that takes seconds. Only the figures take a target `word`."""
    if name not in TITLES:
        raise InputError(f"There is no experiment {name!r}. Choose from: {', '.join(TITLES)}.")
    if name.startswith("figure"):
        return figure(name, full, str(WORD.check(WORD.default if word is None else word)))
    if word is not None:
        raise InputError(f"Only figure-4 to figure-9 learn a target word. Leave the word out for {name}.")
    if name in ("tasks", "robustness"):
        restarts = 1000 if full else 256
        return tasks(restarts) if name == "tasks" else robustness(restarts)
    return literals_table(full) if name == "table-3" else accuracy_table(name, full)
