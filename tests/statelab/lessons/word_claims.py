"""The runs of the lessons on the microscope and the word explorer, and what their words claim."""

from engines.stream import last
from engines.tsetlin.microscope import WORLDS, MicroscopeConfig, moments
from engines.tsetlin.parts import AutomatonConfig, ClauseConfig, reviews, turns
from statelab.data.corpora import REVIEWS
from statelab.figures.tsetlin import ladders, microscope
from statelab.learners import AUTOENCODER

VIEWS = {
    "automaton": (AutomatonConfig, turns),
    "clause": (ClauseConfig, reviews),
    "machine": (MicroscopeConfig, moments),
}


def ending(page, settings):
    if page == "microscope":
        config, run = VIEWS[settings["view"]]
        return last(run(config.from_settings({name: value for name, value in settings.items() if name != "view"})))
    values = {name: value for name, value in settings.items() if name in AUTOENCODER.config.settings()}
    return last(AUTOENCODER.train(REVIEWS.load(), AUTOENCODER.config.from_settings(values)))


def for_yes(moment):
    clauses = zip(microscope.rules(moment), moment.update.weights, strict=True)
    return sorted(sorted(rule.split(" AND ")) for rule, weight in clauses if weight > 0)


def gap(now):
    return now.summary()["state_negated"] - now.summary()["state_original"]


# Words of a step's notice → whether they hold at the end of its run, and of the run with the suggested change.
WORDS = {
    "settles on remembering good. Six of them together write the rule good AND NOT bad": lambda now, then: (
        min(now.path[-20:]) >= now.config.N
        and ladders.in_words(WORLDS["words"], then.after >= then.config.N) == "good AND NOT bad"
    ),
    "holding good and NOT bad. One adds plot and the other NOT plot": lambda now: (
        for_yes(now) == [["NOT bad", "NOT plot", "good"], ["NOT bad", "good", "plot"]]
    ),
    "Two clauses for yes take one case each": lambda now, _: for_yes(now) == [["NOT x", "y"], ["NOT y", "x"]],
    "the words sink well below their negations": lambda now, then: gap(then) > 3 * abs(gap(now)),
}
