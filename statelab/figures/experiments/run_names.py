"""Naming runs by what sets them apart."""

import dataclasses
from collections.abc import Sequence
from typing import TypeAlias

from engines.settings import Config, Value
from engines.stream import Snapshot
from engines.wording import first_few, shortened
from statelab.data.spec import Data, DataSpec
from statelab.learners.learner import Result

Traits: TypeAlias = dict[str, str]  # each respect in which runs may differ → the words for one run

_MOST_NAMED = 3  # differences in a run's name, unless it takes more to tell it from another
_LONGEST_TEXT = 24
_OPTIONAL = {"test", "examples", "corrections"}  # traits whose absence is a difference too


class Numbering:
    """Within one comparison, numbers stand for things that are too long to show. Each kind counts from 1."""

    def __init__(self) -> None:
        self._numbers: dict[str, dict[str, int]] = {}

    def of(self, kind: str, content: str) -> int:
        numbers = self._numbers.setdefault(kind, {})
        return numbers.setdefault(content, len(numbers) + 1)


def in_brief(config: Config, numbering: Numbering) -> dict[str, Value]:
    """Its values, with a number for a drawing."""
    values = config.values()
    for name, spec in config.settings().items():
        if spec.has_own_editor:
            values[name] = f"drawing {numbering.of(name, str(values[name]))}" if values[name] else "none"
    return values


def _in_words(value: Value, numbering: Numbering) -> str:
    """Different values give different words: no number is rounded, and texts that are cut alike are numbered."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if not isinstance(value, str):
        return str(value).removesuffix(".0")
    line = " / ".join(value.splitlines())
    if len(line) <= _LONGEST_TEXT:
        return line or "none"
    beginning = shortened(line, _LONGEST_TEXT)
    number = numbering.of(beginning, value)
    return beginning if number == 1 else f"{beginning} (no. {number})"


def _settings(config: Config, group: str, numbering: Numbering) -> Traits:
    declared, values = config.settings(), in_brief(config, numbering)
    return {f"{group} {name}": f"{declared[name].label} {_in_words(values[name], numbering)}" for name in values}


def _data(spec: DataSpec[Data], numbering: Numbering) -> Traits:
    """Its label, and what that leaves out: how the data is drawn or read, what was typed, and the test set."""
    traits = {"data": spec.label}
    for field in dataclasses.fields(spec):
        match field.name, getattr(spec, field.name):
            case "base", base:
                traits |= _data(base, numbering)
            case "test", DataSpec() as test:
                traits["test"] = f"tested on {test.label}"
            case "test", files if files:
                traits["test"] = f"tested on {first_few(file.name for file in files)}"
            case "text", text if text:
                traits["examples"] = f"Examples {_in_words(text, numbering)}"
            case "corrections", text if text:
                traits["corrections"] = f"Corrections {_in_words(text, numbering)}"
            case _, Config() as options:
                traits |= _settings(options, "data", numbering)
    return traits


def _choices(result: Result[Snapshot], results: Sequence[Result[Snapshot]], numbering: Numbering) -> Traits:
    """What its user chose. Data that is described like another's, but is not the same, gets a number."""
    data = _data(result.spec, numbering)
    if any(other.fingerprint != result.fingerprint and _data(other.spec, numbering) == data for other in results):
        data["contents"] = f"Data version {numbering.of('contents', result.fingerprint)}"
    return {"learner": result.learner.title} | data | _settings(result.snapshot.config, "setting", numbering)


def _circumstances(result: Result[Snapshot]) -> Traits:
    """What may still differ between runs of the same choices."""
    return {
        "moment": result.snapshot.caption,
        "step": f"step {result.snapshot.step:,}",
        "file": f"from {result.file}" if result.file else "trained here",
        **{library: f"{library} {version}" for library, version in result.libraries.items()},
        **{name: f"{name.replace('_', ' ')} {value}" for name, value in result.snapshot.summary().items()},
    }


def _differences(own: Traits, other: Traits) -> list[str]:
    """The respects in which both can be compared, and differ."""
    comparable = other.keys() | _OPTIONAL
    return [key for key in own if key in comparable and own[key] != other.get(key)]


def names(results: Sequence[Result[Snapshot]]) -> list[str]:
    """Each run by what sets it apart, such as "Margin T 50". Only runs that differ in nothing share a name."""
    numbering = Numbering()
    choices = [_choices(result, results, numbering) for result in results]
    traits = [chosen | _circumstances(result) for chosen, result in zip(choices, results, strict=True)]

    def name(chosen: Traits, own: Traits) -> str:
        apart = {key for other in choices for key in _differences(chosen, other)}
        named = [key for key in chosen if key in apart][:_MOST_NAMED]
        for other in traits:
            differences = _differences(own, other)
            if not set(differences) & set(named):
                named += differences[:1]
        opening = [] if apart else ["learner", "data"]
        return ", ".join(own[key] for key in opening + named)

    return list(map(name, choices, traits))
