"""Measures of whether a fit's terms deserve to be read as components."""

import numpy as np

from cp_engine.tensors import TINY, Array, Factors, unit_columns

LEAST_AGREEMENT = 0.25
"""Two starts of eight, so that one lucky start does not count."""


def concentration(factors: Factors) -> Array:
    """For each term, the share of its squared size that lies in its largest entry."""
    peaks = (np.maximum(factor.max(axis=0), -factor.min(axis=0)) ** 2 for factor in factors)
    return np.prod([peak / (np.einsum("ir,ir->r", f, f) + TINY) for peak, f in zip(peaks, factors)], axis=0)


def wobble(factors: Factors, noise: float) -> float:
    """How far noise of this size in each entry moves the least steady term, as a share of that term's size.

    It is the Cramér–Rao bound, within the space that the terms span. Past 1, the data does not determine the terms:
    other mixtures of them fit as well, as when two share a vector.
    """
    weights, units = unit_columns(factors)
    small = [np.linalg.qr(unit).R for unit in units]
    grams, rank, modes = [f.T @ f for f in small], len(weights), range(len(small))

    def block(m: int, n: int) -> Array:
        """The inner products of the moves of mode m's vectors with those of mode n's."""
        others = np.prod([np.ones((rank, rank)), *(grams[mode] for mode in modes if mode not in (m, n))], axis=0)
        if m != n:
            return np.einsum("is,jr,rs->irjs", small[m], small[n], others).reshape(small[m].size, -1)
        # Only the first mode may change a term's size, so the others are held to their lengths.
        held = np.einsum("ir,jr,rs->irjs", small[m], small[m], np.eye(rank) * bool(m))
        return (np.einsum("ij,rs->irjs", np.eye(len(small[m])), others) + held).reshape(small[m].size, -1)

    values, vectors = np.linalg.eigh(np.block([[block(m, n) for n in modes] for m in modes]))
    variances = (vectors**2 @ (1 / np.maximum(values, 1e-15))).reshape(-1, rank).sum(axis=0)
    return float(noise * (np.sqrt(variances) / (weights + TINY)).max())
