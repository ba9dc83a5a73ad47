"""How well a classifier does, and where it goes wrong."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from engines.scores import Baseline, class_scores, macro_f1
from engines.wording import counted, shortened
from statelab.figures.palette import ACCENT, MUTED, SERIES, faded
from statelab.figures.panel import (
    Panel,
    PlotTrace,
    axis,
    explained,
    label,
    line,
    on_canvas,
    plot,
    table,
    tag,
    text_panel,
)
from statelab.figures.tsetlin.trends import time_axis

if TYPE_CHECKING:
    from engines.dataset import LabelledRows
    from engines.tsetlin.snapshot import ClassifierSnapshot

_FEW_CLASSES = 6  # whose names may be cut short
_MOST_CLASSES = 40
_MOST_LISTED = 200
_LONGEST_LABEL = 48


def _comparisons(snapshot: "ClassifierSnapshot", baselines: Sequence[Baseline], guessing: str) -> list[PlotTrace]:
    """Level lines for the baselines, and for always guessing the commonest class under the name `guessing`."""
    ends, looks = time_axis(snapshot)["range"], zip(SERIES[2:], ("dash", "longdashdot"), strict=False)
    lines = [
        line(name, ends, [accuracy] * 2, *look, meta="reference")
        for (name, accuracy), look in zip(baselines, looks, strict=False)
    ]
    return [*lines, line(guessing, ends, [snapshot.majority_accuracy] * 2, MUTED, "dot", meta="reference")]


def accuracy_in_brief(snapshot: "ClassifierSnapshot") -> Panel:
    """The test accuracy between guessing and a standard method, in the verdict's words."""
    own = line("this machine", snapshot.curve("position"), snapshot.curve("accuracy"), ACCENT)
    standard = [best._replace(name="standard method")] if (best := snapshot.best_baseline) else []
    lines = [own, *_comparisons(snapshot, standard, "guessing")]
    epochs = axis("epochs: passes through the training examples", range=time_axis(snapshot)["range"])
    title, note = f"Accuracy {snapshot.curve('accuracy')[-1]:.1%}", "the share of unseen examples that it gets right"
    return on_canvas(plot(title, lines, epochs, axis("", tickformat=".0%"), note))


def accuracy_curves(snapshot: "ClassifierSnapshot") -> Panel:
    x = snapshot.curve("position")
    lines = [line("test", x, snapshot.curve("accuracy"), ACCENT)]
    what_to_see = "Test: the share of unseen examples that it gets right after each epoch, or pass through the others."
    if len(snapshot.voters) > 1:
        alone = snapshot.curve("plain_accuracy")
        lines.append(line("one epoch alone", x, alone, faded(ACCENT, 0.5), "longdash", meta="reference"))
        what_to_see += " The machines of several epochs vote together, which is steadier than one alone."
    if snapshot.config.validation:
        lines.append(line("validation", x, snapshot.curve("validation_accuracy"), SERIES[1], "dashdot"))
        what_to_see += " Validation: the same, on examples set aside for choosing settings."
    lines += _comparisons(snapshot, snapshot.baselines, "majority")
    what_to_see += " Level lines are standard methods, and always guessing the commonest class (majority)."
    title = f"Accuracy {snapshot.curve('accuracy')[-1]:.1%}"
    note = ", ".join(f"{name} {accuracy:.1%}" for name, accuracy in snapshot.baselines)
    figure = plot(title, lines, time_axis(snapshot), axis("accuracy", tickformat=".0%"), note)
    return explained(on_canvas(figure), what_to_see)


def machine_in_words(snapshot: "ClassifierSnapshot") -> str:
    """The main settings as they were used, whoever chose them."""
    config = snapshot.config
    clauses = f"{config.clauses:,} {'weighted' if config.weighted else 'unweighted'} clauses"
    features = counted(len(snapshot.terms), "feature")
    fuzziness = f", fuzziness {config.fuzzy}" if config.fuzzy > 1 else ""
    settings = f"T = {config.T:,}, s = {config.s:g}{fuzziness}"
    return f"{clauses} {'in all' if config.coalesced else 'a class'}, {settings}, {features}"


def machine(snapshot: "ClassifierSnapshot") -> Panel:
    in_use = f"In use: {machine_in_words(snapshot)}. A feature is a yes-or-no question that a rule may ask."
    return text_panel(tag("p.lab-small", in_use))


def confusion(snapshot: "ClassifierSnapshot") -> Panel:
    """Clicking a cell picks "true-predicted", in class numbers. Of very many classes, the most mistaken are shown."""
    counts = snapshot.confusion
    mistakes = counts.sum(axis=0) + counts.sum(axis=1) - 2 * counts.diagonal()
    kept = np.sort(np.argsort(-mistakes, kind="stable")[:_MOST_CLASSES])
    names, shown = [snapshot.classes[at] for at in kept], counts[np.ix_(kept, kept)]
    cells = {
        "type": "heatmap",
        "z": shown,
        "text": [[f"{label(true)} taken for {label(guess)}" for guess in names] for true in names],
        "customdata": [[f"{true}-{guess}" for guess in kept] for true in kept],
        "meta": "pick",
        "texttemplate": "%{z}" if len(names) <= 12 else "",
        "textfont": {"color": "INK"},
        "zmin": 0,
        "colorscale": [[0, faded(ACCENT, 0.03)], [0.1, faded(ACCENT, 0.25)], [1, faded(ACCENT, 0.8)]],
        "showscale": False,
        "hovertemplate": "%{text}: %{z}<extra></extra>",
    }
    whole = [label(shortened(name, _LONGEST_LABEL)) for name in names]
    ticks = {"showgrid": False, "tickfont": {"size": 12 if len(names) <= 12 else 10}}
    ticks |= {} if len(names) <= _FEW_CLASSES else {"ticktext": whole}
    title = f"Confusion of the {len(kept)} most mistaken classes" if len(kept) < len(counts) else "Confusion"
    x, y = axis("its answer", names, **ticks), axis("true label", names, autorange="reversed", **ticks)
    what_to_see = (
        "Each cell counts unseen examples. Those on the diagonal were answered rightly; "
        "any other cell is one class taken for another."
    )
    return explained(on_canvas(plot(title, [cells], x, y, "click a cell to list its examples")), what_to_see)


def confusion_height(classes: int) -> int:
    """Room for a row of each class, and for their names along the foot."""
    return 260 + 16 * min(classes, _MOST_CLASSES)


def per_class(snapshot: "ClassifierSnapshot") -> Panel:
    rows = [
        (name, *(f"{share:.0%}" for share in score[:3]), f"{score.examples:,}")
        for name, score in zip(snapshot.classes, class_scores(snapshot.confusion), strict=True)
    ]
    return text_panel(
        tag("p.lab-title", f"By class: mean F1 {macro_f1(snapshot.confusion):.1%}"),
        table(("Class", "Precision", "Recall", "F1", "Examples"), rows),
        tag(
            "p.lab-what-to-see",
            "Precision: how often this answer is right. Recall: how much of this class is found. "
            "F1 is a mean of the two, and is high only if both are.",
        ),
    )


def worst_cell(snapshot: "ClassifierSnapshot") -> tuple[int, int]:
    """The commonest mistake, as (true, predicted); with none, the first class's right answers."""
    mistakes = snapshot.confusion - np.diag(snapshot.confusion.diagonal())
    return divmod(int(mistakes.argmax()), len(mistakes))


def examples_in_cell(
    snapshot: "ClassifierSnapshot", test: "LabelledRows", in_brief: Callable[[int], str], cell: tuple[int, int] | None
) -> Panel:
    """The test examples in a cell of the confusion matrix, the surest first. Clicking one picks its test row."""
    true, guess = cell or worst_cell(snapshot)
    of_class = np.flatnonzero(test.labels == true)
    votes = snapshot.votes(test.matrix[of_class])
    sureness = votes[:, guess] - np.delete(votes, guess, axis=1).max(axis=1)
    rows = [of_class[at] for at in np.argsort(-sureness, kind="stable") if votes[at].argmax() == guess]
    outcome = "rightly classed" if true == guess else f"taken for {snapshot.classes[guess]}"
    cut = f" (the first {_MOST_LISTED})" if len(rows) > _MOST_LISTED else ""
    heading = f"{snapshot.classes[true]}, {outcome}: {len(rows):,}{cut}"
    choices = [
        tag("button.lab-choice", in_brief(int(test.places[row])) or "(empty)", type="button", data_pick=f'"{row}"')
        for row in rows[:_MOST_LISTED]
    ]
    return text_panel(tag("p.lab-title", heading), tag("div.lab-scroll.lab-choices", choices))
