"""Scoring a result against the truth, which training never sees. The machine and the encoder are scored apart."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from engines.fsm.model.compare import shortest_difference
from engines.fsm.model.machine import Machine
from engines.picture_tapes.encoder import SYMBOLS, PictureEncoder
from engines.picture_tapes.tapes import PictureTapes, Reel


class PictureScore(NamedTuple):
    digits: tuple[str, ...]  # the one that each symbol has come to stand for
    exact: bool  # whether the machine, with those for its symbols, answers every tape as the rule does
    right: int  # of the unseen pictures, those that are read as their digit's symbol
    unseen: int

    @property
    def accuracy(self) -> float:
        return self.right / self.unseen


def symbols_of(encoder: PictureEncoder, pictures: np.ndarray, average: np.ndarray) -> Int[np.ndarray, " picture"]:
    """The likeliest symbol for each picture."""
    return encoder.logits(pictures - average).argmax(axis=-1)


def wrong_outputs(machine: Machine, encoder: PictureEncoder, reel: Reel) -> int:
    """Of the training outputs, when each picture is read as its likeliest symbol. This needs no label."""
    edges = [[machine.table[state, symbol] for symbol in SYMBOLS] for state in machine.states]
    targets = np.array([[machine.states.index(edge.target) for edge in row] for row in edges])
    written = np.array([[reel.outputs.index(edge.output) for edge in row] for row in edges])
    read = symbols_of(encoder, reel.pictures, reel.average)[reel.tapes]
    states, wrong = np.zeros(len(read), int), 0
    for symbols, wanted in zip(read.T, reel.wanted.T, strict=True):  # all the tapes at once
        wrong += int(np.count_nonzero(written[states, symbols] != wanted))
        states = targets[states, symbols]
    return wrong


def score(machine: Machine, encoder: PictureEncoder, data: PictureTapes) -> PictureScore:
    """The symbols are paired with the digits in whichever of the two ways suits more of the training pictures."""
    average = data.training.average
    is_swapped = np.mean(symbols_of(encoder, data.training.pictures, average) == data.training_labels) < 0.5
    label_of = np.array([1, 0] if is_swapped else [0, 1])
    digit_of = {symbol: data.digits[label] for symbol, label in zip(SYMBOLS, label_of, strict=True)}

    on_digits = tuple(edge._replace(input=digit_of[edge.input]) for edge in machine.transitions)
    exact = shortest_difference(replace(machine, transitions=on_digits), data.target) is None
    is_right = label_of[symbols_of(encoder, data.unseen, average)] == data.unseen_labels
    return PictureScore(tuple(digit_of.values()), exact, int(is_right.sum()), len(is_right))
