import importlib.util
from itertools import islice

import numpy as np
import pytest
import tensorly as tl
from hypothesis import given
from hypothesis import strategies as st

import cp_engine as cp
from cp_engine.compression import core_in, singular_bases
from cp_engine.solvers.gauss_newton_steps import gauss_newton
from cp_engine.solvers.pencil import Pencil
from cp_engine.solvers.starts import random_start
from cp_engine.store.cache import Store
from cp_engine.store.grid import Setting
from cp_engine.store.look_ahead import LookAheadSpec, look_ahead
from cp_engine.tensors import compose
from tests.reference import planted, terms

shapes = st.lists(st.integers(3, 7), min_size=3, max_size=4).map(tuple)


def with_holes(tensor, share, seed=0):
    return np.where(np.random.default_rng(seed).random(tensor.shape) < share, np.nan, tensor)


@pytest.fixture(scope="module")
def population(shared):
    spec = importlib.util.spec_from_file_location("population", shared / "acceptance/population.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@given(shapes, st.integers(1, 3), st.integers(0, 999), st.sampled_from([0, 0.1]))
def test_a_step_matches_one_from_the_explicit_jacobian(shape, rank, seed, holes):
    tensor = with_holes(planted(seed, shape, 3, 0.1), holes, seed)
    tensor, seen = tensor / np.sqrt(np.nansum(tensor**2)), ~np.isnan(tensor).ravel()
    before, after = islice(gauss_newton(tensor, random_start(shape, rank, seed), damping=1.0), 2)
    size = np.linalg.norm(before.factors[-1], axis=0)
    factors = [f / np.linalg.norm(f, axis=0) * size ** (1 / len(shape)) for f in before.factors]
    columns = [
        terms([np.eye(len(f))[:, [i]] if m == mode else f[:, [r]] for m, f in enumerate(factors)]).ravel()[seen]
        for mode, length in enumerate(shape) for i in range(length) for r in range(rank)
    ]  # fmt: skip
    jacobian, residual = np.transpose(columns), (tensor - terms(factors).sum(-1)).ravel()[seen]
    assert before.square == pytest.approx(residual @ residual)
    damping = size.max() ** (2 - 2 / len(shape)) * np.eye(len(columns))
    move = np.linalg.solve(jacobian.T @ jacobian + damping, jacobian.T @ residual).reshape(-1, rank)
    moved = factors[0] + move[: shape[0]]
    np.testing.assert_allclose(after.factors[0], moved / np.linalg.norm(moved, axis=0), atol=1e-7)


@given(shapes, st.integers(1, 3), st.integers(0, 999))
def test_the_eigenvector_start_is_exact_on_an_exact_tensor(shape, rank, seed):
    tensor = planted(seed, shape, rank)
    core = core_in(tensor, [vectors for vectors, _ in singular_bases(tensor)])
    np.testing.assert_allclose(compose(Pencil.of(core, rank).start(np.random.default_rng(0))), core, atol=1e-6)


@pytest.mark.parametrize("holes", [0, 0.05])
@pytest.mark.parametrize("shape", [(5, 6, 7), (4, 5, 3, 4), (30, 40, 25)])
def test_the_best_fit_is_as_stated_and_between_the_floor_and_als(shape, holes):
    tensor = with_holes(planted(1, shape, 4, 0.05), holes)
    found = cp.diagnose(tensor, 3)
    residual = tensor - tl.cp_to_tensor((found.weights, found.factors))
    assert np.sqrt(np.nansum(residual**2) / np.nansum(tensor**2)) == pytest.approx(found.error)
    assert 0 < found.error_floor <= found.error <= cp.run(tensor, 3, max_sweeps=500).error * (1 + 1e-6)


def test_on_a_matrix_the_floor_is_reached():
    found = cp.diagnose(planted(0, (12, 9), 4, 0.01), 3)
    assert (found.error, found.regime) == (pytest.approx(found.error_floor), cp.Regime.CONVERGED)


@pytest.mark.parametrize(
    ("problem", "rank", "regime"),
    [
        (cp.Random(noise=0.01), 3, "converged"),
        (cp.Random(noise=0.01), 4, "overfit"),
        (cp.Random(), 5, "overfit"),
        (cp.Leaning(), 3, "slow"),
        (cp.Leaning(cosine=0.99), 3, "slow"),
        (cp.BorderRank(), 2, "boundary"),
        (cp.BorderRank(beside=20), 3, "boundary"),
        (cp.Turning(noise=0.01), 2, "boundary"),
    ],
)
def test_each_kind_of_run_gets_its_regime(problem, rank, regime):
    assert cp.diagnose(problem.tensor(), rank).regime == regime


@pytest.mark.parametrize("size", [6, 40])
def test_an_exact_tensor_at_cosine_099_is_fitted_to_rounding(size):
    assert cp.diagnose(cp.Leaning(cosine=0.99, size=size).tensor(), 3).error < 1e-10


def spectra(seed, rank, counted=False):
    rng = np.random.default_rng(seed)
    peaks = [np.exp(-(((np.linspace(0, 1, n)[:, None] - np.linspace(0.25, 0.75, rank)) / 0.25) ** 2)) for n in (40, 25)]
    clean = terms([rng.uniform(0.1, 1, (9, rank)), *peaks]).sum(-1)
    return clean + 0.003 * rng.standard_normal(clean.shape) * (np.sqrt(clean) if counted else 1)


@pytest.mark.parametrize(
    ("tensor", "rank"),
    [
        (spectra(0, 4), 4),
        (spectra(2, 4, counted=True), 4),
        (with_holes(spectra(1, 3), 0.2), 3),
        (planted(0, (3, 10, 10), 6, 1e-3), 6),
        (planted(0, (5, 5, 5), 6), 6),
        (with_holes(planted(0, (8, 7, 9), 4, 0.01), 0.2), 4),
        (planted(0, (4, 4, 3, 4, 3), 2, 0.01), 2),
        (planted(0, (20, 15), 3, 0.01), 3),
        (planted(0, (1, 4, 5), 2), 2),
        (np.ones((2, 3, 4)), 1),
        (planted(0, (4, 5, 6), 2) * 1e-170, 2),
        (planted(0, (4, 5, 6), 2) * 1e160, 2),
        (planted(0, (4, 5, 6), 2).astype(np.float32), 2),
        (planted(0, (14, 14, 14), 10, 1e-3), 10),
    ],
)
def test_other_kinds_of_tensor_get_their_rank(tensor, rank):
    assert cp.choose_rank(tensor).rank == rank


@pytest.mark.parametrize("shape", [(2, 2, 2), (3, 3, 3), (4, 4, 4), (6, 6, 6), (2, 9, 9), (10, 12), (5, 4, 6, 3)])
def test_pure_noise_gets_no_rank(shape):
    rng = np.random.default_rng(0)
    assert [cp.choose_rank(rng.standard_normal(shape)).rank for _ in range(3)] == [None] * 3


@pytest.mark.parametrize(
    "blur",
    [
        np.float32,
        np.vectorize(lambda value: float(f"{value:.6g}")),
        lambda x: x * (1 + 0.01 * np.random.default_rng(0).standard_normal(x.shape)),
        lambda x: x + 2e-9 * np.random.default_rng(0).standard_normal(x.shape),
    ],
)
def test_rounding_and_proportional_noise_add_no_term(blur):
    assert {cp.choose_rank(blur(planted(seed, (7, 8, 9), 3))).rank for seed in range(8)} == {3}


def test_consecutive_integers_have_border_rank_two():
    tensor = np.arange(24).reshape(3, 4, 2)
    choice = cp.choose_rank(tensor)
    assert (choice.rank, cp.diagnose(tensor, 2).regime) == (3, "boundary")
    assert "2 terms come arbitrarily close" in choice.explanation


def test_one_missing_entry_is_reported():
    tensor = planted(0, (4, 5, 6), 2)
    tensor[1, 2, 3] = np.nan
    choice = cp.choose_rank(tensor)
    assert (choice.rank, choice.missing) == (2, 1)
    assert "1 entry is missing" in choice.explanation


@pytest.mark.parametrize(
    ("tensor", "rank"), [(np.ones((2, 3, 4)), 2), (planted(0, (2, 2, 2), 2), 5), (np.ones((1, 1, 3)), 2)]
)
def test_spare_terms_on_tiny_tensors_are_an_exact_overfit(tensor, rank):
    found = cp.diagnose(tensor, rank)
    assert found.regime == "overfit"
    np.testing.assert_allclose(compose(found.factors, found.weights), tensor, atol=1e-8)


def test_the_answer_is_repeatable_and_never_moves_with_max_rank():
    tensor = planted(3, (7, 8, 9), 4, 0.01)
    assert [cp.choose_rank(tensor, limit).rank for limit in (2, 3, 4, 5, 15)] == [None, None, 4, 4, 4]
    assert len({cp.choose_rank(tensor).evidence[6].error for _ in range(2)}) == 1


@pytest.mark.parametrize("work", [cp.choose_rank, lambda x, progress: cp.diagnose(x, 3, progress), cp.examine])
def test_progress_rises_to_one_and_can_cancel(work):
    tensor, shares = cp.Random(noise=0.01).tensor(), []
    work(tensor, progress=shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == 1

    def cancel(share):
        raise cp.Cancelled

    with pytest.raises(cp.Cancelled):
        work(tensor, progress=cancel)


def test_a_rank_too_high_is_refused_at_once():
    with pytest.raises(ValueError, match="or less"):
        cp.diagnose(np.ones((50, 50, 50)), 500)


def test_a_sample_of_the_population(population):
    assert all(cp.choose_rank(case.tensor).rank == case.rank for case in population.rank_cases(2, 40))
    for case in population.boundary_cases(2, 40):
        assert (cp.diagnose(case.tensor, case.rank).regime == "boundary") == case.boundary, case.label


def test_real_tensors(shared):
    amino, dorrit, covid, tv = (
        np.load(shared / f"data/{name}.npy") for name in ("amino", "dorrit_clean_23", "covid", "tv_centred_scaled")
    )
    for limit in (5, 10):
        choice = cp.choose_rank(amino, limit)
        assert (choice.rank, choice.evidence[3].core_consistency) == (3, pytest.approx(99.9, abs=0.1))
    assert 4 in cp.choose_rank(dorrit).candidates
    assert 2 in cp.choose_rank(covid).candidates
    assert cp.diagnose(tv, 3).regime == "boundary"


def test_the_look_ahead_gets_off_a_plateau():
    problem = cp.Leaning(index=4)
    assert min(look_ahead(problem, 3, [(start, 30) for start in range(5)], Setting())) < 1e-12


def test_shipped_opinions_equal_a_refit():
    spec = LookAheadSpec(Setting(noise=1e-3))
    for shipped, fresh in zip(Store().load(spec), spec.result(spec.compute())):
        assert shipped.rank == fresh.rank, "Run `swampwatch precompute`."
        assert shipped.by_rank[3].error == pytest.approx(fresh.by_rank[3].error), "Run `swampwatch precompute`."
