"""The names of a tensor's modes and slices, without its values."""

from dataclasses import dataclass

import numpy as np

from cp_engine.inputs.questions import Refusal
from cp_engine.support.notation import listed

Labels = tuple[tuple[str, ...] | None, ...]
"""For each mode, a label for each slice; None if it has none."""


@dataclass(frozen=True)
class Slices:
    shape: tuple[int, ...]
    modes: tuple[str, ...]
    labels: Labels

    def slice_labels(self, axis: int) -> tuple[str, ...]:
        """Slices with no labels of their own go by their numbers from 1."""
        return self.labels[axis] or tuple(map(str, range(1, self.shape[axis] + 1)))

    def axis(self, mode: int | str) -> int:
        """The place of a mode that is given by its name, or by its number from 0."""
        if isinstance(mode, int | np.integer) and not isinstance(mode, bool) and 0 <= mode < len(self.modes):
            return int(mode)
        for fold in (str, str.casefold):
            if isinstance(mode, str) and fold(mode.strip()) in (names := [*map(fold, self.modes)]):
                return names.index(fold(mode.strip()))
        names = [f"“{name}”" for name in self.modes]
        names += [] if isinstance(mode, str) else [f"a number from 0 to {len(self.modes) - 1}"]
        raise Refusal(f"There is no mode {mode!r}. Give {listed(names, 'or')}.")

    def typed_axis(self, word: str) -> int:
        """The same from a name, or from a number from 1, as the pages and commands print it."""
        if word in self.modes or not word.strip().isdecimal():
            return self.axis(word)
        if not 1 <= int(word) <= len(self.modes):
            raise Refusal(f"There is no mode {word}. Give a name, or a number from 1 to {len(self.modes)}.")
        return int(word) - 1
