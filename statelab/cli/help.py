"""What `--help` prints: a command's flags under headings, with the common ones first."""

import textwrap
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

ARGUMENTS = "Arguments"
COMMON = "Common options"
MAIN_SETTINGS = "Main settings"
DATA = "What to take from the data"
DRAWING = "Drawing examples from a known target"
FILES = "If a file is misread"
MORE_SETTINGS = "More settings"
LEARNERS_FLAGS = "A learner's flags (its own command's --help explains them)"
PICTURE = "The picture's size and caption"
SERVING = "Serving a class"
RUNNING = "Running"
_ORDER = (
    ARGUMENTS,
    COMMON,
    MAIN_SETTINGS,
    PICTURE,
    DATA,
    DRAWING,
    FILES,
    MORE_SETTINGS,
    LEARNERS_FLAGS,
    SERVING,
    RUNNING,
)


def _write_flags(command: TyperCommand | TyperGroup, context: Any, formatter: Any) -> None:
    """Typer shows an option's `rich_help_panel` only in its boxed help, so this writes the headings in plain text."""
    sections: dict[str, list[tuple[str, str]]] = {heading: [] for heading in _ORDER}
    for parameter in command.get_params(context):
        usual = ARGUMENTS if parameter.param_type_name == "argument" else COMMON
        heading = getattr(parameter, "rich_help_panel", None) or usual
        if row := parameter.get_help_record(context):
            sections[heading].append(row)
    for heading, rows in sections.items():
        if not rows:
            continue
        with formatter.section(heading):
            if heading == LEARNERS_FLAGS:
                _write_names([usage.split()[0] for usage, _ in rows], formatter)
            else:
                formatter.write_dl(rows)


def _write_names(names: list[str], formatter: Any) -> None:
    """The formatter's own wrapping would break a flag at its hyphen."""
    indent = " " * formatter.current_indent
    lines = textwrap.wrap(" ".join(names), formatter.width - len(indent), break_on_hyphens=False)
    formatter.write("".join(f"{indent}{line}\n" for line in lines))


class _Command(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        _write_flags(self, ctx, formatter)


class HeadedGroup(TyperGroup):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        self.format_commands(ctx, formatter)
        _write_flags(self, ctx, formatter)


class Commands(typer.Typer):
    """A Typer application in which every command's help has headings."""

    def __init__(self) -> None:
        super().__init__(cls=HeadedGroup, add_completion=False, rich_markup_mode=None)

    def command(self, name: str | None = None, **options: Any) -> Any:
        return super().command(name, cls=_Command, **options)
