"""The cases on which a solver is checked against the reference."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

given_small_fits = given(
    shape=st.lists(st.integers(3, 8), min_size=3, max_size=4).map(tuple),
    rank=st.integers(1, 5),
    seed=st.integers(0, 999),
    holes=st.sampled_from([0, 3]),
    ridge=st.sampled_from([0.0, 1e-3]),
)


def with_holes(tensor, count, seed=0):
    tensor.flat[np.random.default_rng(seed).choice(tensor.size, count)] = np.nan
    return tensor
