from argparse import Namespace

import numpy as np

from cp_engine import fit
from swampwatch.server.start_up import warm


def run(options: Namespace) -> None:
    warm()
    fit(np.ones((2, 2)), 1, nonnegative=True)  # only the processes that work on uploads load this one
