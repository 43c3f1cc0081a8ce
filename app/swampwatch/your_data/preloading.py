"""What the parent of all isolated processes loads once, so that each of them starts in a few milliseconds."""

# ruff: noqa: F401

import numpy as np
import scipy.optimize

import cp_engine.readers.pasted
import cp_engine.solvers.compiled.line_search
import cp_engine.solvers.compiled.newton
import cp_engine.solvers.compiled.nonnegative
import swampwatch.your_data.analysis
import swampwatch.your_data.recipe
from cp_engine.solvers.compiled.rows import copy

copy(np.empty(0), np.empty(0))  # the first call of any kernel sets Numba up, which takes a third of a second
