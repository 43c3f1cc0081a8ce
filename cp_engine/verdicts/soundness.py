"""Measures of whether a fit's terms deserve to be read as components."""

import numpy as np

from cp_engine.tensors import TINY, Array, Factors, unit_columns
from cp_engine.theory.gauss_newton_matrix import gauss_newton_matrix

LEAST_AGREEMENT = 0.25
"""Two starts of eight, so that one lucky start does not count."""


def concentration(factors: Factors) -> Array:
    """For each term, the share of its squared size that lies in its largest entry."""
    peaks = (np.maximum(factor.max(axis=0), -factor.min(axis=0)) ** 2 for factor in factors)
    return np.prod([peak / (np.einsum("ir,ir->r", f, f) + TINY) for peak, f in zip(peaks, factors)], axis=0)


def cramer_rao_bound(factors: Factors, noise: float) -> float:
    """How far noise of this size in each entry moves the least steady term, as a share of that term's size.

    The bound is taken within the space that the terms span. Past 1, the data does not determine the terms:
    other mixtures of them fit as well, as when two share a vector.
    """
    weights, units = unit_columns(factors)
    small = [np.linalg.qr(unit).R for unit in units]
    rank = len(weights)
    matrix, rows = gauss_newton_matrix(small)
    # Only the first mode may change a term's size, so the others are held to their lengths.
    for vectors, own in zip(small[1:], rows[1:]):
        matrix[own, own] += np.einsum("ir,jr,rs->irjs", vectors, vectors, np.eye(rank)).reshape(vectors.size, -1)
    values, vectors = np.linalg.eigh(matrix)
    variances = (vectors**2 @ (1 / np.maximum(values, 1e-15))).reshape(-1, rank).sum(axis=0)
    return float(noise * (np.sqrt(variances) / (weights + TINY)).max())
