import pytest

from engines.errors import InputError
from engines.fsm.config import FsmConfig
from engines.runtime.parallel import thread_map
from engines.tsetlin.config import ClassifierConfig


def test_a_preset_fills_only_what_was_not_given():
    config = ClassifierConfig(preset="paper-imdb", T="77")
    assert (config.T, config.clauses) == (77, 1000)
    assert config.changed() == {"preset": "paper-imdb", "T": 77}
    assert ClassifierConfig.from_settings(config.changed()) == config


def test_changing_the_preset_brings_its_values_and_keeps_what_was_given():
    assert ClassifierConfig(T=77).with_settings(preset="paper-imdb") == ClassifierConfig(preset="paper-imdb", T=77)
    assert FsmConfig().with_settings(recipe="post") == FsmConfig(recipe="post")


@pytest.mark.parametrize("value", ["x", "nan", "inf", "1.5", 0, 10**400, True, None, [1]])
def test_a_bad_value_is_refused_with_the_range(value):
    with pytest.raises(InputError, match="whole number from 1 to 512"):
        FsmConfig(states=value)


def test_an_unknown_setting_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match=r"no setting 'stats'.*states"):
        FsmConfig.from_settings({"stats": 3})


def test_thread_map_keeps_order_and_may_nest():
    assert thread_map(lambda a: thread_map(lambda b: a * b, range(5), 4), range(9), 4) == [
        [a * b for b in range(5)] for a in range(9)
    ]
