"""The terms themselves, in a few entries of the tensor, at sweeps spread over a run."""

from dataclasses import dataclass

import numpy as np

from cp_engine.fitting import fit
from cp_engine.rules.rule import Budget
from cp_engine.tensors import Array, Factors, khatri_rao
from cp_engine.trace import log_spaced

_ENTRIES = 9


@dataclass(frozen=True, eq=False)
class Snapshots:
    sweeps: np.ndarray
    terms: np.ndarray
    """Each term's value, by still, entry and term."""
    entries: np.ndarray
    """The tensor's own values there. Its largest is ±1."""


def snapshots(tensor: Array, start: Factors, last: int, ridge: float = 0.0) -> Snapshots:
    sweeps, scale = log_spaced(last, 24), np.abs(tensor).max()
    entries = np.argsort(-np.abs(tensor).ravel())[: 4 * _ENTRIES : 4]
    fits = (fit(tensor, start[0].shape[1], 0, start, int(sweep), Budget(), ridge) for sweep in sweeps)
    terms = np.array([khatri_rao(f.factors)[entries] * f.weights / scale for f in fits], dtype=np.float32)
    return Snapshots(sweeps, terms, tensor.ravel()[entries] / scale)
