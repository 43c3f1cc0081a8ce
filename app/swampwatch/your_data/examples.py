"""Generated stand-ins for an analyst's own data."""

import numpy as np

from cp_engine.fitting import run
from cp_engine.inputs.labelled import labelled
from cp_engine.problems import BorderRank, Leaning, with_noise
from cp_engine.readers import LabelledTensor
from cp_engine.readers.error_logs import ErrorLog, read_log
from cp_engine.tensors import compose
from swampwatch.your_data.state import EXAMPLES


def example(name: str) -> LabelledTensor | ErrorLog:
    if name not in EXAMPLES:
        raise ValueError(f"There is no example {name!r}. Choose from {', '.join(EXAMPLES)}.")
    rng = np.random.default_rng(0)
    if name == "trace":
        errors = run(Leaning().tensor(), 3, max_sweeps=100).trace.error
        return read_log(repr(errors.tolist()))
    if name in ("strassen", "border"):
        return _matrix_product() if name == "strassen" else _border_rank()
    if name != "spectra":
        problem = {"plateau": Leaning(noise=1e-4), "swamp": BorderRank()}.get(name)
        return labelled(problem.tensor() if problem else rng.standard_normal((8, 8, 8)))
    emission, excitation = np.arange(300.0, 451, 5), np.arange(240.0, 301, 4)
    peaks = [
        np.exp(-(((axis[:, None] - centres) / width) ** 2))
        for axis, centres, width in ((emission, [335, 365, 405], 30), (excitation, [255, 280, 268], 14))
    ]
    values = with_noise(compose([rng.random((8, 3)), *peaks]), 0.02, rng)
    values[rng.random(values.shape) < 0.05] = np.nan
    return labelled(values, ["sample", "emission in nm", "excitation in nm"], [list("ABCDEFGH"), emission, excitation])


def _matrix_product() -> LabelledTensor:
    """It has a 1 where an entry of A times one of B adds to one of AB. Its rank counts the products needed."""
    values = np.zeros((4, 4, 4))
    for row, inner, column in np.ndindex(2, 2, 2):
        values[2 * row + inner, 2 * inner + column, 2 * row + column] = 1
    labels = [[f"{name}{place}" for place in (11, 12, 21, 22)] for name in "abc"]
    return labelled(values, ["entry of A", "entry of B", "entry of C = AB"], labels)


def _border_rank() -> LabelledTensor:
    """a∘a∘b + a∘b∘a + b∘a∘a."""
    values = np.zeros((2, 2, 2))
    values[0, 0, 1] = values[0, 1, 0] = values[1, 0, 0] = 1
    return labelled(values, labels=[["a", "b"]] * 3)
