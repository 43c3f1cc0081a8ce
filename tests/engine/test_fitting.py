import numpy as np
import pytest
import tensorly as tl
from tensorly.decomposition import parafac

import cp_engine as cp
from cp_engine.solvers.starts import random_start
from cp_engine.trace import COLUMNS
from tests import reference
from tests.engine.small_fits import given_small_fits, with_holes
from tests.reference import planted


@pytest.mark.parametrize("shape", [(6, 6, 6), (9, 4, 7), (5, 4, 3, 6), (3, 4, 3, 2, 3), (8, 5)])
def test_iterates_match_tensorly(path, shape):
    tensor, start = planted(0, shape, 3, 0.05), random_start(shape, 3, 1)
    theirs, errors = parafac(
        tensor, 3, n_iter_max=25, tol=1e-300, init=tl.cp_tensor.CPTensor((np.ones(3), start)), return_errors=True
    )
    ours = cp.run(tensor, 3, init=start, max_sweeps=len(errors), stop=cp.Budget())
    np.testing.assert_allclose(ours.trace.error, errors, rtol=1e-7)
    np.testing.assert_allclose(tl.cp_to_tensor((ours.weights, ours.factors)), tl.cp_to_tensor(theirs), atol=1e-7)


@given_small_fits
def test_every_column_matches_the_reference(path, shape, rank, seed, holes, ridge):
    tensor, start = with_holes(planted(seed, shape, 3, 0.1), holes, seed), random_start(shape, rank, seed)
    rows, model = reference.als(tensor, start, 8, ridge)
    fit = cp.run(tensor, rank, init=start, max_sweeps=8, stop=cp.Budget(), ridge=ridge)
    np.testing.assert_allclose(np.transpose([getattr(fit.trace, c) for c in COLUMNS]), rows, rtol=1e-6, atol=1e-10)
    np.testing.assert_allclose(fit.to_tensor(), model, atol=1e-7)


def test_the_error_is_true_down_to_rounding(path):
    tensor = planted(2, (6, 7, 8), 3)
    for sweeps in (15, 25, 35, 6000):
        fit = cp.run(tensor, 3, max_sweeps=sweeps)
        true = np.linalg.norm(tensor - fit.to_tensor()) / np.linalg.norm(tensor)
        assert fit.error == pytest.approx(true, rel=1e-6, abs=1e-15)
    assert fit.error < 1e-13


def test_a_matrix_reaches_the_eckart_young_error(path):
    matrix = np.random.default_rng(0).standard_normal((9, 7))
    singular = np.linalg.svd(matrix, compute_uv=False)
    assert cp.run(matrix, 3).error == pytest.approx(np.linalg.norm(singular[3:]) / np.linalg.norm(singular))


@pytest.mark.parametrize(
    ("tensor", "rank"),
    [
        (np.ones((2, 3, 4)), 2),
        (planted(0, (2, 2, 2), 2), 5),
        (planted(0, (2, 5, 5), 4), 4),
        (planted(0, (1, 4, 5), 2), 3),
        (planted(0, (6, 6, 6), 1), 4),
        (np.eye(1, 27).reshape(3, 3, 3), 3),
    ],
)
def test_singular_subproblems_are_ordinary(path, tensor, rank):
    fit = cp.run(tensor, rank, max_sweeps=3000)
    assert all(np.isfinite(getattr(fit.trace, column)).all() for column in COLUMNS)
    np.testing.assert_allclose(fit.to_tensor(), tensor, atol=1e-4)


@pytest.mark.parametrize("change", [lambda x: x * 1e-170, lambda x: x * 1e160, np.float32, np.uint8, np.ndarray.tolist])
def test_any_dtype_and_scale_fit_alike(change):
    tensor = np.random.default_rng(0).integers(0, 255, (4, 5, 6)).astype(float)
    plain, changed = (cp.run(x, 2, max_sweeps=20) for x in (tensor, change(tensor)))
    np.testing.assert_allclose(changed.trace.error, plain.trace.error, rtol=1e-10)
    np.testing.assert_allclose(changed.weights / np.max(change(tensor)), plain.weights / tensor.max(), rtol=1e-8)


def _with(value, at):
    tensor = planted(0, (4, 5, 6), 2)
    tensor[at] = value
    return tensor


@pytest.mark.parametrize(
    ("tensor", "options", "cause"),
    [
        (_with(np.inf, (1, 2, 3)), {}, r"\(1, 2, 3\).*infinite"),
        (np.zeros((3, 3, 3)), {}, "zero"),
        (np.ones((3, 3, 3), complex), {}, "complex"),
        (np.ones(5), {}, "vector"),
        (np.ones((3, 0, 3)), {}, "empty"),
        (np.ones((3, 3, 3)), {"rank": 0}, "rank"),
        (np.ones((3, 3, 3)), {"max_sweeps": 1.5}, "max_sweeps"),
        (np.ones((3, 3, 3)), {"init": [np.ones((3, 2))] * 2}, "shapes"),
        (np.ones((3, 3, 3)), {"stop": 1e-3}, "rule"),
    ],
)
def test_bad_input_names_its_cause(tensor, options, cause):
    with pytest.raises(ValueError, match=cause):
        cp.run(tensor, **{"rank": 2} | options)


def test_a_fit_leaves_its_input_alone(path):
    tensor, start = _with(np.nan, (0, 0, 0)), random_start((4, 5, 6), 2, 0)
    before = [array.copy() for array in (tensor, *start)]
    cp.run(tensor, 2, init=start)
    for array, copy in zip((tensor, *start), before):
        np.testing.assert_array_equal(array, copy)


def test_fits_side_by_side_equal_fits_alone():
    problem = cp.Leaning()
    starts = [problem.start(3, number) for number in range(11)]
    for start, trace in zip(starts, cp.record([problem.tensor()] * 11, starts, 40)):
        np.testing.assert_allclose(trace.error, cp.run(problem.tensor(), 3, init=start, max_sweeps=40).trace.error)


def test_progress_can_cancel():
    def cancel(share):
        if share:
            raise cp.Cancelled

    with pytest.raises(cp.Cancelled):
        cp.run(cp.BorderRank().tensor(), 2, max_sweeps=10**9, progress=cancel)


def test_amino_has_its_published_errors(shared):
    amino = np.load(shared / "data/amino.npy")
    errors = [cp.run(amino, rank, stop=cp.Window(1e-6)).error for rank in (1, 2, 3)]
    assert errors == pytest.approx([0.597, 0.364, 0.025], abs=5e-4)


def test_the_observed_error_never_rises_on_il2(shared, path):
    error = cp.run(np.load(shared / "data/il2.npy"), 3, max_sweeps=300).trace.error
    assert np.diff(error).max() < 1e-12
