"""Settings declared once. Widgets, flags, links and validation all derive from these declarations.

Validation is not left to pydantic or msgspec. They would replace only `Setting._convert`, their errors would need
as many lines again to become messages that name the label and the range, and pydantic adds 0.1 s to every start.
"""

import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, Self

from engines.errors import InputError

Value = bool | int | float | str

AUTO = "auto"  # stands for a value that a learner chooses from the data, with `Config.filled`, before reading it

_TRUTH = {"true": True, "1": True, "false": False, "0": False}
_ROUND_NUMBERS = (1, 1.1, 1.2, 1.4, 1.6, 1.8, 2, 2.2, 2.5, 2.8, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9)


@dataclass(frozen=True)
class Setting:
    """One setting's default, range and help. Its type is the type of its default."""

    default: Value
    label: str
    help: str
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()
    advanced: bool = False
    has_own_editor: bool = False  # so that no page gives it a box to type in
    auto_or: type | None = None  # int or float, for a number that may also be AUTO
    slider: tuple[float, ...] = ()  # where its slider stops, if it has one; any other number can still be typed

    @property
    def kind(self) -> type:
        """bool, int, float or str."""
        return self.auto_or or type(self.default)

    @property
    def summary(self) -> str:
        """The first sentence of the help, which should make sense to a newcomer by itself."""
        first, stop, _ = self.help.partition(". ")
        return first + stop.strip()

    @property
    def is_free_text(self) -> bool:
        """Whether any text will do, so that a value may quote the user's data."""
        return self.kind is str and not self.choices

    @property
    def allowed(self) -> str:
        """What may be given, to complete the sentence "It must be ..."."""
        if self.choices:
            return "one of " + ", ".join(self.choices)
        if self.kind is bool:
            return "true or false"
        if self.kind is str:
            return "text"
        number = "a whole number" if self.kind is int else "a number"
        return f"{number} from {self.low:.12g} to {self.high:.12g}" + (f", or {AUTO}" if self.auto_or else "")

    def about(self, default: Value, **changes: Any) -> "Setting":
        """The same setting with another default: `restarts.about(1000, low=2)`."""
        return dataclasses.replace(self, default=default, **changes)

    def check(self, value: object) -> Value:
        """Return `value`, which may be text from a link, in this setting's type ("3" becomes 3), or refuse it."""
        converted = self._convert(value)
        if converted is None:
            raise InputError(f"{self.label} is {str(value)[:60]!r}, but it must be {self.allowed}.")
        return converted

    def _convert(self, value: Any) -> Value | None:
        if self.auto_or and (value is None or str(value) == AUTO):  # an empty widget gives None
            return AUTO
        if self.kind is bool:
            return _TRUTH.get(str(value).lower())
        if self.choices:
            return value if value in self.choices else None
        if self.kind is str:
            return value if isinstance(value, str) else None
        try:
            number = float(value)
        except (TypeError, ValueError, OverflowError):
            return None
        whole_if_needed = self.kind is float or number.is_integer()
        if isinstance(value, bool) or not (whole_if_needed and self.low <= number <= self.high):
            return None
        return self.kind(number)


def logarithmic(low: float, high: float, whole: bool = False) -> tuple[float, ...]:
    """A slider's stops: round numbers, each about an eighth above the last. From 1 to 1.5 they are 1, 1.1, 1.2, 1.4."""
    powers = range(math.floor(math.log10(low)), math.floor(math.log10(high)) + 1)
    stops = (float(f"{digits}e{power}") for power in powers for digits in _ROUND_NUMBERS)
    return tuple(stop for stop in stops if low <= stop <= high and (stop.is_integer() or not whole))


class _Unset:
    """Stands for a setting that was not given, until the preset or the default fills it."""


def setting(default: Value, label: str, help: str, *bounds: Any, **details: Any) -> Any:
    """Declare a field of a `Config`: `epochs: int = setting(10, "Epochs", "Passes over the data.", 0, 1000)`.

    `bounds` are the lowest and highest number allowed.
    """
    declared = Setting(default, label, help, *bounds, **details)
    return dataclasses.field(default=_Unset, metadata={"setting": declared})


def inherited(config: "type[Config]", name: str, default: Value) -> Any:
    """Declare a parent's setting again, with another default: `rounds: int = inherited(Parent, "rounds", 3000)`."""
    declared = config.settings()[name].about(default)
    return dataclasses.field(default=_Unset, metadata={"setting": declared})


def seed_setting() -> Any:
    """Declare the seed, which every learner has: `seed: int = seed_setting()`."""
    return setting(0, "Seed", "The same data, settings and seed always give the same run.", 0, 2**31 - 1)


@dataclass(frozen=True, kw_only=True)
class Config:
    """A frozen, validated group of settings.

    Where `PRESET` names a field, that field's value picks an entry of `PRESETS`, which supplies
    the settings that were not given.
    """

    PRESET: ClassVar[str | None] = None
    PRESETS: ClassVar[Mapping[str, Mapping[str, Value]]] = {}

    def __post_init__(self) -> None:
        declared = self.settings()
        given = {
            name: spec.check(getattr(self, name))
            for name, spec in declared.items()
            if getattr(self, name) is not _Unset
        }
        values = {name: spec.default for name, spec in declared.items()}
        if self.PRESET:
            preset = given.get(self.PRESET, values[self.PRESET])
            values |= self.PRESETS[str(preset)]
        for name, value in (values | given).items():
            object.__setattr__(self, name, value)

    @classmethod
    @cache
    def settings(cls) -> Mapping[str, Setting]:
        """The declarations, by name: `ClassifierConfig.settings()["T"].label` is "Margin T"."""
        return {field.name: field.metadata["setting"] for field in dataclasses.fields(cls)}

    @classmethod
    def from_settings(cls, values: Mapping[str, Any]) -> Self:
        """Build from names that a user wrote, refusing the unknown ones."""
        for name in values.keys() - cls.settings().keys():
            raise InputError(f"There is no setting {name!r}. Choose from: {', '.join(cls.settings())}.")
        return cls(**values)

    def values(self) -> dict[str, Value]:
        """Every setting's value, by name. `from_settings(config.values())` equals `config`."""
        return {name: getattr(self, name) for name in self.settings()}

    def with_settings(self, **changes: Any) -> Self:
        """A copy with some settings changed. A new preset fills in whatever the old one had filled in."""
        return self.from_settings(self.changed() | changes)

    def filled(self, **values: Value) -> Self:
        """A copy in which those of these settings that are AUTO have these values."""
        return self.with_settings(**{name: value for name, value in values.items() if getattr(self, name) == AUTO})

    def changed(self) -> dict[str, Value]:
        """The fewest settings that rebuild this config: its preset, and what differs from that."""
        preset = {self.PRESET: getattr(self, self.PRESET)} if self.PRESET else {}
        base = self.from_settings(preset).values()
        return preset | {name: value for name, value in self.values().items() if value != base[name]}
