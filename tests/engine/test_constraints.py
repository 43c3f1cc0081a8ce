"""Non-negative in some modes only, and new samples under a finished model."""

import numpy as np
import pytest
from scipy.optimize import nnls
from tensorly.decomposition import non_negative_parafac_hals

import cp_engine as cp
from cp_engine.solvers.hals import MASKED_ALS
from cp_engine.tensors import compose, khatri_rao, term_cosines

MODES = ("sample", "emission", "excitation")


def signed_scores(seed=0, shape=(14, 20, 9), noise=0.05, missing=0.0, free=0):
    rng = np.random.default_rng(seed)
    true = [rng.standard_normal((n, 3)) if mode == free else rng.random((n, 3)) ** 3 for mode, n in enumerate(shape)]
    clean = compose(true)
    values = clean + noise * np.sqrt(np.mean(clean**2)) * rng.standard_normal(shape)
    values[rng.random(shape) < missing] = np.nan
    return cp.LabelledTensor(values, MODES, (None,) * 3), true


@pytest.mark.parametrize("held", [[1, 2], ("emission", "Excitation"), np.array([2, 1]), {1, "excitation"}])
def test_signed_scores_with_non_negative_spectra_fit_as_tensorly_fits_them(held):
    tensor, _ = signed_scores()
    fit = cp.run(tensor, 3, nonnegative=held)
    theirs = non_negative_parafac_hals(tensor.values, 3, 500, nn_modes={1, 2}, tol=1e-10).to_tensor()
    assert fit.error == pytest.approx(np.linalg.norm(tensor.values - theirs) / np.linalg.norm(tensor.values), rel=1e-3)
    assert ([factor.min() >= 0 for factor in fit.factors], fit.nonnegative) == ([False, True, True], (1, 2))
    assert cp.run(tensor, 3, nonnegative=True).error > 5 * fit.error


@pytest.mark.parametrize("held", [[False] * 3, [True, False, True], 1, 0.5, None, [3], [-1], "all", [[1]], {0: True}])
@pytest.mark.parametrize("call", [cp.fit, cp.diagnose, cp.choose_rank, cp.examine, cp.split_half])
def test_anything_else_is_refused(call, held):
    with pytest.raises(ValueError, match=r"nonnegative is|no mode"):
        call(signed_scores()[0], 2, nonnegative=held)


@pytest.mark.parametrize(
    ("shape", "free", "missing"),
    [((14, 20, 9), 0, 0), ((14, 20, 9), 1, 0.2), ((9, 20, 14), 2, 0), ((300, 6, 7), 0, 0), ((6, 300, 7), 0, 0)],
)
def test_a_verdict_holds_the_modes_that_were_named_whatever_their_sizes(shape, free, missing):
    (tensor, true), held = signed_scores(1, shape, 0.02, missing, free), [m for m in range(3) if m != free]
    choice = cp.choose_rank(tensor, nonnegative=held)
    assert choice.rank == 3
    assert term_cosines(true, choice.evidence[3].factors).max(axis=1).min() > 0.99
    for fit in choice.evidence.values():
        assert min(fit.factors[mode].min() for mode in held) >= 0
        left = np.nansum((tensor.values - compose(fit.factors, fit.weights)) ** 2) / np.nansum(tensor.values**2)
        assert np.sqrt(left) == pytest.approx(fit.error, rel=1e-6)


def test_a_free_mode_of_one_slice_still_gives_each_term_a_sign():
    matrix = np.outer([1, 2, 0, 0], [1, 0, 3]) - np.outer([0, 0, 1, 1], [0, 2, 1])
    assert cp.diagnose(matrix[None], 2, nonnegative=[1, 2]).error < 1e-9


def test_one_free_mode_lets_terms_cancel():
    tensor = np.array([[[0.0, 1], [1, 0]], [[1, 0], [0, 0]]])
    assert cp.diagnose(tensor, 2, nonnegative=True).regime in ("converged", "slow")
    assert cp.diagnose(tensor, 2, nonnegative=[1, 2]).regime in ("boundary", "undecided")


@pytest.mark.parametrize("holes", ["random", "band"])
def test_a_masked_sweep_solves_each_slice_over_its_own_entries(holes):
    rng = np.random.default_rng(2)
    tensor, factors = rng.standard_normal((5, 6, 7, 4)), [rng.standard_normal((n, 3)) for n in (5, 6, 7, 4)]
    tensor[rng.random(tensor.shape if holes == "random" else (1, 6, 7, 1)) + np.zeros(tensor.shape) < 0.3] = np.nan
    fit = cp.run(tensor, 3, init=factors, max_sweeps=1, solver=MASKED_ALS)
    for mode in range(4):
        design = khatri_rao(factors[:mode] + factors[mode + 1 :])
        rows = np.moveaxis(tensor, mode, 0).reshape(len(factors[mode]), -1)
        factors[mode] = np.array([np.linalg.lstsq(design[row == row], row[row == row])[0] for row in rows])
    np.testing.assert_allclose(fit.to_tensor(), compose(factors), atol=1e-7)


@pytest.mark.parametrize("held", [False, True, [1, 2]])
@pytest.mark.parametrize("mode", [0, "emission", 2])
def test_the_fitted_samples_project_onto_their_own_loadings(held, mode):
    tensor = signed_scores(missing=0.1, free=None)[0]
    fit = cp.diagnose(tensor, 3, nonnegative=held)
    np.testing.assert_allclose(cp.project(fit, tensor, mode), fit.factors[tensor.axis(mode)], atol=1e-4)


def test_a_projection_keeps_the_fits_constraint_and_leaves_out_what_is_missing():
    fit, new = cp.run(signed_scores(free=None)[0], 3, nonnegative=True), signed_scores(missing=0.3)[0].values[:5]
    new[4] = np.nan
    design, loadings = khatri_rao(fit.factors[1:]) * fit.weights, cp.project(fit, new)
    for row, found in zip(new.reshape(5, -1)[:4], loadings):
        np.testing.assert_allclose(found, nnls(design[row == row], row[row == row])[0], atol=1e-10)
    assert np.isnan(loadings[4]).all()
    assert cp.project(fit, new[:4], nonnegative=False).min() < 0 == loadings[:4].min()
    np.testing.assert_allclose(cp.project(fit, new[0]), loadings[:1])


def test_a_term_that_no_observed_entry_shows_has_no_loading():
    factors = [np.ones((1, 2)), np.array([[1.0, 0], [2, 0], [0, 1]]), np.ones((2, 2))]
    np.testing.assert_allclose(cp.project(factors, [[1, 1], [2, 2], [np.nan, np.nan]]), [[1, np.nan]])


def test_new_samples_are_matched_by_name_and_a_misfit_is_refused():
    values, labels = signed_scores()[0].values, tuple(map(str, range(300, 320)))
    fit = cp.run(cp.LabelledTensor(values, MODES, (None, labels, None)), 3)
    turned = cp.LabelledTensor(values[:, ::-1].transpose(2, 1, 0), MODES[::-1], (None, labels[::-1], None))
    np.testing.assert_allclose(cp.project(fit, turned), cp.project(fit, values))
    holed, part = (
        values.copy(),
        cp.LabelledTensor(values[:, 2:].mT, ("id", "Excitation", "EMISSION"), (None, None, labels[2:])),
    )
    holed[:, :2] = np.nan
    np.testing.assert_allclose(cp.project(fit, part), cp.project(fit, holed))
    with pytest.raises(ValueError, match="needs any×20×9"):
        cp.project(fit, values[:, 1:])
    with pytest.raises(ValueError, match="lack “300”"):
        cp.project(fit, cp.LabelledTensor(values, MODES, (None, ("0", *labels[1:]), None)))
