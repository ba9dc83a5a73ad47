"""What a search found, for programs and for people."""

from collections import Counter

from engines.wording import counted
from statelab.experiments.search.plan import Search, Searched
from statelab.experiments.search.trial import FAILED, STOPPED, Trial


def findings(search: Search, found: Searched) -> dict[str, object]:
    """The JSON of `statelab tune`."""
    assert found.best
    return {
        "best": found.settings(found.best),
        "best_trial": found.best.number,
        "validation_accuracy": found.best.accuracy,
        "test_accuracy": found.test_accuracy,
        "importance": found.importance,
        "ranges": {name: str(allowed) for name, allowed in found.space.items()},
        "trials": found.records(),
        "reused": found.reused,
        "command": search.command(found),
    }


def settings_in_words(trial: Trial) -> str:
    """For example: s = 1, T = 256."""
    return ", ".join(
        f"{name} = {value:g}" if isinstance(value, float) else f"{name} = {value}"
        for name, value in trial.settings.items()
    )


def trial_in_words(found: Searched, trial: Trial) -> str:
    """What a trial scored and on what, for the page on which it is trained again."""
    if trial.accuracy is None:
        return f"This is trial {trial.number} of the search, which got no score."
    if (share := found.start.values().get("validation")) is None:
        method = "on the examples that training kept out"
    elif share:
        method = f"on the validation data: the {share:.0%} of the examples that it was not trained on"
    else:
        method = "on outputs that were hidden from it in turn. Here it is trained on them all"
    when = " when it was stopped early," if trial.state == STOPPED else ""
    return f"This is trial {trial.number} of the search. It scored {trial.accuracy:.1%}{when} {method}."


def _gain(best: Trial, first: Trial) -> str:
    if best is first:
        return "No trial has beaten the starting settings."
    if first.number != 1 or first.accuracy is None:
        return ""
    if first.accuracy == best.accuracy:
        return "The starting settings score the same, but find a larger machine, or find it less often."
    return f"The starting settings score {first.accuracy:.1%}."


def _test(found: Searched) -> str:
    if found.test_accuracy is None:
        return "There is no test set to confirm it, and the best of many scores is a little lucky."
    return f"On the test set, which played no part in the choice, it scores {found.test_accuracy:.1%}."


def in_words(found: Searched) -> list[str]:
    """The best trial so far; then how it compares, and what became of the others."""
    if (best := found.best) is None:
        return []
    states = Counter(trial.state for trial in found.trials)
    remarks = [
        _gain(best, found.trials[0]),
        _test(found) if found.done else "",
        *(f"{counted(states[state], 'trial')} {state}." for state in (STOPPED, FAILED) if states[state]),
    ]
    return [
        f"Best on validation data{'' if found.done else ' so far'}: trial {best.number}, "
        f"{settings_in_words(best)}, with {best.accuracy:.1%}.",
        " ".join(filter(None, remarks)),
    ]
