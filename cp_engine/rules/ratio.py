"""The ratio rule: name a rank from the best error at each rank."""

from collections.abc import Mapping

from cp_engine.tensors import EXACT

WORTHWHILE = 0.8
"""One more term must bring the error below this share of what it was."""


def ratio_rule(errors: Mapping[int, float]) -> int | None:
    """The first rank past which one more term cuts the error by less than a fifth.

    None means that every term helped: the rank is the largest one given, or more.
    """
    for rank in sorted(errors):
        if rank + 1 in errors and max(errors[rank + 1], EXACT) > WORTHWHILE * max(errors[rank], EXACT):
            return rank
    return None
