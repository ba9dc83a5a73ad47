"""Dataclasses to JSON and back, by the types that the code declares. A file never names a class.

This is not left to msgspec or pydantic. Either would need a hook for each of the arrays that are stored apart, the
configs that check themselves and the tagged specs, and those three are most of what is here.
"""

import dataclasses
import types
import typing
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from engines.fsm.model.kinds import KINDS, MachineKind
from engines.settings import Config
from statelab.data.spec import DataSpec


def encode(value: object, name: str, arrays: dict[str, np.ndarray]) -> object:
    """`value` as JSON. Each array goes into `arrays`, named by its place under `name`."""
    if isinstance(value, np.ndarray):
        arrays[f"{name}.npy"] = value
        return f"{name}.npy"
    if dataclasses.is_dataclass(value):
        keys = [field.name for field in dataclasses.fields(value) if field.init]
        fields = {key: encode(getattr(value, key), f"{name}.{key}", arrays) for key in keys}
        return {"type": value.TAG, **fields} if isinstance(value, DataSpec) else fields
    if isinstance(value, tuple):
        return [encode(item, f"{name}.{index}", arrays) for index, item in enumerate(value)]
    return value.item() if isinstance(value, np.generic) else value


@dataclasses.dataclass(frozen=True)
class Decoder:
    """A field that has a default may be missing, so one can be added without a new version of the format."""

    read_array: Callable[[str], np.ndarray]

    def decode(self, value: Any, kind: Any) -> Any:
        """The JSON `value` as the annotation `kind`. A mismatch raises TypeError, ValueError or LookupError."""
        if type(value) is kind:
            return value
        if typing.get_origin(kind) in (types.UnionType, typing.Union):
            return self.one_of(value, typing.get_args(kind))
        if typing.get_origin(kind) is tuple:
            return self._tuple(value, typing.get_args(kind))
        if kind is np.ndarray or hasattr(kind, "array_type"):
            return self.read_array(value)
        if kind in (int, float, str, bool):
            if kind is float and type(value) is int:
                return value
            raise TypeError(f"{str(value)[:40]!r} is not of type {kind.__name__}")
        if kind is MachineKind:
            return KINDS[value]
        if issubclass(kind, Config):
            return kind.from_settings(value)
        if issubclass(kind, DataSpec):
            return self.one_of(value, [kind])
        if issubclass(kind, tuple):
            return self._record(dict(zip(kind._fields[: len(value)], value, strict=True)), kind)
        return self._record(value, kind)

    def one_of(self, value: Any, kinds: Sequence[Any]) -> Any:
        """A spec is told by its tag, and a plain value by its type. Anything else is of the first kind."""
        if type(value) in kinds:
            return value
        if specs := {kind.TAG: kind for kind in kinds if hasattr(kind, "TAG")}:
            fields = dict(value)
            return self._record(fields, specs[fields.pop("type")])
        return self.decode(value, kinds[0])

    def _tuple(self, items: Any, kinds: tuple[Any, ...]) -> tuple[Any, ...]:
        if kinds[-1] is ...:
            kinds = (kinds[0],) * len(items)
        return tuple(self.decode(item, kind) for item, kind in zip(items, kinds, strict=True))

    def _record(self, fields: Any, kind: type) -> Any:
        hints = typing.get_type_hints(kind)
        return kind(**{key: self.decode(item, hints[key]) for key, item in fields.items()})
