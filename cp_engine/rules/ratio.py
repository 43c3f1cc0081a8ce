"""The ratio rule: name a rank from the best error at each rank."""

from collections.abc import Mapping

from cp_engine.tensors import EXACT

WORTHWHILE = 0.8
"""One more term must bring the error below this share of what it was."""


def ratio_rule(errors: Mapping[int, float]) -> int | None:
    """Name the first rank past which one more term cuts the error by less than a fifth.

    Parameters
    ----------
    errors : mapping of int to float
        The lowest error that was reached at each of some ranks in a row.

    Returns
    -------
    int or None
        None means that every term helped: the rank is the largest one given, or more.

    Examples
    --------
    >>> cp.ratio_rule({1: 0.5, 2: 0.1, 3: 0.01, 4: 0.0095})
    3
    """
    ranks = sorted(errors) if isinstance(errors, Mapping) else []
    if not ranks or ranks[-1] - ranks[0] >= len(ranks) or not all(errors[rank] >= 0 for rank in ranks):
        raise ValueError("Give an error for each of some ranks in a row, such as {1: 0.5, 2: 0.1, 3: 0.09}.")
    for rank in ranks[:-1]:
        if max(errors[rank + 1], EXACT) > WORTHWHILE * max(errors[rank], EXACT):
            return rank
    return None
