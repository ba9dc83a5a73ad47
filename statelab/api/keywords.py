"""Settings as keyword arguments, so that `help` and a notebook's completion know each one."""

import functools
import inspect
import textwrap
from collections.abc import Callable, Mapping
from typing import ParamSpec, TypeVar

from engines.settings import Config
from statelab.shell_words import setting_help

P = ParamSpec("P")
R = TypeVar("R")

_SHARED_HELP = {
    "resume": "An unfinished run, or its file, to carry on with the same data.",
    "threads": "0 is one per core. The result does not depend on it.",
}


def _parameter(config: type[Config], name: str) -> inspect.Parameter:
    """A setting that a preset may fill in has no default of its own."""
    setting = config.settings()[name]
    if any(name in preset for preset in config.PRESETS.values()):
        return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=setting.kind | None)
    default, kind = (setting.default, setting.kind) if setting.default != "" else (None, str | None)
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)


def _help(config: type[Config], name: str) -> str:
    text = f"{name}: {setting_help(config, name)}"
    return textwrap.fill(text, 100, initial_indent="    ", subsequent_indent="        ")


def with_keywords(*configs: type[Config]) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Put one keyword per setting in place of a function's `**settings`, which receives those that were given.

    The docstring must end with its `Args`. Help is added for `resume`, `threads` and the settings.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        declared = inspect.signature(function)
        own = {name: item for name, item in declared.parameters.items() if item.kind is not item.VAR_KEYWORD}
        settings = [(config, name) for config in configs for name in config.settings() if name not in own]
        signature = declared.replace(parameters=[*own.values(), *(_parameter(*each) for each in settings)])

        @functools.wraps(function)
        def checked(*arguments: P.args, **keywords: P.kwargs) -> R:
            signature.bind(*arguments, **keywords)  # an unknown keyword is a TypeError, as for any function
            return function(*arguments, **keywords)

        checked.__signature__ = signature  # type: ignore[attr-defined]
        shared = [f"    {name}: {text}" for name, text in _SHARED_HELP.items() if name in own]
        derived = [_help(*each) for each in settings]
        checked.__doc__ = "\n".join([inspect.getdoc(function) or "", *shared, "", "Settings:", *derived])
        return checked

    return decorate


def given_for(config: type[Config], keywords: Mapping[str, object]) -> dict[str, object]:
    """The keywords that are settings of `config`. None stands for one that was not given."""
    return {name: value for name, value in keywords.items() if name in config.settings() and value is not None}
