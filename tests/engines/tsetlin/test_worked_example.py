"""The table in docs/reference/algorithms.md is what the rules compute."""

from fractions import Fraction
from pathlib import Path

import numpy as np

from engines.tsetlin.kernels.bank import starting_states, starting_weights
from engines.tsetlin.rules import Draws, Hyperparameters, update

N, T = 4, 2
EVERY_CHANCE_COMES_UP = Draws(np.zeros(2), np.zeros(2), np.ones((2, 4), bool))


def signed(number):
    return f"{number:+d}".replace("-", "−") if number else "0"


def table_rows(example, what_happened, states, weights):
    for clause, name in enumerate("AB"):
        shown = [f"**{state}**" if state >= N else str(state) for state in states[clause]]
        cells = [*(example if clause == 0 else [""] * 4), name, *what_happened[clause], *shown, signed(weights[clause])]
        yield " ".join(f"| {' | '.join(cells)} |".split())


def test_the_worked_example():
    states, weights = starting_states((2, 4), N), starting_weights(2)
    rows = list(table_rows(["(start)", "", "", ""], [["", ""]] * 2, states, weights))
    for review, label in (("good", True), ("good bad", False), ("bad", False), ("good", True)):
        features = np.array(["good" in review, "bad" in review])
        states, weights, fired, vote, chance, feedback, _ = update(
            Hyperparameters(N, T), states, weights, features, label, EVERY_CHANCE_COMES_UP
        )
        what_happened = [["yes" if fired[clause] else "no", feedback[clause].name.lower()] for clause in range(2)]
        example = [review, str(int(label)), signed(vote), str(Fraction(chance))]
        rows += table_rows(example, what_happened, states, weights)
    manual = Path(__file__).parents[3] / "docs" / "reference" / "algorithms.md"
    assert "\n".join(rows) + "\n\n" in manual.read_text(encoding="utf-8")
