"""Which commands there are. Each is imported and given its flags only once it is asked for."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from importlib import import_module
from typing import Any, TypeAlias

import typer

from engines.runtime.libraries import pandas_hidden
from statelab.cli.help import Commands, HeadedGroup
from statelab.learners import LEARNERS

Command: TypeAlias = Any  # Typer does not publish its class
Makers: TypeAlias = Iterator[tuple[str, Callable[[], Command]]]  # names, each with what makes its command

# The words that may follow `statelab` → the module here whose `app` has the command or the group's commands; its help.
_GROUPS = {
    "fsm": ("fsm", "Learn, compare and convert state machines."),
    "tm": ("tsetlin", "Train Tsetlin Machines on text, tables and pictures."),
    "corpus": ("corpus", "Look at a corpus, or index a large one."),
}
_SINGLE = {
    "tune": ("tuning", "Search for the settings that do best on validation data."),
    "sweep": ("batches", "Train a grid of settings."),
    "reproduce": ("batches", "Rerun a published experiment, and show its figures beside ours."),
    "figure": ("figures", "Write a saved run's figure for a paper or a slide."),
}
_PREDICTING = {"fsm": "predicting.fsm", "tm": "predicting.tsetlin"}  # a group → the module of its `predict`


class _OnDemand(Mapping[str, Command]):
    """Looking a name up goes through the `makers` only as far as that name."""

    def __init__(self, makers: Callable[[], Makers]) -> None:
        self._makers = makers

    def __getitem__(self, name: str) -> Command:
        for each, make in self._makers():
            if each == name:
                return make()
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return (name for name, _ in self._makers())

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _as_command(name: str, function: Callable[..., None], help: str | None = None) -> Command:
    app = Commands()
    app.command(name, help=help)(function)
    return typer.main.get_command(app)


def _declared_in(module: str) -> dict[str, Callable[..., None]]:
    """The functions of a module's `app`, by the name of their commands."""
    declared = import_module(f"statelab.cli.{module}").app.registered_commands
    return {each.name or each.callback.__name__.replace("_", "-"): each.callback for each in declared}


def _training(command: str, names: list[str]) -> Command:
    from statelab.cli.training import command_for

    learners = [LEARNERS[name] for name in names]
    return _as_command(command, command_for(learners), learners[0].help)


def _of_learners(group: str) -> Makers:
    for words, names in LEARNERS.by_command().items():
        own_group, _, command = words.rpartition(" ")
        if own_group == group:
            yield command, partial(_training, command, names)


def _predict(group: str) -> Command:
    return _as_command("predict", _declared_in(_PREDICTING[group])["predict"])


def _in_group(group: str) -> Makers:
    yield from _of_learners(group)
    if group in _PREDICTING:
        yield "predict", partial(_predict, group)
    module, _ = _GROUPS[group]
    for name, function in _declared_in(module).items():
        yield name, partial(_as_command, name, function)


def _group(name: str) -> Command:
    commands: Any = _OnDemand(partial(_in_group, name))
    group = HeadedGroup(name=name, help=_GROUPS[name][1], no_args_is_help=True, rich_markup_mode=None)
    group.commands = commands
    return group


def _single(name: str) -> Command:
    """Its docstring, if it has one, goes on from its help."""
    module, help = _SINGLE[name]
    function = _declared_in(module)[name]
    return _as_command(name, function, f"{help} {function.__doc__ or ''}")


def _at_the_top() -> Makers:
    yield from ((name, partial(_group, name)) for name in _GROUPS)
    yield from ((name, partial(_single, name)) for name in _SINGLE)
    yield from _of_learners("")


class TopCommands(HeadedGroup):
    """What may follow `statelab`. Listing it loads none of it."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.commands: Any = _OnDemand(_at_the_top)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        """This is reached by every command but the dashboard's, which needs pandas."""
        ctx.with_resource(pandas_hidden())
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, help) for name, (_, help) in (_GROUPS | _SINGLE).items()])
