"""The one way this package calls Numba."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numba
from numba.core import event


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, without the GIL, and cache on disk wherever Numba may write."""
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    try:
        compiled.enable_caching()
    except RuntimeError:  # neither the install nor the home folder is writable
        return compiled
    return compiled


def pasted(compiled: Any) -> Callable[..., Any]:
    """A kernel's source, for use inside another. Calling the kernel itself would compile all of it twice."""
    return numba.njit(error_model="numpy", inline="always")(compiled.py_func)


def helper(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function that only kernels call."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return numba.njit(error_model="numpy", **options)(function)


def inner(function: Callable[..., Any]) -> Callable[..., Any]:
    """A helper that is compiled once, and not into each caller. Its sums may be reordered, so that they vectorise."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "fastmath": {"reassoc", "contract"}}
    return numba.njit(error_model="numpy", **options)(function)


@contextmanager
def on_compiling(call: Callable[[], object]) -> Iterator[None]:
    """Call this once if a kernel has to be compiled, which happens only on its first use after an install."""

    class Listener(event.Listener):
        has_told = False

        def on_start(self, _: object) -> None:
            if not self.has_told:
                self.has_told = True
                call()

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
