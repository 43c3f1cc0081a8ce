import numpy as np
import pytest

import cp_engine as cp
from cp_engine.solvers.starts import random_start
from cp_engine.tensors import most_aligned, term_cosines
from tests import reference
from tests.engine.small_fits import given_small_fits, with_holes
from tests.reference import planted

SOLVERS = [cp.Als(), cp.LineSearch(), cp.GaussNewton()]
each_solver = pytest.mark.parametrize("solver", SOLVERS, ids=lambda solver: solver.label)


@given_small_fits
def test_the_line_search_matches_the_reference(path, shape, rank, seed, holes, ridge):
    tensor, start = with_holes(planted(seed, shape, 3, 0.1), holes, seed), random_start(shape, rank, seed)
    errors, model = reference.line_search(tensor, start, 8, ridge)
    fit = cp.run(tensor, rank, init=start, max_sweeps=8, stop=cp.Budget(), ridge=ridge, solver=cp.LineSearch())
    np.testing.assert_allclose(fit.trace.error, errors, rtol=1e-6)
    np.testing.assert_allclose(fit.to_tensor(), model, atol=1e-6)


@each_solver
@pytest.mark.parametrize(("shape", "holes"), [((9, 4, 7), 0), ((5, 4, 3, 6), 20), ((8, 5), 0)])
def test_a_trace_describes_the_fit_that_its_rule_stopped(path, solver, shape, holes):
    tensor, rule, shares = with_holes(planted(1, shape, 3, 0.05), holes), cp.Window(1e-2, 3), []
    fit = cp.run(tensor, 3, stop=rule, solver=solver, progress=shares.append)
    whole = cp.run(tensor, 3, max_sweeps=200, stop=cp.Budget(), solver=solver).trace
    norm, trace = np.linalg.norm(np.nan_to_num(tensor)), fit.trace
    assert fit.stop == rule.stop(whole)
    assert fit.error == pytest.approx(np.linalg.norm(np.nan_to_num(tensor - fit.to_tensor())) / norm)
    assert trace.largest_term[-1] == pytest.approx(fit.weights.max() / norm)
    assert trace.cosine[-1] == pytest.approx(most_aligned(term_cosines(fit.factors, fit.factors)))
    assert np.diff(whole.error).max() < 1e-12
    assert (len(trace.cost), fit.cost, shares[-1]) == (len(trace), trace.cost[-1], 1)
    assert np.diff(whole.cost).min() >= 0


@each_solver
def test_a_matrix_reaches_the_eckart_young_error(solver):
    matrix = np.random.default_rng(0).standard_normal((9, 7))
    tail = np.linalg.norm(np.linalg.svdvals(matrix)[3:]) / np.linalg.norm(matrix)
    assert cp.run(matrix, 3, solver=solver).error == pytest.approx(tail)


@each_solver
def test_a_ridge_shrinks_one_term_by_its_closed_form(solver):
    tensor = planted(0, (4, 5, 6), 1)
    np.testing.assert_allclose(cp.run(tensor, 1, ridge=0.25, solver=solver).to_tensor(), tensor / 1.25, atol=1e-7)


@pytest.mark.parametrize("holes", [0, 10])
def test_all_solvers_find_the_same_ridged_fit(holes):
    tensor = with_holes(planted(3, (7, 5, 6), 2, 0.1), holes)
    first, *others = (cp.run(tensor, 2, ridge=0.01, solver=solver).to_tensor() for solver in SOLVERS)
    for other in others:
        np.testing.assert_allclose(other, first, atol=1e-5)


@each_solver
@pytest.mark.parametrize(
    ("tensor", "rank"),
    [
        (np.ones((2, 3, 4)), 2),
        (planted(0, (2, 2, 2), 2), 5),
        (planted(0, (1, 4, 5), 2), 3),
        (np.eye(1, 27).reshape(3, 3, 3), 3),
    ],
)
def test_spare_terms_are_ordinary(path, solver, tensor, rank):
    fit = cp.run(tensor, rank, max_sweeps=1000, solver=solver)
    assert np.isfinite([fit.trace.error, fit.trace.largest_term, fit.trace.cosine, fit.trace.condition]).all()
    np.testing.assert_allclose(fit.to_tensor(), tensor, atol=1e-4)


@each_solver
def test_fits_side_by_side_equal_fits_alone(solver):
    problem = cp.Leaning()
    starts = [problem.start(3, number) for number in range(6)]
    for start, trace in zip(starts, cp.record([problem.tensor()] * 6, starts, 12, solver=solver)):
        alone = cp.run(problem.tensor(), 3, init=start, max_sweeps=12, solver=solver).trace
        np.testing.assert_allclose([trace.error, trace.cost], [alone.error, alone.cost], rtol=1e-6, atol=1e-13)


def test_a_sweep_costs_one_and_the_stronger_solvers_cost_more():
    plain, searched, newton = (cp.run(cp.Leaning().tensor(), 3, max_sweeps=5, solver=solver) for solver in SOLVERS)
    assert plain.trace.cost.tolist() == [1, 2, 3, 4, 5]
    assert plain.cost < searched.cost < 2 * plain.cost < newton.cost


def test_the_line_search_takes_no_more_sweeps_than_tensorlys():
    ours = theirs = 0
    for problem in (family(index=index) for family in (cp.Random, cp.Leaning) for index in range(4)):
        tensor, start = problem.tensor(), problem.start(3, 0)
        ours += 1 + np.sum(cp.run(tensor, 3, init=start, max_sweeps=600, solver=cp.LineSearch()).trace.error > 1e-6)
        theirs += 1 + np.sum(reference.tensorly_line_search(tensor, start, 600, 1e-6) > 1e-6)
    assert ours <= theirs


def test_gauss_newton_takes_a_long_mode_anywhere_with_or_without_holes():
    tensor = planted(0, (3000, 4, 5), 2)
    assert cp.run(tensor, 2, solver=cp.GaussNewton()).error < 1e-9
    tensor[np.random.default_rng(0).random(tensor.shape) < 0.2] = np.nan
    assert cp.run(tensor, 2, solver=cp.GaussNewton()).error < 1e-9


def test_a_solver_must_be_one():
    with pytest.raises(ValueError, match=r"Give Als\(\)"):
        cp.run(np.ones((2, 2, 2)), 1, solver="als")
