"""How far a regressor misses, beside guessing and standard methods."""

import math
from typing import TYPE_CHECKING

from engines.tables.measurements import in_round_figures
from engines.wording import counted
from statelab.figures.palette import ACCENT, DASHES, MUTED, SERIES
from statelab.figures.panel import Panel, axis, explained, line, on_canvas, plot, table, tag, text_panel
from statelab.figures.tsetlin.trends import time_axis

if TYPE_CHECKING:
    from engines.tsetlin.regression.snapshot import RegressorSnapshot

GUESSING = "always guessing the average"


def _is_beyond_luck(lower: float, higher: float, rows: int) -> bool:
    """Whether one RMSE is two standard errors below another. That of n normal misses is RMSE / √(2n)."""
    return higher - lower > 2 * higher / math.sqrt(2 * rows)


def how_it_went(snapshot: "RegressorSnapshot") -> tuple[str, str]:
    """The opening words, and the look of their notice.

    To have worked, a machine must beat guessing by more than luck, and have at most half of its squared error.
    """
    rmse, guessing, rows = snapshot.error("rmse")[-1], snapshot.guessing_rmse, snapshot.test_rows
    beats_guessing = _is_beyond_luck(rmse, guessing, rows)
    if not snapshot.step:
        return "It has not learned anything yet", "info"
    if not snapshot.done:
        return f"Still learning, and {'already' if beats_guessing else 'not yet clearly'} better than guessing", "info"
    if rmse >= guessing:
        return "It did not work", "unfit"
    if not beats_guessing:
        return "It may not have worked, since its lead over guessing could be luck", "unfit"
    if rmse**2 > guessing**2 / 2:
        return "It worked only in part", "unfit"
    if any(_is_beyond_luck(other, rmse, rows) for _, other in snapshot.baselines):
        return "It worked, though a standard method does better", "right"
    return "It worked", "right"


def variance_explained(snapshot: "RegressorSnapshot") -> str:
    """R² as a sentence. Below 0 it is no share of anything."""
    r2 = snapshot.summary()["r2"]
    if r2 is None:
        return ""
    return f"It explains {r2:.1%} of the variance (R²)." if r2 > 0 else "It explains none of the variance."


def verdict(snapshot: "RegressorSnapshot") -> Panel:
    """How it went, and then its typical miss beside those of guessing and of the baselines."""
    (outcome, look), miss = how_it_went(snapshot), in_round_figures(snapshot.error("rmse")[-1])
    words = (
        f" it typically misses “{snapshot.layout.label}” by {miss} on {counted(snapshot.test_rows, 'row')} that it "
        f"never trained on, against {in_round_figures(snapshot.guessing_rmse)} for {GUESSING}."
    )
    if others := [f"{in_round_figures(rmse)} ({name})" for name, rmse in snapshot.baselines]:
        words += f" Standard methods miss by {' and '.join(others)}."
    sentence = tag(f"p.lab-notice.lab-{look}.lab-score", tag("strong", f"{outcome}:"), words)
    return text_panel(sentence, [tag("p.lab-small", note) for note in snapshot.thresholds.notes])


def error_curves(snapshot: "RegressorSnapshot") -> Panel:
    epochs, along = snapshot.curve("position"), time_axis(snapshot)
    lines = [line("this machine", epochs, snapshot.error("rmse").tolist(), ACCENT)]
    what_to_see = "Its typical miss on unseen rows after each epoch, or pass through the others. Lower is better."
    if snapshot.config.validation:
        lines.append(line("validation", epochs, snapshot.error("validation_rmse").tolist(), SERIES[1], "dashdot"))
        what_to_see += " Validation: the same, on rows set aside for choosing settings."
    for at, (name, rmse) in enumerate(snapshot.baselines):
        lines.append(line(name, along["range"], [rmse] * 2, SERIES[2 + at], DASHES[1 + 3 * at], meta="reference"))
    lines.append(line("guessing", along["range"], [snapshot.guessing_rmse] * 2, MUTED, "dot", meta="reference"))
    title = f"Typical miss {in_round_figures(snapshot.error('rmse')[-1])}"
    figure = plot(title, lines, along, axis("typical miss", rangemode="tozero"))
    return explained(on_canvas(figure), what_to_see)


def machine_in_words(snapshot: "RegressorSnapshot") -> str:
    """The main settings as they were used, whoever chose them."""
    config, features = snapshot.config, counted(len(snapshot.terms), "feature")
    averaged = f", averaged over {len(snapshot.voters)} stages" if snapshot.voters[1:] else ""
    return f"{config.clauses:,} weighted clauses{averaged}, T = {config.T:,}, s = {config.s:g}, {features}"


def scores(snapshot: "RegressorSnapshot") -> Panel:
    rmse = {"this machine": snapshot.error("rmse")[-1], **dict(snapshot.baselines), GUESSING: snapshot.guessing_rmse}
    words = "RMSE, the typical miss, is the root of the mean squared miss, so large misses count most."
    words += f" The machine's plain mean miss is {in_round_figures(snapshot.error('mae')[-1])}."
    words += f" {variance_explained(snapshot)}"
    in_use = f"In use: {machine_in_words(snapshot)}. A feature is a yes-or-no question that a rule may ask."
    return text_panel(
        tag("p.lab-title", f"On {counted(snapshot.test_rows, 'row')} that it never trained on"),
        table(("Method", "RMSE"), [(name, in_round_figures(value)) for name, value in rmse.items()]),
        tag("p.lab-what-to-see", words),
        tag("p.lab-small", in_use),
    )
