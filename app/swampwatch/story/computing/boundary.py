"""Tensors with no best two-term fit: a limit that two terms never reach, and the wall that such limits form."""

import numpy as np

from cp_engine.fitting import models_at, record
from cp_engine.problems import Peaks
from cp_engine.solvers.starts import random_start
from cp_engine.support.progress import Progress, part
from cp_engine.tensors import Array, Arrays, compose
from cp_engine.theory.pencil_test import pencil_test
from cp_engine.trace import log_spaced
from swampwatch.story.computing.mixture import ARRIVED

EPSILONS = tuple(float(f"{value:.2g}") for value in np.geomspace(1, 0.01, 21))

WALL_CAP, CUBES = 3000, 1000
SUMS = tuple(step / 10 for step in range(-20, 21))
PRODUCTS = (-1.0, 1.5)
"""The range of p that the picture shows."""
_CLOSE = (0.002, 0.005, 0.01, 0.02, 0.03, 0.04)
DEPTHS = tuple(sorted({*(step / 20 for step in range(-40, 31)), *_CLOSE, *(-depth for depth in _CLOSE)}))
"""How far p lies above the wall. They are dense beside it, where the fit changes fastest."""


def limit(progress: Progress) -> Arrays:
    """[(a + εb)∘³ − a∘³] / ε, where a is a peak and b its slope. Both have length 1, and they are at right angles."""
    places = np.linspace(-3, 3, Peaks.size)
    a, b = (vector / np.linalg.norm(vector) for vector in np.exp(-(places**2) / 2) * np.array([places**0, places]))
    target = compose([np.column_stack(columns) for columns in ((a, a, b), (a, b, a), (b, a, a))])
    terms = np.array([[_cubed(a + epsilon * b) / epsilon, -_cubed(a) / epsilon] for epsilon in EPSILONS])
    norm = np.linalg.norm(target)
    return {
        "target": target,
        "terms": terms.astype(np.float32),
        "sizes": np.linalg.norm(terms.reshape(len(terms), 2, -1), axis=2) / norm,
        "errors": np.array([np.linalg.norm(pair.sum(axis=0) - target) / norm for pair in terms]),
    }


def wall_tensor(s: float, p: float) -> Array:
    """Its slices are I and a matrix whose eigenvalues have the sum s and the product p."""
    return np.stack([np.eye(2), [[0, 1], [-p, s]]], axis=-1)


def wall(progress: Progress) -> Arrays:
    """A two-term fit from one start, for every target of the grid.

    A fit's place in the plane is the sum and the product of the two ratios c₂/c₁ in its last factor.
    """
    grid = [(s, round(s * s / 4 + depth, 6), depth) for s in SUMS for depth in DEPTHS]
    targets = np.array([target for target in grid if PRODUCTS[0] <= target[1] <= PRODUCTS[1]])
    tensors, sweeps = [wall_tensor(s, p) for s, p, _ in targets], log_spaced(WALL_CAP, 30)
    starts, batch = [random_start((2, 2, 2), 2, 0)] * len(tensors), 200
    arrivals, columns = [], []
    for first in range(0, len(tensors), batch):
        report, some = part(progress, first // batch, len(tensors) // batch + 1), slice(first, first + batch)
        traces = record(tensors[some], starts[some], WALL_CAP, progress=report)
        for trace, models in zip(traces, models_at(tensors[some], starts[some], sweeps.tolist())):
            arrivals.append(int(np.argmax(trace.error < ARRIVED)) + 1 if trace.error[-1] < ARRIVED else 0)
            rows = np.minimum(sweeps, len(trace)) - 1
            ratios = np.array([factors[-1][1] / factors[-1][0] for _, factors in models])
            columns.append([ratios.sum(axis=1), ratios.prod(axis=1), trace.error[rows], trace.largest_term[rows]])
    runs = np.array(columns, dtype=np.float32)
    return {"targets": targets, "sweeps": sweeps, "arrivals": np.array(arrivals), "runs": runs}


def random_cubes(progress: Progress) -> Arrays:
    """How many standard normal 2×2×2 tensors the pencil test puts outside the wall."""
    cubes = np.random.default_rng(0).standard_normal((CUBES, 2, 2, 2))
    return {"outside": np.array(sum(pencil_test(cube, 2).boundary is False for cube in cubes))}


def _cubed(vector: Array) -> Array:
    return compose([vector[:, None]] * 3)
