import re
from collections import Counter
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engines.errors import InputError
from engines.fsm.examples.sample import SampleConfig, sample
from engines.fsm.examples.targets import TARGETS
from engines.fsm.formats.from_regex import from_regex
from engines.fsm.model.acceptors import minimal
from engines.fsm.model.compare import corresponding_states, shortest_difference
from engines.fsm.model.kinds import ACCEPT, ACCEPTOR, REJECT
from engines.fsm.model.machine import Machine, Transition
from tests.support import drop_every, random_machine, strings_up_to

RULES = {
    "tomita-1": lambda s: "0" not in s,
    "tomita-2": lambda s: s == "10" * (len(s) // 2),
    "tomita-3": lambda s: not re.search(r"(?<!1)1(11)*(?!1).*(?<!0)0(00)*(?!0)", s),
    "tomita-4": lambda s: "000" not in s,
    "tomita-5": lambda s: s.count("0") % 2 == s.count("1") % 2 == 0,
    "tomita-6": lambda s: (s.count("0") - s.count("1")) % 3 == 0,
    "tomita-7": lambda s: bool(re.fullmatch("0*1*0*1*", s)),
    "divisible-by-3": lambda s: int(s or "0", 2) % 3 == 0,
}


@pytest.mark.parametrize("key", RULES)
def test_a_built_in_acceptor_is_minimal_and_follows_its_rule(key):
    machine = TARGETS[key].machine
    assert [s for s in strings_up_to(9, "01") if machine.accepts(s) != RULES[key](s)] == []
    assert len(minimal(machine).states) == len(machine.states)


def test_the_adder_adds():
    for first, second in product(range(8), repeat=2):
        bits = TARGETS["adder"].machine.answer([f"{first >> at & 1}+{second >> at & 1}" for at in range(4)])
        assert int("".join(reversed(bits)), 2) == first + second


@pytest.mark.parametrize(("key", "accepted"), [("tomita-1", 13), ("tomita-2", 7), ("tomita-4", 200), ("tomita-5", 200)])
def test_sampled_strings_are_distinct_and_as_balanced_as_the_language_allows(key, accepted):
    traces = sample(TARGETS[key].machine, SampleConfig(traces=400, length=12))
    labels = {"".join(string): label for string, (label,) in traces.pairs}
    assert Counter(labels.values()) == {ACCEPT: accepted, REJECT: 400 - accepted}
    assert set(strings_up_to(3, "01")) <= set(labels)
    assert max(map(len, labels)) == 12
    assert all((label == ACCEPT) == RULES[key](string) for string, label in labels.items())


def test_noise_flips_labels_and_leaves_the_strings():
    clean, noisy = (sample(TARGETS["tomita-4"].machine, SampleConfig(noise=noise)) for noise in (0, 0.1))
    assert [trace.input for trace in clean.pairs] == [trace.input for trace in noisy.pairs]
    assert 15 < len(set(noisy.pairs) - set(clean.pairs)) < 45


PATTERNS = st.recursive(
    st.sampled_from(["a", "b", ".", "[^a]", "[a-c]", r"\+", "()"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(["{}{}", "({}|{})", "({})*{}", "({})+?{}", "({}){{1,2}}{}", "({}|){}"]),
        inner,
        inner,
    ),
    max_leaves=5,
)


@given(PATTERNS | st.sampled_from([r"^a\d?$|^b$", r"[^\d]a{0}", "a{2,}"]))
def test_a_regex_accepts_what_python_matches(pattern):
    machine = from_regex(pattern)
    strings = strings_up_to(4 if len(machine.inputs) < 5 else 2, machine.inputs)
    assert [s for s in strings if machine.accepts(s) != bool(re.fullmatch(pattern, s))] == []


@pytest.mark.parametrize(
    ("pattern", "inputs", "states"), [(".*11.*", "01", 3), ("(a|b)*abb", "ab", 4), ("(x|ε)[^xy]", "axy", 4)]
)
def test_a_regex_gets_its_alphabet_and_its_fewest_states(pattern, inputs, states):
    machine = from_regex(pattern)
    assert ("".join(machine.inputs), len(machine.states)) == (inputs, states)


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("(a", "not valid: missing"),
        (r"(a)\1", "back-reference"),
        ("a(?=b)", "look-ahead"),
        ("a^b", "away from its ends"),
        ("(?i)a", "flag"),
        ("(a|b)*a(a|b){30}", "limit is 512 states"),
        ("((a{999}){999}){999}", "too large"),
        ("[\x20-\uffff]", "256 printable"),
        ("(" * 490 + ")" * 490, "nested too deeply"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_regex_that_cannot_be_a_machine_gets_the_cause(pattern, cause):
    with pytest.raises(InputError, match=cause):
        from_regex(pattern)


@given(st.integers(0, 50), st.integers(0, 50))
def test_the_shortest_difference_is_the_first_that_brute_force_finds(seed, other_seed):
    first, second = random_machine(3, 2, 2, seed), random_machine(3, 2, 2, other_seed)
    inputs = (string for length in range(6) for string in product(first.inputs, repeat=length))
    expected = next((string for string in inputs if first.answer(string) != second.answer(string)), None)
    assert shortest_difference(first, second) == expected


def test_an_undefined_transition_rejects_and_the_empty_string_counts():
    only_ones = Machine(("q",), (Transition("q", "1", None, "q"),), kind=ACCEPTOR, state_outputs=(ACCEPT,))
    assert shortest_difference(only_ones, TARGETS["tomita-1"].machine) is None
    assert shortest_difference(only_ones, from_regex("1+")) == ()
    assert corresponding_states(TARGETS["tomita-1"].machine, only_ones) == ({"A": 0}, {"q": 0})


def test_a_state_with_no_counterpart_has_no_number():
    assert corresponding_states(drop_every(2), drop_every(3)) == ({"0": 0, "1": 1}, {"0": 0, "1": 1})


def test_wide_classes_do_not_make_a_regex_large():
    machine = from_regex(r"\w{1,30}@\w+\.(com|org)")
    assert [machine.accepts(text) for text in ("ann_7@b.org", "ann@b.net", "@b.com")] == [True, False, False]
