"""The paste box takes a tensor as it is written, and never guesses between that and a fit's errors."""

import numpy as np
import pytest

import cp_engine as cp
from cp_engine.inputs.questions import Question
from cp_engine.readers.error_logs import ErrorLog
from cp_engine.readers.pasted import read_pasted
from cp_engine.readers.reading import Reading

FIRST = np.array([[[1, 0], [0, 1]], [[0, 1], [0, 0]]])
LAST = np.moveaxis(FIRST, 0, 2)


def read(text, **answers):
    return read_pasted("the paste", text, Reading(**answers))


@pytest.mark.parametrize(
    ("text", "tensor"),
    [
        ("[1 0; 0 1]\n[0 1; 0 0]", FIRST),
        ("A = [1, 0; 0, 1];\n\nB = [0, 1; 0, 0];", FIRST),
        ("[1 0\n 0 1]\n[0 1\n 0 0]", FIRST),
        ("[[1, 0], [0, 1]]\n[[0, 1], [0, 0]]", FIRST),
        ("T = cat(3, [1 0; 0 1], [0 1; 0 0])", LAST),
        ("s.T(:,:,1) = [1 0; 0 1]; s.T(:,:,2) = [0 1; 0 0];", LAST),
        ("\t(:,:,1) =\n\t 1 0\n\t 0 1\n\t(:,:,2) =\n\t 0 1\n\t 0 0", LAST),
        ("T(:,:,2) = [0 1; 0 0];\nT(:,:,1) = [1 0; 0 1];", LAST),
        ("ans(:,:,1) =\n\n   1.0e+03 *\n\n 0.001 0\n 0 0.001\n\n\nans(:,:,2) =\n\n  0  1\n  0  0\n", LAST),
    ],
)
def test_matlabs_ways(text, tensor):
    np.testing.assert_allclose(read(text).values, tensor)


@pytest.mark.parametrize("write", [str, repr, lambda x: repr(x.tolist()), lambda x: repr([*x]), lambda x: f"np.{x!r}"])
@pytest.mark.parametrize("shape", [(2, 2, 2), (2, 3, 20), (2, 2, 3, 2)])
def test_numpys_ways_even_where_the_values_fall_like_errors(write, shape):
    tensor = np.geomspace(1, 0.01, np.prod(shape)).reshape(shape)
    np.testing.assert_allclose(read(write(tensor)).values, tensor, rtol=1e-5)


@pytest.mark.parametrize(
    "text",
    ["1 0\n0 1\n\n0 1\n0", "1,0\n0,1\n\n0,1\n0", "[1 0; 0 1]\n[0 1; 0]", "[[[1, 0], [0, 1]], [[0, 1], [0]]]"],
)
def test_a_forgotten_entry_is_named(text):
    with pytest.raises(ValueError, match="Row 2 of matrix 2 has 1 entry, where others have 2"):
        read(text)


@pytest.mark.parametrize("text", ["1 0\n0 1\n2 0\n3 0", "[[1, 0, 0], [0, 1, 0]]"])
def test_rows_that_do_not_fall_are_asked_about(text):
    with pytest.raises(Question):
        read(text)
    assert read(text, holds="tensor").values.ndim == 2
    assert isinstance(read(text, holds="errors"), ErrorLog)


@pytest.mark.parametrize(
    "text", ["[0.5; 0.4; 0.3]", "0,5\n0,4\n0,3", "1 0.5\n2 0.4\n3 0.3", "[[0.5, 0.4, 0.3], [0.6, 0.5, 0.2, 0.1]]"]
)
def test_errors_are_still_errors(text):
    assert read(text).traces[0].error.tolist() == [0.5, 0.4, 0.3]


def test_a_finished_log_of_two_errors_is_read():
    log = "reconstruction error=0.2\niteration 1, reconstruction error: 0.1, decrease = 0.1\nPARAFAC converged after 1 iterations"  # noqa: E501
    assert (read(log).traces[0].error.tolist(), read(log).self_ended) == ([0.2, 0.1], (True,))


def test_an_exact_small_tensor_gets_its_exact_rank():
    """It is the sum of two terms, and the first of them leaves little."""
    assert cp.choose_rank(read("[11 10; 10 10]\n[10 10; 10 10]")).rank == 2


@pytest.mark.parametrize(
    "text",
    [
        "err =\n\n   1.0e-01 *\n\n    5.0000    4.0000    3.0000\n",
        "   1.0e-01 *\n\n    5.0000\n    4.0000\n    3.0000\n",
        "err =\n\n  Columns 1 through 2\n\n 0.5 0.4\n\n  Column 3\n\n 0.3\n",
    ],
)
def test_errors_as_matlab_prints_them(text):
    np.testing.assert_allclose(read(text).traces[0].error, [0.5, 0.4, 0.3])


def test_a_comma_within_a_number_does_not_part_it():
    np.testing.assert_allclose(read("[1,5 0,5; 0,5 1,5] [0,5 1,5; 0,5 0,5]").values, FIRST + 0.5)
    with pytest.raises(ValueError, match="thousands or decimals"):
        read("1,200 2,500\n3,100 4,500\n\n5,500 6,500\n7,500 8,500")
