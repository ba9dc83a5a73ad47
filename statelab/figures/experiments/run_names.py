"""Naming runs by what sets them apart."""

import dataclasses
import zlib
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


def _checksum(text: str) -> str:
    return f"#{zlib.crc32(text.encode()):08x}"


def in_brief(config: Config) -> dict[str, Value]:
    """Its values. A drawing is too long to show, so a checksum stands for it."""
    values = config.values()
    for name, spec in config.settings().items():
        if spec.has_own_editor:
            values[name] = _checksum(str(values[name])) if values[name] else "none"
    return values


def _in_words(value: Value) -> str:
    """Different values give different words: no number is rounded, and a text that is cut short gets a checksum."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if not isinstance(value, str):
        return str(value).removesuffix(".0")
    line = " / ".join(value.splitlines())
    return f"{shortened(line, _LONGEST_TEXT)} {_checksum(value)}" if len(line) > _LONGEST_TEXT else line or "none"


def _settings(config: Config, group: str) -> Traits:
    declared = config.settings()
    return {f"{group} {name}": f"{declared[name].label} {_in_words(value)}" for name, value in in_brief(config).items()}


def _data(spec: DataSpec[Data]) -> Traits:
    """Its label, and what that leaves out: how the data is drawn or read, what was typed, and the test set."""
    traits = {"data": spec.label}
    for field in dataclasses.fields(spec):
        match field.name, getattr(spec, field.name):
            case "base", base:
                traits |= _data(base)
            case "test", DataSpec() as test:
                traits["test"] = f"tested on {test.label}"
            case "test", files if files:
                traits["test"] = f"tested on {first_few(file.name for file in files)}"
            case "text", text if text:
                traits["examples"] = f"Examples {_in_words(text)}"
            case "corrections", text if text:
                traits["corrections"] = f"Corrections {_in_words(text)}"
            case _, Config() as options:
                traits |= _settings(options, "data")
    return traits


def _choices(result: Result[Snapshot], results: Sequence[Result[Snapshot]]) -> Traits:
    """What its user chose. Data that is described like another's, but is not the same, shows its fingerprint."""
    data = _data(result.spec)
    if any(other.fingerprint != result.fingerprint and _data(other.spec) == data for other in results):
        data["contents"] = f"Data {result.fingerprint[:6]}"
    return {"learner": result.learner.title} | data | _settings(result.snapshot.config, "setting")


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
    choices = [_choices(result, results) for result in results]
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
