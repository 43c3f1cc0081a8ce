"""Who names the right rank, and in what time?"""

import contextlib
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from importlib.util import find_spec

import numpy as np

from cp_engine.blas_threads import one_thread
from cp_engine.experiments.grid import FIXED_DELTAS, STARTS
from cp_engine.experiments.studies.samples import Sample
from cp_engine.experiments.studies.tables import Row, mean, rate
from cp_engine.fitting import record
from cp_engine.notation import power
from cp_engine.problems import leaning_terms, with_noise
from cp_engine.rules.agreement import Agreement
from cp_engine.rules.collinearity import CollinearityWindow
from cp_engine.rules.ratio import ratio_rule
from cp_engine.rules.rule import Rule, Usual
from cp_engine.rules.window import Window
from cp_engine.solvers.starts import random_start
from cp_engine.tensors import Array, compose
from cp_engine.verdicts.choosing import choose_rank
from cp_engine.verdicts.compression import error_floor, observed_spectra

POINTS = (None,)
"""One point, so that nothing else runs while it is timed."""
_RANKS = range(1, 9)


def measure(_: None, sample: Sample) -> list[Row]:
    """Every method but ours fits ranks 1 to 8 for the ratio rule. A library that is not installed is left out."""
    rules: dict[str, Rule] = {f"δ = {power(delta)}": Window(delta) for delta in FIXED_DELTAS}
    rules |= {"collinearity": CollinearityWindow(), "agreement": Agreement(), "usual": Usual()}
    libraries = {"TensorLy": _tensorly, "pyttb": _pyttb}
    methods: list[tuple[str, str, Callable[[Array], int | None]]] = [
        ("Swampwatch", "look-ahead", lambda tensor: choose_rank(tensor).rank),
        *((name, "trace rule", partial(_by_ratio, partial(_best_start, rule))) for name, rule in rules.items()),
        *((name, "library", partial(_by_ratio, run)) for name, run in libraries.items() if find_spec(name.lower())),
    ]
    tensors, ranks = zip(*cases(sample))
    rows = []
    for method, kind, name_rank in methods:
        with one_thread():
            name_rank(tensors[0])  # imports and compilation are not timed
            named, seconds = zip(*(_timed(name_rank, tensor) for tensor in tensors))
        rows.append(
            {"method": method, "kind": kind, "tensors": len(named)}
            | rate("right", np.equal(named, ranks))
            | rate("wrong", [got not in (None, rank) for got, rank in zip(named, ranks)])
            | mean("seconds", seconds)
        )
    return rows


def cases(sample: Sample) -> Iterator[tuple[Array, int]]:
    """Leaning tensors of rank 1 to 6 and uneven sizes, kept if the floor proves their last term above the noise."""
    rng, left = np.random.default_rng(sample.seed), 2 * sample.tensors
    while left:
        sizes = rng.integers(sample.size, 2 * sample.size, 3)
        rank, noise = int(min(rng.integers(1, 7), *sizes)), float(rng.choice([0, 1e-4, 1e-3, 1e-2]))
        weights = rng.uniform(1, 20) ** -np.linspace(0, 1, rank)
        terms = leaning_terms([rng.standard_normal((size, rank)) for size in sizes], 1 - 100 ** -rng.random(), weights)
        tensor = with_noise(compose(terms), noise, rng)
        if error_floor(observed_spectra(tensor), rank - 1) > (1.5 * noise + 1e-6) * np.linalg.norm(tensor):
            left -= 1
            yield tensor, rank


def _timed(name_rank: Callable[[Array], int | None], tensor: Array) -> tuple[int | None, float]:
    began = time.perf_counter()
    return name_rank(tensor), time.perf_counter() - began


def _by_ratio(error: Callable[[Array, int], float], tensor: Array) -> int | None:
    errors: dict[int, float] = {}
    for rank in _RANKS:
        with warnings.catch_warnings(action="ignore"), contextlib.suppress(np.linalg.LinAlgError):
            errors[rank] = errors.get(rank - 1, 1.0)  # a library that fails on spare terms has gained nothing
            errors[rank] = error(tensor, rank)
    return ratio_rule(errors)


def _best_start(rule: Rule, tensor: Array, rank: int) -> float:
    starts = [random_start(tensor.shape, rank, seed) for seed in range(STARTS)]
    return min(trace.error[-1] for trace in record([tensor] * STARTS, starts, stop=rule))


def _tensorly(tensor: Array, rank: int) -> float:
    weights, factors = import_module("tensorly.decomposition").parafac(tensor, rank, random_state=0)
    return float(np.linalg.norm(tensor - compose(factors, weights)) / np.linalg.norm(tensor))


def _pyttb(tensor: Array, rank: int) -> float:
    pyttb = import_module("pyttb")
    start = pyttb.ktensor([np.random.default_rng(mode).random((size, rank)) for mode, size in enumerate(tensor.shape)])
    model = pyttb.cp_als(pyttb.tensor(tensor), rank, init=start, printitn=0)[0]  # its default start, but seeded
    return float(np.linalg.norm(tensor - compose(model.factor_matrices, model.weights)) / np.linalg.norm(tensor))
