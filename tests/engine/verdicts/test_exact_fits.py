"""An exact fit is always reported, and never called noise. The textbook tensors' ranks are theorems."""

from itertools import permutations
from types import SimpleNamespace

import numpy as np
import pytest

import cp_engine as cp
import swampwatch
from cp_engine.inputs.observed import observed
from cp_engine.problems import with_noise
from cp_engine.support.progress import silent
from cp_engine.tensors import compose
from cp_engine.verdicts.exactness import _stands_alone
from cp_engine.verdicts.scan import Scan
from cp_engine.verdicts.verdict import Verdict
from tests.reference import planted


def ones_at(shape, places, signs=1):
    values = np.zeros(shape)
    values[tuple(np.transpose(places))] = signs
    return values


STRASSEN, BORDER = (swampwatch.example(name).values for name in ("strassen", "border"))
CROSS = ones_at((3, 3, 3), [*permutations(range(3))], [1, -1, -1, 1, 1, -1])
COMPLEX = np.array([[[1, 0], [0, 1]], [[0, 1], [-1, 0]]])


def test_strassens_tensor_multiplies_matrices():
    first, second = np.random.default_rng(0).random((2, 2, 2))
    np.testing.assert_allclose(np.einsum("abc,a,b", STRASSEN, first.ravel(), second.ravel()), (first @ second).ravel())


@pytest.mark.parametrize(
    ("tensor", "rank", "said"),
    [
        (STRASSEN, 7, "7 terms fit exactly, and 6 do not"),
        (CROSS, 5, "Random numbers in this shape would need about as many"),
        (BORDER, 3, "2 terms come arbitrarily close"),
        (np.einsum("abc,ia,jb,kc", BORDER, *np.random.default_rng(0).random((3, 2, 2))), 3, "arbitrarily close"),
        (COMPLEX / np.sqrt(2), 3, "No best fit of rank 2 exists"),
        (ones_at((3, 3, 5), [(i, j, i + j) for i, j in np.ndindex(3, 3)]), 5, "5 terms fit exactly"),
        (planted(0, (3, 3, 3), 4), 4, "4 terms fit exactly"),
    ],
)
def test_a_textbook_tensor_gets_its_rank(tensor, rank, said):
    choice = cp.choose_rank(tensor)
    assert (choice.rank, said in choice.explanation, choice.suggestions) == (rank, True, ())


@pytest.mark.parametrize(
    ("shape", "rank"), [((3, 3, 3), 5), ((2, 2, 2), 2), ((4, 4, 2), 4), ((4, 4, 4), 7), ((5, 6), 5)]
)
def test_an_exact_fit_that_any_tensor_has_is_listed_and_not_named(shape, rank):
    for seed in range(3):
        choice = cp.choose_rank(planted(seed, shape, rank))
        assert (choice.rank, rank in choice.candidates, "Random numbers" in choice.explanation) == (None, True, True)


def test_an_elbow_that_cannot_be_tested_is_listed_first_beside_it():
    choice = cp.choose_rank(planted(0, (3, 3, 3), 3, 0.001))
    assert (choice.best, choice.candidates[-1]) == (3, 5)


@pytest.mark.parametrize(("shape", "noise", "exact"), [((4, 4, 4), 0.01, 7), ((2, 2, 200), 0.3, 4)])
def test_an_elbow_that_chance_cannot_make_is_named_beside_it(shape, noise, exact):
    choice = cp.choose_rank(planted(1, shape, 2, noise))
    assert (choice.rank, f"{exact} terms fit exactly" in choice.explanation) == (2, True)


@pytest.mark.parametrize("weights", [[1, 1, 0.03, 0.001], [1, 1, 0.01, 0.001]])
def test_weak_terms_behind_a_sharp_elbow_keep_the_exact_fit_listed(weights):
    rng = np.random.default_rng(0)
    factors = [np.linalg.qr(rng.standard_normal((size, 4))).Q if size > 2 else rng.random((2, 4)) for size in (4, 4, 2)]
    assert 4 in cp.choose_rank(compose(factors, np.array(weights))).candidates


def test_a_small_tensor_is_scanned_until_it_is_fitted_exactly():
    assert "10 terms fit exactly" in cp.choose_rank(planted(0, (5, 5, 5), 2, 0.01)).explanation


@pytest.mark.parametrize(("tensor", "rank"), [(CROSS, 5), (planted(1, (4, 4, 4), 2, 0.01), 7)])
def test_no_diagnosis_calls_an_exact_fit_noise(tensor, rank):
    assert "an exact fit" in cp.diagnose(tensor, rank).explanation


def test_a_pattern_too_large_to_solve_is_not_called_noise_or_faulty():
    places = [(3 * i + j, 3 * j + k, 3 * i + k) for i, j, k in np.ndindex(3, 3, 3)]
    assert "at most 27" in cp.choose_rank(ones_at((9, 9, 9), places)).explanation


STEPS = np.indices((6, 6, 6))


@pytest.mark.parametrize(
    ("tensor", "rank"),
    [(STEPS.min(axis=0) + 1, 6), (1 + np.eye(8), 8), (1 - np.eye(6), 6), (1 + compose([np.eye(5)] * 3), 6)],
)
def test_no_entry_of_a_textbook_tensor_is_set_aside(tensor, rank):
    choice = cp.choose_rank(tensor)
    assert (rank in choice.candidates, choice.rank in (rank, None), "as missing" in choice.explanation) == (1, 1, 0)


def test_an_identity_matrix_keeps_its_diagonal():
    assert "as missing" not in cp.choose_rank(np.eye(13)).explanation


@pytest.mark.parametrize(("size", "count"), [(5, 5), (10, 3)])
def test_single_entries_in_noise_may_be_the_terms(size, count):
    tensor = compose([np.eye(size, count)] * 3) + 0.01 * np.random.default_rng(1).standard_normal((size,) * 3)
    assert cp.choose_rank(tensor).candidates == (count,)


@pytest.mark.parametrize(("rank", "is_white", "stands"), [(2, True, True), (2, False, False), (1, True, False)])
def test_what_a_small_tensors_elbow_needs_to_stand_alone(rank, is_white, stands):
    scan = Scan(observed(planted(0, (4, 4, 4), 2, 0.01)), silent)
    elbows = SimpleNamespace(scan=scan, gains={rank: 999}, later_gains=lambda rank: [1])
    assert _stands_alone(elbows, Verdict((rank,), "", is_white=is_white)) == stands


SHRINKING = {
    "centred": lambda x: cp.prepare(x, cp.Centre(2)),
    "centred and rounded": lambda x: cp.prepare(x, cp.Centre(2)).values.round(6),
    "centred twice": lambda x: cp.prepare(x, cp.Centre(2), cp.Centre(0)),
    "log-ratios": lambda x: cp.prepare(np.exp(x), cp.LogRatio(2)),
    "a repeated slice": lambda x: np.dstack([x[:, :, :2], x[:, :, 0]]),
    "centred, and then a hole": lambda x: cp.prepare(x, cp.Centre(2), cp.MarkEntries((0, 0, 0))),
    "repeated, with a hole": lambda x: cp.prepare(np.dstack([x[:, :, :2], x[:, :, 0]]), cp.MarkEntries((0, 0, 0))),
    "a slice of totals": lambda x: np.dstack([x[:, :, :2], x[:, :, :2].sum(axis=2)]),
}


@pytest.mark.parametrize("step", SHRINKING)
def test_a_tensor_that_is_smaller_than_its_shape_is_not_named_by_its_exact_fit(step):
    for seed in range(3):
        rng = np.random.default_rng(seed)
        tensor = with_noise(compose([rng.standard_normal((n, 2)) for n in (6, 6, 3)]), 0.02, rng)
        assert cp.choose_rank(SHRINKING[step](tensor)).rank == 2


@pytest.mark.parametrize("index", range(6))
def test_a_small_tensors_elbow_is_named_where_many_terms_of_noise_follow_it(index):
    assert cp.choose_rank(cp.Leaning(seed=8, noise=0.005, cosine=0.85, size=5, index=index).tensor()).rank == 3
