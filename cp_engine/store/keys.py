"""How a request names its stored result."""

from dataclasses import MISSING, Field, fields
from typing import Any


class Keyed:
    """For a dataclass declared with `repr=False`, whose printed form is a key in the store.

    It prints only the fields that differ from their defaults. So a new field makes no stored result stale, as long as
    its default is what was done before. That is also why a default must never change.
    """

    def __repr__(self) -> str:
        given = (field.name for field in fields(self) if getattr(self, field.name) != _default(field))  # type: ignore[arg-type]
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in given)})"


def _default(field: Field[Any]) -> Any:
    return field.default if field.default_factory is MISSING else field.default_factory()
