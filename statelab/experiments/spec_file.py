"""A sweep as a TOML file, and back. docs/reference/tuning.md describes the file."""

import tomllib
from pathlib import Path
from typing import Any

import tomli_w

from engines.errors import InputError
from engines.files.upload import Upload
from statelab.data.files import DiskFile
from statelab.experiments.grid import Sweep
from statelab.learners import LEARNERS
from statelab.learners.commands import for_data

VERSION = 1
_KINDS: dict[str, Any] = {
    "version": int,
    "learner": str,
    "data": str | list,
    "seeds": int,
    "options": dict,
    "settings": dict,
    "vary": dict,
}


def to_toml(sweep: Sweep) -> str:
    head = {"version": VERSION, "learner": sweep.learner.name, "data": sweep.spec.names, "seeds": sweep.seeds}
    tables = {"options": sweep.spec.flags, "settings": dict(sweep.settings), "vary": dict(sweep.axes)}
    text = tomli_w.dumps(head | {name: table for name, table in tables.items() if table})
    if preparation := "".join(filter(str.isprintable, sweep.spec.preparation)):
        return f"# First make the data: {preparation}\n{text}"
    return text


def _parsed(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(Upload.from_path(path).text()[0])
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path.name} is not valid TOML: {error}. Fix that line.") from error


def _read(path: Path) -> Sweep:
    content = _parsed(path)
    for key, value in content.items():
        if not isinstance(value, _KINDS.get(key, ())):
            raise InputError(f"{path.name}: {key!r} is unknown or of the wrong type. A spec has: {', '.join(_KINDS)}.")
    if content.get("version", VERSION) > VERSION:
        raise InputError(f"{path.name} was written for a newer Statelab. Upgrade Statelab to run it.")
    if content.get("learner") not in LEARNERS:
        raise InputError(f"{path.name}: set learner to one of {', '.join(LEARNERS)}.")
    learner, data = LEARNERS[content["learner"]], content.get("data", [])
    names = [data] if isinstance(data, str) else [str(name) for name in data]
    learner, spec = for_data(learner, names, content.get("options", {}), lambda name: DiskFile.at(path.parent / name))
    return Sweep.checked(learner, spec, content.get("settings", {}), content.get("vary", {}), content.get("seeds", 1))


def read_spec(path: Path) -> Sweep:
    """Paths in a spec are relative to the spec."""
    try:
        return _read(path)
    except RecursionError as error:  # brackets overflow the parser, and dotted keys the message that quotes a value
        raise InputError(f"{path.name} is nested too deeply. A spec holds only plain values and lists.") from error
