"""Settings in words: as flags with their help, and as a command for a POSIX shell."""

import shlex
from collections.abc import Iterable, Mapping

from engines.settings import Config, Value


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


def setting_help(config: type[Config], name: str) -> str:
    """A setting's help, with what it allows, its default, and each preset's value."""
    setting = config.settings()[name]
    if setting.default == "":
        return setting.help
    presets = "".join(f"; {preset}: {values[name]}" for preset, values in config.PRESETS.items() if name in values)
    return f"{setting.help} [{setting.allowed}; default {setting.default}{presets}]"
