"""`--help` lists every flag of every command once, under a heading, with the common ones first."""

import re

import pytest
import typer

from engines.files.options import FileOptions
from statelab.cli import _application


def commands_under(command, words=()):
    found = {" ".join(words): command}
    for name, part in getattr(command, "commands", {}).items():
        found |= commands_under(part, (*words, name))
    return found


COMMANDS = commands_under(typer.main.get_command(_application()))


def flags_by_heading(text):
    """A flag starts its line, or stands in a line of nothing but flags."""
    sections = {}
    for heading, body in re.findall(r"^(\S.*):\n((?: .*\n)+)", text, re.MULTILINE):
        lines = re.findall(r"^  (--\S+(?: --\S+)*)", body, re.MULTILINE)
        if lines:
            sections[heading] = " ".join(lines).split()
    return sections


@pytest.mark.parametrize("name", COMMANDS)
def test_every_flag_is_listed_once_and_the_common_ones_first(cli, name):
    sections = flags_by_heading(cli(*name.split(), "--help"))
    declared = [option.opts[0] for option in COMMANDS[name].params if option.param_type_name == "option"]
    assert sorted(flag for flags in sections.values() for flag in flags) == sorted([*declared, "--help"])
    assert next(iter(sections)) == "Common options"
    assert len(sections["Common options"]) <= 8


def test_the_flags_of_training_are_sorted_by_job(cli):
    sections = flags_by_heading(cli("tm", "train", "--help"))
    assert set(sections["Common options"]) >= {"--out", "--preset", "--test", "--label-column", "--text-column"}
    assert set(sections["Main settings"]) >= {"--clauses", "--T", "--s", "--epochs"}
    assert "--skip-columns" in sections["What to take from the data"]
    assert "--encoding" in sections["If a file is misread"]
    assert "--literal-budget" in sections["More settings"]
    assert sections["Running"] == ["--with-examples", "--resume", "--threads"]


def test_a_flag_shows_the_default_that_the_default_preset_gives(cli):
    text = " ".join(cli("tm", "train", "--help").split())
    assert re.search(r"--clauses N [^[]*\[[^]]*; default auto, or as --preset sets it]", text)


def test_encodings_are_listed_only_after_a_wrong_one(cli):
    assert "cp1251" not in cli("tm", "train", "--help")
    refusal = cli("tm", "train", "builtin:iris", "--encoding", "morse", fails=True)
    assert ", ".join(FileOptions.settings()["encoding"].choices) in refusal
