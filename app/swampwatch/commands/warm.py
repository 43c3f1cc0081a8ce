from argparse import Namespace

import numpy as np

import cp_engine as cp
from swampwatch.server.start_up import warm


def run(options: Namespace) -> None:
    warm()
    cp.run(np.ones((2, 2)), 1, nonnegative=True)  # only the processes that work on uploads load this one
