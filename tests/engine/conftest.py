import numpy as np
import pytest

from cp_engine.solvers import als


@pytest.fixture(params=["compiled", "blas"], scope="module")
def path(request):
    """Sends every ALS fit, whatever its size, through the kernel or through BLAS."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(als, "COMPILED_WORK", np.inf if request.param == "compiled" else 0)
        yield
