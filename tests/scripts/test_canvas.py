"""Every figure that is marked `on_canvas` keeps to what the canvas can paint."""

import ast
import json
import sys
from pathlib import Path

import numpy as np
import pytest

import statelab
from engines.fsm.model.traces import Trace, Traces
from engines.stream import last, snapshots
from engines.tsetlin.embedding.vectors import Vectors
from engines.tsetlin.parts import AutomatonConfig, turns
from statelab.figures.experiments.overlays import with_band, with_ghost
from statelab.figures.panel import axis, encode, line, on_canvas, plot
from statelab.figures.tsetlin import parts, scores, state_space, trends, vectors
from statelab.learners import LEARNERS
from tests.scripts.canvas_subset import outside_the_subset
from tests.support import topical_corpus

RUNS = [
    ("fsm", "traces", {"steps": 30}),
    ("fsm", "traces", {"recipe": "post", "restarts": 1, "steps": 30}),
    ("fsm", "builtin:tomita-4", {"steps": 30}),
    ("fsm", "builtin:bit-stuffing", {"steps": 30}),
    ("pictures", "builtin:digits", {"steps": 30, "restarts": 1}),
    ("sequences", "builtin:reber", {"steps": 30}),
    ("classifier", "corpus", {"epochs": 3, "validation": 0.2}),
    ("patterns", "builtin:iris", {"epochs": 3}),
    ("regressor", "builtin:curve", {"epochs": 3, "validation": 0.2}),
    ("convolution", "builtin:digit-pictures", {"epochs": 2, "clauses": 10}),
    ("autoencoder", "corpus", {"word": "cow", "rounds": 50}),
    ("autoencoder", "builtin:reviews", {"rounds": 50}),  # so many literals that they are drawn as a density
]


def breaches(panel):
    return outside_the_subset(json.loads(encode(panel)))


def figures_of(name, data, settings):
    """The learner's own at the run's two ends, those that only pages draw, and those with other runs behind them."""
    learner = LEARNERS[name]
    own = {"traces": Traces((Trace(tuple("0110101"), tuple("0100110")),)), "corpus": topical_corpus()}
    data = own.get(data) or learner.data.parse([data], {}).load()
    run = list(snapshots(learner.train(data, learner.config.from_settings(settings))))
    first, final = (learner.figures(snapshot, data) for snapshot in (run[0], run[-1]))
    yield from [*first.values(), *final.values(), *learner.portraits(run[-1])]
    for key in first.keys() & {"loss", "accuracy", "depth", "included", "histogram", "state_space"}:
        yield with_ghost(final[key], first[key])
    for key in first.keys() & {"loss", "accuracy", "depth", "included"}:
        yield with_band(final[key], [final[key]] * 2)
    if "accuracy" in final:
        yield scores.accuracy_in_brief(run[-1])
    if "state_space" in final:
        yield state_space.state_space(run[-1], 0, 0, run[-1].terms[0])
        yield trends.automata_traces(run, "", 0, None)


def functions_that_mark_a_figure():
    for path in Path(statelab.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.FunctionDef) and node.name != "on_canvas" and "on_canvas(" in ast.unparse(node):
                yield node.name


@pytest.mark.slow
def test_every_figure_on_the_canvas_keeps_to_the_subset(monkeypatch):
    callers = set()

    def noting(panel):
        callers.add(sys._getframe(1).f_code.co_name)
        return on_canvas(panel)

    for name, module in list(sys.modules.items()):
        if name.startswith("statelab.") and vars(module).get("on_canvas") is on_canvas:
            monkeypatch.setattr(module, "on_canvas", noting)
    panels = [panel for run in RUNS for panel in figures_of(*run) if panel.get("canvas")]
    three_words = Vectors(("a", "b", "c"), ("x", "y", "z"), np.eye(3))
    panels += [vectors.word_map(three_words, "a"), parts.path(last(turns(AutomatonConfig())))]
    assert {panel["title"]: found for panel in panels if (found := breaches(panel))} == {}
    assert {name for name, _, _ in RUNS} == LEARNERS.keys()
    assert callers == set(functions_that_mark_a_figure())


@pytest.mark.parametrize(
    ("trace", "layout", "found"),
    [
        ({}, {}, []),
        ({"opacity": 0.5}, {}, ["scatter.opacity"]),
        ({"line": {"shape": "hv"}}, {}, ["scatter.line.shape"]),
        ({"marker": {"symbol": "star"}}, {}, ["scatter.marker.symbol = 'star'"]),
        ({"x": ["a", 1]}, {}, ["scatter.x = 'a'"]),
        ({"hovertemplate": "%{y:.0%}<extra></extra>"}, {}, ["scatter.hovertemplate = '%{y:.0%}<extra></extra>'"]),
        ({"fill": "tozeroy"}, {}, ["an outline filled to zero that does not end there"]),
        ({"marker": {"line": {"width": 1}}}, {}, ["a border around a filled marker"]),
        ({}, {"shapes": [{"type": "rect"}]}, ["a border around a band"]),
        ({"type": "box"}, {}, ["type = 'box'"]),
        ({}, {"yaxis": axis("y", zeroline=True)}, ["layout.yaxis.zeroline = True"]),
        ({}, {"xaxis2": axis("x")}, ["layout.xaxis2"]),
        ({}, {"showlegend": False}, ["a named line with no key"]),
    ],
)
def test_what_the_canvas_would_ignore_is_named(trace, layout, found):
    curve = line("curve", [0, 1], [2, 3], "#000000") | trace
    assert breaches(plot("Title", [curve], axis("x"), axis("y"), **layout)) == found
