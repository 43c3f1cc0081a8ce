"""What a model's file holds, in either format: the terms, and one JSON record with all the rest."""

from typing import Any, NamedTuple

from cp_engine.inputs.questions import Refusal
from cp_engine.tensors import Array, Factors

VERSION = 4


class Contents(NamedTuple):
    weights: Array
    factors: Factors
    record: dict[str, Any]
    """An earlier release's may lack any key."""

    def checked(self) -> "Contents":
        """Raise ValueError unless the terms agree with one another, and with the record."""
        if len(self.factors) < 2 or any(factor.shape[1:] != self.weights.shape for factor in self.factors):
            raise ValueError("these are not the terms of a model")
        labels = self.record.get("labels") or [None] * len(self.factors)
        if any(own and len(own) != len(factor) for own, factor in zip(labels, self.factors, strict=True)):
            raise ValueError("its labels do not match its terms")
        return self


def check_version(record: dict[str, Any]) -> None:
    if record.get("version", 0) > VERSION:
        raise Refusal("This model was saved by a later release of Swampwatch. Upgrade, and open it again.")


def term_names(rank: int) -> list[str]:
    return [f"term {term}" for term in range(1, rank + 1)]
