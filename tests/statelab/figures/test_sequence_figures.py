"""The diagram of a machine of sequences can be followed, and the other figures show the machine's own numbers."""

from types import SimpleNamespace

import numpy as np
import pytest

from engines.sequences.model import SequenceModel
from statelab.figures.sequences import flow, steps
from statelab.figures.sequences.ways import Flow
from statelab.figures.sequences.wording import odds


def random_model(states, seed, symbols=("a", "b", "<i>c</i>")):
    random = np.random.default_rng(seed)
    chances = random.dirichlet(np.full(len(symbols) * states + 1, 0.1), states)
    labels, sources, targets = np.indices((len(symbols), states, states)).reshape(3, -1)
    probabilities = chances[sources, labels * states + targets]
    start, onward = random.dirichlet(np.full(states, 0.3)), np.zeros((states, states))
    np.add.at(onward, (sources, targets), probabilities)
    return SequenceModel(
        symbols=symbols,
        start=start,
        stop=chances[:, -1],
        sources=sources,
        labels=labels,
        targets=targets,
        probabilities=probabilities,
        visits=start @ np.linalg.inv(np.eye(states) - onward),
        escape=np.full(states, 1e-4),
        background=np.full(len(symbols) + 2, 1 / (len(symbols) + 2)),
    )


def reachable(start, pairs):
    found = {start}
    while more := {target for source, target in pairs if source in found} - found:
        found |= more
    return found


@pytest.mark.parametrize("most", [1, 6, 20])
@pytest.mark.parametrize("seed", range(5))
def test_every_arrow_lies_on_a_way_from_the_start_to_an_end(most, seed):
    whole = Flow(random_model(12, seed))
    pairs = [way[:2] for way in whole.busiest(most)]
    places = {place for pair in pairs for place in pair}
    assert reachable(whole.entry, pairs) == reachable(whole.end, [pair[::-1] for pair in pairs]) == places
    assert set(pairs) <= {way[:2] for way in whole.busiest(most + 5)}


def test_with_nothing_hidden_each_states_chances_add_up_to_one():
    ways = Flow(random_model(4, 0)).busiest(100)
    totals = [sum(chance for way in ways if way.source == state for _, chance in way.events) for state in range(4)]
    assert totals == pytest.approx([1] * 4)


def test_the_plot_of_steps_is_around_the_least_likely_one_and_events_stay_text():
    model, events = random_model(3, 1), ["a"] * 60 + ["never seen", "<i>c</i>"] + ["b"] * 60
    figure = steps.timeline(model, events)
    assert {"61. never seen", "62. &lt;i&gt;c&lt;/i&gt;"} <= set(figure["layout"]["yaxis"]["ticktext"])
    assert [row[2] for row in figure["numbers"]()[1:]] == model.follow(events).bits.tolist()
    run = SimpleNamespace(model=model, sequences=100, done=True)
    assert "<i>" not in flow.diagram(run)["svg"] + steps.tape(model, ["<i>c</i>"], "")["html"]


def test_odds_are_round_numbers():
    assert [odds(bits) for bits in (0, 1, 10, 20, 31)] == [
        "100%",
        "1 in 2",
        "1 in 1,000",
        "1 in 1,000,000",
        "under 1 in a billion",
    ]
