"""`fit` gets the answer, obeys what it is told, and says when it has not."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cp_engine as cp
from cp_engine.problems import leaning_terms, with_noise
from cp_engine.tensors import compose, residual_norm


def planted(shape, rank, seed, missing=0.0, cosine=0.8):
    """A tensor with a weak term, and the error of its planted terms, which the best fit always beats."""
    rng = np.random.default_rng(seed)
    factors, sizes = [rng.standard_normal((n, rank)) for n in shape], np.geomspace(1, 0.05, rank)
    if rank <= min(shape):
        factors = leaning_terms(factors, cosine, sizes)
    else:  # so many vectors cannot all have one cosine
        factors = [np.sqrt(1 - cosine) * f + np.sqrt(cosine) * rng.standard_normal((len(f), 1)) for f in factors]
        factors[0] *= sizes
    tensor = with_noise(compose(factors), 1e-4, rng)
    tensor[rng.random(shape) < missing] = np.nan
    return tensor, residual_norm(tensor, factors) / np.sqrt(np.nansum(tensor**2))


@pytest.mark.parametrize(
    ("shape", "rank", "missing", "cosine"),
    [
        ((20, 20, 20), 4, 0, 0.95),
        ((30, 4, 25), 8, 0, 0.5),
        ((7, 8, 9), 10, 0, 0),
        ((24, 40, 12), 22, 0, 0.5),
        ((6, 7, 12, 10), 18, 0, 0.5),
        ((5, 6, 4, 7, 8), 12, 0, 0.5),
        ((20, 20, 20), 4, 0.7, 0.5),
    ],
)
def test_it_arrives_on_the_tensors_where_fits_are_easily_stuck(shape, rank, missing, cosine):
    for seed in range(3):
        tensor, planted_error = planted(shape, rank, seed, missing, cosine)
        assert cp.fit(tensor, rank).error <= planted_error


@given(st.sampled_from([(6, 6, 6), (30, 5, 9), (5, 6, 4, 5)]), st.integers(0, 999), st.sampled_from([0, 0.1]))
def test_neither_a_seed_nor_a_budget_turns_the_search_off(shape, seed, missing):
    tensor, planted_error = planted(shape, 3, seed, missing)
    assert cp.fit(tensor, 3, seed=seed, max_sweeps=500).error <= planted_error


def test_a_term_that_grows_into_a_few_holes_is_given_up():
    cases = [planted((15, 18, 12), 3, seed, 0.1, 0.7) for seed in range(150)]
    assert all(cp.fit(tensor, 3).error <= planted_error for tensor, planted_error in cases)


@pytest.mark.parametrize("missing", [0, 0.2])
@pytest.mark.parametrize("held", [True, [1, 2]])
def test_it_finds_a_weak_non_negative_term(held, missing):
    for index in range(5):
        tensor = cp.Peaks(index=index).tensor()
        tensor[np.random.default_rng(index).random(tensor.shape) < missing] = np.nan
        fit = cp.fit(tensor, 3, nonnegative=held)
        assert fit.error < 1e-8
        assert min(factor.min() for factor in fit.factors[1:]) >= 0


def test_its_terms_are_those_of_the_diagnosis_in_order_and_sign():
    tensor = cp.Random(noise=0.05).tensor()
    fit, found = cp.fit(tensor, 3), cp.diagnose(tensor, 3)
    np.testing.assert_allclose(fit.weights, found.weights, rtol=1e-4)
    np.testing.assert_allclose(np.vstack(fit.factors), np.vstack(found.factors), atol=1e-4)
    assert fit.error == pytest.approx(np.linalg.norm(tensor - fit.to_tensor()) / np.linalg.norm(tensor))


def test_it_draws_no_second_start_once_only_noise_is_left():
    quiet, underfit = (cp.fit(cp.Random(noise=0.01, size=12).tensor(), rank) for rank in (3, 2))
    assert quiet.stop.sweep * 2 < quiet.cost < underfit.cost / 2  # the cost counts the search too


def test_with_everything_named_it_is_one_run():
    tensor, named = cp.Leaning().tensor(), {"init": "random", "solver": cp.Als(), "stop": cp.Window(1e-2)}
    fit, run = cp.fit(tensor, 3, **named), cp.run(tensor, 3, **named)
    np.testing.assert_allclose(fit.trace.error, run.trace.error, rtol=1e-12)
    assert fit.error > 1e-3


@pytest.mark.parametrize(
    "named", [{"init": "svd"}, {"solver": cp.Als()}, {"stop": cp.Window(1e-2)}, {"init": "svd", "stop": cp.Usual()}]
)
def test_what_is_not_named_is_chosen_to_get_the_answer(named):
    fit = cp.fit(cp.Leaning().tensor(), 3, **named)
    assert fit.error < 1e-9
    assert "stop" not in named or fit.stop == named["stop"].stop(fit.trace)


def test_a_start_is_obeyed_even_where_it_leads_nowhere():
    tensor = compose([np.eye(2)] * 3, np.array([2.0, 1.0]))
    assert cp.fit(tensor, 1, init=[np.eye(2)[:, 1:]] * 3).weights == pytest.approx([1])
    assert cp.fit(tensor, 1).weights == pytest.approx([2])


def test_the_notes_tell_of_divergence_and_of_the_budget():
    assert "diverge" in " ".join(cp.fit(cp.BorderRank().tensor(), 2).notes)
    assert "diverge" in " ".join(cp.fit(cp.Turning().tensor(), 2, init="random", solver=cp.Als()).notes)
    assert "budget ran out" in repr(cp.fit(cp.Leaning().tensor(), 3, init="random", max_sweeps=2))
    assert cp.fit(cp.Leaning(cosine=0.99).tensor(), 3).notes == ()


def test_a_ridge_is_met_at_its_own_optimum():
    tensor = cp.BorderRank().tensor()
    fit, patient = cp.fit(tensor, 2, ridge=1e-3), cp.run(tensor, 2, ridge=1e-3)
    assert (fit.error, fit.notes) == (pytest.approx(patient.error, rel=1e-4), ())


@pytest.mark.parametrize("scale", [1, 1e-170, 1e160])
@pytest.mark.parametrize("held", [False, True])
@pytest.mark.parametrize(
    ("shape", "rank"), [((2, 2, 2), 5), ((2, 5, 5), 4), ((1, 4, 5), 2), ((7, 5), 6), ((1, 1), 1), ((3, 3, 2, 2, 3), 2)]
)
def test_odd_shapes_give_finite_fits(shape, rank, held, scale):
    for tensor in (np.ones(shape), np.random.default_rng(0).random(shape)):
        fit = cp.fit(scale * tensor, rank, nonnegative=held)
        assert np.linalg.norm(fit.to_tensor() / scale - tensor) == pytest.approx(
            fit.error * np.linalg.norm(tensor), abs=1e-6
        )


def test_a_rank_too_high_for_gauss_newton_is_still_searched():
    rng = np.random.default_rng(0)
    assert cp.fit(compose([rng.standard_normal((60, 30)) for _ in range(3)]), 30).error < 1e-9


@pytest.mark.usefixtures("path")
@given(
    st.integers(0, 999),
    st.integers(2, 4),
    st.sampled_from([cp.Als(), cp.LineSearch(), cp.GaussNewton(), cp.Hals()]),
    st.sampled_from([1, 3, 200]),
)
def test_a_sweep_never_raises_the_error_of_a_warm_start(seed, rank, solver, sweeps):
    rng = np.random.default_rng(seed)
    tensor = with_noise(compose([rng.random((n, 2)) for n in (6, 7, 5)]), 0.05, rng)
    tensor[rng.random(tensor.shape) < 0.4] = np.nan
    before = cp.run(tensor, rank, solver=solver, max_sweeps=sweeps)
    for call in (cp.run, cp.fit):
        assert call(tensor, rank, init=before, solver=solver, max_sweeps=1).error <= before.error * (1 + 1e-6)


def test_it_looks_past_a_core_that_misleads(shared):
    tensor = np.load(shared / "data/dorrit_clean_23.npy")
    assert cp.fit(tensor, 4).error == pytest.approx(cp.diagnose(tensor, 4).error, rel=1e-5)


def test_the_spare_terms_of_an_exact_fit_are_not_said_to_diverge():
    assert not any(cp.fit(cp.Random(index=index).tensor(), 6).notes for index in range(20))
    assert cp.fit(compose([np.eye(3)[:, :1]] * 3), 2).notes == ()
