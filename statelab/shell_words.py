"""Writing a `statelab` command for a POSIX shell, with every user's word quoted."""

import shlex
from collections.abc import Iterable, Mapping

from engines.settings import Value


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _flag_words(name: str, value: Value) -> list[str]:
    if isinstance(value, bool):
        return [flag(name if value else f"no_{name}")]
    return [flag(name), str(value)]


def shell_command(command: str, arguments: Iterable[str], flags: Mapping[str, Value]) -> str:
    """`shell_command("tm train", ["my file.csv"], {"s": 3})` is `statelab tm train 'my file.csv' --s 3`."""
    words = ["statelab", *command.split()]
    words += [f"./{name}" if name.startswith("-") else name for name in arguments]
    for name, value in flags.items():
        words += _flag_words(name, value)
    return shlex.join(words)
