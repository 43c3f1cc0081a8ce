import numpy as np
import pytest

import cp_engine as cp
from cp_engine.store.cache import Store
from swampwatch.common.endings import Ending
from swampwatch.common.gallery import GallerySpec


def trace_of(error, term):
    return cp.Trace(error, term, np.zeros_like(error), np.ones_like(error))


def test_a_power_law_has_its_exponents_ratio():
    sweeps = np.arange(1.0, 200)
    values = cp.elasticity(trace_of(sweeps**-0.5, sweeps**0.25), 20)
    assert np.isnan(values[:20]).all()
    assert values[20:] == pytest.approx(0.5)


def test_a_vanished_denominator_is_undefined_and_never_fires():
    sweeps = np.arange(100.0)
    for error in (np.full(100, 0.01), 0.01 - 1e-15 * sweeps, 0.01 + 1e-5 * sweeps, np.zeros(100)):
        trace = trace_of(error, 1 + 1e-3 * sweeps)
        assert np.isnan(cp.elasticity(trace)).all()
        assert cp.Deadline().fires(trace) == 0


def test_only_a_firing_in_time_says_boundary():
    assert cp.Deadline().says_boundary(np.array([0, 21, 50, 51])).tolist() == [False, True, True, False]


@pytest.mark.parametrize("index", range(5))
def test_a_turning_tensor_has_a_pencil_with_no_real_eigenvalues(index):
    tensor = cp.Turning(index=index).tensor()
    bases = [np.linalg.svd(np.moveaxis(tensor, mode, 0).reshape(6, -1))[0][:, :2] for mode in range(3)]
    front, back = np.einsum("ijk,ia,jb,kc->abc", tensor, *bases)
    assert np.abs(np.linalg.eigvals(np.linalg.solve(front, back)).imag).min() > 0.01


@pytest.mark.parametrize("kind", Ending)
def test_shipped_galleries_equal_a_refit(kind):
    spec = GallerySpec(kind)
    shipped, fresh = Store().load(spec), spec.result(spec.compute())
    early = (shipped.firings > 0) & (shipped.firings < 100)
    assert np.mean(shipped.firings[early] == fresh.firings[early]) > 0.95, "Run `swampwatch precompute`."


def test_a_swamps_elasticity_is_near_a_half():
    swamp = Store().load(GallerySpec(Ending.SWAMP))
    assert swamp.elasticity(cp.Deadline())[-1] == pytest.approx(0.49, abs=0.01)
