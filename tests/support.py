"""Small data and helpers that several test files use."""

import dataclasses
import itertools
import os
import random
import subprocess
import sys
import time
import tracemalloc
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from engines.files.questions import Question
from engines.files.upload import Upload
from engines.fsm.formats.machine_files import read_machine_file
from engines.fsm.model.machine import Machine, Transition
from engines.fsm.model.traces import Trace, Traces
from engines.text.corpus import Corpus

TOPICS = {
    "sea": ["wave", "ship", "sail", "salt", "tide", "harbour", "anchor", "gull"],
    "farm": ["cow", "barn", "hay", "plough", "field", "sheep", "tractor", "fence"],
    "city": ["tram", "street", "tower", "crowd", "office", "traffic", "subway", "plaza"],
}
FILLER = [f"word{number}" for number in range(60)]


def topical_corpus(size=300, seed=0):
    chance, texts, labels = random.Random(seed), [], []
    for label in sorted(list(TOPICS) * (size // 3)):
        words = chance.sample(TOPICS[label], 4) + chance.sample(FILLER, 5)
        chance.shuffle(words)
        texts.append(" ".join(words).capitalize() + ".")
        labels.append(label)
    return Corpus(tuple(texts), tuple(labels))


def as_csv(corpus):
    return "text,label\n" + "".join(
        f"{text},{label}\n" for text, label in zip(corpus.texts, corpus.labels, strict=True)
    )


def upload(name, content, encoding="utf-8"):
    return Upload(name, content if isinstance(content, bytes) else content.encode(encoding))


def machine_of(states, inputs, step):
    """`step(state, input)` gives (output, next state)."""
    edges = (Transition(str(s), x, step(s, x)[0], str(step(s, x)[1])) for s in range(states) for x in inputs)
    return Machine(tuple(map(str, range(states))), tuple(edges))


def drop_every(nth):
    return machine_of(nth, "01", lambda s, x: ("0", s) if x == "0" else ("10"[s == nth - 1], (s + 1) % nth))


def random_machine(states, inputs, outputs, seed):
    chance = random.Random(seed)
    table = {
        (s, f"in{x}"): (f"out{chance.randrange(outputs)}", chance.randrange(states))
        for s in range(states)
        for x in range(inputs)
    }
    return machine_of(states, [f"in{x}" for x in range(inputs)], lambda *cell: table[cell])


def login():
    """Three states: closed, open and logged in."""
    steps = {(0, "connect"): ("ack", 1), (1, "login"): ("welcome", 2), (1, "send"): ("denied", 1)}
    steps |= {(2, "send"): ("ok", 2), (1, "close"): ("bye", 0), (2, "close"): ("bye", 0)}
    return machine_of(3, ["close", "connect", "login", "send"], lambda s, x: steps.get((s, x), ("error", s)))


def with_mistakes(traces, count, seed):
    """The traces with `count` outputs changed, and the (trace, position) of each, from 1."""
    chance, outputs = random.Random(seed), [list(pair.output) for pair in traces.pairs]
    spots = chance.sample([(row, at) for row, output in enumerate(outputs) for at in range(len(output))], count)
    for row, at in spots:
        outputs[row][at] = chance.choice([other for other in traces.outputs if other != outputs[row][at]])
    pairs = (Trace(pair.input, tuple(output)) for pair, output in zip(traces.pairs, outputs, strict=True))
    return Traces(tuple(pairs)), sorted((row + 1, at + 1) for row, at in spots)


def equivalent(one, other):
    pairs = [(one.start, other.start)]
    for left, right in pairs:
        for symbol in {*one.inputs, *other.inputs}:
            a, b = one.table.get((left, symbol)), other.table.get((right, symbol))
            if not (a and b and a.output == b.output):
                return False
            if (a.target, b.target) not in pairs:
                pairs.append((a.target, b.target))
    return True


def assert_same(one, other):
    """Two snapshots are equal in everything but their timings."""
    if isinstance(one, np.ndarray):
        np.testing.assert_array_equal(one, other, strict=True)
    elif dataclasses.is_dataclass(one):
        for field in dataclasses.fields(one):
            if "seconds" not in field.name:
                assert_same(getattr(one, field.name), getattr(other, field.name))
    elif isinstance(one, tuple) and one and dataclasses.is_dataclass(one[0]):
        for pair in zip(one, other, strict=True):
            assert_same(*pair)
    else:
        assert one == other


def strings_up_to(length, alphabet):
    return ["".join(string) for size in range(length + 1) for string in itertools.product(alphabet, repeat=size)]


def fruit_csv():
    """A table as a European spreadsheet saves it, with an id, a category and one gap."""
    kinds = [(8, 150, "red", "apple"), (18, 120, "yellow", "banana"), (3, 10, "purple", "plum")]
    rows = [
        f"{row + 1};{length},{row % 10};{'' if row == 7 else weight + row % 7};{skin if row % 5 else 'green'};{fruit}\n"
        for row, (length, weight, skin, fruit) in enumerate(kinds * 20)
    ]
    return "id;length;weight;skin;fruit\n" + "".join(rows)


def worker_of(data, seconds):
    """Work for a cluster, whose workers can import this module."""
    time.sleep(seconds)
    yield os.getpid()


@contextmanager
def running(*words, until):
    """A command in a process of its own. The block begins when `until()` holds, and the process is killed after it."""
    variables = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    with subprocess.Popen([sys.executable, "-m", "statelab", *map(str, words)], env=variables) as process:
        try:
            while not until():
                assert process.poll() is None
                time.sleep(0.01)
            yield process
        finally:
            process.kill()


@contextmanager
def disk_full_after(size):
    """Meanwhile, writing a file fails after `size` bytes, in this process and in those that it starts."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


class Deadly:
    """Kills the worker that unpickles it, as a run that takes all its memory would."""

    def __reduce__(self):
        return os._exit, (1,)


def jflap(*transitions, kind="fa", heading='<?xml version="1.0" encoding="UTF-8"?><!--Created with JFLAP 7.1.-->'):
    states = '<state id="0" name="q0"><initial/></state><state id="1" name="q1"><final/></state>'
    edges = "".join(f"<transition><from>{a}</from><to>{b}</to><read>{x}</read></transition>" for a, x, b in transitions)
    return upload("m.jff", f"{heading}<structure><type>{kind}</type><automaton>{states}{edges}</automaton></structure>")


def flags_offered(read):
    """The answers to the question that reading raises, likeliest first."""
    with pytest.raises(Question) as raised:
        read()
    return [candidate.flag for candidate in raised.value.candidates]


def peak_of(work):
    """The most bytes that Python, NumPy and Numba hold during a call."""
    work()  # so that nothing is left to compile or import
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def read_machine(file):
    return read_machine_file(file).machine
