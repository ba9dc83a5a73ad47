"""Runs side by side."""

from collections.abc import Sequence

from engines.stream import Snapshot
from statelab.figures.experiments.run_names import Numbering, in_brief
from statelab.figures.panel import Panel, marked_if, number, table, tag, text_panel
from statelab.learners.learner import Result


def differences(results: Sequence[Result[Snapshot]], titles: Sequence[str]) -> Panel:
    """The measures, then the settings that differ, marked, then those that agree."""

    def row(name: str, values: Sequence[object]) -> tuple[bool, list[object]]:
        differs = len(set(values)) > 1
        cells = [tag(marked_if(differs, "td", "lab-differs"), number(value)) for value in values]
        return not differs, [("≠ " if differs else "") + name, *cells]

    labels = {name: spec.label for result in results for name, spec in result.learner.config.settings().items()}
    numbering = Numbering()
    values = [in_brief(result.snapshot.config, numbering) for result in results]
    versions = [(result.spec.label, numbering.of(result.spec.label, result.fingerprint)) for result in results]
    settings = [
        row("Learner", [result.learner.title for result in results]),
        row("Data", [data if version == 1 else f"{data} (version {version})" for data, version in versions]),
        *(row(label, [each.get(name) for each in values]) for name, label in labels.items()),
    ]
    summaries = [result.snapshot.summary() for result in results]
    titled = {name: title for result in results for name, title in result.learner.measures.items()}
    measures: list[list[object]] = [
        [f"{title} found" if title in labels.values() else title, *(summary.get(name) for summary in summaries)]
        for name, title in titled.items()
        if any(summary.get(name) is not None for summary in summaries)
    ]
    reached: list[object] = ["Reached", *(result.snapshot.caption for result in results)]
    rows = [reached, *measures, *(cells for _, cells in sorted(settings, key=lambda item: item[0]))]
    return text_panel(tag("div.lab-tall", table(("", *titles), rows)))
