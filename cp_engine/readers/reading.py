"""How to read a file: the limits, and the user's answers where its bytes leave a choice."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from cp_engine.inputs.questions import Answer, Refusal
from cp_engine.support import notation

MAX_ENTRIES = 10_000_000
MAX_ORDER = 6
DECOMPRESSED = " once it is decompressed"
KEEP_ALL = Answer("Take in what was left out", "keep_all", True)
_CHOICES = {
    "decimal": ("point", "comma"),
    "fold": ("first", "last"),
    "spellings": ("same", "different"),
    "holds": ("tensor", "errors"),
}


@dataclass(frozen=True)
class Limits:
    entries: int = MAX_ENTRIES
    files: int = 5000

    @property
    def bytes(self) -> int:
        return 10 * max(self.entries, MAX_ENTRIES)

    def check_bytes(self, count: int, state: str = "") -> None:
        if count > self.bytes:
            raise Refusal(
                f"The file is over the limit of {self.bytes / 1e6:,.0f} MB{state}. Save only the tensor, or raise the "
                "limit with the command's --max-entries."
            )

    def check_files(self, count: int) -> None:
        if count > self.files:
            raise Refusal(f"That is over the limit of {self.files:,} files. Give a part of them, or one table.")

    def check_shape(self, shape: Sequence[int]) -> None:
        if len(shape) > MAX_ORDER:
            raise Refusal(f"The tensor has {len(shape)} modes, and the limit is {MAX_ORDER}. Merge some of them.")
        if min(shape, default=1) < 1:
            raise Refusal(f"The tensor is empty: its shape is {notation.shape(shape)}. Give every mode an entry.")
        if (entries := math.prod(map(int, shape))) > self.entries:
            raise Refusal(
                f"The tensor is {notation.shape(shape)}, which is {entries:,} entries, and the limit is "
                f"{self.entries:,}. Use a part of it, or raise the limit with the command's --max-entries."
            )


@dataclass(frozen=True)
class Reading:
    variable: str | None = None
    """The array or value column, where there are several."""
    modes: tuple[str, ...] = ()
    """A table's key columns; or for each mode of an array, the vector that labels it, with "-" for none."""
    decimal: str | None = None
    """The decimal mark in 1.234 and 1,234."""
    fold: str | None = None
    """The index that runs fastest in an unfolded array."""
    spellings: str | None = None
    """Whether labels such as s2 and S2 are one."""
    missing: tuple[str, ...] = ()
    """Words, such as ND, that stand for a missing value."""
    keep_all: bool = False
    """Whether to take in totals, hidden sheets and whatever else a note would leave out."""
    leave_out: tuple[str, ...] = ()
    """Columns of a wide table that are no data."""
    encoding: str | None = None
    """That of a text file which is not UTF-8."""
    holds: str | None = None
    """Whether pasted rows are a tensor or a fit's errors."""
    limits: Limits = Limits()

    def __post_init__(self) -> None:
        for name, allowed in _CHOICES.items():
            if (value := getattr(self, name)) not in (None, *allowed):
                raise Refusal(f"{name} cannot be {value!r}. Give {notation.listed([*map(repr, allowed)], 'or')}.")
        if self.encoding is not None:
            try:
                b"a".decode(self.encoding, errors="replace")
            except (LookupError, TypeError, ValueError):
                raise Refusal(f"There is no encoding “{self.encoding!s:.40}”. Give one such as windows-1250.") from None
        for name in ("modes", "missing", "leave_out"):
            words = getattr(self, name)
            object.__setattr__(self, name, (words,) if isinstance(words, str) else tuple(map(str, words)))

    @property
    def answers(self) -> dict[str, object]:
        """Those that were given."""
        given = {f.name: getattr(self, f.name) for f in fields(self) if getattr(self, f.name) != f.default}
        return {name: value for name, value in given.items() if name != "limits"}

    def answered(self, answers: Mapping[str, Any]) -> "Reading":
        """No answer can move the limits."""
        return replace(self, **{f.name: answers[f.name] for f in fields(self) if f.name in answers.keys() - {"limits"}})

    def without(self, option: str) -> "Reading":
        """Return this reading with one answer taken back."""
        return self.answered({f.name: f.default for f in fields(self) if f.name == option})

    def in_python(self, paths: Sequence[str]) -> str:
        """The call that reads these files so."""
        named = self.answers | ({"max_entries": self.limits.entries} if self.limits != Limits() else {})
        arguments = [repr(list(paths) if len(paths) > 1 else paths[0]), *(f"{k}={v!r}" for k, v in named.items())]
        return f"cp.read_tensor({', '.join(arguments)})"
