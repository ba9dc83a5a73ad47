"""What `--help` says of a setting's flag, and under which heading."""

import inspect

from engines.files.options import FileOptions
from engines.settings import Config
from statelab.cli.help import COMMON, DATA, DRAWING, FILES, LEARNERS_FLAGS, MAIN_SETTINGS, MORE_SETTINGS
from statelab.shell_words import flag

_COMMON_SETTINGS = ("test", "label_column", "task", "text_column", "word", "words", "trials")
_MOST_CHOICES_LISTED = 10


def heading_for(config: type[Config], name: str) -> str:
    """Where a setting's flag is listed. Every group of reading options extends `FileOptions`."""

    modules = {parent.__module__ for parent in config.__mro__ if name in inspect.get_annotations(parent)}
    setting = config.settings()[name]
    if not setting.help:
        return LEARNERS_FLAGS
    if name in _COMMON_SETTINGS or name == config.PRESET:
        return COMMON
    if issubclass(config, FileOptions) and name in FileOptions.settings():
        return FILES
    if "statelab.data.drawn" in modules:
        return DRAWING
    if issubclass(config, FileOptions):
        return DATA
    return MORE_SETTINGS if setting.advanced else MAIN_SETTINGS


def flag_help(config: type[Config], name: str) -> str:
    """A setting's help, what it allows, and the value that it has when no flag is given."""
    setting = config.settings()[name]
    if setting.default == "":
        return setting.help
    allowed, default = setting.allowed, config().values()[name]
    if len(setting.choices) > _MOST_CHOICES_LISTED:
        allowed = f"such as {setting.choices[1]}; a wrong name lists them all"
    is_preset = any(name in values for values in config.PRESETS.values())
    unless = f", or as {flag(config.PRESET)} sets it" if config.PRESET and is_preset else ""
    return f"{setting.help} [{allowed}; default {default}{unless}]"
