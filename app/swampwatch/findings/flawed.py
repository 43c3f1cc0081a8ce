"""Tensors of a known rank, each with one of the flaws that measured data has."""

from collections.abc import Sequence

import numpy as np

from cp_engine.tensors import Array, Factors, compose

FLAWS = ("loud", "correlated", "uneven", "heavy-tailed", "counts", "holes", "spikes", "drift")
_PEAK_WIDTH = 0.09
"""As a share of the axis."""


def flawed(flaw: str, seed: int | Sequence[int]) -> tuple[Array, int]:
    """A tensor of 12 to 24 entries a side, and its rank, from 2 to 5. No draw is refused for being hard."""
    rng = np.random.default_rng(seed)
    shape, rank = tuple(rng.integers(12, 25, 3)), int(rng.integers(2, 6))
    factors = [rng.exponential(size=(size, rank)) - rng.uniform(0, 1) * (flaw != "counts") for size in shape]
    signal, noise = compose(factors), rng.standard_normal(shape)
    level = rng.uniform(0.05, 0.2)
    match flaw:
        case "loud":
            level = rng.uniform(0.4, 0.8)
        case "correlated":  # along the last mode, as from a slow detector
            for place in range(1, shape[2]):
                noise[..., place] += 0.8 * noise[..., place - 1]
        case "uneven":
            noise *= 10 ** rng.random((shape[0], 1, 1))
        case "heavy-tailed":
            noise /= np.sqrt(rng.chisquare(3, shape))
        case "counts":
            return rng.poisson(signal * rng.uniform(3, 30) / signal.mean()).astype(float), rank
        case "holes":
            noise[rng.random(shape) < rng.uniform(0.3, 0.7)] = np.nan
        case "spikes":
            signal.flat[rng.integers(signal.size, size=2)] += rng.uniform(0.2, 1, 2) * np.linalg.norm(signal)
        case "drift":
            signal, level = _drifting(factors, rng), 0.01
        case _:
            raise ValueError(f"There is no flaw “{flaw}”. Choose from {', '.join(FLAWS)}.")
    return signal + level * noise * np.sqrt(np.mean(signal**2) / np.nanmean(noise**2)), rank


def _drifting(factors: Factors, rng: np.random.Generator) -> Array:
    """The second mode holds peaks, which move by about 5% of their width from one sample to the next."""
    samples, peaks, last = factors
    centres = np.linspace(0.15, 0.85, peaks.shape[1]) + 0.05 * _PEAK_WIDTH * rng.standard_normal(samples.shape)
    distances = np.linspace(0, 1, len(peaks))[:, None, None] - centres
    return np.asarray(np.einsum("ir,jir,kr->ijk", samples, np.exp(-((distances / _PEAK_WIDTH) ** 2) / 2), last))
