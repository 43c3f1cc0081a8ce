"""A plateau and a swamp in measured data. TensorLy ships both sets, and only our fits of them are kept.

The reaction is from Nikolajsen et al. (2003), and the cells' responses are from Orcutt-Jahns et al. (2021).
"""

import numpy as np

from cp_engine.fitting import Fit, models_at, run
from cp_engine.matching import SAME_TERM, partners
from cp_engine.rules.rule import Budget
from cp_engine.search.best_fit import fit
from cp_engine.solvers.starts import random_start
from cp_engine.support.progress import Progress
from cp_engine.tensors import Array, Arrays, Factors, term_cosines
from cp_engine.trace import log_spaced
from cp_engine.verdicts.diagnosis import diagnose
from swampwatch.story.computing.mixture import RULE

STARTS = 20
REACTION_RANK, REACTION_CAP = 4, 2500
CELLS_RANK, CELLS_CAP = 3, 20_000
_FRAMES = 60


def reaction(progress: Progress) -> Arrays:
    """The first start's time curves through its run, beside the best fit's; and where every start is stopped."""
    from tensorly.datasets import load_kinetic

    data = load_kinetic()
    tensor = np.delete(np.where(data.missing_values_position, np.nan, data.tensor), data.outlier_measurements_idx, 0)
    best, stopped = fit(tensor, REACTION_RANK), []
    for seed in range(STARTS):
        progress(seed / STARTS)
        stopped.append(run(tensor, REACTION_RANK, seed=seed, stop=RULE))
    is_missing = np.asarray(np.isnan(tensor).all(axis=(1, 2)))  # by sample and moment
    unbroken = tensor[~is_missing.any(axis=1)]
    without = [run(unbroken, REACTION_RANK, seed=seed, stop=RULE).factors[-1].T for seed in range(STARTS)]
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
