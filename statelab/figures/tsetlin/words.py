"""What an autoencoder has learned about its word."""

from typing import TYPE_CHECKING

from statelab.figures.panel import Panel, axis, bars_across, on_canvas, plot

if TYPE_CHECKING:
    from engines.tsetlin.snapshot import AutoencoderSnapshot


def word_bars(title: str, words: list[tuple[str, float]], measure: str) -> Panel:
    bars = bars_across([strength for _, strength in words], hoverinfo="x")
    return plot(title, [bars], axis(measure), axis("", [word for word, _ in words], range=[len(words) - 0.4, -0.6]))


def context(snapshot: "AutoencoderSnapshot") -> Panel:
    return on_canvas(word_bars("Strongest context words", snapshot.context(13), "evidence, in states"))
