"""A fit small enough to map: two symmetric terms on a 2×2×2 tensor, each given by one angle."""

import numpy as np

from cp_engine.fitting import run
from cp_engine.rules.deadline import elasticity
from cp_engine.rules.rule import Budget
from cp_engine.rules.window import Window
from cp_engine.search.best_fit import best_fit
from cp_engine.support.progress import Progress
from cp_engine.tensors import Array, Arrays, Factors
from cp_engine.theory.rate import als_rate, tenfold_sweeps
from cp_engine.trace import log_spaced

CORNERS = (0.25, 0.16, 0.09, 0.04, 0.02, 0.01, 0.0, -0.02, -0.05, -0.1)
"""The values of d."""
START, CAP = (0.95, -0.2), 1000
LONG_CAP, DELTAS = 20_000, (0.1, 0.03, 0.01, 0.003, 0.001)
_GRID, _CROWDING = 64, 3.0
"""An even number keeps the grid off the diagonal. It is densest along the valley, which is narrow."""


def target(d: float) -> Array:
    return np.array([[[0, 1], [1, 0]], [[1, 0], [0, d]]], dtype=float)


def terms_at(alpha: float, beta: float) -> Factors:
    return [np.array([np.cos([alpha, beta]), np.sin([alpha, beta])])] * 3


def height(d: float, alpha: Array, beta: Array) -> Array:
    """The error of the terms at these angles, with their best weights."""
    first, second = (3 * np.cos(angle) ** 2 * np.sin(angle) + d * np.sin(angle) ** 3 for angle in (alpha, beta))
    overlap = np.cos(alpha - beta) ** 3
    explained = (first**2 + second**2 - 2 * overlap * first * second) / (1 - overlap**2)
    return np.sqrt(np.maximum(0, 1 - explained / (3 + d * d)))


def landscapes(progress: Progress) -> Arrays:
    """For each d: the map, the lowest error, and the sweeps that theory gives for a tenfold fall to an exact fit."""
    steps = np.sinh(np.linspace(-_CROWDING, _CROWDING, _GRID)) / np.sinh(_CROWDING)
    mean, half_gap = np.meshgrid(steps, steps)
    angles = np.array([mean + half_gap, mean - half_gap])
    pits = np.arctan(np.sqrt(np.maximum(CORNERS, 0)))
    return {
        "angles": angles.astype(np.float32),
        "heights": np.array([height(d, *angles) for d in CORNERS], dtype=np.float32),
        "pits": pits,
        "lowest": np.array([best_fit(target(d), 2).error if d < 0 else 0.0 for d in CORNERS]),
        "tenfold": np.array([tenfold_sweeps(als_rate(terms_at(pit, -pit))) if pit else np.inf for pit in pits]),
    }


def power_laws(progress: Progress) -> Arrays:
    """A long run at d = 0, and where the window test stops it at each δ."""
    trace = run(target(0), 2, init=terms_at(*START), max_sweeps=LONG_CAP, stop=Budget(), progress=progress).trace
    stops = np.array([Window(delta).stop(trace).sweep for delta in DELTAS])
    sweeps = np.union1d(log_spaced(LONG_CAP, 90), stops)
    columns = np.array([trace.error, trace.largest_term, elasticity(trace)])
    return {"sweeps": sweeps, "columns": columns[:, sweeps - 1], "stops": stops}
