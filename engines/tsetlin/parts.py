"""A Tsetlin Machine's parts, each alone: one automaton, and one clause. Both learn by `rules.update`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engines.errors import InputError
from engines.settings import Config, inherited, seed_setting, setting
from engines.stream import Frame
from engines.tsetlin.config import specificity_setting
from engines.tsetlin.microscope import WORLDS, Example, MicroscopeConfig, accuracy, examples
from engines.tsetlin.rules import Draws, Feedback, Hyperparameters, Update, update

_TURNS_ALONE = 40  # after the last press
_LAST_PRESS = 999
_EXAMPLES = 80


def _teach(n: int, states: np.ndarray, example: Example, one_in_s: np.ndarray, boost: bool) -> Update:
    """Update a lone clause for yes. Its one vote never reaches the margin, and it draws 0, so it gets all feedback."""
    settings = Hyperparameters(n, T=2, boost=boost, weighted=False)
    draws = Draws(feedback=np.zeros(1), weight=np.zeros(1), one_in_s=one_in_s[None])
    return update(settings, states[None], np.ones(1, int), example.features, example.label, draws)


@dataclass(frozen=True, kw_only=True)
class AutomatonConfig(Config):
    share: int = setting(
        80,
        "Reviews that say good, in %",
        "How often remembering the word is the right choice.",
        0,
        100,
        slider=tuple(range(0, 101, 5)),
    )
    N: int = inherited(MicroscopeConfig, "N", 4)
    pressed: str = setting("", "Presses", "Rewards and punishments given by hand, each as turn:r or turn:p.")
    seed: int = seed_setting()

    def presses(self) -> dict[int, bool]:
        """By turn, whether it is a reward. The entry "3:p" makes the third turn a punishment."""
        found = {}
        for entry in self.pressed.split():
            if not (parts := re.fullmatch(r"(?P<turn>[1-9][0-9]{0,2}):(?P<kind>[rp])", entry)):
                raise InputError(f"The press {entry[:40]!r} is not one of turns 1 to {_LAST_PRESS}. Start again.")
            found[int(parts["turn"])] = parts["kind"] == "r"
        return found

    @property
    def last_press(self) -> int:
        return max(self.presses(), default=0)

    @property
    def turns(self) -> int:
        return self.last_press + _TURNS_ALONE

    def with_press(self, turn: int, is_reward: bool) -> "AutomatonConfig":
        """`with_press(3, False)` adds "3:p", and forgets the presses at or after turn 3."""
        presses = {earlier: kind for earlier, kind in self.presses().items() if earlier < turn} | {turn: is_reward}
        return self.with_settings(pressed=" ".join(f"{at}:{'r' if kind else 'p'}" for at, kind in presses.items()))


@dataclass(frozen=True, eq=False, kw_only=True)
class Turn(Frame):
    """An automaton after `step` rewards and punishments."""

    config: AutomatonConfig
    path: tuple[int, ...]  # its state at the start, and after each turn
    was_rewarded: bool = False
    was_pressed: bool = False
    word_was_there: bool = False

    @property
    def remembers(self) -> bool:
        return self.path[-1] >= self.config.N

    def summary(self) -> dict[str, float | None]:
        return {"state": self.path[-1]}


def turns(config: AutomatonConfig) -> Iterator[Turn]:
    """The automaton of one word, in a clause that sees only examples for yes, at s = 1.

    The rules raise it when the word is there and lower it when it is not. So a choice that suits the example is
    rewarded, by a step away from the middle, and one that does not is punished, by a step towards the other choice.
    A press makes up the example that has the wanted effect.
    """
    n, presses, total = config.N, config.presses(), config.turns
    by_chance = np.random.default_rng(config.seed).random(total) < config.share / 100
    path: tuple[int, ...] = (n - 1,)
    yield Turn(step=0, fraction=0, caption="no turn yet", config=config, path=path)
    for turn in range(1, total + 1):
        remembers = path[-1] >= n
        is_there = presses[turn] == remembers if turn in presses else bool(by_chance[turn - 1])
        states = np.array([path[-1], 0])  # the word's negation is kept out of the clause
        result = _teach(n, states, Example(np.array([is_there]), True), one_in_s=np.ones(2, bool), boost=True)
        path += (int(result.states[0, 0]),)
        yield Turn(
            step=turn,
            fraction=turn / total,
            caption=f"turn {turn} of {total}",
            config=config,
            path=path,
            was_rewarded=is_there == remembers,
            was_pressed=turn in presses,
            word_was_there=is_there,
        )


@dataclass(frozen=True, kw_only=True)
class ClauseConfig(Config):
    specificity: float = specificity_setting(1.4)  # named apart from the machine's s, which suits no lone clause
    N: int = inherited(MicroscopeConfig, "N", 4)
    seed: int = seed_setting()


@dataclass(frozen=True, eq=False, kw_only=True)
class Review(Frame):
    """One example, and what it did to a clause. The first frame has only the clause as it starts."""

    config: ClauseConfig
    before: np.ndarray  # each literal's state
    after: np.ndarray
    example: Example | None = None
    fired: bool = False
    feedback: Feedback = Feedback.NONE

    def summary(self) -> dict[str, float | None]:
        """Accuracy after this example, over every possible input."""
        return {"accuracy": accuracy("words", self.after[None] >= self.config.N, np.ones(1, int))}


def reviews(config: ClauseConfig) -> Iterator[Review]:
    """One clause learns the microscope's task with words.

    It has no boost, with which it would hold on to a word that half of the reviews have, however low s is.
    """
    random = np.random.default_rng([config.seed, 1])  # not the stream of the examples
    states = np.full(2 * len(WORLDS["words"]), config.N - 1)
    yield Review(step=0, fraction=0, caption="no review yet", config=config, before=states, after=states)
    for step, example in enumerate(examples(MicroscopeConfig(examples=_EXAMPLES, seed=config.seed)), start=1):
        result = _teach(config.N, states, example, random.random(len(states)) < 1 / config.specificity, boost=False)
        yield Review(
            step=step,
            fraction=step / _EXAMPLES,
            caption=f"review {step} of {_EXAMPLES}",
            config=config,
            before=states,
            after=result.states[0],
            example=example,
            fired=bool(result.fired[0]),
            feedback=result.feedback[0],
        )
        states = result.states[0]
