"""The terms themselves, in a few entries of the tensor, at sweeps spread over a run."""

from dataclasses import dataclass

import numpy as np

from cp_engine.fitting import models_at
from cp_engine.tensors import Array, Factors, khatri_rao

_ENTRIES = 9


@dataclass(frozen=True, eq=False)
class Snapshots:
    sweeps: np.ndarray
    terms: np.ndarray
    """Each term's value, by snapshot, entry and term."""
    sizes: np.ndarray
    """Each term's size over the tensor's, by snapshot and term."""
    entries: np.ndarray
    """The tensor's own values there. Its largest is ±1."""

    def until(self, sweep: int) -> "Snapshots":
        count = int(np.searchsorted(self.sweeps, sweep, side="right"))
        return Snapshots(self.sweeps[:count], self.terms[:count], self.sizes[:count], self.entries)


def snapshots(tensor: Array, start: Factors, sweeps: np.ndarray, ridge: float = 0.0) -> Snapshots:
    scale, entries = np.abs(tensor).max(), np.argsort(-np.abs(tensor).ravel())[: 4 * _ENTRIES : 4]
    (models,) = models_at([tensor], [start], sweeps.tolist(), ridge)
    terms = np.array([khatri_rao(f)[entries] * weights / scale for weights, f in models], dtype=np.float32)
    sizes = np.array([weights for weights, _ in models], dtype=np.float32) / np.linalg.norm(tensor)
    return Snapshots(sweeps, terms, sizes, tensor.ravel()[entries] / scale)
