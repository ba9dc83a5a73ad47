"""The exercises that ship with Statelab: TOML files under `assets/exercises/`."""

import tomllib
from functools import cache

from engines.fsm.exercises.exercise import Exercise, from_content
from statelab.paths import ASSETS


@cache
def shipped_exercises() -> dict[str, Exercise]:
    """By their names in a link, easiest first. A file's name is its place in that order, a dash, and that name."""
    paths = sorted((ASSETS / "exercises").glob("*.toml"))
    return {path.stem.partition("-")[2]: from_content(tomllib.loads(path.read_text("utf-8"))) for path in paths}
