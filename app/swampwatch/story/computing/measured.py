"""Plateaus and a swamp in measured data. Only our fits of it are kept.

The amino acids are from Bro (1997). TensorLy ships the other two: the reaction of Nikolajsen et al. (2003), and the
cells' responses of Orcutt-Jahns et al. (2021).
"""

import numpy as np

from cp_engine.fitting import Fit, models_at, run
from cp_engine.matching import SAME_TERM, have_same_terms, partners
from cp_engine.rules.rule import Budget, first_true
from cp_engine.search.best_fit import best_fit
from cp_engine.solvers.hals import Hals
from cp_engine.solvers.starts import random_start
from cp_engine.store.cache import FOLDER
from cp_engine.store.error_curves import SAME_ERROR
from cp_engine.support.progress import Progress
from cp_engine.tensors import Array, Arrays, Factors, term_cosines, with_weights
from cp_engine.trace import log_spaced
from cp_engine.verdicts.diagnosis import diagnose
from swampwatch.story.computing.mixture import RULE

STARTS = 20
REACTION_RANK, REACTION_CAP = 4, 2500
CELLS_RANK, CELLS_CAP = 3, 20_000
AMINO_FILE = FOLDER.parents[1] / "shared" / "data" / "amino.npy"
"""Samples by emission by excitation. It is not part of the project."""
AMINO_ACIDS = ("tryptophan", "tyrosine", "phenylalanine")
"""In the order of their glow's peaks, from the longest wavelength."""
AMINO_STARTS = 300
_EMISSIONS = np.arange(250, 451)
_CELLS_RANKS = range(2, 7)
_FRAMES = 60


def amino(progress: Progress) -> Arrays:
    """The run of the first start that is stopped with amino acids confused, and when all such starts arrive."""
    if not AMINO_FILE.exists():
        raise ValueError("The story's amino acid figure needs the data, in ../shared/data/amino.npy.")
    tensor, rank = np.load(AMINO_FILE), len(AMINO_ACIDS)
    found = best_fit(tensor, rank)
    order = np.argsort(-np.abs(found.factors[1]).argmax(axis=0))
    best = with_weights([factor[:, order] for factor in found.factors], found.weights[order])
    traces = {}
    for seed in range(AMINO_STARTS):
        progress(seed / AMINO_STARTS)
        if not have_same_terms(best, run(tensor, rank, seed=seed, stop=RULE).factors):
            traces[seed] = run(tensor, rank, seed=seed).trace
    arrivals = [first_true(trace.error < SAME_ERROR * found.error) for trace in traces.values()]
    seed, trace = next(iter(traces.items()))
    stop = RULE.stop(trace).sweep
    sweeps = np.union1d(log_spaced(min(2 * arrivals[0], len(trace)), 2 * _FRAMES), [stop])
    (models,) = models_at([tensor], [random_start(tensor.shape, rank, seed)], sweeps.tolist())
    highest = _spectra(best).max()
    return {
        "samples": np.array(len(tensor)),
        "wavelengths": _EMISSIONS[::2],
        "best_error": np.array(found.error),
        "best_curves": _spectra(best) / highest,
        "seed": np.array(seed),
        "stop": np.array(stop),
        "sweeps": sweeps,
        "errors": trace.error[sweeps - 1],
        "curves": np.array([_spectra(with_weights(factors, sizes)) / highest for sizes, factors in models], np.float32),
        "cosines": np.array([term_cosines(best, factors) for _, factors in models]),
        "arrivals": np.array(arrivals),
    }


def _spectra(factors: Factors) -> Array:
    """Return each term summed over the samples and the lamp's colours, at every other colour of the glow."""
    samples, emissions, excitations = factors
    return np.transpose(emissions[::2] * samples.sum(axis=0) * excitations.sum(axis=0))


def reaction(progress: Progress) -> Arrays:
    """The first start's time curves through its run, beside the best fit's; and where every start is stopped."""
    from tensorly.datasets import load_kinetic

    data = load_kinetic()
    tensor = np.delete(np.where(data.missing_values_position, np.nan, data.tensor), data.outlier_measurements_idx, 0)
    best, stopped = best_fit(tensor, REACTION_RANK), []
    for seed in range(STARTS):
        progress(seed / STARTS)
        stopped.append(run(tensor, REACTION_RANK, seed=seed, stop=RULE))
    is_missing = np.asarray(np.isnan(tensor).all(axis=(1, 2)))  # by sample and moment
    unbroken = tensor[~is_missing.any(axis=1)]
    without = [run(unbroken, REACTION_RANK, seed=seed, stop=RULE).factors[-1].T for seed in range(STARTS)]
    only_observed = Hals(line_search=False, modes=())  # with no mode held non-negative, it is ALS that fills no holes
    observed = [run(tensor, REACTION_RANK, seed=seed, stop=RULE, solver=only_observed) for seed in range(STARTS)]
    trace = run(tensor, REACTION_RANK, max_sweeps=REACTION_CAP, stop=Budget()).trace
    sweeps = np.union1d(log_spaced(REACTION_CAP, _FRAMES), [stopped[0].stop.sweep])
    (models,) = models_at([tensor], [random_start(tensor.shape, REACTION_RANK, 0)], sweeps.tolist())
    return {
        "shape": np.array(tensor.shape),
        "minutes": np.array(data.ticks[-1]),
        "best_error": np.array(best.error),
        "best_curves": _time_curves(best.factors, best),
        "sweeps": sweeps,
        "errors": trace.error[sweeps - 1],
        "curves": np.array([_time_curves(factors, best) for _, factors in models], dtype=np.float32),
        "stop": np.array(stopped[0].stop.sweep),
        "stop_curves": np.array([_time_curves(each.factors, best) for each in stopped], dtype=np.float32),
        "breaks_at": np.array(data.ticks[-1][is_missing.any(axis=0).argmax()]),
        "unbroken_curves": np.array(without, dtype=np.float32),
        "observed_curves": np.array([_time_curves(each.factors, best) for each in observed], dtype=np.float32),
        "is_unlike_observed": np.array([_worst_match(each.factors, best) < SAME_TERM for each in observed]),
        "from_the_pencil": np.array(run(tensor, REACTION_RANK, init="pencil", stop=RULE).error),
        "is_unlike": np.array([_worst_match(each.factors, best) < SAME_TERM for each in stopped]),
    }


def _time_curves(factors: Factors, best: Fit) -> Array:
    """Return the last mode's vectors by term, at length 1, in the best fit's order and with its signs."""
    curves = factors[-1][:, partners(best.factors, factors)]
    signs = np.sign(np.sum(curves * best.factors[-1], axis=0))
    return np.transpose(curves * signs / np.linalg.norm(curves, axis=0))


def _worst_match(factors: Factors, best: Fit) -> float:
    return float(np.abs(term_cosines(best.factors, factors)).max(axis=1).min())


def cells(progress: Progress) -> Arrays:
    """The terms of the start that ends lowest, through its run; and how far every start's largest term grows."""
    from tensorly.datasets import load_IL2data

    data, traces = load_IL2data(), []
    for seed in range(STARTS):
        progress(seed / STARTS)
        traces.append(run(data.tensor, CELLS_RANK, seed=seed, max_sweeps=CELLS_CAP, stop=Budget()).trace)
    seed = int(np.argmin([trace.error[-1] for trace in traces]))
    stop = RULE.stop(traces[seed]).sweep
    sweeps = np.union1d(log_spaced(CELLS_CAP, _FRAMES), [stop])
    (models,) = models_at([data.tensor], [random_start(data.tensor.shape, CELLS_RANK, seed)], sweeps.tolist())
    return {
        "shape": np.array(data.tensor.shape),
        "names": np.array(data.ticks[-1]),
        "regime": np.array(str(diagnose(data.tensor, CELLS_RANK).regime)),
        "ranks": np.array(_CELLS_RANKS),
        "regimes": np.array([str(diagnose(data.tensor, rank).regime) for rank in _CELLS_RANKS]),
        "nonnegative_regime": np.array(str(diagnose(data.tensor, CELLS_RANK, nonnegative=True).regime)),
        "sweeps": sweeps,
        "stop": np.array(stop),
        "errors": traces[seed].error[sweeps - 1],
        "largest": traces[seed].largest_term[sweeps - 1],
        "means": np.array([_mean_responses(*model) for model in models], dtype=np.float32),
        "growth": np.array([each.largest_term[-1] / each.largest_term[RULE.stop(each).sweep - 1] for each in traces]),
    }


def _mean_responses(weights: Array, factors: Factors) -> Array:
    """Return each term's mean in each kind of cell. No choice of the vectors' signs or scales can change it."""
    return factors[-1] * weights * np.prod([factor.mean(axis=0) for factor in factors[:-1]], axis=0)
