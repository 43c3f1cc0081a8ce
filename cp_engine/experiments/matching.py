"""Which fitted term stands for which true one."""

from itertools import permutations

import numpy as np

from cp_engine.tensors import Factors, term_cosines


def partners(true: Factors, fitted: Factors) -> list[int]:
    """For each true term, the place of a fitted one of its own, so that the pairs are as alike as can be.

    With too few fitted terms, a true one gets a place past the last.
    """
    cosines = np.abs(term_cosines(true, fitted))
    count, rank = cosines.shape
    padded = np.pad(cosines, ((0, 0), (0, max(0, count - rank))))
    orders = np.array([*permutations(range(padded.shape[1]), count)])
    best = orders[padded[np.arange(count), orders].sum(axis=1).argmax()]
    return best.tolist()
