"""Have the kernels ready before the first refit, without holding up the first page."""

import gc
import subprocess
import sys
import threading
from functools import cache

from cp_engine import GaussNewton, LineSearch, Random, run
from cp_engine.store.grid import Setting
from cp_engine.store.survey import SurveySpec

_DELAY_SECONDS = 2


def warm() -> None:
    """Compile the kernels that the pages use, or load them from Numba's cache."""
    SurveySpec(Setting(cap=10), tensors=(0,), ranks=(2,)).compute()
    for solver in (LineSearch(), GaussNewton()):
        run(Random().tensor(), 2, max_sweeps=10, solver=solver)


@cache
def warm_up() -> None:
    """Once in each server process, after its first page."""
    gc.freeze()  # Panel collects after every visit, and walking the libraries' objects would stall the dials
    load_kernels()


@cache
def load_kernels() -> None:
    """Compile or load the kernels in the background, once in a process."""
    timer = threading.Timer(_DELAY_SECONDS, _compile)
    timer.daemon = True
    timer.start()


def _compile() -> None:
    # Compiling holds the GIL, so another process fills the disk cache and this one only loads it.
    subprocess.run([sys.executable, "-m", "swampwatch", "warm"], capture_output=True, check=False)
    if threading.main_thread().is_alive():
        warm()
