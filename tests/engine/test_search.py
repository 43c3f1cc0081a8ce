"""The parts of the search, each alone."""

import numpy as np
import pytest

import cp_engine as cp
from cp_engine.search import one_rank
from cp_engine.search.candidates import Candidate
from cp_engine.search.descents import Descent
from cp_engine.search.effort import Effort
from cp_engine.search.fate import Fate, glance, warnings_of
from cp_engine.search.holes import FilledSpace, MaskedSpace, space_of
from cp_engine.search.nonnegative import NonNegativeDescent
from cp_engine.search.spaces import Space
from cp_engine.solvers import gauss_newton_steps, iterative_step
from cp_engine.solvers.pencil import Pencil
from cp_engine.tensors import compose, leading_vectors, term_cosines, unit_scaled


def terms(shape, rank, seed=0):
    rng = np.random.default_rng(seed)
    return [rng.standard_normal((size, rank)) for size in shape]


def noisy(factors, noise=0.01):
    clean = compose(factors)
    return clean + noise * clean.std() * np.random.default_rng(1).standard_normal(clean.shape)


@pytest.mark.parametrize("shape", [(5, 7, 9), (4, 6, 3, 8), (6, 8)])
@pytest.mark.parametrize("ridge", [0, 0.1])
def test_conjugate_gradients_find_the_step_that_the_whole_matrix_gives(monkeypatch, shape, ridge):
    monkeypatch.setattr(iterative_step, "_LEFT", 1e-24)
    monkeypatch.setattr(iterative_step, "_MOST_PRODUCTS", 500)
    tensor, moves = unit_scaled(noisy(terms(shape, 3)))[0], []
    for most in (10**6, 0):
        monkeypatch.setattr(gauss_newton_steps, "_DIRECT", most)
        problem = gauss_newton_steps._Problem(tensor, 3, ridge)
        moves.append(problem.advance(problem.settle(np.vstack(terms(shape, 3, seed=5))), 0.01))
    np.testing.assert_allclose(*moves, atol=1e-8)


@pytest.mark.parametrize("shape", [(5, 7, 9), (4, 6, 3, 8), (3, 1, 4, 2, 9), (8, 12)])
def test_with_holes_they_find_it_to_single_precision(monkeypatch, shape):
    monkeypatch.setattr(iterative_step, "_LEFT", 1e-12)
    monkeypatch.setattr(iterative_step, "_MOST_PRODUCTS", 500)
    tensor, moves = unit_scaled(noisy(terms(shape, 3)))[0], []
    tensor[np.random.default_rng(0).random(shape) < 0.2] = np.nan
    for most in (np.inf, -np.inf):
        monkeypatch.setattr(gauss_newton_steps, "_DIRECT_WORK", most)
        problem = gauss_newton_steps._Problem(tensor, 3, 0)
        moves.append(problem.advance(problem.settle(np.vstack(terms(shape, 3, seed=5))), 0.01))
    np.testing.assert_allclose(*moves, atol=1e-3)


def with_alike_terms(shape, rank):
    return noisy([factor + 1.5 for factor in terms(shape, rank)], noise=1e-4)


def test_steps_replace_sweeps_only_for_many_hidden_terms_among_scattered_holes():
    def needs_steps(tensor, holes, rank=12):
        unit = unit_scaled(np.where(holes, np.nan, tensor))[0]
        return space_of(unit, lambda: None, is_one_rank=True).needs_steps(rank)

    alike, scattered = with_alike_terms((30, 30, 30), 12), np.random.default_rng(0).random((30, 30, 30)) < 0.2
    assert needs_steps(alike, scattered)
    assert not needs_steps(alike, scattered, rank=9)
    assert not needs_steps(alike, scattered[0])
    assert not needs_steps(compose([np.linalg.qr(factor)[0] for factor in terms((30, 30, 30), 12)]), scattered)


def test_no_pencil_is_drawn_where_steps_meet_the_holes():
    holes = np.random.default_rng(0).random((30, 30, 30)) < 0.2
    descent = descent_on(np.where(holes, np.nan, with_alike_terms((30, 30, 30), 12)))
    descent.space.compressed(12, ())
    assert descent._pencil(compose(terms((13, 13, 13), 12)), 12) is None


def test_many_alike_terms_are_found_among_holes_in_few_steps():
    tensor = with_alike_terms((30, 8, 25), 16)
    tensor[np.random.default_rng(0).random(tensor.shape) < 0.3] = np.nan
    assert cp.fit(tensor, 16, max_sweeps=40).error < 1e-4


def test_merged_modes_give_a_pencil_where_no_two_sides_are_long_enough():
    factors = terms((4, 5, 3, 4, 3), 9)
    core = compose(factors)
    assert Pencil.of(core, 9) is None
    start = Pencil.of_merged(core, 9).start(np.random.default_rng(0))
    np.testing.assert_allclose(np.abs(term_cosines(factors, start)).max(axis=1), 1)


@pytest.mark.parametrize(
    ("size", "missing", "kind"),
    [(10, 0, Space), (10, 0.1, MaskedSpace), (80, 0.1, FilledSpace), (80, 0.5, MaskedSpace)],
)
def test_the_holes_choose_the_space(size, missing, kind):
    values = np.where(np.random.default_rng(0).random([size] * 3) < missing, np.nan, 1.0)
    space = space_of(values, lambda: None)
    assert (type(space), space.observed) == (kind, np.nansum(values))


def test_a_residual_with_a_term_left_in_it_is_not_taken_for_noise():
    factors = terms((12, 13, 14), 16)
    factors[0][:, 0] *= 0.05
    unit, scale = unit_scaled(noisy(factors))
    space, factors = space_of(unit, lambda: None, is_one_rank=True), [factors[0] / scale, *factors[1:]]
    fits = space.measured(factors), space.measured([f[:, 1:] for f in factors])
    assert [space.leaves_only_noise(fit, space.compressed(16, ())) for fit in fits] == [True, False]


def test_it_takes_three_starts_that_agree():
    space = space_of(unit_scaled(cp.Random().tensor())[0], lambda: None)
    best = Candidate(terms((6, 6, 6), 2), 0.5)
    enough = [one_rank.is_enough(space, space.whole, best, [0.6, *[0.5] * count]) for count in (1, 2, 3)]
    assert enough == [False, False, True]


def test_the_non_negative_starts_beat_the_free_fit_with_its_signs_mended(monkeypatch):
    tensors = [compose(terms((8, 9, 7), 5, seed)) for seed in range(4)]
    searched = [cp.fit(tensor, 4, nonnegative=True).error for tensor in tensors]
    monkeypatch.setattr(one_rank, "_RANDOM_STARTS", 1)
    assert sum(searched) < sum(cp.fit(tensor, 4, nonnegative=True).error for tensor in tensors) - 1e-3


def test_a_non_negative_fit_keeps_to_its_budget_and_its_seed(monkeypatch):
    made, descents, steps = [], [], gauss_newton_steps.gauss_newton
    monkeypatch.setattr(Effort, "count_step", lambda effort: made.append(effort))

    def counted(*arguments):
        descents.append(0)
        for step in steps(*arguments):
            yield step
            descents[-1] += 1

    monkeypatch.setattr("cp_engine.search.descents.gauss_newton", counted)
    cp.fit(cp.Peaks(cosine=0.9, noise=1e-4).tensor(), 3, seed=7, max_sweeps=2, nonnegative=True)
    assert max(descents) == 2
    assert len({id(effort.seed) for effort in made}) == 1 < len({*map(id, made)})


def test_a_fit_that_is_still_moving_is_said_to_be_in_doubt():
    model = Candidate(terms((3, 3, 3), 2), 0.5)
    fates = [glance(lambda *_, error=error: Candidate(model.factors, error), model)[1] for error in (0.5, 0.4)]
    assert fates == [Fate.RESTS, Fate.UNCLEAR]
    assert ["may diverge" in " ".join(warnings_of(model, fate)) for fate in fates] == [False, True]


def test_a_term_that_grows_among_very_many_holes_is_replaced(monkeypatch):
    rng = np.random.default_rng(106)
    factors = [rng.standard_normal((size, 5)) for size in (50, 40, 30)]
    factors[0] *= np.geomspace(1, rng.choice([1, 0.2]), 5)
    tensor = (clean := compose(factors)) + 0.1 * np.sqrt(np.mean(clean**2)) * rng.standard_normal(clean.shape)
    tensor[rng.random(tensor.shape) < 0.95] = np.nan
    assert cp.fit(tensor, 5).error < 0.1
    monkeypatch.setattr(one_rank, "_CHALLENGES", 0)
    assert "may have missed" in " ".join(cp.fit(tensor, 5).warnings)


@pytest.mark.parametrize(
    ("tensor", "rank", "named", "words"),
    [(cp.BorderRank(), 2, {}, "diverge"), (cp.Leaning(), 3, {"init": "random", "max_sweeps": 2}, "budget")],
)
def test_a_fit_that_has_not_arrived_warns_once_at_the_callers_line(tensor, rank, named, words):
    with pytest.warns(cp.ConvergenceWarning, match=words) as caught:
        cp.fit(tensor.tensor(), rank, **named)
    assert [each.filename for each in caught] == [__file__]


def test_a_fit_that_has_arrived_gives_no_warning(recwarn):
    cp.fit(cp.Peaks().tensor(), 3)
    assert not recwarn.list


def test_an_absurd_rank_is_refused():
    with pytest.raises(ValueError, match="the limit is 2,000"):
        cp.fit(cp.Peaks().tensor(), 10**9)


def descent_on(tensor):
    return Descent(space_of(unit_scaled(tensor)[0], lambda: None, is_one_rank=True), Effort(lambda: None))


@pytest.mark.parametrize(
    ("shape", "rank", "noise", "pencils"),
    [
        ((4, 5, 3, 4, 3), 9, 0, 1),
        ((8, 9, 7), 3, 0, 1),
        ((20, 30, 30), 20, 0, 1),
        ((20, 30, 30), 20, 1e-4, 2),
        ((40, 40, 40), 40, 0.03, 0),
    ],
)
def test_the_first_starts_are_as_many_pencils_as_pay(shape, rank, noise, pencils):
    core, starts = descent_on(noisy(factors := terms(shape, rank), noise)).starts(rank, {}, random_starts=0)
    cosines = [np.abs(term_cosines(factors, core.outward(start))).max(axis=1) for start in starts]
    np.testing.assert_allclose(np.reshape(cosines, (-1, rank)), np.ones((pencils, rank)), atol=100 * noise + 1e-7)


@pytest.mark.parametrize("shape", [(4, 6), (20, 30), (20, 5, 15)])
def test_the_leading_vectors_of_small_and_large_tensors_are_their_terms(shape):
    factors = terms(shape, 3)
    stack = np.array([noisy([factor[:, [term]] for factor in factors], noise=0.1) for term in range(3)])
    np.testing.assert_allclose(np.abs(term_cosines(factors, leading_vectors(stack)).diagonal()), 1, atol=0.01)


def test_a_fit_that_rests_with_huge_values_among_the_holes_says_so():
    tensor = compose([np.array([[1.0], [1], [50]])] * 3)
    tensor[2, 2, 2] = np.nan
    with pytest.warns(cp.ConvergenceWarning, match="far larger among the holes"):
        assert cp.fit(tensor, 1).to_tensor()[2, 2, 2] == pytest.approx(50**3)
    tensor[2, 2, 2], tensor[0, 0, 0] = 50**3, np.nan
    assert cp.fit(tensor, 1).warnings == ()


@pytest.mark.parametrize("is_alone", [True, False])
def test_growth_among_the_holes_is_no_proof_that_no_best_fit_exists(monkeypatch, is_alone):
    """In a narrow band, the terms that grow there also cancel where the entries were observed."""
    monkeypatch.setattr("cp_engine.verdicts.scan.Scan.grows_unseen", lambda *_: is_alone)
    found = cp.diagnose(np.array([[0, 1], [1, np.nan]])[..., None] * [1, 2], 1)
    assert found.regime == "undecided"
    assert "growing where nothing was observed" in found.explanation


def test_a_dear_non_negative_search_ends_once_only_noise_is_left(monkeypatch):
    factors = [np.abs(factor) for factor in terms((20, 22, 24), 10)]
    factors[0][:5, :4] = 0  # so that the free fit has negative loadings
    monkeypatch.setattr(NonNegativeDescent, "starts", None)
    assert cp.fit(noisy(factors), 10, nonnegative=True).error < 0.01


@pytest.mark.parametrize(("rank", "is_enough"), [(3, False), (12, True)])
def test_terms_that_cancel_at_the_noise_end_the_search_only_where_more_starts_are_dear(rank, is_enough):
    space = descent_on(noisy(factors := terms((20, 20, 20), rank))).space
    core = space.compressed(rank, ())
    best = Candidate(factors, np.sqrt(core.outside))
    assert (best.may_diverge, one_rank.is_enough(space, core, best, [best.error])) == (True, is_enough)


def test_a_fit_that_runs_wild_in_a_hole_is_not_finished_however_white_its_residual():
    unit, scale = unit_scaled(noisy(factors := terms((12, 13, 14), 2)))
    unit[0, 0, 0], factors[0] = np.nan, factors[0] / scale
    space = space_of(unit, lambda: None, is_one_rank=True)
    fits = map(space.measured, (factors, [np.hstack([f, np.eye(len(f), 1)]) for f in factors]))
    assert [space.leaves_only_noise(fit, space.whole) for fit in fits] == [True, False]
