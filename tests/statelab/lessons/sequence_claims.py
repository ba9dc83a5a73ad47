"""The runs of the lesson on sequences, and what its words claim."""

from functools import cache

from engines.sequences import examples
from engines.stream import last
from statelab.applying.surprises import Ranking
from statelab.learners import SEQUENCE_LEARNER


@cache
def _run(data, config):
    return last(SEQUENCE_LEARNER.train(SEQUENCE_LEARNER.data.parse([data], {}).load(), config))


def ending(page, settings):
    values = dict(settings)
    return _run(values.pop("data"), SEQUENCE_LEARNER.config.from_settings(values))


def has_them_twice(now):
    busy = [edge.symbol for edge in now.model.edges() if edge.traffic > 0.05]
    return [busy.count(event) for event in ("pack", "ship", "deliver")] == [2, 2, 2]


def faults_come_first(now):
    ranking = Ranking(now.model, examples.next_days_orders())
    first = [ranking.oddity(number, now.model.threshold) for number in ranking.order[:4]]
    return {(odd.events, odd.step, odd.is_unusual) for odd in first} == {
        (fault.events, fault.step, True) for fault in examples.FAULTS
    }


WORDS = {"pack, ship and deliver are there twice": has_them_twice, "All four faults come first": faults_come_first}
