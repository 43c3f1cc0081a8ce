import numpy as np
import pytest

import cp_engine as cp
from cp_engine.tensors import term_cosines
from tests.engine.test_nonnegative import positive
from tests.reference import planted


@pytest.mark.parametrize("nonnegative", [False, True])
def test_planted_terms_replicate_and_one_more_does_not(nonnegative):
    tensor = positive(0, (9, 16, 10), 3, 0.1)
    right, over = (cp.split_half(tensor, rank, 1, nonnegative=nonnegative) for rank in (3, 4))
    assert right.congruence > 0.99 > 0.9 > over.congruence
    assert right.explanation.startswith("These 3 terms replicate.")
    assert over.explanation.startswith("These 4 terms do not all replicate")


def test_halves_are_disjoint_and_numbered_as_the_whole_fit_is():
    tensor = planted(0, (11, 8, 9), 3, 0.05)
    tensor[1:, 0] = np.nan  # so one half has nothing of this slice
    (first, second), whole = cp.split_half(tensor, 3).halves, cp.diagnose(tensor, 3).factors
    assert (np.isnan(first[0]) != np.isnan(second[0])).all()
    for half in (first, second):
        assert term_cosines(half[2:], whole[2:]).diagonal().min() > 0.99


def test_terms_that_one_sample_has_to_itself_do_not_replicate():
    tensor = planted(0, (12, 8, 9), 2, 0.02)
    tensor[5] += 2 * planted(1, (8, 9), 1)
    assert not cp.split_half(tensor, 3).replicates
    found = cp.outliers(tensor, cp.diagnose(tensor, 3))
    assert (found.order[0], found.leverage[5]) == (5, pytest.approx(1, abs=0.01))
    assert (found.leverage.sum(), found.residual.sum()) == (pytest.approx(3), pytest.approx(1))


def test_diverging_and_spare_terms_never_replicate():
    swamp = cp.split_half(cp.BorderRank(size=8).tensor(), 2)
    assert (swamp.replicates, "grow and cancel" in swamp.explanation) == (False, True)
    for seed in range(3):
        assert not cp.split_half(positive(seed, (16, 10, 8), 2), 3, splits=1, nonnegative=True).replicates


def test_a_noisy_slice_has_the_largest_residual():
    tensor = planted(0, (12, 8, 9), 2, 0.02)
    tensor[:, :, 4] += 0.3 * np.random.default_rng(0).standard_normal((12, 8))
    fit = cp.run(tensor, 2)
    assert cp.outliers(tensor, fit, 2).residual[4] > 0.8
    assert np.linalg.norm(cp.residual(tensor, fit)) / np.linalg.norm(tensor) == pytest.approx(fit.error)


@pytest.mark.parametrize(("shape", "cause"), [((3, 5, 5), "Split another mode"), ((8, 8), "matrix")])
def test_what_cannot_be_split_is_refused(shape, cause):
    with pytest.raises(ValueError, match=cause):
        cp.split_half(planted(0, shape, 2, 0.1), 2)
