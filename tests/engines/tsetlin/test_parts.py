from itertools import pairwise

import numpy as np
import pytest

from engines.errors import InputError
from engines.stream import last
from engines.tsetlin.parts import AutomatonConfig, ClauseConfig, reviews, turns


@pytest.mark.parametrize("n", [1, 4])
def test_a_reward_deepens_the_choice_and_a_punishment_weakens_it(n):
    config = AutomatonConfig(N=n, share=50, pressed="1:r 2:p 3:p 4:p 5:r 9:p")
    run = list(turns(config))
    assert [run[turn].was_rewarded for turn in config.presses()] == list(config.presses().values())
    for before, now in pairwise(run):
        outward = 1 if before.remembers else -1
        assert now.path[-1] == np.clip(before.path[-1] + (outward if now.was_rewarded else -outward), 0, 2 * n - 1)


@pytest.mark.parametrize(("share", "state"), [(0, 0), (100, 7)])
def test_an_automaton_settles_on_the_better_choice(share, state):
    assert last(turns(AutomatonConfig(share=share))).path[-1] == state


def test_a_press_keeps_the_turns_before_it_and_drops_later_presses():
    config = AutomatonConfig(pressed="2:r 8:p")
    changed = config.with_press(5, False)
    assert changed.pressed == "2:r 5:p"
    assert last(turns(changed)).path[:5] == last(turns(config)).path[:5]
    with pytest.raises(InputError, match="Start again"):
        AutomatonConfig(pressed="0:r").presses()


@pytest.mark.parametrize("seed", range(5))
def test_one_clause_learns_good_and_not_bad(seed):
    final = last(reviews(ClauseConfig(seed=seed)))
    assert (final.after >= final.config.N).tolist() == [True, False, False, False, True, False]
