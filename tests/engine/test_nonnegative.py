import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import nnls
from tensorly.decomposition import non_negative_parafac_hals

import cp_engine as cp
from cp_engine.solvers.hals import Hals
from cp_engine.tensors import compose, khatri_rao, most_aligned, term_cosines, unfold
from tests.engine.small_fits import with_holes


def positive(seed, shape, rank, noise=0.0):
    rng = np.random.default_rng(seed)
    signal = compose([rng.random((size, rank)) ** 3 for size in shape])
    return signal + noise * signal.std() * rng.standard_normal(shape)


@given(
    st.lists(st.integers(1, 6), min_size=2, max_size=5),
    st.integers(1, 4),
    st.integers(0, 99),
    st.booleans(),
    st.sampled_from([None, cp.Als()]),
)
def test_a_trace_never_rises_and_describes_the_fit_that_its_rule_stopped(shape, rank, seed, has_holes, solver):
    tensor, rule, rng = np.abs(positive(seed, shape, 3, 0.3)), cp.Window(1e-2, 3), np.random.default_rng(seed)
    tensor = np.where((rng.random(shape) < 0.2 * has_holes) & (tensor < tensor.max()), np.nan, tensor)
    fit = cp.run(tensor, rank, seed, stop=rule, solver=solver, nonnegative=True)
    whole = cp.run(tensor, rank, seed, max_sweeps=100, stop=cp.Budget(), solver=solver, nonnegative=True).trace
    norm, factors = np.linalg.norm(np.nan_to_num(tensor)), [*map(np.nan_to_num, fit.factors)]
    assert min(fit.weights.min(), *(factor.min() for factor in factors)) >= 0
    assert np.diff(whole.error).max() < 1e-10
    np.testing.assert_allclose(fit.trace.error[:100], whole.error[: len(fit.trace)], atol=1e-12)
    assert fit.error == pytest.approx(np.linalg.norm(np.nan_to_num(tensor - fit.to_tensor())) / norm, abs=1e-9)
    assert fit.trace.largest_term[-1] == pytest.approx(fit.weights.max() / norm)
    assert fit.trace.cosine[-1] == pytest.approx(most_aligned(term_cosines(factors, factors)))


@pytest.mark.parametrize("holes", [0, 60])
def test_no_slice_can_be_fitted_better_by_scipys_nnls(holes):
    tensor = with_holes(positive(0, (7, 6, 8), 3, 0.5), holes)
    fit = cp.run(tensor, 3, nonnegative=True)
    assert any((factor == 0).any() for factor in fit.factors)
    for mode in range(3):
        design = khatri_rao([factor for other, factor in enumerate(fit.factors) if other != mode])
        for row, loadings in zip(unfold(tensor, mode), fit.factors[mode] * fit.weights):
            np.testing.assert_allclose(loadings, nnls(design[~np.isnan(row)], row[~np.isnan(row)])[0], atol=1e-5)


def test_it_ends_where_tensorlys_hals_does():
    tensor = positive(1, (8, 9, 10), 3, 0.1)
    theirs = non_negative_parafac_hals(tensor, 3, 300, tol=1e-13, return_errors=True)[1][-1]
    assert cp.run(tensor, 3, nonnegative=True).error == pytest.approx(theirs, rel=1e-6)


def test_the_ridge_and_the_condition_have_their_closed_forms():
    tensor = positive(0, (4, 5, 6), 1)
    np.testing.assert_allclose(cp.run(tensor, 1, ridge=0.25, nonnegative=True).to_tensor(), tensor / 1.25, atol=1e-7)
    fit = cp.run(positive(0, (4, 5, 6), 3), 3, max_sweeps=4, solver=cp.Als(), nonnegative=True)
    assert fit.trace.condition[-1] == pytest.approx(np.linalg.cond(term_cosines(*[fit.factors[:2]] * 2), 1))


@pytest.mark.parametrize(("noise", "holes"), [(0, 0), (0.05, 0), (0.05, 100), (0, 100)])
def test_the_planted_rank_is_named_with_non_negative_terms(noise, holes):
    choice, found = cp.examine(with_holes(positive(2, (9, 10, 11), 3, noise), holes), nonnegative=True)
    assert (choice.rank, found[3].regime) == (3, "converged")
    assert all(factor.min() >= 0 for each in choice.evidence.values() for factor in each.factors)


def test_a_swamp_has_a_best_non_negative_fit():
    tensor = np.zeros((2, 2, 2))
    tensor[0, 0, 1] = tensor[0, 1, 0] = tensor[1, 0, 0] = 1
    free, bound = cp.diagnose(tensor, 2), cp.diagnose(tensor, 2, nonnegative=True)
    assert (free.regime, "non-negatively" in free.explanation) == ("boundary", True)
    assert bound.regime in ("converged", "slow")
    assert bound.weights.max() <= np.linalg.norm(tensor)


def test_data_that_needs_negative_loadings_gets_no_rank():
    choice = cp.choose_rank(cp.Random(noise=0.01).tensor(), nonnegative=True)
    assert choice.rank is None
    rng = np.random.default_rng(0)
    mixed = compose([rng.random((size, 3)) for size in (14, 12, 10)], np.array([1, 1, -0.3]))
    choice = cp.choose_rank(mixed + 0.003 * rng.standard_normal(mixed.shape), nonnegative=True)
    assert (choice.rank, "negative loadings" in choice.explanation) == (None, True)


@pytest.mark.parametrize(
    ("sign", "solver", "cause"), [(-1, None, "No entry is positive"), (1, cp.GaussNewton(), "cannot keep")]
)
def test_what_cannot_be_non_negative_is_refused(sign, solver, cause):
    with pytest.raises(ValueError, match=cause):
        cp.run(sign * np.ones((3, 3, 3)), 1, solver=solver, nonnegative=True)


@pytest.mark.parametrize(("shape", "side"), [((7, 5, 9), 9), ((9, 4, 11), 3), ((4, 6, 5, 7), 3), ((8, 6), 3)])
def test_sweeps_on_a_core_are_those_on_the_tensor_that_it_stands_for(shape, side):
    tensor = positive(1, shape, 3)
    bases = [np.linalg.svd(unfold(tensor, mode))[0][:, :side] for mode in range(len(shape))]
    whole, core = (cp.run(tensor, 2, max_sweeps=12, solver=Hals(bases=given)) for given in (None, bases))
    assert core.trace.error == pytest.approx(whole.trace.error, rel=1e-7)
    assert all(np.allclose(ours, theirs, atol=1e-7) for ours, theirs in zip(core.factors, whole.factors))


@pytest.mark.parametrize("seed", range(4))
def test_a_weak_term_far_above_the_noise_is_named(seed):
    rng = np.random.default_rng(seed)
    signal = compose([rng.random((20, 4)) for _ in range(3)], np.geomspace(1, 0.01, 4))
    assert cp.choose_rank(signal + 1e-3 * signal.std() * rng.standard_normal(signal.shape), nonnegative=True).rank == 4


def test_a_textbook_tensor_gets_its_non_negative_rank_or_is_told_to_allow_signs():
    i, j, k = np.ogrid[:3, :3, :3]
    convolution = cp.choose_rank(1.0 * ((i + j) % 3 == k), nonnegative=True)  # no two of its entries share a term
    assert convolution.best == 9 and "9 terms fit exactly, and 8 do not" in convolution.explanation
    for signed in ((i - j) * (j - k) * (k - i) / 2, np.sin(np.indices((10, 10, 10)).sum(axis=0))):
        assert "negative loadings" in cp.choose_rank(signed, nonnegative=True).explanation


def test_signed_terms_are_advised_only_at_the_ranks_where_they_would_fit_better():
    rng = np.random.default_rng(0)
    factors = [rng.random((size, 2)) for size in (10, 11, 12)]
    for factor in factors:  # the terms lie apart, and the weaker one is negative
        factor[:5, 0] = factor[5:, 1] = 0
    tensor = compose(factors, np.array([3.0, -1.0]))
    choice, diagnoses = cp.examine(tensor + 0.01 * rng.standard_normal(tensor.shape), at_least=3, nonnegative=True)
    assert "negative loadings" in choice.explanation
    assert ["negative loadings" in diagnoses[rank].explanation for rank in (1, 2)] == [False, True]
