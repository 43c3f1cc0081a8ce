"""What the story says in words, checked on the shipped numbers and against independent fits."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.linalg import subspace_angles
from tensorly.cp_tensor import CPTensor
from tensorly.decomposition import parafac

import cp_engine as cp
from cp_engine import Hals
from cp_engine.fitting import models_at
from cp_engine.matching import have_same_terms
from cp_engine.solvers.starts import random_start
from cp_engine.store.cache import Store
from cp_engine.store.packing import packed, unpacked
from cp_engine.tensors import compose, khatri_rao, term_cosines
from swampwatch.story.computing import StorySpec, boundary, measured, mixture, race, valley, waiting, what_works


def shipped(function):
    return Store().load(StorySpec(function))


@pytest.mark.parametrize("cosine", [0.3, 0.6, 0.9])
def test_neighbouring_peaks_have_about_the_cosine_asked_for(cosine):
    for factor in cp.Peaks(cosine=cosine, spread=1).factors():
        assert np.sort((factor.T @ factor)[np.triu_indices(3, 1)])[1:] == pytest.approx(cosine, abs=0.01)


def test_single_solves_are_tensorlys_sweeps_and_never_raise_the_error():
    errors, problem = shipped(mixture.single_solves).errors, mixture.MILD.problem(mixture.TENSOR)
    start = CPTensor((np.ones(3), problem.start(3, 0)))
    theirs = parafac(problem.tensor(), 3, n_iter_max=10, tol=1e-300, init=start, return_errors=True)[1]
    np.testing.assert_allclose(errors[3:31:3], theirs, rtol=1e-6)
    assert np.diff(errors).max() <= 0


def test_the_plateau_is_the_two_term_fit_and_ends_when_the_weak_term_is_found():
    found = shipped(mixture.plateau)
    theirs = min(
        parafac(found.tensor, 2, 500, "random", tol=1e-12, random_state=n, return_errors=True)[1][-1] for n in range(3)
    )
    assert found.two_terms == pytest.approx(theirs, rel=1e-4)
    assert found.errors[found.stop - 1] == pytest.approx(theirs, rel=0.1)
    for sweep, weights, factors in zip(found.sweeps, found.weights, found.factors):
        error = np.linalg.norm(found.tensor - compose(list(factors), weights)) / np.linalg.norm(found.tensor)
        likeness = np.abs(term_cosines(list(found.true), list(factors))[-1]).max()
        assert error == pytest.approx(found.errors[sweep - 1], rel=1e-4)
        assert likeness < 0.6 if error > 0.8 * theirs and sweep > 5 else likeness > 0.95 or error > theirs / 20


def test_the_cosine_sets_the_slope_whatever_the_spread():
    found = shipped(mixture.alike_terms)
    np.testing.assert_allclose(found.tenfold[1:, :, 0], np.tile(found.predicted[1:], (2, 1)).T, rtol=0.01)
    assert (np.diff(found.predicted) > 0).all()


def test_the_spread_sets_the_wait():
    def wait(spread):
        problems = [cp.Peaks(spread=spread, index=index) for index in range(30)]
        traces = cp.record([p.tensor() for p in problems], [p.start(3, 0) for p in problems])
        return np.median([*map(mixture.arrival, traces)])

    assert 4 * wait(5) < 2 * wait(10) < wait(20)


def test_what_a_sweep_leaves_undone_shrinks_as_the_square_of_one_less_the_cosine():
    near, nearer = (1 - cp.als_rate(cp.Leaning(cosine=cosine).factors()) for cosine in (0.98, 0.99))
    assert near / nearer == pytest.approx(4, rel=0.05)
    near, nearer = (1 - cp.als_rate(cp.Peaks(cosine=cosine, size=40).factors()) for cosine in (0.95, 0.975))
    assert near / nearer == pytest.approx(16, rel=0.1)


def test_below_zero_the_valley_is_stopped_sooner_and_its_terms_grow_faster():
    on, inside = (cp.run(valley.target(d), 2, init=valley.terms_at(*valley.START)).trace for d in (0, -0.05))
    assert cp.Window(1e-3).stop(inside).sweep < cp.Window(1e-3).stop(on).sweep / 2
    assert inside.largest_term[-1] / inside.largest_term[999] > 1.2 * on.largest_term[-1] / on.largest_term[999]


def test_a_solve_is_the_normal_equations_with_a_product_of_gram_matrices():
    problem = mixture.MILD.problem(mixture.TENSOR)
    x, (_, b, c) = problem.tensor(), problem.start(3, 0)
    a = np.linalg.solve((b.T @ b) * (c.T @ c), np.einsum("ijk,jr,kr->ri", x, b, c)).T
    error = np.linalg.norm(x - compose([a, b, c])) / np.linalg.norm(x)
    assert shipped(mixture.single_solves).errors[1] == pytest.approx(error)


@pytest.mark.parametrize(("rank", "is_unique"), [(3, True), (4, False)])
def test_three_terms_are_unique_and_four_are_not(rank, is_unique):
    tensor = mixture.MILD.problem(mixture.TENSOR).tensor()
    one, other = (cp.run(tensor, rank, seed, max_sweeps=300, solver=cp.GaussNewton()) for seed in (1, 2))
    assert max(one.error, other.error) < 1e-8
    assert (np.abs(term_cosines(one.factors, other.factors)).max(axis=1).min() > 0.9999) == is_unique


def test_an_overfit_on_its_floor_has_no_small_spare_term():
    found = shipped(mixture.spare_sizes)
    assert (found.fitted[:, -1] > found.true[:, -1] / 2).all()
    problems = [replace(mixture.MILD, noise=0.01).problem(index) for index in range(30)]
    fits = [cp.run(p.tensor(), 4, init=p.start(4, 0), stop=mixture.RULE) for p in problems]
    assert np.median([fit.error for fit in fits]) < 0.011
    assert min(fit.weights.min() / np.linalg.norm(p.tensor()) for fit, p in zip(fits, problems)) > 5 * 0.01


def test_on_the_plateau_the_vectors_lie_flat_and_each_is_pulled_up_by_the_lifts_of_the_other_two():
    found = shipped(mixture.plateau)
    out = np.linalg.qr(found.true)[0][:, :, 2]
    lifts = np.abs(np.einsum("mi,smir->smr", out, found.factors))
    assert lifts[(found.sweeps >= found.stop) & (found.sweeps < 80)].max() < 0.1 < 0.7 < lifts[-1, :, 2].min()
    new = np.einsum("ijk,i,j,k", found.tensor, *out) * compose(list(out[:, :, None]))
    pulls = np.einsum("ijk,i,sj,sk->s", new, out[0], found.factors[:, 1, :, 2], found.factors[:, 2, :, 2])
    np.testing.assert_allclose(np.abs(pulls), np.linalg.norm(new) * lifts[:, 1, 2] * lifts[:, 2, 2], rtol=1e-4)


@pytest.mark.parametrize("d", [0.25, 0.04, 0, -0.1])
def test_the_valleys_map_is_a_least_squares_error_and_soon_follows_a_run(d):
    tensor, design = valley.target(d), khatri_rao(valley.terms_at(0.7, -0.1))
    assert valley.height(d, 0.7, -0.1) ** 2 * (3 + d * d) == pytest.approx(
        np.linalg.lstsq(design, tensor.ravel())[1][0]
    )
    run = cp.run(tensor, 2, init=valley.terms_at(*valley.START), max_sweeps=20, stop=cp.Budget())
    angles = np.mean([np.arctan(factor[1] / factor[0]) for factor in run.factors], axis=0)
    assert valley.height(d, *angles) == pytest.approx(run.error, rel=0.1)


def test_a_flatter_valley_is_slower_by_the_predicted_rate():
    found = shipped(valley.landscapes)
    for d, pit, tenfold in zip(valley.CORNERS[:4], found.pits, found.tenfold):
        errors = cp.run(valley.target(d), 2, init=valley.terms_at(*valley.START)).trace.error
        assert valley.height(d, pit, -pit) < 1e-6
        assert np.sum((errors < 1e-5) & (errors > 1e-8)) / 3 == pytest.approx(tenfold, rel=0.05)


def test_in_a_swamp_the_angle_sets_the_size_the_error_and_the_pace():
    sweeps = [2000, 4000, 6000]
    (models,) = models_at([valley.target(0)], [valley.terms_at(*valley.START)], sweeps)
    angles = np.array([np.arccos(abs(factors[0][:, 0] @ factors[0][:, 1])) for _, factors in models])
    errors = np.array([np.linalg.norm(valley.target(0) - compose(factors, weights)) for weights, factors in models])
    sizes = np.array([weights.max() for weights, _ in models])
    for steady in (sizes * angles, errors / angles**2, np.diff(angles**-4)):
        assert steady == pytest.approx(steady[0], rel=0.02)


def test_a_swamp_obeys_its_power_laws_and_the_window_test_stops_where_they_say():
    found = shipped(valley.power_laws)
    late = found.sweeps > 2000
    slopes = np.polyfit(np.log(found.sweeps[late]), np.log(found.columns[:2, late]).T, 1)[0]
    assert [*slopes, found.columns[2, -1]] == pytest.approx([-1 / 2, 1 / 4, 1 / 2], rel=0.02)
    assert found.stops == pytest.approx(10 / (2 * np.array(valley.DELTAS)), abs=10)  # to within one window


def test_a_random_cube_is_outside_the_wall_with_chance_a_quarter_of_pi():
    rng = np.random.default_rng(1)
    p, q = rng.standard_normal((2, 40_000, 2, 2))
    assert np.isreal(np.linalg.eigvals(np.linalg.solve(p, q))).mean() == pytest.approx(np.pi / 4, abs=0.007)
    assert np.mean(np.linalg.svdvals(p)[:, 1] < 0.05) / 0.1 == pytest.approx(np.sqrt(2 * np.pi) / 4, rel=0.08)
    assert shipped(boundary.random_cubes).outside / boundary.CUBES == pytest.approx(np.pi / 4, abs=0.04)


def test_a_runaway_grows_under_both_solvers_although_a_new_start_finds_the_exact_fit():
    plain, pushed, fresh = (run[:, np.isfinite(run[0])] for run in shipped(race.runaway).runs)
    assert 5 < plain[2, -1] < pushed[2, -1] / 10
    assert pushed[1, -1] > 0.99 * plain[1, -1] > 0.01 > 1e-6 > fresh[1, -1]
    assert cp.pencil_test(mixture.WEAK.problem(mixture.TENSOR).tensor(), 3).boundary is False


def test_the_wait_goes_when_either_cause_is_taken_away_and_not_when_the_peaks_are_moved_apart():
    found = shipped(waiting.ways_out)
    assert found.waited < found.stuck / 5 < 3 * found.stuck / 5 < min(found.freed, found.newton)
    assert found.stay_apart > found.stay


def test_at_the_stop_the_terms_lie_in_the_plane_and_none_is_spare():
    found, (problem, start, _) = shipped(waiting.directions), mixture.plateau_run()
    theirs = parafac(problem.tensor(), 3, int(found.stop), CPTensor((None, problem.start(3, start))), tol=0)
    plane = parafac(problem.tensor(), 2, 500, tol=1e-12).factors[0]
    out = [np.degrees(subspace_angles(plane, curve[:, None])[0]) for curve in theirs.factors[0].T]
    (drawn,) = found.plain[found.plain[:, 0] == found.stop]
    assert drawn[3::2] == pytest.approx(out, abs=0.05) and max(out) < 5 < 45 < found.true[-1, 1]
    for spare in range(3):
        without = compose([np.delete(factor, spare, axis=1) for factor in theirs.factors])
        assert np.linalg.norm(problem.tensor() - without) > 2 * drawn[1] * np.linalg.norm(problem.tensor())
    assert found.freed[-1, 1] < waiting.SHOWN and found.freed[-1, 0] < found.plain[-1, 0] / 2


def test_tensorly_confuses_the_amino_acids_from_the_same_start_and_two_of_its_terms_cancel(shared):
    found, tensor = shipped(measured.amino), np.load(shared / "data/amino.npy")
    start = CPTensor((None, random_start(tensor.shape, 3, int(found.seed))))
    theirs, errors = parafac(tensor, 3, int(found.stop), start, tol=1e-300, return_errors=True)
    assert errors[-1] == pytest.approx(found.errors[found.sweeps == found.stop][0], rel=1e-4)
    assert not have_same_terms(parafac(tensor, 3, 200, tol=1e-9).factors, theirs.factors)
    assert _lowest_cosine(theirs.factors) < -0.7
    assert found.arrivals.min() > found.stop


def _lowest_cosine(factors):
    units = [factor / np.linalg.norm(factor, axis=0) for factor in factors]
    return np.prod([unit.T @ unit for unit in units], axis=0).min()


def test_the_settled_test_spares_the_plateau_and_added_terms_and_the_pencil_skip_it():
    found = shipped(what_works.cures)
    (window, *_), (settled, _, left_there), (*_, added), (_, from_the_pencil, _) = found.counts
    assert left_there > 10  # it refuses the plateau, and does not leave it
    assert window > 50 > 1 >= settled
    assert added < window / 10
    assert from_the_pencil == found.fitted == mixture.MANY
    assert found.best == pytest.approx(found.floor, rel=0.05)


def test_the_limit_follows_its_closed_form():
    found, epsilons = shipped(boundary.limit), np.array(boundary.EPSILONS)
    np.testing.assert_allclose(found.errors, np.sqrt(epsilons**2 + epsilons**4 / 3))
    np.testing.assert_allclose(found.sizes[:, 1], 1 / epsilons / np.sqrt(3))


def test_no_fit_crosses_the_wall_and_only_targets_outside_it_are_reached():
    found = shipped(boundary.wall)
    (s, p, depth), (sums, products, _, terms) = found.targets.T, found.runs.astype(float).transpose(1, 0, 2)
    arrived = found.arrivals > 0
    assert (products <= sums**2 / 4 + 1e-5 * (1 + sums**2)).all()
    assert arrived[depth < -0.2].all()
    assert not arrived[depth >= 0].any()
    np.testing.assert_allclose([sums[arrived, -1], products[arrived, -1]], [s[arrived], p[arrived]], atol=1e-3)
    assert (terms[depth > 0.01, -1] > terms[depth > 0.01, -5]).all()


def test_a_target_on_the_wall_equals_a_fresh_fit():
    found = shipped(boundary.wall)
    for place in range(0, len(found.targets), 400):
        errors = cp.run(boundary.wall_tensor(*found.targets[place, :2]), 2, max_sweeps=3, stop=cp.Budget()).trace.error
        np.testing.assert_allclose(found.runs[place, 2, :3], errors, rtol=1e-4, atol=1e-12)


def test_better_solvers_end_a_plateau_and_of_these_only_a_changed_problem_ends_a_swamp():
    found = shipped(race.races)
    plain, searched, newton, *_ = found.arrived
    assert min(searched, newton) > plain
    for (solver, ridge), run in zip(race.RACERS, found.runs[1]):
        cost, error, term = run[:, np.isfinite(run[0])]
        assert error[-1] > 0.04
        assert (term[-1] < 1.02 * np.interp(cost[-1] / 2, cost, term)) == (ridge > 0 or isinstance(solver, Hals))


@given(st.sampled_from(["f4", "f8", "i1", "i4", "u2"]).flatmap(lambda kind: arrays(kind, array_shapes(max_dims=4))))
def test_packing_loses_nothing(array):
    again = unpacked(packed({"values": array}))["values"]
    assert (again.dtype, again.shape, again.tobytes()) == (array.dtype, array.shape, array.tobytes())
