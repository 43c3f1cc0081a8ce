"""The pencil test never contradicts a diagnosis."""

import numpy as np
import pytest

import cp_engine as cp
from cp_engine.problems import with_noise
from cp_engine.tensors import compose

KINDS = ("right rank", "underfit", "overfit", "shared vector", "order four", "free core", "triangular core")


def case(kind, rng):
    rank, order = int(rng.integers(2, 4)), 4 if kind == "order four" else 3
    shape, terms = rng.integers(rank, 7, order), rank + (kind == "underfit") - (kind == "overfit")
    factors = [rng.standard_normal((n, terms)) + rng.integers(2) * rng.standard_normal((n, 1)) for n in shape]
    if kind == "shared vector":
        factors[-1][:, 1] = factors[-1][:, 0]
    tensor = compose(factors, np.geomspace(1, rng.choice([1, 0.1]), terms))
    if kind.endswith("core"):
        core = rng.standard_normal((rng.integers(2, rank + 1), rank, rank))
        core = np.triu(core) if kind == "triangular core" else core
        tensor = np.einsum("cab,ia,jb,kc->ijk", core, factors[0], factors[1], factors[2][:, : len(core)])
    return with_noise(tensor, rng.choice([0, 1e-4, 1e-2]), rng), rank


@pytest.mark.parametrize("kind", KINDS)
def test_it_never_contradicts_a_diagnosis(kind):
    rng, answered = np.random.default_rng(KINDS.index(kind)), 0
    for _ in range(25):
        tensor, rank = case(kind, rng)
        if (boundary := cp.pencil_test(tensor, rank).boundary) is not None:
            answered += 1
            assert cp.diagnose(tensor, rank).regime in (["boundary"] if boundary else ["converged", "slow"])
    assert answered >= 5 or kind in ("underfit", "overfit")


def test_it_cannot_tell_of_real_data_that_leaves_more_than_noise(shared):
    girls = cp.prepare(np.load(shared / "data/girls.npy"), cp.Centre(0), cp.Scale(1))
    for tensor in (girls, np.load(shared / "data/tv_centred_scaled.npy")):
        assert cp.pencil_test(tensor, 4).boundary is None


def test_slices_that_are_only_triangular_together_promise_no_fit():
    tensor = np.dstack([np.eye(3), np.diag([-1.0, 0, 1]), [[0, -1, -1], [0, 0, 0], [0, 0, -1]]])
    assert "do not fit the tensor" in cp.pencil_test(tensor, 3).explanation
    assert cp.diagnose(tensor, 3).regime == "boundary"


def test_mixtures_that_disagree_give_no_answer():
    cubes = np.random.default_rng(0).standard_normal((20, 3, 3, 3))
    assert any("others do not" in cp.pencil_test(cube, 3).explanation for cube in cubes)


def test_a_pattern_outside_the_core_is_not_taken_for_noise():
    tensor = np.zeros((12, 12, 12))
    tensor[:6, :6, :6], tensor[-1, -1, -1] = cp.Turning().tensor(), 0.01
    assert "more than noise" in cp.pencil_test(tensor, 2).explanation


@pytest.mark.parametrize(("third", "boundary"), [(10, True), (0.01, None)])
def test_a_complex_pair_is_a_swamp_only_if_the_other_terms_are_worth_keeping(third, boundary):
    tensor = np.zeros((3, 3, 3))
    tensor[:2, :2, :2], tensor[2, 2, 2] = np.dstack([np.eye(2), [[0, 1], [-0.1, 0]]]), third
    assert cp.pencil_test(tensor, 3).boundary is boundary
    assert (cp.diagnose(tensor, 3).regime == "boundary") == bool(boundary)
