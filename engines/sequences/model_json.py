"""A sequence model as JSON, with all that it needs to score new sequences and to flag the odd ones."""

from typing import Any

import numpy as np

from engines import limits
from engines.errors import InputError
from engines.sequences.alarms import Alarms
from engines.sequences.model import SequenceModel

FORMAT = "statelab-sequence-model"
VERSION = 1

_VECTORS = ("start", "stop", "visits", "escape", "background")


def to_json(model: SequenceModel) -> dict[str, Any]:
    """Plain lists and numbers, for `json.dumps`. An edge is [source, symbol, target, probability]."""
    symbols = [model.symbols[label] for label in model.labels]
    edges = zip(model.sources.tolist(), symbols, model.targets.tolist(), model.probabilities.tolist(), strict=True)
    return {
        "format": FORMAT,
        "version": VERSION,
        "symbols": list(model.symbols),
        "edges": [list(edge) for edge in edges],
        **{name: getattr(model, name).tolist() for name in _VECTORS},
        "members": list(model.members),
        "alarms": {
            "rate": model.alarms.rate,
            "held_out": _tallied(model.alarms.held_out),
            "seen": _tallied(model.alarms.seen),
        },
    }


def is_model(value: object) -> bool:
    """Whether parsed JSON claims to be a sequence model."""
    return isinstance(value, dict) and value.get("format") == FORMAT


def from_json(value: Any) -> SequenceModel:
    """The model that `to_json` gave, or an `InputError`."""
    if not is_model(value):
        raise InputError("This is not a model of sequences. Use a file that `statelab fsm model --out` wrote.")
    if value.get("version") != VERSION:
        raise InputError(f"This model of sequences is not of version {VERSION}. Upgrade Statelab to open it.")
    try:
        model = _parsed(value)
        model.check()
    except (KeyError, IndexError, TypeError, ValueError, OverflowError) as error:
        raise InputError(f"This model of sequences is damaged ({str(error)[:80]}). Save it again.") from error
    return model


def _parsed(value: dict[str, Any]) -> SequenceModel:
    symbols = tuple(map(str, value["symbols"]))
    codes = {symbol: code for code, symbol in enumerate(symbols)}
    edges = sorted((codes[symbol], source, target, chance) for source, symbol, target, chance in value["edges"])
    labels, sources, targets = (np.array([edge[column] for edge in edges], np.int32) for column in range(3))
    vectors: dict[str, Any] = {name: np.array(value[name], float) for name in _VECTORS}
    alarms = value["alarms"]
    return SequenceModel(
        symbols=symbols,
        sources=sources,
        labels=labels,
        targets=targets,
        probabilities=np.array([edge[3] for edge in edges], float),
        members=tuple(map(int, value["members"])),
        alarms=Alarms(_untallied(alarms["held_out"]), _untallied(alarms["seen"]), float(alarms["rate"])),
        **vectors,
    )


def _tallied(bits: np.ndarray) -> list[list[float]]:
    """[bits, how many sequences] for each different value."""
    values, counts = np.unique(bits, return_counts=True)
    return [list(pair) for pair in zip(values.tolist(), counts.tolist(), strict=True)]


def _untallied(pairs: list[list[float]]) -> np.ndarray:
    counts = [int(count) for _, count in pairs]
    if sum(counts) > limits.DOCUMENTS:
        raise ValueError("it counts too many sequences")
    return np.sort(np.repeat(np.array([bits for bits, _ in pairs], float), counts))
