"""One or more of every figure that the learners and the pages offer, by name."""

from pathlib import Path

import statelab
from engines.fsm.model.traces import Trace, Traces
from engines.stream import last, snapshots
from engines.tables.builtin import houses
from engines.tsetlin.microscope import MicroscopeConfig, moments
from engines.tsetlin.parts import AutomatonConfig, ClauseConfig, reviews, turns
from statelab.api.figures import panels_of
from statelab.figures import data_sets
from statelab.figures.experiments.overlays import with_band, with_ghost
from statelab.figures.fsm import asking, gradient, machines, merge_steps, restarts
from statelab.figures.regression import fit
from statelab.figures.sequences import steps
from statelab.figures.tsetlin import microscope, parts, scores
from statelab.learners import FSM, LEARNERS
from tests.support import random_machine, topical_corpus

TRACES = Traces((Trace(tuple("0110101"), tuple("0100110")),))
SWEEP = 'learner = "patterns"\ndata = "builtin:iris"\nseeds = 2\nvary.s = [2, 4]\nvary.epochs = [1, 2]\n'
RUNS = {
    "mealy": ("fsm", TRACES, {"steps": 30}),
    "acceptor": ("fsm", "builtin:tomita-4", {"steps": 30}),
    "transducer": ("fsm", "builtin:bit-stuffing", {"steps": 30}),
    "pictures": ("pictures", "builtin:digits", {"steps": 100, "restarts": 1}),
    "sequences": ("sequences", "builtin:orders", {"steps": 30}),
    "text": ("classifier", topical_corpus(), {"epochs": 3, "validation": 0.2}),
    "plane": ("patterns", "builtin:points", {"epochs": 3}),
    "curve": ("regressor", "builtin:curve", {"epochs": 3, "validation": 0.2}),
    "patches": ("convolution", "builtin:digit-pictures", {"epochs": 2, "clauses": 10}),
    "word": ("autoencoder", "builtin:reviews", {"rounds": 200}),  # so many literals that they are drawn as a density
}


def _of_runs():
    for kind, (name, data, settings) in RUNS.items():
        learner = LEARNERS[name]
        data = learner.data.parse([data], {}).load() if isinstance(data, str) else data
        run = list(snapshots(learner.train(data, learner.config.from_settings(settings))))
        first, final = (learner.figures(snapshot, data) for snapshot in (run[0], run[-1]))
        yield kind, final
        if kind in ("mealy", "text"):
            yield f"{kind} at the start", first
        yield f"{kind} portrait", dict(enumerate(learner.portraits(run[-1])))
        yield f"{kind} ghost", {key: with_ghost(final[key], first[key]) for key in {"loss", "state_space"} & {*first}}
        if kind == "sequences":
            yield "typed", {"next": steps.what_comes_next(run[-1].model, ["order"])}
        if kind == "text":
            yield "brief", {"accuracy": scores.accuracy_in_brief(run[-1])}
        if kind == "mealy":
            yield "seeds", {"loss": with_band(final["loss"], [first["loss"], final["loss"]])}
            yield "descent", {"pushes": gradient.arrows(run[0], data, 0, {})}
            yield "experiment", {"restarts": restarts.outcomes(run[-1])}


def _of_batches(folder):
    (spec := Path(folder, "sweep.toml")).write_text(SWEEP)
    yield "sweep", panels_of(statelab.sweep(spec))
    yield "search", panels_of(statelab.tune("builtin:wine", vary={"s": (1, 10), "boost": None}, trials=12, epochs=1))
    yield "reproduced", panels_of(statelab.reproduce("robustness", seeds=1))
    yield "figure 9", {"state_spaces": panels_of(statelab.reproduce("figure-9", seeds=1))["state_spaces"]}
    yield "table 3", {"accuracy": panels_of(statelab.reproduce("table-3", seeds=2))["accuracy"]}
    yield "vectors", panels_of(statelab.embed_words(list(topical_corpus().texts), rounds=50))


def _of_pages():
    corpus, busy = topical_corpus(), random_machine(7, 5, 3, 0)
    yield "found", panels_of(statelab.embed_word(list(corpus.texts), "cow", rounds=50), find="hay, ship", clause=1)
    yield "data", {"balance": data_sets.balance("Labels", corpus.balance, "documents")}
    yield "data", {"lengths": data_sets.lengths(corpus.texts, "characters", "documents")}
    yield "data", {"target": fit.target_histogram("price", houses().amounts)}
    yield "busy", {"machine": machines.hard(busy), "focus": machines.hard(busy, "3")}
    asked = statelab.query_machine("builtin:tomita-3").rounds[-1]
    yield "teacher", {"growth": asking.growth(asked), "apart": asking.apart(asked)}
    first, *_ = snapshots(FSM.train(Traces((Trace(tuple("011"), tuple("010")),)), FSM.config(recipe="merging")))
    yield "merging", {"tree": merge_steps.tree(first.merging, first.machine.kind)}
    yield "microscope", {"ladders": microscope.ladders(list(moments(MicroscopeConfig(examples=1)))[-1], 0)}
    turn, review = last(turns(AutomatonConfig())), last(reviews(ClauseConfig()))
    yield "microscope", {"automaton": parts.automaton(turn), "path": parts.path(turn), "clause": parts.clause(review)}


def every_figure(folder):
    groups = [*_of_runs(), *_of_batches(folder), *_of_pages()]
    return {f"{group}: {name}": panel for group, of in groups for name, panel in of.items() if panel["kind"] != "html"}
