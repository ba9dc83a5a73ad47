"""The runs of the lessons on the microscope and the word explorer, and what their words claim."""

from collections import deque

from engines.stream import last
from engines.tsetlin.microscope import MicroscopeConfig, moments
from statelab.data.corpora import REVIEWS
from statelab.figures.tsetlin import microscope
from statelab.learners import AUTOENCODER


def ending(page, settings):
    if page == "microscope":
        return deque(moments(MicroscopeConfig.from_settings(settings)), maxlen=1)[0]
    values = {name: value for name, value in settings.items() if name in AUTOENCODER.config.settings()}
    return last(AUTOENCODER.train(REVIEWS.load(), AUTOENCODER.config.from_settings(values)))


def for_yes(moment):
    clauses = zip(microscope.rules(moment), moment.update.weights, strict=True)
    return sorted(sorted(rule.split(" AND ")) for rule, weight in clauses if weight > 0)


def gap(now):
    return now.summary()["state_negated"] - now.summary()["state_original"]


# Words of a step's notice → whether they hold at the end of its run, and of the run with the suggested change.
WORDS = {
    "Every token starts one rung below the band": lambda now: (now.states == now.config.N - 1).all(),
    "holding good and NOT bad. One adds plot and the other NOT plot": lambda now: (
        for_yes(now) == [["NOT bad", "NOT plot", "good"], ["NOT bad", "good", "plot"]]
    ),
    "Two clauses for yes take one case each": lambda now, _: for_yes(now) == [["NOT x", "y"], ["NOT y", "x"]],
    "the words sink well below their negations": lambda now, then: gap(then) > 3 * abs(gap(now)),
}
