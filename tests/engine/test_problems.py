import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cp_engine as cp
from cp_engine.tensors import unit_columns


@given(st.floats(0, 0.999), st.floats(1, 100), st.integers(3, 12), st.integers(0, 99))
def test_leaning_terms_have_the_cosine_and_spread_asked_for(cosine, spread, size, index):
    weights, factors = unit_columns(cp.Leaning(cosine=cosine, spread=spread, size=size, index=index).factors())
    assert (weights[0], weights[2]) == pytest.approx((1, 1 / spread))
    assert weights[2] - 1e-12 <= weights[1] <= 1 + 1e-12
    for factor in factors:
        np.testing.assert_allclose(factor.T @ factor, cosine + (1 - cosine) * np.eye(3), atol=1e-12)


def test_the_noise_dial_scales_one_draw_and_keeps_the_starts():
    clean, low, high = (cp.Random(noise=noise) for noise in (0, 0.01, 0.03))
    added = low.tensor() - clean.tensor()
    assert np.linalg.norm(added) == pytest.approx(0.01 * np.linalg.norm(clean.tensor()))
    np.testing.assert_allclose(high.tensor() - clean.tensor(), 3 * added, atol=1e-12)
    np.testing.assert_array_equal(clean.start(3, 1), high.start(3, 1))


def test_two_terms_approach_the_border_rank_tensor_by_growing_and_cancelling():
    fit = cp.run(cp.BorderRank().tensor(), 2)
    assert fit.stop.reason is cp.Reason.BUDGET
    assert fit.error < 0.01
    assert fit.trace.largest_term[-1] > 2 * fit.trace.largest_term[99]
    assert fit.trace.cosine[-1] < -0.97


@pytest.mark.parametrize("depth", [0.05, 0.15, 0.3])
def test_beyond_the_wall_the_error_levels_off_near_the_depth_while_the_terms_grow(depth):
    tensor = cp.BeyondWall(depth=depth).tensor()
    trace = cp.run(tensor, 2).trace
    assert np.linalg.norm(tensor) == pytest.approx(np.hypot(1, depth))
    assert trace.error[-1] == pytest.approx(depth, rel=0.1) and trace.error[-1] > 0.97 * trace.error[999]
    assert trace.largest_term[-1] > 2 * trace.largest_term[999]
    assert cp.pencil_test(tensor, 2).boundary


def test_a_spare_term_takes_its_share_of_the_noise():
    # Four terms have 64 free parameters, so 152 of the noise's 216 directions remain.
    errors = [cp.run(cp.Random(noise=0.01, index=i).tensor(), 4, max_sweeps=1500).error for i in range(24)]
    assert np.median(errors) == pytest.approx(0.01 * np.sqrt(152 / 216), rel=0.04)
