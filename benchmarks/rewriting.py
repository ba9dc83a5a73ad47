"""Learning transducers: rules on random strings, with and without wrong pairs, and plurals of the reviews' words."""

import random
import re
import statistics
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from benchmarks.support.common import arguments, heading, row, split_in
from engines.fsm.analysis.scoring import accuracy, mismatches
from engines.fsm.config import FsmConfig
from engines.fsm.learn import train
from engines.fsm.model.kinds import TRANSDUCER
from engines.fsm.model.machine import Machine
from engines.fsm.model.traces import Trace, Traces
from engines.stream import last

LETTERS = "abcdefghijklmnopqrstuvwxyz"


class Rule(NamedTuple):
    alphabet: str
    examples: int
    rewrite: Callable[[str], str]


def replacing(pattern: str, by: str) -> Callable[[str], str]:
    return lambda text: re.sub(pattern, by, text)


def plus(number: int) -> Callable[[str], str]:
    """For binary numbers with the lowest bit first."""
    return lambda bits: f"{int(bits[::-1], 2) + number:0{len(bits)}b}"[::-1]


def times_three(bits: str) -> str:
    return f"{int(bits[::-1], 2) * 3:0{len(bits)}b}"[::-1]


def plural(word: str) -> str:
    if re.search("(s|x|z|ch|sh)$", word):
        return word + "es"
    return word[:-1] + "ies" if re.search("[^aeiou]y$", word) else word + "s"


def past(word: str) -> str:
    return word[:-1] + "ied" if re.search("[^aeiou]y$", word) else word.removesuffix("e") + "ed"


TOYS = {
    "Collapse repeats": Rule("abc", 30, replacing(r"(.)\1+", r"\1")),
    "Drop leading zeros": Rule("012", 20, replacing("^0+", "")),
    "Put a 0 after 111": Rule("01", 30, replacing("111", "1110")),
    "Replace ab by c": Rule("abc", 30, replacing("ab", "c")),
    "Append a parity bit": Rule("01", 40, lambda bits: bits + str(bits.count("1") % 2)),
}
# The learner was developed on these and the toys.
OTHERS = {
    "Double each a": Rule("abc", 20, replacing("a", "aa")),
    "Delete aba": Rule("ab", 40, replacing("aba", "")),
    "Delete abc": Rule("abc", 100, replacing("abc", "")),
    "Delay by one": Rule("abc", 40, lambda text: "-" + text[:-1]),
    "Delay by two": Rule("01", 40, lambda bits: ("00" + bits)[:-2]),
    "Swap neighbours": Rule("abc", 50, replacing("(.)(.)", r"\2\1")),
    "Escape quotes": Rule('abcd"\\', 30, replacing(r'(["\\])', r"\\\1")),
    "Cut runs to two": Rule("ab", 40, replacing(r"(.)\1\1+", r"\1\1")),
    "Add one": Rule("01", 40, plus(1)),
    "A comma between threes": Rule("0123456789", 30, replacing("(...)(?=.)", r"\1,")),
    "Squeeze and strip blanks": Rule("ab_", 50, lambda text: re.sub("_+", "_", text).strip("_")),
    "A prefix": Rule(LETTERS, 20, lambda text: "anti" + text),
    "A long suffix": Rule(LETTERS, 20, lambda text: text + "@example.org"),
    "Keep every fifth": Rule("abcd", 40, lambda text: text[4::5]),
    "Drop what is in brackets": Rule("abc()", 50, replacing(r"\([^)]*\)?", "")),
    "Append the length mod 3": Rule("ab", 40, lambda text: text + str(len(text) % 3)),
}
# These were first run when it was finished.
UNSEEN = {
    "Drop the last symbol": Rule("abcd", 40, lambda text: text[:-1]),
    "Move the first to the end": Rule("abc", 40, lambda text: text[1:] + text[0]),
    "Remove the 0 after 111": Rule("01", 50, replacing("1110", "111")),
    "Times three": Rule("01", 50, times_three),
    "Add three": Rule("01", 50, plus(3)),
    "Manchester code": Rule("01", 20, lambda bits: "".join("01" if bit == "0" else "10" for bit in bits)),
    "Bit pairs to digits": Rule("01", 40, lambda bits: re.sub("..", lambda two: "abcd"[int(two[0], 2)], bits)),
    "A dash between equal neighbours": Rule("abc", 40, replacing(r"(.)(?=\1)", r"\1-")),
    "Keep the first four": Rule("abcdef", 40, lambda text: text[:4]),
    "Delete vowels": Rule(LETTERS, 60, replacing("[aeiou]", "")),
    "Snake case to camel case": Rule("abc_", 60, lambda text: re.sub("_+(.?)", lambda after: after[1].upper(), text)),
    "HTML entities": Rule(
        "ab<>&", 30, lambda text: text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    ),
    "Replace aab by x": Rule("ab", 50, replacing("aab", "x")),
    "Double every second symbol": Rule("abcd", 30, replacing("(.)(.)", r"\1\2\2")),
    "Quote it": Rule(LETTERS, 10, lambda text: f"<<{text}>>"),
    "Drop single ones": Rule("01", 50, replacing("(?<!1)1(?!1)", "")),
}


def pairs_of(inputs: Sequence[str], rewrite: Callable[[str], str]) -> Traces:
    return Traces(tuple(Trace(tuple(text), tuple(rewrite(text))) for text in inputs), kind=TRANSDUCER)


def strings(alphabet: str, count: int, longest: int, chance: random.Random) -> list[str]:
    return ["".join(chance.choices(alphabet, k=chance.randint(1, longest))) for _ in range(count)]


def spoiled(traces: Traces, count: int, chance: random.Random) -> Traces:
    """The first pairs get a wrong output: one with a symbol more, one with a symbol less, or any string."""
    pairs = list(traces.pairs)
    for at in range(count):
        given, right = pairs[at]
        while pairs[at].output == right:
            cut, any_string = chance.randint(0, len(right)), tuple(chance.choices(traces.outputs, k=len(given)))
            wrong = (*right[:cut], any_string[0], *right[cut:]), right[:cut] + right[cut + 1 :], any_string
            pairs[at] = Trace(given, chance.choice(wrong))
    return Traces(tuple(pairs), kind=TRANSDUCER)


def learned(traces: Traces, seed: int) -> tuple[Machine, float]:
    """The machine, and the processor seconds that it took on one thread."""
    started = time.process_time()
    return last(train(traces, FsmConfig(seed=seed), threads=1)).machine, time.process_time() - started


def of_rules(rules: dict[str, Rule], samples: int, wrong: int) -> None:
    """A run is right if it answers 1,000 new strings rightly, and suspects just the pairs that were spoiled."""
    heading("Rule", "Pairs", "Wrong pairs", "Runs that are right", "States", "Longest run, seconds")
    for name, rule in rules.items():
        count, right, sizes, times = 100 if wrong else rule.examples, 0, [], []
        for seed in range(samples):
            chance = random.Random(f"{name} {seed}")
            traces = spoiled(pairs_of(strings(rule.alphabet, count, 12, chance), rule.rewrite), wrong, chance)
            machine, seconds = learned(traces, seed)
            fresh = pairs_of(strings(rule.alphabet, 1000, 20, chance), rule.rewrite)
            suspects = [found.trace for found in mismatches(machine, traces)]
            right += accuracy(machine, fresh) == 1 and suspects == list(range(1, wrong + 1))
            sizes.append(len(machine.states))
            times.append(seconds)
        row(name, count, wrong, f"{right} of {samples}", statistics.median_low(sizes), f"{max(times):.1f}")


def of_words(texts: Sequence[str], samples: int) -> None:
    """1,000 of the 10,000 commonest words are learned from, and the others are the test."""
    counts = Counter(word for text in texts for word in re.findall("[a-z]{3,}", text.lower()))
    words = [word for word, _ in counts.most_common(10_000)]
    heading("Rule", "Sample", "Other words right", "States", "Seconds")
    for name, rewrite in (("Plurals", plural), ("Past tenses", past)):
        for seed in range(samples):
            shuffled = random.Random(seed).sample(words, len(words))
            machine, seconds = learned(pairs_of(shuffled[:1000], rewrite), seed)
            score = accuracy(machine, pairs_of(shuffled[1000:], rewrite))
            row(name, seed, f"{score:.2%}", len(machine.states), f"{seconds:.0f}")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--samples", type=int, default=10)
    given = parser.parse_args()
    learned(pairs_of(["ab"], str.upper), 0)  # compiles
    for rules in (TOYS, OTHERS, UNSEEN):
        of_rules(rules, given.samples, wrong=0)
    of_rules(TOYS, given.samples, wrong=3)
    of_words(split_in(given.data / "imdb").texts, min(given.samples, 3))


if __name__ == "__main__":
    main()
