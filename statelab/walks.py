"""Walks over a machine as an `Origin`: the command that samples them comes before the one that learns."""

import shlex

from engines.fsm.sample import SampleConfig
from statelab.learners import command_line, flag
from statelab.sources import Origin

_FILE = "walks.jsonl"


def walks_origin(machine_file: str, walks: SampleConfig) -> Origin:
    command = command_line("fsm sample", Origin((machine_file,)), walks.values() | {"out": _FILE})
    return Origin((_FILE,), before=tuple(shlex.split(command)))


def walks_of(origin: Origin) -> tuple[str, dict[str, str | None]]:
    """The machine's file and the settings that `walks_origin` was given."""
    flags = dict(zip(origin.before[4::2], origin.before[5::2], strict=False))
    settings = {name: flags.get(flag(name)) for name in SampleConfig.settings()}
    return "".join(origin.before[3:4]).removeprefix("./"), settings
