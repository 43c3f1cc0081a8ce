"""Which term of one fit stands for which of another."""

import numpy as np

from cp_engine.tensors import Array, Factors, term_cosines

SAME_TERM = 0.9
"""The cosine from which two terms count as the same. Split-half studies use about this."""


def have_same_terms(first: Factors, second: Factors) -> bool:
    return are_matched(term_cosines(first, second))


def are_matched(cosines: Array) -> bool:
    return bool(min(cosines.max(axis=0).min(), cosines.max(axis=1).min()) >= SAME_TERM)


def partners(first: Factors, second: Factors) -> list[int]:
    """For each term of the first, the place of one of its own in the second, so that the pairs are as alike as can be.

    Where the second has too few, a term gets a place past its last.
    """
    from scipy.optimize import linear_sum_assignment  # which is slow to load

    cosines = np.abs(term_cosines(first, second))
    count, rank = cosines.shape
    return linear_sum_assignment(np.pad(cosines, ((0, 0), (0, max(0, count - rank)))), maximize=True)[1].tolist()
