"""The learner of sequences that have no outputs."""

import json

import graphviz
import numpy as np

from engines import limits
from engines.sequences import model_json
from engines.sequences.config import SequenceConfig
from engines.sequences.data import Sequences
from engines.sequences.model import SequenceModel
from engines.sequences.reading.options import SequenceOptions
from engines.sequences.snapshot import SequenceSnapshot
from engines.stream import Stream
from statelab.data.sequences import SEQUENCES
from statelab.data.spec import config_in
from statelab.figures.fsm.diagrams.dot import render
from statelab.figures.panel import Panel
from statelab.figures.sequences import fit, flow, steps
from statelab.figures.sequences.layout import dot_text
from statelab.learners.learner import Learner, Result
from statelab.paper.files import PICTURE_FORMATS, as_format
from statelab.storage import FileKind, to_csv

_EXPORTED = "a machine of sequences exported by Statelab"
_PER_EDGE = 600  # bytes while it is written


def to_dot(model: SequenceModel) -> str:
    """Every edge apart, with its probability. A state's label has its chance of ending the sequence."""
    graph = graphviz.Digraph("sequences", graph_attr={"rankdir": "LR"}, node_attr={"shape": "circle"})
    graph.node("start", shape="plaintext")
    for state, stop in enumerate(model.stop.tolist()):
        ending = {"label": rf"{state}\nend {stop:.4g}", "shape": "doublecircle"} if stop else {"label": str(state)}
        graph.node(f"s{state}", **ending)
    for state in np.flatnonzero(model.start).tolist():
        graph.edge("start", f"s{state}", f"{model.start[state]:.4g}")
    for source, symbol, target, probability, _ in model.edges():
        graph.edge(f"s{source}", f"s{target}", dot_text([f"{symbol}: {probability:.4g}"]))
    return graph.source


class SequenceLearner(Learner[Sequences, SequenceConfig, SequenceSnapshot]):
    name = "sequences"
    title = "Machine of sequences"
    command = "fsm model"
    help = "Learn what is usual in sequences that have no outputs, such as the sessions of a log."
    page = "sequences"
    config = SequenceConfig
    data = SEQUENCES
    measures = {
        "bits_per_symbol": "Bits of surprise per event",
        "states": "States",
        "bits_saved": "Bits saved on the best n-gram",
        "validation_accuracy": "Typical chance given to a held-out event",
    }
    exports = PICTURE_FORMATS | {
        "dot": FileKind(_EXPORTED, rb"digraph sequences \{\s+graph \[rankdir=LR\]"),
        "json": FileKind(_EXPORTED, rb'\{"format": "' + model_json.FORMAT.encode()),
        "csv": FileKind(_EXPORTED, rb"\xef\xbb\xbffrom,event,to,probability,times per sequence"),
    }

    @property
    def snapshot_type(self) -> type[SequenceSnapshot]:
        return SequenceSnapshot

    def train(
        self, data: Sequences, config: SequenceConfig, resume: SequenceSnapshot | None = None, threads: int = 0
    ) -> Stream[SequenceSnapshot]:
        from engines.sequences.learn import train

        return train(data, config, resume, threads)

    def figures(self, snapshot: SequenceSnapshot, data: Sequences | None) -> dict[str, Panel]:
        example = data[steps.first_example(data)] if data else steps.made_up(snapshot.model)
        return {
            "machine": flow.diagram(snapshot),
            "loss": fit.curves(snapshot),
            "trade_off": fit.size_against_fit(snapshot),
            "baselines": fit.beside_counting(snapshot),
            "timeline": steps.timeline(snapshot.model, example),
        }

    def portraits(self, snapshot: SequenceSnapshot) -> list[Panel]:
        return [flow.diagram(snapshot), fit.curves(snapshot)]

    def export(self, snapshot: SequenceSnapshot, suffix: str) -> bytes:
        """A picture has the busiest arrows. The other formats have every edge."""
        model = snapshot.model
        if suffix in PICTURE_FORMATS:
            source = flow.diagram(snapshot)["dot"].replace("bgcolor=transparent", "bgcolor=white", 1)
            return as_format(render(source).decode(), suffix)
        limits.check_memory(_PER_EDGE * len(model.sources), "the number of states")
        if suffix == "csv":
            return to_csv(flow.edge_rows(model))
        return (to_dot(model) if suffix == "dot" else json.dumps(model_json.to_json(model)) + "\n").encode()

    def export_result(self, result: Result[SequenceSnapshot], suffix: str) -> bytes:
        """JSON keeps the columns' names and the reading options, so that new data is read in the same way."""
        content = self.export(result.snapshot, suffix)
        if suffix != "json":
            return content
        reading = {"columns": result.columns, "options": config_in(result.spec.flags, SequenceOptions).changed()}
        return (json.dumps(json.loads(content) | {"reading": reading}) + "\n").encode()


SEQUENCE_LEARNER = SequenceLearner()
