"""`statelab tune`."""

from collections.abc import Mapping, Sequence
from dataclasses import make_dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from engines.errors import InputError
from engines.settings import Config, setting
from statelab.cli.common import JsonFlag, Scheduler, follow, load, show, table_of, with_flags
from statelab.cli.help import Commands
from statelab.experiments.search.log import search_folder
from statelab.experiments.search.plan import Effort, Search, Searched
from statelab.experiments.search.report import findings, in_words
from statelab.learners import LEARNERS, learner_named
from statelab.learners.commands import flags_of, for_data
from statelab.machines import with_start_read
from statelab.shell_words import flag

app = Commands()

_VARY = "A setting to search, with a range if you like: s, s=1:10 or s=1,3,10. Repeat it for each. [default: the usual]"


def _flags_of_all_learners() -> type[Config]:
    """Text and switches with no default or help, since those differ by learner. The one that is chosen checks them."""
    kinds: dict[str, type | None] = {}
    for learner in LEARNERS.values():
        for name, spec in (learner.config.settings() | flags_of(learner).settings()).items():
            kinds[name] = bool if spec.kind is bool else None
    fields = [(name, Any, setting("", flag(name), "", auto_or=kind)) for name, kind in sorted(kinds.items())]
    return make_dataclass("LearnerFlags", fields, bases=(Config,), frozen=True, kw_only=True)


def _ranges(words: Sequence[str]) -> dict[str, str]:
    """["s=1:10", "T,clause-drop"] gives s a range, and leaves T and clause_drop their usual ones."""
    parts = (word.partition("=") for word in words)
    return {name.strip().replace("-", "_"): given for names, _, given in parts for name in names.split(",")}


def _search(
    name: str, data: Sequence[str], flags: Mapping[str, Any], vary: Sequence[str], effort: Effort
) -> tuple[Search, tuple[Path, ...]]:
    """The search that a command's words ask for, and the files that it reads."""
    learner = learner_named(name)
    options = {key: value for key, value in flags.items() if key in flags_of(learner).settings()}
    for key in flags.keys() - options.keys() - learner.config.settings().keys():
        raise InputError(f"{flag(key)} is not for this learner. See: statelab {learner.command} --help")
    learner, spec = for_data(learner, data, options, settings=flags)
    load(spec)
    settings, start_files = with_start_read({key: value for key, value in flags.items() if key not in options})
    return Search.checked(learner, spec, settings, _ranges(vary) or None, effort), spec.paths + start_files


def _show(search: Search, found: Searched, as_json: bool) -> None:
    lines = ["", *in_words(found)]
    if found.importance:
        lines.append(f"Importance: {', '.join(f'{name} {share:.0%}' for name, share in found.importance.items())}.")
    lines += ["", "This command repeats the best trial:", search.command(found)]
    show(as_json, findings(search, found), table_of(found.records()), *lines)


@app.command()
@with_flags(effort=Effort, flags=_flags_of_all_learners())
def tune(
    effort: dict[str, Any],
    flags: dict[str, Any],
    learner: Annotated[str, typer.Option(help=f"One of: {', '.join(LEARNERS)}.")],
    out: Annotated[Path, typer.Option(help="The folder for the results. Run again to resume, or with more trials.")],
    data: Annotated[list[str] | None, typer.Argument(help="As for the learner's own command.")] = None,
    vary: Annotated[list[str] | None, typer.Option(help=_VARY)] = None,
    scheduler: Scheduler = None,
    as_json: JsonFlag = False,
) -> None:
    """A setting that you give as a flag stays fixed."""
    search, inputs = _search(learner, data or (), flags, vary or (), Effort.from_settings(effort))
    with search_folder(out, inputs) as folder:
        found = follow(lambda report: search.run(report, folder.open_log, scheduler))
        folder.table.write(found.csv())
    _show(search, found, as_json)
