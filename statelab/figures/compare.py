"""Runs side by side."""

import zlib
from collections.abc import Sequence

from engines.settings import Config, Value
from engines.stream import Snapshot
from statelab.figures.panel import Panel, number, table, tag, text_panel
from statelab.learners.learner import Result

_MOST_NAMED = 3  # differences in a run's name


def in_brief(config: Config) -> dict[str, Value]:
    """Its values. A drawing is too long to show, so a checksum stands for it."""
    values = config.values()
    for name, spec in config.settings().items():
        if spec.has_own_editor:
            values[name] = f"#{zlib.crc32(str(values[name]).encode()):08x}" if values[name] else "none"
    return values


def _traits(result: Result[Snapshot]) -> dict[str, str]:
    config = result.snapshot.config
    settings = {name: f"{config.settings()[name].label} {number(value)}" for name, value in in_brief(config).items()}
    return {"Learner": result.learner.title, "Data": result.spec.label} | settings


def names(results: Sequence[Result[Snapshot]]) -> list[str]:
    """Each run by what sets it apart from the others, such as "Margin T 50". Twins are told apart by their moment."""
    traits = [_traits(result) for result in results]

    def name(own: dict[str, str]) -> str:
        apart = [words for key, words in own.items() if any(other.get(key, words) != words for other in traits)]
        return ", ".join(apart[:_MOST_NAMED] or (own["Learner"], own["Data"]))

    found = list(map(name, traits))
    return [
        f"{each}, {result.snapshot.caption}" if found.count(each) > 1 else each
        for each, result in zip(found, results, strict=True)
    ]


def differences(results: Sequence[Result[Snapshot]], titles: Sequence[str]) -> Panel:
    """The measures, then the settings that differ, marked, then those that agree."""

    def row(name: str, values: Sequence[object]) -> tuple[bool, list[object]]:
        differs = len(set(values)) > 1
        cells = [tag("td" + ".lab-differs" * differs, number(value)) for value in values]
        return not differs, [("≠ " if differs else "") + name, *cells]

    labels = {name: spec.label for result in results for name, spec in result.learner.config.settings().items()}
    settings = [
        row("Learner", [result.learner.title for result in results]),
        row("Data", [f"{result.spec.label} ({result.fingerprint[:6]})" for result in results]),
        *(
            row(label, [in_brief(result.snapshot.config).get(name) for result in results])
            for name, label in labels.items()
        ),
    ]
    summaries = [result.snapshot.summary() for result in results]
    titled = {name: title for result in results for name, title in result.learner.measures.items()}
    measures: list[list[object]] = [
        [title + " found" * (title in labels.values()), *(summary.get(name) for summary in summaries)]
        for name, title in titled.items()
        if any(summary.get(name) is not None for summary in summaries)
    ]
    reached: list[object] = ["Reached", *(result.snapshot.caption for result in results)]
    rows = [reached, *measures, *(cells for _, cells in sorted(settings, key=lambda item: item[0]))]
    return text_panel(tag("div.lab-tall", table(("", *titles), rows)))
