"""Nested dataclasses of arrays and JSON values, as the flat values that a snapshot stores."""

import dataclasses
import typing
from collections.abc import Mapping
from typing import Any, TypeVar

T = TypeVar("T")


def flatten(record: Any, prefix: str = "") -> dict[str, Any]:
    values: dict[str, Any] = {}
    for field in dataclasses.fields(record):
        value = getattr(record, field.name)
        if dataclasses.is_dataclass(value):
            values |= flatten(value, f"{prefix}{field.name}.")
        else:
            values[prefix + field.name] = value
    return values


def restore(kind: type[T], values: Mapping[str, Any], prefix: str = "") -> T:
    """The classes come from `kind`'s annotations, never from what was stored."""
    return kind(
        **{
            name: restore(hint, values, f"{prefix}{name}.")
            if isinstance(hint, type) and dataclasses.is_dataclass(hint)
            else values[prefix + name]
            for name, hint in typing.get_type_hints(kind).items()
        }
    )
