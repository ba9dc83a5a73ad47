"""Whether a classifier worked, in one sentence."""

import math
from typing import TYPE_CHECKING

from engines.scores import Baseline
from engines.wording import counted
from statelab.figures.panel import Panel, tag, text_panel

if TYPE_CHECKING:
    from engines.tsetlin.snapshot import ClassifierSnapshot


def _is_beyond_luck(better: float, worse: float, examples: int) -> bool:
    """Whether one accuracy is more than two standard errors, √(p(1 − p) / n), above another, p."""
    return better - worse > 2 * math.sqrt(worse * (1 - worse) / examples)


def _outcome(snapshot: "ClassifierSnapshot", standard: Baseline | None) -> tuple[str, str]:
    """The opening words, and the look of their notice.

    To have worked, a machine must beat guessing by more than luck, and make at most half of its mistakes.
    """
    accuracy, guessing, examples = snapshot.curve("accuracy")[-1], snapshot.majority_accuracy, snapshot.confusion.sum()
    beats_guessing = _is_beyond_luck(accuracy, guessing, examples)
    if not snapshot.step:
        return "It has not learned anything yet", "info"
    if not snapshot.done:
        return f"Still learning, and {'already' if beats_guessing else 'not yet clearly'} better than guessing", "info"
    if accuracy <= guessing:
        return "It did not work", "unfit"
    if not beats_guessing:
        return "It may not have worked, since its lead over guessing could be luck", "unfit"
    if 1 - accuracy > (1 - guessing) / 2:
        return "It worked only in part", "unfit"
    if standard and _is_beyond_luck(standard.accuracy, accuracy, examples):
        return "It worked, though a standard method does better", "right"
    return "It worked", "right"


def verdict(snapshot: "ClassifierSnapshot", example: str = "example") -> Panel:
    """How it went, and then the accuracy beside guessing and the best baseline. `example` is what one is called."""
    standard = snapshot.best_baseline
    outcome, look = _outcome(snapshot, standard)
    scores, unseen = snapshot.summary(), counted(snapshot.confusion.sum(), example)
    words = f" it is right on {scores['accuracy']:.1%} of {unseen} that it never trained on"
    if snapshot.config.validation:
        words += f" (and on {scores['validation_accuracy']:.1%} of those set aside for validation, to choose settings)"
    words += f", against {snapshot.majority_accuracy:.1%} for always guessing the commonest class"
    if standard:
        words += f" and {standard.accuracy:.1%} for a standard method ({standard.name})"
    sentence = tag(f"p.lab-notice.lab-{look}.lab-score", tag("strong", f"{outcome}:"), words, ".")
    notes = list(snapshot.notes)
    if snapshot.done and not snapshot.is_last:
        notes.append("A standard method is still being fitted, to compare with.")
    return text_panel(sentence, [tag("p.lab-small", note) for note in notes])
