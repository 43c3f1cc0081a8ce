import tracemalloc

import numpy as np
import pytest

import cp_engine as cp
from tests.reference import planted


@pytest.mark.parametrize("missing", [0, 0.2])
@pytest.mark.parametrize("work", [lambda tensor: cp.run(tensor, 10, max_sweeps=3), cp.choose_rank])
def test_peak_memory_is_under_five_times_the_tensor(work, missing):
    tensor = planted(0, (100, 100, 100), 3, 0.05)
    tensor[np.random.default_rng(0).random(tensor.shape) < missing] = np.nan
    tracemalloc.start()
    work(tensor)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert tensor.nbytes + peak < 5 * tensor.nbytes


def test_a_long_mode_with_holes_takes_under_six_times_the_tensor():
    tensor = planted(0, (5, 10, 40_000), 3, 0.05)
    tensor[np.random.default_rng(0).random(tensor.shape) < 0.1] = np.nan
    cp.choose_rank(tensor[:, :, :3000])  # loading the kernels is no part of it
    tracemalloc.start()
    cp.choose_rank(tensor)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert tensor.nbytes + peak < 6 * tensor.nbytes
