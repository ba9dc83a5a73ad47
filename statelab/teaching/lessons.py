"""Lessons: TOML files under `assets/lessons/`. docs/reference/teaching.md describes them."""

import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from statelab.paths import ASSETS


@dataclass(frozen=True)
class Step:
    page: str
    text: str
    attempt: str
    notice: str
    settings: dict[str, Any] = field(default_factory=dict)
    expect: dict[str, list[float]] = field(default_factory=dict)  # measure → its lowest and highest value
    tried: dict[str, Any] = field(default_factory=dict)  # {"settings", "expect"} after the suggested change


@dataclass(frozen=True)
class Lesson:
    title: str
    summary: str
    steps: tuple[Step, ...]


def _by_number(path: Path) -> str:
    """So that lesson 10 comes after lesson 9."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), path.name)


def read_lessons(folder: Path = ASSETS / "lessons") -> tuple[dict[str, Lesson], list[str]]:
    """The lessons by file name, and what is wrong with any that cannot be read."""
    pages = {script.stem for script in (ASSETS.parent / "pages").glob("*.py")}
    lessons, problems = {}, []
    for path in sorted(folder.glob("*.toml"), key=_by_number):
        try:
            content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            steps = tuple(Step(attempt=step.pop("try"), **step) for step in content.pop("step"))
            for page in {step.page for step in steps} - pages:
                raise ValueError(f"there is no page {page!r}")
            lessons[path.stem] = Lesson(steps=steps, **content)
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else error
            problems.append(f"The lesson {path.name} cannot be read: {cause}.")
    return lessons, problems
