"""The pencil test, the rate of ALS, and the starts that are worked out from the tensor."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import cp_engine as cp
from cp_engine.floors import expected_floor
from cp_engine.problems import leaning_terms, with_noise
from cp_engine.support.metering import metered
from cp_engine.tensors import compose
from cp_engine.theory.rate import tenfold_sweeps


def leaning(shape, rank, cosine=0.6, seed=0):
    rng = np.random.default_rng(seed)
    return leaning_terms((rng.standard_normal((n, rank)) for n in shape), cosine, np.geomspace(1, 0.5, rank))


@given(st.integers(0, 9999))
def test_the_pencil_test_follows_the_sign_of_the_hyperdeterminant(seed):
    front, back = core = np.random.default_rng(seed).standard_normal((2, 2, 2))
    sign = (np.linalg.det(front + back) - np.linalg.det(front - back)) ** 2 / 4 - 4 * np.linalg.det(front @ back)
    assume(abs(sign) > 1e-4)
    assert cp.pencil_test(core, 2).boundary is bool(sign < 0)


@pytest.mark.parametrize(
    ("problem", "rank", "boundary", "words"),
    [
        (cp.BorderRank(), 2, True, "meeting"),
        (cp.BorderRank(beside=5), 3, True, "meeting"),
        (cp.Turning(noise=0.01), 2, True, "off the real line"),
        (cp.Leaning(cosine=0.99), 3, False, "real and apart"),
        (cp.Random(), 1, False, "One term"),
        (cp.Random(), 4, None, "two modes"),
        (cp.Random(noise=0.1), 7, None, "two modes"),
    ],
)
def test_the_pencil_test_names_its_reason(problem, rank, boundary, words):
    found = cp.pencil_test(problem.tensor(), rank)
    assert (found.boundary, words in found.explanation) == (boundary, True)


def test_terms_that_share_a_vector_are_no_swamp():
    factors = leaning((5, 5, 2), 2)
    factors = [*leaning((5, 5), 3), factors[2][:, [0, 0, 1]]]
    assert cp.pencil_test(compose(factors), 3).boundary is False


def test_the_pencil_test_cannot_tell_of_holes_or_of_a_tensor_that_needs_more_terms():
    holed = cp.BorderRank().tensor()
    holed[0, 0, 0] = np.nan
    cubes = np.random.default_rng(0).standard_normal((20, 3, 3, 3))
    assert {cp.pencil_test(holed, 2).boundary, *(cp.pencil_test(cube, 3).boundary for cube in cubes)} == {None}


def test_a_swamp_of_order_4_is_caught():
    a, b = np.random.default_rng(0).standard_normal((2, 4))
    assert cp.pencil_test(
        compose([np.column_stack([b if m == r else a for r in range(4)]) for m in range(4)]), 2
    ).boundary


@pytest.mark.parametrize(("shape", "cosine"), [((6, 6, 6), 0.9), ((5, 4, 6, 4), 0.85), ((3, 3, 4, 3, 3), 0.9)])
def test_the_rate_is_that_of_a_long_run(shape, cosine):
    factors = leaning(shape, 3, cosine)
    errors = cp.run(compose(factors), 3, init="svd", max_sweeps=20_000).trace.error
    falling = np.flatnonzero((errors < 1e-7) & (errors > 1e-10))
    measured = (falling[-1] - falling[0]) / np.log10(errors[falling[0]] / errors[falling[-1]])
    assert tenfold_sweeps(cp.als_rate(factors)) == pytest.approx(measured, rel=0.01)


@pytest.mark.parametrize("shape", [(6, 6, 6), (60, 12, 10)])
def test_with_the_tensor_the_rate_holds_under_loud_noise(shape):
    tensor = with_noise(compose(leaning(shape, 3)), 0.3, np.random.default_rng(1))
    fit, sweeps = cp.run(tensor, 3, stop=cp.Budget(), max_sweeps=1000), 12
    moves = [np.random.default_rng(2).standard_normal(factor.shape) for factor in fit.factors]
    for _ in range(40):  # each round starts in the direction where the last one ended, until the slowest is left
        size = np.linalg.norm(np.vstack(moves))
        start = [factor + 1e-4 * move / size for factor, move in zip(fit.factors, moves)]
        runs = [cp.run(tensor, 3, init=start, stop=cp.Budget(), max_sweeps=n) for n in (sweeps // 2, sweeps)]
        moves = [after - before for after, before in zip(runs[1].factors, fit.factors)]
    near, nearer = (np.linalg.norm(run.to_tensor() - fit.to_tensor()) for run in runs)
    assert tenfold_sweeps(cp.als_rate(fit, tensor)) == pytest.approx(sweeps / 2 / np.log10(near / nearer), rel=0.02)


def test_on_a_matrix_the_rate_is_that_of_subspace_iteration():
    matrix = np.random.default_rng(0).standard_normal((9, 8))
    values = np.linalg.svdvals(matrix)
    assert cp.als_rate(cp.run(matrix, 3, init="svd"), matrix) == pytest.approx((values[3] / values[2]) ** 2)


def test_a_diagnosis_gives_the_pace_only_where_a_best_fit_exists():
    assert "about 270 sweeps for each tenfold gain" in cp.diagnose(cp.Leaning().tensor(), 3).explanation
    assert cp.diagnose(cp.BorderRank().tensor(), 2).rate is None


@pytest.mark.parametrize("shape", [(6, 6, 6), (7, 2, 9), (4, 1, 5, 4), (4, 5, 3, 4), (8, 5)])
def test_the_pencil_start_is_exact_with_one_sweep(shape):
    tensor = compose([np.random.default_rng(size).standard_normal((size, 3)) + mode for mode, size in enumerate(shape)])
    assert cp.run(tensor, 3, init="pencil", max_sweeps=1).error < 1e-10


def test_the_svd_start_is_tensorlys():
    from tensorly.decomposition import parafac

    tensor = cp.Random(noise=0.1).tensor()
    theirs = parafac(tensor, 3, init="svd", n_iter_max=5, tol=0).to_tensor()
    np.testing.assert_allclose(cp.run(tensor, 3, init="svd", max_sweeps=5).to_tensor(), theirs, atol=1e-8)


@pytest.mark.parametrize("init", ["svd", "pencil"])
def test_a_named_start_takes_holes_and_too_many_terms(init):
    tensor = cp.Random().tensor()
    assert cp.run(tensor, 5, init=init).error < 1e-9
    tensor[0, :2] = np.nan
    assert cp.run(tensor, 3, init=init).error < 1e-9


@pytest.mark.parametrize(
    ("init", "cause"), [("pencil", "two modes as long as the rank"), ("hosvd", "'svd' or 'pencil'")]
)
def test_a_start_that_cannot_be_made_says_why(init, cause):
    with pytest.raises(ValueError, match=cause):
        cp.run(cp.Random().tensor(), 7, init=init)


@pytest.mark.parametrize("solver", [cp.Als(), cp.LineSearch()])
def test_all_work_is_counted_in_sweeps(solver):
    tensor = cp.Leaning(noise=0.01).tensor()
    with metered(tensor.shape) as meter:
        fit = cp.run(tensor, 3, solver=solver, max_sweeps=50)
    assert meter.sweeps == pytest.approx(fit.cost)
    choice, step = cp.choose_rank(tensor), cp.run(tensor, 1, solver=cp.GaussNewton(), max_sweeps=1).cost / 2
    assert choice.cost > 5 * step * choice.steps


def test_with_holes_the_rate_is_that_of_a_long_run():
    tensor = compose(leaning((9, 8, 7), 3))
    tensor[:7, :6, :5] = np.nan
    best, errors = cp.fit(tensor, 3), cp.run(tensor, 3, init="pencil", max_sweeps=50_000).trace.error
    falling = np.flatnonzero((errors < 1e-7) & (errors > 1e-10))
    measured = (falling[-1] - falling[0]) / np.log10(errors[falling[0]] / errors[falling[-1]])
    assert tenfold_sweeps(cp.als_rate(best, tensor)) == pytest.approx(measured, rel=0.01)
    assert measured > 1.5 * tenfold_sweeps(cp.als_rate(best.factors))
    with pytest.raises(ValueError, match="Give its tensor"):
        cp.als_rate(best)


def test_the_rate_on_masked_fluorescence_is_that_of_a_long_run(shared):
    tensor = np.load(shared / "data/dorrit_masked.npy")
    found = cp.diagnose(tensor, 4)
    excess = cp.run(tensor, 4, init="pencil", max_sweeps=2500).trace.error - found.error
    measured = 2 * 500 / np.log10(excess[-501] / excess[-1])  # the excess falls twice as fast as the distance
    assert [*map(tenfold_sweeps, (found.rate, cp.als_rate(found, tensor)))] == pytest.approx([measured] * 2, rel=0.03)


def test_no_floor_is_expected_where_the_terms_have_as_many_numbers_as_the_tensor():
    values = np.random.default_rng(0).standard_normal((2, 2, 4))  # one unfolding still has a tail at rank 3
    assert expected_floor(values, 3).expected is None
    assert expected_floor(values, 1).expected > 0
