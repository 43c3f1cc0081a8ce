"""Other libraries' objects as a tensor or a start."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import tensorly as tl

import cp_engine as cp
from tests.readers.writers import data_array, frame

TENSOR = cp.Random(noise=0.01).tensor()
HOLED = np.where(np.arange(TENSOR.size).reshape(TENSOR.shape) % 17, TENSOR, np.nan)
SERIES = frame(HOLED).set_index(["sample", "wave", "time"]).signal


@pytest.mark.parametrize(
    "given",
    [
        [np.ma.masked_equal(matrix, -999) for matrix in np.nan_to_num(HOLED, nan=-999)],
        [pd.DataFrame(matrix) for matrix in HOLED],
        HOLED.tolist(),
        SERIES,
        SERIES.to_frame().astype("Float64"),
        SERIES.unstack(),
        SERIES.unstack(["wave", "time"]),
        data_array(HOLED),
        data_array(HOLED).to_dataset(),
    ],
)
def test_each_is_the_same_tensor(given):
    np.testing.assert_array_equal(cp.read_tensor(given).values, HOLED)
    assert cp.run(given, 3, max_sweeps=5).error == cp.run(HOLED, 3, max_sweeps=5).error


def test_sparse_arrays_and_pyttbs_tensors():
    ttb = pytest.importorskip("pyttb", reason="a benchmark dependency")
    for given in (scipy.sparse.coo_array(TENSOR), ttb.tensor(TENSOR), ttb.tensor(TENSOR).to_sptensor()):
        assert cp.run(given, 3, max_sweeps=5).error == cp.run(TENSOR, 3, max_sweeps=5).error


def test_results_keep_the_labels():
    labelled = cp.read_tensor(data_array(TENSOR))
    for result in (cp.run(labelled, 3), cp.diagnose(data_array(TENSOR), 3), cp.choose_rank(labelled).evidence[3]):
        assert (result.modes, result.labels[0][:2]) == (("sample", "wave", "time"), ("s1", "s2"))


def test_a_start_may_be_a_whole_model():
    first = cp.run(TENSOR, 3, max_sweeps=3)
    expected = cp.run(TENSOR, 3, init=first.factors, max_sweeps=3).error
    for init in (first, (first.weights, first.factors), tl.cp_tensor.CPTensor((first.weights, first.factors))):
        assert cp.run(TENSOR, 3, init=init, max_sweeps=3).error == expected


def test_a_wholly_missing_slice_keeps_its_row_and_changes_nothing_else():
    padded = data_array(np.insert(TENSOR, 2, np.nan, axis=0))
    found, choice = cp.run(padded, 3), cp.choose_rank(padded)
    assert found.error == cp.run(TENSOR, 3).error == pytest.approx(cp.run(padded, 3, init=found).error)
    assert choice.rank == 3
    for text, factor in ((repr(found), found.factors[0]), (choice.explanation, choice.evidence[3].factors[0])):
        assert np.isnan(factor).any(axis=1).tolist() == [place == 2 for place in range(7)]
        assert "“s3” of sample is wholly missing" in " ".join(text.split())


@pytest.mark.parametrize(
    ("given", "remedy"),
    [
        ("data.npy", "read_tensor"),
        ({"x": TENSOR}, "Give a NumPy array"),
        (None, "Give a NumPy array"),
        ([TENSOR[0], TENSOR[1, 1:]], "slices of one shape"),
        (frame(TENSOR), "set_index"),
        (pd.DataFrame(np.ndindex(3, 4, 5), columns=[*"abc"]).assign(v=1.5), "set_index"),
        (pd.concat([SERIES, SERIES]), "twice"),
        (data_array(TENSOR).to_dataset().assign(other=1), "Give one"),
        (scipy.sparse.coo_array((10**6, 10**6)), "limit"),
        (np.full((2, 2, 2), np.nan), "Every entry is missing"),
    ],
)
def test_anything_else_gets_the_remedy(given, remedy):
    with pytest.raises(ValueError, match=remedy):
        cp.choose_rank(given)
