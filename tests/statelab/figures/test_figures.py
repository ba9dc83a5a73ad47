"""Every panel is valid, and keeps users' text text. The files named test_*_numbers.py check what the panels show."""

import json

import plotly.graph_objects as go
import pytest

from engines.errors import InputError
from engines.fsm.examples.sample import SampleConfig, sample
from engines.fsm.model.traces import Trace, Traces
from engines.stream import last, snapshots
from engines.text.corpus import Corpus
from engines.tsetlin.config import AutoencoderConfig, VectorsConfig
from engines.tsetlin.microscope import MicroscopeConfig, moments
from statelab.data.corpora import CORPUS, CorpusFiles
from statelab.data.files import File
from statelab.experiments.embedding import embed
from statelab.experiments.grid import Sweep
from statelab.figures.experiments import batches, compare
from statelab.figures.fsm import gradient, machines, tapes
from statelab.figures.panel import encode
from statelab.figures.tsetlin import clauses, explanations, microscope, scores, state_space, trends, vectors
from statelab.learners import LEARNERS
from statelab.learners.learner import Result
from tests.support import random_machine

HOSTILE = "<img src=x>"


def check(*panels):
    """Each panel is JSON, valid for Plotly if it is a plot, and holds no tag of the user's."""
    for panel in panels:
        text = encode(panel | {"title": "", "what_to_see": ""})  # which the browser writes as plain text
        assert "<img" not in text
        if panel["kind"] == "plot":
            content = json.loads(text.replace('"INK"', '"black"'))
            assert go.Figure(content["data"], content["layout"]).layout.xaxis.title.text is not None


def ends(name, data, **settings):
    run = list(snapshots(LEARNERS[name].train(data, LEARNERS[name].config.from_settings(settings))))
    return run[0], run[-1]


@pytest.mark.slow
@pytest.mark.parametrize("settings", [{"recipe": "post", "restarts": 1, "steps": 30}, {"steps": 30}], ids=str)
def test_machine_panels(settings):
    traces, names = Traces((Trace((HOSTILE, "b", HOSTILE), ("1", HOSTILE, "01")),)), {"A": HOSTILE}
    for now in ends("fsm", traces, **settings):
        machine, trace = now.machine.renamed(names), traces.pairs[0]
        check(machines.soft(now, trace, names), machines.hard(machine), machines.timeline(now, trace, names))
        check(machines.curves(now), tapes.outputs(now, traces, None), machines.tensors(now, names))
        check(machines.leading(now, trace, names), tapes.followed(now, traces, 0))
        check(gradient.table(now, traces, 0, names), gradient.arrows(now, traces, 0, names))
        check(tapes.trial(machine, trace.input, 2), tapes.trial_diagram(machine, trace.input, 2))
        check(tapes.held_out(machine, traces), machines.timeline(now, Trace((), ()), {}))
    assert "Undefined" in tapes.trial(machine, (HOSTILE, "new"), 2)["html"]


@pytest.mark.slow
def test_circle_area_shows_probability():
    traces = sample(random_machine(2, 2, 2, 0), SampleConfig(traces=1))
    first, _ = ends("fsm", traces, recipe="post", restarts=1, states=4, steps=1)
    sizes = machines.timeline(first, traces.pairs[0], {})["data"][0]["marker"]["size"]
    assert sorted({round((size / max(sizes)) ** 2, 2) for size in sizes}) == [0.25, 0.5, 1]


def test_a_busy_diagram_merges_edges_and_can_focus():
    machine = random_machine(18, 9, 5, 0)
    pairs = {(edge.source, edge.target) for edge in machine.transitions}
    assert machines.hard(machine)["svg"].count('class="edge edge') == sum(a != b for a, b in pairs)
    assert machines.hard(machine, "3")["svg"].count('class="edge edge') == sum(a == "3" for a, _ in pairs)


@pytest.mark.parametrize(("name", "settings"), [("classifier", {"epochs": 2}), ("autoencoder", {"word": "cow"})])
def test_tsetlin_panels(corpus, name, settings):
    first, final = ends(name, Corpus(corpus.texts, tuple(HOSTILE + label for label in corpus.labels)), **settings)
    for now in (first, final):
        check(
            state_space.state_space(now, 0, None, "cow"),
            state_space.state_space(now, 0, 1),
            clauses.rules(now, 0, slice(9)),
        )
        check(state_space.histograms(now), trends.depth_curves(now), trends.included_curves(now))
        check(
            trends.event_curves(now),
            trends.drift(now),
            trends.automata_traces([first, now], "cow", 0, None),
        )
        result = Result(LEARNERS[name], CorpusFiles((File(HOSTILE),)), "", now)
        check(*result.learner.portraits(now), compare.differences([result, result], "ab"))
        if name == "classifier":
            check(scores.confusion(now), scores.per_class(now), explanations.of_text(now, "&lt;img src=x&gt; cow", 0))
    assert state_space.state_space(final, 0, None, "cow")["data"][-1]["text"] == ["NOT cow"]
    assert "do not include 'zebra'" in state_space.state_space(final, 0, None, "zebra")["note"]


def test_batch_and_vector_panels(corpus, corpus_file, tmp_path):
    spec = CORPUS.parse([str(corpus_file)], {})
    sweep = Sweep.checked(
        LEARNERS["autoencoder"],
        spec,
        {"rounds": 50},
        {"word": ["cow", HOSTILE], "s": [1, 2]},
        2,
    )
    run = list(snapshots(sweep.run(print, tmp_path)))
    for batch in (run[0], run[-1]):
        check(batches.heatmap(sweep, batch, "state_original"), batches.curves(sweep, batch, "state_original"))
        check(batches.verdict(sweep, batch), batches.sweep_multiples(sweep, batch))
    for words in ("cow", "cow hay", "cow hay ship"):
        found = last(embed(corpus, VectorsConfig(words=words, rounds=50))).vectors
        check(vectors.word_map(found, "cow"), vectors.neighbours(found, "cow"))
        check(vectors.shared(found, "cow", found.words[-1]))


def test_microscope_tokens_move_only_in_the_last_phase():
    shown = list(moments(MicroscopeConfig(examples=1)))
    for moment in shown:
        check(microscope.narration(moment), microscope.score(moment))
    moved = [
        any('data-rung="4"' in microscope.ladders(moment, clause)["svg"] for clause in range(4)) for moment in shown
    ]
    assert moved == [False] * 4 + [True]


def test_find_reports_every_unknown_word_at_once(corpus):
    snapshot = last(LEARNERS["autoencoder"].train(corpus, AutoencoderConfig(word="cow", rounds=1)))
    for panel in (
        state_space.state_space(snapshot, search="shop, hay, zebra"),
        trends.automata_traces([snapshot], "shop, hay, zebra", 0, None),
    ):
        assert panel["note"].endswith("do not include 'shop' (near: ship, sheep), 'zebra'.")
        assert "NOT hay" in [trace.get("name") or trace["text"][0] for trace in panel["data"][-2:]]
    with pytest.raises(InputError, match=r"'zebra'\. Try"):
        trends.automata_traces([snapshot], "zebra", 0, None)
