"""A transducer in every command and format that takes a machine: it works there, or is told why it cannot."""

import json
import random
import runpy
from dataclasses import replace
from itertools import product

import pytest

import statelab
from engines.fsm.examples.targets import TARGETS
from engines.fsm.model import templates
from engines.fsm.model.compare import shortest_difference
from engines.fsm.model.kinds import TRANSDUCER
from engines.fsm.model.machine import Machine, Transition
from engines.fsm.model.templates import OTHER
from engines.fsm.model.traces import Trace, Traces
from engines.stream import snapshots
from statelab.data.traces import TRACES
from statelab.exports import export_machine, formats_for
from statelab.figures.fsm import machines, tapes
from statelab.figures.fsm.alignment import alignment
from statelab.learners import FSM


def transducer(endings, *edges):
    return Machine(
        tuple(endings), tuple(sorted(Transition(*edge) for edge in edges)), (), TRANSDUCER, (*endings.values(),)
    )


# It holds a y back, and turns a last one into ies.
PLURAL = transducer(
    {"A": "s", "B": "i e s"},
    *(("A", symbol, "copy", "A") for symbol in (*"flat", OTHER)),
    *(("B", symbol, "y copy", "A") for symbol in (*"flat", OTHER)),
    ("A", "y", "ε", "B"),
    ("B", "y", "y", "B"),
)
AWKWARD = (" ", "copy", "ε", "?", '"', "a/b", ",", "\\", "a b", "|", "{", "&amp;", "\n")
PAIRS = "aaabb → ab\nabbb → ab\nbbaab → bab\nbaa → ba\na → a\nbb → b\nabaab → abab\n"


@pytest.fixture
def plural(tmp_path):
    statelab.load_machine(PLURAL).save(path := tmp_path / "plural.json")
    return path


def test_it_copies_holds_back_and_writes_at_the_end():
    assert ["".join(PLURAL.answer(word)) for word in ("fly", "yak", "")] == ["flies", "yaks", "s"]
    assert TARGETS["bit-stuffing"].machine.answer("11112") == (*"11101", None)


@pytest.mark.parametrize("suffix", ["json", "dot"])
def test_its_files_read_back_whatever_its_symbols(suffix, tmp_path):
    edges = (("A", symbol, templates.as_text([symbol, None, symbol]), "A") for symbol in AWKWARD)
    for at, machine in enumerate((PLURAL, transducer({"A": templates.as_text(AWKWARD)}, *edges))):
        statelab.load_machine(machine).save(path := tmp_path / f"{at}.{suffix}")
        assert statelab.load_machine(path) == machine


def test_its_exports(tmp_path):
    exports = {suffix: export_machine(PLURAL, suffix) for suffix in formats_for(TRANSDUCER)}
    content = json.loads(exports["json"])
    assert (content["version"], content["endings"], len(content["transitions"])) == (3, {"A": "s", "B": "i e s"}, 4)
    assert "other~/~y+copy" in exports["tex"].decode()
    assert b"B,(end),i e s" in exports["csv"]
    (script := tmp_path / "plural.py").write_bytes(exports["py"])
    run = runpy.run_path(script)["run"]
    assert all(tuple(run(word)) == PLURAL.answer(word) for word in product("fyé", repeat=3))


def test_a_file_with_a_template_that_cannot_be_read_is_refused(plural, cli):
    plural.write_text(plural.read_text().replace('"i e s"', '"i copy"'))
    assert "plural.json is not a machine" in cli(
        "fsm", "convert", plural, "--out", plural.with_suffix(".dot"), fails=True
    )


def test_machines_that_write_sooner_or_later_are_equivalent():
    at_once = transducer({"A": "ε"}, ("A", "a", "copy", "A"), ("A", "b", "copy", "A"))
    edges = ("A", "a", "ε", "B"), ("A", "b", "b", "A"), ("B", "a", "a", "B"), ("B", "b", "a b", "A")
    late = transducer({"A": "ε", "B": "a"}, *edges)
    assert shortest_difference(at_once, late) is None
    assert shortest_difference(at_once, replace(late, state_outputs=("ε", "ε"))) == ("a",)
    assert statelab.diff_machines("builtin:collapse-repeats", late).line.endswith("aa: one writes a, the other aa.")


@pytest.mark.parametrize("seed", range(40))
def test_the_shortest_difference_is_that_of_trying_every_input(seed):
    chance, written = random.Random(seed), ("ε", "a", "a", "a a", "copy")
    edges = [(state, x, chance.choice(written), chance.choice("ABC")) for state in "ABC" for x in "ab"]
    first = transducer({state: chance.choice(written[:-1]) for state in "ABC"}, *edges)
    changed = [(*edges.pop(chance.randrange(2, 6))[:2], chance.choice(written), chance.choice("ABC"))]
    second = transducer(first.output_of, *edges, *changed[: seed % 4])  # or else it is undefined
    inputs = (given for length in range(8) for given in product("ab", repeat=length))
    expected = next((given for given in inputs if first.answer(given) != second.answer(given)), None)
    assert shortest_difference(first, second) == expected


def test_large_transducers_are_compared_without_visiting_every_pair_of_states():
    def ring(size):
        edges = ((f"s{at}", "a", "a", f"s{(at + 1) % size}") for at in range(size))
        return transducer({f"s{at}": "a" for at in range(size)}, *edges)

    assert shortest_difference(ring(511), ring(512)) is None


def test_defaults_are_compared_too():
    edges = (edge._replace(output="ε") if edge[:2] == ("B", OTHER) else edge for edge in PLURAL.transitions)
    assert shortest_difference(PLURAL, replace(PLURAL, transitions=tuple(edges))) == ("y", OTHER)


def test_it_is_minimised():
    twice = transducer({"A": "s", "B": "s"}, ("A", "a", "a", "B"), ("B", "a", "copy", "A"))
    assert statelab.minimise_machine(twice).states == ("A",)
    assert statelab.minimise_machine(replace(twice, state_outputs=("s", "ε"))).states == ("A", "B")


def test_it_is_marked_and_sampled(plural, cli, tmp_path):
    statelab.load_machine(replace(PLURAL, state_outputs=("s", "y s"))).save(naive := tmp_path / "naive.dot")
    marks = {mark["name"]: mark["input"] for mark in cli("fsm", "mark", plural, plural, naive, "--json")["marks"]}
    assert marks == {"plural.json": None, "naive.dot": ["y"]}
    cli("fsm", "sample", plural, "--out", walks := tmp_path / "walks.jsonl", "--traces", 50, "--noise", 0.1)
    pairs = TRACES.parse([str(walks)], {"kind": "transducer"}).load().pairs
    assert 0 < sum(PLURAL.answer(given) != expected for given, expected in pairs) < 15


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["query"], "do not show which input wrote which output"),
        (["convert", "--out", "plural.jff"], "JFLAP has no such machine"),
        (["convert", "--out", "plural.regex"], "A regex only accepts or rejects"),
        (["learn", "builtin:plurals", "--start"], "each arrow writes exactly one symbol"),
    ],
)
def test_what_cannot_apply_says_why(words, reason, plural, cli, monkeypatch):
    monkeypatch.chdir(plural.parent)
    assert reason in cli("fsm", *words, plural, fails=True)


@pytest.mark.parametrize(
    ("name", "text", "wrong"),
    [
        ("new.txt", "fly\nice cream\n", None),
        ("new.txt", "fly -> flies\nice cream -> ice cream\n", 1),
        ("new.csv", "fly,flies\nice cream,ice creams\n", 0),
        ("new.csv", "input,output\nfly,flies\nice cream,\n", 1),
        ("new.jsonl", '{"input": "fly"}\n{"input": "ice cream"}\n', None),
    ],
)
def test_it_predicts_and_is_scored(name, text, wrong, plural, cli, tmp_path):
    (path := tmp_path / name).write_text(text)
    found = cli("fsm", "predict", plural, path, "--json")
    assert (found["outputs"], found.get("wrong")) == ([list("flies"), list("ice creams")], wrong)


def test_the_tape_shows_which_input_wrote_which_output():
    traces = Traces((Trace(tuple("fly"), tuple("flys")),), kind=TRANSDUCER)
    produced = tapes.examples(PLURAL, traces)["html"].split("produced")[1]
    assert '<td data-timestep="2">l</td><td data-timestep="3">·</td><td class="lab-wrong"' in produced
    assert "<code>yak</code> becomes <code>yaks</code>" in tapes.trial(PLURAL, tuple("yak"), 1)["html"]
    assert ">other / y+copy</text>" in machines.hard(PLURAL)["svg"]


@pytest.mark.slow
def test_a_command_offers_rewriting_and_its_run_is_saved_resumed_and_replayed(cli, tmp_path):
    (pairs := tmp_path / "pairs.txt").write_text(PAIRS, encoding="utf-8")
    (test := tmp_path / "test.csv").write_text("input,output\nbbbbaaaab,bab\naa,aa\n")
    offer = cli("fsm", "learn", pairs, fails=True)
    assert "line 1" in offer
    assert "--kind transducer" in offer
    learn = ("fsm", "learn", pairs, "--kind", "transducer")
    found = cli(*learn, "--test", test, "--out", run := tmp_path / "run.statelab", "--json")
    assert (found["errors"], found["states"], found["held_out"]) == (0, 3, {"wrong": 1, "symbols": 2})
    assert "--kind transducer" in statelab.load(run).command
    assert found["verdict"] in cli(*learn, "--resume", run)
    cli(*learn, "--steps", 20, "--out", replay := tmp_path / "run.html")
    assert replay.stat().st_size > 10_000


@pytest.mark.slow
def test_from_python_the_alignment_forms_and_spaces_count(tmp_path):
    words = ["a b", "ab ", " b  a", "a", "b a ", "bb a b"]
    run = statelab.learn_machine({word: word.replace(" ", "") for word in words}, kind="transducer")
    assert run.predict([" ab  a "]) == [list("aba")]
    assert run.explain("a b")["steps"][1]["output"] == []
    descending = [now for now in snapshots(FSM.train(run.result.spec.load(), FSM.config())) if now.slots is not None]
    first, last = (alignment(now, Trace(tuple("a b"), tuple("ab")))[1] for now in (descending[0], descending[-1]))
    assert first.max() < 0.9 < last[[0, 2], [0, 1]].min()
    assert {"machine", "timeline", "loss"} <= run.figures().keys()
    run.save(path := tmp_path / "run.statelab")
    assert statelab.load(path).machine == run.machine
