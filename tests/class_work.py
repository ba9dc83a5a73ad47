"""A class's answers to "no 000", written without Statelab, and a slow simulator that judges them."""

import io
import json
import random
import re
import zipfile
from itertools import product
from typing import NamedTuple
from urllib.parse import urlencode

TARGET = "builtin:tomita-4"
STRINGS = ["".join(bits) for length in range(11) for bits in product("01", repeat=length)]  # the shortest first
REGEXES = ["(1|01|001)*(0|00)?", "(1|01|001)*", "0{0,2}(10{0,2})*", "(0|1)*", "(0?0?1)*0?", "1*(00?1+)*0?0?"]


def in_target(string):
    return "000" not in string


class Automaton(NamedTuple):
    """It starts in 0, and may be nondeterministic. An edge is (from, symbol, to), and the symbol "" reads nothing."""

    states: int
    edges: list
    accepting: set

    def accepts(self, string):
        """By trying every path."""
        seen, waiting = set(), [(0, 0)]
        while waiting:
            state, read = here = waiting.pop()
            if here not in seen:
                seen.add(here)
                waiting += [(b, read + len(x)) for a, x, b in self.edges if a == state and string.startswith(x, read)]
        return any((state, len(string)) in seen for state in self.accepting)


def drawn_by(chance):
    """A right machine with some of its states doubled, and then perhaps gaps, choices and a slip."""
    zeros = [0, 1, 2, 3, *chance.choices(range(4), k=chance.randrange(3))]  # in a row, by state

    def counting(number):
        return chance.choice([state for state, count in enumerate(zeros) if count == number])

    edges = [(state, "0", counting(min(count + 1, 3))) for state, count in enumerate(zeros)]
    edges += [(state, "1", counting(3 if count == 3 else 0)) for state, count in enumerate(zeros)]
    if chance.random() < 0.3:
        edges = [edge for edge in edges if zeros[edge[2]] < 3]
    if chance.random() < 0.35:
        edges.append((chance.randrange(3), chance.choice(["0", "1", ""]), 2))
    if chance.random() < 0.4:
        at = chance.randrange(len(edges))
        edges[at] = (*edges[at][:2], chance.randrange(len(zeros)))
    return Automaton(len(zeros), edges, {state for state, count in enumerate(zeros) if count < 3})


def as_jflap(drawn):
    marks = [f"{'' if s else '<initial/>'}{'<final/>' if s in drawn.accepting else ''}" for s in range(drawn.states)]
    states = "".join(f'<state id="{s}" name="q{s}">{mark}</state>' for s, mark in enumerate(marks))
    edges = "".join(f"<transition><from>{a}</from><to>{b}</to><read>{x}</read></transition>" for a, x, b in drawn.edges)
    return f"<structure>\r\n<type>fa</type><automaton>{states}{edges}</automaton></structure>"


def as_dot(drawn):
    states = "".join(f"q{s} [shape={'double' if s in drawn.accepting else ''}circle]\n" for s in range(drawn.states))
    edges = "".join(f'q{a} -> q{b} [label="{x or "ε"}"]\n' for a, x, b in drawn.edges)
    return f"digraph {{\n__start0 -> q0\n{states}{edges}}}"


def as_json(drawn):
    outputs = ["accept" if state in drawn.accepting else "reject" for state in range(drawn.states)]
    edges = [[f"q{a}", x, None, f"q{b}"] for a, x, b in drawn.edges]
    states = [f"q{state}" for state in range(drawn.states)]
    return json.dumps({"kind": "acceptor", "states": states, "outputs": outputs, "edges": edges})


def as_link(drawn, exercise="parity"):
    query = urlencode({"mode": "solve", "exercise": exercise, "drawing": as_json(drawn)}, safe=":,")
    return f"https://lab.example.edu/exercises?{query}"


def exploding(size=20):
    """A 1 so many symbols from the end, which a deterministic machine needs 2 ** size states for."""
    chain = [(state, x, state + 1) for state in range(1, size) for x in "01"]
    return Automaton(size + 1, [(0, "0", 0), (0, "1", 0), (0, "1", 1), *chain], {size})


BROKEN = {
    "cut.jff": as_jflap(exploding(2))[:150].encode(),
    "empty.dot": b"",
    "scan.pdf": b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n" + bytes(range(256)),
    "exploding.jff": as_jflap(exploding()).encode(),
    "unclosed.txt": b"(0|1*",
    "sorry.txt": b"I ran out of time",
}


class Work(NamedTuple):
    content: bytes
    accepts: object = None  # None if it is broken
    states: int | None = None


def sixty(seed=0):
    """By path, with a folder for each student."""
    chance, works = random.Random(seed), [(name, Work(content)) for name, content in BROKEN.items()]
    encodings = ["utf-8", "utf-8", "utf-8-sig", "utf-16"]
    for regex in REGEXES:
        works.append(("answer.txt", Work(f"{regex}\r\n".encode(chance.choice(encodings)), re.compile(regex).fullmatch)))
    while len(works) < 60:
        drawn = drawn_by(chance)
        suffix, write = chance.choice([("jff", as_jflap), ("dot", as_dot), ("json", as_json)])
        content = write(drawn).encode(chance.choice(encodings))
        works.append((f"answer.{suffix}", Work(content, drawn.accepts, drawn.states)))
    chance.shuffle(works)
    return {f"Student {number}/{name}": work for number, (name, work) in enumerate(works, start=1)}


def write_to(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()
